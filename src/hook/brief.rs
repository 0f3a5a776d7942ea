//! The text that tells an agent, before it wastes a turn, what it may not do and what to do instead.

use crate::format::{Matcher, Rule};
use crate::model::Verdict;
use crate::policy::Policy;
use crate::text::escape::shortened;
use crate::text::lists::RULE_FAMILIES;

/// Characters in all, which come to about 400 tokens.
const BUDGET: usize = 1600;
const LINE_BUDGET: usize = 320;
const OPENING: &str = "callvet vets each tool call by what it would do, so another spelling, a script or a subagent \
    gets the same answer. If a call is stopped, follow the advice given, or report it.";

pub fn text(policy: &Policy, agents: &[String]) -> String {
    let bounds = policy.bounds(agents);
    let mut lines = Vec::new();
    if !policy.problems.is_empty() {
        lines.push("Its policy does not load, so every call needs approval until the user fixes it.".into());
    }
    lines.extend(bounds.tools.iter().map(|tools| match tools.as_slice() {
        [] => "Use no tool.".into(),
        _ => format!("Use no tool but {}.", tools.join(", ")),
    }));
    if bounds.unmatched.stops() {
        let (presets, own): (Vec<_>, Vec<_>) = bounds.allows.iter().partition(|rule| rule.preset);
        let allowed =
            own.into_iter().chain(presets).filter(|rule| !rule.preset || !matches!(rule.matcher, Matcher::Tool(_)));
        let allowed = unique(allowed.map(|rule| phrase(rule)).chain(["run read-only commands".into()]));
        lines.push(format!("{}: everything but to {}.", heading(bounds.unmatched), allowed.join("; ")));
    }
    for (verdict, rule) in bounds.restrictions.iter().filter(|(_, rule)| !rule.preset) {
        let advice = rule.reason.as_ref().map(|reason| format!(" {reason}")).unwrap_or_default();
        lines.push(format!("{}: {}.{advice}", heading(*verdict), phrase(rule)));
    }
    let mut families = Vec::new();
    for rules in bounds.restrictions.chunk_by(|one, next| heading(one.0) == heading(next.0)) {
        let has = |family: &str| rules.iter().any(|(_, rule)| rule.preset && rule.id.split('.').next() == Some(family));
        let told = RULE_FAMILIES.iter().filter(|(family, _)| has(family) && !families.contains(family));
        let (names, phrases): (Vec<_>, Vec<_>) = told.copied().unzip();
        families.extend(names);
        if let Some((verdict, _)) = rules.first().filter(|_| !phrases.is_empty()) {
            lines.push(format!("{}: {}.", heading(*verdict), unique(phrases.into_iter().map(Into::into)).join("; ")));
        }
    }
    within_budget(&unique(lines.into_iter()))
}

fn heading(verdict: Verdict) -> &'static str {
    if verdict == Verdict::Deny { "Denied" } else { "Needs approval" }
}

/// What a rule is about, like "write migrations/**".
fn phrase(rule: &Rule) -> String {
    let (verb, things) = listed(&rule.matcher);
    let mut phrase = format!("{verb}{things}");
    let fields: Vec<_> = rule.input.iter().map(|(field, _)| field.clone()).collect();
    let (within, states) = (rule.within.to_vec(), rule.states.iter().map(|state| state.name().into()).collect());
    let content = rule.content.iter().map(|pattern| pattern.source.clone()).collect();
    for (joint, list) in [
        ("adding text like", &content),
        ("if there is", &rule.if_exists.to_vec()),
        ("named for", &rule.verbs),
        ("within", &within),
        ("on branch", &rule.branches),
        ("with certain", &fields),
        ("if", &states),
    ] {
        if !list.is_empty() {
            phrase = format!("{phrase} {joint} {}", list.join(", "));
        }
    }
    match &rule.except {
        Some(except) => format!("{phrase}, except {}", listed(except).1),
        None => phrase,
    }
}

fn listed(matcher: &Matcher) -> (&'static str, String) {
    let (verb, things): (_, Vec<String>) = match matcher {
        Matcher::Command(commands) => ("run ", commands.iter().map(|words| format!("`{}`", words.join(" "))).collect()),
        Matcher::Regex(patterns) => {
            ("run what matches ", patterns.iter().map(|one| format!("/{}/", one.source)).collect())
        }
        Matcher::Read(paths) => ("read ", paths.to_vec()),
        Matcher::Write(paths) => ("write ", paths.to_vec()),
        Matcher::Delete(paths) => ("delete ", paths.to_vec()),
        Matcher::Host(hosts) => ("reach ", hosts.clone()),
        Matcher::Tool(tools) => ("use ", tools.clone()),
        Matcher::Effect(effects) => ("run what ", effects.iter().map(|effect| effect.meaning().into()).collect()),
    };
    (verb, things.join(", "))
}

fn unique(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::BTreeSet::new();
    texts.filter(|text| seen.insert(text.clone())).collect()
}

fn within_budget(lines: &[String]) -> String {
    let mut text = OPENING.to_owned();
    for (told, line) in lines.iter().enumerate() {
        let line = shortened(line, LINE_BUDGET);
        if text.len() + line.len() > BUDGET {
            return format!(
                "{text}\n- And {} more. `callvet --explain 'COMMAND'` judges one without running it.",
                lines.len() - told
            );
        }
        text = format!("{text}\n- {line}");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Layer;

    #[test]
    fn every_restriction_of_a_preset_has_a_family() {
        for rule in Layer::preset("dev").unwrap().presets.all_rules().iter().filter(|rule| rule.verdict.stops()) {
            assert!(RULE_FAMILIES.iter().any(|(family, _)| rule.id.split('.').next() == Some(family)), "{}", rule.id);
        }
    }
}
