//! The index: which files are tracked, and what git last saw of each.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::UNIX_EPOCH;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::{Entry, State, decode};

use super::Repository;
use crate::model::{FileKind, Stat, Unreadable, path};

/// Enough for about two million files.
const INDEX_BYTES: usize = 256 << 20;

pub(super) struct Index {
    pub state: State,
    /// Of the index file itself.
    pub stat: Option<Stat>,
}

impl Index {
    pub fn name(&self, entry: &Entry) -> Cow<'_, str> {
        entry.path(&self.state).to_str_lossy()
    }

    /// The tree that each folder would be committed as, where the index remembers it. Names end in a slash.
    pub fn trees(&self) -> BTreeMap<String, ObjectId> {
        let (mut trees, mut folders) =
            (BTreeMap::new(), Vec::from_iter(self.state.tree().map(|top| (String::new(), top))));
        while let Some((name, tree)) = folders.pop() {
            folders.extend(tree.children.iter().map(|child| (format!("{name}{}/", child.name.as_bstr()), child)));
            trees.extend(tree.num_entries.map(|_| (name, tree.id)));
        }
        trees
    }

    /// The entries of a file, or of all that lies beneath a folder. A file in conflict has several.
    pub fn beneath(&self, name: &str) -> &[Entry] {
        if name.is_empty() {
            return self.state.entries();
        }
        let file = self.state.entry_range(name.into()).and_then(|range| self.state.entries().get(range));
        file.or_else(|| self.state.prefixed_entries(format!("{name}/").as_str().into())).unwrap_or_default()
    }
}

impl Repository<'_> {
    pub(super) fn index(&self) -> Option<&Index> {
        self.index.get_or_init(|| self.read_index()).as_ref()
    }

    /// A new or a bare repository has none.
    pub fn has_index(&self) -> bool {
        self.disk.kind(&path::join(&self.layout.git_folder, "index")).is_some()
    }

    fn read_index(&self) -> Option<Index> {
        let (file, hash) = (path::join(&self.layout.git_folder, "index"), self.hash_kind()?);
        let options =
            decode::Options { thread_limit: Some(1), alloc_limit_bytes: Some(INDEX_BYTES), ..Default::default() };
        let stat = self.disk.stat(&file);
        let state = match self.disk.bytes(&file, INDEX_BYTES) {
            Ok(bytes) => State::from_bytes(&bytes, UNIX_EPOCH.into(), hash, options).ok()?.0,
            Err(Unreadable::Missing) => State::new(hash),
            Err(_) => return None,
        };
        let Some(link) = state.link() else { return Some(Index { state, stat }) };
        // gix joins the halves of a split index only when it opens them itself.
        let shared = path::join(&self.layout.git_folder, &format!("sharedindex.{}", link.shared_index_checksum));
        self.disk.stat(&shared).filter(|shared| shared.kind == FileKind::File && shared.size <= INDEX_BYTES as u64)?;
        let joined = gix::index::File::at(self.disk.os_path(&file)?, hash, true, options).ok()?;
        Some(Index { state: joined.into(), stat })
    }

    /// The tracked files at or beneath a path, in order. A submodule is one entry, as is a folder that a sparse index
    /// leaves off the disk.
    pub fn tracked(&self, beneath: &str) -> Option<impl Iterator<Item = Cow<'_, str>> + use<'_>> {
        let index = self.index()?;
        let files = index.beneath(beneath).chunk_by(|one, other| one.path(&index.state) == other.path(&index.state));
        Some(files.filter_map(|stages| Some(index.name(stages.first()?))))
    }

    /// The folders of its submodules, as absolute paths.
    pub fn submodules(&self) -> Option<Vec<String>> {
        let index = self.index()?;
        let entries = index.state.entries().iter().filter(|entry| entry.mode.is_submodule());
        Some(entries.map(|entry| self.absolute(&index.name(entry))).collect())
    }

    /// Whether the path is a tracked file, or a folder that holds one.
    pub fn is_tracked(&self, file: &str) -> Option<bool> {
        Some(!self.index()?.beneath(file).is_empty())
    }
}
