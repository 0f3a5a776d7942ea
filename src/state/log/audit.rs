//! Whose call it was, and the notes on what came of a decision: a person's answer, and how the call ended.

use std::io;
use std::time::{Duration, SystemTime};

use super::input::{LoggedInput, field, start};
use crate::format::Log;
use crate::host::claude::end::CallEnd;
use crate::host::history::{Audit, CallOutcome, Line, LoggedAnswer, Note, NoteKind};
use crate::policy::Policy;
use crate::state::requests::{self, Answer, Record};
use crate::state::{Machine, environment, sessions};

/// Ids are not redacted: a long random one looks like a secret, and notes find their entries by them.
const ID_BYTES: usize = 200;
/// The end of the year 9999, after which RFC 3339 has no way to write a time.
const LAST_SECOND: u64 = 253_402_300_799;

pub(super) fn time(seconds: u64) -> String {
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.min(LAST_SECOND)))
        .to_string()
}

pub(super) fn of_call(machine: &Machine, session: &str, call: Option<&str>) -> Audit {
    let id = |id: &str| Some(start(id, ID_BYTES)).filter(|id| !id.is_empty()).map(String::from);
    Audit {
        session: id(session),
        call_id: call.and_then(id),
        user: id(&environment::user(machine)),
        machine: hostname::get().ok().and_then(|name| id(&name.to_string_lossy())),
        ..Audit::default()
    }
}

pub(super) fn answer(record: &Record) -> Option<LoggedAnswer> {
    let (approved, input, message) = match record.valid_answer()? {
        Answer::Approved { input } => {
            let changed = record.approved_call().filter(|_| input.is_some());
            (true, changed.map(|call| LoggedInput::of(&call).input), None)
        }
        Answer::Rejected { message } => (false, None, message.as_deref().map(field)),
    };
    let (by, time) = (record.answered_by.as_deref().map(field), time(record.answered.unwrap_or(record.updated)));
    Some(LoggedAnswer { approved, by, time, input, message })
}

/// Logs the answer that `record` has just got. The run may never come back for it.
pub fn note_answer(machine: &Machine, policy: &Policy, record: &Record) -> io::Result<()> {
    if super::level(policy) == Log::None {
        return Ok(());
    }
    let call = of_call(machine, &record.session, record.parked.last().map(String::as_str));
    note(machine, NoteKind::Answer, Audit { request: Some(record.id.clone()), answer: answer(record), ..call })
}

/// Logs how a call ended, if the call was logged. Any other costs one look-up.
pub fn note_end(machine: &Machine, CallEnd { session, call, failed, .. }: &CallEnd) -> io::Result<()> {
    if !sessions::take_awaited(machine, session, call) {
        return Ok(());
    }
    let outcome = Some(if *failed { CallOutcome::Failed } else { CallOutcome::Ran });
    note(machine, NoteKind::Outcome, Audit { outcome, ..of_call(machine, session, Some(call)) })
}

/// Logs that a person said no at a prompt, if that can have been for a logged call.
pub fn note_declined(machine: &Machine, session: &str) -> io::Result<()> {
    if !sessions::awaits_any(machine, session) {
        return Ok(());
    }
    note(machine, NoteKind::Outcome, Audit { outcome: Some(CallOutcome::Declined), ..of_call(machine, session, None) })
}

fn note(machine: &Machine, event: NoteKind, audit: Audit) -> io::Result<()> {
    let note = Note { version: Line::VERSION, time: time(requests::now()), event, audit };
    super::write(machine, Line::Note(note.into()))
}
