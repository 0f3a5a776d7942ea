//! Where transcripts are kept.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::unreadable;
use crate::model::Error;

/// The folder of a project's transcripts, given Claude Code's configuration folder.
pub fn transcript_folder(config: &str, project: &str) -> PathBuf {
    // The client replaces each UTF-16 unit, so an emoji becomes two dashes.
    let plain = |unit| char::from_u32(u32::from(unit)).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    Path::new(config).join("projects").join(project.encode_utf16().map(plain).collect::<String>())
}

/// The files that `paths` stand for, each once. A folder gives every `.jsonl` file beneath it, and a transcript brings
/// those of its subagents.
pub fn files(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>, Error> {
    let mut found = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let folder = if fs::metadata(path).map_err(unreadable(path))?.is_dir() {
            path.into()
        } else {
            found.push(path.to_owned());
            path.with_extension("").join("subagents")
        };
        if folder.is_dir() {
            walk(&folder, &mut found)?;
        }
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|file| seen.insert(fs::canonicalize(file).unwrap_or_else(|_| file.clone())));
    Ok(found)
}

/// Links to folders are not followed, so the walk ends.
fn walk(folder: &Path, found: &mut Vec<PathBuf>) -> Result<(), Error> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.map_err(unreadable(folder))?;
    // A session comes before its subagents.
    entries.sort_by_cached_key(|entry| (entry.path().is_dir(), entry.file_name()));
    for entry in entries {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            walk(&path, found)?;
        } else if path.extension().is_some_and(|extension| extension == "jsonl") && path.is_file() {
            found.push(path);
        }
    }
    Ok(())
}
