//! Reading history, and `callvet replay`.

use callvet::internals::host::history::{self, History, Outcome};

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::support::transcript::transcript;

const POLICY: &str = r#"
[[deny]]
id = "no-tool"
command = "tool"

[agent.reviewer]
tools = ["Read", "Grep", "Bash"]
"#;

const STREAM: &str = r#"
{"type":"system","subtype":"init","cwd":"/ci/job","tools":["Task","Bash","Edit"],"permissionMode":"dontAsk"}
{"type":"assistant","message":{"content":[{"type":"text","text":"Hi"},{"type":"tool_use","id":"a","name":"Agent","input":{}}]},"parent_tool_use_id":null}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"b","name":"Bash","input":{"command":"cat x"}}]},"parent_tool_use_id":"a","subagent_type":"helper"}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"b"}]},"tool_result_meta":[{"id":"b","permission_decision":{"decision":"reject","source":"hook"}}]}
{"type":"system","message":"a row of another shape"}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"c","name":"Bash","input":{"command":"tool"}}]}}
{"type":"result","deferred_tool_use":{"id":"c","name":"Bash","input":{"command":"tool"}}}
"#;

#[test]
fn this_projects_transcripts_are_judged_with_their_subagents() {
    let scratch = Scratch::with_policy(POLICY);
    let folder = history::transcript_folder("~/.claude", scratch.project.to_str().unwrap());
    let write = |name, text: &str| scratch.write(folder.join(name).to_str().unwrap(), text);
    let main = "
        approved ls
        unknown  cat README.md
        ran      git status
        rejected cat a
        approved make
        ran      cd src && tool --token abc
        refused  git reset --hard";
    write("one.jsonl", &transcript(&scratch, main));
    let review = r#"ran Read {"file_path":"a"}
        ran Write {"file_path":"a"}"#;
    write("one/subagents/agent-1.jsonl", &transcript(&scratch, review));
    write("one/subagents/agent-1.meta.json", r#"{"agentType":"reviewer"}"#);

    let page = scratch.run(&["replay"]);
    insta::assert_snapshot!(page.success());
    insta::assert_snapshot!("as_json", scratch.run(&["replay", "--json"]).success());
    let named = scratch.path(folder.join("one.jsonl").to_str().unwrap());
    assert_eq!(scratch.run(&["replay", named.to_str().unwrap(), named.to_str().unwrap()]).success(), page.success());
}

#[test]
fn stream_json_gives_agent_mode_folder_and_outcome() {
    let scratch = Scratch::with_policy(POLICY);
    scratch.write("run.log", STREAM);
    let records: Vec<_> = History::new(vec![scratch.path("run.log")]).map(Result::unwrap).collect();
    let seen: Vec<_> = records.iter().map(|record| (record.call.agents.join(""), record.outcome)).collect();
    assert_eq!(
        seen,
        [("helper".into(), Outcome::Refused), (String::new(), Outcome::Deferred), (String::new(), Outcome::Unknown)]
    );
    assert_eq!((records[0].call.mode.as_deref(), records[0].call.cwd.as_deref()), (Some("dontAsk"), Some("/ci/job")));
    insta::assert_snapshot!(scratch.run(&["replay", "run.log"]).success());
}

#[test]
fn damaged_lines_are_counted_and_skipped() {
    let scratch = Scratch::new();
    let good = transcript(&scratch, "ran ls");
    let saved = format!("\u{feff}{}\r\n", good.replace('\n', "\r\n"));
    let long = format!("{{\"a\":\"{}\"}}\n", "x".repeat(32 << 20));
    let damaged: [&[u8]; 5] = [
        b"not json\n",
        b"{\"type\":\"user\",\"a\":\"\xff\"}\n",
        b"{\"type\":\"assistant\",\"message\":{\"content\":7}}\n",
        b"{\"callvet\":99}\n",
        long.as_bytes(),
    ];
    scratch.write("a.jsonl", [saved.as_bytes(), &damaged.concat(), good.as_bytes(), &good.as_bytes()[..40]].concat());
    let page = scratch.run(&["replay", "a.jsonl"]);
    assert!(page.success().starts_with("2 calls in 1 file\n"), "{page:?}");
    assert!(page.success().contains("\nSkipped 6 damaged lines, the first at a.jsonl:4.\n"), "{page:?}");
}

#[test]
fn calls_without_a_result_are_not_lost() {
    let scratch = Scratch::new();
    let call = transcript(&scratch, "ran ls").lines().next().unwrap().to_owned() + "\n";
    scratch.write("a.jsonl", call.repeat(500));
    assert_eq!(History::new(vec![scratch.path("a.jsonl")]).count(), 500);
}

#[test]
fn what_cannot_be_replayed_says_why() {
    let scratch = Scratch::new();
    scratch.write("a.jsonl", "");
    scratch.write("broken.toml", "unmatchd = 'ask'");
    let error = |arguments: &[&str]| scratch.run(arguments).failure().lines().next().unwrap().to_owned();
    assert!(error(&["replay"]).starts_with("error: this project has no transcripts in /home/user/.claude/projects/-"));
    assert_eq!(error(&["replay", "b.jsonl"]), "error: cannot read b.jsonl: No such file or directory (os error 2)");
    assert_eq!(error(&["replay", ".git"]), "error: there is no .jsonl file to read");
    assert!(error(&["replay", "a.jsonl", "--policy", "broken.toml"]).starts_with("error: the policy does not load: "));
}

/// The strictest verdict that `replay` gives a call in `file`, with its rule.
fn replayed(scratch: &Scratch, file: &str, flags: &[&str]) -> String {
    let report = scratch.run(&[&["replay", "--json", file], flags].concat()).json();
    let has = |verdict: &&str| report["verdicts"][*verdict] != 0;
    match ["deny", "defer", "ask", "pass", "allow"].into_iter().find(has).unwrap() {
        verdict @ ("allow" | "pass") => verdict.into(),
        verdict => format!("{verdict}:{}", report["rules"][0]["id"].as_str().unwrap()),
    }
}

#[test]
fn a_session_under_another_home_gets_the_verdicts_that_the_hook_gives_here() {
    let scratch = Scratch::with_policy(
        "extends = 'dev'\nroots = ['~/shared']\n[[deny]]\nid = 'diary'\nread = '~/diary/**'
        [[deny]]\nid = 'main'\ncommand = 'git push'\nbranch = 'main'",
    );
    scratch.write("src/new.rs", "work\n");
    scratch.write("run.sh", "cat ~/diary/a\n");
    scratch.write("~/diary/a", "");
    scratch.link("shortcut", scratch.path("~/diary"));
    let commands = [
        "cat HOME/diary/a",
        "cat ../diary/a",
        "cat shortcut/a",
        "sh run.sh",
        "cat HOME/.ssh/id_rsa",
        "rm -rf HOME",
        "echo > HOME/.config/callvet/policy.toml",
        "touch ~/project/a HOME/shared/a",
        "cd ~/project && rm -r src",
        "git push",
    ];
    let ours = scratch.home.to_str().unwrap();
    for command in commands {
        let command = command.replace("HOME", ours);
        let by_hook = scratch.hook(&[], &scratch.bash(&command)).outcome();
        assert_ne!(by_hook, "pass", "{command}");
        for (home, flags) in
            [("/home/callvet-ci", &[][..]), ("/Users/callvet-ci", &[]), ("/srv/ci", &["--home", "/srv/ci"])]
        {
            scratch.write("~/ci.jsonl", transcript(&scratch, &format!("ran {command}")).replace(ours, home));
            assert_eq!(replayed(&scratch, "../ci.jsonl", flags), by_hook, "{command} in {home}");
        }
    }
    // The log names the home folder itself.
    let log = scratch.run(&["log", "--json", "--rule", "diary"]).success().replace("/home/user", "/srv/ci");
    scratch.write("~/ci.jsonl", log);
    assert_eq!(scratch.run(&["replay", "--json", "../ci.jsonl"]).json()["verdicts"]["deny"], 4);
}

#[test]
fn a_subagent_is_held_to_the_flag_and_to_what_it_descends_from() {
    let scratch = Scratch::with_policy(
        "extends = 'dev'\n[[allow]]\ntool = 'Agent'\n[[deny]]\nid = 'reviewer'\nagent = 'reviewer'\ncommand = 'touch'
        [[deny]]\nid = 'plan'\nmode = 'plan'\ncommand = 'mkdir'",
    );
    let row = |id: &str, tool: &str, command: &str, more: Value| {
        let call = json!({ "type": "tool_use", "id": id, "name": tool, "input": { "command": command } });
        let mut row = json!({ "type": "assistant", "cwd": scratch.project, "message": { "content": [call] } });
        row.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        format!("{row}\n")
    };
    let subagent = |name: &str, agent: &str, call: &str, rows: String| {
        scratch.write(&format!("s/subagents/agent-{name}.jsonl"), rows);
        let meta = json!({ "agentType": agent, "toolUseId": call });
        scratch.write(&format!("s/subagents/agent-{name}.meta.json"), meta.to_string());
    };
    scratch.write(
        "s.jsonl",
        row("1", "Agent", "", json!({ "permissionMode": "plan" })) + &row("2", "Agent", "", json!({})),
    );
    subagent("z", "reviewer", "1", row("3", "Agent", "", json!({})));
    subagent("y", "helper", "2", row("4", "Bash", "touch ../a", json!({ "cwd": scratch.path("sub") })));
    assert_eq!(replayed(&scratch, "s.jsonl", &[]), "allow");
    assert_eq!(replayed(&scratch, "s.jsonl", &["--agent", "reviewer"]), "deny:reviewer");
    for (command, expected) in [("touch a", "deny:reviewer"), ("mkdir a", "deny:plan")] {
        subagent("a", "helper", "3", row("5", "Bash", command, json!({})));
        assert_eq!(replayed(&scratch, "s.jsonl", &[]), expected);
    }

    let nested = |parent, agent| json!({ "parent_tool_use_id": parent, "subagent_type": agent });
    let stream = row("1", "Agent", "", json!({})) + &row("2", "Agent", "", nested("1", "reviewer"));
    scratch.write("run.log", stream + &row("3", "Bash", "touch a", nested("2", "helper")));
    assert_eq!(replayed(&scratch, "run.log", &[]), "deny:reviewer");
}
