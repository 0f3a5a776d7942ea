//! The entry for one decision of the hook.

use std::io;

use super::audit;
use super::input::{LoggedInput, field};
use crate::format::Log;
use crate::host::history::{Audit, Entry, Line, Observation};
use crate::host::{Event, Host, Request};
use crate::model::Verdict;
use crate::policy::{Evaluation, Policy};
use crate::state::requests::{self, Record};
use crate::state::{Machine, policy_hash, sessions};

/// A call, and what the host was told.
pub struct Decided<'a> {
    pub request: &'a Request,
    pub verdict: Verdict,
    pub evaluation: &'a Evaluation,
    /// In place of the evaluation's own, as is `reason`.
    pub rule: Option<&'a str>,
    pub reason: Option<&'a str>,
    /// The request for approval that the call made, or came back to if `repeat`.
    pub approval: Option<&'a Record>,
    pub repeat: bool,
}

impl<'a> Decided<'a> {
    /// With the policy's own verdict.
    pub(super) fn by_policy(request: &'a Request, evaluation: &'a Evaluation) -> Self {
        let verdict = evaluation.verdict;
        Self { request, verdict, evaluation, rule: None, reason: None, approval: None, repeat: false }
    }

    /// Adds it to the log, if `policy` has such decisions logged.
    pub fn log(&self, machine: &Machine, policy: &Policy, project: &str) -> io::Result<()> {
        let Request { host, event, ids, .. } = self.request;
        // Silence at a prompt decides nothing, and the call was logged before it.
        if !self.is_wanted(super::level(policy)) || (*event, self.verdict) == (Event::Prompt, Verdict::Pass) {
            return Ok(());
        }
        super::write(machine, Line::Entry(self.entry(machine, policy, project).into()))?;
        let may_end = (*host, *event) == (Host::Claude, Event::ToolCall) && self.verdict != Verdict::Deny;
        ids.call.as_ref().filter(|_| may_end).map_or(Ok(()), |call| sessions::await_end(machine, &ids.session, call))
    }

    fn is_wanted(&self, level: Log) -> bool {
        // An observed preset would allow most calls, and those would crowd the stops out.
        let is_notable = |observed: &Evaluation| {
            let mut rules = observed.findings.iter().flat_map(|finding| &finding.matched);
            observed.verdict.stops() || rules.any(|rule| rule.observe == Some(true))
        };
        match level {
            Log::None => false,
            Log::Stops => {
                self.verdict.stops()
                    || self.approval.is_some()
                    || self.evaluation.observed.as_deref().is_some_and(is_notable)
            }
            Log::All => true,
        }
    }

    fn entry(&self, machine: &Machine, policy: &Policy, project: &str) -> Entry {
        let Request { ids, host, .. } = self.request;
        Entry {
            home: Some(field(&machine.home)),
            host: Some(host.name()),
            callvet_version: Some(env!("CARGO_PKG_VERSION").into()),
            policy: Some(policy_hash(policy)),
            repeat: self.repeat,
            audit: Audit {
                request: self.approval.map(|record| record.id.clone()),
                answer: self.approval.and_then(audit::answer),
                ..audit::of_call(machine, &ids.session, ids.call.as_deref())
            },
            ..self.plain_entry(project)
        }
    }

    /// The call and its verdict, without the fields for an audit.
    pub(super) fn plain_entry(&self, project: &str) -> Entry {
        let Self { request: Request { call, .. }, verdict, evaluation, .. } = *self;
        let kept = LoggedInput::of(call);
        let rule = |evaluation: &Evaluation| evaluation.rule().map(|rule| field(&rule.id));
        // A reason quotes words cut short and without their quotes, where a secret is harder to tell.
        let reason = |evaluation: &Evaluation| match (evaluation.verdict.stops(), kept.redacted) {
            (false, _) => None,
            (true, true) => evaluation.rule()?.reason.as_deref().map(field),
            (true, false) => Some(field(&evaluation.reason())),
        };
        let observation = |it: &Evaluation| Observation { verdict: it.verdict, rule: rule(it), reason: reason(it) };
        let own_reason = self.reason.filter(|_| !kept.redacted).map(field);
        Entry {
            version: Line::VERSION,
            time: audit::time(requests::now()),
            verdict,
            rule: self.rule.map(field).or_else(|| rule(evaluation)),
            tool: field(&call.tool),
            reason: verdict.stops().then(|| own_reason.or_else(|| reason(evaluation))).flatten(),
            observed: evaluation.observed.as_deref().map(observation),
            input: kept.input,
            cut: kept.cut,
            cwd: call.cwd.as_deref().map(field),
            project: field(project),
            mode: call.mode.as_deref().map(field),
            agents: call.agents.iter().map(|agent| field(agent)).collect(),
            ..Entry::default()
        }
    }
}
