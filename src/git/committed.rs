//! Which bytes the last commit holds for a file, and whether the file can be taken to have them without reading it.

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use rustc_hash::FxHashMap;

use super::layout::POINTER_BYTES;
use super::refs::PACKED_BYTES;
use super::status::is_untouched;
use super::{BlobId, Layout, Repository, optional_file};
use crate::model::{Stat, path};

const ATTRIBUTES_BYTES: usize = 1 << 20;
/// The attributes under which a file's bytes may differ from its blob's.
const CONVERSIONS: [&str; 6] = ["text", "eol", "crlf", "filter", "ident", "working-tree-encoding"];

/// The entries of each folder of a commit that has been looked into.
struct Trees<'r> {
    repository: &'r gix::Repository,
    root: ObjectId,
    folders: FxHashMap<BString, FxHashMap<BString, (ObjectId, bool)>>,
}

impl Trees<'_> {
    fn find(&mut self, file: &[u8], is_tree: bool) -> Option<ObjectId> {
        let (folder, name) = file.rsplit_once_str("/").unwrap_or((b"", file));
        if !self.folders.contains_key(folder.as_bstr()) {
            let id = if folder.is_empty() { Some(self.root) } else { self.find(folder, true) };
            let tree = id.and_then(|id| self.repository.find_tree(id).ok());
            let entries = tree.iter().flat_map(|tree| tree.iter().map_while(Result::ok));
            let entries = entries.map(|entry| (entry.filename().into(), (entry.object_id(), entry.mode().is_tree())));
            self.folders.insert(folder.into(), entries.collect());
        }
        let &(id, found_tree) = self.folders.get(folder.as_bstr())?.get(name.as_bstr())?;
        (found_tree == is_tree).then_some(id)
    }
}

impl Repository<'_> {
    pub fn objects(&self) -> String {
        path::join(&self.layout.common, "objects")
    }

    /// The commit that is checked out: empty before the first one. Every checkpoint asks, so it opens no objects.
    pub fn head(&self) -> Option<String> {
        let (Layout { git_folder, common, .. }, branch) = (&self.layout, self.branch()?);
        let name = format!("refs/heads/{branch}");
        let file = if branch.is_empty() { path::join(git_folder, "HEAD") } else { path::join(common, &name) };
        let loose = optional_file(self.disk, &file, POINTER_BYTES)?;
        if !loose.is_empty() {
            return Some(ObjectId::from_hex(loose.trim_ascii()).ok()?.to_string());
        }
        let packed = optional_file(self.disk, &path::join(common, "packed-refs"), PACKED_BYTES)?;
        let Some(end) = packed.find(format!(" {name}\n")) else { return Some(String::new()) };
        Some(ObjectId::from_hex(packed.get(..end)?.rsplit_str("\n").next()?).ok()?.to_string())
    }

    /// The blob of each file in the commit `head`. What is only staged has none, since `git gc` may prune it.
    /// Where commits cannot be read, as with a reftable, the index stands in.
    pub fn committed(&self, head: Option<&str>, files: &[Vec<u8>]) -> Vec<Option<BlobId>> {
        if head == Some("") {
            return vec![None; files.len()];
        }
        let in_commit = head.and_then(|head| ObjectId::from_hex(head.as_bytes()).ok()).and_then(|head| {
            let files = files.to_vec();
            self.with_objects(move |repository| {
                let root = repository.find_commit(head).ok()?.tree_id().ok()?.detach();
                let mut trees = Trees { repository, root, folders: FxHashMap::default() };
                Some(files.iter().map(|file| trees.find(file, false).map(BlobId)).collect())
            })
        });
        let in_index = |file: &Vec<u8>| {
            let entry = self.index()?.state.entry_by_path(file.as_bstr())?;
            (!entry.flags.contains(gix::index::entry::Flags::INTENT_TO_ADD)).then_some(BlobId(entry.id))
        };
        in_commit.unwrap_or_else(|| files.iter().map(in_index).collect())
    }

    /// Whether git took this very file, unchanged since, to be the blob `id`.
    pub fn has_seen(&self, file: &[u8], stat: &Stat, id: BlobId) -> bool {
        self.index().is_some_and(|index| {
            let entry = index.state.entry_by_path(file.as_bstr()).filter(|entry| entry.id == id.0);
            entry.zip(index.stat).is_some_and(|(entry, own)| is_untouched(entry, stat, &own))
        })
    }

    /// Whether settings outside the worktree may make git convert a file's bytes.
    pub fn converts_anywhere(&self) -> bool {
        let Some(config) = self.config() else { return true };
        let users = match config.get("core.attributesFile") {
            Some(file) => self.user.expand(file),
            None => self.user.folder.as_ref().map(|folder| path::join(folder, "attributes")),
        };
        let others = [path::join(&self.layout.common, "info/attributes"), "/etc/gitattributes".into()];
        (config.get("core.autocrlf").is_some() && config.boolean("core.autocrlf") != Some(false))
            || users.iter().chain(&others).any(|file| self.converts(&path::join(&self.layout.top, file)))
    }

    /// Whether a file of attributes, given by its absolute path, may do so.
    pub fn converts(&self, attributes: &str) -> bool {
        optional_file(self.disk, attributes, ATTRIBUTES_BYTES).is_none_or(|bytes| {
            let names = bytes.fields().filter_map(|word| word.split_str("=").next());
            names.into_iter().any(|name| CONVERSIONS.iter().any(|conversion| conversion.as_bytes() == name))
        })
    }
}
