//! What the hook tells the host.

use serde_json::{Value, json};

use super::refusal;
use crate::host::Request;
use crate::host::claude::resume;
use crate::model::{Context, Error, Verdict};
use crate::policy::Evaluation;
use crate::state::log::Decided;
use crate::state::requests::Record;

pub const CANNOT_ASK: &str = " A hook cannot ask for approval here, so the call is refused: leave it to the user.";

#[derive(Default)]
pub struct Response {
    pub verdict: Verdict,
    pub evaluation: Evaluation,
    /// In place of the evaluation's own.
    pub reason: Option<String>,
    /// In place of the evaluation's own.
    pub rule: Option<&'static str>,
    /// In place of the call's own.
    pub input: Option<Value>,
    /// The notifier is told of `approval`, or without one of the host's own prompt.
    pub notifies: bool,
    /// The request that the call made, or came back to if `repeat`.
    pub approval: Option<Box<Record>>,
    pub repeat: bool,
    /// For the person, whatever the verdict. Only Claude Code is sent one.
    pub message: Option<String>,
}

impl Response {
    pub fn new(verdict: Verdict, evaluation: Evaluation) -> Self {
        Self { verdict, evaluation, ..Self::default() }
    }

    pub fn because(verdict: Verdict, evaluation: Evaluation, reason: String) -> Self {
        Self { reason: Some(reason), ..Self::new(verdict, evaluation) }
    }

    /// For a host that cannot park a call, and may not be able to ask either.
    pub fn without_approvals(request: &Request, evaluation: Evaluation) -> Self {
        let verdict = request.host.supported_verdict(request.event, evaluation.verdict);
        let reason =
            (verdict == Verdict::Deny && evaluation.verdict != verdict).then(|| evaluation.reason() + CANNOT_ASK);
        Self { reason, ..Self::new(verdict, evaluation) }
    }

    pub fn decided<'a>(&'a self, request: &'a Request) -> Decided<'a> {
        let Self { verdict, ref evaluation, rule, repeat, .. } = *self;
        let (reason, approval) = (self.reason.as_deref(), self.approval.as_deref());
        Decided { request, verdict, evaluation, rule, reason, approval, repeat }
    }

    /// Writes the host's reply to stdout, unless the verdict calls for silence.
    pub fn send(&self, request: &Request) -> Result<(), Error> {
        if self.verdict.stops() && refusal::is_stdout_closed() {
            return Err(Error::new("the reply cannot be written: stdout is closed"));
        }
        let reason = || self.reason.clone().unwrap_or_else(|| self.evaluation.reason());
        let mut reply = match &self.input {
            Some(input) => Some(resume::rewriting_reply(self.verdict, reason(), input)),
            None => request.host.reply(request.event, self.verdict, reason),
        };
        if let Some(message) = &self.message
            && let Value::Object(fields) = reply.get_or_insert_with(|| json!({}))
        {
            fields.insert("systemMessage".into(), message.as_str().into());
        }
        reply.map_or(Ok(()), |reply| refusal::send(&reply).context("the reply cannot be written"))
    }
}
