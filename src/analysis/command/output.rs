//! What a command prints, where that can be told without running it.

use std::rc::Rc;

use super::ParsedCommand;
use super::filters::recursive_search;
use super::kills::listed_processes;
use super::printing::echo_output;
use super::tasks::is_plain;
use super::transfers::stdin_holds;
use super::uploads::archive_output;
use crate::analysis::fs::{contents_key, locate, search_output, working_folder};
use crate::analysis::handlers::{changed_files, current_branch, repository_top, work_tree};
use crate::analysis::{Context, limits, output_unless_failed, setting_text, uncertain_output};
use crate::format::{Prints, Role};
use crate::model::{External, FileKind, Hole, Piece, Search, Text, Via, path};
use crate::programs::{Arg, Invocation, environment};
use crate::text::{glob, lists};

pub fn command_output(cx: &mut Context, cmd: &ParsedCommand) -> Text {
    let ParsedCommand { parsed, process, .. } = cmd;
    if prints_shell_setup(cmd) {
        return Text::join([&"#".into(), &Hole::Inherited(External::ShellSetup).into()], " ");
    }
    if cx.recorder.frame.concurrent && parsed.traits.prints == Some(Prints::Files) {
        let files: Vec<_> = parsed.operands.iter().filter_map(|file| contents_key(cx, process, &file.text)).collect();
        cx.streams.printed_files.extend(files);
    }
    let explained = parsed.unexplained.is_none() && !parsed.open && process.environment_change.is_none();
    let prints = parsed.traits.prints.filter(|prints| explained || *prints == Prints::Arguments);
    let known = prints.and_then(|prints| known_output(cx, cmd, prints));
    known.or_else(|| archive_output(cx, cmd)).unwrap_or_else(|| unknown_output(cx, parsed))
}

/// The `output` of words that cannot mean a builtin, as in `/bin/pwd` or `env echo`. The program certainly `starts`, or
/// may not.
pub fn program_output(cx: &mut Context, words: &[Arg], starts: bool, output: Text) -> Text {
    let has_option = || words.iter().any(|word| word.text.prefix().starts_with("--") || word.text.is("-v"));
    let differs_from_builtin = match words.first().map_or("", |first| path::base_name(first.text.prefix())) {
        "pwd" | "exec" => true,
        "echo" | "true" | "false" | "printf" => has_option(),
        name => lists::EVALUATED_BUILTINS.has(name),
    };
    let sets_up_shell = output.holes().any(|hole| *hole == Hole::Inherited(External::ShellSetup));
    match (differs_from_builtin, starts || sets_up_shell) {
        (true, _) => uncertain_output(cx, output),
        (false, true) => output,
        (false, false) => output_unless_failed(cx, output),
    }
}

fn known_output(cx: &mut Context, cmd: &ParsedCommand, prints: Prints) -> Option<Text> {
    let ParsedCommand { parsed, process, .. } = cmd;
    let operands: Vec<_> = parsed.operands.iter().map(Arg::known).collect();
    let inputs = parsed.with_role(Role::Read).count();
    let line = |mut text: Text| {
        text.push_str("\n");
        Some(text)
    };
    let token = || line(Hole::Token.into());
    cx.streams.tokens_may_be_empty |= matches!(prints, Prints::Token | Prints::Count | Prints::RepositoryName)
        || (prints == Prints::Date && !parsed.has_only(&["+*", "-u"]));
    cx.streams.may_have_commit_ids |= matches!(prints, Prints::Token | Prints::Numbers);
    match (prints, operands.as_slice()) {
        (Prints::Nothing, _) => Some(Text::default()),
        (Prints::Token, _) => token(),
        (Prints::Numbers, _) => Some(Hole::Inherited(External::LineNumbers).into()),
        (Prints::RepositoryName, _) => line(Text::join([&Hole::Token.into(), &Hole::Token.into()], "/")),
        (Prints::Count, _) if inputs <= 1 && parsed.behaviour.recursive != Some(true) => token(),
        (Prints::Date, []) if cmd.line.args().last().and_then(Arg::known).is_some_and(is_numeric_date) => token(),
        (Prints::Sequence, numbers) => sequence(numbers),
        (Prints::Arguments, _) => Some(echo_output(cx, &parsed.operands)),
        (Prints::Stdin, files) if !files.iter().any(|file| file.is_none_or(may_be_stdout)) => stdin_text(cx),
        (Prints::Files, [] | [Some("-")]) if parsed.flags.is_empty() => stdin_text(cx),
        (Prints::Files, [Some(_)]) if parsed.flags.is_empty() => file_text(cx, cmd),
        (Prints::SomeLines | Prints::AllLines, _) if inputs == 0 => filtered_lines(cx, prints == Prints::SomeLines),
        (Prints::Cwd, [] | [Some("-L")]) => line(process.cwd.as_deref()?.into()),
        (Prints::Cwd, [Some("-P")]) => line(working_folder(cx, process)?.into()),
        // The path of a process substitution is only a stand-in.
        (Prints::Dirname | Prints::Basename, [Some(name)]) if name.contains("/dev/fd/") => None,
        (Prints::Dirname, [Some(name)]) if !name.starts_with('-') => line(dirname(name).into()),
        (Prints::Basename, [Some(name)]) if !name.starts_with('-') && name.contains(|letter| letter != '/') => {
            line(path::base_name(name).into())
        }
        (Prints::Realpath, [Some(name)]) => {
            let resolved = locate(cx, process, &(*name).into()).filter(|_| cx.pending.replacements() == 0)?;
            cx.disk.kind(&resolved).and_then(|_| line(resolved.into()))
        }
        (Prints::TempPath, _) => line(temporary_name(cx, cmd)?.into()),
        (Prints::ProgramPath, [Some("callvet")]) if let [binary, _state] = cx.workspace.dirs.own.as_slice() => {
            line(binary.as_str().into())
        }
        (Prints::ProgramPath, [Some(name)]) if !name.contains('/') => {
            line(Text::join([&Hole::setting("PATH").into(), &(*name).into()], "/"))
        }
        (Prints::Setting, [Some(name)]) => {
            setting_text(cx, process, name).or_else(|| line(Hole::setting(*name).into()))
        }
        (Prints::RepositoryRoot, _) => line(repository_top(cx, process)?.into()),
        (Prints::Branch, _) => line(current_branch(cx, cmd)?.into()),
        (Prints::NumberedLines, _)
            if inputs <= 1 && parsed.with_role(Role::Read).all(|file| is_one_file(cx, cmd, &file.arg)) =>
        {
            Some(Hole::Inherited(External::NumberedLines).into())
        }
        (Prints::FirstField, []) if stdin_text(cx)? == Hole::Inherited(External::NumberedLines).into() => {
            Some(Hole::Inherited(External::LineNumbers).into())
        }
        (Prints::ExistingFiles, [_, ..]) => listed_files(cx, cmd),
        (Prints::MatchingFiles, _) => matching_files(cx, cmd),
        (Prints::TrackedFiles, names) => tracked_names(cx, cmd, names),
        (Prints::ChangedFiles, _) => changed_names(cx, cmd),
        _ => None,
    }
}

/// Given several files or a folder, a search puts a file's name before each line.
fn is_one_file(cx: &Context, cmd: &ParsedCommand, word: &Arg) -> bool {
    let file = locate(cx, &cmd.process, &word.text).filter(|_| word.glob.is_none());
    file.is_some_and(|file| cx.disk.kind(&file) == Some(FileKind::File) && !cx.pending.is_replaced(&file))
}

/// The names that `git ls-files` prints for these pathspecs.
fn tracked_names(cx: &Context, cmd: &ParsedCommand, names: &[Option<&str>]) -> Option<Text> {
    let lines = |name: &Option<&str>| {
        let name = name.filter(|name| !name.contains("..") && !name.starts_with(['/', ':']))?;
        let (root, include) = match name.strip_prefix('*') {
            Some(end) if !end.contains(['/', '*', '?', '[', '\\']) => (".", vec![name.into()]),
            _ if glob::is_wild(name) || name.contains('\\') => (".", Vec::new()),
            _ => (name, Vec::new()),
        };
        let search = Search { include, names_split: true, ends_in_nul: cmd.parsed.has_any(&["-z"]), ..work_tree() };
        Some(search_output(cx, &cmd.process, &Arg::new(root, cmd.line.span), &search))
    };
    let names = if names.is_empty() { &[Some(".")] } else { names };
    Some(Text::join(&names.iter().map(lines).collect::<Option<Vec<_>>>()?, ""))
}

/// Git quotes an unusual name, and a later command may take a symlink for itself.
fn changed_names(cx: &mut Context, cmd: &ParsedCommand) -> Option<Text> {
    cx.pending.has_racing_diff |= cx.recorder.frame.concurrent;
    let names = changed_files(cx, cmd).filter(|names| names.len() <= limits::GLOB_MATCHES)?;
    let line = |name: &String| {
        let is_link = cx.disk.kind(&cmd.process.absolute(name)?) == Some(FileKind::Link);
        let search = Search { narrowed: true, ends_in_nul: cmd.parsed.has_any(&["-z"]), ..Search::default() };
        (name.is_ascii() && is_plain(name, "_./@+-()") && !is_link)
            .then(|| search_output(cx, &cmd.process, &Arg::new(name.as_str(), cmd.line.span), &search))
    };
    Some(Text::join(&names.iter().map(line).collect::<Option<Vec<_>>>()?, ""))
}

fn may_be_stdout(file: &str) -> bool {
    file.contains("/fd/") || file.ends_with("/stdout")
}

fn stdin_text(cx: &Context) -> Option<Text> {
    cx.recorder.frame.whole_stdin().cloned()
}

/// What `cat file` prints is left unknown, since the file may change. What the call put there can still restrict.
fn file_text(cx: &mut Context, cmd: &ParsedCommand) -> Option<Text> {
    let file = contents_key(cx, &cmd.process, &cmd.parsed.operands.first()?.text)?;
    let text = Text::clone(cx.pending.contents(&file).last()?);
    Some(uncertain_output(cx, text))
}

/// A name like the one that mktemp will choose, which nothing on the disk has.
fn temporary_name(cx: &mut Context, cmd: &ParsedCommand) -> Option<String> {
    let ParsedCommand { parsed, process, .. } = cmd;
    let template = parsed.operands.first().map_or(Some("tmp.XXXXXX"), Arg::known)?;
    let folder = match parsed.value_of("-p").or_else(|| parsed.value_of("--tmpdir")) {
        Some(folder) => folder.known()?,
        None if parsed.operands.is_empty() || parsed.has_any(&["-t", "--tmpdir"]) => match process.variable("TMPDIR") {
            Some(_) => return None,
            None => "/tmp",
        },
        None => ".",
    };
    let mut name = process.absolute(&path::join(folder, template))?;
    // Each place in the call gets one name, so that a loop around it settles.
    name.push_str(&cx.pending.temporary_number((cx.recorder.frame.call_path, cmd.line.span)).to_string());
    while cx.disk.trace(&name, false, |_| {}).and_then(|entry| cx.disk.kind(&entry)).is_some() {
        name.push('X');
    }
    if parsed.has_any(&["-d"]) && parsed.has_only(&["-d", "-t", "-q"]) && folder == "/tmp" && !template.contains('/') {
        cx.pending.temporary_folders.insert(path::normalize(&name));
    }
    Some(name).filter(|_| !cx.recorder.frame.remote)
}

/// What `ls dir/*.md` prints: those of its operands that exist, in some order, if none is a folder.
fn listed_files(cx: &Context, cmd: &ParsedCommand) -> Option<Text> {
    let mut lines = Text::default();
    for operand in &cmd.parsed.operands {
        match cx.disk.kind(&locate(cx, &cmd.process, &operand.text).filter(|_| !cx.pending.created)?) {
            Some(FileKind::File) => lines.push(&search_output(cx, &cmd.process, operand, &Search::default())),
            Some(FileKind::Folder | FileKind::Link | FileKind::Special) => return None,
            None => {}
        }
    }
    Some(lines)
}

/// The names that `grep -l` prints.
fn matching_files(cx: &Context, cmd: &ParsedCommand) -> Option<Text> {
    let (search, ends_in_nul) = (recursive_search(&cmd.parsed).unwrap_or_default(), cmd.parsed.has_any(&["--null"]));
    let search = Search { narrowed: true, names_split: true, ends_in_nul, ..Search::clone(&search) };
    let roots = cmd.parsed.with_roles(&[Role::Read, Role::List]).filter(|value| value.via == Via::Itself);
    let lines: Vec<_> = roots.map(|root| search_output(cx, &cmd.process, &root.arg, &search)).collect();
    (!lines.is_empty()).then(|| Text::join(&lines, ""))
}

/// A filter that passes whole lines leaves a search's results, or with `drops` some of them.
fn filtered_lines(cx: &Context, drops: bool) -> Option<Text> {
    let input = stdin_text(cx)?;
    if matches!(input.pieces(), [Piece::Hole(Hole::Inherited(External::NumberedLines | External::LineNumbers))]) {
        return Some(input);
    }
    let mut lines = Text::default();
    for piece in input.pieces() {
        match piece {
            Piece::Known(gap) if gap == "\n" => lines.push_str(gap),
            Piece::Hole(Hole::Found { root, search }) => {
                let search = Search { narrowed: drops || search.narrowed, ..Search::clone(search) };
                lines.push_hole(Hole::Found { root: Rc::clone(root), search: search.into() });
            }
            Piece::Known(_) | Piece::Hole(_) => return None,
        }
    }
    input.known().is_none().then_some(lines)
}

/// `eval "$(pyenv init -)"` and the like set up a tool that the user installed. What they print stands as an unknown
/// comment, which is never allowed and is no cause for a prompt.
fn prints_shell_setup(ParsedCommand { parsed, line, .. }: &ParsedCommand) -> bool {
    let word = |index: usize| line.words.get(index).map_or(Some(""), Arg::known);
    let is_this = |entry: &str| {
        let mut wanted = entry.split(':');
        wanted.next() == Some(parsed.program()) && wanted.zip(1..).all(|(wanted, index)| word(index) == Some(wanted))
    };
    (parsed.traits.prints == Some(Prints::ShellSetup) || lists::SHELL_SETUP_COMMANDS.words().any(is_this))
        && word(0).is_some_and(environment::is_system_program)
}

fn dirname(name: &str) -> &str {
    match name.trim_end_matches('/').rsplit_once('/').map(|(folder, _)| folder.trim_end_matches('/')) {
        Some(folder) if !folder.is_empty() => folder,
        _ if name.starts_with('/') => "/",
        _ => ".",
    }
}

/// A format like `+%Y%m%d-%H%M`, which gives digits and dashes and starts with a digit.
fn is_numeric_date(format: &str) -> bool {
    let is_field = |field: &str| {
        let field = field.trim_start_matches(|letter: char| letter.is_ascii_digit());
        field.strip_prefix(|letter| "YymdHMSsNFj".contains(letter)).is_some_and(|rest| matches!(rest, "" | "-" | "_"))
    };
    format.strip_prefix("+%").is_some_and(|fields| fields.split('%').all(is_field))
}

fn sequence(numbers: &[Option<&str>]) -> Option<Text> {
    let numbers: Option<Vec<u32>> = numbers.iter().map(|number| (*number)?.parse().ok()).collect();
    let (first, step, last) = match numbers?.as_slice() {
        [last] => (1, 1, *last),
        [first, last] => (*first, 1, *last),
        [first, step @ (1..), last] => (*first, *step, *last),
        _ => return None,
    };
    // BSD seq counts down where GNU seq prints nothing.
    let short = last.checked_sub(first).is_some_and(|length| ((length / step) as usize) < limits::GLOB_MATCHES);
    short.then(|| (first..=last).step_by(step as usize).map(|number| format!("{number}\n")).collect::<String>().into())
}

/// Unknown output, marked if a later command's harm depends on its kind.
fn unknown_output(cx: &Context, parsed: &Invocation) -> Text {
    let kind = match parsed.traits.prints.filter(|_| parsed.operands.is_empty()) {
        Some(Prints::Environment) => External::Environment,
        Some(Prints::AllIds) => External::AllIds,
        _ if stdin_holds(cx, &External::Environment) => External::Environment,
        _ if let Some(processes) = listed_processes(cx, parsed) => processes,
        _ => return Text::any(),
    };
    Text::join([&Text::any(), &Hole::Inherited(kind).into()], "")
}
