//! The calls on which two policies are compared.

use std::collections::BTreeSet;

use crate::authoring::compare::spell;
use crate::authoring::runner::TestCall;
use crate::authoring::samples::{self, WORD};
use crate::authoring::view::{agents, own_rules};
use crate::format::{Document, Rule};
use crate::model::{BaseDirs, Effect};
use crate::policy::{Layer, Presets};
use crate::text::lists;

/// With a command for each effect, these and `PROBED_TOOLS` show a change of `unmatched`, `tools` or a preset's allows.
const COMMANDS: [&str; 4] = ["some-program", "cat /srv/example", "touch example", "rm example"];

/// Each call once: the policies' tests and examples, calls made up from their patterns, then the presets' examples.
///
/// Each comes with the same call from every agent that has a table, unless it has an agent of its own.
pub fn probes(layers: &[&Layer], documents: &[&Document], dirs: &BaseDirs) -> Vec<(TestCall, Vec<TestCall>)> {
    let command = |command: &str| TestCall::command(command, dirs);
    let tool = |name: &str| samples::tool(&samples::word(name), dirs);
    let examples = |rule: &Rule| -> Vec<_> {
        let all = rule.examples.iter().chain(&rule.not_examples);
        all.map(|example| samples::with_agent_and_mode(command(&example.text), rule)).collect()
    };
    let rules = || layers.iter().flat_map(|layer| own_rules(layer)).map(|(rule, _)| rule);
    let tables = || layers.iter().flat_map(|layer| &layer.agents);
    let sources = || layers.iter().copied().chain(tables().filter_map(|table| table.extends.as_ref()));

    let tests = documents.iter().flat_map(|document| &document.tests);
    let mut all: Vec<_> = tests.map(|test| TestCall::of_test(test, dirs)).collect();
    all.extend(rules().flat_map(examples));
    for rule in rules() {
        all.extend([&rule.matcher].into_iter().chain(&rule.except).flat_map(|own| samples::calls(own, rule, dirs)));
    }
    // A condition that is added shows only where it does not hold.
    let conditional = rules().filter(|rule| !rule.if_exists.is_empty() || !rule.branches.is_empty());
    let elsewhere = |test_call: TestCall| TestCall { branch: WORD.into(), files: Vec::new(), ..test_call };
    all.extend(conditional.flat_map(|rule| samples::calls(&rule.matcher, rule, dirs)).map(elsewhere));
    for root in sources().flat_map(|source| &source.roots) {
        let file = spell(&[format!("{root}/{WORD}")]);
        all.extend(["cat", "touch", "rm -r"].map(|program| command(&format!("{program} {file}"))));
    }
    for spec in sources().flat_map(|source| &source.specs) {
        all.extend([command(&spec.name), command(&format!("{} {WORD}", spec.name))]);
    }
    let listed = tables().flat_map(|table| table.tools.iter().flatten()).map(String::as_str);
    all.extend(listed.map(tool).chain(lists::PROBED_TOOLS.words().map(tool)));
    all.extend(COMMANDS.into_iter().chain(Effect::ALL.iter().map(|&effect| samples::having(effect))).map(command));
    all.extend(Presets(u128::MAX).all_rules().iter().flat_map(examples));

    let (agents, mut seen) = (agents(layers), BTreeSet::new());
    let mut is_new = |TestCall { call, branch, state, files }: &TestCall| {
        let setting = (call.cwd.clone(), call.mode.clone(), call.agents.clone(), branch.clone(), *state, files.clone());
        seen.insert((call.tool.clone(), call.input.to_string(), setting))
    };
    all.retain(&mut is_new);
    let with_agents = |test_call: TestCall| {
        let by_agents = agents.iter().map(|agent| test_call.clone().by(Some(agent))).filter(&mut is_new).collect();
        (test_call, by_agents)
    };
    all.into_iter().map(with_agents).collect()
}
