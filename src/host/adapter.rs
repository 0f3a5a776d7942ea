//! Which host sent a payload, the way to its adapter, and the shape of its replies.

use std::io::Read;

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Event, Ids, Payload, PayloadError, Request, claude, codex, copilot, cursor, gemini, input};
use crate::model::Verdict;
use crate::text::lists;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    #[default]
    Claude,
    Codex,
    Gemini,
    Copilot,
    Cursor,
}

impl Host {
    /// What `--host` calls it.
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Copilot => "Copilot",
            Self::Cursor => "Cursor",
        }
    }

    /// Cursor's sign comes first, since its payloads may also bear Copilot's.
    fn of(payload: &Payload) -> Option<Self> {
        let has = |name| payload.has(name);
        let signs = [
            (Self::Cursor, has("cursor_version") || (has("conversation_id") && has("workspace_roots"))),
            (Self::Gemini, matches!(payload.text("hook_event_name"), Ok(Some(gemini::EVENT)))),
            (Self::Copilot, has("toolName") || has("hookEventName") || (has("timestamp") && !has("permission_mode"))),
            (Self::Codex, has("turn_id")),
        ];
        signs.into_iter().find_map(|(host, sent)| sent.then_some(host))
    }

    /// The verdict to send, for a host that has no [`claude::Session`]. None of them can park a run, and their prompts
    /// are never approved. Only Copilot is known to honour more than a deny.
    pub fn supported_verdict(self, event: Event, verdict: Verdict) -> Verdict {
        match (verdict, event, self) {
            (Verdict::Deny | Verdict::Pass, ..) => verdict,
            (_, Event::Prompt, _) => Verdict::Pass,
            (Verdict::Allow, _, Self::Claude | Self::Copilot) => Verdict::Allow,
            (Verdict::Ask | Verdict::Defer, _, Self::Claude | Self::Copilot) => Verdict::Ask,
            (Verdict::Allow, _, Self::Codex | Self::Gemini | Self::Cursor) => Verdict::Pass,
            (Verdict::Ask | Verdict::Defer, _, Self::Codex | Self::Gemini | Self::Cursor) => Verdict::Deny,
        }
    }

    /// The reply that carries a supported verdict. `None` is silence.
    pub fn reply(self, event: Event, verdict: Verdict, reason: impl FnOnce() -> String) -> Option<Value> {
        let reason = (verdict != Verdict::Pass).then(reason)?;
        let mut reply = match self {
            Self::Claude | Self::Codex => return claude::reply(event, verdict, || reason),
            // Gemini ignores Claude Code's shape.
            Self::Gemini => return Some(json!({ "decision": "deny", "reason": reason })),
            Self::Copilot if event == Event::Prompt => return Some(json!({ "behavior": "deny", "message": reason })),
            Self::Copilot => json!({ "permissionDecision": verdict, "permissionDecisionReason": reason }),
            Self::Cursor => json!({ "permission": "deny", "user_message": reason, "agent_message": reason }),
        };
        // A host that also loads Claude Code's settings does not always say where it found the hook, so it gets its own
        // reply with Claude Code's beside it.
        let nested = claude::reply(Event::ToolCall, verdict, || reason);
        if let (Some(fields), Some(Value::Object(nested))) = (reply.as_object_mut(), nested) {
            fields.extend(nested);
        }
        Some(reply)
    }
}

/// A payload with its sender, as far as it could be read. A damaged one often still tells how to refuse it.
pub struct Message {
    pub host: Host,
    pub payload: Payload,
    read: Result<(), PayloadError>,
}

impl Message {
    /// `named` is the host that the hook was registered with. A payload's own signs count for more, since hosts load
    /// each other's settings.
    pub fn read(input: impl Read, named: Option<Host>) -> Self {
        let mut payload = Payload::default();
        let read = payload.read(input, &[lists::CLAUDE_PAYLOAD_FIELDS, lists::OTHER_PAYLOAD_FIELDS]);
        Self { host: Host::of(&payload).or(named).unwrap_or_default(), payload, read }
    }

    /// `None` for an event that is not handled.
    pub fn event(&self) -> Result<Option<Event>, PayloadError> {
        let tool_calls: &[&str] = match self.host {
            Host::Claude | Host::Codex => return claude::event(&self.payload),
            Host::Copilot => return copilot::event(&self.payload),
            Host::Gemini => &[gemini::EVENT],
            Host::Cursor => &cursor::EVENTS,
        };
        let name = self.payload.text("hook_event_name")?;
        Ok(name.is_none_or(|name| tool_calls.contains(&name)).then_some(Event::ToolCall))
    }

    /// What the hook is to judge. `None` for an event that is not handled.
    pub fn request(self) -> Result<Option<Request>, PayloadError> {
        match self.event() {
            Ok(Some(event)) => self.request_as(event).map(Some),
            unhandled => self.read.and(unhandled).map(|_| None),
        }
    }

    pub fn request_as(self, event: Event) -> Result<Request, PayloadError> {
        let Self { host, payload, read } = self;
        read?;
        input::unix_path(payload.text("cwd")?)?;
        let named = |name| payload.text(name).ok().flatten().map(String::from);
        let session = ["session_id", "sessionId", "conversation_id"].into_iter().find_map(named).unwrap_or_default();
        let call = named("tool_use_id");
        let request = match host {
            Host::Claude => claude::request(event, payload),
            Host::Codex => codex::request(payload),
            Host::Gemini => gemini::request(payload),
            Host::Copilot => copilot::request(payload),
            Host::Cursor => cursor::request(payload),
        }?;
        input::unix_paths(&request)?;
        Ok(Request { host, event, ids: Ids { session, call, ..request.ids }, ..request })
    }
}
