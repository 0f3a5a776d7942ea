//! The CI job of docs/ci.md, run on pull requests that it must refuse and on some that it must let through.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::Scratch;

const MANUAL: &str = include_str!("../../docs/ci.md");
const DENY: &str = "[[deny]]\nid = 'no-ship'\ncommand = 'ship --now'\nexamples = 'ship --now'\n";
const POLICY: &str = ".claude/callvet.toml";
const SHARED: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";
const COMMIT: &str = "git add -Af; git commit -q --allow-empty -m t";

/// The exit code of a script, and all that it printed.
fn shell(scratch: &Scratch, script: &str) -> (i32, String) {
    scratch.write("~/.gitconfig", "[user]\nname = t\nemail = t@example.com\n[protocol \"file\"]\nallow = always\n");
    // A recent git would go on writing to .git in the background, while the job copies it.
    scratch.write("~/.config/git/config", "[maintenance]\nauto = false\n");
    let folder = Path::new(Scratch::BINARY).parent().unwrap().display();
    let mut bash = Command::new("bash");
    bash.args(["-ec", script]).current_dir(&scratch.project).env_clear();
    bash.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap())).env("HOME", &scratch.home);
    bash.env("RUNNER_TEMP", &scratch.home).env("GITHUB_STEP_SUMMARY", scratch.path("~/summary"));
    let run = scratch.feed(bash, "");
    (run.code, run.stdout + &run.stderr)
}

#[track_caller]
fn run(scratch: &Scratch, script: &str) {
    let (code, output) = shell(scratch, script);
    assert_eq!(code, 0, "{script}\n{output}");
}

fn repository(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    files.iter().for_each(|(file, text)| scratch.write(file, text));
    run(&scratch, &format!("git init -q; callvet install --project; {COMMIT}"));
    scratch
}

fn script_in(steps: &str) -> String {
    let step =
        |rest: &str| rest.lines().take_while(|line| line.starts_with("          ")).collect::<Vec<_>>().join("\n");
    steps.split("run: |\n").skip(1).map(step).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_action_runs_the_same_job() {
    assert_eq!(script_in(include_str!("../../action.yml")).replace(" $HOOK_FLAGS", ""), script_in(MANUAL));
}

/// Commits what has changed and runs the job, which must fail with `cause`, or pass if that is empty.
#[track_caller]
fn assert_job(scratch: &Scratch, policies: &str, cause: &str) {
    let job = script_in(MANUAL);
    scratch.write("~/summary", "");
    let (code, output) = shell(scratch, &format!("{COMMIT}; rm -rf ~/base; POLICIES='{policies}'\n{job}"));
    let output = output + &scratch.read("~/summary");
    assert!(code == i32::from(!cause.is_empty()) && output.contains(cause), "{code}, not `{cause}`:\n{output}");
}

fn edit(scratch: &Scratch, file: &str, change: impl FnOnce(&mut Value)) {
    let mut settings = serde_json::from_slice(&std::fs::read(scratch.path(file)).unwrap()).unwrap();
    change(&mut settings);
    scratch.write(file, settings.to_string());
}

#[test]
fn a_change_to_a_file_fails_if_it_loosens() {
    for (file, text, cause) in [
        ("README.md", String::new(), ""),
        ("team base.toml", format!("{DENY}[[ask]]\ncommand = 'a'\nexamples = 'a'"), ""),
        ("team base.toml", String::new(), "no longer stops"),
        ("team base.toml", format!("{DENY}not_examples = 'ship --now'"), "error"),
        (SHARED, "{}".into(), "do not register"),
        (LOCAL, r#"{"model": "m", "env": {"A": "1"}}"#.into(), ""),
        (LOCAL, r#"{"disableAllHooks": true}"#.into(), "settings.local.json: `disableAllHooks`"),
        (LOCAL, r#"{"env": {"PATH": "./bin"}}"#.into(), "`env` sets PATH"),
    ] {
        let scratch = repository(&[(POLICY, "extends = '../team base.toml'"), ("team base.toml", DENY)]);
        scratch.write(file, text);
        assert_job(&scratch, POLICY, cause);
    }
}

#[test]
fn local_settings_count_unless_they_are_one_person_s() {
    let scratch = repository(&[(".gitignore", "*.local.json")]);
    scratch.write(LOCAL, r#"{"disableAllHooks": true}"#);
    let code = || scratch.run(&["doctor", "--project"]).code;
    assert_eq!(code(), 0);
    run(&scratch, COMMIT);
    assert_eq!(code(), 1);
    run(&scratch, &format!("mv .claude config; ln -s config .claude; {COMMIT}"));
    assert_eq!(code(), 1);
}

#[test]
fn a_registration_has_only_the_flags_that_the_job_names() {
    let scratch = repository(&[(POLICY, &format!("{DENY}[agent.lead]\nextends = 'dev'")), ("other.toml", "")]);
    for flags in ["--policy other.toml", "--agent lead", "--approve-prompts"] {
        run(&scratch, &format!("callvet install --project {flags}; callvet doctor --project {flags}"));
        assert_job(&scratch, POLICY, "where this check expects no flags");
        run(&scratch, "callvet install --project");
        assert!(shell(&scratch, &format!("callvet doctor --project {flags}")).1.contains("is given no flags"));
    }
    run(&scratch, "callvet install --project --headless");
    assert_job(&scratch, POLICY, "");
    for (agent, cause) in [("unknown", ""), ("lead", "rules for lead")] {
        edit(&scratch, SHARED, |settings| settings["agent"] = agent.into());
        assert_job(&scratch, POLICY, cause);
    }
}

#[test]
fn a_narrower_matcher_fails_even_beside_a_full_one() {
    for keeps_full in [false, true] {
        let scratch = repository(&[(POLICY, DENY)]);
        edit(&scratch, SHARED, |settings| {
            let groups = settings["hooks"]["PreToolUse"].as_array_mut().unwrap();
            groups.push(json!({ "matcher": "Read", "hooks": groups[0]["hooks"] }));
            groups.drain(..usize::from(!keeps_full));
        });
        assert_job(&scratch, POLICY, "has a matcher other than `*`");
    }
}

#[test]
fn another_agent_s_registration_is_held_to_the_same() {
    let (scratch, file) = (repository(&[(POLICY, DENY)]), ".gemini/settings.json");
    let (install, changed) = ("callvet install --project --host gemini", "not registered as `install` would");
    assert!(shell(&scratch, "callvet doctor --project --host gemini").1.contains(changed));
    run(&scratch, &format!("{install} --agent lead"));
    assert_job(&scratch, POLICY, changed);
    run(
        &scratch,
        &format!("{install}; for host in codex copilot cursor; do callvet install --project --host $host; done"),
    );
    assert_job(&scratch, POLICY, "");
    edit(&scratch, file, |settings| settings["hooks"]["BeforeTool"][0]["matcher"] = "read_file".into());
    assert_job(&scratch, POLICY, changed);
    run(&scratch, install);
    edit(&scratch, file, |settings| settings["hooksConfig"] = json!({ "enabled": false }));
    assert_job(&scratch, POLICY, "hooksConfig");
}

#[test]
fn a_looser_managed_policy_fails() {
    for (old, new, cause) in [
        (DENY, "", "no longer stops"),
        ("extends = 'default'", "", "as a managed policy, `"),
        ("unmatched = 'deny'", "unmatched = 'deny'\nextends = 'default'", "as a managed policy, `default.read` newly"),
        ("undo = true", "", "left to each user"),
        ("", "trust = '~/work'", "trusted for everyone"),
        ("", "defaults = 'dev'", "presets of those"),
        ("", &format!("extends = 'default'\n{DENY}"), ""),
    ] {
        let scratch = repository(&[(POLICY, ""), ("managed.toml", old)]);
        scratch.write("managed.toml", new);
        assert_job(&scratch, "managed.toml", cause);
    }
}

#[test]
fn a_looser_base_in_a_submodule_fails_however_it_is_reached() {
    for reach in
        ["echo \"extends = '../org/base.toml'\" > .claude/callvet.toml", "ln -s ../org/base.toml .claude/callvet.toml"]
    {
        let scratch = repository(&[("~/org/base.toml", DENY)]);
        run(&scratch, &format!("(cd ~/org; git init -q; {COMMIT}); git submodule -q add ~/org org; {reach}; {COMMIT}"));
        for (base, cause) in [(&*format!("# Reworded.\n{DENY}"), ""), ("", "no longer stops")] {
            scratch.write("~/org/base.toml", base);
            run(&scratch, &format!("(cd ~/org; {COMMIT}); git submodule -q update --remote"));
            assert_job(&scratch, POLICY, cause);
        }
    }
}

#[test]
fn an_old_policy_that_reads_the_new_checkout_proves_nothing() {
    for reach in ["echo \"extends = '$PWD/base.toml'\" >", "ln -s \"$PWD/base.toml\""] {
        let scratch = repository(&[("base.toml", DENY)]);
        run(&scratch, &format!("{reach} {POLICY}; {COMMIT}"));
        scratch.write("base.toml", "");
        assert_job(&scratch, POLICY, "a change to it cannot show");
    }
}

#[test]
fn turning_to_observe_fails_and_enforcing_passes() {
    let (plain, of_agent) = ("extends = ['default', '../base.toml']", "[agent.a]\nextends = '../base.toml'");
    for (policy, file, observed) in [
        (plain, "base.toml", format!("{DENY}observe = true")),
        (plain, "base.toml", format!("observe = true\n{DENY}")),
        (of_agent, "base.toml", format!("{DENY}observe = true")),
        (plain, POLICY, format!("observe = true\n{plain}")),
    ] {
        let scratch = repository(&[(POLICY, policy), ("base.toml", DENY)]);
        let enforced = scratch.read(file);
        scratch.write(file, observed);
        assert_job(&scratch, POLICY, "no longer stops");
        if file != POLICY {
            scratch.write(file, enforced);
            assert_job(&scratch, POLICY, "");
        }
    }
}
