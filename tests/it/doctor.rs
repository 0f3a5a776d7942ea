//! `callvet doctor`: each finding, the probe, and the check of a repository.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Scratch;

const USER: &str = "~/.claude/settings.json";
const SHARED: &str = ".claude/settings.json";
const HANDLER: &str = "/hooks/PreToolUse/0/hooks/0";

/// Sets `key` in the object at `pointer`.
fn set(scratch: &Scratch, file: &str, pointer: &str, key: &str, value: Value) {
    let mut settings: Value = serde_json::from_slice(&fs::read(scratch.path(file)).unwrap()).unwrap();
    settings.pointer_mut(pointer).unwrap()[key] = value;
    scratch.write(file, settings.to_string());
}

fn installed(flags: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&[&["install"], flags].concat()).success();
    scratch
}

fn kinds(scratch: &Scratch, flags: &[&str]) -> String {
    let run = scratch.run(&[&["doctor", "--json"], flags].concat());
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let mut kinds: Vec<_> =
        report["findings"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap()).collect();
    assert_eq!(run.code, i32::from(!kinds.is_empty()));
    kinds.dedup();
    kinds.join(" ")
}

fn program(scratch: &Scratch, file: &str, script: &str) -> Value {
    scratch.write(file, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(scratch.path(file), fs::Permissions::from_mode(0o755)).unwrap();
    json!(scratch.path(file))
}

#[test]
fn a_sound_set_up_passes_and_leaves_no_state() {
    let scratch = installed(&[]);
    assert_snapshot!(scratch.run(&["doctor"]).success());
    assert!(!scratch.path("~/.local").exists());
}

#[test]
fn each_finding_has_its_remedy() {
    let scratch = installed(&[]);
    scratch.write("~/.config/callvet/policy.toml", "[[allow]]\ncommand = \"rm\"\nwithin = \"{tmp}/**\"\n");
    scratch.write(".claude/callvet.toml", "");
    scratch.write(SHARED, r#"{"disableAllHooks": true, "permissions": {"deny": ["Bash(rm -r *)", "Bash(curl *)"]}}"#);
    scratch.write(".claude/settings.local.json", r#"{"cleanupPeriodDays": "3"}"#);
    let run = scratch.run(&["doctor"]);
    assert_eq!(run.code, 1);
    assert_snapshot!(run.stdout);
}

#[test]
fn a_change_to_the_settings_is_found_on_a_machine_and_in_a_repository() {
    for (pointer, key, value, expected) in [
        ("", "unheardOf", json!(5), ""),
        ("", "env", json!({ "A": 1 }), ""),
        ("", "permissions", json!({ "deny": [5, "Bash(x"] }), ""),
        ("/hooks", "Stop", json!([{ "matcher": 5 }]), ""),
        ("", "hooks", json!({}), "not-registered"),
        ("/hooks", "PermissionRequest", json!([]), "missing-event"),
        ("/hooks/PreToolUse/0", "matcher", json!("Bash"), "narrow-matcher"),
        (HANDLER, "if", json!("Bash(rm *)"), "conditional"),
        (HANDLER, "async", json!(true), "async"),
        (HANDLER, "type", json!("prompt"), "not-a-command"),
        (HANDLER, "onFailure", json!("continue"), "fails-open"),
        (HANDLER, "args", json!(["brief"]), "missing-event"),
        (HANDLER, "args", json!(["--explain"]), "bad-arguments"),
        (HANDLER, "args", json!(["--policy", "p.toml"]), "relative-path"),
        (HANDLER, "args", json!(["--policy", "${CLAUDE_PROJECT_DIR}/p.toml"]), "broken-policy"),
        (HANDLER, "timeout", json!("10"), "dropped-settings"),
        ("", "model", json!(null), "dropped-settings"),
        ("", "permissions", json!({ "defaultMode": "yolo" }), "dropped-settings"),
        ("", "disableAllHooks", json!(true), "hooks-disabled"),
    ] {
        for (file, flags) in [(USER, &[][..]), (SHARED, &["--project"])] {
            let scratch = installed(flags);
            set(&scratch, file, pointer, key, value.clone());
            let found = kinds(&scratch, flags).replace("unexpected-flags ", "");
            assert_eq!(found, expected, "{key} = {value} in {file}");
        }
    }
}

#[test]
fn the_repository_s_check_ignores_the_machine() {
    let scratch = installed(&[]);
    assert_eq!(kinds(&scratch, &["--project"]), "not-registered");
    scratch.run(&["install", "--project"]).success();
    scratch.write(USER, "{");
    scratch.write(".claude/callvet.toml", "");
    assert_eq!(kinds(&scratch, &["--project"]), "");
    scratch.write(".claude/callvet.toml", "extend = []");
    assert_eq!(kinds(&scratch, &["--project"]), "broken-policy");
    set(&scratch, SHARED, HANDLER, "command", json!("${CLAUDE_PROJECT_DIR}/tools/callvet"));
    set(&scratch, SHARED, HANDLER, "args", json!(["--policy", "/srv/policy.toml"]));
    assert_eq!(kinds(&scratch, &["--project"]), "foreign-binary unexpected-flags broken-policy outside-policy");
}

#[test]
fn a_binary_that_does_not_deny_is_found() {
    for (script, expected) in [("exit 0", "did not deny it"), ("exit 3", "failed"), ("exec /bin/sleep 60", "no answer")]
    {
        let scratch = installed(&[]);
        set(&scratch, USER, HANDLER, "command", program(&scratch, "~/bin/callvet", script));
        assert!(scratch.run(&["doctor"]).stdout.contains(expected), "{script}");
    }
    let scratch = installed(&[]);
    set(&scratch, USER, HANDLER, "command", json!("/absent/callvet"));
    assert_eq!(kinds(&scratch, &[]), "missing-binary");
}

#[test]
fn a_program_that_the_project_names_is_not_started() {
    let scratch = installed(&["--local"]);
    let script = format!(": > '{}'", scratch.path("started").display());
    set(&scratch, ".claude/settings.local.json", HANDLER, "command", program(&scratch, "tools/callvet", &script));
    assert_eq!(kinds(&scratch, &[]), "foreign-binary");
    assert!(!scratch.path("started").exists());
}

#[test]
fn a_native_rule_is_found_where_it_shadows_an_allow() {
    for (allow, native, expected) in [
        ("command = 'git push'", "Bash(git:*)", "shadowed-allow"),
        ("command = 'make'", "Bash(make install*)", "shadowed-allow"),
        ("regex = '^make '", "Bash(make install)", "shadowed-allow"),
        ("write = 'docs/**'", "Edit(docs/api/**)", "shadowed-allow"),
        ("host = 'docs.rs'", "WebFetch", "shadowed-allow"),
        ("tool = 'mcp__db__query'", "mcp__db", "shadowed-allow"),
        ("command = 'make'", "Read(notes/**)", ""),
        ("command = 'make'\n[[deny]]\ncommand = 'make install'", "Bash(make install)", ""),
    ] {
        let scratch = installed(&[]);
        scratch.write("~/.config/callvet/policy.toml", format!("[[allow]]\n{allow}\n"));
        set(&scratch, USER, "", "permissions", json!({ "ask": [native] }));
        assert_eq!(kinds(&scratch, &[]), expected, "{native} against {allow}");
    }
}

#[test]
fn findings_fail_a_job_that_does_not_read_them() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let scratch = Scratch::new();
    assert_eq!(scratch.command(&["doctor", "--project"]).stdout(writer).status().unwrap().code(), Some(1));
}
