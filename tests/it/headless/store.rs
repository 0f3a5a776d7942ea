//! The requests on disk: races, kills, age and format.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use super::{REQUESTS, scratch, with};
use crate::support::Scratch;

const DAY: u64 = 24 * 60 * 60;
pub(super) const VERSION_1: &str = r#"{"version":1,"id":"0a1b2c3d","created":NOW,"updated":NOW,"session":"session-1",
"parked":["call-1"],"tool":"Bash","input":{"command":"ship"},"cwd":"PROJECT","real_cwd":"PROJECT","project":"PROJECT",
"policy":null,"mode":"default","agents":[],"rule":"ship","reason":"It needs approval.",
"answer":{"kind":"approved","input":{"command":"ship slowly"}},"closed":false,"sent":null}"#;

/// A hook that has its payload, and starts on it once its stdin closes.
fn poised(scratch: &Scratch, payload: &Value) -> Child {
    let mut hook = scratch.unattended_hook(&[]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    hook.stdin.as_mut().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    hook
}

fn files(scratch: &Scratch, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(scratch.path(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn age(scratch: &Scratch, id: &str, seconds: u64) {
    let file = scratch.path(&format!("{REQUESTS}/{id}.json"));
    let record: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    fs::write(file, with(&record, "updated", record["updated"].as_u64().unwrap() - seconds).to_string()).unwrap();
}

#[test]
fn of_16_calls_that_race_for_one_approval_through_4_hooks_each_exactly_one_gets_it() {
    // Their pipes take half of the 256 files that macOS lets all the tests have open.
    rlimit::increase_nofile_limit(1_024).unwrap();
    let scratch = scratch();
    let ship = scratch.bash("ship");
    scratch.park_and_approve(&ship, &[]);
    let mut hooks: Vec<_> =
        (0..64).map(|index| poised(&scratch, &with(&ship, "tool_use_id", format!("call-{}", index % 16)))).collect();
    hooks.iter_mut().for_each(|hook| drop(hook.stdin.take()));
    let reply = |hook: Child| serde_json::from_slice::<Value>(&hook.wait_with_output().unwrap().stdout).unwrap();
    let replies: Vec<_> = hooks.into_iter().map(reply).collect();
    let count =
        |verdict| replies.iter().filter(|one| one["hookSpecificOutput"]["permissionDecision"] == verdict).count();
    assert_eq!((count("allow"), count("defer"), scratch.waiting().len()), (4, 60, 1));
}

#[test]
fn a_hook_that_is_killed_mid_write_leaves_the_store_readable() {
    let scratch = scratch();
    let first = scratch.park(&scratch.bash("ship"));
    let large = scratch.payload("Write", json!({ "file_path": "sub/ledger", "content": "x".repeat(1 << 20) }));
    scratch.write("payload.json", with(&large, "tool_use_id", "call-2").to_string());
    // Past a limit on file size, the kernel kills the writer in the middle of its file.
    let mut limited = std::process::Command::new("/bin/sh");
    limited.args(["-c", "ulimit -c 0; ulimit -f 8; exec \"$0\" --headless < payload.json", Scratch::BINARY]);
    let killed = limited.current_dir(&scratch.project).env_clear().env("HOME", &scratch.home).output().unwrap();
    assert_eq!((killed.status.code(), killed.stdout.len(), files(&scratch, REQUESTS).len()), (None, 0, 2));

    assert_eq!(scratch.waiting(), std::slice::from_ref(&first));
    scratch.run(&["approve", &first]).success();
    assert_eq!(scratch.unattended(&scratch.bash("ship")).verdict(), "allow");
    scratch.park(&large);
    assert!(files(&scratch, REQUESTS).iter().all(|name| name.ends_with(".json")));
}

#[test]
fn an_approval_expires_and_its_request_waits_again() {
    let scratch = scratch();
    let ship = scratch.bash("ship");
    let id = scratch.park_and_approve(&ship, &[]);
    age(&scratch, &id, DAY);
    assert!(scratch.run(&["pending"]).success().contains("its approval has expired"));
    assert_eq!(scratch.park_and_approve(&ship, &[]), id);
    assert_eq!(scratch.unattended(&ship).verdict(), "allow");
}

#[test]
fn old_requests_are_removed_and_the_rest_are_private() {
    let scratch = scratch();
    let used = scratch.park_and_approve(&scratch.bash("ship"), &[]);
    scratch.unattended(&scratch.bash("ship")).success();
    age(&scratch, &used, 2 * DAY);
    age(&scratch, &scratch.park(&with(&scratch.bash("ship a"), "tool_use_id", "call-2")), 31 * DAY);
    let new = scratch.park(&with(&scratch.bash("ship b"), "tool_use_id", "../3"));
    assert_eq!(files(&scratch, REQUESTS), [format!("{new}.json")]);
    assert_eq!(files(&scratch, "~/.local/state/callvet/parked"), ["%2E%2E%2F3"]);
    let mode = |path: &str| fs::metadata(scratch.path(path)).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(REQUESTS), mode(&format!("{REQUESTS}/{new}.json"))], [0o700, 0o600]);
}

#[test]
fn version_1_is_read_and_what_is_not_understood_approves_nothing() {
    let later = VERSION_1.replace(r#""version":1"#, r#""version":2"#);
    for (text, sent) in [(VERSION_1, json!({ "command": "ship slowly" })), (&later, Value::Null), ("{", Value::Null)] {
        let scratch = scratch();
        let now = callvet::internals::state::requests::now().to_string();
        let text = text.replace("NOW", &now).replace("PROJECT", scratch.project.to_str().unwrap());
        scratch.write(&format!("{REQUESTS}/0a1b2c3d.json"), text);
        let reply = scratch.unattended(&scratch.bash("ship"));
        assert_eq!(reply.verdict(), if sent.is_null() { "defer" } else { "allow" });
        assert_eq!(reply.reply("updatedInput"), sent);
        assert_eq!(scratch.run(&["pending"]).stderr.contains("0a1b2c3d.json is damaged"), sent.is_null());
    }
}
