//! The paths and hosts that a command uses although no word names them. They can only restrict.

use super::ParsedCommand;
use super::hosts::{record_implicit_hosts, record_other_servers};
use super::unknown_programs::record_given_files;
use crate::analysis::fs::{PathAccess, input_files, input_texts, record_file, record_path};
use crate::analysis::handlers::{handler_for, record_patched_files};
use crate::analysis::{Context, Scope};
use crate::format::{DefaultOutput, Role, Traits};
use crate::languages::changes_database;
use crate::model::{Access, Search, Text, Via, path};
use crate::programs::Arg;

pub fn record_implicit(cx: &mut Context, cmd: &ParsedCommand) {
    let parsed = &cmd.parsed;
    let Traits { default_output, database_file, applies_diff, hosts_in, .. } = parsed.traits;
    let reaches_more = default_output.is_some_and(|output| output != DefaultOutput::None)
        || hosts_in.is_some()
        || [database_file, applies_diff].contains(&Some(true));
    if parsed.spec.is_some() && parsed.effects.is_empty() && !reaches_more {
        return;
    }
    record_other_servers(cx, cmd);
    cx.with_guess("its arguments", |cx| {
        record_implicit_hosts(cx, cmd);
        record_default_destination(cx, cmd);
        record_database(cx, cmd);
        record_given_files(cx, cmd);
    });
    record_patched_files(cx, cmd);
}

/// The file of an embedded database, if a statement changes it.
fn record_database(cx: &mut Context, ParsedCommand { parsed, process, .. }: &ParsedCommand) {
    if parsed.traits.database_file != Some(true) {
        return;
    }
    let Some(file) = parsed.operands.first().filter(|file| !file.text.is(":memory:")) else { return };
    let given = || parsed.with_role(Role::Sql).map(|value| &value.arg.text);
    let files = input_files(cx, parsed.with_role(Role::SqlFile), process);
    let mut texts = files.into_iter().chain(input_texts(cx)).chain(given().map(ToString::to_string));
    if given().any(Text::starts_open) || texts.any(|text| cx.recorder.spend(text.len()) && changes_database(&text)) {
        let uri = file.known().and_then(|name| name.strip_prefix("file:")?.split('?').next());
        let file = uri.map_or_else(|| file.clone(), |name| Arg::new(name, file.span));
        record_file(cx, process, &file, Access::Write, &Via::Itself);
    }
}

/// What it writes to the working folder when it is given no destination.
fn record_default_destination(cx: &mut Context, ParsedCommand { parsed, process, line }: &ParsedCommand) {
    let file = PathAccess::file(Access::Write, Via::Itself);
    let (name, usage) = match (parsed.traits.default_output, parsed.operands.as_slice()) {
        (Some(DefaultOutput::Tree), ..) => {
            let some = Search { narrowed: true, ..Search::default() };
            (Some(".".into()), super::operands::unpacking(parsed, PathAccess::tree(Access::Write, some, Via::Itself)))
        }
        (Some(DefaultOutput::Files), ..) => (Some(".".into()), file),
        (Some(DefaultOutput::Basename), [source]) => (last_name(source), file),
        _ => ((handler_for(parsed.program()).default_output)(parsed), file),
    };
    name.into_iter().for_each(|name| record_path(cx, process, &Arg::new(name, line.span), &usage));
}

/// The last part of a path, or of `host:path`.
pub fn last_name(word: &Arg) -> Option<String> {
    Some(path::base_name(word.known()?.rsplit(':').next()?).to_owned())
}
