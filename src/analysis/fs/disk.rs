//! The disk as one decision sees it: cached, and with a budget.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::walk::Tree;
use crate::analysis::{Map, limits};
use crate::git::{Parts, Repositories};
use crate::model::{Access, Disk, FileKind, Listing, PathState, Search, Unreadable, path};

/// How many walked trees are kept for later actions of the call.
const KEPT_TREES: usize = 8;
/// How many are kept for later calls.
const REMEMBERED_TREES: usize = 32;

/// What earlier calls found on a disk that does not change.
#[derive(Default)]
pub struct Memory {
    trees: Vec<Rc<Tree>>,
    repositories: Vec<Rc<Parts>>,
}

pub struct BudgetedDisk<'a> {
    disk: &'a dyn Disk,
    pub git: Repositories<'a>,
    kinds: RefCell<Map<String, Option<FileKind>>>,
    listings: RefCell<Map<String, Rc<Listing>>>,
    lookups: Cell<usize>,
    trees: RefCell<Vec<Rc<Tree>>>,
    earlier_trees: Vec<Rc<Tree>>,
    /// What walks have spent, in entries and in waiting for the disk.
    walked: Cell<usize>,
    walk_time: Cell<Duration>,
}

enum Traced {
    Done(String),
    /// The same path with its first link replaced.
    Redirected(String),
}

impl<'a> BudgetedDisk<'a> {
    pub fn new(disk: &'a dyn Disk) -> Self {
        let (kinds, listings, lookups, trees, earlier_trees, walked, walk_time) = Default::default();
        let git = Repositories::new(disk, None);
        Self { disk, git, kinds, listings, lookups, trees, earlier_trees, walked, walk_time }
    }

    pub fn recall(&mut self, Memory { trees, repositories }: Memory) {
        self.earlier_trees = trees;
        self.git.reopen(repositories);
    }

    /// Nothing is kept once a budget has run out, since another call would have got further.
    pub fn memory(&self) -> Memory {
        if self.exhausted() || self.walked.get() >= limits::WALK_ENTRIES || self.walk_time.get() > limits::WALK_TIME {
            return Memory::default();
        }
        let trees = self.trees.borrow().iter().chain(&self.earlier_trees).take(REMEMBERED_TREES).cloned().collect();
        Memory { trees, repositories: self.git.kept() }
    }

    /// Whether the budget ran out, after which nothing that it said can be relied on.
    pub fn exhausted(&self) -> bool {
        self.lookups.get() > limits::LOOKUPS
    }

    fn spend(&self, lookups: usize) -> bool {
        self.lookups.set(self.lookups.get() + lookups);
        !self.exhausted()
    }

    /// What is at a path whose folder is resolved.
    pub fn kind(&self, path: &str) -> Option<FileKind> {
        if let Some(&kind) = self.kinds.borrow().get(path) {
            return kind;
        }
        let kind = self.spend(1).then(|| self.disk.kind(path)).flatten();
        self.kinds.borrow_mut().insert(path.into(), kind);
        kind
    }

    /// Whether a resolved folder has an entry of this name.
    pub fn holds(&self, folder: &str, name: &str) -> bool {
        self.kind(&path::join(folder, name)).is_some()
    }

    pub(super) fn link(&self, path: &str) -> Option<String> {
        self.disk.link(path)
    }

    /// What an absolute path leads to, through any links.
    pub fn target_kind(&self, path: &str) -> Option<FileKind> {
        self.kind(&self.resolve(path)?)
    }

    pub fn list(&self, folder: &str, limit: usize) -> Rc<Listing> {
        let cached = self.listings.borrow().get(folder).cloned();
        if let Some(listing) = cached.filter(|listing| listing.complete || listing.entries.len() >= limit) {
            return listing;
        }
        let listing = Rc::new(if self.spend(1) { self.disk.list(folder, limit) } else { Listing::default() });
        self.spend(listing.entries.len() / 10);
        self.listings.borrow_mut().insert(folder.into(), Rc::clone(&listing));
        listing
    }

    pub fn read(&self, path: &str, limit: usize) -> Result<String, Unreadable> {
        if self.spend(1) { self.disk.read(path, limit) } else { Err(Unreadable::TooLarge) }
    }

    /// The bytes of a regular file; 0 for anything else.
    pub fn size(&self, path: &str) -> u64 {
        self.disk.stat(path).filter(|stat| stat.kind == FileKind::File).map_or(0, |stat| stat.size)
    }

    pub fn assumed_state(&self, access: Access) -> Option<PathState> {
        self.disk.assumed_state(access)
    }

    pub fn resolve(&self, path: &str) -> Option<String> {
        self.trace(path, true, |_| {})
    }

    /// Resolves an absolute path as the kernel would, showing `visit` each entry that it follows.
    /// `None` for a loop of links, or a link that means something else to each process.
    pub fn trace(&self, path: &str, follow_last: bool, mut visit: impl FnMut(&str)) -> Option<String> {
        if path.len() > limits::PATH_BYTES {
            return None;
        }
        let mut path = Cow::Borrowed(path);
        for _ in 0..=limits::LINKS {
            match self.up_to_link(&path, follow_last, &mut visit)? {
                Traced::Done(resolved) => return Some(resolved),
                Traced::Redirected(other) => path = other.into(),
            }
        }
        None
    }

    fn up_to_link(&self, path: &str, follow_last: bool, visit: &mut impl FnMut(&str)) -> Option<Traced> {
        let mut here = String::with_capacity(path.len());
        let mut missing_at = usize::MAX;
        let mut parts = path::parts(path).peekable();
        while let Some(part) = parts.next() {
            let parent = here.len();
            if part == ".." {
                here.truncate(here.rfind('/').unwrap_or(0));
                missing_at = if here.len() < missing_at { usize::MAX } else { missing_at };
                continue;
            }
            here.extend(["/", part]);
            // Links here lead somewhere else for the command than for this process.
            if let Some(inner) = here.strip_prefix("/proc/") {
                match part {
                    "root" if inner.contains('/') => here.clear(),
                    "cwd" | "fd" | "map_files" if parts.peek().is_some() || part == "cwd" => return None,
                    "net" | "thread-self" if parts.clone().any(|part| part == "..") => return None,
                    _ => {}
                }
                continue;
            }
            if here == "/dev/fd" || here.starts_with("/dev/std") {
                return None;
            }
            if parts.peek().is_none() && !follow_last {
                break;
            }
            visit(&here);
            match if here.len() > missing_at { None } else { self.kind(&here) } {
                None => missing_at = missing_at.min(here.len()),
                Some(FileKind::Link) => {
                    let target = self.disk.link(&here).filter(|_| self.spend(1))?;
                    here.truncate(parent);
                    return Some(Traced::Redirected(
                        parts.fold(path::join(&here, &target), |path, part| path + "/" + part),
                    ));
                }
                Some(FileKind::File | FileKind::Folder | FileKind::Special) => {}
            }
        }
        Some(Traced::Done(if here.is_empty() { "/".into() } else { here }))
    }

    /// What `search` takes beneath a resolved folder.
    pub fn tree(&self, root: &str, search: &Search) -> Rc<Tree> {
        let search = Search { query: None, ..search.clone() };
        let is_it = |tree: &&Rc<Tree>| tree.root == root && tree.search == search;
        let known = self.trees.borrow().iter().chain(&self.earlier_trees).find(is_it).cloned();
        known.unwrap_or_else(|| {
            let tree = Rc::new(Tree::new(self, root, &search));
            let mut trees = self.trees.borrow_mut();
            trees.truncate(KEPT_TREES);
            trees.push(Rc::clone(&tree));
            tree
        })
    }

    /// A whole folder, on the budget of walks. `None` once that is spent.
    pub(super) fn list_in_walk(&self, folder: &str) -> Option<Rc<Listing>> {
        let room = limits::WALK_ENTRIES.checked_sub(self.walked.get())?;
        // A host runs the call if its hook times out, so a slow disk must end the walk too.
        if self.walk_time.get() > limits::WALK_TIME {
            return None;
        }
        let cached = self.listings.borrow().get(folder).filter(|listing| listing.complete).cloned();
        let cost = |listing: &Listing| listing.entries.len() + 1;
        if let Some(listing) = cached {
            self.walked.set(self.walked.get() + cost(&listing).div_ceil(4));
            return Some(listing);
        }
        let start = Instant::now();
        let listing = Rc::new(self.disk.list(folder, room));
        self.walk_time.set(self.walk_time.get() + start.elapsed());
        self.walked.set(self.walked.get() + cost(&listing));
        self.listings.borrow_mut().insert(folder.into(), Rc::clone(&listing));
        Some(listing)
    }

    /// Charges the look-ups of `inner` to the budget of walks, since their number grows with a tree's size.
    pub(super) fn uncounted<T>(&self, inner: impl FnOnce() -> T) -> T {
        let before = self.lookups.get();
        let result = inner();
        if !self.exhausted() {
            self.walked.set(self.walked.get() + self.lookups.replace(before) - before);
        }
        result
    }
}
