//! How the files of a worktree stand to the index.
//!
//! gix's own status would run the repository's clean filters. Here a file that only a filter could show to be unchanged
//! counts as changed.

use gix::ObjectId;
use gix::index::Entry;
use gix::index::entry::{Flags, Mode};

use super::Repository;
use super::index::Index;
use crate::model::{FileKind, Stat, path};

/// A larger file whose times differ from the index counts as changed, unread.
const HASHED_BYTES: usize = 16 << 20;
/// Entries seen in one search for untracked files. Ignored folders are not entered.
const WALK_ENTRIES: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileState {
    /// Tracked, and as the index has it: this object. Under a filter or `core.autocrlf`, its bytes may differ.
    Unchanged(ObjectId),
    /// Tracked, and edited, removed or in conflict.
    Changed,
    Untracked,
    Ignored,
}

impl Repository<'_> {
    pub fn state(&self, file: &str) -> Option<FileState> {
        let index = self.index()?;
        Some(match index.beneath(file).first().filter(|entry| index.name(entry) == file) {
            Some(entry) if self.is_unchanged(index, entry) => FileState::Unchanged(entry.id),
            Some(_) => FileState::Changed,
            None if self.is_ignored(file, self.disk.kind(&self.absolute(file)) == Some(FileKind::Folder))? => {
                FileState::Ignored
            }
            None => FileState::Untracked,
        })
    }

    /// The tracked files that differ from the index, among those that are `wanted`. Submodules are not looked into.
    pub fn changed(&self, wanted: impl Fn(&str) -> bool) -> Option<Vec<String>> {
        let index = self.index()?;
        let named = index.state.entries().iter().map(|entry| (index.name(entry), entry));
        let changed = named.filter(|(name, entry)| wanted(name) && !self.is_unchanged(index, entry));
        let mut names: Vec<_> = changed.map(|(name, _)| name.into_owned()).collect();
        names.dedup();
        Some(names)
    }

    /// The files that are neither tracked nor ignored. Another repository inside this one is one entry.
    pub fn untracked(&self) -> Option<Vec<String>> {
        let index = self.index()?;
        let (mut found, mut folders, mut room) = (Vec::new(), vec![String::new()], WALK_ENTRIES);
        while let Some(folder) = folders.pop() {
            let listing = self.disk.list(&self.absolute(&folder), room);
            room = room.checked_sub(listing.entries.len()).filter(|_| listing.complete)?;
            for (name, kind) in
                listing.entries.iter().filter(|(name, kind)| name != ".git" && *kind != FileKind::Special)
            {
                let file = if folder.is_empty() { name.clone() } else { path::join(&folder, name) };
                let is_folder = *kind == FileKind::Folder;
                let entry = index.state.entry_by_path(file.as_str().into());
                if entry.is_some_and(|entry| !is_folder || entry.mode.is_submodule())
                    || self.is_ignored(&file, is_folder)?
                {
                    continue;
                }
                let is_repository = || self.disk.kind(&path::join(&self.absolute(&file), ".git")).is_some();
                let enters = is_folder && (!index.beneath(&file).is_empty() || !is_repository());
                if enters { &mut folders } else { &mut found }.push(file);
            }
        }
        found.sort();
        Some(found)
    }

    /// The changed and the untracked files.
    pub fn uncommitted(&self) -> Option<Vec<String>> {
        Some([self.changed(|_| true)?, self.untracked()?].concat())
    }

    fn is_unchanged(&self, index: &Index, entry: &Entry) -> bool {
        if entry.stage_raw() != 0 || entry.flags.contains(Flags::INTENT_TO_ADD) {
            return false;
        }
        let file = self.absolute(&index.name(entry));
        let stat = self.disk.stat(&file);
        let contents = match (stat.map(|stat| stat.kind).or_else(|| self.disk.kind(&file)), entry.mode) {
            (None, _) => return entry.flags.contains(Flags::SKIP_WORKTREE),
            (Some(FileKind::Folder), mode) => return mode.is_submodule() || mode.is_sparse(),
            _ if stat.zip(index.stat).is_some_and(|(stat, own)| is_untouched(entry, &stat, &own)) => return true,
            (Some(FileKind::Link), Mode::SYMLINK) => self.disk.link(&file).map(String::into_bytes),
            (Some(FileKind::File), Mode::FILE | Mode::FILE_EXECUTABLE) => {
                let counts_mode = || self.config().and_then(|config| config.boolean("core.fileMode")) != Some(false);
                let differs = |stat: Stat| {
                    (entry.stat.size != 0 && stat.size as u32 != entry.stat.size)
                        || (stat.executable != (entry.mode == Mode::FILE_EXECUTABLE) && counts_mode())
                };
                if stat.is_some_and(differs) { None } else { self.disk.bytes(&file, HASHED_BYTES).ok() }
            }
            _ => None,
        };
        let hash = |bytes: Vec<u8>| gix::objs::compute_hash(entry.id.kind(), gix::objs::Kind::Blob, &bytes).ok();
        contents.and_then(hash) == Some(entry.id)
    }
}

/// Whether the file is the very one that git saw. One written in the same tick as the index may have changed since.
pub(super) fn is_untouched(entry: &Entry, file: &Stat, index: &Stat) -> bool {
    let same = |seen: gix::index::entry::stat::Time, (seconds, nanos): (i64, i64)| {
        i64::from(seen.secs) == seconds && (seen.nsecs == 0 || i64::from(seen.nsecs) == nanos)
    };
    // The index keeps the low 32 bits of each number.
    (entry.stat.size, entry.stat.ino) == (file.size as u32, file.inode as u32)
        && same(entry.stat.mtime, file.modified)
        && same(entry.stat.ctime, file.changed)
        && file.modified < index.modified
}
