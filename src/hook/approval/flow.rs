//! The hook's side of the approval round trip: it records a deferred call, and gives the answer when that comes again.

use std::io;

use crate::hook::{Hook, Response};
use crate::host::claude::{self, resume};
use crate::host::{Event, Request};
use crate::model::{Call, Verdict};
use crate::policy::Evaluation;
use crate::state::requests::{self, Answer, Record, Store};
use crate::text::escape::visible;
use crate::text::redact;

/// Within how many seconds a prompt can belong to a call that has just gone ahead.
const PROMPT_FOLLOWS: u64 = 60;

/// A call that has a request, or is about to get one.
struct PendingCall<'a> {
    store: Store,
    /// Its call is as it was shown, whatever folder the session is in now.
    request: &'a Request,
    /// The session is now in another folder.
    moved: bool,
    evaluation: Evaluation,
}

impl Hook {
    pub(in crate::hook) fn respond_with_approvals(&self, request: &mut Request) -> io::Result<Response> {
        if request.event == Event::Prompt {
            return self.respond_to_prompt(request);
        }
        let resumed = parkable_id(request).is_some_and(|call| requests::was_parked(&self.machine, call));
        let store = if resumed { Store::open(&self.machine)? } else { None };
        let earlier = store.as_ref().and_then(|store| parked_record(store, request)).cloned();
        let moved = earlier.as_ref().is_some_and(|earlier| earlier.cwd != request.call.cwd);
        if let Some(earlier) = &earlier {
            request.call.input.clone_from(&earlier.input);
            request.call.cwd.clone_from(&earlier.cwd);
        }
        let evaluation = self.guard.evaluate_request(request);
        if earlier.is_none() && !self.must_wait(request, &evaluation) {
            // This call may prompt, and its prompt must not pass for that of an approved call.
            if matches!(evaluation.verdict, Verdict::Ask | Verdict::Defer)
                && let Ok(Some(store)) = store.map_or_else(|| Store::open(&self.machine), |store| Ok(Some(store)))
            {
                end_prompts(&store, request)?;
            }
            return Ok(Response::new(self.session.supported_verdict(request, evaluation.verdict), evaluation));
        }
        if let Some(problem) = self.guard.policy.problems.first().filter(|_| evaluation.verdict != Verdict::Deny) {
            let reason =
                format!("callvet's policy does not load: {problem}. No approval counts until the user fixes it.");
            let verdict = if earlier.is_some() { Verdict::Deny } else { Verdict::Ask };
            return Ok(Response::because(verdict, evaluation, visible(&redact::text(&reason)).into()));
        }
        let store = store.map_or_else(|| Store::create(&self.machine), Ok)?;
        end_prompts(&store, request)?;
        // Keep denying the same tool_use_id when the host retries it.
        let rejected = earlier.filter(|earlier| matches!(earlier.answer, Some(Answer::Rejected { .. })));
        let record =
            rejected.or_else(|| answered_record(&store, request).or_else(|| open_record(&store, request)).cloned());
        let response = self.settle(PendingCall { store, request, moved, evaluation }, record.clone())?;
        Ok(Response { repeat: record.is_some(), approval: response.approval.or(record.map(Box::new)), ..response })
    }

    /// Whether the call is to wait for a person who is not there.
    fn must_wait(&self, request: &Request, evaluation: &Evaluation) -> bool {
        evaluation.verdict == Verdict::Defer && request.event == Event::ToolCall && self.session.is_unattended()
    }

    fn settle(&self, pending: PendingCall, record: Option<Record>) -> io::Result<Response> {
        let answer = record.as_ref().and_then(Record::valid_answer).cloned();
        match (record, answer) {
            (record, _) if pending.evaluation.verdict == Verdict::Deny => {
                pending.close(record, Response::new(Verdict::Deny, pending.evaluation.clone()))
            }
            (Some(record), Some(Answer::Rejected { message })) => {
                let message = message.unwrap_or_else(|| "Do not try it another way.".into());
                let reason = format!("callvet: a person rejected this call (request {}). {message}", record.id);
                pending.close(Some(record), Response::because(Verdict::Deny, pending.evaluation.clone(), reason))
            }
            (Some(record), Some(Answer::Approved { input })) => {
                let call =
                    Call { input: input.unwrap_or_else(|| record.input.clone()), ..pending.request.call.clone() };
                let evaluation = self.guard.evaluate(&call);
                if evaluation.verdict == Verdict::Deny {
                    return pending.close(Some(record), Response::new(Verdict::Deny, evaluation));
                }
                let reason = format!("callvet: a person approved this call (request {}).", record.id);
                pending.release(Some(record), &call, Response::because(Verdict::Allow, evaluation, reason))
            }
            (record, _) if self.must_wait(pending.request, &pending.evaluation) => self.park(pending, record),
            (record, _) => {
                let verdict = self.session.supported_verdict(pending.request, pending.evaluation.verdict);
                let unanswered = record.map(|record| Record { answer: None, ..record });
                pending.release(unanswered, &pending.request.call, Response::new(verdict, pending.evaluation.clone()))
            }
        }
    }

    /// Parks the call, or refuses it where parking would end a subagent silently.
    fn park(
        &self,
        PendingCall { mut store, request, evaluation, .. }: PendingCall,
        known: Option<Record>,
    ) -> io::Result<Response> {
        // One whose approval has expired is notified again.
        let is_new = known.as_ref().is_none_or(|known| known.answer.is_some());
        let mut record = known.clone().unwrap_or_else(|| self.new_record(request, &evaluation));
        record.answer = None;
        let call = parkable_id(request).filter(|call| !record.parked.iter().any(|parked| parked == call));
        record.parked.extend(call.map(Into::into));
        match known {
            None => record = store.add(record)?,
            Some(known) if known != record => store.save(&record)?,
            Some(_) => {}
        }
        let (id, reason) = (&record.id, evaluation.reason());
        let response = if request.in_subagent {
            let advice = "A subagent cannot wait, so report this id and the exact call in your result.";
            let reason = format!(
                "{reason} It was not run, and is now request {id}. {advice} The identical call goes through once a person approves it."
            );
            Response::because(Verdict::Deny, evaluation, reason)
        } else {
            Response::because(Verdict::Defer, evaluation, format!("{reason} It waits as request {id}."))
        };
        Ok(Response { approval: Some(record.into()), notifies: is_new, ..response })
    }

    fn new_record(&self, request: &Request, evaluation: &Evaluation) -> Record {
        let absolute = |file| Some(std::path::absolute(file).ok()?.to_string_lossy().into_owned());
        Record {
            session: request.ids.session.clone(),
            project: self.guard.dirs.project.clone(),
            policy: self.policy_file.as_deref().and_then(absolute),
            rule: evaluation.rule().map(|rule| rule.id.clone()),
            reason: evaluation.reason(),
            ..Record::new(&request.call)
        }
    }

    /// A prompt may follow a call that has just gone ahead. That is judged as it was shown, without our own `cd`.
    fn respond_to_prompt(&self, request: &mut Request) -> io::Result<Response> {
        let mut approved = false;
        // Without the store the prompt is judged like any other, which is no milder.
        if let Ok(Some(store)) = Store::open(&self.machine)
            && let Some(record) = store.records.iter().find(|record| precedes(record, request))
        {
            let call = record.approved_call();
            approved = call.is_some() && self.guard.policy.problems.is_empty();
            request.call.input = call.map_or_else(|| record.input.clone(), |call| call.input);
            request.call.cwd.clone_from(&record.cwd);
        }
        let evaluation = self.guard.evaluate_request(request);
        let verdict = if approved && evaluation.verdict != Verdict::Deny { Verdict::Allow } else { evaluation.verdict };
        Ok(Response::new(self.session.supported_verdict(request, verdict), evaluation))
    }
}

impl PendingCall<'_> {
    /// Lets `call` go ahead in the folder in which it was shown, or not at all.
    fn release(&self, record: Option<Record>, call: &Call, response: Response) -> io::Result<Response> {
        let folder = visible(call.cwd.as_deref().unwrap_or_default());
        if record.as_ref().is_some_and(Record::folder_changed) {
            let reason = format!(
                "callvet: this call was made in {folder}, which has gone or now leads elsewhere, so it was not run. Make it again if it still applies."
            );
            return self.close(record, Response::because(Verdict::Deny, response.evaluation, reason));
        }
        let input = if self.moved { resume::anchored(call) } else { Some(call.input.clone()) };
        let Some(input) = input else {
            let reason = format!(
                "callvet: this call was made in {folder}, and the run has resumed in another folder. Change to that one, then repeat the identical call."
            );
            // The request stays open, so that its answer serves the repeated call.
            return Ok(Response::because(Verdict::Deny, response.evaluation, reason));
        };
        // Claude Code takes an allow for a plan only together with an input.
        let rewrite = self.moved || input != self.request.call.input || claude::needs_a_person(call);
        let record = record.map(|record| Record { sent: Some(input.clone()), ..record });
        self.close(record, Response { input: rewrite.then_some(input), ..response })
    }

    /// The request is on disk as closed before any reply goes out, so an approval cannot serve a second call.
    fn close(&self, record: Option<Record>, response: Response) -> io::Result<Response> {
        if let Some(record) = record.filter(|record| !record.closed) {
            self.store.save(&Record {
                closed: true,
                closed_by: self.request.ids.call.clone(),
                updated: requests::now(),
                ..record
            })?;
        }
        Ok(response)
    }
}

/// The id of a call of the kind that can be parked.
fn parkable_id(request: &Request) -> Option<&str> {
    request.ids.call.as_deref().filter(|_| request.event == Event::ToolCall && !request.in_subagent)
}

fn is_parked_on(record: &Record, request: &Request) -> bool {
    parkable_id(request).is_some_and(|call| record.parked.iter().any(|parked| parked == call))
}

/// The request on which this call was parked. A forked session takes the call along, but no approval.
fn parked_record<'a>(store: &'a Store, request: &Request) -> Option<&'a Record> {
    let Request { call, ids, .. } = request;
    let is_same = |record: &&Record| match (record.session == ids.session, record.cwd == call.cwd) {
        (own, true) => {
            let rewritten = is_closed_by(record, request) && record.sent.as_ref() == Some(&call.input);
            own && (record.input == call.input || rewritten)
        }
        // In another folder the host may have rewritten the input.
        (true, false) => true,
        (false, false) => resume::alike(&record.input, &call.input),
    };
    let parked = store.records.iter().filter(|record| record.tool == call.tool && is_parked_on(record, request));
    parked.filter(is_same).max_by_key(|record| (record.session == ids.session, !record.closed))
}

fn is_closed_by(record: &Record, request: &Request) -> bool {
    record.closed_by.as_ref().is_some_and(|call| !call.is_empty()) && record.closed_by == request.ids.call
}

/// The request whose answer this very tool call has had already.
fn answered_record<'a>(store: &'a Store, request: &Request) -> Option<&'a Record> {
    let own = |record: &&Record| is_closed_by(record, request) && record.is_for(&request.ids.session, &request.call);
    store.records.iter().filter(own).find(|record| record.valid_answer().is_some())
}

/// A prompt carries no call id, so an approval covers prompts only until another call like its own is made.
fn end_prompts(store: &Store, request: &Request) -> io::Result<()> {
    let mut others = store.records.iter().filter(|record| precedes(record, request) && !is_closed_by(record, request));
    others.try_for_each(|record| store.save(&Record { sent: None, ..record.clone() }))
}

fn open_record<'a>(store: &'a Store, request: &Request) -> Option<&'a Record> {
    store.records.iter().find(|record| !record.closed && record.is_for(&request.ids.session, &request.call))
}

fn precedes(record: &Record, prompt: &Request) -> bool {
    record.session == prompt.ids.session
        && record.tool == prompt.call.tool
        && record.sent.as_ref() == Some(&prompt.call.input)
        && requests::now().abs_diff(record.updated) < PROMPT_FOLLOWS
        && (record.cwd == prompt.call.cwd
            || resume::anchored(&record.approved_call().unwrap_or_else(|| record.call())) == record.sent)
}
