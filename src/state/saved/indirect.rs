//! What a call changes by way of the paths that it names: a symlink's target, another name of a file with hard links,
//! or the `.git` of a repository inside a tree. Only the listing of those paths shows these.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::node::{Listing, Node};
use super::real;
use super::scope::{Reach, Root, Stake};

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

    /// Whether it writes to a file that has another name somewhere.
    pub fn meets_hard_link(&self, listings: &[Listing]) -> bool {
        let files = listings.iter().flat_map(|listing| listing.files().map(|(name, _)| listing.folder.join(name)));
        let mut written = files.filter(|file| lies_in(&self.written, file));
        !self.written.is_empty() && written.any(|file| fs::symlink_metadata(file).is_ok_and(|found| found.nlink() > 1))
    }
}
