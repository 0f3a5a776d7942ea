//! A policy as a sandbox can enforce it: plain lists of paths and hosts, and the rules that those leave out.
//!
//! A sandbox knows no conditions, exceptions or questions. So a rule with a condition is left to the hook, and
//! exceptions and wildcards are settled against the files that exist now.

mod hosts;
mod paths;

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::json;

use self::paths::{Finder, outermost};
use super::matching::Anchors;
use super::{Engine, Layer, Policy, Rules};
use crate::analysis::{BudgetedDisk, Workspace};
use crate::format::{Matcher, Rule};
use crate::model::{BaseDirs, Call, Disk, Effect, Error, Verdict, path, tool};
use crate::text::lists;

/// Paths are absolute and resolved. A folder stands for all that is in it.
#[derive(Debug, Default)]
pub struct Boundary {
    pub deny_read: BTreeSet<String>,
    /// Patterns, for files that are made later or that have a wildcard in their path.
    pub deny_read_patterns: BTreeSet<String>,
    pub deny_write: BTreeSet<String>,
    /// Besides the project.
    pub allow_write: BTreeSet<String>,
    pub allow_hosts: BTreeSet<String>,
    pub deny_hosts: BTreeSet<String>,
    pub gaps: BTreeSet<Gap>,
}

/// How the sandbox differs from a rule.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Gap {
    pub rule: String,
    /// Its file and line.
    pub origin: String,
    pub reason: String,
}

/// The rules of one layer that bind every caller, and the folders that its placeholders stand for.
struct LayerRules {
    rules: Vec<Rule>,
    workspace: Workspace,
}

impl Boundary {
    /// A sandbox takes a path with one of these for a pattern, and has no way to escape them.
    pub const WILDCARDS: [char; 4] = ['*', '?', '[', ']'];

    pub fn of(policy: &Policy, dirs: &BaseDirs, disk: &dyn Disk) -> Result<Self, Error> {
        let engine = Engine::new(policy, dirs);
        // Another layer may stop what one rule allows.
        let allows =
            |tool: &str, input| engine.judge(&Call::new(tool, input, &dirs.project), disk).verdict == Verdict::Allow;
        let mut dirs = dirs.clone();
        dirs.policy_files.extend(policy.layers().flat_map(|layer| layer.files.iter().cloned()));
        // It holds the rules for callvet's own files, which no policy opens to unseen code.
        let own_files = Layer::preset("catastrophes").unwrap_or_default();
        let trusted = LayerRules::new(&policy.trusted, &dirs);
        let layers: Vec<_> = policy.layers().chain([&own_files]).map(|layer| LayerRules::new(layer, &dirs)).collect();

        let mut boundary = Self::default();
        let disk = BudgetedDisk::new(disk);
        let anchors = Anchors::new(&trusted.workspace, &disk);
        for rule in trusted.rules.iter().filter(|rule| rule.verdict == Verdict::Allow) {
            paths::allow(rule, anchors, &|file| allows(tool::WRITE, json!({ "file_path": file })), &mut boundary);
            boundary.allow_caches(rule, anchors);
        }
        let project = disk.resolve(&dirs.project).unwrap_or_else(|| dirs.project.clone());
        let writable = outermost(boundary.allow_write.iter().cloned().chain([project.clone()]).collect());
        boundary.allow_write = writable.iter().filter(|folder| **folder != project).cloned().collect();

        for LayerRules { rules, workspace } in &layers {
            for rule in rules.iter().filter(|rule| rule.verdict.stops()) {
                match left_to_hook(rule) {
                    Some(reason) => boundary.own_gap(rule, reason),
                    None => Finder::new(rule, rules, Anchors::new(workspace, &disk), &writable).deny(&mut boundary),
                }
            }
        }
        let may_fetch = |host: &str| allows(tool::WEB_FETCH, json!({ "url": format!("https://{host}/") }));
        hosts::add(&trusted, &layers, &may_fetch, &mut boundary);
        let of_agents = policy.layers().flat_map(|layer| &layer.agents).flat_map(|agent| &agent.extends);
        for rule in of_agents.flat_map(|layer| &layer.rules).filter(|rule| rule.verdict.stops()) {
            boundary.own_gap(rule, "it binds one agent, and all of them share the sandbox");
        }
        if disk.exhausted() {
            let help = "name folders in `read` and `write` rules, in place of wildcards and exceptions";
            return Err(Error::with_help("the policy's patterns reach too many files to list", help));
        }
        boundary.deny_read = outermost(boundary.deny_read);
        boundary.deny_write = outermost(boundary.deny_write);
        Ok(boundary)
    }

    /// Allowing the project's build allows its tool to keep a cache.
    fn allow_caches(&mut self, rule: &Rule, Anchors { workspace, disk, .. }: Anchors) {
        if !matches!(&rule.matcher, Matcher::Effect(effects) if effects.contains(&Effect::ProjectCode)) {
            return;
        }
        let BaseDirs { home, project, .. } = &workspace.dirs;
        let caches = if cfg!(target_os = "macos") { lists::SANDBOX_MACOS_CACHES } else { lists::SANDBOX_LINUX_CACHES };
        let needed = caches.pairs().filter(|(sign, _)| disk.target_kind(&path::join(project, sign)).is_some());
        self.allow_write.extend(needed.filter_map(|(_, cache)| disk.resolve(&path::join(home, cache))));
    }

    fn gap(&mut self, rule: &Rule, reason: impl Into<String>) {
        self.gaps.insert(Gap { rule: rule.id.clone(), origin: rule.origin.to_string(), reason: reason.into() });
    }

    /// Of the presets it goes without saying.
    fn own_gap(&mut self, rule: &Rule, reason: impl Into<String>) {
        if !rule.preset {
            self.gap(rule, reason);
        }
    }
}

impl LayerRules {
    fn new(layer: &Layer, dirs: &BaseDirs) -> Self {
        Self {
            rules: Rules::new(layer, None, None).all(),
            workspace: Workspace::new(dirs.clone(), layer.roots.clone()),
        }
    }
}

const CONDITIONAL: &str = "it has a condition, which the sandbox cannot test";

/// Why no list of paths or hosts can stand for a restriction.
fn left_to_hook(rule: &Rule) -> Option<&'static str> {
    match rule.matcher {
        Matcher::Command(_) | Matcher::Regex(_) | Matcher::Effect(_) | Matcher::Tool(_) => {
            Some("the sandbox knows only paths and hosts")
        }
        Matcher::Delete(_) => Some("the sandbox cannot tell deleting from writing"),
        _ if is_conditional(rule) => Some(CONDITIONAL),
        Matcher::Write(_) if rule.verdict != Verdict::Deny && !rule.preset => {
            Some("the sandbox cannot ask, and would also refuse the write that you approve")
        }
        Matcher::Read(_) | Matcher::Write(_) | Matcher::Host(_) => None,
    }
}

/// Any key that is not named here counts, so that a new condition is never taken to hold.
fn is_conditional(rule: &Rule) -> bool {
    let mut rest = rule.clone();
    (rest.id, rest.origin, rest.preset, rest.reason, rest.examples, rest.not_examples) = Default::default();
    (rest.verdict, rest.matcher, rest.except, rest.if_secret, rest.overrides) = Default::default();
    (rest.lenient, rest.deletes, rest.if_saved, rest.observe) = Default::default();
    rest != Rule::default()
}
