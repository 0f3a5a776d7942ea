//! `observe`: rules and files that decide nothing, and whose verdicts are only shown.

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::support::transcript::transcript;

const USER: &str = "~/.config/callvet/policy.toml";
const PROJECT: &str = ".claude/callvet.toml";
const RULE: &str = "[[deny]]\nid = 'trial'\ncommand = 'tool'\nexamples = 'tool x'\n";

/// Checks a table. A line is the hook's outcome, the verdict and rule that were observed or `-`, and a command.
#[track_caller]
fn check(scratch: &Scratch, table: &str) {
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let command = line.split_whitespace().skip(2).collect::<Vec<_>>().join(" ");
        let observed = match scratch.run(&["--explain", "--json", &command]).json()["observed"].take() {
            Value::Null => "-".into(),
            it => format!("{}:{}", it["decision"].as_str().unwrap(), it["rule"]["id"].as_str().unwrap_or("")),
        };
        let got = format!("{} {observed} {command}", scratch.hook(&[], &scratch.bash(&command)).outcome());
        assert_eq!(got, line.split_whitespace().collect::<Vec<_>>().join(" "));
    }
}

#[test]
fn an_observed_rule_neither_stops_nor_allows_nor_overrides() {
    let scratch = Scratch::with_policy(&format!(
        "{RULE}observe = true
        [[deny]]\nid = 'no-ls'\ncommand = 'ls'\nobserve = true
        [[allow]]\nid = 'force'\ncommand = 'git push --force'\noverrides = 'git.force-push'\nobserve = true"
    ));
    check(
        &scratch,
        "pass               deny:trial  tool
        allow               deny:no-ls  ls
        ask:git.force-push  allow:force git push --force
        allow               -           pwd",
    );
    assert!(scratch.run(&["rules"]).success().contains("command tool (only observed)\n"));
    assert!(!scratch.run(&["brief"]).success().contains("`tool`"));
}

#[test]
fn an_observed_file_covers_what_it_extends_and_not_what_extends_it() {
    let scratch = Scratch::with_policy(&format!(
        "observe = true\n{RULE}[[deny]]\nid = 'kept'\ncommand = 'other'\nobserve = false"
    ));
    check(&scratch, "pass deny:trial tool \n pass ask:git.force-push git push -f \n deny:kept - other");

    scratch.write("~/.config/callvet/shared.toml", "extends = []\n[[deny]]\nid = 'shared'\ncommand = 'other'");
    let next = format!("observe = true\nextends = ['shared.toml']\ndisable = ['git.force-push']\n{RULE}");
    scratch.write("~/.config/callvet/next.toml", next);
    for extends in ["'next.toml', 'shared.toml'", "'shared.toml', 'next.toml'"] {
        scratch.write(USER, format!("extends = ['default', {extends}]"));
        check(&scratch, "pass deny:trial tool \n deny:shared - other \n ask:git.force-push pass: git push -f");
    }
}

#[test]
fn a_project_cannot_silence_the_built_in_rules_or_the_users() {
    let base = format!("observe = true\nextends = ['dev']\n{RULE}");
    for (user, project) in [(false, &*base), (true, &base), (false, "extends = ['base.toml']")] {
        let scratch = Scratch::new();
        if user {
            scratch.write(USER, "[[deny]]\nid = 'mine'\ncommand = 'other'");
        }
        scratch.write(PROJECT, project);
        scratch.write(".claude/base.toml", &base);
        let always = "pass deny:trial tool \n ask:git.force-push - git push -f \n allow - ls";
        check(&scratch, &format!("{always} \n pass - touch a"));
        assert!(!scratch.run(&["trust"]).success().contains("disables"));
        check(&scratch, &format!("{always} \n pass allow:dev.write touch a"));
        check(&scratch, if user { "deny:mine - other" } else { "pass - other" });
    }
}

#[test]
fn observing_a_preset_leaves_a_projects_own_choice_of_presets() {
    let scratch = Scratch::new();
    scratch.write(PROJECT, "extends = ['catastrophes', 'next.toml']");
    scratch.write(".claude/next.toml", "observe = true\nextends = ['default']");
    scratch.run(&["trust"]).success();
    check(&scratch, "pass ask:git.force-push git push -f \n pass allow:default.read cat a");
}

#[test]
fn nor_does_a_users_observed_policy_silence_the_projects() {
    let scratch = Scratch::with_policy("observe = true");
    scratch.write(PROJECT, RULE);
    check(&scratch, "deny:trial - tool \n ask:git.force-push - git push -f");
}

#[test]
fn a_value_that_is_no_boolean_leaves_the_rule_enforced() {
    check(&Scratch::with_policy(&format!("{RULE}observe = 'yes'")), "deny:trial - tool");
}

#[test]
fn log_replay_and_explain_show_what_would_have_been_stopped() {
    let scratch = Scratch::with_policy(&format!("observe = true\n{RULE}"));
    assert_eq!(["ls", "tool x"].map(|command| scratch.verdict(command)), ["pass"; 2]);
    let entry = scratch.run(&["log", "--json"]).json();
    assert_eq!(
        [&entry["verdict"], &entry["observed"]["verdict"], &entry["observed"]["rule"]],
        ["pass", "deny", "trial"]
    );
    for filter in [&["log", "--observed", "--verdict", "deny"][..], &["log", "--rule", "trial"]] {
        assert!(scratch.run(filter).success().ends_with("pass   tool x  (would be deny by trial)\n"));
    }
    assert_eq!(scratch.run(&["log", "--verdict", "deny"]).stdout, "");
    assert!(scratch.run(&["--explain", "tool x"]).success().contains("Without `observe` this would be deny: "));

    scratch.write("past.jsonl", transcript(&scratch, "ran tool x \n ran other"));
    let report = scratch.run(&["replay", "--json", "past.jsonl"]).json();
    assert_eq!([&report["stopped"], &report["would_stop"]], [0, 1]);
    assert_eq!(report["observed"], json!([{ "id": "trial", "verdict": "deny", "calls": 1, "examples": ["tool x"] }]));
    assert!(scratch.run(&["replay", "past.jsonl"]).success().contains("without `observe`\n  deny   1  trial  tool x"));
}

#[test]
fn check_tests_an_observed_rule_and_diff_counts_it_as_removed() {
    let scratch = Scratch::new();
    let test = "[[test]]\ncommand = 'tool'\nexpect = 'deny'\nrule = 'trial'";
    scratch.write("old.toml", RULE);
    for new in [format!("{RULE}observe = true\n{test}"), format!("observe = true\n{RULE}{test}")] {
        scratch.write("new.toml", &new);
        assert!(scratch.run(&["check", "--strict", "new.toml"]).success().contains("1 example, 1 test, 0 errors"));
        assert_eq!(scratch.run(&["diff", "--fail-on-loosen", "old.toml", "new.toml"]).code, 1);
        scratch.write("new.toml", new.replace("'tool x'", "'other'"));
        assert_eq!(scratch.run(&["check", "new.toml"]).code, 1);
    }
}
