//! What an action says of its change, so that the state of its paths can be worked out later.

use std::rc::Rc;

/// How a write or a removal treats what is there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Change {
    /// A write after which the file's old contents are gone, unlike an append, an edit or a `chmod`.
    pub replaces: bool,
    /// A removal that fails unless the path is there, like `rm` without `--force`.
    pub expects_file: bool,
    /// The call has written at or beneath the path before it removes it.
    pub was_written: bool,
    /// An earlier git command of the call may have changed what is committed, like `git reset HEAD~`.
    pub after_git: bool,
    /// What the call has moved to or beneath the path. `None` for a source that is not known.
    pub moved_in: Vec<Option<String>>,
    /// The other paths that it may change: each symlink that it ends in, and where the call's own links lead it.
    /// If its name is not known, these are its folders, each with a last slash.
    pub detours: Vec<String>,
    pub unlisted: Option<Unlisted>,
}

/// Paths that a write may reach too, and whose names are not known. They are saved, and not judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unlisted {
    /// Others in its folder: `gzip a/x; mv a/* b` puts `x.gz` in `b`.
    Siblings,
    /// Those behind a symlink to a folder, which `unzip` enters.
    BehindLinks,
}

/// What a git command throws away.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Discard {
    /// It refuses to lose anything, as `git rm` does without force.
    Nothing,
    Unknown,
    Files(Rc<DiscardedFiles>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DiscardedFiles {
    /// Where git runs.
    pub folder: String,
    /// None stands for the whole repository.
    pub pathspecs: Vec<String>,
    pub kind: DiscardKind,
    /// The paths that the call has written before.
    pub written: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DiscardKind {
    /// Files become as the index has them.
    ToIndex,
    /// Files become as this revision has them, whatever is staged.
    ToRevision(String),
    /// Files that git does not track are removed.
    Clean { untracked: bool, ignored: bool },
}
