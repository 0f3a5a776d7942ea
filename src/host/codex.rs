//! OpenAI Codex CLI. Its payloads and replies are shaped like Claude Code's, and it edits files with `apply_patch`.

use super::{Payload, PayloadError, Request, input};
use crate::model::{Call, tool};
use crate::text::lists;

pub fn request(mut payload: Payload) -> Result<Request, PayloadError> {
    let mut call = input::call(&mut payload, "tool_name", "tool_input")?;
    input::translate(&mut call, lists::CODEX_TOOLS);
    // The model can go on to type into any command that it starts, and Codex does not show that to a hook.
    if call.tool == tool::BASH {
        input::set(&mut call, Call::OPEN_STDIN, true);
    }
    let request = if call.tool == "write_stdin" { input::typed(call, "chars") } else { call.into() };
    Ok(Request { workspace: payload.text("workspace_cwd")?.map(Into::into), ..request })
}
