//! A person's answer to a request.

use serde_json::Value;

use super::remember::{Remembered, remember};
use crate::Guard;
use crate::host::claude;
use crate::model::{Call, Context, Error, Verdict};
use crate::state::requests::{self, Answer, Record, Store};
use crate::state::{Machine, environment, log};

/// A request whose answer the agent has not had yet. The store stays locked until it is answered or dropped.
pub struct OpenRequest<'a> {
    pub record: Record,
    machine: &'a Machine,
    store: Store,
    /// Who answers.
    by: String,
}

impl<'a> OpenRequest<'a> {
    /// `by` names the person who is to answer, if that is not this account's user.
    pub fn find(machine: &'a Machine, id: &str, by: Option<String>) -> Result<Self, Error> {
        let store = Store::open(machine).context(format_args!("cannot read the requests in {}", machine.state))?;
        let record = store.iter().flat_map(|store| &store.records).find(|record| record.id == id).cloned();
        let help = "`callvet pending` lists those that wait";
        let Some((store, record)) = store.zip(record) else {
            return Err(Error::with_help(format_args!("there is no request {id}"), help));
        };
        if record.closed {
            return Err(Error::with_help(
                format_args!("request {id} is closed: the agent has already had its outcome"),
                help,
            ));
        }
        if claude::enclosing_session().is_some_and(|session| session == record.session) {
            let help = "a person must run this, outside the session";
            return Err(Error::with_help("a session cannot answer its own request", help));
        }
        Ok(Self { record, machine, store, by: by.unwrap_or_else(|| environment::user(machine)) })
    }

    /// `input` replaces the call's own. With `add_rule`, the policy also gets the narrowest rule that allows the call.
    pub fn approve(self, input: Option<Value>, add_rule: bool) -> Result<Option<Remembered>, Error> {
        let Self { record, machine, store, .. } = &self;
        let call = Call { input: input.clone().unwrap_or_else(|| record.input.clone()), ..record.call() };
        let is_blank = call.command().is_none_or(|command| command.trim().is_empty());
        if input.is_some() && record.call().command().is_some() && is_blank {
            return Err(Error::with_help("the changed call has no command", "to run nothing, use `callvet reject`"));
        }
        let guard = Guard::load(machine, &record.project, record.policy.as_deref());
        if let Some(problem) = guard.policy.problems.first() {
            return Err(Error::with_help(format_args!("the policy does not load: {problem}"), "fix it and try again"));
        }
        let evaluation = guard.evaluate(&call);
        if evaluation.verdict == Verdict::Deny {
            let reason = evaluation.reason();
            let message = format!("an approval cannot override a deny: {}", reason.trim_start_matches("callvet: "));
            return Err(Error::with_help(message, "the request is unchanged"));
        }
        let approved = self.save(Answer::Approved { input })?;
        let remembered = if add_rule { remember(machine, record, &guard, &call) } else { Ok(None) };
        // The store is still locked, so no hook has seen the approval that is taken back.
        if let Err(cause) = &remembered {
            store.save(record).context(format_args!("the call is approved, but no rule was added: {cause}"))?;
        } else {
            // The entry of the call that comes back has the answer too.
            let _ = log::note_answer(machine, &guard.policy, &approved);
        }
        remembered
    }

    pub fn reject(self, message: Option<String>) -> Result<(), Error> {
        let record = self.save(Answer::Rejected { message: message.filter(|message| !message.trim().is_empty()) })?;
        let guard = Guard::load(self.machine, &record.project, record.policy.as_deref());
        let _ = log::note_answer(self.machine, &guard.policy, &record);
        Ok(())
    }

    fn save(&self, answer: Answer) -> Result<Record, Error> {
        let (updated, answered_by) = (requests::now(), Some(self.by.clone()));
        let record =
            Record { answer: Some(answer), answered_by, answered: Some(updated), updated, ..self.record.clone() };
        self.store.save(&record).context("cannot save the answer")?;
        Ok(record)
    }
}
