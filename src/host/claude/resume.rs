//! What becomes of a parked call when Claude Code takes it up again, which it does in the session's launch folder.

use serde_json::{Map, Value, json};

use super::event_name;
use crate::host::Event;
use crate::model::{Call, Verdict, path, tool};
use crate::text::lists;

/// Claude Code makes these absolute from the current folder, and so to something else on a resume.
const FILE_FIELDS: [&str; 2] = ["file_path", "notebook_path"];

/// An input that does from any folder what `call` does from its own. `None` if the tool has no way to say that.
pub fn anchored(call: &Call) -> Option<Value> {
    let folder = call.cwd.as_deref()?;
    let with = |field: &str, text: String| {
        let mut input = call.input.as_object()?.clone();
        input.insert(field.into(), text.into());
        Some(Value::Object(input))
    };
    let absolute = |field: &str| match call.field(field).unwrap_or_default().trim() {
        "" => with(field, folder.into()),
        written if written == "~" || written.starts_with("~/") => Some(call.input.clone()),
        written => with(field, path::join(folder, written)),
    };
    if let Some(command) = call.command() {
        // `cd x && a; b` would run `b` after a failed `cd`, and plain `cd` may be a function from the user's rc file.
        return with("command", format!("builtin cd {} || exit\n{command}", shell_words::quote(folder)));
    }
    // A server never follows the shell's `cd`.
    let runs_anywhere = lists::CLAUDE_FOLDERLESS_TOOLS.has(&call.tool) || call.tool.starts_with(tool::MCP_PREFIX);
    if runs_anywhere { Some(call.input.clone()) } else { absolute(lists::CLAUDE_PATH_FIELDS.value_of(&call.tool)?) }
}

/// Whether two inputs may be one call as seen from two folders. A `cd` to the current one is taken off a command.
pub fn alike(one: &Value, other: &Value) -> bool {
    fn rest(input: &Value) -> Option<Map<String, Value>> {
        let mut fields = input.as_object()?.clone();
        fields.retain(|name, _| name != "command" && !FILE_FIELDS.contains(&name.as_str()));
        Some(fields)
    }
    let [first, second] = [one, other].map(|input| input.get("command").and_then(Value::as_str).unwrap_or_default());
    rest(one) == rest(other) && first.ends_with(second)
}

/// The reply to a tool call that is to run with `input` in place of its own. That works without a decision too.
pub fn rewriting_reply(verdict: Verdict, reason: String, input: &Value) -> Value {
    let undecided = || json!({ "hookSpecificOutput": { "hookEventName": event_name(Event::ToolCall) } });
    let mut reply = super::reply(Event::ToolCall, verdict, || reason).unwrap_or_else(undecided);
    if let Some(Value::Object(output)) = reply.get_mut("hookSpecificOutput") {
        output.insert("updatedInput".into(), input.clone());
    }
    reply
}
