//! Gemini CLI. Its file tools repair the paths that they are given, so one path may have several readings.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{Payload, PayloadError, Request, input};
use crate::model::{Call, tool};
use crate::text::{glob, lists};

pub const EVENT: &str = "BeforeTool";
/// Gemini searches 50 folders for a file, but skips those that git ignores.
const SEARCHED_FOLDERS: usize = 2000;

pub fn request(mut payload: Payload) -> Result<Request, PayloadError> {
    let mut call = input::call(&mut payload, "tool_name", "tool_input")?;
    let workspace = call.cwd.clone();
    input::translate(&mut call, lists::GEMINI_TOOLS);
    let request = match call.tool.as_str() {
        tool::BASH => input::enter(&mut call, "dir_path").map(|()| call.into()),
        tool::READ | tool::WRITE | tool::EDIT => each_interpretation(call, "file_path"),
        tool::GREP | tool::GLOB | tool::LS => each_interpretation(call, "path"),
        "read_many_files" => each_pattern(call),
        tool::WEB_FETCH => each_address(call),
        _ => {
            call.tool = mcp_name(&call.tool, &payload.take("mcp_context")).unwrap_or(call.tool);
            Ok(call.into())
        }
    }?;
    Ok(Request { workspace, ..request })
}

/// `mcp_my_db_query` does not show where the server's name ends, but the context does.
fn mcp_name(tool: &str, context: &Value) -> Option<String> {
    let named = |field| context.get(field)?.as_str();
    let (server, tool) =
        named("server_name").zip(named("tool_name")).or_else(|| tool.strip_prefix("mcp_")?.split_once('_'))?;
    Some(input::mcp_name(server, tool))
}

fn each_address(call: Call) -> Result<Request, PayloadError> {
    let words =
        call.field("prompt").unwrap_or_default().split(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    let addresses = words.filter(|word| word.contains("://")).chain(call.field("url")).map(String::from).collect();
    input::parts(call, addresses, |part, address| input::set(part, "url", address))
}

/// Reading what a pattern matches is a search of its fixed folder.
fn each_pattern(call: Call) -> Result<Request, PayloadError> {
    let patterns = call.input.get("include").and_then(Value::as_array).into_iter().flatten();
    let patterns = patterns.filter_map(Value::as_str).map(String::from).collect();
    input::parts(call, patterns, |part, pattern: String| {
        let (fixed, rest) = glob::split_fixed_with_braces(&pattern);
        part.tool = tool::GREP.into();
        part.input = json!({ "path": fixed, "glob": rest });
    })
}

/// Gemini drops NULs, a leading `@` and `file://`, and decodes `%2e`.
fn each_interpretation(call: Call, field: &str) -> Result<Request, PayloadError> {
    let Some(written) = call.field(field) else { return Ok(call.into()) };
    let clean = written.replace('\0', "");
    let bare = clean.strip_prefix('@').map_or(&*clean, |rest| rest.trim_start_matches(['/', '\\']));
    let bare = bare.strip_prefix("file://").unwrap_or(bare);
    let mut paths = vec![clean.clone(), bare.into(), percent_decode_str(bare).decode_utf8_lossy().into()];
    paths.dedup();
    if let (tool::EDIT, Some(cwd)) = (call.tool.as_str(), &call.cwd)
        && Path::new(bare).is_relative()
        && !Path::new(cwd).join(bare).exists()
    {
        paths.extend(files_ending_in(cwd.into(), &bare.replace('\\', "/")));
    }
    input::parts(call, paths, |part, path| input::set(part, field, path))
}

/// Where the file to edit is missing, Gemini looks for it further down: `settings.json` finds `.gemini/settings.json`.
fn files_ending_in(root: PathBuf, ending: &str) -> Vec<String> {
    let (mut folders, mut found) = (VecDeque::from([root]), Vec::new());
    for _ in 0..SEARCHED_FOLDERS {
        let Some(folder) = folders.pop_front() else { break };
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push_back(entry.path());
            } else if Path::new(ending).ends_with(entry.file_name()) {
                found.extend(entry.path().to_str().filter(|path| path.ends_with(ending)).map(String::from));
            }
        }
    }
    found
}
