//! `callvet install --host` and `callvet uninstall --host`.

use std::process::Command;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Scratch;

/// Each host with its user's file and its project's.
const FILES: [(&str, &str, &str); 4] = [
    ("codex", "~/.codex/hooks.json", ".codex/hooks.json"),
    ("gemini", "~/.gemini/settings.json", ".gemini/settings.json"),
    ("copilot", "~/.copilot/hooks/callvet.json", ".github/hooks/callvet.json"),
    ("cursor", "~/.cursor/hooks.json", ".cursor/hooks.json"),
];

fn write_to(scratch: &Scratch, file: &str) -> Value {
    scratch.payload("Write", json!({ "file_path": file }))
}

#[test]
fn each_host_gets_its_own_layout() {
    let scratch = Scratch::new();
    let install =
        |(host, file, _)| scratch.run(&["install", "--host", host]).success().to_owned() + &scratch.read(file);
    assert_snapshot!(FILES.map(install).join("\n"));
}

#[test]
fn every_file_that_install_writes_is_guarded() {
    let (asking, denying) = (Scratch::new(), Scratch::with_policy("extends = ['catastrophes']"));
    for (host, user, project) in FILES {
        asking.run(&["install", "--host", host, "--project"]).success();
        assert!(asking.read(project).contains(&format!("\"callvet --host {host} || exit 2\"")));
        for file in [user, project] {
            let verdicts = [&asking, &denying].map(|scratch| scratch.hook(&[], &write_to(scratch, file)).outcome());
            assert_eq!(verdicts, ["ask:guard.settings", "deny:guard.switch-off"], "{file}");
        }
    }
}

#[test]
fn a_variable_moves_the_file_and_its_guard() {
    let scratch = Scratch::new();
    for (host, variable, file) in [
        ("codex", "CODEX_HOME", "~/moved/hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", "~/moved/.gemini/settings.json"),
        ("copilot", "COPILOT_HOME", "~/moved/hooks/callvet.json"),
    ] {
        let run = |arguments, input: String| {
            let mut command = scratch.command(arguments);
            command.env(variable, scratch.path("~/moved"));
            scratch.feed(command, input)
        };
        let install = ["install", "--host", host];
        run(&install, String::new()).success();
        assert!(scratch.read(file).contains("callvet --host"));
        assert_eq!(run(&[], write_to(&scratch, file).to_string()).outcome(), "ask:guard.settings", "{host}");
    }
}

#[test]
fn only_callvet_s_entry_changes_and_uninstall_restores_the_text() {
    let grouped = "{\r\n\t\"hooks\": {\r\n\t\t\"Stop\": []\r\n\t}\r\n}\r\n";
    let commented = "// Mine.\n{\n  \"ui\": { \"theme\": \"dark\" } /* for now */\n}\n";
    let flat = "\u{feff}{\n  \"version\": 1,\n  \"hooks\": {\n    \"preToolUse\": [\n      { \"command\": \"lint\" }\n    ]\n  }\n}\n";
    let empty = "{\n  \"version\": 1,\n  \"hooks\": {}\n}\n";
    for ((host, file, _), text) in FILES.into_iter().zip([grouped, commented, empty, flat]) {
        let scratch = Scratch::new();
        scratch.write(file, text);
        let changed =
            |words: &[&str]| scratch.run(&[words, &["--host", host, "--json"]].concat()).json()["changed"] == true;
        assert!(changed(&["install", "--agent", "it's me"]) && !changed(&["install", "--agent", "it's me"]), "{host}");
        assert!(changed(&["install"]), "{host}");
        assert_eq!(scratch.read(file).matches("--host").count(), 1, "{host}");
        assert!(changed(&["uninstall"]) && !changed(&["uninstall"]), "{host}");
        assert_eq!(scratch.read(file), text);
    }
}

#[test]
fn the_registered_line_keeps_odd_names_as_text_and_refuses_without_the_binary() {
    let scratch = Scratch::new();
    scratch.write("a $(b) 'c'.toml", "[[deny]]\ncommand = 'x-deny'");
    scratch.run(&["install", "--host=codex", "--project", "--policy", "a $(b) 'c'.toml"]).success();
    let settings: Value = serde_json::from_slice(&std::fs::read(scratch.path(".codex/hooks.json")).unwrap()).unwrap();
    let run = |path: &str| {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap()]);
        shell.current_dir(&scratch.project).env_clear().env("HOME", &scratch.home).env("PATH", scratch.path(path));
        scratch.feed(shell, scratch.bash("x-deny").to_string())
    };
    scratch.link("bin/callvet", Scratch::BINARY);
    assert!(run("bin").success().contains("would run `x-deny`"));
    assert!(run("nowhere").failure().contains("not found"));
}

#[test]
fn what_a_host_cannot_do_is_an_error_and_what_stops_the_hook_a_note() {
    let scratch = Scratch::new();
    scratch.write("~/.gemini/settings.json", "{\n  \"a\": 1,\n}");
    scratch.write("~/.codex/hooks.json", "// No.\n{}");
    let errors = [
        &["install", "--host=codex", "--local"][..],
        &["uninstall", "--host=cursor", "--managed"],
        &["install", "--host=copilot", "--approve-prompts"],
        &["install", "--host=gemini"],
        &["install", "--host=codex"],
    ];
    let errors = errors.map(|words| scratch.run(words).failure().to_owned()).concat();
    scratch.write("~/.gemini/settings.json", r#"{"hooksConfig": {"disabled": ["callvet"]}}"#);
    assert_snapshot!(errors + scratch.run(&["install", "--host=gemini"]).success());
}
