//! The disk as one decision sees it: cached, and with a budget.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use super::{Map, limits};
use crate::git::Repositories;
use crate::model::glob::{self, Case};
use crate::model::{Disk, Kind, Listing, Search, Unreadable, path};

pub struct Probe<'a> {
    disk: &'a dyn Disk,
    pub git: Repositories<'a>,
    kinds: RefCell<Map<String, Option<Kind>>>,
    listings: RefCell<Map<String, Rc<Listing>>>,
    lookups: Cell<usize>,
}

/// What a search finds beneath a folder.
#[derive(Debug, Default)]
pub struct Walk {
    pub found: Vec<(String, Kind)>,
    pub complete: bool,
}

enum Traced {
    Done(String),
    /// The same path with its first link replaced.
    Redirected(String),
}

impl<'a> Probe<'a> {
    pub fn new(disk: &'a dyn Disk) -> Self {
        Self {
            disk,
            git: Repositories::new(disk, None),
            kinds: RefCell::default(),
            listings: RefCell::default(),
            lookups: Cell::new(0),
        }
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
    pub fn kind(&self, path: &str) -> Option<Kind> {
        if let Some(&kind) = self.kinds.borrow().get(path) {
            return kind;
        }
        let kind = self.spend(1).then(|| self.disk.kind(path)).flatten();
        self.kinds.borrow_mut().insert(path.into(), kind);
        kind
    }

    /// What an absolute path leads to, through any links.
    pub fn target_kind(&self, path: &str) -> Option<Kind> {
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
                Some(Kind::Link) => {
                    let target = self.disk.link(&here).filter(|_| self.spend(1))?;
                    here.truncate(parent);
                    return Some(Traced::Redirected(
                        parts.fold(path::join(&here, &target), |path, part| path + "/" + part),
                    ));
                }
                Some(Kind::File | Kind::Folder | Kind::Special) => {}
            }
        }
        Some(Traced::Done(if here.is_empty() { "/".into() } else { here }))
    }

    /// The entries that `search` takes beneath a resolved folder, nearest first. Links are not entered.
    pub fn walk(&self, root: &str, search: &Search) -> Walk {
        let named = |globs: &[String], name: &str, case| globs.iter().any(|glob| glob::matches(glob, name, case));
        let mut walk = Walk { found: Vec::new(), complete: true };
        let mut folders = VecDeque::from([root.to_owned()]);
        let mut room = limits::WALK_ENTRIES;
        while let Some(folder) = folders.pop_front() {
            // Walks are optional, and leave half of the budget to the look-ups that are not.
            if room == 0 || self.lookups.get() > limits::LOOKUPS / 2 {
                walk.complete = false;
                break;
            }
            let listing = self.list(&folder, room);
            walk.complete &= listing.complete;
            room = room.saturating_sub(listing.entries.len());
            self.spend(listing.entries.len() / 50);
            for (name, kind) in &listing.entries {
                let included = named(&search.include, name, Case::Any);
                if search.skips_hidden && name.starts_with('.') && !included {
                    continue;
                }
                let is_folder = *kind == Kind::Folder;
                if search.leaves_out(name, is_folder, folder == root) && !included {
                    continue;
                }
                // Git's object store is large, and holds nothing under a name that a rule could mean.
                if is_folder && !(name == "objects" && folder.ends_with("/.git")) {
                    folders.push_back(path::join(&folder, name));
                }
                // A link under another name matters only if it can be entered.
                let leads_on =
                    || search.follows_links && self.target_kind(&path::join(&folder, name)) != Some(Kind::File);
                if included || search.include.is_empty() || (*kind == Kind::Link && leads_on()) {
                    walk.found.push((path::join(&folder, name), *kind));
                }
            }
        }
        walk
    }
}
