//! What a file's contents say about a read: whether it holds a secret, and whether a search would print a line of it.

use sha2::{Digest, Sha256};

use super::anchors::Anchors;
use crate::analysis::limits;
use crate::model::{Query, Unreadable, path};
use crate::text::settings;

/// The name of the empty file, in [`BaseDirs::searched`](crate::model::BaseDirs::searched), which says that a search of `file` was
/// stopped.
pub fn search_marker(file: &str) -> String {
    Sha256::digest(file).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Anchors<'_> {
    /// `None` if there is no such file. One that cannot be read may hold anything.
    pub fn holds_secret(self, file: &str) -> Option<bool> {
        match self.disk.read(file, limits::SECRET_BYTES) {
            Ok(text) => Some(settings::holds_secret(&text)),
            Err(Unreadable::Missing) => None,
            Err(Unreadable::NotAFile) => Some(false),
            Err(Unreadable::TooLarge | Unreadable::Failed(_)) => Some(true),
        }
    }

    /// After one stop every search counts as a match, or a series of verdicts could spell the secret out.
    pub(super) fn may_print(self, query: &Query, file: &str) -> bool {
        let marker = self.workspace.dirs.searched.as_ref().map(|folder| path::join(folder, &search_marker(file)));
        marker.is_some_and(|marker| self.disk.kind(&marker).is_some())
            || self.disk.read(file, limits::SECRET_BYTES).map_or(true, |text| query.may_match(&text))
    }
}
