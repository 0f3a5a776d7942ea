//! The project policies that bind a session, which may have started in a subfolder of theirs.

use std::fs;
use std::rc::Rc;

use super::disk::{RealDisk, real_path};
use super::machine::PROJECT_POLICY;
use crate::analysis::{BudgetedDisk, Placeholder, Workspace};
use crate::format::{Matcher, Paths, Rule};
use crate::model::{BaseDirs, path};
use crate::policy::Layer;
use crate::text::glob;

/// A folder that may have a project policy.
pub struct PolicyFolder {
    pub path: String,
    /// It is the nearest in the session's own checkout. Any other can only restrict.
    pub is_own: bool,
}

/// From `project` up to the top of its repository, nearest first. Outside a repository, only the nearest.
pub fn policy_folders(project: &str) -> Vec<PolicyFolder> {
    let look = |folder: &str, name| fs::symlink_metadata(path::join(folder, name)).ok();
    if look(project, ".git").is_some_and(|git| git.is_dir()) {
        return vec![PolicyFolder { path: project.into(), is_own: true }];
    }
    let real = real_path(project).unwrap_or_else(|| project.into());
    let mut found = Vec::new();
    // How many of them lie in a repository that holds the project.
    let mut in_repository = None;
    for folder in path::ancestors(&real) {
        if look(folder, PROJECT_POLICY).is_some() {
            let path = if folder == real { project } else { folder };
            found.push(PolicyFolder { path: path.into(), is_own: found.is_empty() && in_repository.is_none() });
        }
        // In a submodule or a linked worktree `.git` is a file, and another checkout may lie around it.
        if let Some(git) = look(folder, ".git") {
            in_repository = Some(found.len());
            if !git.is_file() {
                break;
            }
        }
    }
    found.truncate(in_repository.unwrap_or(1));
    found
}

/// Ties the relative paths in a policy's own rules to its folder, `places.project`, in place of the session's.
/// Its presets keep to the session's folder.
pub fn anchor(layer: &mut Layer, dirs: BaseDirs, user_roots: &[String]) {
    let folder = dirs.project.clone();
    let workspace = Workspace::new(dirs, [user_roots, &layer.roots].concat());
    let roots = &Vec::from_iter(workspace.spellings(Placeholder::Project, &BudgetedDisk::new(&RealDisk)).cloned());
    let of_agents = layer.agents.iter_mut().flat_map(|agent| &mut agent.extends).flat_map(|layer| &mut layer.rules);
    for rule in layer.rules.iter_mut().chain(of_agents) {
        let rule: &mut Rule = Rc::make_mut(rule);
        rule.within = anchor_paths(&rule.within, roots);
        rule.if_secret = anchor_paths(&rule.if_secret, roots);
        rule.cwd = rule.cwd.take().map(|cwd| if cwd.starts_with('~') { cwd } else { path::join(&folder, &cwd) });
        let restricts = rule.verdict.stops();
        anchor_matcher(&mut rule.matcher, restricts, roots);
        if let Some(except) = &mut rule.except {
            anchor_matcher(except, !restricts, roots);
        }
    }
}

fn anchor_matcher(matcher: &mut Matcher, restricts: bool, roots: &[String]) {
    match matcher {
        Matcher::Read(paths) | Matcher::Write(paths) | Matcher::Delete(paths) => *paths = anchor_paths(paths, roots),
        Matcher::Command(commands) => {
            *commands = commands.iter().flat_map(|words| anchor_command(words, restricts, roots)).collect();
            commands.dedup();
        }
        Matcher::Regex(_) | Matcher::Host(_) | Matcher::Tool(_) | Matcher::Effect(_) => {}
    }
}

fn anchor_paths(paths: &Paths, roots: &[String]) -> Paths {
    let mut anchored = Paths::default();
    for pattern in paths.iter() {
        match pattern.strip_prefix("{project}") {
            Some(rest) => roots.iter().for_each(|root| anchored.push(&path::normalize(&(glob::escape(root) + rest)))),
            None => anchored.push(pattern),
        }
    }
    anchored
}

/// An allow for `./run.sh` means the policy's own. A restriction also matches its operands as paths from there.
fn anchor_command(words: &[String], restricts: bool, roots: &[String]) -> Vec<Vec<String>> {
    let is_relative = |index, word: &str| {
        let is_path = if restricts { index > 0 && word.contains(['/', '.']) } else { index == 0 && word.contains('/') };
        is_path && !word.starts_with(['/', '~', '-', '*'])
    };
    // A bare word may be a subcommand too, so each reading is kept.
    let from = |root: &String, with_bare: bool| {
        let anchored = |(index, word): (usize, &String)| {
            let file = path::normalize(&path::join(root, word));
            let is_bare_path = || with_bare && index > 0 && std::fs::symlink_metadata(&file).is_ok();
            if is_relative(index, word) || is_bare_path() { file } else { word.clone() }
        };
        words.iter().enumerate().map(anchored).collect()
    };
    let readings = roots.iter().flat_map(|root| [from(root, false), from(root, restricts)]);
    restricts.then(|| words.to_vec()).into_iter().chain(readings).collect()
}
