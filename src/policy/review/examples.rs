//! Examples for the rules that callvet writes itself, so that `check` finds them tested.

use super::samples;
use super::trial::{TestRunner, Trial, alone};
use crate::format::{Matcher, Rule};
use crate::model::BaseDirs;
use crate::policy::Layer;

/// A command made up from the rule's patterns that will do among its `examples`. A rule on tools has none.
pub fn example(rule: &Rule, dirs: &BaseDirs) -> Option<String> {
    let commands: Vec<String> = match &rule.matcher {
        Matcher::Host(hosts) => hosts.iter().map(|host| format!("curl https://{}", samples::word(host))).collect(),
        matcher => samples::commands(matcher, rule, dirs),
    };
    // A rule with `within` needs a path, and an assignment needs a command.
    let longer = commands.iter().map(|command| format!("{command} {}", samples::WORD));
    first_match(rule, dirs, commands.iter().cloned().chain(longer))
}

pub fn is_example(command: &str, rule: &Rule, dirs: &BaseDirs) -> bool {
    first_match(rule, dirs, [command.into()]).is_some()
}

/// The first of the commands of which the rule, standing alone, matches some action.
pub(super) fn first_match(rule: &Rule, dirs: &BaseDirs, commands: impl IntoIterator<Item = String>) -> Option<String> {
    let policy = alone(&Layer { rules: vec![rule.clone().into()], ..Layer::default() });
    let bench = TestRunner::new(&policy, dirs);
    commands.into_iter().find(|command| {
        let trial = samples::addressed(Trial::command(command, dirs), rule);
        let branch = rule.branches.first().map_or(trial.branch.clone(), |branch| samples::word(branch));
        bench.judge(&Trial { branch, ..trial }).findings.iter().any(|finding| !finding.matched.is_empty())
    })
}
