//! The disposable folders inside a folder that undo takes away. No snapshot holds them, so they are found on the disk.
//!
//! After `mv app web`, `web/node_modules` goes back to `app`. One that the call made is removed with the rest.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::history::History;
use super::journal::Record;
use super::nested::{GIT, holds};
use super::node::Node;
use super::walk::LOOSE_ENTRIES;
use crate::analysis::is_disposable;
use crate::git::{Layout, Repositories};
use crate::state::{RealDisk, private};

#[derive(Default)]
pub(super) struct Leftovers {
    /// Where each moved folder belongs, and where it is.
    pub moved: BTreeMap<PathBuf, PathBuf>,
    /// The others, with all that is in them.
    pub made: Vec<PathBuf>,
}

impl Leftovers {
    /// `wanted` is what the undo puts at each path, and `oldest` is the first call that it takes back.
    pub fn find(history: &History, oldest: &Record, wanted: &BTreeMap<&Path, &Node>) -> Self {
        let (mut found, skipped) = (Self::default(), LazyCell::new(|| history.skipped_since(oldest)));
        let repositories = Repositories::new(&RealDisk, Some(history.dirs));
        let shows_sign = |folder: &Path| {
            let around = folder.parent().and_then(Path::to_str).and_then(|parent| Layout::at(&RealDisk, parent));
            let around = around.map(|layout| repositories.open(layout));
            folder.to_str().is_some_and(|text| is_disposable(around.as_ref(), text, holds(folder)))
        };
        // The call may have removed the `.gitignore` that was its sign.
        let is_leftover =
            |path: &PathBuf| is_real_folder(path) && !holds(path)(GIT) && (shows_sign(path) || skipped.contains(path));
        for (folder, _) in wanted.iter().filter(|(path, node)| !node.is_folder() && is_real_folder(path)) {
            let mut others = private::entries(folder).unwrap_or_default();
            others.retain(|entry| !wanted.contains_key(entry.as_path()));
            let (leftovers, others): (Vec<_>, Vec<_>) = others.into_iter().partition(is_leftover);
            for leftover in leftovers {
                match found.origin(&leftover, oldest, &skipped, wanted) {
                    Some(origin) => _ = found.moved.insert(origin, leftover),
                    None if others.is_empty() => found.made.extend(contents(&leftover).unwrap_or_default()),
                    None => {}
                }
            }
        }
        found
    }

    /// The path of the same name that a folder from before the call has left. Of several, the one that ends most alike.
    fn origin(
        &self,
        folder: &Path,
        oldest: &Record,
        skipped: &BTreeSet<PathBuf>,
        wanted: &BTreeMap<&Path, &Node>,
    ) -> Option<PathBuf> {
        let found = fs::symlink_metadata(folder).ok()?;
        found.created().or(found.modified()).ok().filter(|made| *made < oldest.time())?;
        let will_be_folder =
            |path: &Path| wanted.get(path).map_or_else(|| is_real_folder(path), |node| node.is_folder());
        let is_free = |path: &&PathBuf| {
            let device = || path.ancestors().find_map(|above| Some(fs::symlink_metadata(above).ok()?.dev()));
            path.file_name() == folder.file_name()
                && fs::symlink_metadata(path).is_err()
                && !(wanted.contains_key(path.as_path()) || self.moved.contains_key(*path))
                && path.parent().is_some_and(will_be_folder)
                && device() == Some(found.dev())
        };
        let likeness = |path: &&PathBuf| path.iter().rev().zip(folder.iter().rev()).take_while(|(a, b)| a == b).count();
        skipped.iter().filter(is_free).max_by_key(likeness).cloned()
    }
}

fn is_real_folder(path: &Path) -> bool {
    path.is_dir() && !path.ancestors().any(Path::is_symlink)
}

/// `None` if there is too much to save first.
fn contents(folder: &Path) -> Option<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).into_iter().take(LOOSE_ENTRIES + 1);
    let paths: Option<Vec<_>> = entries.map(|entry| Some(entry.ok()?.into_path())).collect();
    paths.filter(|paths| paths.len() <= LOOSE_ENTRIES)
}
