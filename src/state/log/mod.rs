//! The decision log: JSON lines in the state folder, to which any number of hooks add at once.

mod input;
pub mod recent;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use input::LoggedInput;

use super::Machine;
use crate::format::Log;
use crate::host::history::{Entry, Observation};
use crate::model::{Call, Verdict};
use crate::policy::{Evaluation, Policy};
use crate::text::redact;

/// At this size the file is set aside, in place of the one before it.
const FILE_BYTES: u64 = 4 << 20;
const LINE_BYTES: usize = 16 << 10;
/// For a reason, a path or a name.
const FIELD_BYTES: usize = 1024;

/// The older file, then the current one. Either may be missing.
pub fn files(machine: &Machine) -> [PathBuf; 2] {
    ["log.1.jsonl", "log.jsonl"].map(|name| Path::new(&machine.state).join(name))
}

/// The `log` setting in force. A user cannot log less than the managed policy says.
pub fn level(policy: &Policy) -> Log {
    let managed = policy.managed.as_ref().and_then(|layer| layer.log).unwrap_or(Log::None);
    policy.trusted.log.unwrap_or_default().max(managed)
}

/// Whether `policy` has a call logged that was answered with `verdict`.
pub fn wants(policy: &Policy, evaluation: &Evaluation, verdict: Verdict) -> bool {
    // An observed preset would allow most calls, and those would crowd the stops out.
    let is_notable = |observed: &Evaluation| {
        let mut rules = observed.findings.iter().flat_map(|finding| &finding.matched);
        observed.verdict.stops() || rules.any(|rule| rule.observe == Some(true))
    };
    match level(policy) {
        Log::None => false,
        Log::Stops => verdict.stops() || evaluation.observed.as_deref().is_some_and(is_notable),
        Log::All => true,
    }
}

/// Logs that `call` was answered with `verdict`.
pub fn record(
    machine: &Machine,
    project: &str,
    call: &Call,
    evaluation: &Evaluation,
    verdict: Verdict,
) -> io::Result<()> {
    let mut entry = entry(project, call, evaluation, verdict);
    let mut line = serde_json::to_vec(&entry)?;
    if line.len() >= LINE_BYTES {
        (entry.input, entry.cut) = (input::main_field(&entry.input), true);
        line = serde_json::to_vec(&entry)?;
    }
    line.push(b'\n');
    append(machine, files(machine), FILE_BYTES, &line)
}

fn entry(project: &str, call: &Call, evaluation: &Evaluation, verdict: Verdict) -> Entry {
    let field = |text: &str| input::start(&redact::text(input::start(text, 2 * FIELD_BYTES)), FIELD_BYTES).to_owned();
    let kept = LoggedInput::of(call);
    let rule = |evaluation: &Evaluation| evaluation.rule().map(|rule| field(&rule.id));
    // A reason quotes words cut short and without their quotes, where a secret is harder to tell.
    let reason = |evaluation: &Evaluation, verdict: Verdict| match (verdict.stops(), kept.redacted) {
        (false, _) => None,
        (true, true) => evaluation.rule()?.reason.as_deref().map(field),
        (true, false) => Some(field(&evaluation.reason())),
    };
    let observation =
        |it: &Evaluation| Observation { verdict: it.verdict, rule: rule(it), reason: reason(it, it.verdict) };
    Entry {
        version: Entry::VERSION,
        time: humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH)).to_string(),
        verdict,
        rule: rule(evaluation),
        tool: field(&call.tool),
        reason: reason(evaluation, verdict),
        observed: evaluation.observed.as_deref().map(observation),
        input: kept.input,
        cut: kept.cut,
        cwd: call.cwd.as_deref().map(field),
        project: field(project),
        mode: call.mode.as_deref().map(field),
        agents: call.agents.iter().map(|agent| field(agent)).collect(),
    }
}

/// One write to a file opened for appending lands whole, whoever else is writing. Nothing here waits.
///
/// At `max_bytes` the file `current` is set aside as `older`.
pub fn append(machine: &Machine, [older, current]: [PathBuf; 2], max_bytes: u64, line: &[u8]) -> io::Result<()> {
    // Writing past this limit brings a signal, and a host disregards the reply of a hook that was killed.
    if rlimit::Resource::FSIZE.get_soft()? < 4 * max_bytes {
        return Err(ErrorKind::FileTooLarge.into());
    }
    let flags = libc::O_NONBLOCK | libc::O_NOCTTY | libc::O_NOFOLLOW;
    let open = || File::options().read(true).append(true).create(true).mode(0o600).custom_flags(flags).open(&current);
    let mut file = match open() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => machine.create_state().and_then(|()| open()),
        opened => opened,
    }?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(ErrorKind::InvalidInput.into());
    }
    // Of the hooks that find the file full, one renames it. The others' lines land in it under either name.
    if metadata.len() >= max_bytes {
        if file.try_lock().is_ok() && fs::symlink_metadata(&current).is_ok_and(|now| now.ino() == metadata.ino()) {
            fs::rename(&current, older)?;
            file = open()?;
        } else if metadata.len() >= 2 * max_bytes {
            return Err(ErrorKind::FileTooLarge.into());
        }
    }
    let separator: &[u8] = if ends_mid_line(&file)? { b"\n" } else { b"" };
    file.write(&[separator, line].concat()).map(drop)
}

/// A full disk or a crash can leave half a line. Readers skip the blank line that a false alarm adds.
fn ends_mid_line(file: &File) -> io::Result<bool> {
    let mut last = [b'\n'];
    if let Some(offset) = file.metadata()?.len().checked_sub(1) {
        file.read_at(&mut last, offset)?;
    }
    Ok(last != [b'\n'])
}
