//! Small JSON files in the state folder, which only their owner can read and which are replaced whole.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::disk::{io_error, read_file, replace_file};

/// Room for a few copies of the largest call.
const MAX_BYTES: usize = 256 << 20;
/// A host runs the call once its hook has timed out, which as installed takes ten seconds.
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);
pub const DAY: u64 = 24 * 60 * 60;
/// Well within what any file system takes, and far longer than any host's ids.
const MAX_NAME: usize = 200;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// A host's id as one part of a path, whatever it holds.
pub fn file_name(id: &str) -> String {
    if id.is_empty() {
        "%".into()
    } else {
        utf8_percent_encode(id, ESCAPED).flat_map(str::chars).take(MAX_NAME).collect()
    }
}

pub fn create_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

pub fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

pub fn read<T: DeserializeOwned>(file: &Path) -> io::Result<T> {
    let bytes = read_file(file, &fs::metadata(file)?, MAX_BYTES).map_err(io_error)?;
    Ok(serde_json::from_slice(&bytes)?)
}

/// Holds `folder` against other processes until the file is dropped.
pub fn lock(folder: &Path) -> io::Result<File> {
    // Without the flag, a FIFO in its place would wait for a writer.
    let file = File::options().read(true).custom_flags(libc::O_DIRECTORY).open(folder)?;
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(cause)) => return Err(cause),
            Err(TryLockError::WouldBlock) if start.elapsed() < LOCK_TIMEOUT => thread::sleep(Duration::from_millis(1)),
            Err(TryLockError::WouldBlock) => return Err(io::Error::other("another process keeps it locked")),
        }
    }
}

/// Makes `folder` and an empty file in it, unless something has that name.
pub fn mark(folder: &Path, name: &str) -> io::Result<()> {
    create_folder(folder)?;
    match File::create_new(folder.join(name)) {
        Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => Err(cause),
        _ => Ok(()),
    }
}

pub fn write(file: &Path, value: &impl Serialize) -> io::Result<()> {
    replace_file(file, &serde_json::to_vec(value)?, File::sync_all)
}

/// Turns "there is no such file" into `None`.
pub fn if_there<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

pub fn is_older(file: &Path, seconds: u64) -> bool {
    let changed = fs::metadata(file).and_then(|metadata| metadata.modified());
    changed.is_ok_and(|changed| changed.elapsed().is_ok_and(|age| age.as_secs() > seconds))
}
