//! Reads that show none of a file's values: its size, the names of its variables, or whether it has one of them.

use super::ParsedCommand;
use crate::analysis::fs::{is_on_disk, locate};
use crate::analysis::{Context, Process, limits};
use crate::languages::dotenv;
use crate::model::{Text, Unreadable, path};
use crate::programs::{Arg, Invocation};
use crate::text::{lists, settings};

/// The text of a file that is named like `.env`, if the call leaves it as it is. A missing one is empty.
pub fn dotenv_text(cx: &Context, process: &Process, file: &Arg) -> Option<String> {
    let name = file.known().filter(|name| lists::DOTENV_FILES.has(path::base_name(name)))?;
    let file = locate(cx, process, &name.into()).filter(|file| lists::DOTENV_FILES.has(path::base_name(file)))?;
    if cx.pending.may_exist(&file) || path::ancestors(&file).any(|entry| cx.pending.is_replaced(entry)) {
        return None;
    }
    match cx.disk.read(&file, limits::SECRET_BYTES) {
        Err(Unreadable::Missing) => Some(String::new()),
        text => text.ok(),
    }
}

pub fn shows_no_value(cx: &Context, ParsedCommand { parsed, process, line }: &ParsedCommand, file: &Arg) -> bool {
    if parsed.unexplained.is_some() || parsed.open || parsed.behaviour.recursive == Some(true) {
        return false;
    }
    if lists::SIZE_PROGRAMS.has(parsed.program()) {
        return true;
    }
    parsed.behaviour.pattern.is_some()
        && line.words.last().is_some_and(|last| last.span == file.span)
        && dotenv_text(cx, process, file).is_some_and(|text| tests_for_name(parsed, &text))
}

/// Whether commands that are piped together print only the names in a file like `.env`, or count its lines.
///
/// Each is given as its words without the file. What follows the one that drops the values does not matter.
pub fn lists_names(commands: &[Vec<Text>], text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}');
    commands.iter().find(|words| !is_in(lists::LINE_FILTERS, words) && !selects_by_name(words)).is_some_and(|words| {
        is_in(lists::LINE_COUNTS, words)
            || ((is_in(lists::NAME_LISTINGS, words) || replaces_values(words))
                && dotenv::assignments(text).is_some()
                && text.lines().all(is_harmless_comment))
    })
}

/// `sed 's/=.*/=<hidden>/'`, with any fixed text in place of the values.
fn replaces_values(words: &[Text]) -> bool {
    let [program, flags @ .., script] = words else { return false };
    let rest = script.known().and_then(|script| script.strip_prefix("s/=.*/").or(script.strip_prefix("s/=.*$/")));
    let replacement = rest.and_then(|rest| rest.strip_suffix('/').or(rest.strip_suffix("/g")));
    program.is("sed")
        && flags.iter().all(|flag| flag.is("-e") || flag.is("-E"))
        && replacement.is_some_and(|text| !text.contains(['&', '\\', '/', '\n']))
}

/// Whether such commands print each assignment of the file as one word, and nothing else.
///
/// `export` quotes any other word in its error, and with no word at all it prints every variable.
pub fn prints_assignments(commands: &[Vec<Text>], text: &str) -> bool {
    let drops_comments = |words: &Vec<Text>| is_in(lists::COMMENT_FILTERS, words);
    let is_dropped = |line: &str| line.starts_with('#') && commands.iter().any(drops_comments);
    let is_word = |line: &str| !line.starts_with('#') && !line.contains([' ', '\t', '\r', '\\', '(']);
    let printed: Vec<_> = text.split('\n').filter(|line| !line.is_empty() && !is_dropped(line)).collect();
    commands.iter().all(|words| drops_comments(words) || is_in(lists::WORD_FILTERS, words))
        && !printed.is_empty()
        && printed.into_iter().all(is_word)
}

/// Whether a list has these words, with `·` between them and `␣` for a space in one.
pub fn is_in(list: lists::List, words: &[Text]) -> bool {
    let spelling = Text::join(words, "\0").known().map(|words| words.replace(' ', "␣").replace('\0', "·"));
    let is_plain = words.iter().all(|word| !word.prefix().contains(['·', '␣']));
    is_plain && list.words().any(|entry| Some(entry) == spelling.as_deref())
}

/// `grep ^STRIPE_` and `grep -E '^(HOST|PORT)='`, which choose lines whatever the values are.
fn selects_by_name(words: &[Text]) -> bool {
    let Some(words) = words.iter().map(Text::known).collect::<Option<Vec<_>>>() else { return false };
    let (["grep", pattern] | ["grep", "-E" | "-i" | "-iE" | "-Ei", pattern]) = words.as_slice() else { return false };
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    pattern.strip_prefix('^').map(|start| start.strip_suffix('=').unwrap_or(start)).is_some_and(|names| {
        let group = names.strip_prefix('(').and_then(|names| names.strip_suffix(')'));
        group.map_or_else(|| is_name(names), |group| group.split('|').all(is_name))
    })
}

/// A comment is printed along with the names, as far as its first `=`. Other lines count as harmless.
fn is_harmless_comment(line: &str) -> bool {
    let shown = line.trim_start().strip_prefix('#').and_then(|comment| comment.split('=').next());
    shown.is_none_or(|shown| !shown.contains(|letter: char| letter.is_ascii_digit()) && !settings::holds_secret(shown))
}

/// `grep -q API_KEY .env`, where no value has a say in the answer.
fn tests_for_name(parsed: &Invocation, text: &str) -> bool {
    const SILENT: [&str; 3] = ["--quiet", "--count", "--files-with-matches"];
    let Some(pattern) = parsed.operands.first().and_then(Arg::known) else { return false };
    let name = pattern.trim_start_matches('^');
    let name = name.strip_suffix('=').unwrap_or(name);
    let is_name = name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
    let Some(assignments) = dotenv::assignments(text.trim_start_matches('\u{feff}')) else { return false };
    let misses_values = || {
        let mut values = text.lines().filter_map(|line| line.split_once('='));
        (name.contains('_') || assignments.iter().any(|own| own.name == name))
            && values.all(|(_, value)| !value.replace(&format!("${{{name}"), "").contains(name))
    };
    parsed.has_any(&SILENT)
        && parsed.has_only(&[&SILENT[..], &["--no-messages", "--extended-regexp", "--word-regexp"]].concat())
        && is_name
        && (pattern.starts_with('^') || misses_values())
}

/// What a read shows of a file that is not there yet could not be checked. That is no reason to stop it.
pub fn block_allow_if_missing(cx: &mut Context, process: &Process, file: &Arg) {
    if !is_on_disk(cx, process, &file.text) && dotenv_text(cx, process, file).is_some() {
        cx.recorder.block_allow(file.span, "the file is missing, so its lines cannot be checked");
    }
}
