//! What still holds of a policy that has an error.

use callvet::internals::model::{Call, Verdict};
use callvet::internals::policy;
use callvet::internals::state::{self, Machine, RealDisk};
use serde_json::json;

use crate::support::{Scratch, outcome};

const USER: &str = "~/.config/callvet/policy.toml";
const PROJECT: &str = ".claude/callvet.toml";
const MANAGED: &str = "~/managed.toml";

fn decide(scratch: &Scratch, call: Call) -> String {
    let managed = scratch.path(MANAGED).to_str().unwrap().into();
    let machine = Machine { managed, ..Machine::with_home(scratch.home.to_str().unwrap()) };
    let project = scratch.project.to_str().unwrap();
    let policy = state::load(&machine, project, None);
    assert!(!policy.problems.is_empty());
    let call = Call { cwd: Some(project.into()), ..call };
    let evaluation = policy::judge(&call, &policy, &machine.dirs(project), &RealDisk);
    outcome(&evaluation)
}

fn bash(command: &str) -> Call {
    Call::bash(command, "")
}

#[test]
fn the_rules_around_an_error_hold_in_every_layer() {
    let slips: [(&str, &[u8]); 14] = [
        ("colour = 1", b""),
        ("extends = 'gone.toml'", b""),
        ("disable = 'nothing'", b""),
        ("log = all", b""),
        ("", b"[[deny]]\ncomand = 'x'"),
        ("", b"[[deny]]\nregex = '('"),
        ("", b"[[deny]]\ncommand = 'x"),
        ("", b"[[deny]]\ncommand = ['x',"),
        ("", b"[[deny]]\ncommand = 'x'\nreason = \"\"\"open"),
        ("", b"[[ask\ncommand = 'x'"),
        ("", b"[what is this]\nmode = 'plan'"),
        ("", b"[deny]\ncommand = 'x'"),
        ("", b"<<<<<<< HEAD\n=======\n>>>>>>> theirs"),
        ("", b"# caf\xe9"),
    ];
    for file in [USER, PROJECT, MANAGED] {
        for (top, middle) in slips {
            let scratch = Scratch::new();
            let before = format!("\u{feff}{top}\r\n[[deny]]\r\nid = 'before'\r\ncommand = [\r\n'one',\r\n]\r\n");
            let after =
                b"\n[[deny]]\nid = 'after'\ncommand = 'two'\nreason = \"\"\"\n[No].\"\"\"\n[agent.a]\ntools = 'Read'";
            scratch.write(file, [before.as_bytes(), middle, after].concat());
            let by_agent = Call { agents: vec!["a".into()], ..bash("ls") };
            let verdicts = [bash("one"), bash("two"), bash("ls"), by_agent].map(|call| decide(&scratch, call));
            assert_eq!(
                verdicts,
                ["deny:before", "deny:after", "ask:broken", "deny:tools"],
                "{file} {top} {}",
                middle.escape_ascii()
            );
        }
    }
}

#[test]
fn a_rule_with_an_error_keeps_what_can_be_read_of_it() {
    for rule in [
        "[[deny]]\ncommand = ['a | b', 'ship']",
        "[[deny]]\ncommand = ['a' 'ship']",
        "[[deny]]\ncommand = [\n'a,\n'ship',\n]",
        "[[deny]]\ncommand = 'ship'\nreson = 'No.'",
        "[[deny]]\ncommand = 'ship'\nreason = No.",
        "[[deny]]\ncommand = 'ship'\nmode = ['plan', 'defualt']",
        "[[deny]]\ncommand = 'ship'\nwithin = ['a', '$HOME/b']",
        "[[deny]]\ncommand = 'ship'\ninput = { command = '(' }",
        "[[deny]]\ncommand = 'a'\nregex = '^ship'",
        "[[deny]]\ncommand = 'a'\ncommand = 'ship'",
        "[[deny]]\rcommand = 'ship'\r",
        "[[deny]\ncommand = 'ship'",
        "[deny]\ncommand = 'ship'",
        "deny = [\n{ command = 'a },\n{ command = 'ship' },\n]",
    ] {
        assert!(decide(&Scratch::with_policy(rule), bash("ship")).starts_with("deny:line"), "{rule}");
    }
}

#[test]
fn nothing_in_a_broken_policy_loosens() {
    let deny = "[[deny]]\nid = 'kept'\ndelete = 'src/**'\n";
    for (text, command, expected) in [
        (format!("disable = 'kept'\n{deny}"), "rm src/a", "deny:kept"),
        (format!("{deny}[[allow]]\ncommand = 'rm'\noverrides = 'kept'"), "rm src/a", "deny:kept"),
        (format!("{deny}[[ask]]\ncommand = 'rm'\noverrides = 'kept'"), "rm src/a", "deny:kept"),
        (format!("{deny}[[program]]\nname = 'rm'\noperands = 'text...'"), "rm src/a", "deny:kept"),
        (
            "roots = '~/lib'\n[[deny]]\nid = 'kept'\nwrite = '/**'\nexcept = '{project}/**'".into(),
            "touch ~/lib/a",
            "deny:kept",
        ),
        ("unmatched = 'deny'\n[[allow]]\ncommand = 'ship'".into(), "ship", "deny:unmatched"),
        ("unmatched = 'deny'\n[[ask]]\ncommand = 'ship'".into(), "ship", "deny:unmatched"),
        ("extends = 'readonly'".into(), "touch a", "deny:unmatched"),
        ("on_ask = 'deny'\n[[ask]]\nid = 'kept'\ncommand = 'ship'".into(), "ship", "deny:kept"),
    ] {
        let scratch = Scratch::with_policy(&format!("colour = 1\n{text}"));
        assert_eq!(decide(&scratch, bash(command)), expected, "{text}");
    }
}

#[test]
fn an_agent_keeps_its_presets_and_the_reason_names_the_error() {
    let scratch = Scratch::with_policy("[agent.a]\nextends = ['readonly', 'gone.toml']");
    let payload = scratch.payload("Write", json!({ "file_path": "a", "content": "" }));
    let run = scratch.hook(&["--agent", "a"], &payload);
    assert_eq!(run.verdict(), Verdict::Deny.name());
    assert!(run.stdout.contains("has an error at /home/user/.config/callvet/policy.toml:2"), "{}", run.stdout);
}
