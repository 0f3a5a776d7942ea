//! `callvet trust` and `callvet init`.

use std::os::unix::fs::PermissionsExt;

use insta::assert_snapshot;
use serde_json::json;

use crate::support::Scratch;

const PROJECT: &str = ".claude/callvet.toml";
const STORE: &str = "~/.local/state/callvet/trust.json";

#[test]
fn trust_says_what_the_policy_loosens() {
    let scratch = Scratch::new();
    let policy = r#"extends = "dev"
        roots = "../lib"
        disable = "git.reset-hard"
        notify = ["say", "a\u001b[2K b"]
        log = "none"
        allow = [{ command = "rm", within = "{tmp}/**", overrides = "git.force-push" }]
        program = [{ name = "notes" }]"#;
    scratch.write(PROJECT, policy);
    assert_snapshot!(scratch.run(&["trust"]).success(), @r#"
    Trusted /home/user/project/.claude/callvet.toml
      allows    command rm within {tmp}/** (callvet.toml:6)
                write {project}/**, {tmp}/**, and deletes there that lose nothing (dev.write)
                effect project-code within {project}/** (dev.project-code)
                effect project-script within {project}/** (dev.project-scripts)
                effect git-local within {project}/** (dev.git-local)
                effect discard-changes, git-rewrite within {project}/** (dev.git-restore)
                effect query (dev.query)
                effect fetch within {project}/** (dev.fetch)
                and 3 more, which --json lists
      disables  git.reset-hard
      overrides git.force-push
      roots     /home/user/lib
      specs     notes
      starts    say 'a\u{1b}[2K b'
      sets      log = "none"
    What a later edit loosens waits for `callvet trust`. `callvet trust --revoke` ends this trust.
    "#);
    let mode = |path| scratch.path(path).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("~/.local/state/callvet"), mode(STORE)), (0o700, 0o600));
    assert_snapshot!(scratch.run(&["trust", "--revoke"]).success(), @"The policy of /home/user/project is no longer trusted.");
    assert_snapshot!(scratch.run(&["trust", "--revoke"]).success(), @"The policy of /home/user/project was not trusted.");
}

#[test]
fn trust_reports_as_json() {
    let scratch = Scratch::new();
    scratch.write(PROJECT, "extends = 'catastrophes'");
    for changed in [true, false] {
        let expected = json!({
            "project": "/home/user/project",
            "trusted": true,
            "changed": changed,
            "dry_run": false,
            "digest": "sha256:9521dcd7073c5ee5e7e753512afc1ee202f844a26c2878608a07f4a60cd21c61",
            "diff": null,
            "newly_loosens": null,
            "files": ["/home/user/project/.claude/callvet.toml"],
            "loosens": { "disables": ["the rules of `default` that it does not extend"] },
        });
        assert_eq!(scratch.run(&["trust", "--json"]).json(), expected);
    }
}

#[test]
fn trust_refuses_what_it_cannot_pin() {
    let scratch = Scratch::new();
    assert_snapshot!(scratch.run(&["trust"]).failure(), @r"
    error: /home/user/project/.claude/callvet.toml does not exist
    help: `callvet init --project` writes one
    ");
    scratch.write(PROJECT, "extend = 'dev'");
    assert_snapshot!(scratch.run(&["trust"]).failure(), @r"
    error: /home/user/project/.claude/callvet.toml:1: unknown key `extend` in a policy (did you mean `extends`?)
    help: a policy that does not load cannot be trusted; `callvet check` lists every problem
    ");
    scratch.write(PROJECT, "");
    let newer = r#"{ "version": 2, "projects": {} }"#;
    scratch.write(STORE, newer);
    assert_snapshot!(scratch.run(&["trust"]).failure(), @r"
    error: cannot update /home/user/.local/state/callvet/trust.json: its format is version 2, not 1
    help: if it is damaged, remove it and trust your projects again
    ");
    assert_eq!(scratch.read(STORE), newer);
}

#[test]
fn init_writes_a_policy_once() {
    let scratch = Scratch::new();
    assert_snapshot!(scratch.run(&["init"]).success(), @"Wrote /home/user/.config/callvet/policy.toml");
    assert_snapshot!(scratch.run(&["init", "--project"]).success(), @r"
    Wrote /home/user/project/.claude/callvet.toml
    Until you run `callvet trust`, it can only make verdicts stricter. So can each later edit.
    ");
    scratch.write(PROJECT, "# mine");
    assert_snapshot!(scratch.run(&["init", "--project"]).failure(), @r"
    error: /home/user/project/.claude/callvet.toml already exists
    help: edit it, or add presets to it, as with `callvet init --preset dev`
    ");
    assert_eq!(scratch.read(PROJECT), "# mine");
}

#[test]
fn the_starter_s_examples_load_once_uncommented() {
    let scratch = Scratch::new();
    scratch.run(&["init", "--project"]).success();
    let starter = scratch.read(PROJECT);
    let (opening, examples) = starter.split_once("\n## ").unwrap();
    scratch.write(PROJECT, format!("{opening}\n## {}", examples.replace("\n# ", "\n")));
    let (layer, _, problems) = callvet::internals::state::load_file(scratch.path(PROJECT).to_str().unwrap());
    assert_eq!((layer.rules.len(), problems), (3, Vec::new()));
}

#[test]
fn the_environment_places_the_user_s_policy() {
    let scratch = Scratch::new();
    let init = |name, value: &std::path::Path| {
        let mut command = scratch.command(&["init"]);
        command.env(name, value);
        scratch.feed(command, "")
    };
    assert_snapshot!(init("XDG_CONFIG_HOME", &scratch.path("~/x")).success(), @"Wrote /home/user/x/callvet/policy.toml");
    assert_snapshot!(init("XDG_CONFIG_HOME", "x".as_ref()).success(), @"Wrote /home/user/.config/callvet/policy.toml");
    assert_snapshot!(init("HOME", "home".as_ref()).failure(), @"error: HOME is not set to an absolute path in UTF-8, so your policy cannot be found");
}

#[test]
fn init_reports_as_json() {
    assert_eq!(Scratch::new().run(&["init", "--json"]).json()["file"], "/home/user/.config/callvet/policy.toml");
}
