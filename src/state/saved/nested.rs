//! A repository inside a project, and a project inside a repository.
//!
//! A script that removes an inner repository takes its commits too, so a small one is saved whole, like any folder.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use super::real;
use crate::analysis::is_disposable;
use crate::git::{Layout, Repositories};
use crate::model::BaseDirs;
use crate::state::RealDisk;

pub(super) const GIT: &str = ".git";
/// The entries and bytes of the largest `.git` that is saved.
const SMALL: (usize, u64) = (1_000, 8 << 20);
/// One snapshot spends this many times as much on all of them.
const SHARES: u8 = 4;

/// Measures each repository once.
#[derive(Default)]
pub(super) struct SmallRepositories {
    known: FxHashMap<PathBuf, bool>,
    entries: usize,
    bytes: u64,
}

impl SmallRepositories {
    pub fn measure(&mut self, top: &Path) -> bool {
        if let Some(known) = self.known.get(top) {
            return *known;
        }
        let room = (
            SMALL.0.min((SMALL.0 * usize::from(SHARES)).saturating_sub(self.entries)),
            SMALL.1.min((SMALL.1 * u64::from(SHARES)).saturating_sub(self.bytes)),
        );
        let (mut entries, mut bytes) = (0, 0);
        let is_small = WalkDir::new(top.join(GIT)).follow_root_links(false).into_iter().all(|entry| {
            entries += 1;
            bytes += entry.and_then(|entry| entry.metadata()).map_or(0, |found| found.len());
            entries <= room.0 && bytes <= room.1
        });
        self.entries += entries;
        self.bytes += if is_small { bytes } else { 0 };
        self.known.insert(top.into(), is_small);
        is_small
    }

    pub fn was_found_small(&self, top: &Path) -> bool {
        self.known.get(top) == Some(&true)
    }
}

/// The `.git` that `path` lies in.
pub(super) fn git_folder(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).find(|above| above.ends_with(GIT))
}

/// Whether a folder lies in a repository that ignores it or counts it as disposable, and whose checkpoint may miss it.
pub fn is_set_aside(dirs: &BaseDirs, folder: &Path) -> bool {
    let folder = real(folder);
    let Some((text, layout)) = folder.to_str().and_then(|text| Some((text, Layout::at(&RealDisk, text)?))) else {
        return false;
    };
    let repositories = Repositories::new(&RealDisk, Some(dirs));
    let repository = repositories.open(layout);
    let mut around = folder.ancestors().take_while(|above| above.as_os_str() != repository.layout.top.as_str());
    repository.relative(text).is_some_and(|inside| repository.is_ignored(inside, true) == Some(true))
        || around.any(|above| above.to_str().is_some_and(|text| is_disposable(Some(&repository), text, holds(above))))
}

/// Tells the names that a folder has on the disk.
pub(super) fn holds(folder: &Path) -> impl Fn(&str) -> bool {
    move |name| fs::symlink_metadata(folder.join(name)).is_ok()
}
