//! Which calls, and which of their changes, a person means.

use std::path::{Path, PathBuf};

use super::history::{ChangedCall, History};
use super::snapshot::Change;

/// Fewer digits are more likely a file's name.
const SHORTEST_ID: usize = 4;

pub enum Selection<'h> {
    /// The latest call that there is something to undo of.
    Latest,
    Call(ChangedCall<'h>),
    /// `None` if no call has changed anything.
    Session(Option<String>),
}

#[derive(Debug, PartialEq, Eq)]
pub enum NoMatch {
    Unknown,
    Ambiguous,
}

impl History<'_> {
    /// `id` is the start of a call's id. With `session` it may be a session's own, and the default is the latest.
    pub fn select(&self, id: Option<&str>, session: bool) -> Result<Selection<'_>, NoMatch> {
        let Some(id) = id else {
            let latest = || self.calls(None).find(ChangedCall::counts).map(|call| call.record.about.session.clone());
            return Ok(if session { Selection::Session(latest()) } else { Selection::Latest });
        };
        if session && self.has_session(id) {
            return Ok(Selection::Session(Some(id.into())));
        }
        let mut found = if id.len() < SHORTEST_ID { Vec::new() } else { self.find(id) };
        if found.len() > 1 {
            found.retain(|call| !call.changes.is_empty());
        }
        match (found.pop(), found.is_empty()) {
            (None, _) => Err(NoMatch::Unknown),
            (Some(_), false) => Err(NoMatch::Ambiguous),
            (Some(call), true) if session => Ok(Selection::Session(Some(call.record.about.session.clone()))),
            (Some(call), true) => Ok(Selection::Call(call)),
        }
    }

    /// The calls to undo, newest first. Given `paths`, they keep only their changes at or beneath those.
    pub fn to_undo<'h>(&'h self, selection: Selection<'h>, paths: &[PathBuf]) -> Vec<ChangedCall<'h>> {
        let narrow = |mut call: ChangedCall<'h>| {
            if !paths.is_empty() {
                call.changes.retain(|change| paths.iter().any(|path| concerns(change, path)));
                call.changes.iter().find(|change| paths.iter().any(|path| change.path.starts_with(path)))?;
            }
            Some(call)
        };
        match selection {
            Selection::Call(call) => Vec::from_iter(narrow(call)),
            Selection::Session(None) => Vec::new(),
            Selection::Session(Some(session)) => {
                self.calls(Some(&session)).filter(ChangedCall::counts).filter_map(narrow).collect()
            }
            Selection::Latest => {
                let mut calls = self.calls(None).filter(ChangedCall::counts).filter_map(narrow);
                let latest = calls.find(|call| !self.is_all_undone(call)).map(|mut call| {
                    call.changes.retain(|change| !self.is_undone(call.record, &change.path));
                    call
                });
                Vec::from_iter(latest)
            }
        }
    }

    pub fn is_all_undone(&self, call: &ChangedCall) -> bool {
        !call.changes.is_empty() && call.changes.iter().all(|change| self.is_undone(call.record, &change.path))
    }
}

impl ChangedCall<'_> {
    /// Whether its changes are all that happened in the project for some time after it.
    pub fn may_include_others(&self) -> bool {
        !self.is_exact && !self.changes.is_empty() && self.record.parts.iter().any(|part| part.scope.is_checkpoint)
    }

    /// Whether it is undone without being named.
    fn counts(&self) -> bool {
        !self.record.is_undo() && !self.is_unconfirmed
    }
}

/// A file comes back with the folders that held it.
fn concerns(change: &Change, path: &Path) -> bool {
    change.path.starts_with(path)
        || (path.starts_with(&change.path) && change.before.is_folder() && !change.after.is_folder())
}
