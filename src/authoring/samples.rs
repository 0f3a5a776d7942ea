//! Making up calls that a rule matches, from its own patterns.

use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::json;

use super::compare::spell;
use super::runner::{TestCall, absolute};
use crate::format::{Matcher, Paths, Pattern, Rule};
use crate::model::{BaseDirs, Effect, tool};
use crate::state::example_dirs;
use crate::text::{glob, lists};

/// What stands for a wildcard.
pub const WORD: &str = "example";
/// A regex can ask for a million repeats in a few bytes.
const MAX_TEXT: usize = 1024;

pub fn word(pattern: &str) -> String {
    pattern.replace('*', WORD)
}

/// The call from an agent, in a mode and on paths in a state that the rule names, with a file for its `if_exists`.
pub fn with_agent_and_mode(mut test_call: TestCall, rule: &Rule) -> TestCall {
    let dirs = example_dirs();
    let file = rule.if_exists.iter().flat_map(|pattern| paths(pattern, &dirs)).next();
    test_call.files.extend(file.map(|file| absolute(&file, &dirs)));
    test_call.call.mode = rule.modes.first().map(|mode| word(mode)).or(test_call.call.mode);
    test_call.state = rule.states.first().copied().or(test_call.state);
    test_call.by(rule.agents.first().map(|agent| word(agent)).as_deref())
}

/// The same, on a branch and with the input that it names.
pub fn with_conditions(test_call: TestCall, rule: &Rule) -> TestCall {
    let mut test_call = with_agent_and_mode(test_call, rule);
    test_call.branch = rule.branches.first().map_or(test_call.branch, |branch| word(branch));
    if let Some(input) = test_call.call.input.as_object_mut() {
        for (field, patterns) in &rule.input {
            input.extend(patterns.first().and_then(text).map(|text| (field.clone(), text.into())));
        }
    }
    test_call
}

/// Calls for each entry of `matcher`, which is the rule's own or its `except`.
pub fn calls(matcher: &Matcher, rule: &Rule, dirs: &BaseDirs) -> Vec<TestCall> {
    let command = |command: String| TestCall::command(&command, dirs);
    let on_paths = |patterns: &Paths, plain: &str, recursive: &str| {
        let program = if rule.recursive { recursive } else { plain };
        let files = patterns.iter().flat_map(|pattern| paths(pattern, dirs));
        files.map(|file| command(format!("{program} {}", spell(&[file])))).collect()
    };
    let operand = rule.within.iter().next().and_then(|pattern| paths(pattern, dirs).into_iter().next());
    let words = |words: &Vec<String>| words.iter().map(|own| word(own)).chain(operand.clone()).collect::<Vec<_>>();
    let test_calls: Vec<_> = match matcher {
        Matcher::Command(commands) => commands.iter().map(|own| command(spell(&words(own)))).collect(),
        Matcher::Regex(patterns) => patterns.iter().filter_map(text).map(command).collect(),
        Matcher::Read(patterns) => on_paths(patterns, "cat", "grep -r word"),
        Matcher::Write(patterns) if !rule.content.is_empty() => {
            let texts = rule.content.iter().filter_map(text).chain([WORD.into()]);
            texts
                .flat_map(|text| -> Vec<_> {
                    on_paths(patterns, &format!("printf %s {} >>", spell(&[text])), "cp -R example")
                })
                .collect()
        }
        Matcher::Write(patterns) => on_paths(patterns, if rule.replaces { "tee" } else { "touch" }, "chmod -R u+w"),
        Matcher::Delete(patterns) => on_paths(patterns, "rm", "rm -r"),
        Matcher::Host(hosts) => {
            let fetch = |host: &String| json!({ "url": format!("https://{}/", word(host)) });
            hosts.iter().map(|host| TestCall::tool(tool::WEB_FETCH, fetch(host), dirs)).collect()
        }
        Matcher::Tool(tools) => tools.iter().map(|name| tool(&word(name), dirs)).collect(),
        Matcher::Effect(effects) => effects.iter().map(|&effect| command(having(effect).into())).collect(),
    };
    test_calls.into_iter().map(|test_call| with_conditions(test_call, rule)).collect()
}

/// Those of the [`calls`] that are shell commands.
pub fn commands(matcher: &Matcher, rule: &Rule, dirs: &BaseDirs) -> Vec<String> {
    calls(matcher, rule, dirs).iter().filter_map(|test_call| Some(test_call.call.command()?.trim().into())).collect()
}

/// A harmless call of a tool, with the input that it cannot do without.
pub fn tool(name: &str, dirs: &BaseDirs) -> TestCall {
    let input = lists::TOOL_EXAMPLES.into_iter().find(|(tool, _)| *tool == name).map_or("{}", |(_, input)| input);
    TestCall::tool(name, serde_json::from_str(input).unwrap_or_default(), dirs)
}

/// Paths that a pattern matches, as a command in the project would name them. One that floats gives two far apart.
fn paths(pattern: &str, dirs: &BaseDirs) -> Vec<String> {
    let (start, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
    let roots = match start {
        "**" => vec![".", "/srv"],
        "{project}" => vec!["."],
        "{tmp}" => vec!["/tmp"],
        "{callvet}" => dirs.own.iter().map(String::as_str).collect(),
        "{policy}" => dirs.policy_files.iter().map(String::as_str).collect(),
        other => vec![other],
    };
    let rest = if pattern == "**" { pattern } else { rest };
    let rest: String = rest.split_terminator('/').flat_map(|part| ["/".into(), name(part)]).collect();
    let path = |root: &str| match [root, rest.as_str()].concat() {
        path if path.is_empty() => "/".into(),
        path => path.strip_prefix("./").filter(|rest| !rest.starts_with(['-', '~'])).unwrap_or(&path).into(),
    };
    roots.into_iter().map(path).collect()
}

/// A name that one part of a path pattern matches.
fn name(pattern: &str) -> String {
    let (mut name, mut letters) = (String::new(), pattern.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => name.extend(letters.next()),
            '*' if name.ends_with(WORD) => {}
            '*' => name.push_str(WORD),
            '?' => name.push('x'),
            '[' if let Some((set, rest)) = letters.as_str().split_once(']') => {
                let is_in = |own: &char| glob::matches(&format!("[{set}]"), &own.to_string(), glob::Case::Exact);
                name.extend(set.chars().chain("x0_".chars()).find(is_in));
                letters = rest.chars();
            }
            other => name.push(other),
        }
    }
    name
}

/// A short text that a regex is likely to match.
fn text(pattern: &Pattern) -> Option<String> {
    let mut text = String::new();
    write(&regex_syntax::parse(&pattern.source).ok()?, &mut text);
    Some(text).filter(|text| !text.trim().is_empty() && text.len() < MAX_TEXT)
}

fn write(tree: &Hir, text: &mut String) {
    let liked = || " x".chars().chain('a'..='z').chain('!'..='~');
    match tree.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(class) => {
            let set = match class {
                Class::Unicode(set) => Some(set.clone()),
                Class::Bytes(set) => set.to_unicode_class(),
            };
            let ranges = set.as_ref().map_or(&[][..], |set| set.ranges());
            let is_in = |letter: &char| ranges.iter().any(|range| (range.start()..=range.end()).contains(letter));
            text.extend(liked().find(is_in).or(ranges.first().map(|range| range.start())));
        }
        HirKind::Repetition(repeat) => {
            for _ in 0..repeat.min.max(1) {
                let before = text.len();
                write(&repeat.sub, text);
                if text.len() == before || text.len() >= MAX_TEXT {
                    break;
                }
            }
        }
        HirKind::Capture(group) => write(&group.sub, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, text)),
        HirKind::Alternation(choices) => choices.iter().take(1).for_each(|first| write(first, text)),
    }
}

/// A command that has an effect.
pub fn having(effect: Effect) -> &'static str {
    let found = lists::EFFECT_EXAMPLES.into_iter().find(|(name, _)| *name == effect.name());
    found.map(|(_, command)| command).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_effect_has_an_example() {
        Effect::ALL.iter().for_each(|&effect| assert_ne!(having(effect), "", "{}", effect.name()));
    }
}
