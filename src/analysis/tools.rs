//! What each of the host's tools does with its input.
//!
//! The tools here are understood in full, so they can be allowed. Any other is read [by its spec](by_spec).

mod by_spec;
mod fields;

use serde_json::Value;

use self::by_spec::record_by_spec;
use super::bash::run_bash;
use super::command::{add_filter, record_host, run_inline_code};
use super::fs::{PathAccess, adding, expand_home, record_path};
use super::powershell::run_powershell;
use super::token_leaks::record_input_tokens;
use super::{Context, Process, Scope, limits};
use crate::format::Role;
use crate::model::{
    Access, Action, ActionKind, Added, Call, Dialect, Query, Replacement, Search, Span, Text, Via, path, tool,
};
use crate::programs::Arg;
use crate::text::glob;

/// The field that each tool cannot do without, and what it does to the path there.
const FILE_TOOLS: [(&str, &str, Access); 8] = [
    (tool::READ, "file_path", Access::Read),
    ("NotebookRead", "notebook_path", Access::Read),
    (tool::LS, "path", Access::List),
    (tool::WRITE, "file_path", Access::Write),
    (tool::EDIT, "file_path", Access::Write),
    (tool::MULTI_EDIT, "file_path", Access::Write),
    (tool::NOTEBOOK_EDIT, "notebook_path", Access::Write),
    ("Delete", "file_path", Access::Delete),
];

pub fn analyse_tool(cx: &mut Context, call: &Call) {
    let name = call.tool.as_str();
    let file_tool = FILE_TOOLS.iter().find(|(tool, ..)| *tool == name);
    let understood = file_tool.is_some()
        || call.command().is_some()
        || matches!(name, tool::GLOB | tool::GREP | tool::WEB_FETCH | tool::APPLY_PATCH);
    let whole = Span { start: 0, end: call.command().map_or(0, str::len) };
    let tool = cx.recorder.record(ActionKind::Tool { name: name.into(), understood }, whole, Via::Itself);
    let cwd = call.cwd.as_deref().filter(|cwd| cwd.starts_with('/'));
    let process = Process { cwd: cwd.map(|cwd| path::normalize(cwd).into()), ..Process::default() };
    cx.streams.stdin_replaced = call.input.get(Call::OPEN_STDIN).is_some();
    match call.command() {
        Some(command) => run_bash(cx, process, command),
        None => {
            cx.with_frame(|frame| frame.owner = Some(tool), |cx| record_input_fields(cx, call, &process, file_tool))
        }
    }
    let reaches_out = |action: &Action| match &action.kind {
        ActionKind::Path(path) => path.access == Access::Write,
        kind => matches!(kind, ActionKind::Host(_)),
    };
    if call.command().is_none() && cx.recorder.actions.iter().any(reaches_out) {
        cx.with_frame(|frame| frame.owner = Some(tool), |cx| record_input_tokens(cx, &call.input));
    }
    if call.leaves_sandbox() {
        cx.recorder.block_allow(whole, "it asks to leave the host's sandbox");
    }
    record_allowed_domains(cx, call, whole);
    if cx.recorder.work > limits::WORK {
        cx.recorder.limit_reached(whole, "the call is too large to analyse in full");
    }
}

/// A shell call's `allowed_domains` opens the host's sandbox to those hosts.
fn record_allowed_domains(cx: &mut Context, call: &Call, span: Span) {
    let given = call.input.get("allowed_domains").filter(|value| call.command().is_some() && !value.is_null());
    for domain in given.map(one_or_more).unwrap_or_default() {
        cx.recorder.block_allow(span, "it asks to widen the network of the host's sandbox");
        let name = domain.as_str().unwrap_or("*").trim();
        if name.contains('*') {
            cx.recorder.record(ActionKind::Host(None), span, Via::Aside);
        }
        // One name that the wildcard stands for, to meet a rule with the same wildcard.
        if name != "*" {
            record_host(cx, &Process::default(), &Arg::new(name.replace('*', "any"), span), &Via::Aside);
        }
    }
}

fn record_input_fields(cx: &mut Context, call: &Call, process: &Process, file_tool: Option<&(&str, &str, Access)>) {
    let span = Span::default();
    match (call.tool.as_str(), file_tool) {
        (_, Some(&(_, field, access))) => {
            let tree = (access == Access::Delete).then(Default::default);
            if let Some(file) = required_field(cx, call, field) {
                let usage = PathAccess::new(access, tree, Via::Itself).replacing(!call.tool.ends_with("Edit"));
                adding(cx, &added_by_tool(call), |cx| record_tool_path(cx, process, file, &usage));
                // An edit's result shows the lines around it.
                if call.tool.ends_with(tool::EDIT) {
                    let read = PathAccess::file(Access::Read, Via::Itself);
                    cx.with_guess("the lines that the edit prints", |cx| record_tool_path(cx, process, file, &read));
                }
            }
        }
        (tool::GLOB, _) => {
            let pattern = required_field(cx, call, "pattern").unwrap_or_default();
            let (fixed, beyond) = glob::split_fixed_with_braces(pattern);
            if beyond.contains("..") || ["{/", ",/", "{~", ",~"].iter().any(|root| beyond.contains(root)) {
                cx.recorder.block_allow(span, "its pattern may leave its folder");
            }
            let base = call.field("path").filter(|base| !base.trim().is_empty()).unwrap_or(".").trim();
            let folder = if fixed.starts_with('~') { fixed.into() } else { path::join(base, fixed) };
            record_tool_path(cx, process, &folder, &PathAccess::tree(Access::List, Search::default(), Via::Itself));
        }
        (tool::GREP, _) => {
            let search = grep_search(call);
            let folder = call.field("path").filter(|folder| !folder.trim().is_empty()).unwrap_or(".");
            record_tool_path(cx, process, folder, &PathAccess::tree(Access::Read, search, Via::Itself));
        }
        (tool::WEB_FETCH, _) => {
            if let Some(url) = required_field(cx, call, "url") {
                record_host(cx, process, &Arg::new(url.trim(), span), &Via::Itself);
            }
        }
        (tool::MONITOR, _) if call.input.get("ws").is_some() => record_by_spec(cx, call, process),
        (tool::BASH | tool::MONITOR, _) => drop(required_field(cx, call, "command")),
        (tool::POWERSHELL, _) => {
            call.field("command").into_iter().for_each(|code| run_powershell(cx, process, &code.into(), span));
        }
        (tool::APPLY_PATCH, _) => {
            if let Some(patch) = required_field(cx, call, "command") {
                run_inline_code(cx, process, Role::Patch, &Arg::new(patch, span), &Via::Itself);
            }
        }
        _ => record_by_spec(cx, call, process),
    }
}

/// What Write, Edit, MultiEdit or NotebookEdit adds.
fn added_by_tool(call: &Call) -> Added {
    let by_edit = |edit: &Value| {
        let field = |name| edit.get(name).and_then(Value::as_str);
        let new = field("new_string").or_else(|| field("new_source"));
        let lines = new.map(|new| Added::new_lines(field("old_string").unwrap_or_default(), new));
        lines.map_or_else(Text::any, Text::from)
    };
    match call.field("content") {
        Some(content) if call.tool == tool::WRITE => Added::output(content.into(), false),
        _ if call.tool == tool::NOTEBOOK_EDIT && call.field("edit_mode") == Some("delete") => Added::nothing(),
        _ => {
            let edits = call.input.get("edits").filter(|_| call.tool == tool::MULTI_EDIT).unwrap_or(&call.input);
            let text = Text::join(&one_or_more(edits).iter().map(by_edit).collect::<Vec<_>>(), "\n");
            Added::Edits(text.into(), one_or_more(edits).iter().filter_map(replacement).collect())
        }
    }
}

fn replacement(edit: &Value) -> Option<Replacement> {
    let field = |name| edit.get(name).and_then(Value::as_str).map(String::from);
    let everywhere = edit.get("replace_all").is_some_and(|switch| switch != false);
    Some(Replacement { old: field("old_string")?, new: field("new_string")?, everywhere })
}

fn required_field<'c>(cx: &mut Context, call: &'c Call, field: &str) -> Option<&'c str> {
    let value = call.field(field).filter(|value| !value.trim().is_empty());
    if value.is_none() {
        cx.recorder.unreadable(Span::default(), &format!("the input of {} has no text in `{field}`", call.tool));
    }
    value
}

/// Hosts trim a path, expand `~` and take `..` out of it before they follow any link; some leave it to the kernel.
fn record_tool_path(cx: &mut Context, process: &Process, written: &str, usage: &PathAccess) {
    let written = expand_home(cx, written.trim());
    let cleaned = process.absolute(&written).filter(|path| path.contains("..")).map(|path| path::normalize(&path));
    for name in cleaned.into_iter().chain([written]) {
        record_path(cx, process, &Arg::new(name, Span::default()), usage);
    }
}

fn one_or_more(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The Grep tool is ripgrep with hidden files included.
fn grep_search(call: &Call) -> Search {
    let mut search = Search::default();
    let mut depth = 0_usize;
    let globs = call.field("glob").unwrap_or_default().split(|letter: char| {
        depth = (depth + usize::from(letter == '{')).saturating_sub(usize::from(letter == '}'));
        letter.is_whitespace() || (letter == ',' && depth == 0)
    });
    let globs: Vec<_> = globs.filter(|glob| !glob.is_empty()).collect();
    globs.iter().for_each(|glob| add_filter(&mut search, Role::Include, &(*glob).into(), false));
    search.excludes_win = globs.is_sorted_by_key(|glob| glob.starts_with('!'));
    let Some(pattern) = call.field("pattern") else { return search };

    let is_set = |(_, value): &(&String, &Value)| !value.is_null() && **value != false;
    let set = || call.input.as_object().into_iter().flatten().filter(is_set).map(|(name, _)| name.as_str());
    // Other hosts have switches of their own, such as `no_ignore`.
    if !set().any(|name| name.contains("ignore") || name.contains("filter")) {
        search.ignore_files = [".rgignore", ".ignore", ".gitignore"].map(Into::into).into();
    }
    let by_line = !set().any(|name| name == "multiline" || name.contains("invert"));
    // Hosts differ in whether a search ignores letter case by default, and some can take the pattern as plain text.
    let patterns = by_line.then(|| [Dialect::Perl, Dialect::Fixed].map(|dialect| (dialect, pattern.into())).into());
    let exclusion = Some("the glob `!{}`".into());
    search.query = Some(Query { patterns, any_case: true, exclusion, ..Query::default() }.into());
    search
}
