//! Where path patterns lie on this machine: what their placeholders stand for, and where links take them.

use std::cell::{LazyCell, OnceCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::path_pattern::{Anchored, Relation};
use crate::analysis::{BudgetedDisk, Counterpart, Placeholder, Workspace, limits};
use crate::format::Paths;
use crate::model::{FileKind, path};
use crate::text::glob::{self, Case};

/// A rule's list of path patterns.
#[derive(Clone, Copy)]
pub struct Globs<'a> {
    pub list: &'a Paths,
    pub linked: &'a Links,
    pub depth: LinkDepth,
}

/// Which links in a pattern's fixed part are followed, besides those in its placeholder. Each costs a look-up in every call,
/// so `lenient` rules, of which the presets have many, follow only those that people really make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LinkDepth {
    /// Those right in the home folder, like a `~/.aws` kept among dotfiles.
    Top,
    /// All in the home folder and the project.
    Personal,
    Everywhere,
}

/// A pattern whose fixed part leads through a link, as the place that it leads to and the rest.
struct Linked(String, String);

/// The patterns of a list that lead through links, once they have been looked for.
#[derive(Default)]
pub struct Links(OnceCell<Vec<Linked>>);

#[derive(Clone, Copy)]
pub struct Anchors<'a> {
    pub workspace: &'a Workspace,
    pub disk: &'a BudgetedDisk<'a>,
    worktrees: Worktrees<'a>,
}

/// Those of the other linked worktrees in which a pattern, as it is written, could match the path in question.
#[derive(Clone, Copy)]
enum Worktrees<'a> {
    All,
    /// The one that holds this tree, and those in it.
    Touching(&'a str),
    None,
}

/// Each call splits hundreds of patterns, and `split_once` is slow to start.
#[inline(always)]
fn first_part(pattern: &str) -> (&str, &str) {
    let slash = pattern.bytes().position(|byte| byte == b'/').unwrap_or(pattern.len());
    (pattern.get(..slash).unwrap_or_default(), pattern.get(slash + 1..).unwrap_or_default())
}

/// A pattern as its placeholder and the rest.
#[inline(always)]
fn split(pattern: &str) -> (Placeholder, &str) {
    if let [b'*', ..] = pattern.as_bytes() {
        return (Placeholder::Root, pattern);
    }
    let (first, rest) = first_part(pattern);
    match first {
        "" => (Placeholder::Root, rest),
        "~" => (Placeholder::Home, rest),
        "{project}" => (Placeholder::Project, rest),
        "{policy}" => (Placeholder::Policy, rest),
        "{tmp}" => (Placeholder::Tmp, rest),
        "{callvet}" => (Placeholder::Own, if rest.is_empty() { "**" } else { rest }),
        _ => (Placeholder::Root, pattern),
    }
}

impl<'a> Anchors<'a> {
    pub fn new(workspace: &'a Workspace, disk: &'a BudgetedDisk<'a>) -> Self {
        Self { workspace, disk, worktrees: Worktrees::All }
    }

    /// For matching one file alone, by these spellings.
    pub fn for_file(self, forms: &[String]) -> Self {
        let may_be_in_one = forms.iter().any(|form| self.workspace.may_be_in_linked_worktree(self.disk, form));
        if may_be_in_one { self } else { Self { worktrees: Worktrees::None, ..self } }
    }

    /// For matching only a resolved folder and the paths beneath it.
    pub fn for_tree(self, folder: &'a str) -> Self {
        Self { worktrees: Worktrees::Touching(folder), ..self }
    }

    /// The folders that `{project}` stands for beyond its own spellings.
    fn further_projects(self) -> Vec<&'a String> {
        let Self { workspace, disk, worktrees } = self;
        match worktrees {
            Worktrees::All => workspace.linked_worktrees(disk, |_| true).collect(),
            Worktrees::Touching(tree) => {
                let touches = |root: &str| Anchored { root, rest: "**" }.relate(tree, Case::Any) != Relation::Apart;
                workspace.linked_worktrees(disk, touches).collect()
            }
            Worktrees::None => Vec::new(),
        }
    }

    /// Shows `test` each reading of each pattern, until it says yes.
    pub fn any(self, globs: Globs, mut test: impl FnMut(&Anchored) -> bool) -> bool {
        let mut latest = (Placeholder::Root, self.workspace.own_spellings(Placeholder::Root, self.disk));
        let further = LazyCell::new(|| self.further_projects());
        let as_written = globs.list.iter().any(|pattern| {
            let (start, rest) = split(pattern);
            if start != latest.0 {
                latest = (start, self.workspace.own_spellings(start, self.disk));
            }
            // `{callvet}/saved` lies in the state folder, and not beneath the binary.
            let is_binary =
                |root: &str| start == Placeholder::Own && rest != "**" && self.disk.kind(root) == Some(FileKind::File);
            latest.1.iter().any(|root| !is_binary(root) && test(&Anchored { root, rest }))
                || (start == Placeholder::Project && further.iter().any(|root| test(&Anchored { root, rest })))
        });
        let Links(linked) = globs.linked;
        as_written
            || linked.get_or_init(|| self.linked(globs)).iter().any(|Linked(root, rest)| test(&Anchored { root, rest }))
    }

    /// `/mnt/c/Users/pat/.ssh` as `~/.ssh`, unless it is in a project that lies beneath that user's folder.
    pub fn as_in_home(self, file: &str) -> Option<String> {
        let mut parts = file.strip_prefix("/mnt/")?.splitn(4, '/');
        let (drive, users, _name, rest) =
            (parts.next()?, parts.next()?, parts.next()?, parts.next().unwrap_or_default());
        let in_project = self.workspace.in_project(self.disk, file).is_some_and(|inner| inner.len() < rest.len());
        let is_home = drive.len() == 1 && users.eq_ignore_ascii_case("Users") && !in_project;
        is_home.then(|| path::normalize(&path::join(&self.workspace.dirs.home, rest)))
    }

    /// The other worktrees in which this entry is a link, or a folder that may hold one.
    fn worktrees_leading_on(self, name: &str) -> Vec<&'a Counterpart> {
        let leads_on = |other: &&Counterpart| {
            matches!(self.disk.kind(&path::join(&other.folder, name)), Some(FileKind::Link | FileKind::Folder))
        };
        self.workspace.counterparts(self.disk).iter().filter(leads_on).collect()
    }

    fn linked(self, globs: Globs) -> Vec<Linked> {
        // One listing of the home folder answers for every pattern there.
        let home = LazyCell::new(|| self.disk.list(&self.workspace.dirs.home, limits::FOLDER_ENTRIES));
        let followed = LazyCell::new(|| {
            let is_followed = |kind| kind == FileKind::Link || globs.depth == LinkDepth::Personal;
            let names = home.entries.iter().filter(|(_, kind)| is_followed(*kind)).map(|(name, _)| glob::fold(name));
            FxHashSet::from_iter(names)
        });
        let follows_in_home = |name| !home.complete || (!followed.is_empty() && followed.contains(&glob::fold(name)));
        let (mut linked, mut leading_on) = (Vec::new(), FxHashMap::default());
        for (start, rest) in globs.list.iter().map(split).filter(|(_, rest)| !rest.starts_with('*')) {
            let (first, _) = first_part(rest);
            let follows = match (start, globs.depth) {
                (_, LinkDepth::Everywhere) => true,
                (Placeholder::Home, _) => follows_in_home(first),
                (Placeholder::Project, depth) => depth == LinkDepth::Personal,
                (Placeholder::Root | Placeholder::Tmp | Placeholder::Own | Placeholder::Policy, _) => false,
            };
            if !follows || first.is_empty() {
                continue;
            }
            let (fixed, rest) = glob::split_fixed(rest);
            let fixed = glob::unescape(fixed);
            let target = |root: &str| {
                let written = path::join(root, &fixed);
                self.disk.resolve(&written).filter(|resolved| resolved != written.trim_end_matches('/'))
            };
            // A link in any worktree may lead to the path in question.
            let further = (start == Placeholder::Project)
                .then(|| &*leading_on.entry(first).or_insert_with(|| self.worktrees_leading_on(first_part(&fixed).0)));
            let own = self.workspace.own_spellings(start, self.disk).iter().filter_map(|root| target(root));
            let in_other = |other: &&Counterpart| target(&other.folder).filter(|_| other.worktree.is_real(self.disk));
            let targets = own.chain(further.into_iter().flatten().filter_map(in_other));
            linked.extend(targets.map(|target| Linked(target, rest.into())));
        }
        linked
    }
}
