//! What a call changes by way of the paths that it names: a symlink's target, another name of a file with hard links,
//! or the `.git` of a repository inside a tree. Only the listing of those paths shows these.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::journal::{self, Record};
use super::node::{Listing, Node};
use super::scope::{Reach, Root, Stake};
use super::store::Store;
use super::{real, real_entry};

/// How far the other names of a file are looked for.
const RECENT_CALLS: usize = 50;
const SEARCHED_ENTRIES: usize = 5_000;

/// A device and a number on it.
type Inode = (u64, u64);

/// Named paths, by what the call does at and beneath them.
#[derive(Default)]
pub(super) struct Indirect {
    /// It writes to their files, and so to a symlink's target: `cp -r a/. b`.
    pub written: BTreeSet<PathBuf>,
    /// It also enters a symlink to a folder: `find -L`.
    pub followed: BTreeSet<PathBuf>,
    /// It does not spare `.git`: `find lib -type f -delete`.
    pub with_git: BTreeSet<PathBuf>,
}

fn lies_in(roots: &BTreeSet<PathBuf>, path: &Path) -> bool {
    !roots.is_empty() && path.ancestors().any(|above| roots.contains(above))
}

impl Indirect {
    /// The targets and repositories. `is_own` tells a repository whose state undo must leave alone.
    pub fn roots(&self, listings: &[Listing], is_own: impl Fn(&Path) -> bool) -> Vec<Root> {
        let mut roots = Vec::new();
        for Listing { folder, entries, .. } in listings {
            for entry in entries {
                if entry.name == ".git" && lies_in(&self.with_git, folder) && !is_own(folder) {
                    roots.push(Root::new(folder, Reach::Everything, Stake::Kept));
                } else if let Node::Link(target) = &entry.node {
                    let is_followed = lies_in(&self.followed, folder);
                    if is_followed || lies_in(&self.written, folder) {
                        let reach = if is_followed { Reach::Project } else { Reach::Entry };
                        roots.push(Root::new(real(folder.join(target)), reach, Stake::Kept));
                    }
                }
            }
        }
        roots
    }

    /// The files that it writes to and that have another name somewhere.
    pub fn hard_links(&self, listings: &[Listing]) -> BTreeSet<Inode> {
        let files = listings.iter().filter(|_| !self.written.is_empty());
        let files = files.flat_map(|listing| listing.files().map(|(name, _)| listing.folder.join(name)));
        let written =
            files.filter(|file| lies_in(&self.written, file)).filter_map(|file| fs::symlink_metadata(file).ok());
        written.filter(|found| found.nlink() > 1).map(|found| (found.dev(), found.ino())).collect()
    }
}

/// The names of these files that recent calls have put outside the project: `mv drafts ~/notes`.
pub(super) fn names_outside(store: &Store, project: &Path, files: &BTreeSet<Inode>) -> Vec<Root> {
    let records = journal::files(store).unwrap_or_default();
    let records = records.iter().rev().take(RECENT_CALLS).filter_map(|file| Record::read(file).ok());
    let roots = records.flat_map(|record| record.parts).flat_map(|part| part.scope.roots);
    let outside = roots.filter(|root| !root.path.starts_with(project) && !project.starts_with(&root.path));
    let outside: BTreeSet<_> = outside.map(|root| (root.reach >= Reach::Project, root.path)).collect();
    let entries = outside.iter().flat_map(|(is_tree, path)| {
        WalkDir::new(path).follow_root_links(false).max_depth(if *is_tree { usize::MAX } else { 0 })
    });
    let is_name = |entry: &DirEntry| entry.metadata().is_ok_and(|found| files.contains(&(found.dev(), found.ino())));
    let names = entries.take(SEARCHED_ENTRIES).flatten().filter(is_name);
    names.map(|entry| Root::new(real_entry(entry.path()), Reach::Entry, Stake::Kept)).collect()
}
