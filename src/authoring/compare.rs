//! Comparing rules by what they say. Two entries are the same only if they are spelt the same.

use crate::format::{Matcher, Pattern, Rule};
use crate::model::PathState;

/// A matcher's key, and each of its entries as text.
pub fn entries(matcher: &Matcher) -> (&'static str, Vec<String>) {
    match matcher {
        Matcher::Command(commands) => ("command", commands.iter().map(|words| spell(words)).collect()),
        Matcher::Regex(patterns) => ("regex", patterns.iter().map(|pattern| pattern.source.clone()).collect()),
        Matcher::Read(paths) => ("read", paths.to_vec()),
        Matcher::Write(paths) => ("write", paths.to_vec()),
        Matcher::Delete(paths) => ("delete", paths.to_vec()),
        Matcher::Host(hosts) => ("host", hosts.clone()),
        Matcher::Tool(tools) => ("tool", tools.clone()),
        Matcher::Effect(effects) => ("effect", effects.iter().map(|effect| effect.name().into()).collect()),
    }
}

/// A command's words on one line, with quotes only where two commands could otherwise be confused.
pub fn spell(words: &[String]) -> String {
    let is_plain = |word: &str| word.chars().all(|letter| letter.is_alphanumeric() || "*~=-_./:,@+%".contains(letter));
    let spelt = |word: &String| match word.as_str() {
        plain if !plain.is_empty() && is_plain(plain) => word.clone(),
        other => shell_words::quote(other).into_owned(),
    };
    words.iter().map(spelt).collect::<Vec<_>>().join(" ")
}

pub fn is_subset<T: PartialEq>(part: &[T], whole: &[T]) -> bool {
    part.iter().all(|item| whole.contains(item))
}

/// Whether `wide` matches wherever `narrow` does.
pub fn includes(wide: &Rule, narrow: &Rule) -> bool {
    let ((key, all), (narrow_key, some)) = (entries(&wide.matcher), entries(&narrow.matcher));
    key == narrow_key && is_subset(&some, &all) && admits(wide, narrow)
}

/// Whether `wide` matches an entry that the two share wherever `narrow` does.
pub fn admits(wide: &Rule, narrow: &Rule) -> bool {
    // Allows, restrictions and lenient rules each read one pattern in their own way.
    let alike = wide.lenient == narrow.lenient && wide.verdict.stops() == narrow.verdict.stops();
    // Only a `read` restriction with `except` stops the reading of an unknown path.
    let guards_unknown =
        |rule: &Rule| rule.verdict.stops() && matches!(rule.matcher, Matcher::Read(_)) && rule.except.is_some();
    alike
        && wide.if_secret == narrow.if_secret
        && (guards_unknown(wide) || !guards_unknown(narrow))
        && is_subset(&exceptions(wide), &exceptions(narrow))
        && asks_no_more(wide, narrow)
}

/// Whether the conditions of `wide`, `except` aside, hold wherever those of `narrow` do.
pub fn asks_no_more(wide: &Rule, narrow: &Rule) -> bool {
    let list = |wide: &[String], narrow: &[String]| wide.is_empty() || (!narrow.is_empty() && is_subset(narrow, wide));
    let sources = |patterns: &[Pattern]| patterns.iter().map(|pattern| pattern.source.clone()).collect::<Vec<_>>();
    let input = wide.input.iter().all(|(field, patterns)| {
        narrow.input.iter().any(|(own_field, own)| own_field == field && is_subset(own, patterns))
    });
    let is_wanted = |state: &PathState| state.is_among(&wide.states);
    input
        && (narrow.exact || !wide.exact)
        && (narrow.recursive || !wide.recursive)
        && list(&wide.within.to_vec(), &narrow.within.to_vec())
        && (wide.env.is_none() || wide.env == narrow.env)
        && (wide.cwd.is_none() || wide.cwd == narrow.cwd)
        && (wide.states.is_empty() || (!narrow.states.is_empty() && narrow.states.iter().all(is_wanted)))
        && (narrow.replaces || !wide.replaces)
        && (narrow.if_saved || !wide.if_saved)
        && narrow.deletes.iter().all(|state| state.is_among(&wide.deletes))
        && list(&wide.branches, &narrow.branches)
        && list(&wide.if_exists.to_vec(), &narrow.if_exists.to_vec())
        && list(&sources(&wide.content), &sources(&narrow.content))
        && list(&wide.agents, &narrow.agents)
        && list(&wide.modes, &narrow.modes)
        && other_keys(wide) == other_keys(narrow)
}

/// The rule without the keys that are compared one by one, and those that have no say in what it matches. Any other
/// key must be the same in two rules, so a new condition is safe in `diff` and `check` before they know of it.
fn other_keys(rule: &Rule) -> Rule {
    let mut rest = rule.clone();
    (rest.id, rest.origin, rest.preset, rest.reason, rest.examples, rest.not_examples) = Default::default();
    rest.observe = None;
    (rest.verdict, rest.overrides, rest.matcher, rest.except, rest.lenient, rest.if_secret) = Default::default();
    (rest.input, rest.exact, rest.recursive, rest.within, rest.env, rest.cwd) = Default::default();
    (rest.branches, rest.agents, rest.modes, rest.content, rest.if_exists) = Default::default();
    (rest.states, rest.replaces, rest.if_saved, rest.deletes) = Default::default();
    rest
}

pub fn exceptions(rule: &Rule) -> Vec<String> {
    rule.except.as_ref().map(|except| entries(except).1).unwrap_or_default()
}
