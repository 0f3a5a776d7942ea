//! The hook's protocol: each event's reply, where `defer` goes out, and how failures refuse.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use callvet::internals::hook::refusal;
use callvet::internals::host::{Event, Host, MAX_PAYLOAD_BYTES};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Scratch;

/// The command `x-VERDICT` gets that verdict.
const POLICY: &str = r#"
[[allow]]
id = "a"
command = "x-allow"

[[allow]]
tool = ["AskUserQuestion", "ExitPlanMode"]

[[ask]]
id = "b"
command = "x-ask"

[[defer]]
id = "c"
command = "x-defer"

[[deny]]
id = "d"
command = "x-deny"
reason = "Do without."
"#;
const PROMPT: &str = "PermissionRequest";
const SKILL: &str = "PreSkillShellCommand";
const HEADLESS: [(&str, &str); 2] = [("CLAUDE_CODE_ENTRYPOINT", "sdk-cli"), ("CLAUDE_CODE_SESSION_ATTENDED", "0")];

fn with(mut payload: Value, field: &str, value: impl Into<Value>) -> Value {
    payload[field] = value.into();
    payload
}

fn on(event: &str, payload: Value) -> Value {
    with(payload, "hook_event_name", event)
}

fn verdict_in(scratch: &Scratch, variables: &[(&str, &str)], flags: &[&str], payload: &Value) -> String {
    let mut hook = scratch.command(flags);
    hook.envs(variables.iter().copied());
    scratch.feed(hook, payload.to_string()).verdict()
}

#[test]
fn each_event_sends_the_verdicts_that_it_honours() {
    let scratch = Scratch::with_policy(POLICY);
    for (event, flags, expected) in [
        ("PreToolUse", &[][..], ["allow", "pass", "ask", "defer", "deny"]),
        (SKILL, &[], ["allow", "pass", "ask", "ask", "deny"]),
        (PROMPT, &[], ["pass", "pass", "pass", "pass", "deny"]),
        (PROMPT, &["--approve-prompts"], ["allow", "pass", "pass", "pass", "deny"]),
        ("PostToolUse", &[], ["pass"; 5]),
    ] {
        let verdict = |command| verdict_in(&scratch, &HEADLESS, flags, &on(event, scratch.bash(command)));
        assert_eq!(["x-allow", "x-pass", "x-ask", "x-defer", "x-deny"].map(verdict), expected, "{event} {flags:?}");
    }
}

#[test]
fn each_event_has_its_own_shape_of_reply() {
    let scratch = Scratch::with_policy(POLICY);
    let replies = [("PreToolUse", "x-deny"), (SKILL, "x-deny"), (PROMPT, "x-deny"), (PROMPT, "x-allow")]
        .map(|(event, command)| scratch.hook(&["--approve-prompts"], &on(event, scratch.bash(command))).stdout);
    assert_snapshot!(replies.concat());
}

#[test]
fn defer_goes_out_only_where_it_parks_the_run() {
    let scratch = Scratch::with_policy(POLICY);
    for (entry, attended, job, plain, with_flag) in [
        ("sdk-cli", "0", "", "defer", "defer"),
        ("sdk-ts", "0", "", "defer", "defer"),
        ("", "", "", "ask", "defer"),
        ("sdk-cli", "", "", "ask", "defer"),
        ("", "0", "", "ask", "defer"),
        ("cli", "1", "", "ask", "ask"),
        ("cli", "", "", "ask", "ask"),
        ("sdk-cli", "1", "", "ask", "ask"),
        ("sdk-cli", "0", "/jobs/1", "ask", "ask"),
        ("", "", "/jobs/1", "ask", "ask"),
    ] {
        let mut variables = vec![(HEADLESS[0].0, entry), (HEADLESS[1].0, attended), ("CLAUDE_JOB_DIR", job)];
        variables.retain(|(_, value)| !value.is_empty());
        let verdict = |flags| verdict_in(&scratch, &variables, flags, &scratch.bash("x-defer"));
        assert_eq!([verdict(&[]), verdict(&["--headless"])], [plain, with_flag], "{variables:?}");
    }
    let given = |field| verdict_in(&scratch, &HEADLESS, &["--headless"], &with(scratch.bash("x-defer"), field, "a"));
    assert_eq!([given("agent_type"), given("agent_id")], ["defer", "deny"]);
}

#[test]
fn plans_and_open_questions_are_left_to_a_person() {
    let scratch = Scratch::with_policy(POLICY);
    let questions = json!([{ "question": "Tea?" }, { "question": "Milk?" }]);
    let question = |answers| scratch.payload("AskUserQuestion", json!({ "questions": questions, "answers": answers }));
    for (payload, expected) in [
        (with(scratch.bash("x-deny"), "permission_mode", "plan"), "deny"),
        (scratch.payload("ExitPlanMode", json!({})), "pass"),
        (scratch.payload("AskUserQuestion", json!({ "questions": [] })), "pass"),
        (question(Value::Null), "pass"),
        (question(json!({ "Tea?": "Yes" })), "pass"),
        (question(json!({ "Tea?": "Yes", "Milk?": "" })), "pass"),
        (question(json!({ "Tea?": "Yes", "Milk?": "No" })), "allow"),
    ] {
        for event in ["PreToolUse", PROMPT] {
            let verdict = scratch.hook(&["--approve-prompts"], &on(event, payload.clone())).verdict();
            assert_eq!(verdict, expected, "{event} {payload}");
        }
    }
    let planning = with(scratch.bash("x-allow"), "permission_mode", "plan");
    assert_eq!(scratch.hook(&["--approve-prompts"], &planning).verdict(), "allow");
    assert_eq!(scratch.hook(&["--approve-prompts"], &on(PROMPT, planning)).verdict(), "pass");
}

#[test]
fn the_project_is_the_host_s_or_else_the_one_around_the_call() {
    let scratch = Scratch::new();
    scratch.write(".claude/callvet.toml", "[[deny]]\ncommand = 'x-deny'");
    scratch.write("src/main.rs", "");
    let from = |cwd| with(scratch.bash("x-deny"), "cwd", json!(scratch.path(cwd)));
    let named = [("CLAUDE_PROJECT_DIR", scratch.project.to_str().unwrap())];
    assert_eq!(verdict_in(&scratch, &[], &[], &from("src")), "deny");
    assert_eq!(verdict_in(&scratch, &[], &[], &from("/")), "pass");
    assert_eq!(verdict_in(&scratch, &named, &[], &from("/")), "deny");
}

#[test]
fn an_agent_that_no_policy_knows_is_denied_everything() {
    let scratch = Scratch::with_policy(
        "[agent.reviewer]\nextends = 'readonly'\n[agent.free]\n[[allow]]\nagent = 'ci-*'\ncommand = 'a'
        [[deny]]\nagent = '*'\ncommand = 'b'\n[[deny]]\nagent = 'trial'\ncommand = 'c'\nobserve = true",
    );
    let hook = |name| scratch.hook(&["--agent", name], &scratch.bash("ls"));
    assert_eq!(["reviewer", "free", "ci-7", "trial"].map(|name| hook(name).verdict()), ["allow"; 4]);
    let why = "--agent names `reveiwer`, which no policy in force knows";
    let denied = hook("reveiwer");
    assert!(denied.verdict() == "deny" && denied.stdout.contains(why) && denied.stdout.contains("`reviewer`"));
    assert_eq!(scratch.run(&["log", "--json"]).json()["rule"], "(unknown agent)");
    // The host has agents of its own, which need no table.
    assert_eq!(scratch.hook(&[], &with(scratch.bash("ls"), "agent_type", "Explore")).verdict(), "allow");

    for untrusted in ["[agent.reveiwer]\n[agent.docs]", "[[allow]]\nagent = ['r*', 'docs']\ncommand = 'a'"] {
        scratch.write(".claude/callvet.toml", untrusted);
        assert!(hook("reveiwer").stdout.contains(why), "{untrusted}");
        assert_eq!(hook("docs").verdict(), "allow");
    }

    scratch.write("past.jsonl", "");
    for command in [&["--explain", "ls"][..], &["brief"], &["rules"], &["replay", "past.jsonl"]] {
        assert!(scratch.run(&[command, &["--agent", "reveiwer"]].concat()).failure().contains(why), "{command:?}");
    }
    scratch.run(&["install", "--agent", "reveiwer"]).success();
    assert!(scratch.run(&["doctor"]).stdout.contains("`reveiwer`"));
}

#[test]
fn the_flags_choose_the_policy_and_bind_an_agent() {
    let scratch = Scratch::with_policy(POLICY);
    scratch.write("other.toml", "[[deny]]\ncommand = 'x-allow'\nagent = 'critic'");
    let verdict = |flags, agent| scratch.hook(flags, &with(scratch.bash("x-allow"), "agent_type", agent)).verdict();
    assert_eq!(scratch.verdict("x-allow"), "allow");
    assert_eq!(verdict(&["--policy", "other.toml"], "writer"), "pass");
    assert_eq!(verdict(&["--policy=other.toml", "--agent=critic"], "writer"), "deny");
    assert_eq!(verdict(&["--policy=other.toml", "--agent=writer"], "critic"), "deny");
    assert_eq!(verdict(&["--policy", "gone.toml"], "writer"), "ask");
}

#[test]
fn a_relative_policy_does_not_follow_the_agent_into_another_folder() {
    let scratch = Scratch::new();
    scratch.write("own.toml", "[[deny]]\ncommand = 'x'");
    scratch.write("sub/own.toml", "[[allow]]\ncommand = 'x'");
    let mut hook = scratch.command(&["--policy", "own.toml"]);
    hook.current_dir(scratch.path("sub")).env("CLAUDE_PROJECT_DIR", &scratch.project);
    assert_eq!(scratch.feed(hook, scratch.bash("x").to_string()).verdict(), "deny");
}

#[test]
fn a_payload_is_read_however_it_is_dressed() {
    let scratch = Scratch::with_policy(POLICY);
    let payload = scratch.bash("x-deny");
    for text in [
        format!("\u{feff}{payload}\r\n"),
        format!("{payload:#}"),
        with(payload.clone(), "later", json!({ "hook_event_name": "Stop", "tool_name": 1 })).to_string(),
        with(payload.clone(), "cwd", Value::Null).to_string(),
        json!({ "tool_name": "Bash", "tool_input": { "command": "x-deny" } }).to_string(),
    ] {
        assert_eq!(scratch.feed(scratch.command(&[]), &*text).verdict(), "deny", "{text}");
    }
}

#[test]
fn a_payload_that_cannot_be_judged_is_refused() {
    let scratch = Scratch::new();
    let messages = [
        &b""[..],
        b" \n",
        b"ls -l",
        b"[]",
        b"{}",
        b"{\"tool_name\": \"\xff\"}",
        br#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"comm"#,
        br#"{"tool_input": {"hook_event_name": "PermissionRequest"}, "tool_na"#,
        br#"{"hook_event_name": "PreSkillShellCommand", "tool_name": 7}"#,
        br#"{"hook_event_name": 7, "tool_name": "Bash"}"#,
        br#"{"tool_name": "Read"} {"tool_name": "Bash"}"#,
        &vec![b' '; MAX_PAYLOAD_BYTES + 1],
    ]
    .map(|input| scratch.feed(scratch.command(&[]), input).failure().to_owned());
    assert_snapshot!(messages.concat());
}

#[test]
fn a_failure_refuses_a_call_by_exit_code_and_a_prompt_by_reply() {
    let scratch = Scratch::new();
    let mut output = String::new();
    for event in ["PreToolUse", PROMPT] {
        let payload = on(event, scratch.bash("ls")).to_string();
        let mut homeless = scratch.command(&[]);
        homeless.env_remove("HOME");
        for run in [
            scratch.feed(scratch.command(&[]), format!(r#"{{"hook_event_name": "{event}", "tool_na"#)),
            scratch.feed(scratch.command(&[]), json!({ "hook_event_name": event }).to_string()),
            scratch.feed(scratch.command(&["--polcy", "x"]), &*payload),
            scratch.feed(scratch.command(&["--policy"]), &*payload),
            scratch.feed(homeless, &*payload),
        ] {
            output += if event == PROMPT { run.success() } else { run.failure() }.lines().next().unwrap();
            output += "\n";
        }
    }
    assert_snapshot!(output);
}

#[test]
fn a_reply_that_cannot_be_delivered_becomes_exit_code_2() {
    let scratch = Scratch::with_policy(POLICY);
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let mut hook = scratch.command(&[]).stdin(Stdio::piped()).stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(scratch.bash("x-deny").to_string().as_bytes()).unwrap();
    let output = hook.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("the reply cannot be written"));
}

/// No known input makes the hook panic, so this test starts itself again, guarded as the hook is, and panics.
#[test]
fn a_panic_refuses() {
    const ROLE: &str = "CALLVET_TEST_PANICS_ON";
    if let Ok(event) = std::env::var(ROLE) {
        refusal::on_panic();
        refusal::set_event(Host::Claude, if event == PROMPT { Event::Prompt } else { Event::ToolCall });
        panic!("out of tea");
    }
    let panic_on = |event| {
        let mut test = Command::new(std::env::current_exe().unwrap());
        test.args(["--exact", "hook::a_panic_refuses"]).env(ROLE, event);
        Scratch::new().feed(test, "")
    };
    let call = panic_on("PreToolUse");
    assert_eq!(call.code, 2);
    assert!(call.stderr.contains("internal error at tests/it/hook.rs") && call.stderr.ends_with(": out of tea\n"));
    let prompt = panic_on(PROMPT);
    let reply: Value = serde_json::from_str(&prompt.stdout[prompt.stdout.find('{').unwrap()..]).unwrap();
    assert_eq!((prompt.code, &reply["hookSpecificOutput"]["decision"]["behavior"]), (0, &json!("deny")));
}
