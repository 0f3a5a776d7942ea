//! Which of a repository's files a git command prints, as a question that only the repository can answer.

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct GitOutput {
    /// The resolved folder in which git runs.
    pub folder: String,
    pub certain: Vec<GitSource>,
    /// It prints some of these files, or none: `git log -p --author=x`.
    pub possible: Vec<GitSource>,
    /// These limit every source. None stands for the whole repository.
    pub pathspecs: Vec<String>,
}

/// A set of files. Revisions are as the command spells them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GitSource {
    /// Every file in the index.
    Tracked,
    /// The tracked files at or beneath this resolved path.
    TrackedAt(String),
    /// Where the worktree differs from the index.
    Unstaged,
    /// What a `git add` in this folder would stage.
    Added {
        folder: String,
        pathspecs: Vec<String>,
        untracked: bool,
    },
    /// Where the index differs from a revision. For `A...B` that is the merge base.
    Staged(String),
    /// Every file of a revision.
    Tree(String),
    /// Where the last of these revisions differs from the others.
    Between(Vec<String>),
    /// The file that has this object as its contents, if it is a blob.
    Blob(String),
    /// What some commits change.
    Commits(GitLog),
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct GitLog {
    pub revisions: Vec<String>,
    pub all_refs: bool,
    /// Unless one is a range, only the commits that are named, as for `git show`.
    pub no_walk: bool,
    pub max_count: Option<usize>,
    pub skips_merges: bool,
    /// A merge is compared with each parent, and not only where it differs from all of them.
    pub each_parent: bool,
}
