//! The paths that a session has created, which hold nobody's earlier work.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use super::store;
use crate::state::{Machine, sessions};

/// A session that has created more notes nothing further.
const FILE_BYTES: u64 = 8 << 20;

pub(super) fn note(machine: &Machine, session: &str, paths: &[PathBuf]) -> io::Result<()> {
    if paths.is_empty() || session.is_empty() {
        return Ok(());
    }
    sessions::create(machine, session)?;
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    let mut file = File::options()
        .append(true)
        .create(true)
        .mode(0o600)
        .custom_flags(flags)
        .open(sessions::created(machine, session))?;
    let bytes: Vec<_> = paths.iter().flat_map(|path| path.as_os_str().as_bytes().iter().copied().chain([0])).collect();
    if file.metadata()?.len() + bytes.len() as u64 > FILE_BYTES.min(rlimit::Resource::FSIZE.get_soft()?) {
        return Ok(());
    }
    // One write to a file opened for appending lands whole, whoever else is writing.
    file.write(&bytes).map(drop)
}

pub(super) fn read(machine: &Machine, session: &str) -> BTreeSet<PathBuf> {
    let bytes = store::read_file(sessions::created(machine, session).as_ref()).unwrap_or_default();
    bytes.split(|byte| *byte == 0).map(|path| OsStr::from_bytes(path).into()).collect()
}
