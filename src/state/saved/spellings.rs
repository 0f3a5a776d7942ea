//! File systems that ignore letter case, as on macOS. After `mv readme README` the old path seems to be as it was, and
//! the new one seems to be a file to remove. They are the same file.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::goals::Goals;
use super::node::Node;
use super::plan::{Operation, Step};
use crate::text::glob;

/// The paths that are to exist after an undo, by their folded text.
pub(super) struct Spellings(FxHashMap<String, PathBuf>);

impl Spellings {
    pub fn of(goals: &Goals) -> Self {
        let wanted = goals.0.iter().filter(|(_, goal)| goal.wanted != Node::Absent);
        Self(wanted.map(|(path, _)| (folded(path), path.clone())).collect())
    }

    /// Gives an entry its old name, where a step would remove it under the new one.
    pub fn keep_renamed(&self, steps: &mut Vec<Step>) {
        steps.retain_mut(|step| {
            let old = (step.operation == Operation::Remove).then(|| self.0.get(&folded(&step.path))).flatten();
            let Some(old) = old.filter(|old| is_same_entry(old, &step.path)) else { return true };
            step.operation = Operation::Rename(old.clone());
            // Otherwise it is a folder above that was renamed.
            old.file_name() != step.path.file_name()
        });
    }
}

fn folded(path: &Path) -> String {
    glob::fold(&path.to_string_lossy())
}

/// Two hard links are not one entry: they are in two folders, or their folder lists both.
fn is_same_entry(one: &Path, other: &Path) -> bool {
    let inode = |path: &Path| fs::symlink_metadata(path).ok().map(|found| (found.dev(), found.ino()));
    let is_listed = |path: &Path| {
        let entries = path.parent().and_then(|folder| fs::read_dir(folder).ok());
        entries.into_iter().flatten().flatten().any(|entry| Some(&*entry.file_name()) == path.file_name())
    };
    let has_one_name = fs::symlink_metadata(one).is_ok_and(|found| found.is_dir() || found.nlink() == 1);
    let are_two = || one.file_name() != other.file_name() && is_listed(one) && is_listed(other);
    inode(one).is_some_and(|found| Some(found) == inode(other))
        && (has_one_name || (one.parent().map(inode) == other.parent().map(inode) && !are_two()))
}
