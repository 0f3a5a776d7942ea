//! Paths outside the project that reach a build tool by a way that its spec does not describe.
//!
//! Such tools have too many flags and variables to list, and some say where to write or what to empty.

use super::ParsedCommand;
use crate::analysis::fs::{Placeholder, is_under, locate};
use crate::analysis::{Context, Process};
use crate::format::Role;
use crate::model::{Text, path};
use crate::programs::{Value, environment};
use crate::text::lists;

/// Whether a flag's name says that it starts a program, reaches a service or rewrites files, as `--post-command` does.
pub fn is_risky_flag(flag: &str) -> bool {
    let words = lists::words(flag);
    let turns_off = words.first().is_some_and(|first| lists::NEGATING_WORDS.has(first));
    matches!(flag, "--fix" | "--write") || (!turns_off && lists::RISKY_FLAG_WORDS.has_word_of(flag))
}

/// A variable, an undeclared flag's value or a word of plain text that names such a path, or a risky flag.
pub fn find_outside_word(cx: &Context, ParsedCommand { parsed, process, .. }: &ParsedCommand) -> Option<String> {
    let exported =
        process.variables.iter().filter(|(name, value)| value.exported && !environment::is_inert(name, None));
    let flagged = parsed.flags.iter().filter(|flag| !flag.declared);
    if let Some(flag) = flagged.clone().find(|flag| is_risky_flag(&flag.name)) {
        return Some(flag.name.clone());
    }
    let flagged = flagged.filter_map(|flag| Some([&flag.name, "=", &flag.value.as_ref()?.to_string()].concat()));
    // Other values have a role that is judged, or are patterns like that of `go test -run /sub`.
    let is_loose = |value: &&Value| match value.role {
        Role::Text | Role::Task | Role::Argument if value.position.is_some() => true,
        Role::Text | Role::Project => value.arg.text.prefix().contains('='),
        _ => false,
    };
    let texts = parsed.values.iter().filter(is_loose).map(|value| value.arg.text.to_string());
    let mut words = exported.map(|(name, variable)| format!("{name}={}", variable.first())).chain(flagged).chain(texts);
    words.find(|word| leaves_project(cx, process, word))
}

pub fn leaves_project(cx: &Context, process: &Process, word: &str) -> bool {
    let lower = word.to_ascii_lowercase();
    let is_outside = |name: &str| {
        let name = path::with_home(&cx.workspace.dirs.home, name);
        let place = locate(cx, process, &Text::from(name));
        place.is_none_or(|place| {
            place != "/dev/null"
                && !is_under(cx, Placeholder::Project, &place)
                && !is_under(cx, Placeholder::Tmp, &place)
        })
    };
    // The route `/api` and the label `//app:test` start with no folder that is there.
    let is_rooted = |piece: &str| match path::parts(piece).next() {
        _ if word.contains("://") && piece.starts_with("//") && !piece.starts_with("///") => false,
        Some(top) => piece.starts_with('/') && cx.disk.kind(&path::join("/", top)).is_some(),
        None => piece == "/" && !word.contains(' ') && !lists::ROUTE_SETTINGS.words().any(|name| lower.contains(name)),
    };
    let is_path =
        |piece: &&str| is_rooted(piece) || piece.starts_with('~') || path::parts(piece).any(|part| part == "..");
    word.split([' ', '=', ',', ':']).filter(is_path).any(is_outside)
}
