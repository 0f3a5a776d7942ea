//! The folders that paths are judged against: home, temp, and the project with its repository and worktrees.

use std::cell::OnceCell;

use super::disk::BudgetedDisk;
use crate::git::{Layout, Lookup, Repository};
use crate::model::{BaseDirs, FileKind, path};

pub struct Workspace {
    pub dirs: BaseDirs,
    /// Further folders that the policy counts as the project.
    roots: Vec<String>,
    projects: OnceCell<Vec<String>>,
    spellings: [OnceCell<Vec<String>>; 6],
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
        Self { dirs, roots, projects: OnceCell::new(), spellings: Default::default() }
    }

    /// Each path that a start stands for, as given and as resolved.
    pub fn spellings(&self, start: Placeholder, disk: &BudgetedDisk) -> &[String] {
        let find = || {
            let given: Vec<&str> = match start {
                Placeholder::Root => vec!["/"],
                Placeholder::Home => vec![&self.dirs.home],
                Placeholder::Project => self.roots().chain(self.projects(disk).iter().map(String::as_str)).collect(),
                Placeholder::Tmp => BaseDirs::SYSTEM_TMP.into_iter().chain(self.dirs.tmpdir.as_deref()).collect(),
                Placeholder::Own => self.dirs.own.iter().map(String::as_str).collect(),
                Placeholder::Policy => self.dirs.policy_files.iter().map(String::as_str).collect(),
            };
            let mut all: Vec<_> = given
                .into_iter()
                .flat_map(|path| [Some(path::normalize(path)), disk.resolve(path)])
                .flatten()
                .collect();
            all.sort();
            all.dedup();
            all
        };
        self.spellings.get(start as usize).map_or(&[], |kept| kept.get_or_init(find))
    }

    /// The project and the policy's roots, as given.
    pub fn roots(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.dirs.project).chain(&self.roots).map(String::as_str)
    }

    /// Every folder that counts as `{project}`, resolved.
    pub fn projects(&self, disk: &BudgetedDisk) -> &[String] {
        self.projects.get_or_init(|| {
            let mut projects: Vec<_> = self.roots().filter_map(|root| disk.resolve(root)).collect();
            let own = projects.first().and_then(|project| Some((project, Layout::at(disk, project)?)));
            let trees = own.map(|(project, repository)| repository.worktrees(disk, project)).unwrap_or_default();
            projects.extend(trees);
            projects
        })
    }

    /// The rest of a resolved path, if it lies in one of the [`projects`](Self::projects).
    pub fn in_project<'p>(&self, disk: &BudgetedDisk, file: &'p str) -> Option<&'p str> {
        self.projects(disk).iter().find_map(|project| path::beneath(file, project))
    }

    /// Whether git, started in a resolved folder, would work on the project's own repository.
    pub fn owns_repository(&self, disk: &BudgetedDisk, folder: &str) -> bool {
        if disk.resolve(&self.dirs.project).is_some_and(|project| project == folder) {
            return true;
        }
        let Some(found) = Layout::at(disk, folder) else { return self.in_project(disk, folder).is_some() };
        self.projects(disk).iter().filter_map(|project| Layout::at(disk, project)).any(|own| found.is_part_of(&own))
    }
}

impl<'a> BudgetedDisk<'a> {
    /// The repository that git finds from a resolved folder. Nothing in it is read yet.
    pub fn repository(&self, folder: &str) -> Option<Repository<'a>> {
        Some(self.git.open(Layout::at(self, folder)?))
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
