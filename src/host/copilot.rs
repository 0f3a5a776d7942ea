//! GitHub Copilot CLI. It also runs the hooks in a project's Claude Code settings, and then sends Claude Code's names
//! for tools with its own names for their fields.

use serde_json::json;

use super::{Event, Payload, PayloadError, Request, claude, input};
use crate::model::{Call, tool};
use crate::text::lists;

pub const EVENT: &str = "preToolUse";

pub fn event(payload: &Payload) -> Result<Option<Event>, PayloadError> {
    match payload.text("hookName")? {
        Some(EVENT) => Ok(Some(Event::ToolCall)),
        Some("permissionRequest") => Ok(Some(Event::Prompt)),
        Some(_) => Ok(None),
        // VS Code's own agent spells the key in either way.
        None if payload.text("hookEventName")?.is_some_and(|name| name != claude::event_name(Event::ToolCall)) => {
            Ok(None)
        }
        None => claude::event(payload),
    }
}

pub fn request(mut payload: Payload) -> Result<Request, PayloadError> {
    let (tool, fields) = match (payload.has("tool_name"), payload.has("toolInput")) {
        (true, _) => ("tool_name", "tool_input"),
        (false, true) => ("toolName", "toolInput"),
        (false, false) => ("toolName", "toolArgs"),
    };
    let mut call = input::call(&mut payload, tool, fields)?;
    input::translate(&mut call, lists::COPILOT_TOOLS);
    match call.tool.as_str() {
        tool::EDIT | tool::APPLY_PATCH => Ok(edit(call).into()),
        tool::GREP | tool::GLOB => input::spread(call, "path"),
        "write_bash" => Ok(input::typed(call, "input")),
        _ => each_mcp_name(call),
    }
}

/// Under Claude Code's names, a patch and the editor's `view` are both called `Edit`.
fn edit(call: Call) -> Call {
    let patch = call.input.as_str().or_else(|| call.field("input").filter(|_| call.field("file_path").is_none()));
    match (patch, call.field("command")) {
        (Some(patch), _) => Call { tool: tool::APPLY_PATCH.into(), input: json!({ "command": patch }), ..call },
        (None, Some("view")) => Call { tool: tool::READ.into(), ..call },
        (None, _) => call,
    }
}

/// An MCP tool is called `SERVER-TOOL`, and either name may hold hyphens too. No built-in tool's does.
fn each_mcp_name(call: Call) -> Result<Request, PayloadError> {
    let halves = call.tool.match_indices('-').filter_map(|(at, _)| call.tool.get(..at).zip(call.tool.get(at + 1..)));
    let names = halves.map(|(server, tool)| input::mcp_name(server, tool)).collect();
    input::parts(call, names, |part, name| part.tool = name)
}
