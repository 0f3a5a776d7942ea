//! Cursor, from its documentation alone. It also runs the hooks in Claude Code's settings, with its own payloads.

use serde_json::{Value, json};

use super::{Payload, PayloadError, Request, input};
use crate::model::{Call, path, tool};
use crate::text::lists;

/// The events that hold a call. callvet registers for the first.
pub const EVENTS: [&str; 5] = [EVENT, "PreToolUse", SHELL_EVENT, READ_EVENT, MCP_EVENT];
pub const EVENT: &str = "preToolUse";
const SHELL_EVENT: &str = "beforeShellExecution";
const READ_EVENT: &str = "beforeReadFile";
const MCP_EVENT: &str = "beforeMCPExecution";
/// Cursor does not say whose an MCP tool is.
const MCP_SERVER: &str = "unknown";

pub fn request(mut payload: Payload) -> Result<Request, PayloadError> {
    let mut call = call(&mut payload)?;
    let roots = payload.take("workspace_roots");
    let roots: Vec<&str> = roots.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    roots.iter().try_for_each(|root| input::unix_path(Some(root)))?;
    // `cwd` is often empty. Among several roots, the call's own is then not known.
    let only_root = if let [root] = *roots { Some(root) } else { None };
    call.cwd = payload.text("cwd")?.or(only_root).filter(|cwd| cwd.starts_with('/')).map(Into::into);
    input::translate(&mut call, lists::CURSOR_TOOLS);
    if call.tool == tool::BASH {
        let field =
            if call.field("working_directory").is_some_and(|it| !it.is_empty()) { "working_directory" } else { "cwd" };
        input::enter(&mut call, field)?;
    }
    let place = call.field("file_path").filter(|file| file.starts_with('/')).or(call.cwd.as_deref());
    let around = roots.iter().find(|root| place.is_some_and(|place| path::beneath(place, root).is_some()));
    Ok(Request { workspace: around.or(roots.first()).map(|root| (*root).into()), ..call.into() })
}

/// The events for one kind of tool hold its input among their own fields.
fn call(payload: &mut Payload) -> Result<Call, PayloadError> {
    let event = payload.text("hook_event_name")?;
    let (tool, field) = match event {
        Some(SHELL_EVENT) => (tool::BASH, "command"),
        Some(READ_EVENT) => (tool::READ, "file_path"),
        _ => {
            let is_mcp = event == Some(MCP_EVENT);
            let call = input::call(payload, "tool_name", "tool_input")?;
            let mcp_tool = call.tool.strip_prefix("MCP:").or(is_mcp.then_some(&call.tool));
            return Ok(Call {
                tool: mcp_tool.map(|tool| input::mcp_name(MCP_SERVER, tool)).unwrap_or(call.tool),
                ..call
            });
        }
    };
    Ok(Call { tool: tool.into(), input: json!({ field: payload.take(field) }), ..Call::default() })
}
