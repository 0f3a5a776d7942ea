//! Carrying out an undo's steps. A file appears whole or not at all, and no path is reached through a link.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::locks::{OWNER_ALL, set_mode};
use super::node::Node;
use super::originals::Originals;
use super::plan::{Operation, Refusal, Step};
use crate::state::private::if_there;

const DRAFT_PREFIX: &str = ".callvet-undo-";

/// The mode that each folder is to have in the end. Until then its owner can write to it.
#[derive(Default)]
struct Folders(BTreeMap<PathBuf, u32>);

pub(super) fn apply(steps: &mut [Step], originals: &Originals, done: &dyn Fn()) {
    let mut folders = Folders::default();
    let mut attempt = |step: &mut Step, work: &dyn Fn(&Step, &mut Folders) -> io::Result<()>| {
        if let Err(cause) = work(step, &mut folders) {
            step.operation = Operation::Refuse(Refusal::Failed(cause.to_string()));
        }
        done();
    };
    for step in steps.iter_mut() {
        if let Operation::Rename(old) = &step.operation {
            let old = old.clone();
            attempt(step, &|step, folders| folders.reach(&step.path).and_then(|_| fs::rename(&step.path, &old)));
        }
    }
    let makes_folder =
        |step: &Step| step.wanted.is_folder() && matches!(step.operation, Operation::Restore | Operation::SetMode);
    for step in steps.iter_mut().filter(|step| makes_folder(step)) {
        attempt(step, &restore_folder);
    }
    for step in steps.iter_mut() {
        if let Operation::MoveBack(from) = &step.operation {
            let from = from.clone();
            attempt(step, &|step, folders| move_back(step, &from, folders));
        }
    }
    // Files come back before others go, and a folder's contents before the folder.
    let is_early =
        |step: &Step| matches!(step.operation, Operation::Restore | Operation::SetMode) && !step.found.is_folder();
    for step in steps.iter_mut().filter(|step| !step.wanted.is_folder() && is_early(step)) {
        attempt(step, &|step, folders| restore_entry(step, originals, folders));
    }
    for step in steps.iter_mut().rev() {
        match step.operation {
            Operation::Remove => attempt(step, &remove),
            Operation::Restore if step.found.is_folder() => {
                attempt(step, &|step, folders| restore_entry(step, originals, folders))
            }
            _ => {}
        }
    }
    for (folder, mode) in
        folders.0.iter().rev().filter(|(folder, _)| fs::symlink_metadata(folder).is_ok_and(|found| found.is_dir()))
    {
        if let Err(cause) = set_mode(folder, *mode)
            && let Some(step) = steps.iter_mut().find(|step| step.path == *folder)
        {
            step.operation = Operation::Refuse(Refusal::Failed(cause.to_string()));
        }
    }
}

impl Folders {
    /// Makes sure that real folders lead to `path`, and that the last can be written to. Gives that one.
    fn reach<'p>(&mut self, path: &'p Path) -> io::Result<&'p Path> {
        let parent = path.parent().ok_or(ErrorKind::InvalidInput)?;
        for folder in parent.ancestors().collect::<Vec<_>>().into_iter().rev() {
            match if_there(fs::symlink_metadata(folder))? {
                None => fs::create_dir(folder)?,
                Some(found) if !found.is_dir() => {
                    return Err(io::Error::other(Refusal::Blocked(folder.into()).to_string()));
                }
                Some(found) => {
                    let mode = found.permissions().mode();
                    if folder == parent && mode & OWNER_ALL != OWNER_ALL && set_mode(folder, mode | OWNER_ALL).is_ok() {
                        self.0.entry(folder.into()).or_insert(mode);
                    }
                }
            }
        }
        Ok(parent)
    }
}

/// Only what was saved may be replaced.
fn check_unchanged(Step { path, found, .. }: &Step) -> io::Result<()> {
    let now =
        if_there(fs::symlink_metadata(path))?.map_or(Ok(Node::Absent), |now| Node::new(&now, || path.clone(), 0))?;
    // This undo may have set a file's mode already, through another hard link.
    let has_bytes = now.file().zip(found.file()).is_some_and(|(now, found)| now.has_bytes_of(found));
    let is_same = has_bytes || now.is_like(found) || (now.is_folder() && found.is_folder());
    if is_same { Ok(()) } else { Err(io::Error::other("it changed while undo was running")) }
}

fn restore_folder(step: &Step, folders: &mut Folders) -> io::Result<()> {
    let Node::Folder { mode } = step.wanted else { return Ok(()) };
    folders.reach(&step.path)?;
    check_unchanged(step)?;
    if step.found.is_folder() {
        set_mode(&step.path, mode | OWNER_ALL)?;
    } else {
        if_there(fs::remove_file(&step.path))?;
        fs::DirBuilder::new().mode(OWNER_ALL).create(&step.path)?;
    }
    folders.0.insert(step.path.clone(), mode);
    Ok(())
}

fn move_back(step: &Step, from: &Path, folders: &mut Folders) -> io::Result<()> {
    folders.reach(from)?;
    folders.reach(&step.path)?;
    check_unchanged(step)?;
    let found = fs::symlink_metadata(from)?;
    match step.wanted {
        Node::File(_) if found.is_file() => {}
        // Moving a folder writes to it.
        Node::Folder { mode } if found.is_dir() => {
            set_mode(from, mode | OWNER_ALL)?;
            folders.0.insert(step.path.clone(), mode);
        }
        _ => return Err(ErrorKind::NotFound.into()),
    }
    fs::rename(from, &step.path)?;
    step.wanted.file().map_or(Ok(()), |file| set_mode(&step.path, file.mode))
}

fn restore_entry(step: &Step, originals: &Originals, folders: &mut Folders) -> io::Result<()> {
    let parent = folders.reach(&step.path)?;
    let mut drafts = tempfile::Builder::new();
    let drafts = drafts.prefix(DRAFT_PREFIX);
    let draft = match &step.wanted {
        Node::File(file) if step.operation == Operation::SetMode => {
            return check_unchanged(step).and_then(|()| set_mode(&step.path, file.mode));
        }
        Node::File(file) => {
            let draft = drafts.tempfile_in(parent)?;
            originals.copy(file, draft.as_file())?;
            draft.as_file().set_permissions(Permissions::from_mode(file.mode))?;
            draft.into_temp_path()
        }
        Node::Link(target) => drafts.make_in(parent, |draft| symlink(target, draft))?.into_temp_path(),
        Node::Absent | Node::Folder { .. } | Node::Special | Node::Skipped => return Ok(()),
    };
    check_unchanged(step)?;
    if step.found.is_folder() {
        fs::remove_dir(&step.path)?;
    }
    Ok(draft.persist(&step.path)?)
}

fn remove(step: &Step, folders: &mut Folders) -> io::Result<()> {
    check_unchanged(step)?;
    folders.reach(&step.path)?;
    if step.found.is_folder() { fs::remove_dir(&step.path) } else { fs::remove_file(&step.path) }
}
