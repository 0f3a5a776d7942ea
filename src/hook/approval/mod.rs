//! Calls that wait for a person: parking them, answering them, and giving the answer when the call comes again.

pub mod allow;
mod answer;
mod flow;
mod remember;

use serde::Serialize;
use serde_json::Value;

pub use answer::OpenRequest;
pub(super) use flow::ApprovalFlow;
pub use remember::Remembered;
pub(super) use remember::add_session_rules;

use crate::state::requests::Record;

/// A request as scripts and notifiers get it.
#[derive(Serialize)]
pub struct Listing {
    pub id: Option<String>,
    /// `parked`, `subagent` or `prompt`.
    pub kind: &'static str,
    pub created: u64,
    pub session: String,
    pub tool_use_ids: Vec<String>,
    pub tool: String,
    pub command: Option<String>,
    pub input: Value,
    pub cwd: Option<String>,
    pub project: String,
    pub agents: Vec<String>,
    pub rule: Option<String>,
    pub reason: String,
    pub resume: Option<String>,
}

impl Listing {
    pub fn of(record: &Record) -> Self {
        let Record { id, created, session, parked, tool, input, cwd, project, agents, rule, reason, .. } =
            record.clone();
        Self {
            id: Some(id),
            kind: if parked.is_empty() { "subagent" } else { "parked" },
            command: record.call().command().map(Into::into),
            resume: Some(resume_command(record)),
            tool_use_ids: parked,
            created,
            session,
            tool,
            input,
            cwd,
            project,
            agents,
            rule,
            reason,
        }
    }
}

/// The shell command that takes the session up again. A parked call would be lost to a prompt; a refused one needs it.
pub fn resume_command(record: &Record) -> String {
    let prompt = format!("Request {} has been answered. Repeat its call exactly.", record.id);
    let mut words = vec!["claude", "-p", "--resume", &record.session];
    words.extend(record.mode.iter().flat_map(|mode| ["--permission-mode", mode]));
    words.extend(record.parked.is_empty().then_some(prompt.as_str()));
    format!("cd {} && {}", shell_words::quote(&record.project), shell_words::join(words))
}
