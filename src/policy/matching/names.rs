//! Whether a `host`, `tool` or `effect` rule, with its `except`, matches an action.

use super::{CallMatcher, Candidate, Match};
use crate::format::Matcher;
use crate::model::{Action, ActionKind, tool};
use crate::programs::canonical_host;
use crate::text::glob;

impl CallMatcher<'_> {
    pub(super) fn name_match(&self, candidate: &Candidate, action: &Action) -> Match {
        let (rule, kind) = (&candidate.rule, &action.kind);
        let found = names(&rule.matcher, kind, rule.verdict.stops());
        let is_excepted = |except| match (kind, action.owner.and_then(|at| Some((at, &self.actions.get(at)?.kind)))) {
            // The exceptions of an `effect` rule are commands.
            (ActionKind::Effect { .. }, Some((index, ActionKind::Run(run)))) => self.is_excepted(candidate, run, index),
            _ => names(except, kind, !rule.verdict.stops()) == Match::Yes,
        };
        if found > Match::No && rule.except.as_ref().is_some_and(is_excepted) { Match::No } else { found }
    }
}

fn names(matcher: &Matcher, kind: &ActionKind, restricts: bool) -> Match {
    match (matcher, kind) {
        (Matcher::Host(_), ActionKind::Host(None)) => Match::Possible,
        (Matcher::Host(hosts), ActionKind::Host(Some(host))) => {
            let matches = |pattern: &String| glob::stars(canonical_host(pattern).as_ref().unwrap_or(pattern), host);
            hosts.iter().any(matches).into()
        }
        // Monitor runs commands as Bash does, so what restricts the one restricts the other.
        (Matcher::Tool(tools), ActionKind::Tool { name, .. }) => tools
            .iter()
            .any(|pattern| is_tool(pattern, name) || (restricts && name == tool::MONITOR && pattern == tool::BASH))
            .into(),
        (Matcher::Effect(effects), ActionKind::Effect { effect, .. }) => effects.contains(effect).into(),
        _ => Match::No,
    }
}

/// The Agent tool is listed as `Task`.
pub fn is_tool(pattern: &str, tool: &str) -> bool {
    glob::stars(pattern, tool) || (pattern == tool::TASK && tool == tool::AGENT)
}
