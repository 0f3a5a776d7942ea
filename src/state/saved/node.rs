//! What was at a path at some moment.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::git::BlobId;

pub(super) const SECOND: i64 = 1_000_000_000;
const PERMISSIONS: u32 = 0o7777;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Node {
    Absent,
    File(File),
    Link(#[serde(with = "os_bytes")] PathBuf),
    Folder {
        mode: u32,
    },
    /// A FIFO, socket or device.
    Special,
    /// Not looked at: a disposable folder, `.git`, or a name that the call does not reach.
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub mode: u32,
    pub size: u64,
    pub(super) inode: u64,
    /// In nanoseconds since 1970.
    pub(super) modified: i64,
    /// Its ctime. `None` if that is so recent that another write might not move it.
    pub(super) changed: Option<i64>,
    pub contents: Contents,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Contents {
    Stored(BlobId),
    Committed(BlobId),
    /// Committed by git's word. A filter may stand between the blob and the file, and there was no time to compare.
    Presumed(BlobId),
    Unsaved(Why),
}

/// Why a file or folder was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Why {
    TooLarge,
    TooMany,
    NoTime,
    Unreadable,
    DiskFull,
    Unwritable,
}

impl Why {
    pub fn text(self) -> &'static str {
        match self {
            Self::TooLarge => "it is over the size limit for one call",
            Self::TooMany => "there are too many files",
            Self::NoTime => "saving took too long",
            Self::Unreadable => "it cannot be read",
            Self::DiskFull => "the disk is full",
            Self::Unwritable => "callvet's state folder cannot be written",
        }
    }

    /// For a failure to write to the store.
    pub(super) fn of(error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::TimedOut => Self::NoTime,
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            _ => Self::Unwritable,
        }
    }
}

impl Contents {
    pub fn id(self) -> Option<BlobId> {
        match self {
            Self::Stored(id) | Self::Committed(id) | Self::Presumed(id) => Some(id),
            Self::Unsaved(_) => None,
        }
    }

    pub fn is_committed(self) -> bool {
        matches!(self, Self::Committed(_) | Self::Presumed(_))
    }
}

impl File {
    /// What a rename keeps, and a write does not.
    pub(super) fn identity(&self) -> (u64, u64, i64) {
        (self.inode, self.size, self.modified)
    }

    pub fn has_bytes_of(&self, other: &Self) -> bool {
        use Contents::{Committed, Stored};
        match (self.contents, other.contents) {
            (Stored(one) | Committed(one), Stored(other) | Committed(other)) => one == other,
            (one, another) => {
                self.identity() == other.identity()
                    || (self.size == other.size && one.id().is_some() && one.id() == another.id())
            }
        }
    }
}

impl Node {
    /// A file's contents are still to be saved. `now` is a moment before `metadata` was taken.
    pub(super) fn new(metadata: &Metadata, path: impl FnOnce() -> PathBuf, now: i64) -> io::Result<Self> {
        let mode = metadata.mode() & PERMISSIONS;
        let nanoseconds = |seconds: i64, rest: i64| seconds.saturating_mul(SECOND).saturating_add(rest);
        Ok(if metadata.is_file() {
            let changed = nanoseconds(metadata.ctime(), metadata.ctime_nsec());
            // File times move in ticks: of a few milliseconds, or on old file systems of up to two seconds.
            let tick = if metadata.ctime_nsec() == 0 { 2 * SECOND } else { SECOND / 50 };
            Self::File(File {
                mode,
                size: metadata.len(),
                inode: metadata.ino(),
                modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
                changed: (changed < now - tick).then_some(changed),
                contents: Contents::Unsaved(Why::NoTime),
            })
        } else if metadata.is_dir() {
            Self::Folder { mode }
        } else if metadata.is_symlink() {
            Self::Link(fs::read_link(path())?)
        } else {
            Self::Special
        })
    }

    pub fn file(&self) -> Option<&File> {
        if let Self::File(file) = self { Some(file) } else { None }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    /// Whether undo would leave one as it is to get the other. Times do not count.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(one), Self::File(other)) => one.mode == other.mode && one.has_bytes_of(other),
            (Self::Link(one), Self::Link(other)) => one.as_os_str() == other.as_os_str(),
            (Self::Absent | Self::Special, Self::Absent | Self::Special) => true,
            _ => self == other,
        }
    }
}

/// The entries of one folder, in the order of their names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Listing {
    #[serde(with = "os_bytes")]
    pub folder: PathBuf,
    pub coverage: Coverage,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Coverage {
    /// A name that is not listed was absent.
    All,
    /// Only the names that were asked for.
    Named,
    LeftOut(Why),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry {
    #[serde(with = "os_bytes")]
    pub name: OsString,
    pub node: Node,
}

impl Listing {
    pub fn get(&self, name: &OsStr) -> Option<&Node> {
        let index = self.entries.binary_search_by(|entry| entry.name.as_os_str().cmp(name)).ok()?;
        self.entries.get(index).map(|entry| &entry.node)
    }

    pub fn files(&self) -> impl Iterator<Item = (&Path, &File)> {
        self.entries.iter().filter_map(|entry| Some((Path::new(&entry.name), entry.node.file()?)))
    }
}

/// Serialises a name as its bytes, which need not be UTF-8.
pub(super) mod os_bytes {
    use std::ffi::{OsStr, OsString};
    use std::os::unix::ffi::OsStrExt;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(name: &impl AsRef<OsStr>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(name.as_ref().as_bytes())
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: From<OsString>>(deserializer: D) -> Result<T, D::Error> {
        Ok(OsStr::from_bytes(<&[u8]>::deserialize(deserializer)?).to_owned().into())
    }
}
