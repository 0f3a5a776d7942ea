//! `callvet init` with presets and history, and the hint in `--explain` that leads to it.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::Scratch;
use crate::support::transcript::transcript;

const USER: &str = "~/.config/callvet/policy.toml";
const PROJECT: &str = ".claude/callvet.toml";
pub const ORIGIN: &str = "[remote \"origin\"]\nurl = https://github.com/example/project.git\n";

#[test]
fn a_new_policy_extends_what_was_named() {
    for (presets, line) in [("dev,push,dev", r#"["dev", "push"]"#), ("push", r#"["default", "push"]"#)] {
        let scratch = Scratch::new();
        scratch.run(&["init", "--preset", presets]).success();
        assert!(scratch.read(USER).contains(&format!("\nextends = {line}\n")), "{presets}");
        assert_eq!(scratch.hook(&[], &scratch.bash("git push --force")).outcome(), "ask:git.force-push");
    }
    assert!(Scratch::new().run(&["init", "--preset", "dv"]).failure().contains("`dev`"));
}

#[test]
fn a_policy_that_exists_keeps_all_that_it_has() {
    for (before, after) in [
        ("extends = [\"default\"] # mine\n", "extends = [\"default\", \"dev\"] # mine\n"),
        ("extends = 'default'", "extends = ['default', \"dev\"]"),
        ("extends = []", "extends = [\"dev\"]"),
        (
            "\u{feff}extends = [\r\n  'default', # why\r\n]\r\n",
            "\u{feff}extends = [\r\n  'default', \"dev\", # why\r\n]\r\n",
        ),
        (
            "#:schema s.json\r\n[[deny]]\r\ncommand = 'x'\r\n",
            "#:schema s.json\r\nextends = [\"default\", \"dev\"]\r\n[[deny]]\r\ncommand = 'x'\r\n",
        ),
    ] {
        let scratch = Scratch::with_policy(before);
        for changed in [true, false] {
            assert_eq!(scratch.run(&["init", "--preset", "dev", "--json"]).json()["changed"], changed, "{before}");
            assert_eq!(scratch.read(USER), after);
        }
        assert_eq!(scratch.verdict("cargo test"), "allow", "{before}");
    }
    let scratch = Scratch::with_policy("extends = [");
    assert!(scratch.run(&["init", "--preset", "dev"]).failure().contains("does not load"));
    assert_eq!(scratch.read(USER), "extends = [");
}

#[test]
fn a_preset_for_a_project_counts_at_once_and_trusts_nothing_else() {
    for existing in [None, Some("[[allow]]\ncommand = 'mytool'\n")] {
        let scratch = Scratch::new();
        existing.inspect(|text| scratch.write(PROJECT, text));
        scratch.run(&["init", "--project", "--preset", "dev"]).success();
        assert_eq!(["cargo test", "mytool"].map(|command| scratch.verdict(command)), ["allow", "pass"], "{existing:?}");
    }
}

#[test]
fn history_gives_the_share_of_each_choice() {
    let scratch = Scratch::new();
    scratch.write(".git/config", ORIGIN);
    let history =
        transcript(&scratch, "ran ls\napproved cargo test\napproved cargo test\napproved git push origin a:a");
    scratch.write("~/.claude/projects/any/one.jsonl", history);
    assert_snapshot!(scratch.run(&["init", "--dry-run"]).success(), @r"
    Nothing changed in /home/user/.config/callvet/policy.toml

    Allowed, of your last 4 calls
       25.0%  before
       75.0%  with dev
      100.0%  and push
      100.0%  and pull-requests
      100.0%  and install
    ");
    assert!(!scratch.path(USER).exists());
    assert_eq!(scratch.run(&["init", "--preset", "dev", "--json"]).json()["history"]["with"]["dev"], 0.75);
}

#[test]
fn explain_names_a_preset_a_rule_or_why_there_is_none() {
    let scratch = Scratch::new();
    let hint = |command| scratch.run(&["--explain", "--json", command]).json()["to_allow"].clone();
    assert_eq!(hint("ls"), json!(null));
    assert_eq!(hint("cargo test")["presets"], json!(["dev"]));
    scratch.write(".git/config", ORIGIN);
    assert_eq!(hint("git push origin a:a")["presets"], json!(["push"]));
    assert_eq!(hint("cargo test && git push origin a:a")["presets"], json!(["dev", "push"]));
    assert_eq!(hint("rm -rf ~")["why_no_rule"].as_str().map(|why| why.ends_with("denies it")), Some(true));
    assert_eq!(hint("git push --force origin topic")["warnings"][0]["needs_force"], true);
    let sync = hint("mytool sync");
    assert_eq!(sync["presets"], json!([]));
    scratch.write(USER, sync["rules"].as_str().unwrap());
    assert_eq!(["mytool sync", "mytool sync --all"].map(|command| scratch.verdict(command)), ["allow", "pass"]);
}
