//! The bounds that a subagent inherits.

use serde_json::{Value, json};

use super::with;
use crate::support::Scratch;

const POLICY: &str = "extends = 'dev'\n[agent.reviewer]\ntools = ['Read', 'Agent', 'Workflow', 'Skill']";
const STATE: &str = "~/.local/state/callvet";

fn start(scratch: &Scratch, tool: &str) -> Value {
    with(&scratch.payload(tool, json!({})), "agent_type", "reviewer")
}

/// A call of the subagent `id`, which `dev` allows.
fn touch(scratch: &Scratch, id: &str) -> Value {
    let call = with(&with(&scratch.bash("touch a"), "agent_type", "general-purpose"), "agent_id", id);
    with(&call, "transcript_path", scratch.path("~/session.jsonl").to_str())
}

#[test]
fn the_main_agent_binds_every_subagent_of_its_own_session() {
    for tool in ["Agent", "Workflow", "Skill"] {
        let scratch = Scratch::with_policy(POLICY);
        assert_eq!(scratch.hook(&[], &start(&scratch, tool)).outcome(), "pass");
        let calls = [touch(&scratch, "a"), with(&touch(&scratch, "a"), "session_id", "session-2")];
        assert_eq!(calls.map(|call| scratch.hook(&[], &call).outcome()), ["deny:tools", "allow"], "{tool}");
    }
}

#[test]
fn a_subagent_binds_all_others_but_those_known_to_come_from_another_call() {
    let scratch = Scratch::with_policy(POLICY);
    scratch.hook(&[], &with(&start(&scratch, "Agent"), "agent_id", "parent")).success();
    scratch.write("~/session/subagents/agent-child.meta.json", r#"{"toolUseId":"call-1"}"#);
    scratch.write("~/session/subagents/agent-sibling.meta.json", r#"{"toolUseId":"call-2"}"#);
    let verdicts = ["child", "unknown", "sibling"].map(|id| scratch.hook(&[], &touch(&scratch, id)).outcome());
    assert_eq!(verdicts, ["deny:tools", "deny:tools", "allow"]);
    assert_eq!(scratch.verdict("touch a"), "allow");
}

#[test]
fn a_start_that_cannot_be_recorded_is_refused_but_only_for_a_bounded_agent() {
    let scratch = Scratch::with_policy(POLICY);
    scratch.write(STATE, "");
    assert!(scratch.hook(&[], &start(&scratch, "Agent")).failure().contains("cannot record"));
    assert_eq!(scratch.hook(&[], &with(&start(&scratch, "Agent"), "agent_type", "other")).outcome(), "pass");
}

#[test]
fn version_1_is_read_and_what_is_not_understood_refuses() {
    let scratch = Scratch::with_policy(POLICY);
    let file = format!("{STATE}/sessions/session-1/main.json");
    scratch.write(&file, r#"{"version":1,"agents":["reviewer"]}"#);
    assert_eq!(scratch.hook(&[], &touch(&scratch, "a")).outcome(), "deny:tools");
    scratch.write(&file, r#"{"version":2,"agents":[]}"#);
    assert!(scratch.hook(&[], &touch(&scratch, "a")).failure().contains("version 2"));
}
