//! `callvet install` and `callvet uninstall`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Scratch;

const USER: &str = "~/.claude/settings.json";
const EVENTS: [&str; 3] = ["PreToolUse", "PermissionRequest", "PreSkillShellCommand"];
const ENDS: [&str; 3] = ["PostToolUse", "PostToolUseFailure", "Interrupt"];
const STARTS: [&str; 2] = ["SessionStart", "SubagentStart"];
const LIVED_IN: &str = r#"{
  "z": [1.50, 1e3, 12345678901234567890123, -0],
  "name": "caf\u00e9 \/ 日本",
  "hooks": {
    "PreToolUse": [
      { "matcher": "Bash", "hooks": [{ "type": "command", "command": "lint --all" }] }
    ],
    "Stop": []
  },
  "a": {}
}
"#;

fn settings(scratch: &Scratch, file: &str) -> Value {
    serde_json::from_str(scratch.read(file).trim_start_matches('\u{feff}')).unwrap()
}

fn handler(command: &str, arguments: &[&str]) -> Value {
    json!({ "type": "command", "command": command, "args": arguments, "timeout": 10, "onFailure": "block" })
}

fn group(handler: Value) -> Value {
    json!({ "matcher": "*", "hooks": [handler] })
}

fn registered(handler: &Value) -> Value {
    let flags = handler["args"].as_array().unwrap().iter().cloned();
    let flags = flags.filter(|word| word != "--headless" && word != "--approve-prompts");
    let arguments: Value = [json!("brief")].into_iter().chain(flags).collect();
    let brief = json!({ "type": "command", "command": handler["command"], "args": arguments, "timeout": 10 });
    let hooks = EVENTS.map(|event| (event, handler)).into_iter().chain(STARTS.map(|event| (event, &brief)));
    let hooks = hooks.map(|(event, handler)| (event, json!([group(handler.clone())])));
    let after = json!({ "type": "command", "command": handler["command"], "args": [], "timeout": 10 });
    let ends = ENDS.map(|event| (event, json!([group(after.clone())])));
    json!({ "hooks": Value::from_iter(hooks.chain(ends)) })
}

#[test]
fn each_scope_has_its_file_and_only_the_shared_one_has_no_absolute_path() {
    for (flags, file, program) in [
        (&[][..], USER, "/bin/callvet"),
        (&["--user"], USER, "/bin/callvet"),
        (&["--local"], ".claude/settings.local.json", "/bin/callvet"),
        (&["--project"], ".claude/settings.json", "callvet"),
    ] {
        let scratch = Scratch::new();
        scratch.write("src/main.rs", "");
        let mut install = scratch.command(&["install"]);
        install.args(flags).current_dir(scratch.path("src"));
        scratch.feed(install, "").success();
        assert_eq!(settings(&scratch, file), registered(&handler(program, &[])), "{flags:?}");
        scratch.run(&[&["uninstall"], flags].concat()).success();
        assert_eq!(scratch.read(file), "{}\n", "{flags:?}");
    }
}

#[test]
fn the_configuration_folder_can_be_moved() {
    let scratch = Scratch::new();
    let mut install = scratch.command(&["install"]);
    install.env("CLAUDE_CONFIG_DIR", scratch.path("~/élan vital"));
    scratch.feed(install, "").success();
    assert_eq!(settings(&scratch, "~/élan vital/settings.json"), registered(&handler("/bin/callvet", &[])));
    assert!(!scratch.path(USER).exists());
}

#[test]
fn the_hook_s_flags_are_handed_on_with_a_policy_path_that_holds_anywhere() {
    let scratch = Scratch::new();
    scratch.write("a \"b\".toml", "");
    let flags = ["--policy", "./a \"b\".toml", "--agent", "x y", "--headless", "--approve-prompts"];
    for (scope, file, program, policy) in [
        ("--user", USER, "/bin/callvet", "/home/user/project/a \"b\".toml"),
        ("--project", ".claude/settings.json", "callvet", "${CLAUDE_PROJECT_DIR}/a \"b\".toml"),
    ] {
        scratch.run(&[&["install", scope], &flags[..]].concat()).success();
        let arguments = [&["--policy", policy], &flags[2..]].concat();
        assert_eq!(settings(&scratch, file), registered(&handler(program, &arguments)));
    }
    assert_eq!(
        scratch.run(&["install", "--policy", "gone.toml"]).failure(),
        "error: cannot read the policy /home/user/project/gone.toml: No such file or directory (os error 2)\n"
    );
}

#[test]
fn a_file_keeps_its_text_however_it_was_saved() {
    for (form, text) in [
        ("plain", LIVED_IN.to_owned()),
        ("CRLF", LIVED_IN.replace('\n', "\r\n")),
        ("tabs", LIVED_IN.replace("  ", "\t")),
        ("four spaces", LIVED_IN.replace("  ", "    ")),
        ("no final newline", LIVED_IN.trim_end().into()),
        ("byte-order mark", format!("\u{feff}{LIVED_IN}")),
    ] {
        let scratch = Scratch::new();
        scratch.write(USER, &text);
        scratch.run(&["install"]).success();
        let installed = scratch.read(USER);
        assert_eq!(settings(&scratch, USER)["hooks"]["PreToolUse"][1], group(handler("/bin/callvet", &[])), "{form}");
        let indent: String = text.lines().nth(1).unwrap().chars().take_while(|letter| *letter != '"').collect();
        assert!(installed.contains(&format!("\n{}\"timeout\"", indent.repeat(6))), "{form}: {installed}");
        let newline = if form == "CRLF" { "\r\n" } else { "\n" };
        assert!(!installed.replace(newline, "").contains(['\r', '\n']), "{form}");
        scratch.run(&["uninstall"]).success();
        assert_eq!(scratch.read(USER), text, "{form}");
    }
}

#[test]
fn a_second_run_writes_nothing() {
    let scratch = Scratch::new();
    let mut reports = String::new();
    let mut run = |command| reports += scratch.run(&[command]).success();
    run("uninstall");
    assert!(!scratch.path("~/.claude").exists());
    run("install");
    let inode = || fs::metadata(scratch.path(USER)).unwrap().ino();
    let first = inode();
    run("install");
    assert_eq!(inode(), first);
    run("uninstall");
    assert_snapshot!(reports);
}

#[test]
fn an_older_entry_is_brought_up_to_date_and_others_are_left() {
    let ours = || handler("/bin/callvet", &[]);
    let shell = |command: &str| json!({ "type": "command", "command": command });
    let other = || shell("lint");
    for (before, after) in [
        (
            json!([group(handler("/old/callvet", &["--headless"])), group(other())]),
            json!([group(ours()), group(other())]),
        ),
        (json!([{ "hooks": [other(), shell("'/o ld/callvet' --headless")] }]), json!([{ "hooks": [other(), ours()] }])),
        (json!([group(shell("callvet")), group(shell("~/bin/callvet"))]), json!([group(ours())])),
        (json!([{ "matcher": "Bash", "hooks": [ours()] }]), json!([group(ours())])),
        (json!([group(json!({ "command": "callvet", "if": "Bash(rm *)" }))]), json!([group(ours())])),
        (json!([group(shell("callvet-audit"))]), json!([group(shell("callvet-audit")), group(ours())])),
        (json!([group(shell("echo callvet"))]), json!([group(shell("echo callvet")), group(ours())])),
        (
            json!([group(shell("callvet --headless | tee x"))]),
            json!([group(shell("callvet --headless | tee x")), group(ours())]),
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write(USER, json!({ "hooks": { "PreToolUse": before } }).to_string());
        scratch.run(&["install"]).success();
        assert_eq!(settings(&scratch, USER)["hooks"]["PreToolUse"], after, "{before}");
    }
}

#[test]
fn of_a_repeated_key_the_one_that_the_host_reads_is_edited() {
    let scratch = Scratch::new();
    scratch.write(USER, r#"{"hooks": {}, "hooks": {}}"#);
    scratch.run(&["install"]).success();
    assert_eq!(settings(&scratch, USER), registered(&handler("/bin/callvet", &[])));
}

#[test]
fn a_link_and_the_mode_of_its_file_survive() {
    let scratch = Scratch::new();
    let real = "~/dotfiles/claude.json";
    let mode = || fs::metadata(scratch.path(real)).unwrap().mode() & 0o777;
    scratch.link(USER, "../dotfiles/claude.json");
    scratch.run(&["install"]).success();
    assert_eq!(mode(), 0o600);
    fs::set_permissions(scratch.path(real), Permissions::from_mode(0o664)).unwrap();
    scratch.run(&["install", "--headless"]).success();
    assert!(scratch.path(USER).is_symlink());
    assert_eq!(settings(&scratch, real), registered(&handler("/bin/callvet", &["--headless"])));
    assert_eq!(mode(), 0o664);
    assert_eq!(fs::read_dir(scratch.path("~/dotfiles")).unwrap().count(), 1);
}

#[test]
fn a_file_that_cannot_be_edited_is_left_untouched() {
    let mut messages = String::new();
    for text in [
        &b"{\n  \"model\": \"x\",\n}"[..],
        b"{ // mine\n}",
        b"{\"model\": ",
        b"[]",
        b"{\"hooks\": []}",
        b"{\"hooks\": {\"PermissionRequest\": {}}}",
        b"\xff\xfe{\0}\0",
    ] {
        let scratch = Scratch::new();
        scratch.write(USER, text);
        messages += scratch.run(&["install"]).failure();
        assert_eq!(fs::read(scratch.path(USER)).unwrap(), text);
    }
    assert_snapshot!(messages);
}

#[test]
fn a_dry_run_shows_the_change_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write(".claude/settings.json", LIVED_IN);
    assert_snapshot!(scratch.run(&["install", "--project", "--dry-run"]).success());
    assert_eq!(scratch.read(".claude/settings.json"), LIVED_IN);
}

#[test]
fn the_report_can_be_json() {
    let scratch = Scratch::new();
    scratch.write(USER, r#"{"disableAllHooks": true}"#);
    assert_eq!(scratch.run(&["install", "--json"]).json()["changed"], true);
    assert_snapshot!(scratch.run(&["install", "--json"]).success());
}

#[test]
fn a_policy_that_does_not_load_is_pointed_out() {
    let scratch = Scratch::new();
    scratch.write("p.toml", "[[deny]]\ncomand = 'rm'");
    let report = scratch.run(&["install", "--policy", "p.toml", "--json"]).json();
    assert!(report["notes"][0].as_str().unwrap().contains("p.toml:2: unknown key `comand`"), "{report}");
}

#[test]
fn others_can_reach_shared_settings_whatever_the_umask() {
    let scratch = Scratch::new();
    let mut install = std::process::Command::new("/bin/sh");
    install.args(["-c", r#"umask 077 && "$0" install --project && "$0" install"#, Scratch::BINARY]);
    install.current_dir(&scratch.project).env_clear().env("HOME", &scratch.home);
    scratch.feed(install, "").success();
    let mode = |folder| fs::metadata(scratch.path(folder)).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(".claude"), mode("~/.claude")], [0o755, 0o700]);
}
