//! From a call's actions to what must be saved: the paths that it names, and a checkpoint for all that it does not.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::scope::{Reach, Root, Scope, Stake};
use super::{real, real_entry};
use crate::git::Layout;
use crate::model::{Access, Action, ActionKind, BaseDirs, Effect, PathUse, UnknownKind, tool};
use crate::programs::Catalog;
use crate::state::RealDisk;

/// Their files are the kernel's, and reading one may never end.
const NOT_ON_DISK: [&str; 3] = ["/dev", "/proc", "/sys"];
const SHARED_MEMORY: &str = "/dev/shm";

#[derive(Default)]
pub struct Targets {
    roots: Vec<Root>,
    /// Single files that the call writes.
    written: Vec<PathBuf>,
    moves: bool,
    /// It leaves a command running, as with `&`.
    pub in_background: bool,
    /// The folders in which unseen code runs. `None` for one that is not known.
    unseen_in: BTreeSet<Option<String>>,
    /// The folders in which git changes a repository.
    git_in: BTreeSet<String>,
}

impl Targets {
    /// Consults no disk unless the actions change a file.
    pub fn add(&mut self, actions: &[&Action]) {
        let (catalog, mut is_unsure) = (Catalog::default(), false);
        for action in actions {
            let owner = match action.owner.and_then(|owner| actions.get(owner)).map(|owner| &owner.kind) {
                Some(ActionKind::Run(run)) => Some(run),
                _ => None,
            };
            let cwd = || owner.and_then(|run| run.cwd.clone());
            match &action.kind {
                ActionKind::Tool { name, understood } if !understood && may_write(name) => {
                    _ = self.unseen_in.insert(None)
                }
                ActionKind::Run(run) if run.unexplained.is_some() && !run.help => {
                    _ = self.unseen_in.insert(run.cwd.clone())
                }
                ActionKind::Path(path) if matches!(path.access, Access::Write | Access::Move | Access::Delete) => {
                    self.path(path);
                    self.unseen_in.extend(path.resolved.is_none().then(cwd));
                }
                ActionKind::Effect { effect, place } => match effect {
                    Effect::GitLocal | Effect::GitRewrite | Effect::DiscardChanges => {
                        match place.clone().or_else(cwd) {
                            Some(folder) => self.git_in.insert(folder),
                            None => self.unseen_in.insert(None),
                        };
                    }
                    Effect::Query
                    | Effect::Network
                    | Effect::Environment
                    | Effect::Credentials
                    | Effect::SendEnvironment
                    | Effect::SkipHooks => {}
                    // Even `terraform apply` and `sqlite3 app.db 'drop table x'` rewrite a local file.
                    _ => _ = self.unseen_in.insert(cwd()),
                },
                // `cat "$f"` changes nothing whatever the word is, and `sed "$f"` may.
                ActionKind::Unknown(UnknownKind::Value, _)
                    if owner.is_none_or(|run| catalog.only_reads(&run.command)) =>
                {
                    is_unsure = true
                }
                ActionKind::Unknown(..) => _ = self.unseen_in.insert(cwd()),
                ActionKind::Tool { .. } | ActionKind::Run(_) | ActionKind::Path(_) | ActionKind::Host(_) => {}
            }
        }
        // The paths may not be quite the ones that were worked out.
        self.unseen_in.extend((is_unsure && !self.roots.is_empty()).then_some(None));
        self.in_background |=
            actions.iter().any(|action| matches!(&action.kind, ActionKind::Run(run) if run.in_background));
    }

    fn path(&mut self, path: &PathUse) {
        self.moves |= path.access == Access::Move;
        // What a glob matches now has actions of its own.
        if path.glob && path.access != Access::Write {
            return;
        }
        // `sed -i link` and `mv x link` replace the link, where `> link` writes to its target.
        let entry = path
            .written
            .known()
            .filter(|written| written.starts_with('/') && path.resolved.as_deref() != Some(written));
        let entry = entry.map(real_entry).filter(|entry| fs::symlink_metadata(entry).is_ok());
        let target = match &path.resolved {
            Some(resolved) => Some(PathBuf::from(resolved)),
            None => entry.as_ref().filter(|_| path.access == Access::Write).map(real),
        };
        let (reach, stake) = extent(path);
        let names = path.tree.iter().flat_map(|search| search.include.clone()).collect::<Vec<_>>();
        let is_on_disk =
            |path: &PathBuf| path.starts_with(SHARED_MEMORY) || !NOT_ON_DISK.iter().any(|top| path.starts_with(top));
        for found in target.into_iter().chain(entry).filter(is_on_disk) {
            self.written.extend((path.access == Access::Write && path.resolved.is_some()).then(|| found.clone()));
            self.roots.push(Root { path: found, reach, names: names.clone(), stake });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.roots.is_empty() && self.unseen_in.is_empty() && self.git_in.is_empty()
    }

    /// What the call would bring into being. With a move among its actions, that may be an old file under a new name.
    pub(super) fn created(&self) -> Vec<PathBuf> {
        let is_missing = |path: &&Path| fs::symlink_metadata(path).is_err();
        let written = self.written.iter().filter(|_| !self.moves);
        written.flat_map(|path| path.ancestors().take_while(is_missing)).map(Into::into).collect()
    }

    /// The named paths first.
    pub(super) fn scopes(&self, dirs: &BaseDirs) -> Vec<Scope> {
        let top = |folder: &str| Some(PathBuf::from(Layout::at(&RealDisk, real(folder).to_str()?)?.top));
        let project = real(&dirs.project);
        let mut folders: BTreeSet<_> = self.git_in.iter().filter_map(|folder| top(folder)).collect();
        if !self.unseen_in.is_empty() {
            // Code that runs in another repository, or in another worktree of this one, most likely changes that.
            let others = self.unseen_in.iter().flatten().filter_map(|folder| top(folder));
            folders.extend(others.filter(|other| !project.starts_with(other)).chain([project.clone()]));
        }
        let home = real(&dirs.home);
        let is_shared = |folder: &Path| home.starts_with(folder) || is_temp_root(folder, dirs);
        let is_covered = |folder: &&PathBuf| {
            let is_top = fs::symlink_metadata(folder.join(".git")).is_ok();
            !is_top && folders.iter().any(|other| other != *folder && folder.starts_with(other) && !is_shared(other))
        };
        let checkpoints = folders.iter().filter(|folder| !is_covered(folder)).map(|folder| {
            Scope::checkpoint(folder.clone(), if is_shared(folder) { Reach::Shared } else { Reach::Project })
        });
        // What lies around the files of `tar x -C /tmp` is other programs' business.
        let narrow = |root: &Root| match root.reach {
            Reach::Project if is_temp_root(&root.path, dirs) => Root { reach: Reach::Entry, ..root.clone() },
            Reach::Project if is_shared(&root.path) => Root { reach: Reach::Shared, ..root.clone() },
            // A repository that is moved here brings its `.git` along.
            Reach::Project if self.moves && !root.path.exists() => Root { reach: Reach::Everything, ..root.clone() },
            _ => root.clone(),
        };
        let named = (!self.roots.is_empty()).then(|| Scope::named(self.roots.iter().map(narrow).collect()));
        named.into_iter().chain(checkpoints).collect()
    }
}

/// Whether a tool whose input is not understood may change files. A subagent's own calls reach the hook.
fn may_write(name: &str) -> bool {
    name.starts_with(tool::MCP_PREFIX) || name == tool::POWERSHELL
}

fn extent(path: &PathUse) -> (Reach, Stake) {
    let Some(search) = &path.tree else {
        return (Reach::Entry, if path.replaces() { Stake::All } else { Stake::Kept });
    };
    let skips_some = search.narrowed
        || search.hollow
        || search.elective
        || search.skips_hidden
        || !(search.exclude.is_empty() && search.prune.is_empty() && search.ignore_files.is_empty());
    match (path.access, skips_some, search.include.is_empty()) {
        (Access::Delete, false, true) => (Reach::Everything, Stake::All),
        (Access::Delete, false, false) => (Reach::Files, Stake::All),
        (Access::Delete, true, _) => (Reach::Files, Stake::Some),
        (Access::Move, false, true) => (Reach::Everything, Stake::Kept),
        // Which files an archive or a formatter will replace is not known, as for a checkpoint.
        _ => (Reach::Project, Stake::Kept),
    }
}

fn temp_roots(dirs: &BaseDirs) -> impl Iterator<Item = PathBuf> {
    BaseDirs::SYSTEM_TMP.into_iter().chain(dirs.tmpdir.as_deref()).map(real)
}

fn is_temp_root(folder: &Path, dirs: &BaseDirs) -> bool {
    temp_roots(dirs).any(|temp| temp == folder)
}

/// Tells the paths in a temp folder. A project or a home that lies in one is not temporary.
pub(super) fn temporary(dirs: &BaseDirs) -> impl Fn(&Path) -> bool {
    let temps: Vec<_> = temp_roots(dirs).collect();
    let mut kept = vec![real(&dirs.project), real(&dirs.home)];
    kept.retain(|folder| temps.iter().any(|temp| folder.starts_with(temp) && folder != temp));
    move |path| temps.iter().any(|temp| path.starts_with(temp)) && !kept.iter().any(|folder| path.starts_with(folder))
}
