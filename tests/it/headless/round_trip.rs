//! What the hook makes of a request and its answer.

use std::fs;

use serde_json::{Value, json};

use super::{POLICY, USER_POLICY, scratch, with};

#[test]
fn an_approval_serves_one_call_however_often_it_is_seen() {
    let scratch = scratch();
    let ship = scratch.bash("ship it");
    assert_eq!(scratch.park(&ship), scratch.park(&ship));
    let id = scratch.park_and_approve(&ship, &[]);
    assert!(scratch.waiting().is_empty());
    for resumed in [&ship, &ship].map(|call| scratch.unattended(call)) {
        assert_eq!((resumed.verdict().as_str(), resumed.reply("updatedInput")), ("allow", Value::Null));
    }
    assert!(scratch.waiting().is_empty());
    let next = with(&ship, "tool_use_id", "call-2");
    assert_ne!(scratch.park_and_approve(&next, &["--command", "ship slowly"]), id);
    assert_eq!(scratch.unattended(&ship).reply("updatedInput"), Value::Null);
    for resumed in [&next, &next].map(|call| scratch.unattended(call)) {
        assert_eq!(resumed.reply("updatedInput"), json!({ "command": "ship slowly" }));
    }
    assert_eq!(scratch.unattended(&with(&ship, "tool_input", json!({ "command": "ship all" }))).verdict(), "defer");
}

#[test]
fn an_approval_is_bound_to_its_session_tool_input_and_folder() {
    let scratch = scratch();
    let ship = scratch.bash("ship it");
    scratch.park_and_approve(&ship, &[]);
    for other in [
        with(&ship, "session_id", "session-2"),
        with(&ship, "tool_name", "Monitor"),
        with(&ship, "tool_input", json!({ "command": "ship it all" })),
        with(&ship, "tool_input", json!({ "command": "ship it", "dangerouslyDisableSandbox": true })),
        scratch.in_sub(&with(&ship, "tool_use_id", "call-2")),
    ] {
        assert_eq!(scratch.unattended(&other).verdict(), "defer", "{other}");
    }
    assert_eq!(scratch.unattended(&ship).verdict(), "allow");
}

#[test]
fn an_approval_lifts_neither_a_deny_nor_a_broken_policy() {
    for (change, addition) in [
        (&[][..], "[[deny]]\ncommand = 'ship'"),
        (&["--command", "sail"], "[[deny]]\ncommand = 'sail'"),
        (&[], "[[deny]]\ncomand = 'x'"),
    ] {
        let scratch = scratch();
        scratch.park_and_approve(&scratch.bash("ship"), change);
        scratch.write(USER_POLICY, [POLICY, addition].concat());
        assert_eq!(scratch.unattended(&scratch.bash("ship")).verdict(), "deny", "{addition}");
    }
}

#[test]
fn a_rejection_holds_for_the_parked_call_and_a_new_call_may_ask_again() {
    let scratch = scratch();
    let entry = scratch.bash("touch ledger");
    let id = scratch.park(&scratch.in_sub(&entry));
    scratch.run(&["reject", &id, "-m", "Test first."]).success();
    for resumed in [&entry, &entry, &with(&entry, "session_id", "fork")] {
        let reply = scratch.unattended(resumed);
        assert_eq!(reply.verdict(), "deny");
        assert_eq!(reply.reason(), format!("callvet: a person rejected this call (request {id}). Test first."));
    }
    assert_ne!(scratch.park(&scratch.in_sub(&with(&entry, "tool_use_id", "call-2"))), id);
}

#[test]
fn a_call_resumed_in_another_folder_is_sent_back_to_its_own() {
    let cd = "builtin cd /home/user/project/sub || exit\n";
    for (tool, input, sent) in [
        (
            "Bash",
            json!({ "command": "ship; ls", "timeout": 5 }),
            json!({ "command": format!("{cd}ship; ls"), "timeout": 5 }),
        ),
        ("Monitor", json!({ "command": "ship" }), json!({ "command": format!("{cd}ship") })),
        ("Write", json!({ "file_path": "ledger" }), json!({ "file_path": "/home/user/project/sub/ledger" })),
        ("Grep", json!({ "pattern": "a" }), json!({ "pattern": "a", "path": "/home/user/project/sub" })),
        ("Grep", json!({ "pattern": "a", "path": "~/b" }), json!({ "pattern": "a", "path": "~/b" })),
    ] {
        let scratch = scratch();
        let call = scratch.payload(tool, input);
        scratch.park_and_approve(&scratch.in_sub(&call), &[]);
        let resumed = scratch.unattended(&call);
        // The scratch home's own path may need quotes.
        let unquoted = resumed.reply("updatedInput").to_string().replace('\'', "");
        assert_eq!((resumed.verdict().as_str(), unquoted), ("allow", sent.to_string()));
    }
}

#[test]
fn a_call_that_cannot_be_sent_back_is_refused_until_it_is_repeated_there() {
    let scratch = scratch();
    let start = scratch.payload("Agent", json!({ "prompt": "Tidy up here." }));
    scratch.park_and_approve(&scratch.in_sub(&start), &[]);
    let resumed = scratch.unattended(&start);
    assert_eq!(resumed.verdict(), "deny");
    assert!(resumed.reason().contains("made in /home/user/project/sub"), "{}", resumed.reason());
    assert_eq!(scratch.unattended(&scratch.in_sub(&with(&start, "tool_use_id", "call-2"))).verdict(), "allow");
}

#[test]
fn an_unanswered_call_is_judged_in_its_own_folder() {
    let scratch = scratch();
    let entry = scratch.bash("touch ledger");
    let id = scratch.park(&scratch.in_sub(&entry));
    assert_eq!(scratch.park(&entry), id);
    let in_terminal = scratch.hook(&[], &entry);
    assert_eq!(in_terminal.verdict(), "ask");
    assert!(in_terminal.reply("updatedInput")["command"].as_str().unwrap().starts_with("builtin cd "));
    assert!(scratch.waiting().is_empty());
}

#[test]
fn a_folder_that_has_gone_or_become_a_link_voids_an_approval() {
    for target in [None, Some(".")] {
        let scratch = scratch();
        let ship = scratch.bash("ship");
        scratch.park_and_approve(&scratch.in_sub(&ship), &[]);
        fs::remove_dir_all(scratch.path("sub")).unwrap();
        target.inspect(|target| scratch.link("sub", target));
        assert_eq!(scratch.unattended(&ship).verdict(), "deny");
    }
}

#[test]
fn a_subagent_is_refused_with_an_id_where_nobody_attends_and_asked_elsewhere() {
    let scratch = scratch();
    let ship = with(&scratch.bash("ship"), "agent_id", "a1");
    assert_eq!((scratch.hook(&[], &ship).verdict().as_str(), scratch.waiting().len()), ("ask", 0));
    let again = with(&ship, "tool_use_id", "call-2");
    let refusals = [&ship, &again].map(|call| scratch.unattended(call));
    let [id] = scratch.waiting().try_into().unwrap();
    assert!(refusals.iter().all(|refusal| refusal.verdict() == "deny" && refusal.reason().contains(&id)));
    scratch.run(&["approve", &id]).success();
    assert_eq!([&again, &again, &ship].map(|call| scratch.unattended(call).verdict()), ["allow", "allow", "deny"]);
}

#[test]
fn a_prompt_after_an_approval_is_left_alone_or_approved() {
    for (flags, verdicts) in [(&[][..], ["pass", "pass"]), (&["--approve-prompts"], ["allow", "allow"])] {
        let scratch = scratch();
        // Our own `cd` would be denied in the agent's mouth.
        scratch.write(USER_POLICY, [POLICY, "[[deny]]\nregex = '^(builtin|exit)'"].concat());
        let ship = scratch.bash("ship");
        scratch.park_and_approve(&scratch.in_sub(&ship), &[]);
        let sent = scratch.unattended(&ship).reply("updatedInput").to_string();
        let sent: Value = serde_json::from_str(&sent.replace("/home/user", scratch.home.to_str().unwrap())).unwrap();
        let prompt = with(&scratch.payload("Bash", sent), "hook_event_name", "PermissionRequest");
        assert_eq!([(); 2].map(|()| scratch.hook(flags, &prompt).verdict()), verdicts);
    }
}

#[test]
fn the_prompt_of_a_second_call_is_not_approved() {
    let scratch = scratch();
    let ship = scratch.bash("ship");
    scratch.park_and_approve(&ship, &[]);
    assert_eq!(scratch.unattended(&ship).verdict(), "allow");
    let prompt = with(&ship, "hook_event_name", "PermissionRequest");
    let answer = |prompt: &Value| scratch.hook(&["--approve-prompts"], prompt).verdict();
    assert_eq!([answer(&prompt), answer(&scratch.in_sub(&prompt))], ["allow", "pass"]);
    assert_eq!(scratch.hook(&[], &with(&ship, "tool_use_id", "call-2")).verdict(), "ask");
    assert_eq!(answer(&prompt), "pass");
}

#[test]
fn a_call_that_cannot_be_recorded_is_refused_and_not_parked() {
    let scratch = scratch();
    scratch.write("~/.local/state/callvet", "");
    assert!(scratch.unattended(&scratch.bash("ship")).failure().contains("cannot keep requests in /home/user/"));
    assert_eq!(scratch.unattended(&scratch.bash("ls")).verdict(), "allow");
}
