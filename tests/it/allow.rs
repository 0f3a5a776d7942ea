//! `callvet allow`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Scratch;

const USER: &str = "~/.config/callvet/policy.toml";
const PROJECT: &str = ".claude/callvet.toml";
const RECENT: &str = "~/.local/state/callvet/recent.log";

/// A scratch home in which the hook has just seen `command`.
fn after(policy: &str, command: &str) -> Scratch {
    let scratch = Scratch::with_policy(policy);
    assert_ne!(scratch.verdict(command), "allow", "{command}");
    scratch
}

/// The verdict on a command whose payload has another value for one field.
fn verdict_with(scratch: &Scratch, command: &str, field: &str, value: Value) -> String {
    let mut payload = scratch.bash(command);
    payload[field] = value;
    scratch.hook(&[], &payload).verdict()
}

fn in_another_project(scratch: &Scratch, command: &str) -> String {
    scratch.write("~/other/.git/HEAD", "ref: refs/heads/main\n");
    verdict_with(scratch, command, "cwd", json!(scratch.path("~/other")))
}

fn meant(scratch: &Scratch) -> Value {
    scratch.run(&["allow", "--dry-run", "--json"]).json()["call"]["input"]["command"].clone()
}

#[test]
fn a_passed_call_gets_a_rule_for_its_words_and_its_project() {
    let scratch = Scratch::new();
    assert_eq!(scratch.verdict("mytool deploy web"), "pass");
    let run = scratch.run(&["allow"]);
    assert_snapshot!(run.success().split_once("\n\n").unwrap().1, @r#"
    To allow this call in ~/project, add to ~/.config/callvet/policy.toml:
      [[allow]]
      command = "mytool deploy web"
      exact = true
      env = []
      cwd = "."
      project = "~/project"
    warning: callvet has no spec for mytool, so it cannot tell what that does with its arguments and input.

    Added. It counts from the next call on.
    "#);
    assert_eq!(scratch.verdict("mytool deploy web"), "allow");
    assert!(scratch.run(&["allow"]).success().contains("nothing to add"));
    for other in ["mytool deploy web --all", "A=1 mytool deploy web", "cd /tmp && mytool deploy web"] {
        assert_eq!(scratch.verdict(other), "pass", "{other}");
    }
    assert_eq!(in_another_project(&scratch, "mytool deploy web"), "pass");
    assert!(!scratch.path(PROJECT).exists());
}

#[test]
fn a_rule_holds_everywhere_or_for_one_session() {
    let scratch = after("", "mytool a");
    scratch.run(&["allow", "--session"]).success();
    assert_eq!((scratch.verdict("mytool a").as_str(), scratch.read(USER).as_str()), ("allow", ""));
    assert_eq!(verdict_with(&scratch, "mytool a", "session_id", json!("session-2")), "pass");
    scratch.run(&["allow", "--everywhere"]).success();
    assert_eq!(in_another_project(&scratch, "mytool a"), "allow");
}

#[test]
fn a_session_s_rule_does_not_outlive_a_change_of_its_ask_to_a_deny() {
    let scratch = after("[[ask]]\nid = 'a'\ncommand = 'mytool'", "mytool a");
    scratch.run(&["allow", "--session"]).success();
    assert_eq!(scratch.verdict("mytool a"), "allow");
    scratch.write(USER, "[[deny]]\nid = 'a'\ncommand = 'mytool'");
    assert_eq!(scratch.hook(&[], &scratch.bash("mytool a")).outcome(), "deny:a");
}

#[test]
fn similar_gives_the_subcommand() {
    let scratch = after("", "cargo test -p one");
    assert_eq!(scratch.run(&["allow", "--similar", "--json"]).json()["presets"], json!(["dev"]));
    assert_eq!(["cargo test --all", "cargo build"].map(|command| scratch.verdict(command)), ["allow", "pass"]);
}

#[test]
fn a_search_of_a_tree_gets_no_rule_for_the_tree() {
    let scratch = Scratch::new();
    scratch.write("~/notes/a.txt", "");
    scratch.verdict("find ~/notes -name a.txt");
    scratch.run(&["allow"]).success();
    assert_eq!(["find ~/notes -name a.txt", "cat ~/notes/a.txt"].map(|it| scratch.verdict(it)), ["allow", "pass"]);
}

#[test]
fn a_star_or_a_command_on_another_machine_is_held_to_the_call_s_text() {
    for (command, others) in [
        ("mytool show '*.rs'", ["mytool show a.rs", "mytool show '*.rs'\nmytool show a.rs"]),
        ("ssh box mytool a", ["mytool a", "ssh other mytool a"]),
    ] {
        let scratch = after("", command);
        scratch.run(&["allow"]).success();
        assert_eq!(scratch.verdict(command), "allow", "{command}");
        assert_eq!(others.map(|other| scratch.verdict(other)), ["pass"; 2], "{command}");
    }
}

#[test]
fn a_rule_for_all_of_the_home_folder_needs_force() {
    let scratch = Scratch::new();
    let glob = scratch.payload("Glob", json!({ "pattern": "**/a", "path": scratch.home }));
    assert_eq!(scratch.hook(&[], &glob).verdict(), "pass");
    let run = scratch.run(&["allow"]);
    assert!(run.code == 2 && run.stderr.contains("whatever lies under ~/"), "{run:?}");
}

#[test]
fn other_tools_get_their_path_host_or_input() {
    let scratch = Scratch::new();
    let write = |name| json!({ "file_path": scratch.path(name), "content": "a" });
    let edit = |name| json!({ "file_path": scratch.path(name), "old_string": "a", "new_string": "b" });
    let fetch = |host| json!({ "url": format!("https://{host}.example.com/"), "prompt": "a" });
    for (tool, input, other) in [
        ("Write", write("a.txt"), write("b.txt")),
        ("Edit", edit("c.txt"), edit("d.txt")),
        ("WebFetch", fetch("a"), fetch("b")),
        ("mcp__notes__append", json!({ "page": "a" }), json!({ "page": "b" })),
    ] {
        let verdict = |input: &Value| scratch.hook(&[], &scratch.payload(tool, input.clone())).verdict();
        assert_eq!(verdict(&input), "pass", "{tool}");
        scratch.run(&["allow"]).success();
        assert_eq!([verdict(&input), verdict(&other)], ["allow", "pass"], "{tool}");
    }
}

#[test]
fn the_file_keeps_its_comments_layout_and_line_endings() {
    for policy in [
        "# mine\nextends   =  [ 'default' ]  # why\n\n\n[[deny]]\n  command = 'x'\n# last",
        "\u{feff}# mine\r\n[agent.a]\r\ntools = ['Read']\r\n",
    ] {
        let scratch = after(policy, "mytool a");
        scratch.run(&["allow"]).success();
        let text = scratch.read(USER);
        assert!(text.starts_with(policy), "{text}");
        assert!(text.matches("\r\n").count() == if policy.contains('\r') { text.lines().count() } else { 0 }, "{text}");
        assert_eq!(scratch.verdict("mytool a"), "allow");
    }
}

#[test]
fn a_refusal_says_why_and_changes_nothing() {
    let policy = "[[deny]]\nid = 'never'\ncommand = 'mytool wipe'\n";
    for (command, flags, why) in [
        ("mytool wipe", &["--force"][..], "rule never denies it"),
        ("ls && rm -rf ~", &["--force"], "denies it"),
        ("echo ls | python3", &["--force"], "arbitrary code"),
        ("python3 -c 'import os'", &[], "arbitrary code"),
        ("git push --force origin topic", &[], "overrides the built-in rule git.force-push"),
        ("cd \"$(othertool)\" && othertool a", &["--force"], "not known"),
        ("cat > a <<END\na\nEND\nothertool '*'", &["--force"], "whole text"),
        ("othertool --password hunter2", &["--force"], "holds a secret"),
        ("othertool \"$(date)\"", &["--force"], "not known until it runs"),
        (&format!("othertool {}", "a".repeat(9_000)), &["--force"], "too long"),
    ] {
        let scratch = after(policy, command);
        let run = scratch.run(&[&["allow"], flags].concat());
        assert!(run.code == 2 && run.stderr.contains(why), "{command}: {run:?}");
        assert_eq!(scratch.read(USER), policy);
    }
}

#[test]
fn force_lifts_a_built_in_question_for_that_call_alone() {
    let scratch = after("", "git push --force origin topic");
    assert!(scratch.run(&["allow", "--force"]).success().contains("warning: It overrides"));
    assert_eq!(scratch.verdict("git push --force origin topic"), "allow");
    assert_eq!(scratch.hook(&[], &scratch.bash("git push --force origin other")).outcome(), "ask:git.force-push");
}

#[test]
fn a_stop_for_text_that_is_not_kept_is_not_taken_for_solved() {
    let scratch = Scratch::with_policy("extends = ['dev']\n[[ask]]\nid = 'todo'\nwrite = '**'\ncontent = 'TODO'");
    let write = scratch.payload("Write", json!({ "file_path": scratch.path("a.txt"), "content": "TODO" }));
    assert_eq!(scratch.hook(&[], &write).outcome(), "ask:todo");
    let run = scratch.run(&["allow"]);
    assert!(format!("{run:?}").to_lowercase().contains("rule todo"), "{run:?}");
    assert_eq!(scratch.hook(&[], &write).outcome(), "ask:todo");
}

#[test]
fn a_project_keeps_its_trust_and_gains_none() {
    for trusted in [true, false] {
        let scratch = Scratch::new();
        scratch.write(PROJECT, "# ours\n[[allow]]\ncommand = 'teamtool'\nexamples = 'teamtool'\n");
        if trusted {
            scratch.run(&["trust"]).success();
        }
        for command in ["mytool a", "mytool b"] {
            assert_eq!(scratch.verdict(command), "pass");
            assert_eq!(scratch.run(&["allow", "--json"]).json()["file"], "/home/user/project/.claude/callvet.toml");
            assert_eq!(scratch.verdict(command), "allow");
        }
        assert_eq!(scratch.verdict("mytool a"), "allow");
        assert!(scratch.run(&["check", "--strict", PROJECT]).success().contains("3 examples"));
        assert_eq!(scratch.verdict("teamtool"), if trusted { "allow" } else { "pass" });
    }
}

#[test]
fn an_edit_that_waits_for_trust_keeps_waiting() {
    let scratch = Scratch::new();
    scratch.write(PROJECT, "# ours\n");
    scratch.run(&["trust"]).success();
    scratch.write(PROJECT, "# ours\n[[allow]]\ncommand = 'smuggled'\n");
    scratch.hook(&[], &scratch.bash("mytool a")).success();
    scratch.run(&["allow"]).success();
    scratch.hook(&[], &scratch.bash("ls")).success();
    assert_eq!(["mytool a", "smuggled"].map(|command| scratch.verdict(command)), ["allow", "pass"]);
}

#[test]
fn the_call_is_the_latest_that_prompted_or_the_one_named() {
    let scratch = after("", "mytool a");
    scratch.verdict("mytool b");
    scratch.verdict("ls");
    scratch.hook(&[], &scratch.payload("TodoWrite", json!({ "todos": [] })));
    verdict_with(&scratch, "mytool c", "permission_mode", json!("bypassPermissions"));
    in_another_project(&scratch, "mytool d");
    assert_eq!(meant(&scratch), "mytool b");
    verdict_with(&scratch, "mytool b", "hook_event_name", json!("PermissionRequest"));
    scratch.verdict("mytool e");
    assert_eq!(meant(&scratch), "mytool b");

    let listed = scratch.run(&["allow", "--list"]).stdout;
    assert_eq!(listed.lines().count(), 3, "{listed}");
    scratch.run(&["allow", listed.lines().last().unwrap().split(' ').next().unwrap()]).success();
    assert_eq!(["mytool a", "mytool b"].map(|command| scratch.verdict(command)), ["allow", "pass"]);
    assert!(scratch.run(&["allow", "nonesuch"]).failure().contains("there is no recent call nonesuch"));
}

#[test]
fn an_agent_cannot_run_it() {
    let scratch = after("extends = ['dev']", "mytool a");
    for command in ["callvet allow", "sh -c 'callvet allow --session -y'", "env -i callvet allow --force 1234"] {
        assert_eq!(scratch.hook(&[], &scratch.bash(command)).outcome(), "deny:guard.self-approval", "{command}");
    }
    assert_eq!(meant(&scratch), "mytool a");
    let mut inside = scratch.command(&["allow"]);
    inside.env("CLAUDE_CODE_SESSION_ID", "session-1");
    assert!(scratch.feed(inside, "").failure().contains("a session cannot allow its own call"));
}

#[test]
fn what_is_kept_is_private_redacted_and_optional() {
    let scratch = after("", "API_TOKEN=hunter2 mytool a");
    scratch.verdict("cat > a.txt <<'END'\nhunter2\nEND");
    scratch.hook(&[], &scratch.payload("Write", json!({ "file_path": scratch.path("a"), "content": "hunter2" })));
    verdict_with(&scratch, "mytool b", "cwd", json!(scratch.path("password=hunter2")));
    let kept = scratch.read(RECENT);
    assert_eq!((kept.lines().count(), kept.contains("hunter2")), (4, false), "{kept}");
    assert_eq!(fs::metadata(scratch.path(RECENT)).unwrap().permissions().mode() & 0o777, 0o600);

    let scratch = after("log = 'none'", "mytool a");
    assert!(!scratch.path(RECENT).exists());
    assert!(scratch.run(&["allow"]).failure().contains("log = \"none\""));
}

#[test]
fn a_damaged_line_costs_no_other_call() {
    let scratch = Scratch::new();
    scratch.write(RECENT, b"\xff{\"version\":1,\"entry");
    scratch.verdict("mytool a");
    assert_eq!(meant(&scratch), "mytool a");
}
