//! This machine's disk as a session on another machine would name it: with its project and home folder where ours are.

use std::borrow::Cow;
use std::path::PathBuf;

use crate::model::{Disk, FileKind, Listing, Stat, Unreadable, path};

pub struct MovedDisk<'a> {
    pub disk: &'a dyn Disk,
    /// Their folder and ours. The first that holds a path counts.
    pub folders: Vec<(String, String)>,
}

/// `path` after the first of the moves `(from, to)` that reaches it.
fn moved<'a, 'b>(path: &'a str, mut moves: impl Iterator<Item = (&'b String, &'b String)>) -> Cow<'a, str> {
    let moved = moves.find_map(|(from, to)| match path::beneath(path, from)? {
        "" => Some(to.clone()),
        rest => Some(path::join(to, rest)),
    });
    moved.map_or(Cow::Borrowed(path), Cow::Owned)
}

impl MovedDisk<'_> {
    /// Their name for one of our paths.
    pub fn theirs(&self, path: &str) -> String {
        moved(path, self.folders.iter().map(|(theirs, ours)| (ours, theirs))).into()
    }

    fn ours<'p>(&self, path: &'p str) -> Cow<'p, str> {
        moved(path, self.folders.iter().map(|(theirs, ours)| (theirs, ours)))
    }
}

impl Disk for MovedDisk<'_> {
    fn kind(&self, path: &str) -> Option<FileKind> {
        let leads_there = self.folders.iter().any(|(theirs, _)| path::beneath(theirs, path).is_some());
        if leads_there { Some(FileKind::Folder) } else { self.disk.kind(&self.ours(path)) }
    }

    fn is_frozen(&self) -> bool {
        self.disk.is_frozen()
    }

    fn link(&self, path: &str) -> Option<String> {
        self.disk.link(&self.ours(path)).map(|target| self.theirs(&target))
    }

    fn list(&self, path: &str, limit: usize) -> Listing {
        self.disk.list(&self.ours(path), limit)
    }

    fn read(&self, path: &str, limit: usize) -> Result<String, Unreadable> {
        self.disk.read(&self.ours(path), limit)
    }

    fn bytes(&self, path: &str, limit: usize) -> Result<Vec<u8>, Unreadable> {
        self.disk.bytes(&self.ours(path), limit)
    }

    fn stat(&self, path: &str) -> Option<Stat> {
        self.disk.stat(&self.ours(path))
    }

    fn os_path(&self, path: &str) -> Option<PathBuf> {
        self.disk.os_path(&self.ours(path))
    }
}
