//! The rows of one file to calls: what earlier rows said of the session, and which calls still await their result.

use std::collections::VecDeque;
use std::rc::Rc;

use super::lineage::{Lineage, Parent, Transcript};
use super::rows::{Block, BlockKind, Decision, Heading, Row};
use super::{Line, Outcome, Record};
use crate::host::claude::starts_agents;
use crate::model::{Call, tool};

/// Past either limit, the oldest call goes on without its outcome.
const MAX_WAITING: usize = 128;
const MAX_WAITING_BYTES: usize = 8 << 20;
/// Stands for a subagent whose type was not recorded.
const UNNAMED_AGENT: &str = "subagent";

#[derive(Default)]
pub struct Session {
    agent: Option<String>,
    ancestors: Vec<String>,
    lineage: Lineage,
    start: Option<Rc<str>>,
    cwd: Option<String>,
    mode: Option<String>,
    given: Option<Rc<[String]>>,
    waiting: VecDeque<Waiting>,
    pub ready: VecDeque<Record>,
}

struct Waiting {
    id: String,
    bytes: usize,
    record: Record,
}

impl Session {
    /// `lineage` is from the session's files that have been read.
    pub fn of(Transcript { meta, is_subagent, .. }: &Transcript, lineage: Lineage) -> Self {
        let parent = if *is_subagent { lineage.parent(meta.call.as_deref()) } else { Parent::default() };
        let Parent { agents: ancestors, mode, start } = parent;
        Self { agent: meta.agent.clone(), ancestors, mode, start, lineage, ..Self::default() }
    }

    /// `None` if the line is damaged.
    pub fn read(&mut self, line: &str) -> Option<()> {
        if !line.starts_with('{') {
            return line.is_empty().then_some(());
        }
        match serde_json::from_str::<Row>(line) {
            Ok(row) if row.callvet.is_some() => self.ready.extend(Line::parse(line)?.record()),
            Ok(row) => self.row(row, line.len())?,
            // The client has many other kinds of row, which may use the same keys in other ways.
            Err(_) => {
                let heading: Heading = serde_json::from_str(line).ok()?;
                return (heading.callvet.is_none() && heading.kind? != "assistant").then_some(());
            }
        }
        Some(())
    }

    /// Gives the lineage back, if it holds anything.
    pub fn finish(&mut self) -> Option<Lineage> {
        self.ready.extend(self.waiting.drain(..).map(|waiting| waiting.record));
        Some(std::mem::take(&mut self.lineage)).filter(|lineage| !lineage.is_empty())
    }

    fn row(&mut self, mut row: Row, bytes: usize) -> Option<()> {
        self.learn(&mut row);
        for block in row.message.take().into_iter().flat_map(|message| message.content) {
            match block.kind {
                BlockKind::ToolUse if block.name.is_empty() => return None,
                BlockKind::ToolUse => self.begin(block, &row, bytes),
                BlockKind::ToolResult => {
                    let meta = row.results.iter().find(|meta| meta.id == block.id);
                    let decision = meta.map_or(&row.permission_decision, |meta| &meta.permission_decision);
                    self.end(&block.id, decision.as_ref().map(Decision::outcome).unwrap_or_default());
                }
                BlockKind::Other => {}
            }
        }
        let parked = row.attachment.filter(|attachment| attachment.kind == "hook_deferred_tool");
        if let Some(id) = parked.map(|attachment| attachment.id).or(row.deferred.map(|call| call.id)) {
            self.end(&id, Outcome::Deferred);
        }
        Some(())
    }

    fn learn(&mut self, row: &mut Row) {
        if let Some(cwd) = row.cwd.take().filter(|cwd| cwd.starts_with('/')) {
            self.start.get_or_insert_with(|| cwd.as_str().into());
            self.cwd = Some(cwd);
        }
        self.mode = row.permission_mode.take().or(self.mode.take());
        self.agent = row.agent_setting.take().or(self.agent.take());
        let tools = row.tools.take().or(row.tool_limits.take().and_then(|limits| limits.tools));
        if let Some(tools) = tools.filter(|tools| self.given.as_deref() != Some(tools)) {
            self.given = Some(tools.into());
        }
    }

    fn begin(&mut self, block: Block, row: &Row, bytes: usize) {
        // A stream-json log holds its subagents' rows too, and lists the tools of the main thread only.
        let nested = row.parent.is_some();
        let own = self.agent.as_deref().filter(|_| !nested);
        let named = row.subagent.as_deref().or(own).or(row.attribution_agent.as_deref());
        let agent = named.or((nested || row.is_sidechain).then_some(UNNAMED_AGENT));
        let call = Call {
            tool: if block.name == tool::TASK { tool::AGENT.into() } else { block.name },
            input: block.input,
            cwd: self.cwd.clone(),
            mode: self.mode.clone(),
            agents: agent.into_iter().map(Into::into).collect(),
        };
        let given = self.given.clone().filter(|_| !nested);
        let ancestors = if nested { self.lineage.parent(row.parent.as_deref()).agents } else { self.ancestors.clone() };
        if starts_agents(&call.tool) {
            let agents = [call.agents.as_slice(), &ancestors].concat();
            self.lineage.add(&block.id, Parent { agents, mode: self.mode.clone(), start: self.start.clone() });
        }
        let record = Record { call, ancestors, start: self.start.clone(), given, ..Record::default() };
        self.waiting.push_back(Waiting { id: block.id, bytes, record });
        while self.waiting.len() > MAX_WAITING
            || self.waiting.iter().skip(1).map(|waiting| waiting.bytes).sum::<usize>() > MAX_WAITING_BYTES
        {
            self.ready.extend(self.waiting.pop_front().map(|waiting| waiting.record));
        }
    }

    fn end(&mut self, id: &str, outcome: Outcome) {
        let at = self.waiting.iter().rposition(|waiting| waiting.id == id);
        let waiting = at.and_then(|at| self.waiting.remove(at));
        self.ready.extend(waiting.map(|waiting| Record { outcome, ..waiting.record }));
    }
}
