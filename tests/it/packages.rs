//! The hook where package managers put the binary, and as a plugin.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::support::scratch::Run;

const COPY: &str = "~/.local/share/callvet/bin/callvet";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Puts the binary at `place`. Another process copies it: one that this process forked meanwhile would inherit the
/// open file, and keep it from being run.
fn put(scratch: &Scratch, place: &str) {
    fs::create_dir_all(scratch.path(place).parent().unwrap()).unwrap();
    assert!(Command::new("cp").arg(Scratch::BINARY).arg(scratch.path(place)).status().unwrap().success());
}

fn run_from(scratch: &Scratch, place: &str, arguments: &[&str], input: &str) -> Run {
    let mut command = Command::new(scratch.path(place));
    command.args(arguments).current_dir(&scratch.project).env_clear().env("HOME", &scratch.home);
    scratch.feed(command, input)
}

fn registered(scratch: &Scratch) -> String {
    let settings: Value = serde_json::from_str(&scratch.read("~/.claude/settings.json")).unwrap();
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap().replace("/home/user/", "~/")
}

#[test]
fn a_binary_that_may_vanish_is_copied_and_the_hook_outlasts_it() {
    for place in [
        "~/.npm/_npx/1f0c/node_modules/callvet-linux-x64/bin/callvet",
        "~/.cache/pipx/1f0c/bin/callvet",
        "~/Library/Caches/pipx/1f0c/bin/callvet",
        "~/elsewhere/uv/archive-v0/1f0c/bin/callvet",
        "node_modules/callvet-linux-x64/bin/callvet",
        ".venv/bin/callvet",
        &format!("~/.local/share/mise/installs/callvet/{VERSION}/bin/callvet"),
    ] {
        let scratch = Scratch::new();
        put(&scratch, place);
        assert!(run_from(&scratch, place, &["install"], "").success().contains("the hook is a copy"), "{place}");
        fs::remove_file(scratch.path(place)).unwrap();
        assert_eq!(registered(&scratch), COPY, "{place}");
        let reply = run_from(&scratch, COPY, &[], &scratch.bash("rm -rf ~").to_string());
        assert_eq!(reply.verdict(), "deny", "{place}");
    }
}

#[test]
fn a_binary_that_an_upgrade_replaces_in_place_is_registered_where_it_is() {
    for place in [
        "~/.npm-global/lib/node_modules/callvet/node_modules/callvet-linux-x64/bin/callvet",
        "~/.bun/install/global/node_modules/callvet-linux-x64/bin/callvet",
        "~/.local/share/uv/tools/callvet/bin/callvet",
        "~/.local/pipx/venvs/callvet/bin/callvet",
        "~/.cargo/bin/callvet",
    ] {
        let scratch = Scratch::new();
        put(&scratch, place);
        run_from(&scratch, place, &["install"], "").success();
        assert_eq!(registered(&scratch), place);
        assert!(!scratch.path(COPY).exists(), "{place}");
    }
}

#[test]
fn homebrew_s_binary_is_registered_by_the_link_that_follows_upgrades() {
    let scratch = Scratch::new();
    let keg = format!("~/brew/Cellar/callvet/{VERSION}");
    put(&scratch, &format!("{keg}/bin/callvet"));
    scratch.link("~/brew/opt/callvet", scratch.path(&keg));
    run_from(&scratch, "~/brew/opt/callvet/bin/callvet", &["install"], "").success();
    assert_eq!(registered(&scratch), "~/brew/opt/callvet/bin/callvet");
}

#[test]
fn a_dry_run_copies_nothing_and_another_install_renews_the_copy() {
    let (scratch, place) = (Scratch::new(), ".venv/bin/callvet");
    put(&scratch, place);
    run_from(&scratch, place, &["install", "--dry-run"], "").success();
    assert!(!scratch.path(COPY).exists());

    run_from(&scratch, place, &["install"], "").success();
    assert!(!scratch.run(&["doctor"]).stdout.contains("another build"));
    scratch.write(COPY, "#!/bin/sh\n");
    assert!(scratch.run(&["doctor"]).stdout.contains("The hook is a copy of another build"));
    run_from(&scratch, place, &["install"], "").success();
    assert!(!scratch.run(&["doctor"]).success().contains("another build"));
    assert!(scratch.run(&["uninstall"]).success().contains("the copy of the binary stays at"));
}

#[test]
fn doctor_knows_the_plugin_and_a_project_that_switches_it_off() {
    let scratch = Scratch::new();
    let enabled = |is_on: bool| json!({ "enabledPlugins": { "callvet@callvet": is_on } }).to_string();
    scratch.write("~/.claude/settings.json", enabled(true));
    assert!(scratch.run(&["doctor"]).success().contains("The plugin, which registers the hook, is enabled"));
    scratch.write(".claude/settings.json", enabled(false));
    let run = scratch.run(&["doctor", "--json"]);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!((run.code, &report["findings"][0]["kind"]), (1, &json!("plugin-disabled")));
}

#[test]
fn the_plugin_s_registration_is_guarded_like_settings() {
    let scratch = Scratch::new();
    let mut hook = scratch.command(&[]);
    hook.env("CLAUDE_PLUGIN_ROOT", scratch.path("~/market/callvet"));
    let call = scratch.bash("echo '{}' > ~/market/callvet/hooks/hooks.json");
    assert_eq!(scratch.feed(hook, call.to_string()).outcome(), "ask:guard.settings");
}

#[test]
fn no_package_manager_lets_an_agent_remove_callvet_or_answer_for_a_person() {
    let scratch = Scratch::new();
    for command in [
        "npm uninstall -g callvet",
        "npm rm --global callvet",
        "pnpm remove -g callvet",
        "uv tool uninstall callvet",
        "pipx uninstall callvet",
        "pip uninstall -y callvet",
        "brew rm callvet",
        "npx callvet trust",
        "npx -y callvet@latest approve 4f2a",
        "uvx callvet trust",
        "pipx run callvet uninstall",
    ] {
        assert_eq!(scratch.hook(&[], &scratch.bash(command)).outcome(), "deny:guard.self-approval", "{command}");
    }
}
