//! `fd -x`, which runs a command on each path that it finds.

use super::find::replace_placeholder;
use super::packages::run_in_workspaces;
use crate::analysis::Context;
use crate::analysis::command::{ParsedCommand, ignore_files, run_child};
use crate::analysis::fs::search_result;
use crate::format::Role;
use crate::model::{Search, Text};
use crate::programs::{Arg, Invocation};

/// Runs the command of `fd -x`, which takes each path at `{}` or else at its end.
pub fn run_fd(cx: &mut Context, cmd: &ParsedCommand) -> Option<Text> {
    let ParsedCommand { parsed, process, line } = cmd;
    let Some(rest) = &parsed.rest else { return run_in_workspaces(cx, cmd) };
    let words = rest.words.iter();
    let mut command: Vec<_> = words.take_while(|word| !word.text.is(";")).cloned().collect();
    if !command.iter().any(|word| word.text.prefix().contains('{')) {
        command.push(Arg::new("{}", line.span));
    }
    let search = fd_search(parsed);
    for root in parsed.with_role(Role::List) {
        let entry = search_result(cx, process, &root.arg, &search);
        run_child(cx, process, &replace_placeholder(&command, "{}", &entry));
    }
    Some(Text::any())
}

/// Roughly the entries that fd finds. Its commands are never allowed, so this only has to be good enough to restrict.
fn fd_search(parsed: &Invocation) -> Search {
    let mut search = Search { skips_hidden: !parsed.has_any(&["--hidden", "--unrestricted"]), ..Search::default() };
    search.ignore_files = ignore_files(parsed);
    let is_plain = |pattern: &str| pattern.chars().all(|letter| letter.is_alphanumeric() || "_-.".contains(letter));
    match (parsed.value_of("--extension"), parsed.operands.first().map_or(Some(""), Arg::known)) {
        (Some(ending), _) => search.include.push(format!("*.{ending}")),
        (None, Some("" | "." | ".*" | "*" | "^")) => {
            search.narrowed = parsed.has_any(&["--size", "--changed-within", "--changed-before", "--owner"]);
        }
        (None, Some(pattern)) if parsed.has_any(&["--glob"]) => search.include.push(pattern.into()),
        (None, Some(pattern)) if is_plain(pattern) => search.include.push(format!("*{pattern}*")),
        (None, _) => (search.narrowed, search.prune) = (true, vec![".git".into()]),
    }
    search
}
