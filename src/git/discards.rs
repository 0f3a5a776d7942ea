//! What git could bring back, and the tracked files that a restore, a checkout or a reset would overwrite.

use super::history::Files;
use super::{FileState, Pathspecs, Repository};

impl Repository<'_> {
    /// The files whose entry in the index differs from the last commit.
    fn staged_changes(&self) -> Option<&Files> {
        self.staged.get_or_init(|| self.staged("HEAD".into())).as_ref()
    }

    /// As [`Self::state`], but a file that is only staged counts as changed: no commit holds it.
    pub fn state_since_commit(&self, file: &str) -> Option<FileState> {
        Some(match self.state(file)? {
            FileState::Unchanged(_) if self.staged_changes()?.contains(file) => FileState::Changed,
            other => other,
        })
    }

    /// Whether the index holds a version of the file that the last commit does not.
    pub fn is_staged(&self, file: &str) -> Option<bool> {
        Some(self.staged_changes()?.contains(file) && self.is_tracked(file)?)
    }

    /// The files that would change if the worktree became as `revision` has it, or as the index does for `None`.
    pub fn overwritten(&self, revision: Option<&str>, pathspecs: &Pathspecs) -> Option<Vec<String>> {
        let mut files: Files = self.changed(|file| pathspecs.matches(file))?.into_iter().collect();
        if let Some(revision) = revision {
            files.extend(self.staged_changes()?.iter().cloned());
            if revision != "HEAD" {
                files.extend(self.staged(revision.into())?);
            }
        }
        Some(files.into_iter().filter(|file| pathspecs.matches(file)).collect())
    }
}
