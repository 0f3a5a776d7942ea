//! Warnings about rules that load, but are unlikely to do what their author meant.

use std::cell::OnceCell;
use std::rc::Rc;

use super::FindingKind::{self, ArbitraryCode, NeverMatches, NeverWins, Untested};
use super::Results;
use super::never_matches::Vocabulary;
use crate::authoring::arbitrary_code::runs_arbitrary_code;
use crate::authoring::compare::{asks_no_more, entries, exceptions, is_subset};
use crate::authoring::examples::first_match;
use crate::authoring::runner::{TestCall, TestRunner};
use crate::authoring::samples;
use crate::authoring::view::own_rules;
use crate::format::{Diagnostic, Matcher, Rule, Spec};
use crate::model::{ActionKind, Effect, Verdict};
use crate::policy::Finding;
use crate::programs::Catalog;

/// Stands for code of the agent's choosing.
const CODE: &str = "any-code";

/// `results` are those of the same policy's examples and tests.
pub fn lint(runner: &TestRunner, results: &Results) -> Vec<(FindingKind, Diagnostic)> {
    let rules = own_rules(runner.layer);
    let overridden: Vec<_> = rules.iter().flat_map(|(rule, _)| &rule.overrides).collect();
    let (mut warnings, interpreters) = (Vec::new(), OnceCell::new());
    let vocabulary = Vocabulary::new(runner.layer);
    for &(rule, agent) in &rules {
        warnings.extend(vocabulary.never_matches(rule).into_iter().map(|problem| (NeverMatches, problem)));
        let loses = (!results.shows_winning(rule)).then(|| never_wins(runner, rule, agent, &overridden)).flatten();
        let untested = loses.is_none() && !results.reaches(rule) && rule.examples.is_empty();
        warnings.extend(loses.map(|problem| (NeverWins, problem)));
        warnings.extend(arbitrary_code(runner, rule, &interpreters).map(|problem| (ArbitraryCode, problem)));
        if untested {
            let help = "add `examples` to it, or a [[test]] that it matches".to_owned();
            let message = format!("no example or test reaches `{}`", rule.id);
            warnings.push((Untested, rule.origin.problem(message, Some(help))));
        }
    }
    warnings
}

fn never_wins(runner: &TestRunner, rule: &Rule, agent: Option<&str>, overridden: &[&String]) -> Option<Diagnostic> {
    let (key, all) = entries(&rule.matcher);
    if key != "effect" && is_subset(&all, &exceptions(rule)) {
        let message = format!("`{}` can never win: its `except` takes all its matches away", rule.id);
        return Some(rule.origin.problem(message, Some("narrow the exception, or remove the rule".into())));
    }
    // One text that a regex matches says nothing of the others.
    if rule.verdict == Verdict::Deny || key == "regex" {
        return None;
    }
    // What beats a pattern's plainest call without a condition of its own beats the longer ones too.
    let always_beats = |other: &&Rc<Rule>| {
        other.verdict > rule.verdict
            && !matches!(other.matcher, Matcher::Regex(_))
            && (other.preset || is_subset(&exceptions(other), &exceptions(rule)))
            && asks_no_more(other, rule)
            && !overridden.contains(&&other.id)
    };
    let beaten_by = |test_call: TestCall| {
        let evaluation = runner.judge(&test_call.by(agent));
        let matches = |finding: &Finding| finding.matched.iter().any(|own| own.origin == rule.origin);
        // An effect comes with the command. Which paths it touches depends on its other words.
        let is_its_effect = |finding: &Finding| {
            matches!(finding.action.kind, ActionKind::Effect { effect, .. } if effect != Effect::UnknownProgram)
                && finding.action.owner.and_then(|owner| evaluation.findings.get(owner)).is_some_and(matches)
        };
        let own = evaluation.findings.iter().filter(|finding| matches(finding) || is_its_effect(finding));
        own.flat_map(|finding| &finding.matched).find(always_beats).cloned()
    };
    let winners = samples::calls(&rule.matcher, rule, runner.dirs).into_iter().map(beaten_by);
    let winner = winners.collect::<Option<Vec<_>>>()?.into_iter().next()?;
    let apart = if winner.preset && winner.except.is_some() { ", bar its exceptions" } else { "" };
    let message =
        format!("`{}` can never win: `{}` is stricter and matches all that it does{apart}", rule.id, winner.id);
    let help = format!("order never matters: to make an exception, add `overrides = {:?}`", winner.id);
    Some(rule.origin.problem(message, Some(help)))
}

/// `interpreters` are the commands with a spec that run any code, once some rule has needed them.
fn arbitrary_code(runner: &TestRunner, rule: &Rule, interpreters: &OnceCell<Vec<String>>) -> Option<Diagnostic> {
    if rule.verdict != Verdict::Allow {
        return None;
    }
    let catalog = Catalog::new(&runner.layer.specs);
    let why = match &rule.matcher {
        Matcher::Command(commands) => {
            commands.iter().find_map(|words| runs_arbitrary_code(words, rule.exact, &catalog))?
        }
        Matcher::Regex(_) => {
            let is_arbitrary = |start: &str| runs_arbitrary_code(&shell_words::split(start).ok()?, false, &catalog);
            let interpreters = interpreters.get_or_init(|| {
                let specs = Catalog::builtin();
                let runs_code = |spec: &&Spec| !catalog.has_children(&spec.name) && is_arbitrary(&spec.name).is_some();
                specs.iter().filter(runs_code).flat_map(Spec::spellings).collect()
            });
            let own = samples::commands(&rule.matcher, rule, runner.dirs);
            let starts = own.iter().filter(|start| is_arbitrary(start).is_some()).chain(interpreters);
            let command = first_match(rule, starts.map(|start| format!("{start} {CODE}")))?;
            is_arbitrary(command.strip_suffix(CODE)?)?
        }
        Matcher::Effect(effects) if effects.contains(&Effect::Code) || effects.contains(&Effect::UnknownProgram) => {
            "it allows any code that cannot be seen".into()
        }
        Matcher::Tool(tools) if rule.input.is_empty() && tools.iter().any(|tool| tool == "*") => {
            "it allows every tool".into()
        }
        Matcher::Read(_)
        | Matcher::Write(_)
        | Matcher::Delete(_)
        | Matcher::Host(_)
        | Matcher::Tool(_)
        | Matcher::Effect(_) => return None,
    };
    let message = format!("`{}` allows arbitrary code: {why}", rule.id);
    let help = "name just what is needed, like `command = \"python3 scripts/report.py\"`".to_owned();
    Some(rule.origin.problem(message, Some(help)))
}
