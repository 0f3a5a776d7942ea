//! A user's settings or policy file that callvet edits: read whole, and replaced whole or not at all.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use super::replace_file;
use crate::model::{Context, Error};

pub struct EditableFile {
    pub path: PathBuf,
    /// Empty if there is no such file yet.
    pub text: String,
}

impl EditableFile {
    pub fn read(path: PathBuf) -> Result<Self, Error> {
        let text = match fs::read_to_string(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => String::new(),
            read => read.context(format_args!("cannot read {}", path.display()))?,
        };
        Ok(Self { path, text })
    }

    /// Keeps the file's mode, its owner and any link to it. A new file gets `new_mode`.
    pub fn replace(&self, text: &str, new_mode: u32) -> io::Result<()> {
        let target = through_links(&self.path)?;
        create_folders(target.parent().ok_or(io::ErrorKind::IsADirectory)?, new_mode & 0o004 != 0)?;
        replace_file(&target, text.as_bytes(), |new| {
            let old = fs::metadata(&target).ok();
            if let Some(old) = &old {
                // Only root may give a file away, and only root's edit would take it from its owner for good.
                let _ = fchown(new, Some(old.uid()), Some(old.gid()));
            }
            new.set_permissions(old.map_or(Permissions::from_mode(new_mode), |old| old.permissions()))?;
            new.sync_all()
        })
    }
}

/// New folders for a file that `is_shared` can be entered by everyone, whatever the umask.
pub fn create_folders(folder: &Path, is_shared: bool) -> io::Result<()> {
    let new: Vec<_> = folder.ancestors().take_while(|it| is_shared && it.is_absolute() && !it.exists()).collect();
    fs::create_dir_all(folder)?;
    new.into_iter().try_for_each(|it| fs::set_permissions(it, Permissions::from_mode(fs::metadata(it)?.mode() | 0o055)))
}

/// Where a write to `path` would land, even if nothing is there yet.
fn through_links(path: &Path) -> io::Result<PathBuf> {
    match (fs::canonicalize(path), fs::read_link(path)) {
        (Ok(real), _) => Ok(real),
        // A loop of links is another kind of error, so this ends.
        (Err(cause), _) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        (Err(_), Ok(target)) => through_links(&path.with_file_name(target)),
        (Err(_), Err(_)) => Ok(path.into()),
    }
}
