//! Whether a `host`, `tool` or `effect` rule, with its `except`, matches an action.

use super::{CallMatcher, Candidate, Match};
use crate::format::{Matcher, Rule};
use crate::model::{Action, ActionKind, Effect, mcp, tool};
use crate::programs::{Address, address, canonical_host};
use crate::text::{glob, lists};

impl CallMatcher<'_> {
    pub(super) fn name_match(&self, candidate: &Candidate, action: &Action) -> Match {
        let (rule, kind) = (&candidate.rule, &action.kind);
        let found = names(&rule.matcher, kind, rule.verdict.stops()).min(has_verb(rule, kind).into());
        let is_excepted = |except| match (kind, action.owner.and_then(|at| Some((at, &self.actions.get(at)?.kind)))) {
            // The exceptions of an `effect` rule are commands.
            (ActionKind::Effect { .. }, Some((index, ActionKind::Run(run)))) => self.is_excepted(candidate, run, index),
            _ => names(except, kind, !rule.verdict.stops()) == Match::Yes,
        };
        if found > Match::No && rule.except.as_ref().is_some_and(is_excepted) { Match::No } else { found }
    }

    /// Whether a fetch, a push or a pull request may go to a remote whose host a rule restricts. The call names no
    /// host, so that does not stop it, and only keeps a preset from allowing it.
    pub(super) fn may_reach_restricted_remote(&self, action: &Action) -> bool {
        let ActionKind::Effect { effect: Effect::Fetch | Effect::TopicPush | Effect::PullRequest, place: Some(folder) } =
            &action.kind
        else {
            return false;
        };
        let matches_remote = |candidate: &Candidate| {
            let repository = self.anchors.disk.repository(folder)?;
            let is_it = |host| self.name_match(candidate, &Action::new(ActionKind::Host(host))) > Match::No;
            Some(repository.config()?.remotes().any(|(_, url)| match address(&url.into()) {
                Address::Hosts(hosts) if url.contains(':') => hosts.into_iter().any(is_it),
                _ => false,
            }))
        };
        let rules = self.candidates(&ActionKind::Host(None));
        let mut restricting = rules.iter().filter(|own| own.rule.verdict.stops() && self.suits_call(&own.rule));
        restricting.any(|candidate| matches_remote(candidate) == Some(true))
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
        (Matcher::Tool(tools), ActionKind::Tool { name, .. }) => {
            let counterpart = lists::TOOL_COUNTERPARTS.value_of(name);
            let is_alike = |pattern: &str| counterpart == Some(pattern) || mcp::is_flattened(pattern, name);
            tools.iter().any(|pattern| is_tool(pattern, name) || (restricts && is_alike(pattern))).into()
        }
        (Matcher::Effect(effects), ActionKind::Effect { effect, .. }) => {
            effects.iter().any(|&wanted| effect.is(wanted)).into()
        }
        _ => Match::No,
    }
}

/// Whether a tool's own name holds one of the rule's `verbs`, and is not one like `get_delete_status`.
fn has_verb(rule: &Rule, kind: &ActionKind) -> bool {
    let (ActionKind::Tool { name, .. }, false) = (kind, rule.verbs.is_empty()) else { return true };
    let words = lists::words(mcp::own_names(name).next().unwrap_or(name));
    let joins = |word: &String| matches!(word.as_str(), "and" | "or" | "then");
    words.split(joins).any(|clause| {
        clause.iter().take_while(|word| !lists::LOOKING_VERBS.has(word)).any(|word| rule.verbs.contains(word))
    })
}

/// The Agent tool is listed as `Task`.
pub fn is_tool(pattern: &str, tool: &str) -> bool {
    glob::stars(pattern, tool) || (pattern == tool::TASK && tool == tool::AGENT)
}
