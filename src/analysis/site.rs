//! The folders that give a call its bearings: home, temp, and the project with its repository and worktrees.

use std::cell::OnceCell;

use super::Probe;
use crate::git::{Layout, Lookup, Repository};
use crate::model::{Kind, Places, path};

pub struct Site {
    pub places: Places,
    /// Further folders that the policy counts as the project.
    roots: Vec<String>,
    projects: OnceCell<Vec<String>>,
    spellings: [OnceCell<Vec<String>>; 6],
}

/// What a path pattern can start with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Root,
    Home,
    Project,
    Tmp,
    Own,
    Policy,
}

impl Site {
    pub fn new(places: Places, roots: Vec<String>) -> Self {
        Self { places, roots, projects: OnceCell::new(), spellings: Default::default() }
    }

    /// Each path that a start stands for, as given and as resolved.
    pub fn spellings(&self, start: Start, probe: &Probe) -> &[String] {
        let find = || {
            let given: Vec<&str> = match start {
                Start::Root => vec!["/"],
                Start::Home => vec![&self.places.home],
                Start::Project => self.roots().chain(self.projects(probe).iter().map(String::as_str)).collect(),
                Start::Tmp => Places::SYSTEM_TMP.into_iter().chain(self.places.tmpdir.as_deref()).collect(),
                Start::Own => self.places.own.iter().map(String::as_str).collect(),
                Start::Policy => self.places.policy_files.iter().map(String::as_str).collect(),
            };
            let mut all: Vec<_> = given
                .into_iter()
                .flat_map(|path| [Some(path::normalize(path)), probe.resolve(path)])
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
        std::iter::once(&self.places.project).chain(&self.roots).map(String::as_str)
    }

    /// Every folder that counts as `{project}`, resolved.
    pub fn projects(&self, probe: &Probe) -> &[String] {
        self.projects.get_or_init(|| {
            let mut projects: Vec<_> = self.roots().filter_map(|root| probe.resolve(root)).collect();
            let own = projects.first().and_then(|project| Some((project, Layout::at(probe, project)?)));
            let trees = own.map(|(project, repository)| repository.worktrees(probe, project)).unwrap_or_default();
            projects.extend(trees);
            projects
        })
    }

    /// Whether git, started in a resolved folder, would work on the project's own repository.
    pub fn owns_repository(&self, probe: &Probe, folder: &str) -> bool {
        if probe.resolve(&self.places.project).is_some_and(|project| project == folder) {
            return true;
        }
        let projects = self.projects(probe);
        let Some(found) = Layout::at(probe, folder) else {
            return projects.iter().any(|project| path::beneath(folder, project).is_some());
        };
        projects.iter().filter_map(|project| Layout::at(probe, project)).any(|own| found.is_part_of(&own))
    }
}

impl<'a> Probe<'a> {
    /// The repository that git finds from a resolved folder. Nothing in it is read yet.
    pub fn repository(&self, folder: &str) -> Option<Repository<'a>> {
        Some(self.git.open(Layout::at(self, folder)?))
    }
}

impl Lookup for Probe<'_> {
    fn kind(&self, path: &str) -> Option<Kind> {
        Probe::kind(self, path)
    }

    fn resolve(&self, path: &str) -> Option<String> {
        Probe::resolve(self, path)
    }

    fn text(&self, path: &str, limit: usize) -> Option<String> {
        self.read(path, limit).ok()
    }

    fn names(&self, folder: &str, limit: usize) -> Vec<String> {
        self.list(folder, limit).entries.iter().map(|(name, _)| name.clone()).collect()
    }
}
