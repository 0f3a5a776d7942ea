//! A file of sample calls: shell commands, one a line, and hook payloads.

use serde::de::IgnoredAny;

use crate::cli::outcome::{Context, Error};
use crate::host::{Event, Host, Message, PayloadError, Request};
use crate::model::Call;

pub fn shell(command: &str, cwd: &str, host: Option<Host>) -> Request {
    let mut call = Call { mode: Some("default".into()), ..Call::bash(command, cwd) };
    if let (Some(Host::Codex), Some(input)) = (host, call.input.as_object_mut()) {
        input.insert(Call::OPEN_STDIN.into(), true.into());
    }
    Request { host: host.unwrap_or_default(), ..call.into() }
}

/// Blank lines and comments are skipped. A payload may run over several lines.
pub fn parse(name: &str, text: &str, cwd: &str, host: Option<Host>) -> Result<Vec<Request>, Error> {
    let mut calls = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    while !rest.is_empty() {
        let is_payload = opens_json(rest);
        let end = if is_payload { json_length(rest) } else { rest.find(['\n', '\r']) };
        let (sample, after) = end.and_then(|end| rest.split_at_checked(end)).unwrap_or((rest, ""));
        if is_payload {
            let line = || text.strip_suffix(rest).unwrap_or_default().matches('\n').count() + 1;
            calls.push(from_payload(sample, host).context(std::fmt::from_fn(|f| write!(f, "{name}:{}", line())))?);
        } else if !sample.starts_with('#') {
            calls.push(shell(sample, cwd, host));
        }
        rest = after.trim_start();
    }
    Ok(calls)
}

/// Tells `{"tool_name": ...` from a shell group like `{ ls; }` or `{ "$x" y; }`.
fn opens_json(text: &str) -> bool {
    let after_key = || text.strip_prefix('{')?.trim_start().strip_prefix('"')?.split_once('"');
    text.starts_with("{\"") || after_key().is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
}

fn json_length(text: &str) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

/// The event does not matter here, so the capture of any that holds a call will do.
fn from_payload(text: &str, host: Option<Host>) -> Result<Request, PayloadError> {
    Message::read(text.as_bytes(), host).request_as(Event::ToolCall)
}
