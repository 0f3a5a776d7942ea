//! Running a policy's examples and tests.

use std::collections::BTreeSet;

use super::FindingKind::{self, Failed};
use crate::authoring::runner::{TestCall, TestRunner, reached, rules_of};
use crate::authoring::samples;
use crate::authoring::view::own_rules;
use crate::format::{Diagnostic, Document, Matcher, Name, Origin, Rule, Test, did_you_mean};
use crate::model::Verdict;
use crate::policy::{Evaluation, Finding, Presets};

#[derive(Debug, Default)]
pub struct Results {
    /// How many examples and tests ran.
    pub examples: usize,
    pub tests: usize,
    pub findings: Vec<(FindingKind, Diagnostic)>,
    reached: BTreeSet<(String, usize)>,
    won: BTreeSet<(String, usize)>,
}

fn place(origin: &Origin) -> (String, usize) {
    (origin.file.clone(), origin.bytes.start)
}

/// Runs the examples of the runner's rules, and the tests of the `documents` that it was made from.
pub fn run(runner: &TestRunner, documents: &[Document]) -> Results {
    let mut results = Results::default();
    let rules = own_rules(runner.layer);
    for &(rule, agent) in &rules {
        rule.examples.iter().for_each(|example| results.example(runner, rule, agent, example));
        rule.not_examples.iter().for_each(|example| results.not_example(runner, rule, agent, example));
    }
    for document in documents {
        let agent = rules.iter().find(|(rule, _)| rule.origin.file == document.file).and_then(|(_, agent)| *agent);
        for test in &document.tests {
            results.tests += 1;
            let evaluation = results.judge(runner, &TestCall::of_test(test, runner.dirs).by(agent));
            let unknown = test.rule.as_ref().and_then(|name| unknown_id(name, documents));
            results.findings.extend(unknown.or_else(|| wrong(test, &evaluation)).map(|problem| (Failed, problem)));
        }
    }
    results
}

impl Results {
    /// Whether the rule matched in some example or test.
    pub(super) fn reaches(&self, rule: &Rule) -> bool {
        self.reached.contains(&place(&rule.origin))
    }

    /// Whether it gave some call there its verdict.
    pub(super) fn shows_winning(&self, rule: &Rule) -> bool {
        self.won.contains(&place(&rule.origin))
    }

    fn judge(&mut self, runner: &TestRunner, test_call: &TestCall) -> Evaluation {
        let evaluation = runner.judge(test_call);
        self.reached.extend(evaluation.findings.iter().flat_map(rules_of).map(|rule| place(&rule.origin)));
        let deciding = evaluation.findings.iter().filter(|finding| finding.verdict == evaluation.verdict);
        self.won.extend(deciding.filter_map(Finding::rule).map(|rule| place(&rule.origin)));
        evaluation
    }

    fn example(&mut self, runner: &TestRunner, rule: &Rule, agent: Option<&str>, example: &Name) {
        self.examples += 1;
        let test_call = samples::with_agent_and_mode(TestCall::command(&example.text, runner.dirs).by(agent), rule);
        let evaluation = self.judge(runner, &test_call);
        let mut matches_on = |branch: &String| {
            reached(&self.judge(runner, &TestCall { branch: samples::word(branch), ..test_call.clone() }), rule).count()
                > 0
        };
        if reached(&evaluation, rule).next().is_some() || rule.branches.iter().any(&mut matches_on) {
            return;
        }
        let overriding = evaluation.findings.iter().flat_map(rules_of).find(|own| own.overrides.contains(&rule.id));
        let help = match (overriding, &rule.matcher) {
            (Some(other), _) => format!("`{}` overrides it here", other.id),
            (None, Matcher::Tool(_)) => "an example is a shell command: try another tool in a [[test]]".into(),
            (None, _) => format!("`callvet --explain` shows what it does; here it gets {}", outcome(&evaluation)),
        };
        let message = format!("`{}` does not match this example", rule.id);
        self.findings.push((Failed, example.origin.problem(message, Some(help))));
    }

    fn not_example(&mut self, runner: &TestRunner, rule: &Rule, agent: Option<&str>, example: &Name) {
        self.examples += 1;
        let test_call = samples::with_agent_and_mode(TestCall::command(&example.text, runner.dirs).by(agent), rule);
        if let Some(finding) = reached(&self.judge(runner, &test_call), rule).next() {
            let message = format!("`{}` matches this, which is among its `not_examples`", rule.id);
            let help = format!("it matches the action \"{}\": narrow it, or add an `except`", finding.action.kind);
            self.findings.push((Failed, example.origin.problem(message, Some(help))));
        }
    }
}

fn unknown_id(name: &Name, documents: &[Document]) -> Option<Diagnostic> {
    let own = documents.iter().flat_map(|document| &document.rules).map(|rule| rule.id.as_str());
    let ids: Vec<_> = own.chain(Presets::ids().map(|id| -> &str { id })).collect();
    (!ids.contains(&name.text.as_str())).then(|| {
        let help = did_you_mean(&name.text, ids).unwrap_or_else(|| "give the rule that you mean an `id`".into());
        name.origin.problem(format!("no rule has the id `{}`", name.text), Some(help))
    })
}

fn wrong(test: &Test, evaluation: &Evaluation) -> Option<Diagnostic> {
    if evaluation.verdict != test.expect {
        let message = format!("this test expects {}, but the call gets {}", test.expect, outcome(evaluation));
        return Some(test.origin.problem(message, Some(cause(evaluation))));
    }
    let name = test.rule.as_ref()?;
    // Of two rules that match with one verdict, either can be said to decide.
    let decides = |finding: &Finding| {
        let verdict = finding.rule().map(|rule| rule.verdict);
        rules_of(finding).any(|rule| rule.id == name.text && Some(rule.verdict) == verdict)
    };
    if evaluation.findings.iter().any(|finding| finding.verdict == evaluation.verdict && decides(finding)) {
        return None;
    }
    let message = format!("this test expects `{}` to decide, but the call gets {}", name.text, outcome(evaluation));
    Some(name.origin.problem(message, Some(cause(evaluation))))
}

fn outcome(evaluation: &Evaluation) -> String {
    match evaluation.rule() {
        Some(rule) => format!("{} by `{}`", evaluation.verdict, rule.id),
        None => evaluation.verdict.to_string(),
    }
}

fn cause(evaluation: &Evaluation) -> String {
    match evaluation.deciding() {
        Some(finding) if evaluation.verdict == Verdict::Pass => {
            format!("no rule allows or stops the action \"{}\"", finding.action.kind)
        }
        Some(_) | None => evaluation.reason().trim_start_matches("callvet: ").into(),
    }
}
