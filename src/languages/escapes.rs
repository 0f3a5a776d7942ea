//! Languages in which only a few commands matter: those that reach a shell, and those that empty a store.

use super::Step;
use super::cursor::Cursor;
use crate::model::Effect;
use crate::text::lists;

/// Redis commands, one on each line.
pub(super) fn redis(code: &str) -> Vec<Step> {
    let flushes =
        |line: &str| lists::REDIS_FLUSH_COMMANDS.has_any_case(first_word(line).0.trim_matches(['"', '\'', ';']));
    code.lines().any(flushes).then_some(Step::Effect(Effect::DataLoss)).into_iter().collect()
}

/// The strings after `do shell script`, and after the `do script` of Terminal.
pub(super) fn applescript(code: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut text = Cursor::new(code);
    while text.rest().contains('"') {
        let before = text.take_through("\"").trim_end_matches([' ', '(']).to_ascii_lowercase();
        let (string, _) = text.unescape_through('"');
        // A string that `&` continues is only the start of a command.
        let is_whole = !text.rest().trim_start().starts_with('&');
        if is_whole && (before.ends_with("do shell script") || before.ends_with("do script")) {
            steps.push(Step::Shell(string));
        }
    }
    steps
}

/// The commands of an editor or debugger, one on each line: `:!make`, `r !date`, `shell ls`.
pub(super) fn console(code: &str) -> Vec<Step> {
    code.lines().filter_map(shell_escape).map(|command| Step::Shell(command.trim().into())).collect()
}

fn shell_escape(line: &str) -> Option<&str> {
    let mut line = line.trim_start_matches([':', '+', '%', '.', ' ']);
    loop {
        if let Some(command) = line.strip_prefix('!') {
            return Some(command);
        }
        let (word, rest) = first_word(line);
        if lists::CONSOLE_SHELL_COMMANDS.has_any_case(word) {
            return Some(rest);
        }
        line = lists::CONSOLE_PREFIXES.has_any_case(word).then_some(rest)?;
    }
}

/// Options like `ProxyCommand=nc a 22` or `exec=date`, one on each line.
pub(super) fn settings(code: &str) -> Vec<Step> {
    let command = |line: &str| {
        let (key, value) = line.trim_start().split_once(['=', ' '])?;
        let runs = lists::COMMAND_OPTIONS.has_any_case(key);
        runs.then(|| Step::Shell(value.trim_start_matches(['=', ' ']).into()))
    };
    code.lines().filter_map(command).collect()
}

fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}
