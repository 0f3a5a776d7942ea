//! From a call's actions to what must be saved: the paths that it names, and a checkpoint for all that it does not.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use super::indirect::{self, Indirect};
use super::nested::is_set_aside;
use super::node::Listing;
use super::scope::{Reach, Root, Scope, Stake};
use super::store::Store;
use super::{locks, real, real_entry};
use crate::git::Layout;
use crate::model::{Access, Action, ActionKind, BaseDirs, Effect, PathUse, Run, UnknownKind, Unlisted, tool};
use crate::programs::Catalog;
use crate::state::RealDisk;
use crate::text::glob;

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
    /// The repository that the session's own folder is set aside in. Unseen code may change that too.
    pub around: Option<PathBuf>,
    /// The folders in which unseen code runs. `None` for one that is not known.
    unseen_in: BTreeSet<Option<String>>,
    /// The folders in which git changes a repository.
    git_in: BTreeSet<String>,
    /// Paths beneath which it is not known what changes, like the folder of `rm ~/notes/$name`.
    unknown_beneath: BTreeSet<PathBuf>,
    /// What the actions so far take away.
    removed: BTreeSet<PathBuf>,
    indirect: Indirect,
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
                    self.path(path, owner.map(Box::as_ref));
                    self.unseen_in.extend(path.resolved.is_none().then(cwd));
                }
                ActionKind::Effect { effect, place } => match effect.broad() {
                    // Unless the call has just written a git hook.
                    Effect::GitLocal | Effect::RemoteChange | Effect::SystemChange | Effect::BroadKill
                        if owner.is_some_and(|run| run.keeps_files) =>
                    {
                        is_unsure = true
                    }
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

    fn path(&mut self, path: &PathUse, owner: Option<&Run>) {
        self.moves |= path.access == Access::Move;
        let written = path.written.known().filter(|written| written.starts_with('/')).map(Path::new);
        if path.resolved.is_none() && (written.is_none() || path.glob) {
            let spellings = path.change.detours.iter().map(String::as_str).chain([path.written.prefix()]);
            let folders = spellings.filter_map(|spelling| Some(glob::split_fixed(spelling).0.rsplit_once('/')?.0));
            folders.filter(|folder| folder.starts_with('/')).for_each(|folder| self.unknown_in(real(folder), path));
        }
        // What a glob matches now has actions of its own.
        if path.glob && path.access != Access::Write {
            return;
        }
        // `sed -i link` and `mv x link` replace the link, where `> link` writes to its target.
        let written = written.filter(|written| path.resolved.as_deref().map(Path::new) != Some(written));
        let entry = written.map(real_entry);
        let entry = entry.filter(|entry| path.resolved.is_none() || fs::symlink_metadata(entry).is_ok());
        let target = match &path.resolved {
            Some(resolved) => Some(PathBuf::from(resolved)),
            None => entry.as_ref().filter(|_| path.access == Access::Write).map(real),
        };
        if path.access == Access::Write {
            // After `mv a b`, `install x link-to-a` replaces the link instead of going through it.
            let links = written.iter().flat_map(|written| written.ancestors()).filter(|above| above.is_symlink());
            let links: Vec<_> = links.map(real_entry).filter(|link| is_on_disk(link)).collect();
            self.roots.extend(links.iter().map(|link| Root::new(link, Reach::Entry, Stake::Kept)));
            // `rm a; cp -r b a`: the disk does not show what kind of thing the path is by then.
            let places = target.iter().flat_map(|target| target.ancestors()).chain(links.iter().map(PathBuf::as_path));
            self.unknown_beneath.extend(places.filter(|place| self.removed.contains(*place)).map(Into::into));
        }
        let likely: Vec<_> = target.into_iter().chain(entry).collect();
        let detours = path.change.detours.iter().filter(|_| path.written.known().is_some()).map(PathBuf::from);
        let detours = detours.filter(|detour| !likely.contains(detour));
        for found in likely.iter().cloned().chain(detours).filter(|found| is_on_disk(found)) {
            let is_likely = likely.contains(&found);
            self.root(found, is_likely, path, owner);
        }
    }

    /// Notes the folder of a path whose own name is not known.
    fn unknown_in(&mut self, folder: PathBuf, path: &PathUse) {
        if path.access == Access::Write && is_on_disk(&folder) {
            // `find` may start at a file, which `mv {} {}.old` then renames.
            self.roots.extend(folder.is_file().then(|| beside(&folder)).flatten());
            // `mv links new; chmod +x new/*` reaches the targets of the links there.
            if path.glob {
                self.roots.push(Root::new(&folder, Reach::Project, Stake::Kept));
                self.indirect.written.insert(folder.clone());
            }
        }
        self.unknown_beneath.insert(folder);
    }

    /// Adds `found`, which is the action's path or a link to it. Unless it `is_likely`, nothing is asked for its sake.
    fn root(&mut self, found: PathBuf, is_likely: bool, path: &PathUse, owner: Option<&Run>) {
        let (search, (mut reach, stake)) = (path.tree.as_deref(), extent(path));
        let stake = if is_likely { stake } else { Stake::Kept };
        let unlisted = path.change.unlisted;
        self.unknown_beneath.extend(found.parent().filter(|_| unlisted == Some(Unlisted::Siblings)).map(Into::into));
        self.roots.extend(above(&found, path, owner));
        let Indirect { written, followed, with_git } = &mut self.indirect;
        if path.access == Access::Write {
            self.written.extend(path.resolved.is_some().then(|| found.clone()));
            written.insert(found.clone());
            // What earlier calls did in a folder cannot be seen once it is locked. `mv -b` puts a folder in a file's place.
            let needs_tree =
                |there: fs::Metadata| if there.is_dir() { owner.is_some_and(locks::may_lock) } else { self.moves };
            if reach == Reach::Entry && fs::symlink_metadata(&found).is_ok_and(needs_tree) {
                reach = Reach::Project;
            }
        } else if reach == Reach::Entry || !found.is_dir() {
            self.removed.insert(found.clone());
        }
        let follows = search.is_some_and(|search| search.follows_links) || unlisted == Some(Unlisted::BehindLinks);
        followed.extend(follows.then(|| found.clone()));
        with_git.extend((reach != Reach::Everything && reaches_git(path, owner)).then(|| found.clone()));
        if owner.is_some_and(|run| run.writes_beside) {
            self.roots.extend(beside(&found));
            self.roots.extend(search.map(|_| Root::new(&found, Reach::Project, Stake::Kept)));
        }
        let names = search.map(|search| search.include.clone()).unwrap_or_default();
        self.roots.push(Root { path: found, reach, names, stake });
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
        // `git clean -x` in such a project takes its files, which the repository's checkpoint may not hold.
        let is_inside = folders.iter().any(|top| project.starts_with(top) && project != *top);
        folders.extend((is_inside && is_set_aside(dirs, &project)).then(|| project.clone()));
        if !self.unseen_in.is_empty() {
            // Code that runs in another repository, or in another worktree of this one, most likely changes that.
            let others = self.unseen_in.iter().flatten().filter_map(|folder| top(folder));
            folders.extend(
                others.filter(|other| !project.starts_with(other)).chain([project.clone()]).chain(self.around.clone()),
            );
        }
        let is_shared = shared(dirs);
        folders.extend(self.unknown_beneath.iter().filter(|path| is_on_disk(path) && !is_shared(path)).cloned());
        let is_covered = |folder: &&PathBuf| {
            let is_top = fs::symlink_metadata(folder.join(".git")).is_ok();
            !is_top
                && folders.iter().any(|other| other != *folder && folder.starts_with(other) && !is_shared(other))
                && !(**folder == project && is_set_aside(dirs, folder))
        };
        let checkpoints = folders.iter().filter(|folder| !is_covered(folder)).map(|folder| checkpoint(folder, dirs));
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

    /// Adds to the `scopes` that are still to be saved what the `listings` of the named paths lead to.
    pub(super) fn add_indirect(
        &self,
        store: &Store,
        dirs: &BaseDirs,
        listings: &[Listing],
        scopes: &mut VecDeque<Scope>,
    ) {
        let project = real(&dirs.project);
        let is_own = |top: &Path| self.git_in.iter().map(Path::new).chain([&*project]).any(|own| own.starts_with(top));
        let (mut roots, is_shared) = (self.indirect.roots(listings, is_own), shared(dirs));
        let linked = self.indirect.hard_links(listings);
        if !linked.is_empty() {
            roots.extend(indirect::names_outside(store, &project, &linked));
        }
        roots.retain(|root| is_on_disk(&root.path) && !is_shared(&root.path));
        scopes.extend((!roots.is_empty()).then(|| Scope::named(roots)));
        let whole = checkpoint(&project, dirs);
        if !scopes.contains(&whole) && !linked.is_empty() {
            scopes.push_back(whole);
        }
    }
}

fn is_on_disk(path: &Path) -> bool {
    path.starts_with(SHARED_MEMORY) || !NOT_ON_DISK.iter().any(|top| path.starts_with(top))
}

/// Tells the folders in which other programs are at work too.
fn shared(dirs: &BaseDirs) -> impl Fn(&Path) -> bool {
    let home = real(&dirs.home);
    move |folder| home.starts_with(folder) || is_temp_root(folder, dirs)
}

fn checkpoint(folder: &Path, dirs: &BaseDirs) -> Scope {
    Scope::checkpoint(folder.into(), if shared(dirs)(folder) { Reach::Shared } else { Reach::Project })
}

/// The folders above `found` that an action on it may make or remove.
fn above(found: &Path, path: &PathUse, owner: Option<&Run>) -> Vec<Root> {
    let root = |reach| move |folder| Root::new(folder, reach, Stake::Kept);
    match (path.access, &path.tree) {
        // Where `new` is missing, `cp -r src new/` makes the copy itself `new`.
        (Access::Write, Some(_)) => {
            Vec::from_iter(found.parent().filter(|folder| !folder.exists()).map(root(Reach::Project)))
        }
        // `rmdir -p`
        (Access::Delete, None) if owner.is_some_and(|run| run.flags.iter().any(|flag| flag.name == "-p")) => {
            found.ancestors().skip(1).map(root(Reach::Entry)).collect()
        }
        _ => Vec::new(),
    }
}

/// The files that may be named after `file`: `a.gz` or `a~` for `a`, and `a` or `a.tar` for `a.tgz`.
fn beside(file: &Path) -> Option<Root> {
    let (name, stem) = (glob::escape(file.file_name()?.to_str()?), glob::escape(file.file_stem()?.to_str()?));
    let names = vec![format!("{name}*"), format!("{stem}.tar"), stem];
    Some(Root { names, ..Root::new(file.parent()?, Reach::Children, Stake::Kept) })
}

/// Whether an action on a tree takes the files in a `.git` beneath it like any others.
fn reaches_git(path: &PathUse, owner: Option<&Run>) -> bool {
    let Some(search) = &path.tree else { return false };
    match owner.filter(|run| run.discard.is_some()) {
        // `git clean -ff`
        Some(git) => git.flags.iter().filter(|flag| flag.name == "-f").count() > 1,
        None => {
            let spares = search.skips_hidden || search.elective || search.leaves_out(".git", true, false);
            search.include.is_empty() && !spares && (path.access != Access::Write || search.follows_links)
        }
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
