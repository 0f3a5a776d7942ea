//! Claude Code's events after a call. The hook only takes note of them, and its reply decides nothing.

use serde_json::{Value, json};

use crate::host::Payload;
use crate::model::{Call, tool};

pub const EVENTS: [&str; 2] = ["PostToolUse", FAILURE];
const FAILURE: &str = "PostToolUseFailure";
pub const INTERRUPT: &str = "Interrupt";

pub struct CallEnd {
    pub session: String,
    pub call: String,
    /// Its command was left running in the background.
    pub goes_on: bool,
    pub failed: bool,
}

impl CallEnd {
    /// `None` for any other event. What is missing or damaged in the payload is left empty.
    pub fn of(payload: &mut Payload) -> Option<Self> {
        let text = |name| payload.text(name).ok().flatten().unwrap_or_default().to_owned();
        EVENTS.contains(&payload.text("hook_event_name").ok()??).then_some(())?;
        let (session, call) = (text("session_id"), text("tool_use_id"));
        let failed = text("hook_event_name") == FAILURE;
        Some(Self { session, call, failed, goes_on: payload.take("tool_response").get("backgroundTaskId").is_some() })
    }
}

/// The session in which a person has just said no at a prompt. The payload does not say to which call.
pub fn declined_in(payload: &Payload) -> Option<&str> {
    let text = |name| payload.text(name).ok().flatten();
    text("session_id")
        .filter(|_| text("hook_event_name") == Some(INTERRUPT) && text("reason") == Some("permission_denied"))
}

/// Whether the end of a call is reported as soon as it has started.
pub fn runs_in_background(call: &Call) -> bool {
    call.tool == tool::MONITOR || call.input.get("run_in_background").is_some_and(|flag| flag == true)
}

/// A reply that the person sees, and the model does not.
pub fn message(text: &str) -> Value {
    json!({ "systemMessage": text })
}
