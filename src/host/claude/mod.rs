//! Claude Code. This file has its hook protocol: what its payloads mean, and which replies it honours where.

pub mod end;
pub mod permissions;
pub mod questions;
pub mod resume;
pub mod sandbox;
mod schema;
pub mod settings;
pub mod sources;
pub mod start;

use std::env;
use std::ffi::OsString;

use serde_json::{Value, json};

use crate::host::{Event, Ids, Payload, PayloadError, Request, input};
use crate::model::{Call, Verdict, tool};

pub const EVENTS: [Event; 3] = [Event::ToolCall, Event::Prompt, Event::SkillCommand];

pub fn event_name(event: Event) -> &'static str {
    match event {
        Event::ToolCall => "PreToolUse",
        Event::Prompt => "PermissionRequest",
        Event::SkillCommand => "PreSkillShellCommand",
    }
}

/// `None` for an event that is not handled. A payload that names none is a tool call, so that it is still judged.
pub fn event(payload: &Payload) -> Result<Option<Event>, PayloadError> {
    Ok(match payload.text("hook_event_name")? {
        Some(name) => EVENTS.into_iter().find(|event| event_name(*event) == name),
        None => Some(Event::ToolCall),
    })
}

pub fn request(event: Event, mut payload: Payload) -> Result<Request, PayloadError> {
    let call = Call { input: payload.take("tool_input"), ..input::call_without_input(&payload, "tool_name")? };
    let ids = ids(&payload)?;
    Ok(Request { event, call, in_subagent: ids.subagent.is_some(), ids, ..Request::default() })
}

/// An id of the wrong type counts as absent, unless it is the sign of a subagent.
fn ids(payload: &Payload) -> Result<Ids, PayloadError> {
    let text = |name| payload.text(name).ok().flatten().map(String::from);
    Ok(Ids {
        session: text("session_id").unwrap_or_default(),
        call: text("tool_use_id"),
        subagent: payload.text("agent_id")?.map(Into::into),
        transcript: text("transcript_path"),
    })
}

/// The agent that the session was started as, by `claude --agent`.
pub fn main_agent() -> Option<String> {
    env::var("CLAUDE_CODE_AGENT").ok()
}

/// The session whose agent started this process, if one did.
pub fn enclosing_session() -> Option<String> {
    env::var("CLAUDE_CODE_SESSION_ID").ok().filter(|session| !session.is_empty())
}

/// Whether a tool can start a subagent. A skill does if it forks.
pub fn starts_agents(tool: &str) -> bool {
    matches!(tool, tool::AGENT | tool::TASK | tool::WORKFLOW | tool::SKILL)
}

/// The folder in which the session began. Unlike the payload's `cwd`, it does not follow `cd`.
pub fn project_folder() -> Option<String> {
    env::var("CLAUDE_PROJECT_DIR").ok().filter(|folder| folder.starts_with('/'))
}

/// What the hook knows of the session beyond the payload.
#[derive(Clone, Copy, Debug)]
pub struct Session {
    /// The user vouches that nobody attends it.
    pub headless: bool,
    pub approve_prompts: bool,
    /// Looks up a variable of the hook's environment.
    pub variable: fn(&str) -> Option<OsString>,
}

impl Session {
    /// The verdict to send, given what Claude Code would make of the policy's.
    pub fn supported_verdict(&self, request: &Request, verdict: Verdict) -> Verdict {
        match (request.event, verdict) {
            (_, Verdict::Allow) if needs_a_person(&request.call) => Verdict::Pass,
            // A prompt that outlives an allow comes from the user's own ask rule, another hook or a protected path.
            (Event::Prompt, Verdict::Allow) if !self.approve_prompts => Verdict::Pass,
            (Event::Prompt, Verdict::Allow) if request.call.mode.as_deref() == Some("plan") => Verdict::Pass,
            (Event::Prompt, Verdict::Ask | Verdict::Defer) => Verdict::Pass,
            (_, Verdict::Defer) if !self.parks(request) => Verdict::Ask,
            _ => verdict,
        }
    }

    /// Whether `defer` would park the run. A terminal or background session ignores it and runs the call, and a
    /// subagent ends without a word.
    pub fn parks(&self, request: &Request) -> bool {
        request.event == Event::ToolCall && !request.in_subagent && self.is_unattended()
    }

    /// Whether this is a `claude -p` or Agent SDK run.
    pub fn is_unattended(&self) -> bool {
        let sign = |name, holds: fn(&[u8]) -> bool| {
            (self.variable)(name).map_or(self.headless, |value| holds(value.as_encoded_bytes()))
        };
        sign("CLAUDE_CODE_ENTRYPOINT", |value| value.starts_with(b"sdk-"))
            && sign("CLAUDE_CODE_SESSION_ATTENDED", |value| value == b"0")
            && (self.variable)("CLAUDE_JOB_DIR").is_none()
    }
}

/// An estimate of whether a call of this tool prompts if no hook speaks.
pub fn usually_prompts(name: &str, mode: Option<&str>) -> bool {
    match name {
        _ if matches!(mode, Some("bypassPermissions" | "dontAsk" | "auto" | "plan")) => false,
        tool::WRITE | tool::EDIT | tool::MULTI_EDIT | tool::NOTEBOOK_EDIT => mode != Some("acceptEdits"),
        tool::BASH | tool::MONITOR | tool::WEB_FETCH | tool::WEB_SEARCH => true,
        _ => name.starts_with(tool::MCP_PREFIX),
    }
}

/// Whether the prompt for this call is more than a permission: a plan to agree to, or a question to answer.
pub fn needs_a_person(call: &Call) -> bool {
    call.tool == tool::EXIT_PLAN_MODE || (call.tool == tool::ASK_USER_QUESTION && !is_answered(call))
}

fn is_answered(call: &Call) -> bool {
    let answer = |question: &Value| {
        call.input.get("answers")?.get(question.get("question")?.as_str()?)?.as_str().filter(|text| !text.is_empty())
    };
    let questions = call.input.get("questions").and_then(|questions| questions.as_array());
    questions.is_some_and(|all| !all.is_empty() && all.iter().all(|question| answer(question).is_some()))
}

/// The reply that carries a [supported](Session::supported_verdict) verdict. `None` is silence.
///
/// Claude Code discards a reply that holds a `null`, so no field here may be one.
pub fn reply(event: Event, verdict: Verdict, reason: impl FnOnce() -> String) -> Option<Value> {
    let name = event_name(event);
    let output = match (event, verdict) {
        (_, Verdict::Pass) | (Event::Prompt, Verdict::Ask | Verdict::Defer) => return None,
        (Event::Prompt, Verdict::Allow) => json!({ "hookEventName": name, "decision": { "behavior": "allow" } }),
        (Event::Prompt, Verdict::Deny) => {
            json!({ "hookEventName": name, "decision": { "behavior": "deny", "message": reason() } })
        }
        (Event::ToolCall | Event::SkillCommand, _) => {
            json!({ "hookEventName": name, "permissionDecision": verdict, "permissionDecisionReason": reason() })
        }
    };
    Some(json!({ "hookSpecificOutput": output }))
}
