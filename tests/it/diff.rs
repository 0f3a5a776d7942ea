//! `callvet diff`, as its users run it, and the examples of docs/ci.md.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::Scratch;

const MANUAL: &str = include_str!("../../docs/ci.md");
const DENY: &str = "[[deny]]\nid = 'no-ship'\ncommand = 'ship --now'\n";

fn with(old: &str, new: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("old.toml", old);
    scratch.write("new.toml", new);
    scratch
}

#[test]
fn removing_a_deny_fails_the_gate_and_adding_one_passes() {
    let scratch = with(DENY, "");
    let removed = scratch.run(&["diff", "old.toml", "new.toml", "--fail-on-loosen"]);
    let added = scratch.run(&["diff", "/dev/null", "old.toml", "--fail-on-loosen"]);
    assert_eq!(removed.code, 1);
    assert_eq!(scratch.run(&["diff", "old.toml", "new.toml"]).success(), removed.stdout);
    assert_snapshot!([&removed.stdout, added.success()].join("\n"));
}

#[test]
fn a_rule_of_any_kind_is_shown_by_a_call_without_having_an_example() {
    let rules = r#"deny = [
        { command = "ship * --to=eu" },
        { command = "git commit", branch = "release/*" },
        { command = "shred", within = "data/**" },
        { regex = '^(?i:launch)\s+v\d{2}.*--live$' },
        { read = "**/report-[0-9]?.csv" },
        { write = "my docs/**", agent = "helper" },
        { delete = "cache", recursive = true, mode = "plan" },
        { host = "*.corp.test" },
        { tool = "mcp__db__*", input.sql = '(?i)\bdrop\s+table' },
        { effect = "privilege" },
    ]"#;
    let scratch = with(&format!("extends = []\n{rules}"), "extends = []");
    let report = scratch.run(&["diff", "old.toml", "new.toml", "--json"]).json();
    for line in 3..=12 {
        let id = format!("old.toml:{line}");
        assert!(report["loosened"].as_array().unwrap().iter().any(|change| change["old"]["rule"] == id), "{id}");
    }
}

#[test]
fn a_change_that_no_call_shows_still_fails_the_gate() {
    let run = with("", "notify = ['curl', 'a.test']").run(&["diff", "old.toml", "new.toml", "--fail-on-loosen"]);
    assert_eq!(run.code, 1);
    assert_snapshot!(run.stdout);
}

#[test]
fn markdown_keeps_a_command_inert() {
    let old = r#"deny = [{ id = "`\n# a", command = "ship", examples = "ship '\n```\n<img src=x> @all \u001b[2J|'" }]"#;
    assert_snapshot!(with(old, "").run(&["diff", "old.toml", "new.toml", "--format", "markdown"]).success());
}

#[test]
fn history_is_counted_and_redacted() {
    let scratch = with(DENY, "deny = [{ id = 'no-notes', write = 'notes/**' }]");
    let row = |(id, (name, input))| {
        let content = json!([{ "type": "tool_use", "id": format!("call-{id}"), "name": name, "input": input }]);
        json!({ "type": "assistant", "cwd": scratch.project, "message": { "content": content } }).to_string() + "\n"
    };
    let ship = ("Bash", json!({ "command": "API_TOKEN=hunter2hunter2 ship --now" }));
    let note = ("Write", json!({ "file_path": "notes/a", "content": "private" }));
    let calls = [ship.clone(), ship, note, ("Bash", json!({ "command": "ls" }))];
    scratch.write("past/a.jsonl", calls.into_iter().enumerate().map(row).collect::<String>() + "{ damaged\n");
    assert_snapshot!(scratch.run(&["diff", "old.toml", "new.toml", "--history", "past"]).success());
    assert!(scratch.run(&["diff", "old.toml", "new.toml", "--history", "gone"]).failure().contains("gone"));
}

#[test]
fn a_pipe_is_a_policy_unless_it_extends_a_file() {
    let scratch = with("extends = 'base.toml'", "extends = 'base.toml'");
    scratch.write("base.toml", DENY);
    let piped =
        |text: &str| scratch.feed(scratch.command(&["diff", "/dev/stdin", "new.toml", "--fail-on-loosen"]), text);
    assert!(piped(&format!("\u{feff}{}", DENY.replace('\n', "\r\n"))).success().contains("loosens nothing"));
    assert!(piped("extends = 'base.toml'").failure().contains("git worktree add"));
    assert!(piped("denny = 1").failure().contains("/dev/stdin:1: unknown key `denny`"));
    assert!(scratch.run(&["diff", "old.toml", "new.toml"]).success().contains("both extend base.toml"));
}

#[test]
fn the_manual_s_examples_are_real() {
    let blocks = |opening| MANUAL.split(opening).skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let policy = blocks("```toml\n").next().unwrap();
    let scratch = with(policy, "");
    scratch.write(".claude/callvet.toml", policy);
    for block in blocks("```console\n$ callvet ") {
        let (command, output) = block.split_once('\n').unwrap();
        assert_eq!(scratch.run(&command.split(' ').collect::<Vec<_>>()).stdout, output);
    }
}

#[test]
fn a_folder_without_transcripts_is_no_history() {
    let run = Scratch::new().run(&["diff", "/dev/null", "/dev/null", "--history", ".git"]);
    assert!(run.failure().starts_with("error: there is no .jsonl file to read"));
}

#[test]
fn a_condition_on_a_deny_fails_the_gate_and_taking_it_off_passes() {
    let plain = "extends = []\n[[deny]]\nid = 'a'\nwrite = 'src/**'\n";
    for condition in ["content = 'dbg!'", "if_exists = 'frozen'", "branch = 'main'", "state = 'committed'"] {
        let narrow = format!("{plain}{condition}\n");
        let code =
            |old: &str, new: &str| with(old, new).run(&["diff", "old.toml", "new.toml", "--fail-on-loosen"]).code;
        assert_eq!((code(plain, &narrow), code(&narrow, plain)), (1, 0), "{condition}");
    }
}
