//! The state of each file that an action would change. Nothing here runs until a rule asks for a state.

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use super::disposable::is_disposable;
use super::{BudgetedDisk, Placeholder, Workspace};
use crate::analysis::limits;
use crate::git::{FileState, Pathspecs, Repository};
use crate::model::{Access, Discard, DiscardKind, DiscardedFiles, FileKind, PathState, PathUse, Search, path};

/// How far down a disposable folder is searched for clones, as at `vendor/github.com/acme/lib`, and in how many folders.
const CLONE_DEPTH: usize = 3;
const CLONE_FOLDERS: usize = 2_000;

/// A file, or a folder that was not looked into.
#[derive(Clone, Debug)]
pub struct Stake {
    pub path: String,
    pub state: PathState,
    pub is_folder: bool,
    /// It goes with a whole folder, and was not picked out by its name.
    pub in_tree: bool,
}

impl Stake {
    fn file(path: &str, state: PathState) -> Self {
        Self { path: path.into(), state, is_folder: false, in_tree: false }
    }

    fn folder(path: &str, state: PathState) -> Self {
        Self { is_folder: true, ..Self::file(path, state) }
    }
}

/// Which of the files beneath a folder are wanted.
#[derive(Clone, Copy)]
enum Selection<'s> {
    /// Those that a search takes. The flag leaves out hidden names at the top, as `dir/*` does.
    Search(&'s Search, bool),
    /// Those that `git clean` takes.
    Clean { untracked: bool, ignored: bool },
}

/// Works out states for one call.
pub struct Stakes<'a> {
    workspace: &'a Workspace,
    disk: &'a BudgetedDisk<'a>,
    created: OnceCell<BTreeSet<String>>,
    /// What looking through trees has cost so far.
    time: Cell<Duration>,
    /// How many folders have been searched for clones.
    searched: Cell<usize>,
}

impl<'a> Stakes<'a> {
    pub fn new(workspace: &'a Workspace, disk: &'a BudgetedDisk<'a>) -> Self {
        Self { workspace, disk, created: OnceCell::new(), time: Cell::default(), searched: Cell::default() }
    }

    /// What a write, move or delete reaches. Never empty.
    pub fn of_path(&self, used: &PathUse) -> Vec<Stake> {
        let (spelling, change) = (used.spelling(), &used.change);
        let whole = |file: &str, state: PathState| Stake {
            is_folder: used.tree.is_some(),
            in_tree: used.tree.is_some(),
            ..Stake::file(file, if state > PathState::Uncommitted { self.unless_temporary(file, state) } else { state })
        };
        let mut stakes = match (&used.resolved, used.tree.as_deref()) {
            (None, _) => vec![whole(&spelling, PathState::Unknown)],
            (Some(file), _) if let Some(state) = self.disk.assumed_state(used.access) => vec![whole(file, state)],
            (Some(file), Some(search)) if search.hollow => vec![whole(file, PathState::Unknown)],
            (Some(file), Some(search)) => match file.strip_suffix("/*").filter(|_| used.glob) {
                Some(folder) => self.tree(folder, Selection::Search(search, true)),
                None => self.tree(file, Selection::Search(search, false)),
            },
            (Some(file), None) => vec![self.entry(file)],
        };
        let file = used.resolved.as_ref().unwrap_or(&spelling);
        if stakes.is_empty() || (used.access == Access::Write && used.tree.is_some()) {
            stakes.push(whole(file, PathState::Absent));
        }
        for stake in &mut stakes {
            stake.state = match stake.state {
                PathState::Absent | PathState::Committed if change.after_git => PathState::Unknown,
                PathState::Committed if change.was_written => PathState::Unknown,
                other => other,
            };
        }
        for source in &change.moved_in {
            let moved = source.as_ref().map(|source| self.tree(source, Selection::Search(&Search::default(), false)));
            let moved = moved.unwrap_or_else(|| vec![whole(file, PathState::Unknown)]);
            let in_tree = used.tree.is_some() && (self.disk.kind(file) == Some(FileKind::Folder) || change.was_written);
            stakes.extend(moved.into_iter().map(|stake| Stake { in_tree: stake.in_tree || in_tree, ..stake }));
        }
        stakes
    }

    /// What a git command throws away. Never empty. The path is empty where none can be named.
    pub fn of_discard(&self, discard: &Discard) -> Vec<Stake> {
        let found = match discard {
            Discard::Nothing => Some(Vec::new()),
            Discard::Unknown => None,
            Discard::Files(files) => self.discarded(files),
        };
        let unknown = || self.disk.assumed_state(Access::Delete).unwrap_or(PathState::Unknown);
        match found {
            None => vec![Stake::folder("", unknown())],
            Some(stakes) if stakes.is_empty() => vec![Stake::file("", PathState::Committed)],
            Some(stakes) => stakes,
        }
    }

    fn discarded(&self, files: &DiscardedFiles) -> Option<Vec<Stake>> {
        let repository = self.disk.repository(&files.folder).filter(Repository::has_index)?;
        let pathspecs = Pathspecs::new(&files.pathspecs, &files.folder, &repository.layout.top)?;
        let is_named = |file: &str| repository.relative(file).is_some_and(|name| pathspecs.matches(name));
        let revision = match &files.kind {
            DiscardKind::ToIndex => None,
            DiscardKind::ToRevision(revision) => Some(revision.as_str()),
            &DiscardKind::Clean { untracked, ignored } => {
                let selection = Selection::Clean { untracked, ignored };
                let roots = pathspecs.roots().into_iter();
                let all = roots.flat_map(|root| self.tree(&repository.absolute(root), selection));
                // A pathspec may name something inside a folder that was not looked into.
                let taken = all.filter(|stake| stake.is_folder || is_named(&stake.path));
                return Some(taken.map(|stake| Stake { in_tree: false, ..stake }).collect());
            }
        };
        if repository.config()?.boolean("submodule.recurse") == Some(true) && repository.is_tracked(".gitmodules")? {
            return None;
        }
        let mut stakes = Vec::new();
        for name in repository.overwritten(revision, &pathspecs)? {
            let file = repository.absolute(&name);
            stakes.push(match self.disk.uncounted(|| self.disk.kind(&file)) {
                _ if revision.is_some() && repository.is_staged(&name)? => Stake::file(&file, PathState::Changed),
                None => Stake::file(&file, PathState::Absent),
                // Git removes a folder that stands in a file's place.
                Some(FileKind::Folder) => Stake::folder(&file, PathState::Unknown),
                Some(_) => Stake::file(&file, self.classify(&file, git_state(Some(&repository), &file))),
            });
        }
        let is_tracked = |file: &str| repository.relative(file).and_then(|name| repository.is_tracked(name));
        let edited = files.written.iter().filter(|file| is_named(file) && is_tracked(file) == Some(true));
        stakes.extend(edited.map(|file| Stake::file(file, PathState::Changed)));
        Some(stakes)
    }

    /// Whether a resolved path is a disposable folder, or lies in one.
    pub fn is_in_disposable(&self, file: &str) -> bool {
        let repository = self.disk.repository_around(file);
        let is_top = |folder: &str| {
            repository.as_ref().is_some_and(|own| own.layout.top == folder)
                || self.kept_folders().any(|kept| path::beneath(kept, folder).is_some())
        };
        let folders = path::ancestors(file).take_while(|folder| !is_top(folder));
        let mut folders = folders.filter(|folder| self.disk.kind(folder) == Some(FileKind::Folder));
        folders.any(|folder| is_disposable(repository.as_ref(), folder, |name| self.disk.holds(folder, name)))
    }

    /// Whether a path lies in temp. A project or a home folder there is not temporary.
    pub fn is_temporary(&self, file: &str) -> bool {
        let mut temps = self.workspace.spellings(Placeholder::Tmp, self.disk);
        temps.any(|temp| {
            let is_kept = |kept: &String| {
                path::beneath(kept, temp).is_some_and(|rest| !rest.is_empty()) && path::beneath(file, kept).is_some()
            };
            path::beneath(file, temp).is_some() && !self.kept_folders().any(is_kept)
        })
    }

    fn kept_folders(&self) -> impl Iterator<Item = &String> {
        [Placeholder::Project, Placeholder::Home].into_iter().flat_map(|own| self.workspace.spellings(own, self.disk))
    }

    fn unless_temporary(&self, file: &str, state: PathState) -> PathState {
        match state {
            _ if !self.is_temporary(file) => state,
            PathState::Created => PathState::Disposable,
            _ => PathState::Temporary,
        }
    }

    /// A path by itself, without what lies beneath it.
    fn entry(&self, file: &str) -> Stake {
        let Some(kind) = self.disk.kind(file) else { return Stake::file(file, PathState::Absent) };
        if kind == FileKind::Special {
            return Stake::file(file, PathState::Unknown);
        }
        let repository = self.disk.repository_around(file);
        let is_tracked = |own: &Repository| own.relative(file).and_then(|name| own.is_tracked(name)) == Some(true);
        let state = match kind {
            _ if self.is_in_disposable(file) => PathState::Disposable,
            FileKind::Folder if repository.as_ref().is_some_and(is_tracked) => PathState::Committed,
            FileKind::Folder if is_empty(self.disk, file) => PathState::Disposable,
            _ => self.classify(file, git_state(repository.as_ref(), file)),
        };
        Stake::file(file, state)
    }

    fn classify(&self, file: &str, in_git: FileState) -> PathState {
        let state = match in_git {
            FileState::Unchanged(_) => return PathState::Committed,
            FileState::Untracked | FileState::Ignored if self.was_created(file) => PathState::Created,
            FileState::Changed | FileState::Untracked => PathState::Changed,
            FileState::Ignored => PathState::Ignored,
        };
        self.unless_temporary(file, state)
    }

    fn was_created(&self, file: &str) -> bool {
        let read = || {
            let list = self.workspace.dirs.created.as_ref();
            let list = list.and_then(|list| self.disk.read(list, limits::CREATED_BYTES).ok()).unwrap_or_default();
            list.split('\0').map(String::from).collect()
        };
        self.created.get_or_init(read).contains(file)
    }

    /// A disposable folder, and if it goes whole the clones in it. Build tools make some, and people work in others.
    fn disposable(&self, root: &str, whole: bool) -> Vec<Stake> {
        let mut stakes = vec![Stake { in_tree: whole, ..Stake::folder(root, PathState::Disposable) }];
        let mut waiting = VecDeque::from_iter(whole.then(|| (root.to_owned(), 0)));
        while self.searched.get() < CLONE_FOLDERS
            && let Some((folder, depth)) = waiting.pop_front()
        {
            self.searched.set(self.searched.get() + 1);
            let git = path::join(&folder, ".git");
            if self.disk.uncounted(|| self.disk.kind(&git)).is_some() {
                let state = if self.holds_work(&folder) { PathState::Changed } else { PathState::Ignored };
                stakes.push(Stake { in_tree: true, ..Stake::folder(&git, self.unless_temporary(&git, state)) });
            } else if depth < CLONE_DEPTH {
                let listing = self.disk.list_in_walk(&folder).unwrap_or_default();
                let folders = listing.entries.iter().filter(|(_, kind)| *kind == FileKind::Folder);
                waiting.extend(folders.map(|(name, _)| (path::join(&folder, name), depth + 1)));
            }
        }
        stakes
    }

    /// Whether somebody has committed in a clone, or edited its files.
    fn holds_work(&self, top: &str) -> bool {
        self.disk.uncounted(|| {
            self.disk.repository(top).filter(|clone| clone.layout.top == top).is_some_and(|clone| {
                self.disk.holds(&clone.layout.git_folder, "COMMIT_EDITMSG")
                    || clone.changed(|_| true).is_some_and(|files| !files.is_empty())
            })
        })
    }

    fn tree(&self, root: &str, selection: Selection) -> Vec<Stake> {
        if self.disk.kind(root) != Some(FileKind::Folder) {
            let is_wanted = match selection {
                Selection::Search(..) => true,
                Selection::Clean { .. } => selection.takes(git_state(self.disk.repository_around(root).as_ref(), root)),
            };
            return Vec::from_iter(is_wanted.then(|| self.entry(root)));
        }
        if self.is_in_disposable(root) {
            let stakes = self.disposable(root, selection.takes_whole(path::base_name(root))).into_iter();
            return stakes.map(|stake| Stake { in_tree: true, ..stake }).collect();
        }
        let start = Instant::now();
        let mut stakes = Vec::new();
        let whole = selection.takes_whole(path::base_name(root));
        let mut waiting = vec![(root.to_owned(), self.disk.repository(root).map(|own| own.layout.clone()), whole)];
        while let Some((folder, layout, whole)) = waiting.pop() {
            let is_late = self.time.get() + start.elapsed() > limits::STAKE_TIME;
            let listing = (!is_late).then(|| self.disk.list_in_walk(&folder)).flatten().unwrap_or_default();
            let has = |wanted: &str| listing.entries.iter().any(|(name, _)| name == wanted);
            let outer = layout.map(|layout| self.disk.git.open(layout));
            if folder != root && is_disposable(outer.as_ref(), &folder, has) {
                stakes.extend(self.disposable(&folder, whole));
                continue;
            }
            if !listing.complete {
                // What cannot be seen may be anybody's work, unless git ignores it all.
                let is_ignored = git_state(outer.as_ref(), &folder) == FileState::Ignored;
                let state = if is_ignored { PathState::Ignored } else { PathState::Changed };
                stakes.push(Stake { in_tree: whole, ..Stake::folder(&folder, self.unless_temporary(&folder, state)) });
            }
            let is_nested = has(".git") && outer.as_ref().is_none_or(|own| own.layout.top != folder);
            if is_nested && matches!(selection, Selection::Clean { .. }) {
                let in_git = git_state(outer.as_ref(), &folder);
                stakes.extend(selection.takes(in_git).then(|| Stake::folder(&folder, PathState::Changed)));
                continue;
            }
            let repository = if is_nested { self.disk.uncounted(|| self.disk.repository(&folder)) } else { outer };
            for (name, kind) in &listing.entries {
                let file = path::join(&folder, name);
                let is_folder = *kind == FileKind::Folder;
                if selection.skips(repository.as_ref(), &file, is_folder, folder == root, whole) {
                    continue;
                }
                let is_taken = whole || selection.takes_whole(name);
                let stake = match (kind, selection) {
                    // Its commits may exist nowhere else.
                    (FileKind::Folder, _) if name == ".git" && is_taken => {
                        Stake::folder(&file, self.classify(&file, FileState::Changed))
                    }
                    (FileKind::Folder, _) => {
                        waiting.push((file, repository.as_ref().map(|own| own.layout.clone()), is_taken));
                        continue;
                    }
                    (FileKind::Link, Selection::Search(search, _)) if search.follows_links => {
                        Stake::file(&file, PathState::Unknown)
                    }
                    _ if !is_taken => continue,
                    _ => match git_state(repository.as_ref(), &file) {
                        in_git if selection.takes(in_git) => Stake::file(&file, self.classify(&file, in_git)),
                        _ => continue,
                    },
                };
                stakes.push(Stake { in_tree: whole || is_folder, ..stake });
            }
        }
        self.time.set(self.time.get() + start.elapsed());
        if stakes.is_empty() && whole {
            stakes.push(Stake { in_tree: true, ..Stake::folder(root, PathState::Disposable) });
        }
        stakes
    }
}

impl Selection<'_> {
    /// Whether an entry of this name is taken with all beneath it.
    fn takes_whole(self, name: &str) -> bool {
        match self {
            Self::Search(search, _) => search.include.is_empty() || search.includes(name),
            Self::Clean { .. } => true,
        }
    }

    fn takes(self, in_git: FileState) -> bool {
        match (self, in_git) {
            (Self::Search(..), _) => true,
            (Self::Clean { untracked, .. }, FileState::Untracked) => untracked,
            (Self::Clean { ignored, .. }, FileState::Ignored) => ignored,
            (Self::Clean { .. }, FileState::Unchanged(_) | FileState::Changed) => false,
        }
    }

    /// Whether an entry need not be looked at. `whole`: its folder is taken whole.
    fn skips(self, repository: Option<&Repository>, file: &str, is_folder: bool, at_top: bool, whole: bool) -> bool {
        let name = path::base_name(file);
        match self {
            Self::Search(search, skips_hidden) => {
                (skips_hidden && at_top && name.starts_with('.'))
                    || (!whole && !search.includes(name) && search.leaves_out(name, is_folder, at_top))
            }
            Self::Clean { ignored, .. } => {
                let inside = repository.and_then(|own| Some((own, own.relative(file)?)));
                name == ".git"
                    || inside.is_some_and(|(own, name)| match is_folder {
                        true => !ignored && own.is_ignored(name, true) == Some(true),
                        false => own.is_tracked(name) == Some(true),
                    })
            }
        }
    }
}

/// What git cannot read counts as untracked, and git's own files as ignored.
fn git_state(repository: Option<&Repository>, file: &str) -> FileState {
    if path::parts(file).any(|part| part == ".git") {
        return FileState::Ignored;
    }
    repository.and_then(|own| own.state_since_commit(own.relative(file)?)).unwrap_or(FileState::Untracked)
}

fn is_empty(disk: &BudgetedDisk, folder: &str) -> bool {
    let listing = disk.list(folder, 1);
    listing.complete && listing.entries.is_empty()
}
