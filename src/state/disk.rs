//! The machine's own disk.

use std::fs::{self, File, FileType, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::git::Lookup;
use crate::model::{Disk, FileKind, Listing, Stat, Unreadable, path};

/// No file system takes a name of more characters.
const LONGEST_NAME: usize = 255;

pub struct RealDisk;

impl Disk for RealDisk {
    fn kind(&self, path: &str) -> Option<FileKind> {
        match fs::symlink_metadata(path) {
            Ok(metadata) => Some(kind(metadata.file_type())),
            Err(error) if is_absence(&error) || path::base_name(path).chars().count() > LONGEST_NAME => None,
            // The command may get further than we do, as in `chmod 700 locked && cat locked/x`.
            Err(_) => Some(FileKind::Link),
        }
    }

    fn link(&self, path: &str) -> Option<String> {
        fs::read_link(path).ok()?.into_os_string().into_string().ok()
    }

    fn list(&self, path: &str, limit: usize) -> Listing {
        let mut folder = match fs::read_dir(path) {
            Ok(folder) => folder,
            Err(error) => return Listing { entries: Vec::new(), complete: is_absence(&error) },
        };
        let mut listing = Listing { entries: Vec::new(), complete: true };
        for entry in folder.by_ref().take(limit) {
            let named =
                |entry: fs::DirEntry| Some((entry.file_name().into_string().ok()?, kind(entry.file_type().ok()?)));
            match entry.ok().and_then(named) {
                Some(entry) => listing.entries.push(entry),
                None => listing.complete = false,
            }
        }
        listing.complete &= listing.entries.len() < limit || folder.next().is_none();
        listing
    }

    fn read(&self, path: &str, limit: usize) -> Result<String, Unreadable> {
        Ok(String::from_utf8_lossy(&self.bytes(path, limit)?).into_owned())
    }

    fn bytes(&self, path: &str, limit: usize) -> Result<Vec<u8>, Unreadable> {
        read_file(path, &fs::metadata(path).map_err(unreadable)?, limit)
    }

    fn stat(&self, path: &str) -> Option<Stat> {
        let metadata = fs::symlink_metadata(path).ok()?;
        Some(Stat {
            kind: kind(metadata.file_type()),
            size: metadata.len(),
            inode: metadata.ino(),
            executable: metadata.mode() & 0o100 != 0,
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        })
    }

    fn os_path(&self, path: &str) -> Option<PathBuf> {
        Some(path.into())
    }
}

impl Lookup for RealDisk {
    fn kind(&self, path: &str) -> Option<FileKind> {
        Disk::kind(self, path)
    }

    fn resolve(&self, path: &str) -> Option<String> {
        real_path(path)
    }

    fn text(&self, path: &str, limit: usize) -> Option<String> {
        self.read(path, limit).ok()
    }

    fn names(&self, folder: &str, limit: usize) -> Vec<String> {
        self.list(folder, limit).entries.into_iter().map(|(name, _)| name).collect()
    }
}

/// The bytes of the regular file at `path`, whose `metadata` the caller has just taken.
pub(super) fn read_file(path: impl AsRef<Path>, metadata: &Metadata, limit: usize) -> Result<Vec<u8>, Unreadable> {
    let size = |metadata: &Metadata| match usize::try_from(metadata.len()) {
        _ if !metadata.is_file() => Err(Unreadable::NotAFile),
        Ok(size) if size <= limit => Ok(size),
        _ => Err(Unreadable::TooLarge),
    };
    size(metadata)?;
    // Should a FIFO or terminal take the file's place just now, these flags keep it from holding us until the check.
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path);
    let file = file.map_err(unreadable)?;
    let mut bytes = Vec::with_capacity(size(&file.metadata().map_err(unreadable)?)?);
    file.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > limit { Err(Unreadable::TooLarge) } else { Ok(bytes) }
}

/// Gives `target` these bytes in one step, or not at all. `finish` has the new file just before that.
pub fn replace_file(target: &Path, bytes: &[u8], finish: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let mut temporary = tempfile::NamedTempFile::new_in(target.parent().ok_or(ErrorKind::IsADirectory)?)?;
    temporary.write_all(bytes)?;
    finish(temporary.as_file())?;
    temporary.persist(target)?;
    Ok(())
}

pub(super) fn unreadable(error: io::Error) -> Unreadable {
    if is_absence(&error) { Unreadable::Missing } else { Unreadable::Failed(error.to_string()) }
}

pub(super) fn io_error(cause: Unreadable) -> io::Error {
    match cause {
        Unreadable::Missing => ErrorKind::NotFound.into(),
        Unreadable::NotAFile => io::Error::other("it is not a regular file"),
        Unreadable::TooLarge => io::Error::other("it is too large"),
        Unreadable::Failed(cause) => io::Error::other(cause),
    }
}

/// `path` with every link followed, if it exists.
pub(super) fn real_path(path: &str) -> Option<String> {
    fs::canonicalize(path).ok()?.into_os_string().into_string().ok()
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn kind(file_type: FileType) -> FileKind {
    if file_type.is_file() {
        FileKind::File
    } else if file_type.is_dir() {
        FileKind::Folder
    } else if file_type.is_symlink() {
        FileKind::Link
    } else {
        FileKind::Special
    }
}
