//! The actions of an MCP tool, or of a host's tool that has a spec. They can only restrict.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::fields::{InputField, input_fields};
use super::{grep_search, one_or_more, record_tool_path};
use crate::analysis::command::{record_host, run_child, run_inline_code};
use crate::analysis::fs::{PathAccess, adding, enter_folder, expand_home, locate, working_folder};
use crate::analysis::{Context, Process, Scope};
use crate::format::{FieldRole, Role, ToolSpec};
use crate::model::{Access, Added, Call, FileKind, Replacement, Search, Span, Text, Via, path};
use crate::programs::Arg;
use crate::shell;
use crate::text::glob;

const SPAN: Span = Span { start: 0, end: 0 };

pub fn record_by_spec(cx: &mut Context, call: &Call, process: &Process) {
    let mut specs = cx.catalog.tool_specs(&call.tool);
    specs.retain(|spec| applies(spec, &call.input));
    let fields = input_fields(call, &specs);
    let mut process = process.clone();
    for folder in
        fields.iter().filter(|field| field.role == FieldRole::Cwd && !field.remote).flat_map(|field| &field.values)
    {
        let folder = expand_home(cx, folder.trim()).into();
        cx.with_guess("its input", |cx| enter_folder(cx, &mut process, &folder, true, SPAN));
    }
    for field in &fields {
        // Each field looks through the others for those that go with it.
        if !cx.recorder.spend(fields.len()) {
            return;
        }
        cx.with_guess(&format!("its field `{}`", field.name), |cx| {
            let frame = &mut cx.recorder.frame;
            frame.pin_span(SPAN);
            frame.remote = field.remote;
            record_field(cx, &process, field, &fields);
        });
    }
    cx.with_guess(&format!("the tool {}", call.tool), |cx| {
        for spec in &specs {
            cx.recorder.frame.remote = spec.remote;
            for effect in &spec.effects {
                cx.recorder.effect(*effect, working_folder(cx, &process), SPAN, Via::Itself);
            }
            let words: Vec<_> =
                spec.runs.iter().flat_map(|word| fill(word, &call.input)).map(|word| Arg::new(word, SPAN)).collect();
            if !words.is_empty() {
                run_child(cx, &process, &words);
            }
        }
    });
}

/// The values of the field `outer.inner`, as text.
fn values_of(input: &Value, name: &str) -> Vec<String> {
    let values = name.split('.').fold(vec![input], |values, key| {
        values.into_iter().filter_map(|value| value.get(key)).flat_map(one_or_more).collect()
    });
    values.into_iter().filter(|value| !value.is_null()).map(Call::text_of).collect()
}

/// A field that is missing counts as empty.
fn applies(spec: &ToolSpec, input: &Value) -> bool {
    spec.when.iter().all(|(name, patterns)| {
        let values = values_of(input, name);
        let matches = |value: &str| patterns.iter().any(|pattern| glob::stars(pattern, value));
        values.iter().any(|value| matches(value)) || (values.is_empty() && matches(""))
    })
}

/// A word of `runs`, once for each value of the field that it names.
fn fill(word: &str, input: &Value) -> Vec<String> {
    let Some((before, (name, after))) =
        word.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return vec![word.into()];
    };
    values_of(input, name)
        .iter()
        .filter(|value| !value.is_empty())
        .map(|value| [before, value, after].concat())
        .collect()
}

/// The values in a role that go with `field`: those in its own object, or failing that all of them.
fn beside<'c>(field: &InputField, role: FieldRole, all: &[InputField<'c>]) -> Vec<&'c str> {
    let with_role = || all.iter().filter(move |other| other.role == role);
    let is_sibling = |other: &&InputField| std::ptr::eq(other.parent, field.parent);
    let has_siblings = with_role().any(|other| is_sibling(&other));
    with_role().filter(|other| !has_siblings || is_sibling(other)).flat_map(|other| other.values.clone()).collect()
}

fn record_field(cx: &mut Context, process: &Process, field: &InputField, all: &[InputField]) {
    let language = match field.role {
        FieldRole::Sql => Role::Sql,
        FieldRole::Python => Role::Python,
        FieldRole::JavaScript => Role::JavaScript,
        FieldRole::Patch => Role::Patch,
        FieldRole::Shell => return run_shell(cx, process, field, &beside(field, FieldRole::Argument, all)),
        FieldRole::Url => return field.values.iter().for_each(|url| record_url(cx, process, url.trim())),
        // A search with no folder starts where the server runs.
        FieldRole::Pattern if beside(field, FieldRole::Search, all).iter().all(|folder| folder.is_empty()) => {
            return record_path_field(cx, process, ".", FieldRole::Search, field, all);
        }
        FieldRole::Text
        | FieldRole::Pattern
        | FieldRole::Content
        | FieldRole::Replaced
        | FieldRole::Cwd
        | FieldRole::Argument => return,
        FieldRole::List
        | FieldRole::Read
        | FieldRole::Search
        | FieldRole::Write
        | FieldRole::Edit
        | FieldRole::Create
        | FieldRole::Unpack
        | FieldRole::Delete
        | FieldRole::Move => {
            return field
                .values
                .iter()
                .for_each(|name| record_path_field(cx, process, name.trim(), field.role, field, all));
        }
    };
    field.values.iter().for_each(|code| run_inline_code(cx, process, language, &Arg::new(*code, SPAN), &Via::Itself));
}

/// A list holds the words of one command, unless the field's name is a plural like `commands`.
fn run_shell(cx: &mut Context, process: &Process, field: &InputField, arguments: &[&str]) {
    let is_words = field.values.len() > 1 && field.values.first().is_some_and(|first| !first.contains(' '));
    let is_words = is_words && !field.name.ends_with('s');
    let commands = if is_words {
        vec![shell_words::join(&field.values)]
    } else {
        field.values.iter().map(|&own| own.into()).collect()
    };
    for command in commands {
        let code = if arguments.is_empty() { command } else { format!("{command} {}", shell_words::join(arguments)) };
        // What is called a command may be one for a debugger or a game, and need not parse.
        cx.recorder.frame.lenient = shell::parse(&code).error.is_some();
        cx.descend(SPAN, |cx| cx.shell().run_code(cx, process, &code.into(), SPAN, &[]));
    }
}

/// `about:blank` reaches no host, and a bare path is on a site that is already open.
fn record_url(cx: &mut Context, process: &Process, url: &str) {
    let url = url.strip_prefix("view-source:").unwrap_or(url);
    let decoded = url.starts_with("file:").then(|| percent_decode_str(url).decode_utf8_lossy());
    let url = decoded.as_deref().unwrap_or(url);
    let is_own = ["about:", "data:", "blob:", "javascript:", "/", "#"].iter().any(|start| url.starts_with(start));
    if !url.is_empty() && (!is_own || url.starts_with("//")) {
        record_host(cx, process, &Arg::new(url, SPAN), &Via::Itself);
    }
}

fn record_path_field(
    cx: &mut Context,
    process: &Process,
    name: &str,
    role: FieldRole,
    field: &InputField,
    all: &[InputField],
) {
    if name.contains("://") {
        return record_url(cx, process, name);
    }
    // A route like `/api/users` starts with no folder that is there.
    let is_route = |name: &str| {
        let top = path::parts(name).next().filter(|_| name.starts_with('/'));
        top.is_some_and(|top| cx.disk.kind(&path::join("/", top)).is_none())
            && path::beneath(name, &cx.workspace.dirs.home).is_none()
    };
    if name.is_empty() || field.remote || (field.guessed && is_route(name)) {
        return;
    }
    let file = |access| PathAccess::file(access, Via::Itself);
    let tree = |access| PathAccess::tree(access, Search::default(), Via::Itself);
    let is_folder = locate(cx, process, &expand_home(cx, name).into())
        .is_some_and(|found| cx.disk.kind(&found) == Some(FileKind::Folder));
    let usage = match role {
        FieldRole::List => file(Access::List),
        FieldRole::Search => {
            let input = json!({ "pattern": beside(field, FieldRole::Pattern, all).first() });
            PathAccess::tree(Access::Read, grep_search(&Call { input, ..Call::default() }), Via::Itself)
        }
        FieldRole::Write => file(Access::Write).replacing(true),
        FieldRole::Create | FieldRole::Edit => file(Access::Write),
        FieldRole::Unpack => tree(Access::Write),
        FieldRole::Delete if is_folder => tree(Access::Delete),
        FieldRole::Delete => file(Access::Delete),
        FieldRole::Move => tree(Access::Move),
        _ => file(Access::Read),
    };
    adding(cx, &added_by(role, field, all), |cx| record_tool_path(cx, process, name, &usage));
    // An edit's result shows the lines around it.
    if role == FieldRole::Edit {
        record_tool_path(cx, process, name, &file(Access::Read));
    }
}

fn added_by(role: FieldRole, field: &InputField, all: &[InputField]) -> Added {
    let content =
        || Some(beside(field, FieldRole::Content, all)).filter(|texts| !texts.is_empty()).map(|texts| texts.join("\n"));
    let added = match role {
        FieldRole::Create => Some(Added::nothing()),
        FieldRole::Write => content().map(|new| Added::output(new.into(), false)),
        FieldRole::Edit => content().map(|new| {
            let replaced = beside(field, FieldRole::Replaced, all);
            let pairs = replaced.iter().zip(beside(field, FieldRole::Content, all));
            let edits = pairs.map(|(&old, new)| Replacement { old: old.into(), new: new.into(), everywhere: false });
            Added::Edits(Text::from(Added::new_lines(&replaced.join("\n"), &new)).into(), edits.collect())
        }),
        _ => None,
    };
    added.unwrap_or_else(Added::unknown)
}
