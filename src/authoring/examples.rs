//! Examples for the rules that callvet writes itself, so that `check` finds them tested.

use super::runner::{TestCall, TestRunner, alone};
use super::samples;
use crate::format::{Matcher, Rule};
use crate::policy::Layer;
use crate::state::example_dirs;

/// A command made up from the rule's patterns that will do among its `examples`. A rule on tools has none.
pub fn example(rule: &Rule) -> Option<String> {
    let commands: Vec<String> = match &rule.matcher {
        Matcher::Host(hosts) => hosts.iter().map(|host| format!("curl https://{}", samples::word(host))).collect(),
        matcher => samples::commands(matcher, rule, &example_dirs()),
    };
    // A rule with `within` needs a path, and an assignment needs a command.
    let longer = commands.iter().map(|command| format!("{command} {}", samples::WORD));
    first_match(rule, commands.iter().cloned().chain(longer))
}

pub fn is_example(command: &str, rule: &Rule) -> bool {
    first_match(rule, [command.into()]).is_some()
}

/// The first of the commands of which the rule, standing alone, matches some action.
pub(super) fn first_match(rule: &Rule, commands: impl IntoIterator<Item = String>) -> Option<String> {
    let guard = alone(&Layer { rules: vec![rule.clone().into()], ..Layer::default() });
    let runner = TestRunner::new(&guard);
    commands.into_iter().find(|command| {
        let test_call = samples::with_agent_and_mode(TestCall::command(command, runner.dirs), rule);
        let branch = rule.branches.first().map_or(test_call.branch.clone(), |branch| samples::word(branch));
        runner.judge(&TestCall { branch, ..test_call }).findings.iter().any(|finding| !finding.matched.is_empty())
    })
}
