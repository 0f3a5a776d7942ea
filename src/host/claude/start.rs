//! The start of a Claude Code session or subagent, at which a hook may tell the model something.

use std::io::Read;

use serde_json::{Value, json};

use crate::host::{Ids, Payload, PayloadError, claude};
use crate::text::lists;

pub const EVENTS: [&str; 2] = ["SessionStart", "SubagentStart"];

#[derive(Debug, Default)]
pub struct Start {
    /// `None` for any other event.
    pub event: Option<&'static str>,
    /// The conversation goes on, with all that it was told before.
    pub resumed: bool,
    pub ids: Ids,
    pub cwd: Option<String>,
    pub agent: Option<String>,
}

impl Start {
    pub fn read(input: impl Read) -> Result<Self, PayloadError> {
        let mut payload = Payload::default();
        payload.read(input, &[lists::CLAUDE_PAYLOAD_FIELDS, lists::START_PAYLOAD_FIELDS])?;
        let name = payload.text("hook_event_name")?;
        Ok(Self {
            event: EVENTS.into_iter().find(|event| Some(*event) == name),
            resumed: matches!(payload.text("source")?, Some("resume" | "fork")),
            ids: claude::ids(&payload)?,
            cwd: payload.text("cwd")?.filter(|cwd| cwd.starts_with('/')).map(Into::into),
            agent: payload.text("agent_type")?.map(Into::into),
        })
    }
}

/// The reply that puts `text` before the model.
pub fn reply(event: &str, text: &str) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } })
}
