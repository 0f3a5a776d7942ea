//! Files and folders whose mode keeps even their owner out, as after `chmod 000`. Only undo opens them, never the hook.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::node::Node;
use crate::model::Run;

pub(super) const OWNER_ALL: u32 = 0o700;
const OWNER_READ: u32 = 0o400;
const OWNER_LIST: u32 = 0o500;

pub(super) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// The real folder at `path`, if its owner may not look into it.
pub(super) fn locked_folder(path: &Path) -> Option<Node> {
    let found = fs::symlink_metadata(path).ok().filter(|found| found.is_dir())?;
    let is_locked = found.permissions().mode() & OWNER_LIST != OWNER_LIST && !path.ancestors().any(Path::is_symlink);
    is_locked.then(|| Node::new(&found, || path.into(), 0).ok()).flatten()
}

pub(super) fn unlock(path: &Path, folder: &Node) -> io::Result<()> {
    let Node::Folder { mode } = folder else { return Ok(()) };
    set_mode(path, mode | OWNER_ALL)
}

/// Does `read` while the owner may read a file that has this mode.
pub(super) fn opened<T>(file: &Path, mode: u32, read: impl FnOnce() -> T) -> T {
    let is_opened = mode & OWNER_READ == 0 && !file.is_symlink() && set_mode(file, mode | OWNER_READ).is_ok();
    let result = read();
    if is_opened {
        // It could be changed a moment ago.
        let _ = set_mode(file, mode);
    }
    result
}

/// Whether a command may lock the folders that it names.
pub(super) fn may_lock(run: &Run) -> bool {
    let keeps_open = |clause: &str| match (u32::from_str_radix(clause, 8), clause.split_once(['-', '='])) {
        (Ok(mode), _) => mode & OWNER_LIST == OWNER_LIST,
        (_, Some((who, _))) if !who.is_empty() && who.chars().all(|class| "go".contains(class)) => true,
        (_, Some((_, rights))) => !clause.contains('=') && !rights.contains(['r', 'x', 'X', 'u', 'g', 'o']),
        (_, None) => clause.contains('+'),
    };
    let mode = run.operands.first().and_then(|mode| mode.known());
    run.command.first().is_some_and(|name| name == "chmod") && mode.is_none_or(|mode| !mode.split(',').all(keeps_open))
}
