//! The folders that paths are judged against: home, temp, and the project with its repository and worktrees.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::disk::BudgetedDisk;
use crate::git::{Layout, LinkedWorktree, Lookup, Repository};
use crate::model::{BaseDirs, FileKind, path};

pub struct Workspace {
    pub dirs: BaseDirs,
    /// Further folders that the policy counts as the project.
    roots: Vec<String>,
    own: OnceCell<OwnFolders>,
    /// There may be hundreds.
    linked: OnceCell<Vec<Counterpart>>,
    spellings: [OnceCell<Vec<String>>; 6],
}

/// The part of `{project}` that takes only a few look-ups to find.
struct OwnFolders {
    /// Resolved: the project, the policy's roots, and the project's counterpart in the main worktree.
    folders: Vec<String>,
    /// The project's repository, if the project lies in one of its worktrees.
    repository: Option<Layout>,
}

/// The folder that stands for the project in another linked worktree.
pub struct Counterpart {
    pub folder: String,
    pub worktree: LinkedWorktree,
}

/// What a path pattern can start with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placeholder {
    Root,
    Home,
    Project,
    Tmp,
    Own,
    Policy,
}

impl Workspace {
    pub fn new(dirs: BaseDirs, roots: Vec<String>) -> Self {
        Self { dirs, roots, own: OnceCell::new(), linked: OnceCell::new(), spellings: Default::default() }
    }

    /// Each path that a start stands for, as given and as resolved.
    pub fn spellings<'w>(&'w self, start: Placeholder, disk: &BudgetedDisk) -> impl Iterator<Item = &'w String> {
        let linked = (start == Placeholder::Project).then(|| self.linked_worktrees(disk, |_| true));
        self.own_spellings(start, disk).iter().chain(linked.into_iter().flatten())
    }

    /// The same without the other linked worktrees.
    pub fn own_spellings(&self, start: Placeholder, disk: &BudgetedDisk) -> &[String] {
        let find = || {
            let given: Vec<&str> = match start {
                Placeholder::Root => vec!["/"],
                Placeholder::Home => vec![&self.dirs.home],
                Placeholder::Project => self.roots().chain(self.own(disk).folders.iter().map(String::as_str)).collect(),
                Placeholder::Tmp => BaseDirs::SYSTEM_TMP.into_iter().chain(self.dirs.tmpdir.as_deref()).collect(),
                Placeholder::Own => self.dirs.own.iter().map(String::as_str).collect(),
                Placeholder::Policy => self.dirs.policy_files.iter().map(String::as_str).collect(),
            };
            let spellings = given.into_iter().flat_map(|path| [Some(path::normalize(path)), disk.resolve(path)]);
            Vec::from_iter(spellings.flatten().collect::<BTreeSet<_>>())
        };
        self.spellings.get(start as usize).map_or(&[], |kept| kept.get_or_init(find))
    }

    /// The project and the policy's roots, as given.
    pub fn roots(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.dirs.project).chain(&self.roots).map(String::as_str)
    }

    fn own(&self, disk: &BudgetedDisk) -> &OwnFolders {
        self.own.get_or_init(|| {
            let mut folders: Vec<_> = self.roots().filter_map(|root| disk.resolve(root)).collect();
            let is_worktree = |own: &Layout| own.main_top() == Some(&own.top) || own.is_linked_worktree(disk);
            let repository = folders.first().and_then(|project| Layout::at(disk, project)).filter(is_worktree);
            let main = repository.as_ref().zip(folders.first());
            folders.extend(main.and_then(|(own, project)| counterpart(own, project, own.main_top()?)));
            OwnFolders { folders, repository }
        })
    }

    /// The project's counterpart in each other linked worktree, if it is `wanted`. It looks at the disk only once it
    /// is asked for an item, and only into the wanted worktrees.
    pub fn linked_worktrees<'w>(
        &'w self,
        disk: &BudgetedDisk,
        wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = &'w String> {
        let all = std::iter::once_with(move || self.counterparts(disk)).flatten();
        all.filter(move |other| wanted(&other.folder) && other.worktree.is_real(disk)).map(|other| &other.folder)
    }

    /// Those of all the worktrees that the repository lists, whether or not they are real.
    pub fn counterparts(&self, disk: &BudgetedDisk) -> &[Counterpart] {
        self.linked.get_or_init(|| {
            let OwnFolders { folders, repository } = self.own(disk);
            let Some((own, project)) = repository.as_ref().zip(folders.first()) else { return Vec::new() };
            own.linked_worktrees(disk)
                .filter_map(|worktree| {
                    Some(Counterpart { folder: counterpart(own, project, &worktree.top)?, worktree })
                })
                .collect()
        })
    }

    /// Every folder that counts as `{project}`, resolved.
    pub fn projects<'w>(&'w self, disk: &BudgetedDisk) -> impl Iterator<Item = &'w String> {
        self.own(disk).folders.iter().chain(self.linked_worktrees(disk, |_| true))
    }

    /// False if `file` lies in none of the other linked worktrees, which takes no listing of them.
    pub fn may_be_in_linked_worktree(&self, disk: &BudgetedDisk, file: &str) -> bool {
        let Some(own) = &self.own(disk).repository else { return false };
        let is_other_top =
            |folder: &str| folder != own.top && Some(folder) != own.main_top() && disk.holds(folder, ".git");
        disk.holds(&own.common, "worktrees") && path::ancestors(file).any(is_other_top)
    }

    /// The rest of a resolved path, if it lies in one of the [`projects`](Self::projects).
    pub fn in_project<'p>(&self, disk: &BudgetedDisk, file: &'p str) -> Option<&'p str> {
        let rest = |project: &str| path::beneath(file, project);
        let in_own = self.own(disk).folders.iter().find_map(|project| rest(project));
        if in_own.is_some() || !self.may_be_in_linked_worktree(disk, file) {
            return in_own;
        }
        rest(self.linked_worktrees(disk, |project| rest(project).is_some()).next()?)
    }

    /// Whether git, started in a resolved folder, would work on the project's own repository.
    pub fn owns_repository(&self, disk: &BudgetedDisk, folder: &str) -> bool {
        if disk.resolve(&self.dirs.project).is_some_and(|project| project == folder) {
            return true;
        }
        let Some(found) = Layout::at(disk, folder) else { return self.in_project(disk, folder).is_some() };
        self.projects(disk).filter_map(|project| Layout::at(disk, project)).any(|own| found.is_part_of(&own))
    }
}

/// The folder in the worktree `top` that stands where `project` does in its own. `None` for its own.
fn counterpart(own: &Layout, project: &str, top: &str) -> Option<String> {
    let within = path::beneath(project, &own.top).unwrap_or_default();
    (top != own.top).then(|| path::normalize(&path::join(top, within)))
}

impl<'a> BudgetedDisk<'a> {
    /// The repository that git finds from a resolved folder. Nothing in it is read yet.
    pub fn repository(&self, folder: &str) -> Option<Repository<'a>> {
        Some(self.git.open(Layout::at(self, folder)?))
    }

    /// The repository that a path is an entry of, which for the top of another is the outer one.
    pub fn repository_around(&self, file: &str) -> Option<Repository<'a>> {
        self.repository(path::parent(file)?)
    }
}

impl Lookup for BudgetedDisk<'_> {
    fn kind(&self, path: &str) -> Option<FileKind> {
        BudgetedDisk::kind(self, path)
    }

    fn resolve(&self, path: &str) -> Option<String> {
        BudgetedDisk::resolve(self, path)
    }

    fn text(&self, path: &str, limit: usize) -> Option<String> {
        self.read(path, limit).ok()
    }

    fn names(&self, folder: &str, limit: usize) -> Vec<String> {
        self.list(folder, limit).entries.iter().map(|(name, _)| name.clone()).collect()
    }
}
