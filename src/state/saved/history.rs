//! What each call changed, worked out from the snapshots around it.
//!
//! Where the host reported a call's end, the snapshot taken then says it exactly. Otherwise each path is as the next
//! snapshot that looked at it found it, and failing that as it is now.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::capture::Capture;
use super::journal::{self, Part, Record};
use super::node::{File, Node, Why};
use super::originals::Originals;
use super::real;
use super::scope::{Root, Scope};
use super::snapshot::{Change, GitState, Reader, View};
use super::store::Store;
use crate::git::BlobId;
use crate::model::BaseDirs;

/// A person is waiting, and no host's timeout.
pub(super) const PATIENCE: Duration = Duration::from_secs(3600);

pub struct History<'s> {
    pub(super) reader: Reader<'s>,
    pub(super) dirs: &'s BaseDirs,
    /// Oldest first.
    records: Vec<Record>,
    /// How many records cannot be read.
    pub damaged: usize,
    /// The newest of all is one of them.
    pub is_latest_damaged: bool,
    present: RefCell<FxHashMap<Scope, BlobId>>,
}

/// A call with what it changed.
pub struct ChangedCall<'h> {
    pub record: &'h Record,
    /// In the order of their paths.
    pub changes: Vec<Change>,
    /// The host reported its end, so that nobody's later changes are taken for its own.
    pub is_exact: bool,
    /// It was asked about and never ended, although this host reports ends: most likely a person refused it.
    pub is_unconfirmed: bool,
    /// Some of what was saved before it cannot be read, so changes may be missing.
    pub is_damaged: bool,
    /// The commits that were checked out before and after it, if they differ.
    pub moved_head: Option<[String; 2]>,
    pub(super) git: Vec<GitState>,
}

impl<'s> History<'s> {
    pub fn read(store: &'s Store, dirs: &'s BaseDirs) -> io::Result<Self> {
        let files = journal::files(store)?;
        let records: Vec<_> = files.iter().filter_map(|file| Record::read(file).ok()).collect();
        let damaged = files.len() - records.len();
        let is_latest_damaged = files.last().is_some_and(|file| Record::read(file).is_err());
        Ok(Self { reader: Reader::new(store), dirs, records, damaged, is_latest_damaged, present: RefCell::default() })
    }

    /// The calls that changed files in the project, or from it, newest first. Each is worked out when it is reached.
    pub fn calls(&self, session: Option<&str>) -> impl Iterator<Item = ChangedCall<'_>> {
        let here = real(&self.dirs.project);
        let is_own_project = here.join(".git").exists();
        let mut projects = FxHashMap::default();
        let records = self.records.iter().enumerate().rev();
        records.filter(move |(_, record)| session.is_none_or(|session| record.about.session == session)).filter_map(
            move |(index, record)| {
                let project = projects.entry(&record.about.project).or_insert_with(|| real(&record.about.project));
                let is_ours = project.starts_with(&here) || (here.starts_with(&project) && !is_own_project);
                let mut roots = record.parts.iter().flat_map(|part| &part.scope.roots);
                if !is_ours && !roots.any(|root| root.path.starts_with(&here) || here.starts_with(&root.path)) {
                    return None;
                }
                let call = self.call(index, record);
                let counts =
                    call.changes.iter().any(|change| is_ours || session.is_some() || change.path.starts_with(&here));
                (counts || (is_ours && call.is_damaged)).then_some(call)
            },
        )
    }

    /// The calls of any project whose id starts with `start`, newest first.
    pub fn find(&self, start: &str) -> Vec<ChangedCall<'_>> {
        let records = self.records.iter().enumerate().rev().filter(|(_, record)| record.id.starts_with(start));
        records.map(|(index, record)| self.call(index, record)).collect()
    }

    pub fn has_session(&self, session: &str) -> bool {
        self.records.iter().any(|record| record.about.session == session)
    }

    /// Whether an undo has dealt with this change of a call, and has not been undone itself.
    pub fn is_undone(&self, call: &Record, path: &Path) -> bool {
        let later = self.records.iter().rev().take_while(|undo| undo.started > call.started);
        later.filter(|undo| undo.ended.is_some() && undo.undoes.contains(&call.id)).any(|undo| {
            undo.parts.iter().any(|part| part.scope.reaching(path).next().is_some())
                && !undo.refused.iter().any(|refused| refused == path)
                && !self.is_undone(undo, path)
        })
    }

    /// What was not saved before a call.
    pub fn left_out(&self, record: &Record) -> Vec<(PathBuf, Why)> {
        let all: BTreeMap<_, _> = record.parts.iter().flat_map(|part| self.before(part).left_out()).collect();
        all.into_iter().collect()
    }

    /// The bytes of a file as a call found it or left it.
    pub fn bytes(&self, call: &ChangedCall, path: &Path, file: &File) -> Option<Vec<u8>> {
        Originals::new(self.reader.store, &call.git).bytes(file, path)
    }

    /// The entries that the snapshots from a call onwards passed over.
    pub(super) fn skipped_since(&self, call: &Record) -> BTreeSet<PathBuf> {
        let parts =
            self.records.iter().filter(|record| record.started >= call.started).flat_map(|record| &record.parts);
        let views = parts
            .flat_map(|part| [part.before].into_iter().chain(part.after).map(|id| self.reader.view(&part.scope, id)));
        let mut seen = FxHashSet::default();
        views.flat_map(|view| view.skipped(&mut seen)).collect()
    }

    /// What a call changed in a folder that it then locked, and that has just been `opened`.
    pub(super) fn changes_behind(&self, call: &Record, opened: &Path) -> Vec<Change> {
        let mut changes = Vec::new();
        // Only the folder is looked at again, since `chmod -R` may have locked thousands.
        for part in &call.parts {
            let inside = part.scope.roots.iter().filter(|root| root.path.starts_with(opened)).cloned();
            let around = part.scope.reaching(opened).map(|root| Root { path: opened.into(), ..root.clone() });
            let scope = Scope::named(inside.chain(around).collect());
            let (before, after) = (self.before(part), part.after.map(|after| self.reader.view(&part.scope, after)));
            let was_hidden = |change: &Change| {
                change.path.starts_with(opened) && after.as_ref().is_none_or(|after| after.get(&change.path).is_none())
            };
            let now = self.look(&before, &scope).map(|id| self.reader.view(&scope, id));
            changes.extend(now.iter().flat_map(|now| before.changes(now)).filter(was_hidden));
        }
        changes
    }

    fn before<'a>(&'a self, part: &'a Part) -> View<'a> {
        self.reader.view(&part.scope, part.before)
    }

    fn call<'h>(&'h self, index: usize, record: &'h Record) -> ChangedCall<'h> {
        let mut call = ChangedCall {
            record,
            changes: Vec::new(),
            is_exact: record.ended.is_some() && !record.about.in_background,
            is_unconfirmed: record.about.was_asked && record.ended.is_none() && self.reports_ends(index, record),
            is_damaged: false,
            moved_head: None,
            git: Vec::new(),
        };
        let mut changes = BTreeMap::new();
        for part in &record.parts {
            let before = self.before(part);
            let (mut found, later) = self.changes(index, record, part, &before);
            if part.scope.is_checkpoint && !found.is_empty() {
                self.drop_others_changes(record, &mut found);
            }
            for (path, change) in found {
                changes.entry(path).or_insert(change);
            }
            let moved = before.snapshot.git.iter().find_map(|old| {
                let new = later.iter().find(|new| new.top == old.top && new.head != old.head)?;
                Some([old.head.clone()?, new.head.clone()?])
            });
            call.moved_head = call.moved_head.or(moved);
            call.is_damaged |= before.is_damaged.get();
            call.git.extend(before.snapshot.git.iter().chain(&later).cloned());
        }
        ChangedCall { changes: changes.into_values().collect(), ..call }
    }

    /// Whether the end of another call of the session was reported, or else that of the host's previous call.
    fn reports_ends(&self, index: usize, record: &Record) -> bool {
        let same_host = |other: &&Record| other.about.host == record.about.host;
        let previous = self.records.iter().take(index).rev().filter(same_host).find(|other| !other.about.was_asked);
        let session = self.records.iter().filter(same_host).filter(|other| other.about.session == record.about.session);
        session.chain(previous).any(|other| other.ended.is_some())
    }

    /// What changed in one part, and the repositories as the first later snapshot found them.
    fn changes(
        &self,
        index: usize,
        record: &Record,
        part: &Part,
        before: &View,
    ) -> (BTreeMap<PathBuf, Change>, Vec<GitState>) {
        let goes_on = record.about.in_background;
        let after = part.after.filter(|_| !goes_on).map(|after| (self.reader.view(&part.scope, after), true));
        let parts = self.records.iter().skip(index + 1).flat_map(|later| &later.parts);
        let next = parts
            .filter(|later| later.scope.overlaps(&part.scope))
            .map(|later| (self.before(later), later.scope == part.scope));
        let present = std::iter::from_fn(|| Some((self.present(before)?, true))).take(1);
        let (mut changes, mut seen) = (BTreeMap::new(), Vec::<View>::new());
        let mut open: Vec<_> = part.scope.roots.iter().collect();
        for (later, is_same_scope) in after.into_iter().chain(next).chain(present) {
            let is_news = |change: &Change| seen.iter().all(|earlier| earlier.get(&change.path).is_none());
            changes
                .extend(before.changes(&later).into_iter().filter(is_news).map(|change| (change.path.clone(), change)));
            open.retain(|root| later.is_damaged.get() || !(is_same_scope || later.covers(root)));
            seen.push(later);
            if open.is_empty() {
                break;
            }
        }
        if goes_on && let Some(present) = self.present(before) {
            // It may have removed a file long after it began, while no other call was running.
            let removed = before.changes(&present).into_iter().filter(|change| change.after == Node::Absent);
            let mut removed: BTreeMap<_, _> = removed.map(|change| (change.path.clone(), change)).collect();
            let later = self.records.iter().enumerate().skip(index + 1).filter(|(_, later)| !later.about.in_background);
            for (index, later) in later {
                for part in later
                    .parts
                    .iter()
                    .filter(|other| !removed.is_empty() && other.scope.overlaps(&part.scope))
                    .collect::<Vec<_>>()
                {
                    let (theirs, _) = self.changes(index, later, part, &self.before(part));
                    removed.retain(|path, _| theirs.get(path).is_none_or(|change| change.after != Node::Absent));
                }
            }
            changes.extend(removed);
        }
        (changes, seen.first().map(|later| later.snapshot.git.clone()).unwrap_or_default())
    }

    /// A checkpoint also sees what calls that ran beside it did to the paths that they named.
    fn drop_others_changes(&self, record: &Record, changes: &mut BTreeMap<PathBuf, Change>) {
        let Some(end) = record.ended else { return };
        let is_beside = |other: &&Record| {
            other.id != record.id && other.started < end && other.ended.is_some_and(|ended| ended > record.started)
        };
        for part in self.records.iter().filter(is_beside).flat_map(|other| &other.parts) {
            let Some(after) = part.after.filter(|_| !part.scope.is_checkpoint) else { continue };
            for theirs in self.before(part).changes(&self.reader.view(&part.scope, after)) {
                let is_same = |own: &Change| own.before.is_like(&theirs.before) && own.after.is_like(&theirs.after);
                if changes.get(&theirs.path).is_some_and(is_same) {
                    changes.remove(&theirs.path);
                }
            }
        }
    }

    /// A scope as it is now. Nothing is written.
    fn present<'a>(&'a self, before: &View<'a>) -> Option<View<'a>> {
        let known = self.present.borrow().get(before.scope).copied();
        let id = known.or_else(|| self.look(before, before.scope))?;
        self.present.borrow_mut().insert(before.scope.clone(), id);
        Some(self.reader.view(before.scope, id))
    }

    fn look(&self, before: &View, scope: &Scope) -> Option<BlobId> {
        let is_wanted = |path: &Path| before.holds(path);
        let capture = Capture::new(self.reader.store, self.dirs, Instant::now() + PATIENCE);
        self.reader.hold(&Capture { copies: false, is_wanted: &is_wanted, ..capture }.take(scope)).ok()
    }
}
