//! The store's folders, its lock, and its objects: files that are named by the hash of their bytes.
//!
//! Everything is written as a draft and then renamed, so a killed process leaves nothing half done. Whatever is read is
//! checked against its hash.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::node::Why;
use crate::git::{BlobId, HashKind};
use crate::state::{Machine, private};

/// Another format gets another folder, so that two versions of callvet can share a home.
const FORMAT: &str = "v1";
/// A file up to this size is read whole.
pub(super) const SMALL_BYTES: u64 = 1 << 20;
/// How much is copied between two looks at the clock.
const SLICE_BYTES: u64 = 8 << 20;
/// The store leaves this much of a disk free, or a twentieth of a small one.
const SPARE_BYTES: u64 = 256 << 20;
/// What even an empty file is taken to occupy.
pub(super) const BLOCK_BYTES: u64 = 4096;

pub(super) const OBJECTS: &str = "objects";
pub(super) const DRAFTS: &str = "drafts";

pub struct Store {
    /// callvet's state folder, which is never saved.
    pub(super) state: PathBuf,
    root: PathBuf,
    /// What this process has added, in bytes.
    pub(super) added: AtomicU64,
}

/// Where the saved files are.
pub fn folder(machine: &Machine) -> PathBuf {
    Path::new(&machine.state).join("saved")
}

/// A regular file, never through a link in its last part, and without waiting for a FIFO that has taken its place.
pub(super) fn open_file(path: &Path) -> io::Result<(File, u64)> {
    let file =
        File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK | libc::O_NOCTTY).open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata.len())) } else { Err(ErrorKind::InvalidData.into()) }
}

pub(super) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let (file, size) = open_file(path)?;
    read_up_to(&file, size)
}

fn read_up_to(file: &File, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(usize::try_from(size).map_err(io::Error::other)?)?;
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn hash_file(path: &Path, kind: HashKind, deadline: Option<Instant>) -> io::Result<BlobId> {
    let (file, size) = open_file(path)?;
    BlobId::of_stream(kind, size, file, |_| deadline.map_or(Ok(()), in_time))
}

pub(super) fn in_time(deadline: Instant) -> io::Result<()> {
    if Instant::now() < deadline { Ok(()) } else { Err(ErrorKind::TimedOut.into()) }
}

/// Forty hex digits that stand for `value`.
pub(super) fn digest(value: &impl Serialize) -> io::Result<String> {
    Ok(BlobId::of(HashKind::Sha1, &encode(value)?)?.to_string())
}

pub(super) fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    postcard::to_allocvec(value).map_err(io::Error::other)
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    postcard::from_bytes(bytes).map_err(|_| ErrorKind::InvalidData.into())
}

impl Store {
    /// Touches nothing yet.
    pub fn new(machine: &Machine) -> Self {
        Self { state: machine.state.clone().into(), root: folder(machine).join(FORMAT), added: AtomicU64::new(0) }
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub(super) fn object(&self, id: BlobId) -> PathBuf {
        let mut name = id.to_string();
        name.insert(2, '/');
        self.path(OBJECTS).join(name)
    }

    /// Keeps pruning from removing objects until the file is dropped. Any number of processes can do so at once.
    pub(super) fn pin(&self, deadline: Instant) -> io::Result<File> {
        self.lock(deadline, File::try_lock_shared)
    }

    pub(super) fn lock(&self, deadline: Instant, attempt: fn(&File) -> Result<(), TryLockError>) -> io::Result<File> {
        let file = self.open_own("lock")?;
        loop {
            match attempt(&file) {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(cause)) => return Err(cause),
                Err(TryLockError::WouldBlock) => in_time(deadline).map(|()| thread::sleep(Duration::from_millis(1)))?,
            }
        }
    }

    /// One of the store's own small files, for appending. It is made if it is missing.
    pub(super) fn open_own(&self, name: &str) -> io::Result<File> {
        let (path, flags) = (self.path(name), libc::O_NOFOLLOW | libc::O_NONBLOCK);
        with_parent(&path, || {
            File::options().read(true).append(true).create(true).mode(0o600).custom_flags(flags).open(&path)
        })
    }

    fn draft(&self, size: u64) -> io::Result<NamedTempFile> {
        // Writing past this limit brings a signal, and a host disregards the reply of a hook that was killed.
        if rlimit::Resource::FSIZE.get_soft()? < size {
            return Err(ErrorKind::QuotaExceeded.into());
        }
        let drafts = self.path(DRAFTS);
        let draft = with_parent(&drafts.join("any"), || NamedTempFile::new_in(&drafts))?;
        if size > SMALL_BYTES {
            let disk = rustix::fs::fstatvfs(draft.as_file())?;
            let [free, total] = [disk.f_bavail, disk.f_blocks].map(|blocks| blocks.saturating_mul(disk.f_frsize));
            if total > 0 && free < size + SPARE_BYTES.min(total / 20) {
                return Err(ErrorKind::StorageFull.into());
            }
        }
        Ok(draft)
    }

    fn publish(&self, draft: NamedTempFile, size: u64, path: &Path) -> io::Result<()> {
        let mut draft = draft.into_temp_path();
        with_parent(path, || fs::rename(&draft, path))?;
        draft.disable_cleanup(true);
        self.added.fetch_add(size.max(BLOCK_BYTES), Ordering::Relaxed);
        Ok(())
    }

    /// Replaces a file in the store whole.
    pub(super) fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut draft = self.draft(bytes.len() as u64)?;
        draft.write_all(bytes)?;
        self.publish(draft, bytes.len() as u64, path)
    }

    /// An object that is there but damaged is mended.
    pub(super) fn put(&self, kind: HashKind, bytes: &[u8]) -> io::Result<BlobId> {
        let id = BlobId::of(kind, bytes)?;
        let object = self.object(id);
        if !self.has(id, bytes.len() as u64) || read_file(&object).ok().as_deref() != Some(bytes) {
            self.write(&object, bytes)?;
        }
        Ok(id)
    }

    /// Saves a file, and gives the id and size of what was read.
    pub(super) fn put_file(&self, path: &Path, kind: HashKind, deadline: Instant) -> Result<(BlobId, u64), Why> {
        in_time(deadline).map_err(|_| Why::NoTime)?;
        let (file, size) = open_file(path).map_err(|_| Why::Unreadable)?;
        let saved = if size <= SMALL_BYTES {
            let bytes = read_up_to(&file, size).map_err(|_| Why::Unreadable)?;
            self.put(kind, &bytes).map(|id| (id, bytes.len() as u64))
        } else {
            self.put_large(path, &file, size, kind, deadline)
        };
        saved.map_err(|cause| Why::of(&cause))
    }

    /// The copy is what is hashed, since the file may be changing.
    fn put_large(
        &self,
        path: &Path,
        file: &File,
        size: u64,
        kind: HashKind,
        deadline: Instant,
    ) -> io::Result<(BlobId, u64)> {
        let draft = self.draft(size)?;
        // Both ways share the file's blocks where the file system can: by clonefile, or by copy_file_range.
        if cfg!(target_os = "macos") {
            fs::remove_file(&draft)?;
            fs::copy(path, &draft)?;
            fs::set_permissions(&draft, fs::Permissions::from_mode(0o600))?;
        } else {
            let mut copy = draft.as_file();
            while let left @ 1.. = size.saturating_sub(copy.stream_position()?)
                && io::copy(&mut file.take(left.min(SLICE_BYTES)), &mut copy)? > 0
            {
                in_time(deadline)?;
            }
        }
        let (id, size) = (hash_file(draft.path(), kind, Some(deadline))?, fs::metadata(&draft)?.len());
        if hash_file(&self.object(id), kind, Some(deadline)).ok() != Some(id) {
            self.publish(draft, size, &self.object(id))?;
        }
        Ok((id, size))
    }

    pub(super) fn has(&self, id: BlobId, size: u64) -> bool {
        fs::symlink_metadata(self.object(id)).is_ok_and(|found| found.is_file() && found.len() == size)
    }

    pub(super) fn get<T: DeserializeOwned>(&self, id: BlobId) -> io::Result<T> {
        let bytes = read_file(&self.object(id))?;
        if BlobId::of(id.kind(), &bytes)? == id { decode(&bytes) } else { Err(ErrorKind::InvalidData.into()) }
    }
}

/// Does `action`, and once more after making the folder of `path` if that is what it lacked.
pub(super) fn with_parent<T>(path: &Path, action: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match (action(), path.parent()) {
        (Err(cause), Some(parent)) if cause.kind() == ErrorKind::NotFound => {
            private::create_folder(parent).and_then(|()| action())
        }
        (result, _) => result,
    }
}
