//! `cmd /c` and batch files. Its own commands have the specs `cmd del`, `cmd copy` and so on.

use std::collections::BTreeMap;

use super::paths::{environment_variable, expand_path, folders_after, native_text, path_of, program_name};
use super::{PLACEHOLDER, restore_holes, script_text, with_placeholders};
use crate::analysis::command::{ParsedCommand, for_each_script, for_each_stdin_script, run_program};
use crate::analysis::fs::{PathAccess, record_path};
use crate::analysis::{CommandLine, Context, Input, Process, Scope, limits};
use crate::languages::cmd::{parse, split_word, words};
use crate::model::{Access, Effect, Span, Text, Via};
use crate::programs::Arg;

/// cmd's own limit on a line after its variables are expanded.
const MAX_LINE: usize = 8_191;

struct Cmd<'c, 'a> {
    cx: &'c mut Context<'a>,
    /// One for each folder that it may be in.
    processes: Vec<Process>,
    /// By their names in upper case. The variable of a `for` is `%I`, and a batch file's arguments are `%1` and so on.
    variables: BTreeMap<String, String>,
    span: Span,
}

impl<'a> Scope<'a> for Cmd<'_, 'a> {
    fn context(&mut self) -> &mut Context<'a> {
        self.cx
    }
}

/// `None` for one of cmd's own commands, which its spec describes.
pub fn run_cmd(cx: &mut Context, command: &ParsedCommand) -> Option<Text> {
    if command.parsed.subcommand().is_some() {
        return None;
    }
    let (args, span) = (command.line.args(), command.line.span);
    cx.recorder.effect(Effect::Code, None, span, Via::Itself);
    cx.with_guess("cmd code", |cx| {
        let mut cmd = Cmd { cx, processes: vec![command.process.clone()], variables: BTreeMap::new(), span };
        match code_in(args) {
            Some(code) => run_text(&mut cmd, &code),
            None => for_each_stdin_script(&mut cmd, span, |cmd, script| run_text(cmd, &script.text)),
        }
    });
    Some(Text::any())
}

/// All that follows `/c` or `/k`. Git Bash needs `//c`.
fn code_in(args: &[Arg]) -> Option<Text> {
    let switch_end = |arg: &Arg| {
        let start = arg.text.prefix().to_ascii_lowercase();
        let at = ["/c", "/k", "/r"].iter().filter_map(|switch| start.find(switch)).min();
        at.filter(|_| start.starts_with('/')).map(|at| at + 2).or(arg.text.starts_open().then_some(0))
    };
    let (index, attached) =
        args.iter().enumerate().find_map(|(index, arg)| Some((index, arg.text.skip(switch_end(arg)?))))?;
    let rest = args.iter().skip(index + 1).map(|arg| arg.text.clone());
    let words: Vec<_> = Some(attached).filter(|word| !word.is("")).into_iter().chain(rest).collect();
    let requoted = |word: &Text| match word.fill(|_| "") {
        known if words.len() > 1 && known.contains(' ') => Text::join([&"\"".into(), word, &"\"".into()], ""),
        _ => word.clone(),
    };
    let code = Text::join(&words.iter().map(requoted).collect::<Vec<_>>(), " ");
    // cmd drops one pair of quotes around the whole.
    let inner = code.known().and_then(|code| code.strip_prefix('"')?.strip_suffix('"'));
    Some(inner.filter(|inner| inner.starts_with('"') || !inner.contains('"')).map_or(code.clone(), Text::from))
}

/// The words of a command line, as a Windows program splits it.
pub fn program_arguments(line: &Text) -> Vec<Text> {
    words(&line.fill(|_| PLACEHOLDER), "").iter().map(|word| restore_holes(word)).collect()
}

pub fn is_batch_file(name: &Text) -> bool {
    name.known().map(str::to_lowercase).is_some_and(|name| name.ends_with(".bat") || name.ends_with(".cmd"))
}

fn run_text(cmd: &mut Cmd, code: &Text) {
    if let Some(source) = with_placeholders(cmd.cx, code, cmd.span) {
        run_source(cmd, &source, true);
    }
}

fn run_source(cmd: &mut Cmd, source: &str, expands: bool) {
    let (mut commands, mut output) = (parse(source).into_iter(), Text::any());
    while let Some(command) = commands.next().filter(|_| cmd.cx.recorder.spend(limits::COMMAND_COST)) {
        for redirect in &command.redirects {
            let name = restore_holes(&expand(cmd, &redirect.file));
            let file = Arg::new(path_of(cmd.cx, &name), cmd.span);
            let usage = PathAccess::file(if redirect.writes { Access::Write } else { Access::Read }, Via::Aside)
                .replacing(redirect.writes && !redirect.appends);
            cmd.processes.iter().for_each(|process| record_path(cmd.cx, process, &file, &usage));
        }
        let text = without_conditions(&command.text);
        if split_word(text, "").is_some_and(|(word, _)| word.eq_ignore_ascii_case("for")) {
            let (set, body) = (commands.next().unwrap_or_default(), commands.as_slice().first());
            run_for(cmd, text, &set.text, body.map_or("", |body| &body.text));
            continue;
        }
        let expanded = if expands { expand(cmd, text) } else { text.into() };
        let stdin = command.is_piped.then(|| Input::Text(output.clone().into()));
        // A variable's value is read as code, operators and all.
        let run = |cmd: &mut Cmd| match expanded != text && expanded.contains(['&', '|', '>', '<', '^']) {
            true => {
                run_source(cmd, &expanded, false);
                Text::any()
            }
            false => run_command(cmd, &expanded),
        };
        let enter = |frame: &mut crate::analysis::Frame| stdin.into_iter().for_each(|stdin| frame.set_stdin(stdin));
        output = cmd.with_frame(enter, |cmd| cmd.descend(cmd.span, run)).unwrap_or_else(Text::any);
    }
}

/// The command after any `if ...`, `else`, `do` and `call`.
fn without_conditions(mut text: &str) -> &str {
    let skip = |text| split_word(text, "").map_or((String::new(), ""), |(word, rest)| (word.to_lowercase(), rest));
    loop {
        let (word, mut rest) = skip(text.trim_start().trim_start_matches('@'));
        if word == "if" {
            let mut first = skip(rest);
            while matches!(first.0.as_str(), "/i" | "not") {
                first = skip(first.1);
            }
            let second = skip(first.1);
            rest = match (first.0.as_str(), second.0.as_str()) {
                ("exist" | "defined" | "errorlevel" | "cmdextversion", _) => second.1,
                (_, "==" | "equ" | "neq" | "lss" | "leq" | "gtr" | "geq") => skip(second.1).1,
                (_, right) if right.starts_with("==") => second.1,
                _ => first.1,
            };
        } else if !matches!(word.as_str(), "else" | "do" | "call") {
            return text.trim_start().trim_start_matches('@');
        }
        text = rest;
    }
}

/// Runs the first command of the body for each item. It is left to run for the last item, with the rest of the body.
fn run_for(cmd: &mut Cmd, header: &str, set: &str, body: &str) {
    let header = words(&header.to_uppercase(), "");
    let name =
        header.iter().rfind(|word| word.starts_with('%')).map(|name| format!("%{}", name.trim_start_matches('%')));
    let (name, set, has) =
        (name.unwrap_or_default(), expand(cmd, set), |switch| header.iter().any(|word| word == switch));
    let quoted = set.trim().strip_prefix(['\'', '`']).map(|command| command.trim_end_matches(['\'', '`']));
    let mut items: Vec<_> = words(&set, ",;")
        .into_iter()
        .map(|item| if item.contains(' ') { format!("\"{item}\"") } else { item })
        .collect();
    if has("/F") {
        let reads = format!("type {set}");
        let code = quoted.or(Some(reads.as_str()).filter(|_| !set.trim().starts_with('"')));
        cmd.descend(cmd.span, |cmd| run_source(cmd, code.unwrap_or_default(), false));
        items = vec![PLACEHOLDER.into()];
    }
    let last = items.pop();
    for item in items {
        cmd.variables.insert(name.clone(), item);
        cmd.descend(cmd.span, |cmd| run_source(cmd, body, true));
    }
    cmd.variables.insert(name, last.unwrap_or_default());
}

/// Replaces `%NAME%`, `!NAME!`, `%1` and the variable of a `for`.
fn expand(cmd: &mut Cmd, text: &str) -> String {
    let (mut result, mut rest) = (String::new(), text);
    let limit = text.len() + MAX_LINE;
    while let Some((before, from)) =
        rest.find(['%', '!']).and_then(|at| rest.split_at_checked(at)).filter(|_| result.len() < limit)
    {
        let (value, length) = reference(cmd, from).unwrap_or_else(|| (from.chars().take(1).collect(), 1));
        result.extend([before, &value]);
        rest = from.get(length..).unwrap_or_default();
    }
    cmd.cx.recorder.spend(result.len() * 8);
    result + rest
}

/// The value of the reference that `text` starts with, and its length.
fn reference(cmd: &Cmd, text: &str) -> Option<(String, usize)> {
    let (sign, rest) = text.split_at_checked(1)?;
    let short = rest.strip_prefix('%').unwrap_or(rest);
    let modified = short.strip_prefix('~');
    let end = modified.map_or(1, |own| 1 + own.bytes().take(8).take_while(u8::is_ascii_alphanumeric).count());
    let key = short.get(end - 1..end).map(|letter| format!("%{}", letter.to_uppercase()));
    let name = rest.get(..rest.floor_char_boundary(128)).and_then(|start| start.split_once(sign)).map(|(name, _)| name);
    let name = name.filter(|name| {
        name.starts_with(|first: char| first.is_alphabetic() || first == '_') && !name.contains([' ', '"', '\\'])
    });
    if let Some(name) = name.filter(|name| sign == "%" || cmd.variables.contains_key(&name.to_uppercase())) {
        let process = cmd.processes.first()?;
        let inherited = || match name.to_uppercase().as_str() {
            "CD" => ".".into(),
            _ => environment_variable(cmd.cx, process, name).fill(|_| PLACEHOLDER),
        };
        return Some((cmd.variables.get(&name.to_uppercase()).cloned().unwrap_or_else(inherited), name.len() + 2));
    }
    let value = cmd.variables.get(&key?).filter(|_| sign == "%")?;
    // `%~1` drops quotes, and `%~dp0` takes parts of the path.
    Some((if end > 2 { PLACEHOLDER.into() } else { value.clone() }, text.len() - short.len() + end))
}

fn run_command(cmd: &mut Cmd, text: &str) -> Text {
    let Some((first, rest)) = split_word(without_conditions(text), ",;") else { return Text::default() };
    // `rd/s/q x` and `cd..` need no space.
    let length = first.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(first.len());
    let (name, attached) = first.split_at_checked(length).unwrap_or_default();
    let is_whole =
        attached.is_empty() || attached.starts_with(['/', '\\', '=']) || attached.starts_with("..") || attached == ".";
    let (name, own) = (if is_whole { name.to_lowercase() } else { String::new() }, [attached, rest].concat());
    match name.as_str() {
        "echo" => return restore_holes(&format!("{}\n", own.trim_start())),
        "set" => set_variable(cmd, own.trim()),
        "cd" | "chdir" | "pushd" => change_folder(cmd, &own),
        "popd" => cmd.processes.iter_mut().for_each(|process| process.cwd = None),
        "start" => drop(cmd.descend(cmd.span, |cmd| run_command(cmd, started_command(&own)))),
        _ if cmd.cx.catalog.child_name("cmd", &name).is_some() => run_own(cmd, &name, &own),
        _ => return run_external(cmd, &first, rest),
    }
    Text::any()
}

fn set_variable(cmd: &mut Cmd, assignment: &str) {
    let is_computed = assignment.starts_with('/');
    let assignment = if is_computed { assignment.get(2..).unwrap_or_default().trim_start() } else { assignment };
    let inner = assignment.strip_prefix('"').map_or(assignment, |inner| inner.trim_end_matches('"'));
    match inner.split_once('=') {
        Some((name, value)) => {
            drop(cmd.variables.insert(name.to_uppercase(), if is_computed { PLACEHOLDER } else { value }.into()))
        }
        None => cmd.cx.recorder.effect(Effect::Environment, None, cmd.span, Via::Itself),
    }
}

fn change_folder(cmd: &mut Cmd, rest: &str) {
    let mut target = words(rest, "");
    target.retain(|word| !word.eq_ignore_ascii_case("/d"));
    let target = restore_holes(&if target.is_empty() { ".".into() } else { target.join(" ") });
    let mut moved = Vec::new();
    for process in &cmd.processes {
        for folder in folders_after(cmd.cx, process.cwd.as_deref(), &target) {
            let process =
                Process { cwd: folder.filter(|_| moved.len() < limits::STATES).map(Into::into), ..process.clone() };
            moved.extend((!moved.contains(&process)).then_some(process));
        }
    }
    cmd.processes = moved;
}

/// What follows the title and the switches of `start`.
fn started_command(text: &str) -> &str {
    let mut rest = text.trim_start();
    let mut is_title = rest.starts_with('"');
    while let Some((word, after)) = split_word(rest, "").filter(|(word, _)| is_title || word.starts_with('/')) {
        rest =
            if word.eq_ignore_ascii_case("/d") { split_word(after, "").map_or("", |(_, after)| after) } else { after };
        is_title = false;
    }
    rest
}

/// `del /s/q x` is judged as `cmd del -s -q x`.
fn run_own(cmd: &mut Cmd, name: &str, rest: &str) {
    let span = cmd.span;
    // `%TEMP%` and the like have become paths that start with a slash, but no switch is longer than a few letters.
    let is_switch = |word: &&String| {
        word.starts_with('/')
            && word
                .split('/')
                .all(|part| part.split(':').next().unwrap_or_default().len() < 3 || part.eq_ignore_ascii_case("mir"))
    };
    let given = words(rest, ",;");
    let switches = given.iter().filter(is_switch).flat_map(|word| word.split('/').skip(1));
    let switches: Vec<_> = switches
        .map(|switch| Arg::new(format!("-{}", switch.split(':').next().unwrap_or_default().to_lowercase()), span))
        .collect();
    for mut process in cmd.processes.clone() {
        let mut words: Vec<_> =
            ["cmd", name].map(|word| Arg::new(word, span)).into_iter().chain(switches.clone()).collect();
        for word in given.iter().filter(|word| !is_switch(word) && !word.eq_ignore_ascii_case("nul")) {
            let name = path_of(cmd.cx, &restore_holes(&word.replace("*.*", "*")));
            words.extend(expand_path(cmd.cx, &process, &name, true, span));
        }
        run_program(cmd.cx, &mut process, CommandLine::inner(&words));
    }
}

fn run_external(cmd: &mut Cmd, name: &str, rest: &str) -> Text {
    let (span, given) = (cmd.span, words(rest, ""));
    let program = Arg::new(program_name(cmd.cx, &restore_holes(name)), span);
    let mut output = Text::any();
    for mut process in cmd.processes.clone() {
        if is_batch_file(&program.text) {
            let arguments =
                (0..10).map(|index| [name.into()].iter().chain(&given).nth(index).cloned().unwrap_or_default());
            cmd.variables.extend(arguments.enumerate().map(|(index, word)| (format!("%{index}"), word)));
            cmd.variables.insert("%*".into(), rest.into());
            for_each_script(cmd, &process, &program, true, |cmd, script| run_text(cmd, &script_text(&script.text)));
        }
        let args = given.iter().map(|word| Arg::new(native_text(cmd.cx, &restore_holes(word)), span));
        let words: Vec<_> = [program.clone()].into_iter().chain(args).collect();
        output = run_program(cmd.cx, &mut process, CommandLine::inner(&words));
    }
    output
}
