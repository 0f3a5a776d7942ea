//! Every preset rule does what its own examples say.

use callvet::model::{Call, NoDisk};
use callvet::policy::{self, Layer, Policy, Presets};
use callvet::state::example_dirs;

#[test]
fn each_rule_matches_its_examples_and_not_the_others() {
    let dirs = example_dirs();
    let mut wrong = Vec::new();
    let mut count = 0;
    for name in Presets::names() {
        let policy = Policy { trusted: Layer::preset(name).unwrap(), ..Policy::default() };
        let rules = policy.trusted.presets.all_rules();
        for rule in rules.iter().filter(|rule| !policy.trusted.disabled.contains(&rule.id)) {
            let examples = rule.examples.iter().map(|example| (example, true));
            for (example, expected) in examples.chain(rule.not_examples.iter().map(|example| (example, false))) {
                let evaluation = policy::judge(&Call::bash(&example.command, &dirs.project), &policy, &dirs, &NoDisk);
                let matched =
                    evaluation.findings.iter().flat_map(|finding| &finding.matched).any(|own| own.id == rule.id);
                count += 1;
                if matched != expected || (expected && evaluation.verdict < rule.verdict) {
                    wrong.push(format!("{}: {} matched={matched}: {}", example.origin, rule.id, example.command));
                }
            }
        }
    }
    wrong.sort();
    wrong.dedup();
    assert!(count > 500, "only {count} examples ran");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_two_rules_that_guard_the_settings_name_the_same_files() {
    let rules = Layer::preset("default").unwrap().presets.all_rules();
    let matcher = |id: &str| &rules.iter().find(|rule| rule.id == id).unwrap().matcher;
    assert_eq!(matcher("guard.switch-off"), matcher("guard.settings"));
}
