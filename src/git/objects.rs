//! Opening the object store, which gix reads from the disk by itself.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::Repository;
use super::refs::PACKED_BYTES;
use crate::model::{FileKind, path};

/// gix would wait for ever on a FIFO in the place of an object, so it works in a thread that can be left behind.
const PATIENCE: Duration = Duration::from_secs(2);
/// No commit or tree is larger.
const OBJECT_BYTES: usize = 64 << 20;
/// What gix reads whole.
const PLAIN_FILES: [&str; 3] = ["packed-refs", "shallow", "objects/info/alternates"];

impl Repository<'_> {
    /// What `read` finds in the repository. It is opened without the environment or any file that its settings name.
    pub(super) fn with_objects<T: Send + 'static>(
        &self,
        read: impl FnOnce(&gix::Repository) -> Option<T> + Send + 'static,
    ) -> Option<T> {
        let folder = self.disk.os_path(&self.layout.git_folder).filter(|_| !self.stalled.get())?;
        self.config()?;
        let head = format!("refs/heads/{}", self.branch()?);
        let is_plain = |name: &str| {
            let stat = self.disk.stat(&path::join(&self.layout.common, name));
            stat.is_none_or(|stat| {
                matches!(stat.kind, FileKind::File | FileKind::Folder) && stat.size <= PACKED_BYTES as u64
            })
        };
        if !PLAIN_FILES.into_iter().chain([head.as_str()]).all(is_plain) {
            return None;
        }
        let (sender, receiver) = mpsc::channel();
        let work = move || {
            let limit = format!("gitoxide.objects.allocLimit={OBJECT_BYTES}");
            let options = gix::open::Options::isolated().open_path_as_is(true).config_overrides([limit]);
            sender.send(gix::open_opts(folder, options).ok().and_then(|repository| read(&repository))).is_ok()
        };
        thread::Builder::new().spawn(work).ok()?;
        receiver.recv_timeout(PATIENCE).inspect_err(|_| self.stalled.set(true)).ok()?
    }
}
