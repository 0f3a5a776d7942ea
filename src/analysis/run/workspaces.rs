//! Which package.json files a package manager uses: the nearest, or those that its filters select.

use std::collections::VecDeque;

use serde_json::Value;

use super::Running;
use crate::analysis::{Analyser, limits};
use crate::format::Role;
use crate::model::{Kind, Unreadable, glob, path};
use crate::programs::Invocation;

/// Folders of one repository that are looked at for a package, and how deep.
const FOLDERS: usize = 400;
const DEPTH: usize = 3;

pub(super) struct Workspace {
    pub folder: String,
    pub manifest: Result<Value, Unreadable>,
    /// False if it may or may not be selected, as by `--filter '[main]'`.
    pub certain: bool,
}

impl Workspace {
    pub fn script(&self, name: &str) -> Option<&str> {
        self.manifest.as_ref().ok()?.get("scripts")?.get(name)?.as_str()
    }

    /// Whether a filter names it. `...` adds its dependencies or dependents, and pnpm lets the scope be left out.
    fn is_named(&self, filter: &str, bases: [&str; 2]) -> bool {
        let filter = filter.trim_start_matches("...").trim_end_matches("...").trim_matches(['{', '}', '^']);
        let name = self.manifest.as_ref().ok().and_then(|manifest| manifest.get("name")?.as_str()).unwrap_or_default();
        let is_at = |base: &&str| {
            let wanted = path::normalize(&path::join(base, filter));
            glob::stars(&wanted, &self.folder) || path::beneath(&self.folder, &wanted).is_some()
        };
        glob::stars(filter, name) || glob::stars(filter, path::base_name(name)) || bases.iter().any(is_at)
    }
}

/// Whether the command works on other packages than the nearest.
pub(super) fn selects_workspaces(found: &Invocation) -> bool {
    found.with_role(Role::Workspace).next().is_some() || takes_all(found) || takes_root(found)
}

fn takes_all(found: &Invocation) -> bool {
    match found.names().as_slice() {
        ["lerna", ..] | ["yarn", "workspaces", ..] => true,
        ["npm" | "npx" | "pnpm" | "bun", ..] => found.has_any(&["--recursive", "--workspaces"]),
        _ => false,
    }
}

fn takes_root(found: &Invocation) -> bool {
    matches!(found.program(), "pnpm" | "yarn") && found.has_any(&["--workspace-root", "--top-level"])
}

impl Analyser<'_> {
    pub(super) fn workspaces(&self, Running { found, state, .. }: &Running) -> Vec<Workspace> {
        let Some(cwd) = self.locate(state, &".".into()) else { return Vec::new() };
        let mut above = path::ancestors(&cwd).filter_map(|folder| self.workspace(folder));
        if !selects_workspaces(found) {
            return above.next().into_iter().collect();
        }
        let is_root = |folder: &&str| {
            let has = |name| self.probe.kind(&path::join(folder, name)).is_some();
            let lists_members = |own: Workspace| own.manifest.is_ok_and(|json| json.get("workspaces").is_some());
            has("pnpm-workspace.yaml") || has("lerna.json") || self.workspace(folder).is_some_and(lists_members)
        };
        let root = path::ancestors(&cwd).find(is_root).map(str::to_owned);
        let root = root.or_else(|| Some(above.last()?.folder)).unwrap_or_else(|| cwd.clone());
        let filters: Vec<_> = found.with_role(Role::Workspace).map(|value| value.arg.text.to_string()).collect();
        if filters.is_empty() && !takes_all(found) {
            return self.workspace(&root).into_iter().collect();
        }
        let is_open = found.with_role(Role::Workspace).any(|value| value.arg.known().is_none());
        let may_take_any =
            is_open || filters.iter().any(|filter| filter.contains(['[', '!']) || filter.contains("..."));
        let adds_root = takes_root(found) || found.has_any(&["--include-workspace-root"]);
        let mut members = self.members(&root);
        let is_alone = members.len() == 1;
        members.retain_mut(|member| {
            let is_root = member.folder == root;
            member.certain = filters.iter().any(|filter| member.is_named(filter, [&cwd, &root]))
                || if is_root { adds_root || (is_alone && filters.is_empty()) } else { filters.is_empty() };
            // `yarn workspaces foreach` takes the root too.
            member.certain || may_take_any || (filters.is_empty() && found.program() == "yarn")
        });
        members
    }

    /// The packages at and beneath `root`, nearest first.
    fn members(&self, root: &str) -> Vec<Workspace> {
        let (mut members, mut waiting) = (Vec::new(), VecDeque::from([(root.to_owned(), 0)]));
        for _ in 0..FOLDERS {
            let Some((folder, depth)) = waiting.pop_front() else { break };
            let member = self.workspace(&folder);
            if depth < DEPTH - usize::from(member.is_some()) {
                let listing = self.probe.list(&folder, FOLDERS);
                let inside = listing
                    .entries
                    .iter()
                    .filter(|(name, kind)| *kind == Kind::Folder && !name.starts_with('.') && name != "node_modules");
                waiting.extend(inside.map(|(name, _)| (path::join(&folder, name), depth + 1)));
            }
            members.extend(member);
        }
        members
    }

    fn workspace(&self, folder: &str) -> Option<Workspace> {
        let file = path::join(folder, "package.json");
        let written = self.files.contents(&file).last().map(|text| text.to_string());
        let manifest = match written.map_or_else(|| self.probe.read(&file, limits::SCRIPT_BYTES), Ok) {
            Ok(text) => serde_json::from_str(text.trim_start_matches('\u{feff}'))
                .map_err(|error| Unreadable::Failed(error.to_string())),
            Err(Unreadable::Missing) => return None,
            Err(cause) => Err(cause),
        };
        Some(Workspace { folder: folder.into(), manifest, certain: true })
    }
}
