//! What adapters share in putting another host's call into Claude Code's names.

use serde_json::{Value, json};

use super::PayloadError::{self, Invalid};
use super::{Payload, Request};
use crate::model::{Call, path, tool};
use crate::text::lists::List;

/// Each part of a call is judged with a budget of its own, so their number needs a limit.
const MAX_PARTS: usize = 64;

/// The call as the host wrote it. Some hosts send the input as JSON inside a string.
pub fn call(payload: &mut Payload, tool: &'static str, input: &str) -> Result<Call, PayloadError> {
    let input = match payload.take(input) {
        Value::String(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        other => other,
    };
    Ok(Call { input, ..call_without_input(payload, tool)? })
}

pub fn call_without_input(payload: &Payload, tool: &'static str) -> Result<Call, PayloadError> {
    Ok(Call {
        tool: payload.text(tool)?.ok_or_else(|| Invalid(format!("the payload has no `{tool}`")))?.into(),
        input: Value::Null,
        cwd: payload.text("cwd")?.filter(|cwd| cwd.starts_with('/')).map(Into::into),
        mode: payload.text("permission_mode")?.map(Into::into),
        agents: payload.text("agent_type")?.into_iter().map(Into::into).collect(),
    })
}

/// `tools` is a list of policies/lists/hosts.txt.
pub fn translate(call: &mut Call, tools: List) {
    let Some(entry) = tools.value_of(&call.tool) else { return };
    let (tool, fields) = entry.split_once(',').unwrap_or((entry, ""));
    call.tool = tool.into();
    for (theirs, ours) in fields.split(',').filter_map(|pair| pair.split_once('=')) {
        let value = call.input.as_object_mut().and_then(|input| input.shift_remove(theirs));
        if let Some(value) = value.filter(|value| !value.is_null()) {
            set(call, ours, value);
        }
    }
}

pub fn set(call: &mut Call, field: &str, value: impl Into<Value>) {
    if let Some(input) = call.input.as_object_mut() {
        input.insert(field.into(), value.into());
    }
}

pub fn mcp_name(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}")
}

/// Starts the call in the folder that one of its fields names.
pub fn enter(call: &mut Call, field: &str) -> Result<(), PayloadError> {
    let Some(folder) = call.field(field).filter(|folder| !folder.is_empty()) else { return Ok(()) };
    unix_path(Some(folder))?;
    let base = if folder.starts_with('/') { Some("/") } else { call.cwd.as_deref() };
    // Whether a host expands `~` here is not known, so then neither is the folder.
    call.cwd = base.filter(|_| !folder.starts_with('~')).map(|base| path::normalize(&path::join(base, folder)));
    Ok(())
}

/// One call for each item, if `field` holds a list of any.
pub fn spread(mut call: Call, field: &str) -> Result<Request, PayloadError> {
    let items = call.input.get_mut(field).and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default();
    parts(call, items, |part, item| set(part, field, item))
}

/// A changed copy of `call` for each item, or with none the call itself.
pub fn parts<T>(call: Call, items: Vec<T>, change: impl Fn(&mut Call, T)) -> Result<Request, PayloadError> {
    if items.len() > MAX_PARTS {
        return Err(Invalid(format!("the call could reach more than {MAX_PARTS} paths or addresses; name fewer")));
    }
    let mut calls = items.into_iter().map(|item| {
        let mut part = call.clone();
        change(&mut part, item);
        part
    });
    let (first, more) = (calls.next(), calls.collect());
    Ok(Request { call: first.unwrap_or(call), more, ..Request::default() })
}

/// A call that types the text in `field` into a running program, which may be a shell in any folder.
/// The tool itself stays a part, so that harmless-looking text cannot get the call allowed.
pub fn typed(call: Call, field: &str) -> Request {
    let text = call.field(field).filter(|text| !text.trim().is_empty());
    let shell = |text| Call { tool: tool::BASH.into(), input: json!({ "command": text }), cwd: None, ..call.clone() };
    Request { more: text.map(shell).into_iter().collect(), call, ..Request::default() }
}

pub fn unix_paths(request: &Request) -> Result<(), PayloadError> {
    let calls = [&request.call].into_iter().chain(&request.more);
    // What an MCP server means by a path, and on which machine, is its own affair.
    calls.filter(|call| !call.tool.starts_with(tool::MCP_PREFIX)).try_for_each(|call| {
        ["file_path", "notebook_path", "path"].into_iter().try_for_each(|field| unix_path(call.field(field)))
    })
}

/// Refuses `C:\x`, `C:/x`, `/c:/x` and `\\server\x`, which would pass for harmless names here.
pub fn unix_path(path: Option<&str>) -> Result<(), PayloadError> {
    let Some(path) = path else { return Ok(()) };
    if let [b'a'..=b'z' | b'A'..=b'Z', b':', b'\\' | b'/', ..] | [b'\\', b'\\', ..] =
        path.strip_prefix('/').unwrap_or(path).as_bytes()
    {
        let advice = "run the agent inside WSL";
        return Err(Invalid(format!("`{path}` is a Windows path, and callvet knows only Unix ones; {advice}")));
    }
    Ok(())
}
