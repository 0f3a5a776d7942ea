//! The paths that an undo deals with, and what each is to become.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::history::{ChangedCall, History};
use super::journal::Record;
use super::leftovers::Leftovers;
use super::locks;
use super::node::{Node, Why};
use super::snapshot::Change;

/// What several calls did to one path.
pub(super) struct Goal {
    /// As the first of them found it.
    pub wanted: Node,
    pub unsaved: Option<Why>,
    /// As the last left it, if that is known.
    pub left: Option<Node>,
    /// Something else changed it between two of them.
    pub is_interleaved: bool,
}

impl From<&Change> for Goal {
    fn from(Change { before, after, unsaved, .. }: &Change) -> Self {
        Self { wanted: before.clone(), unsaved: *unsaved, left: Some(after.clone()), is_interleaved: false }
    }
}

pub(super) struct Goals(pub BTreeMap<PathBuf, Goal>);

impl Goals {
    /// `calls` come newest first.
    pub fn of(calls: &[ChangedCall]) -> Self {
        let mut goals = BTreeMap::new();
        for change in calls.iter().rev().flat_map(|call| &call.changes) {
            let again = |goal: &mut Goal| {
                goal.is_interleaved |=
                    goal.left.replace(change.after.clone()).is_some_and(|left| !left.is_like(&change.before));
            };
            goals.entry(change.path.clone()).and_modify(again).or_insert_with(|| change.into());
        }
        Self(goals)
    }

    /// Lets `open` unlock each folder that the calls have locked, as `chmod -R 600 drafts` does. Only then can the
    /// files in it be examined, and what the same call did to them be added.
    pub fn open_locked(&mut self, history: &History, calls: &[ChangedCall], mut open: impl FnMut(&Path, Node) -> bool) {
        let mut last = PathBuf::new();
        loop {
            let mut later = self.0.range(last.clone()..).filter(|(path, _)| **path != last);
            let Some((folder, locked)) = later.find_map(|(path, goal)| {
                Some((path.clone(), locks::locked_folder(path).filter(|locked| !locked.is_like(&goal.wanted))?))
            }) else {
                return;
            };
            let has_locked = |call: &&ChangedCall| {
                let is_lock = |change: &Change| change.after.is_folder() && folder.starts_with(&change.path);
                call.changes.iter().any(is_lock)
            };
            if open(&folder, locked) {
                for call in calls.iter().rev().filter(has_locked) {
                    for change in history.changes_behind(call.record, &folder) {
                        self.0.entry(change.path.clone()).or_insert_with(|| Goal::from(&change));
                    }
                }
            }
            last = folder;
        }
    }

    /// Adds the disposable folders that go with the folder around them. Gives those that are to be moved back instead.
    pub fn add_leftovers(&mut self, history: &History, oldest: &Record) -> BTreeMap<PathBuf, PathBuf> {
        let wanted = self.0.iter().map(|(path, goal)| (path.as_path(), &goal.wanted)).collect();
        let Leftovers { moved, made } = Leftovers::find(history, oldest, &wanted);
        for path in made {
            self.0.entry(path).or_insert(Goal {
                wanted: Node::Absent,
                unsaved: None,
                left: None,
                is_interleaved: false,
            });
        }
        moved
    }
}
