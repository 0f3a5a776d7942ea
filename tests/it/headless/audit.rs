//! What the log says of who asked, who answered, under which policy, and whether the call ran.

use serde_json::{Value, json};

use super::{POLICY, REQUESTS, USER_POLICY, scratch, store, with};
use crate::support::Scratch;

const LOG: &str = "~/.local/state/callvet/log.jsonl";

fn entries(scratch: &Scratch, filter: &str) -> Vec<Value> {
    let run = scratch.run(&["log", "--json"].into_iter().chain(filter.split_whitespace()).collect::<Vec<_>>());
    run.success().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn column(scratch: &Scratch, filter: &str, pointer: &str) -> Value {
    entries(scratch, filter).iter().map(|entry| entry.pointer(pointer).cloned().unwrap_or_default()).collect()
}

fn end(scratch: &Scratch, payload: &Value, event: &str) {
    assert_eq!(scratch.hook(&[], &with(payload, "hook_event_name", event)).success(), "");
}

#[test]
fn the_log_alone_tells_who_asked_who_approved_under_which_policy_and_that_it_ran() {
    let scratch = scratch();
    let call = with(&scratch.bash("ship"), "agent_type", "releaser");
    let id = scratch.park(&call);
    let mut approve = scratch.command(&["approve", &id, "--command", "ship --token hunter2"]);
    approve.env("USER", "approver");
    scratch.feed(approve, "").success();
    let [parked] = entries(&scratch, "").try_into().unwrap();
    assert_eq!([&parked["answer"]["by"], &parked["outcome"]], [&json!("approver"), &Value::Null]);

    scratch.write(USER_POLICY, format!("{POLICY}# edited"));
    assert_eq!(scratch.unattended(&call).verdict(), "allow");
    end(&scratch, &call, "PostToolUse");

    let [parked, resumed] = entries(&scratch, "").try_into().unwrap();
    assert_eq!([&parked["verdict"], &resumed["verdict"]], ["defer", "allow"]);
    for entry in [&parked, &resumed] {
        let keys = ["agents", "session", "call_id", "user", "host", "version", "rule", "request", "outcome"];
        let version = env!("CARGO_PKG_VERSION");
        let expected = json!([["releaser"], "session-1", "call-1", "home", "claude", version, "ship", id, "ran"]);
        assert_eq!(Value::from_iter(keys.map(|key| entry[key].clone())), expected);
        assert!(!entry["machine"].as_str().unwrap().is_empty());
        assert_eq!(entry["policy"].as_str().unwrap().len(), 64);
        let time = entry["answer"]["time"].as_str().unwrap();
        let changed = json!({ "command": "ship --token REDACTED" });
        assert_eq!(entry["answer"], json!({ "approved": true, "by": "approver", "time": time, "input": changed }));
        assert!((parked["time"].as_str().unwrap()..=resumed["time"].as_str().unwrap()).contains(&time));
    }
    assert_ne!(parked["policy"], resumed["policy"]);
    let tags = format!("ship  (ship, agent releaser, request {id}, approved with another input by approver, ran)\n");
    assert!(scratch.run(&["log"]).success().ends_with(&tags));

    // Neither the notes nor the call's second coming count as calls.
    let report = scratch.run(&["replay", "--json", scratch.path(LOG).to_str().unwrap()]).json();
    assert_eq!([&report["calls"], &report["damaged_lines"]], [1, 0]);
}

#[test]
fn a_rejection_has_its_author_and_message_and_replaces_an_approval() {
    let scratch = scratch();
    let id = scratch.park_and_approve(&scratch.bash("ship"), &[]);
    scratch.run(&["reject", &id, "--by", "on\ncall", "--message", "Not today."]).success();
    assert_eq!(scratch.unattended(&scratch.bash("ship")).verdict(), "deny");
    assert_eq!(column(&scratch, "", "/answer/approved"), json!([false, false]));
    assert_eq!(column(&scratch, "--by on*", "/answer/message"), json!(["Not today.", "Not today."]));
    assert_eq!(scratch.run(&["log"]).success().lines().count(), 2);
}

#[test]
fn a_prompt_has_its_outcome_and_no_other_call_leaves_a_line() {
    let scratch = Scratch::with_policy("[[ask]]\ncommand = 'ship'");
    let call = |id: &str, command| with(&scratch.bash(command), "tool_use_id", id);
    let interrupt = |reason| json!({ "session_id": "session-1", "hook_event_name": "Interrupt", "reason": reason });
    scratch.hook(&[], &interrupt("permission_denied")).success();
    for (id, command, event) in
        [("a", "ship", "PostToolUse"), ("b", "ls", "PostToolUse"), ("c", "ship", "PostToolUseFailure")]
    {
        scratch.hook(&[], &call(id, command)).success();
        end(&scratch, &call(id, command), event);
        end(&scratch, &call(id, command), event);
    }
    for (id, reason) in [("d", "other"), ("e", "permission_denied")] {
        scratch.hook(&[], &call(id, "ship")).success();
        scratch.hook(&[], &with(&call(id, "ship"), "session_id", "session-2")).success();
        assert_eq!(scratch.hook(&[], &interrupt(reason)).success(), "");
    }
    assert_eq!(column(&scratch, "--session session-1", "/outcome"), json!(["ran", "failed", null, "declined"]));
    assert_eq!(column(&scratch, "--session *2", "/outcome"), json!([null, null]));
    assert_eq!(scratch.read(LOG).lines().count(), 6 + 3);
}

#[test]
fn with_the_log_off_no_answer_or_outcome_is_written() {
    let scratch = Scratch::with_policy(&format!("log = 'none'{POLICY}"));
    scratch.park_and_approve(&scratch.bash("ship"), &[]);
    assert_eq!(scratch.unattended(&scratch.bash("ship")).verdict(), "allow");
    end(&scratch, &scratch.bash("ship"), "PostToolUse");
    assert!(!scratch.path(LOG).exists());
}

#[test]
fn an_answer_stored_without_a_name_is_logged_with_its_time() {
    let scratch = scratch();
    let now = callvet::internals::state::requests::now() - 3600;
    let old = store::VERSION_1.replace("NOW", &now.to_string()).replace("PROJECT", scratch.project.to_str().unwrap());
    scratch.write(&format!("{REQUESTS}/0a1b2c3d.json"), old);
    scratch.write("~/.local/state/callvet/parked/call-1", "");
    assert_eq!(scratch.unattended(&scratch.bash("ship")).verdict(), "allow");
    let [entry] = entries(&scratch, "--call 0a1b2c3d").try_into().unwrap();
    let time = humantime::format_rfc3339(std::time::UNIX_EPOCH + std::time::Duration::from_secs(now)).to_string();
    assert_eq!(entry["answer"], json!({ "approved": true, "time": time, "input": { "command": "ship slowly" } }));
}

#[test]
fn a_collected_log_is_filtered_by_each_field() {
    let scratch = Scratch::new();
    let entry = |n: u8, host: &str| {
        json!({
            "callvet": 1, "time": "2026-03-01T09:00:00Z", "verdict": "defer", "tool": "Bash", "input": {}, "project": "/a",
            "session": format!("s{n}"), "call_id": format!("c{n}"), "user": format!("u{n}"), "machine": format!("m{n}"),
            "host": host, "version": format!("0.{n}.0"), "policy": format!("{n}abc"), "request": format!("r{n}"),
        })
    };
    let note = json!({ "callvet": 1, "time": "2026-03-01T09:01:00Z", "session": "s2", "call_id": "c2" });
    let answer = json!({ "approved": true, "by": "lead", "time": "2026-03-01T09:01:00Z" });
    let notes = [
        with(&with(&with(&note, "event", "answer"), "request", "r2"), "answer", answer),
        with(&with(&note, "event", "outcome"), "outcome", "ran"),
    ];
    scratch.write("old.log", format!("\u{feff}{}\r\n{}\r\n", entry(1, "claude"), entry(2, "codex")));
    scratch.write("new.log", notes.map(|note| format!("{note}\n")).concat());
    let filters = "--session s2, --call c2, --call r2, --user u2, --machine *2, --host codex, --callvet-version 0.2.*, \
        --policy-hash 2a, --by lead, --outcome ran";
    for filter in filters.split(", ") {
        assert_eq!(
            column(&scratch, &format!("--file old.log --file new.log {filter}"), "/user"),
            json!(["u2"]),
            "{filter}"
        );
    }
    assert!(scratch.run(&["log", "--file", "gone"]).failure().starts_with("error: cannot read gone: "));
}
