//! The one way in which deciding consults the disk.

use std::path::PathBuf;

use super::{Access, PathState};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    Link,
    /// A FIFO, socket or device.
    Special,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub entries: Vec<(String, FileKind)>,
    /// False if entries were left out: past the limit, unreadable, or not named in UTF-8.
    pub complete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Missing,
    NotAFile,
    TooLarge,
    Failed(String),
}

/// What git compares to tell that a file is untouched. Times are seconds and nanoseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    pub kind: FileKind,
    pub size: u64,
    pub inode: u64,
    pub executable: bool,
    pub modified: (i64, i64),
    pub changed: (i64, i64),
}

/// Paths are absolute. No method blocks, and none opens a FIFO or a device.
pub trait Disk {
    /// What is at `path`, without following a link in its last part. What cannot be examined may be a link.
    fn kind(&self, path: &str) -> Option<FileKind>;
    /// Where the link at `path` points; `None` if that cannot be read as text.
    fn link(&self, path: &str) -> Option<String>;
    /// At most `limit` entries of a folder. What is missing or no folder has none, and is complete.
    fn list(&self, path: &str, limit: usize) -> Listing;
    /// A regular file of at most `limit` bytes, through links, decoded lossily.
    fn read(&self, path: &str, limit: usize) -> Result<String, Unreadable>;

    /// The same, not decoded.
    fn bytes(&self, path: &str, limit: usize) -> Result<Vec<u8>, Unreadable> {
        self.read(path, limit).map(String::into_bytes)
    }

    /// As for [`Self::kind`], a link in the last part is not followed. A made-up disk has no times.
    fn stat(&self, _path: &str) -> Option<Stat> {
        None
    }

    /// Where a library can open `path` itself, as gix must to read packs. A made-up disk has no such place.
    fn os_path(&self, _path: &str) -> Option<PathBuf> {
        None
    }

    /// Whether it gives the same answers to every call that is judged on it, so that what they show may be kept.
    fn is_frozen(&self) -> bool {
        false
    }

    /// On a made-up disk, the state of every path that is changed in this way.
    fn assumed_state(&self, _access: Access) -> Option<PathState> {
        None
    }
}

/// An empty disk, for results that must not depend on the machine.
pub struct NoDisk;

impl Disk for NoDisk {
    fn kind(&self, _: &str) -> Option<FileKind> {
        None
    }

    fn link(&self, _: &str) -> Option<String> {
        None
    }

    fn list(&self, _: &str, _: usize) -> Listing {
        Listing { entries: Vec::new(), complete: true }
    }

    fn read(&self, _: &str, _: usize) -> Result<String, Unreadable> {
        Err(Unreadable::Missing)
    }
}
