//! Which host sent a payload, and the way to its adapter.

use std::io::Read;

use clap::ValueEnum;
use serde::Serialize;
use serde_json::Value;

use super::claude::end;
use super::{Event, Ids, Payload, PayloadError, Request, claude, codex, copilot, cursor, gemini, input};
use crate::model::Verdict;

const FIELDS: [&[&str]; 6] =
    [claude::FIELDS, end::FIELDS, codex::FIELDS, gemini::FIELDS, copilot::FIELDS, cursor::FIELDS];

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
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
            Self::Cursor => "cursor",
        }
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
        let signs = [
            (Self::Cursor, cursor::sent as fn(&Payload) -> bool),
            (Self::Gemini, gemini::sent),
            (Self::Copilot, copilot::sent),
            (Self::Codex, codex::sent),
        ];
        signs.into_iter().find_map(|(host, sent)| sent(payload).then_some(host))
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
        match self {
            _ if verdict == Verdict::Pass => None,
            Self::Claude | Self::Codex => claude::reply(event, verdict, reason),
            Self::Gemini => Some(gemini::refusal(&reason())),
            Self::Copilot if event == Event::Prompt => Some(copilot::prompt_refusal(&reason())),
            Self::Copilot => Some(in_both_shapes(verdict, &reason(), |reason| copilot::reply(verdict, reason))),
            Self::Cursor => Some(in_both_shapes(verdict, &reason(), cursor::refusal)),
        }
    }
}

/// A host that also loads Claude Code's settings does not always say where it found the hook, so it gets its own
/// reply with Claude Code's beside it.
fn in_both_shapes(verdict: Verdict, reason: &str, own: impl FnOnce(&str) -> Value) -> Value {
    let mut reply = own(reason);
    let nested = claude::reply(Event::ToolCall, verdict, || reason.into());
    if let (Some(fields), Some(Value::Object(nested))) = (reply.as_object_mut(), nested) {
        fields.extend(nested);
    }
    reply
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
        let read = payload.read(input, &FIELDS);
        Self { host: Host::of(&payload).or(named).unwrap_or_default(), payload, read }
    }

    /// `None` for an event that is not handled.
    pub fn event(&self) -> Result<Option<Event>, PayloadError> {
        match self.host {
            Host::Claude | Host::Codex => claude::event(&self.payload),
            Host::Gemini => gemini::event(&self.payload),
            Host::Copilot => copilot::event(&self.payload),
            Host::Cursor => cursor::event(&self.payload),
        }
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
