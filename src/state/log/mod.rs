//! The decision log: JSON lines in the state folder, to which any number of hooks add at once.

mod audit;
mod decision;
mod input;
mod read;
pub mod recent;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

pub use audit::{note_answer, note_declined, note_end};
pub use decision::Decided;
pub use read::read;

use super::Machine;
use crate::format::Log;
use crate::host::history::Line;
use crate::policy::Policy;

/// At this size the file is set aside, in place of the one before it.
const FILE_BYTES: u64 = 4 << 20;
const LINE_BYTES: usize = 16 << 10;

/// The older file, then the current one. Either may be missing.
pub fn files(machine: &Machine) -> [PathBuf; 2] {
    ["log.1.jsonl", "log.jsonl"].map(|name| Path::new(&machine.state).join(name))
}

/// The `log` setting in force. A user cannot log less than the managed policy says.
pub fn level(policy: &Policy) -> Log {
    let managed = policy.managed.as_ref().and_then(|layer| layer.log).unwrap_or(Log::None);
    policy.trusted.log.unwrap_or_default().max(managed)
}

fn write(machine: &Machine, mut line: Line) -> io::Result<()> {
    let mut bytes = serde_json::to_vec(&line)?;
    if bytes.len() >= LINE_BYTES {
        let audit = match &mut line {
            Line::Entry(entry) => {
                (entry.input, entry.cut) = (input::main_field(&entry.input), true);
                &mut entry.audit
            }
            Line::Note(note) => &mut note.audit,
        };
        if let Some(changed) = audit.answer.as_mut().and_then(|answer| answer.input.as_mut()) {
            *changed = input::main_field(changed);
        }
        bytes = serde_json::to_vec(&line)?;
    }
    bytes.push(b'\n');
    append(machine, files(machine), FILE_BYTES, &bytes)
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
