//! What the user has trusted: each project's digest in trust.json, and a copy of each such version under trusted/.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::git::Layout;
use crate::model::{Disk, Unreadable, path};
use crate::state::disk::{RealDisk, io_error, real_path};
use crate::state::sources::{Digest, Snapshot};
use crate::state::{Machine, private};

const VERSION: u32 = 1;
const MAX_BYTES: usize = 16 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Store {
    version: u32,
    /// What the user trusted, by [`Checkout::folder`].
    projects: BTreeMap<String, Digest>,
    /// The version that was last copied for each folder. One that the managed policy trusts is not in `projects`.
    #[serde(default)]
    copies: BTreeMap<String, Copied>,
}

#[derive(Serialize, Deserialize)]
struct Copied {
    digest: Digest,
    repository: String,
}

#[derive(Serialize, Deserialize)]
struct CopyFile<S> {
    version: u32,
    policy: S,
}

/// A folder that has a project policy.
pub struct Checkout {
    /// With links followed.
    pub folder: String,
    /// The same for the folder's counterparts in all worktrees: the one in the main worktree, if there is one.
    pub repository: String,
}

impl Checkout {
    pub fn of(project: &str) -> Self {
        let folder = real_path(project).unwrap_or_else(|| project.into());
        let linked = Layout::at(&RealDisk, &folder).filter(|layout| layout.is_linked_worktree(&RealDisk));
        let shared = linked.and_then(|Layout { top, common, .. }| {
            let within = path::beneath(&folder, &top)?;
            Some(match common.strip_suffix("/.git") {
                Some(main) => path::normalize(&path::join(main, within)),
                None => format!("bare:{common}/{within}"),
            })
        });
        Self { repository: shared.unwrap_or_else(|| folder.clone()), folder }
    }
}

impl Store {
    pub fn file(machine: &Machine) -> String {
        path::join(&machine.state, "trust.json")
    }

    pub fn read(machine: &Machine) -> io::Result<Self> {
        let store: Self = match RealDisk.read(&Self::file(machine), MAX_BYTES) {
            Ok(text) => serde_json::from_str(&text)?,
            Err(Unreadable::Missing) => return Ok(Self { version: VERSION, ..Self::default() }),
            Err(cause) => return Err(io_error(cause)),
        };
        if store.version != VERSION {
            return Err(io::Error::other(format!("its format is version {}, not {VERSION}", store.version)));
        }
        Ok(store)
    }

    /// Changes the record under a lock, and removes the copies that it no longer names.
    pub fn update<T>(machine: &Machine, change: impl FnOnce(&mut Self) -> io::Result<T>) -> io::Result<T> {
        machine.create_state()?;
        let _lock = private::lock(machine.state.as_ref())?;
        let mut store = Self::read(machine)?;
        let result = change(&mut store)?;
        private::write(Self::file(machine).as_ref(), &store)?;
        let digests = store.projects.values().chain(store.copies.values().map(|copied| &copied.digest));
        let named: Vec<_> = digests.map(|digest| copy_file(machine, digest)).collect();
        let files = private::entries(&copies(machine)).unwrap_or_default();
        files.iter().filter(|file| !named.contains(file)).for_each(|file| _ = fs::remove_file(file));
        Ok(result)
    }

    pub fn is_empty(&self) -> bool {
        self.projects.is_empty() && self.copies.is_empty()
    }

    /// Whether this version is trusted and copied for this very folder, which takes no look at its repository.
    pub fn has(&self, project: &str, digest: &Digest) -> bool {
        let has = |folder: &str| {
            self.projects.get(folder) == Some(digest)
                && self.copies.get(folder).is_some_and(|copied| copied.digest == *digest)
        };
        real_path(project).is_some_and(|folder| has(&folder))
    }

    /// The versions that are trusted in any worktree. One of `managed` is among them once it has been seen there.
    pub fn versions(&self, checkout: &Checkout, managed: &[Digest]) -> Vec<&Digest> {
        let shared = self.shared(checkout).filter(|(folder, copied)| {
            self.projects.get(*folder) == Some(&copied.digest) || managed.contains(&copied.digest)
        });
        let own = [&checkout.folder, &checkout.repository].into_iter().filter_map(|folder| self.projects.get(folder));
        let mut versions: Vec<_> = own.chain(shared.map(|(_, copied)| &copied.digest)).collect();
        versions.dedup();
        versions
    }

    pub fn has_copy(&self, checkout: &Checkout, digest: &Digest) -> bool {
        self.shared(checkout).any(|(_, copied)| copied.digest == *digest)
    }

    fn shared<'a>(&'a self, checkout: &Checkout) -> impl Iterator<Item = (&'a String, &'a Copied)> {
        self.copies.iter().filter(|(_, copied)| copied.repository == checkout.repository)
    }

    pub fn copy(&mut self, machine: &Machine, checkout: &Checkout, policy: &Snapshot) -> io::Result<()> {
        let digest = policy.digest();
        private::create_folder(&copies(machine))?;
        private::write(&copy_file(machine, &digest), &CopyFile { version: VERSION, policy })?;
        self.copies.insert(checkout.folder.clone(), Copied { digest, repository: checkout.repository.clone() });
        Ok(())
    }

    /// Trusts this version, in place of the folder's last one and those of worktrees that are gone.
    pub fn pin(&mut self, machine: &Machine, checkout: &Checkout, policy: &Snapshot) -> io::Result<()> {
        self.forget(checkout, |folder| !Path::new(folder).exists());
        self.projects.insert(checkout.folder.clone(), policy.digest());
        self.copy(machine, checkout, policy)
    }

    /// Ends the trust of each of the repository's folders that `is_meant`, and says whether one had any.
    pub fn forget(&mut self, checkout: &Checkout, is_meant: impl Fn(&str) -> bool) -> bool {
        let others = self.shared(checkout).map(|(folder, _)| folder);
        let folders: Vec<_> = others.chain([&checkout.folder, &checkout.repository]).cloned().collect();
        let before = self.projects.len();
        for folder in folders.iter().filter(|folder| is_meant(folder)) {
            self.projects.remove(folder);
            self.copies.remove(folder);
        }
        self.projects.len() < before
    }
}

/// The copy of a trusted version, unless it is missing or no longer what was trusted.
pub fn read_copy(machine: &Machine, digest: &Digest) -> Option<Snapshot> {
    let CopyFile::<Snapshot> { version, policy } = private::read(&copy_file(machine, digest)).ok()?;
    (version == VERSION && policy.digest() == *digest).then_some(policy)
}

fn copies(machine: &Machine) -> PathBuf {
    Path::new(&machine.state).join("trusted")
}

fn copy_file(machine: &Machine, digest: &Digest) -> PathBuf {
    copies(machine).join(private::file_name(&digest.0) + ".json")
}
