//! Snapshots as they are stored, and the differences between two of them.
//!
//! A snapshot is a sorted run of listings, cut into chunks that are objects of their own. Two snapshots of a large
//! project share nearly all their chunks, and only the others are read to compare them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::capture::{self, Captured};
use super::nested::{GIT, git_folder};
use super::node::{Contents, Coverage, File, Listing, Node, Why, os_bytes};
use super::scope::{Reach, Root, Scope};
use super::store::{self, Store};
use crate::git::{BlobId, HashKind};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub chunks: Vec<Chunk>,
    pub git: Vec<GitState>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Chunk {
    /// The folder of its first listing.
    #[serde(with = "os_bytes")]
    pub first: PathBuf,
    pub id: BlobId,
}

/// A repository that holds some of a snapshot's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GitState {
    pub top: String,
    pub objects: String,
    pub head: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub path: PathBuf,
    pub before: Node,
    pub after: Node,
    /// Why what was there, or in the folder that was there, cannot be brought back.
    pub unsaved: Option<Why>,
}

/// Reads each snapshot and chunk once.
pub(super) struct Reader<'s> {
    pub store: &'s Store,
    snapshots: RefCell<FxHashMap<BlobId, Rc<Snapshot>>>,
    chunks: RefCell<FxHashMap<BlobId, Rc<Vec<Listing>>>>,
}

/// A snapshot of a scope, ready for questions. What is damaged in it counts as not known.
pub(super) struct View<'a> {
    reader: &'a Reader<'a>,
    pub scope: &'a Scope,
    pub snapshot: Rc<Snapshot>,
    pub is_damaged: Cell<bool>,
}

impl<'s> Reader<'s> {
    pub fn new(store: &'s Store) -> Self {
        Self { store, snapshots: RefCell::default(), chunks: RefCell::default() }
    }

    pub fn view<'a>(&'a self, scope: &'a Scope, id: BlobId) -> View<'a> {
        let known = self.snapshots.borrow().get(&id).cloned();
        let snapshot = known.or_else(|| self.store.get(id).ok().map(Rc::new));
        self.snapshots.borrow_mut().extend(snapshot.clone().map(|snapshot| (id, snapshot)));
        View { reader: self, scope, is_damaged: snapshot.is_none().into(), snapshot: snapshot.unwrap_or_default() }
    }

    /// Makes a snapshot readable without storing it.
    pub fn hold(&self, captured: &Captured) -> std::io::Result<BlobId> {
        let mut chunks = Vec::new();
        for listings in captured.chunks() {
            let id = BlobId::of(HashKind::Sha1, &store::encode(&listings)?)?;
            self.chunks.borrow_mut().insert(id, Rc::new(listings.to_vec()));
            chunks.extend(listings.first().map(|listing| Chunk { first: listing.folder.clone(), id }));
        }
        let snapshot = Snapshot { chunks, git: captured.git.clone() };
        let id = BlobId::of(HashKind::Sha1, &store::encode(&snapshot)?)?;
        self.snapshots.borrow_mut().insert(id, Rc::new(snapshot));
        Ok(id)
    }
}

impl View<'_> {
    fn chunk(&self, index: usize) -> Option<Rc<Vec<Listing>>> {
        let id = self.snapshot.chunks.get(index)?.id;
        let known = self.reader.chunks.borrow().get(&id).cloned();
        let listings = known.or_else(|| self.reader.store.get(id).ok().map(Rc::new));
        self.is_damaged.set(self.is_damaged.get() || listings.is_none());
        self.reader.chunks.borrow_mut().insert(id, listings.clone()?);
        listings
    }

    /// The index of the chunk that would hold a folder's listing.
    fn position(&self, folder: &Path) -> usize {
        self.snapshot.chunks.partition_point(|chunk| chunk.first.as_path() <= folder).saturating_sub(1)
    }

    fn with_listing<T>(&self, folder: &Path, read: impl FnOnce(&Listing) -> T) -> Option<T> {
        let listings = self.chunk(self.position(folder))?;
        let index = listings.binary_search_by(|listing| listing.folder.as_path().cmp(folder)).ok()?;
        listings.get(index).map(read)
    }

    pub fn coverage(&self, folder: &Path) -> Option<Coverage> {
        self.with_listing(folder, |listing| listing.coverage)
    }

    /// What was at `path`. `None` if that was not looked at.
    pub fn get(&self, path: &Path) -> Option<Node> {
        let (parent, name) = path.parent().zip(path.file_name())?;
        let listed = self.with_listing(parent, |listing| {
            listing.get(name).cloned().or((listing.coverage == Coverage::All).then_some(Node::Absent))
        });
        match listed.flatten() {
            Some(node) => Some(node).filter(|node| *node != Node::Skipped),
            None => self.get(parent).filter(|above| !above.is_folder()).map(|_| Node::Absent),
        }
    }

    /// Whether it holds all of a path, so that a later snapshot of the same call must look there too.
    pub fn holds(&self, path: &Path) -> bool {
        self.coverage(path) == Some(Coverage::All) || self.get(path).is_some_and(|node| node.file().is_some())
    }

    /// Whether it says all about `root` that any later snapshot could.
    pub fn covers(&self, root: &Root) -> bool {
        let is_as_wide = |own: &Root| own.names.is_empty() && own.reach >= root.reach.min(Reach::Project);
        self.get(&root.path).is_some_and(|node| {
            root.reach == Reach::Entry
                || !node.is_folder()
                || (self.holds(&root.path)
                    && self.scope.reaching(&root.path).any(is_as_wide)
                    && !(root.reach == Reach::Everything && self.skips_git_in(&root.path)))
        })
    }

    fn skips_git_in(&self, folder: &Path) -> bool {
        let skips = |listing: &Listing| {
            listing.folder.starts_with(folder) && listing.get(".git".as_ref()) == Some(&Node::Skipped)
        };
        self.chunks_of(folder).filter_map(|index| self.chunk(index)).any(|listings| listings.iter().any(skips))
    }

    /// The indexes of the chunks that may list a folder or those beneath it.
    fn chunks_of(&self, folder: &Path) -> RangeInclusive<usize> {
        let start = self.position(folder);
        let beneath = self.snapshot.chunks.iter().skip(start + 1).take_while(|chunk| chunk.first.starts_with(folder));
        start..=start + beneath.count()
    }

    pub fn left_out(&self) -> Vec<(PathBuf, Why)> {
        let chunks = (0..self.snapshot.chunks.len()).filter_map(|index| self.chunk(index));
        chunks.flat_map(|listings| capture::left_out(&listings).collect::<Vec<_>>()).collect()
    }

    /// The entries that were passed over, as a disposable folder is, in the chunks that are not yet among the `seen`.
    pub fn skipped(&self, seen: &mut FxHashSet<BlobId>) -> Vec<PathBuf> {
        let new = self.snapshot.chunks.iter().enumerate().filter(|(_, chunk)| seen.insert(chunk.id));
        let mut paths = Vec::new();
        for listings in new.filter_map(|(index, _)| self.chunk(index)) {
            for listing in listings.iter().filter(|listing| !matches!(listing.coverage, Coverage::LeftOut(_))) {
                let skipped = listing.entries.iter().filter(|entry| entry.node == Node::Skipped && entry.name != GIT);
                paths.extend(skipped.map(|entry| listing.folder.join(&entry.name)));
            }
        }
        paths.retain(|path| self.scope.reaching(path).any(|root| root.reach >= Reach::Project));
        paths
    }

    /// Whether a change is git's own work in a repository that is there before and after, which undo leaves alone.
    fn is_gits_own(&self, later: &Self, path: &Path, before: &Node, after: &Node) -> bool {
        let Some(git) = git_folder(path) else { return false };
        let is_whole = |view: &Self| view.get(&git.join("HEAD")).is_some_and(|head| head.file().is_some());
        let is_mode_only = match (before, after) {
            (Node::File(old), Node::File(new)) => old.has_bytes_of(new),
            _ => before.is_folder() && after.is_folder(),
        };
        let is_unnamed =
            self.scope.reaching(path).all(|root| root.reach == Reach::Project && !root.path.starts_with(git));
        is_unnamed && !is_mode_only && is_whole(self) && is_whole(later)
    }

    /// Shows `visit` each entry that `other` may see differently, with what `other` has there.
    fn compare(&self, other: &Self, mut visit: impl FnMut(PathBuf, &Node, Node)) {
        let mut indexes = BTreeSet::new();
        for root in &other.scope.roots {
            indexes.extend(self.chunks_of(&root.path).chain(root.path.parent().map(|parent| self.position(parent))));
        }
        let shared: FxHashSet<_> = other.snapshot.chunks.iter().map(|chunk| chunk.id).collect();
        indexes.retain(|index| self.snapshot.chunks.get(*index).is_some_and(|chunk| !shared.contains(&chunk.id)));
        for listings in indexes.into_iter().filter_map(|index| self.chunk(index)) {
            for listing in
                listings.iter().filter(|own| other.with_listing(&own.folder, |theirs| theirs == *own) != Some(true))
            {
                for entry in listing.entries.iter().filter(|entry| entry.node != Node::Skipped) {
                    let path = listing.folder.join(&entry.name);
                    if let Some(theirs) = other.get(&path).filter(|theirs| !theirs.is_like(&entry.node)) {
                        visit(path, &entry.node, theirs);
                    }
                }
            }
        }
    }

    /// The paths that both this snapshot and a `later` one know, and that differ.
    pub fn changes(&self, later: &Self) -> Vec<Change> {
        let mut pairs = BTreeMap::new();
        self.compare(later, |path, before, after| drop(pairs.insert(path, (before.clone(), after))));
        later.compare(self, |path, after, before| drop(pairs.insert(path, (before, after.clone()))));
        pairs.retain(|path, (before, after)| !self.is_gits_own(later, path, before, after));
        let change = |(path, (before, after)): (PathBuf, (Node, Node))| {
            let unsaved = match (&before, &after) {
                (Node::File(old), Node::File(new)) if old.has_bytes_of(new) => None,
                (Node::File(File { contents: Contents::Unsaved(why), .. }), _) => Some(*why),
                (Node::Folder { .. }, _)
                    if !after.is_folder()
                        && let Some(Coverage::LeftOut(why)) = self.coverage(&path) =>
                {
                    Some(why)
                }
                _ => None,
            };
            Change { path, before, after, unsaved }
        };
        pairs.into_iter().map(change).collect()
    }
}
