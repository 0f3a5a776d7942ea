//! Reading history, and `callvet replay`.

use callvet::internals::host::history::{self, History, Outcome};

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
    assert_eq!(error(&["suggest", "/dev/null"]), "error: /dev/null is not a regular file");
}
