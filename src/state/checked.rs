//! The hook's cache of checked policy files, since checking one costs more than judging a call.
//!
//! An entry counts only if it is whole, and was made from this very text by this very binary. Anything else is a miss.

use std::fs;
use std::hash::BuildHasher;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxBuildHasher;
use rustix::fs::Access;

use super::disk::{read_file, replace_file};
use super::{Machine, private};
use crate::format::{Diagnostic, Document};

const FOLDER: &str = "checked";
/// Shorter text is checked as quickly as its entry is read.
const MIN_TEXT_BYTES: usize = 200;
const MAX_ENTRY_BYTES: usize = 64 << 20;
const KEPT_SECONDS: u64 = 30 * private::DAY;

/// The binary's version, inode, size and time of change; then the file's path and text.
type Key<'a> = ((&'a str, u64, u64, i64, i64), &'a str, &'a str);

/// What [`Document::read`] gives, without the document's tests.
pub fn document(machine: &Machine, file: &str, text: &str) -> (Document, Vec<Diagnostic>) {
    // Whoever could forge an entry for a file that they may edit gains nothing by it.
    let may_cache = text.len() >= MIN_TEXT_BYTES && rustix::fs::access(file, Access::WRITE_OK).is_ok();
    let binary = machine.binary.as_ref().filter(|_| may_cache).and_then(|binary| fs::metadata(binary).ok());
    let Some(binary) = binary else { return Document::read(file, text) };
    let build = (env!("CARGO_PKG_VERSION"), binary.ino(), binary.size(), binary.ctime(), binary.ctime_nsec());
    let key = (build, file, text);
    let entry = PathBuf::from(format!("{}/{FOLDER}/{:016x}", machine.state, FxBuildHasher.hash_one(file)));
    if let Some(document) = read(&entry, key) {
        return (document, Vec::new());
    }
    let (document, problems) = Document::read(file, text);
    if problems.is_empty() {
        // Without it the next call is only slower.
        let _ = write(&entry, key, &document);
    }
    (document, problems)
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
    FxBuildHasher.hash_one(bytes).to_le_bytes()
}

fn read(entry: &Path, key: Key) -> Option<Document> {
    let bytes = read_file(entry, &fs::metadata(entry).ok()?, MAX_ENTRY_BYTES).ok()?;
    let (_, whole) = bytes.split_first_chunk().filter(|(sum, rest)| **sum == checksum(rest))?;
    let (_, document) = postcard::take_from_bytes::<Key>(whole).ok().filter(|(stored, _)| *stored == key)?;
    postcard::from_bytes(document).ok()
}

fn write(entry: &Path, key: Key, document: &Document) -> io::Result<()> {
    let folder = entry.parent().ok_or(io::ErrorKind::IsADirectory)?;
    private::create_folder(folder)?;
    let bytes = postcard::to_allocvec(&(key, document)).map_err(io::Error::other)?;
    replace_file(entry, &[&checksum(&bytes), bytes.as_slice()].concat(), |_| Ok(()))?;
    let mut old = private::entries(folder)?.into_iter().filter(|other| private::is_older(other, KEPT_SECONDS));
    old.try_for_each(fs::remove_file)
}
