//! Whether a rule's conditions hold. A new condition is one more line in [`CallMatcher::conditions`].
//!
//! `agent` and `mode` are settled earlier, when [`Rules`](crate::policy::Rules) picks the rules in force. `except`,
//! `exact`, `recursive`, `replaces` and `if_secret` change how the matcher itself is read, and are tested with it.

use super::anchors::Anchors;
use super::path_pattern::Relation;
use super::paths::PathMatcher;
use super::{CallMatcher, Candidate, Match};
use crate::format::Rule;
use crate::model::{Action, ActionKind, Effect, path};
use crate::text::glob::Case;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// To restrict: one part of the action that meets the condition is enough.
    Wide,
    /// To allow or override: all of it must.
    Narrow,
}

impl Reading {
    /// The answer for an action, given one for each of its parts.
    pub(super) fn combine(self, parts: impl Iterator<Item = Match>) -> Match {
        if self == Self::Narrow { parts.min() } else { parts.max() }.unwrap_or(Match::No)
    }
}

impl CallMatcher<'_> {
    /// The weakest answer of the rule's conditions, for an action that its matcher matches.
    ///
    /// Each gives `Yes` if the rule lacks it, and `Possible` if something unknown leaves it open. Such a rule never
    /// allows, and asks if it restricts.
    pub(super) fn conditions(&self, candidate: &Candidate, index: usize, action: &Action, reading: Reading) -> Match {
        let rule = &candidate.rule;
        let conditions: &[&dyn Fn() -> Match] = &[
            &|| self.branch(rule, index, action, reading),
            &|| self.if_exists(candidate, index),
            &|| self.content(rule, action, reading),
            &|| self.within(candidate, index, action),
            &|| self.env_and_cwd(rule, action, reading),
            &|| self.state(candidate, index, action, reading),
        ];
        conditions.iter().fold(Match::Yes, |so_far, next| if so_far == Match::No { so_far } else { so_far.min(next()) })
    }

    /// The `input` and `project` conditions. They are the same for every action, and spare the work of matching.
    pub(super) fn suits_call(&self, rule: &Rule) -> bool {
        let needed = if rule.verdict.stops() { Match::Possible } else { Match::Yes };
        let is_project = |project: &String| self.is_folder(project, Some(&self.anchors.workspace.dirs.project));
        rule.project.as_ref().is_none_or(is_project) && self.rules.regexes.input(rule, &self.call.input) >= needed
    }

    /// Whether the folder that a rule names as `written` is `given`.
    fn is_folder(&self, written: &str, given: Option<&str>) -> bool {
        let Anchors { workspace, disk, .. } = self.anchors;
        let wanted =
            disk.resolve(&path::join(&workspace.dirs.project, &path::with_home(&workspace.dirs.home, written)));
        wanted.is_some() && wanted == given.and_then(|given| disk.resolve(given))
    }

    fn env_and_cwd(&self, rule: &Rule, action: &Action, reading: Reading) -> Match {
        let (ActionKind::Run(run), Reading::Narrow) = (&action.kind, reading) else { return Match::Yes };
        let is_env = |env: &Vec<String>| {
            env.iter().all(|wanted| run.variables.iter().any(|given| given.is(wanted)))
                && run.variables.iter().all(|given| env.iter().any(|wanted| given.is(wanted)))
        };
        let is_cwd = |cwd: &String| self.is_folder(cwd, run.cwd.as_deref());
        (rule.env.as_ref().is_none_or(is_env) && rule.cwd.as_ref().is_none_or(is_cwd)).into()
    }

    fn within(&self, candidate: &Candidate, index: usize, action: &Action) -> Match {
        match &action.kind {
            _ if candidate.rule.within.is_empty() => Match::Yes,
            ActionKind::Run(_) => self.command_within(candidate, index),
            ActionKind::Effect { place, .. } => self.place_within(candidate, place.as_deref()),
            ActionKind::Tool { .. } | ActionKind::Path(_) | ActionKind::Host(_) | ActionKind::Unknown(..) => Match::Yes,
        }
    }

    /// Whether the command, with those that it wraps, touches some path, and only paths inside `within`.
    fn command_within(&self, candidate: &Candidate, index: usize) -> Match {
        let mut owned: Vec<_> = self.owned_by(index).collect();
        let mut found = None;
        while let Some((index, action)) = owned.pop().filter(|_| found != Some(Match::No)) {
            owned.extend(self.owned_by(index));
            let this = match &action.kind {
                _ if action.inside.is_some() => continue,
                ActionKind::Path(path) if path.resolved.is_none() => Match::Possible,
                ActionKind::Path(path) => {
                    PathMatcher::new(path, self.anchors, &[]).is_within(candidate.within()).into()
                }
                ActionKind::Effect { effect: Effect::ProjectCode | Effect::ProjectScript, place } => {
                    self.place_within(candidate, place.as_deref())
                }
                _ => continue,
            };
            found = Some(found.unwrap_or(Match::Yes).min(this));
        }
        found.unwrap_or(Match::No)
    }

    fn place_within(&self, candidate: &Candidate, place: Option<&str>) -> Match {
        let is_at = |place| self.anchors.any(candidate.within(), |own| own.relate(place, Case::Exact) == Relation::Is);
        place.map_or(Match::Possible, |place| is_at(place).into())
    }
}
