//! The part of the hook that remembers: bounds that subagents inherit, and calls that wait for a person.

mod desk;
pub mod lineage;

use serde_json::Value;

use super::judge::Judge;
use super::notify::Notice;
use super::outcome::{Context, Error};
use crate::host::claude::Session;
use crate::host::{Event, Host, Request, claude_resume};
use crate::model::Verdict;
use crate::policy::Evaluation;
use crate::state::Machine;
use desk::ApprovalFlow;

const CANNOT_ASK: &str = " A hook cannot ask for approval here, so the call is refused: leave it to the user.";

/// What the host is told.
pub struct Response {
    pub verdict: Verdict,
    pub evaluation: Evaluation,
    /// In place of the evaluation's own.
    reason: Option<String>,
    /// In place of the call's own.
    input: Option<Value>,
    pub notice: Option<Notice>,
}

/// Judges a request, whose call is then the one that was judged. `policy_file` is the hook's `--policy`.
pub fn rule(
    machine: &Machine,
    judge: &Judge,
    session: &Session,
    policy_file: Option<&str>,
    request: &mut Request,
) -> Result<Response, Error> {
    if request.host != Host::Claude {
        let evaluation = judge.strictest(request);
        let verdict = request.host.settle(request.event, evaluation.verdict);
        let reason =
            (verdict == Verdict::Deny && evaluation.verdict != verdict).then(|| evaluation.reason() + CANNOT_ASK);
        return Ok(Response { reason, ..Response::new(verdict, evaluation) });
    }
    lineage::inherit(machine, &judge.policy, &request.ids, &mut request.call.agents)?;
    let desk = ApprovalFlow { machine, judge, session, policy_file };
    let mut response = desk.rule(request).context(format_args!("cannot keep requests in {}", machine.state))?;
    if request.event == Event::ToolCall && response.verdict != Verdict::Deny {
        lineage::hand_down(machine, &judge.policy, request)?;
    }
    if request.event == Event::Prompt && response.verdict == Verdict::Pass {
        response.notice = Some(Notice::Prompt);
    }
    Ok(response)
}

impl Response {
    fn new(verdict: Verdict, evaluation: Evaluation) -> Self {
        Self { verdict, evaluation, reason: None, input: None, notice: None }
    }

    fn because(verdict: Verdict, evaluation: Evaluation, reason: String) -> Self {
        Self { reason: Some(reason), ..Self::new(verdict, evaluation) }
    }

    /// The line of JSON for the host. `None` is silence.
    pub fn reply(&self, request: &Request) -> Option<serde_json::Result<Vec<u8>>> {
        let reason = || self.reason.clone().unwrap_or_else(|| self.evaluation.reason());
        match &self.input {
            Some(input) => Some(serde_json::to_vec(&claude_resume::rewriting_reply(self.verdict, reason(), input))),
            None => request.host.reply(request.event, self.verdict, reason),
        }
    }
}
