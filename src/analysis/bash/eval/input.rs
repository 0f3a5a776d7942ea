//! The builtins that fill a variable: `read`, `mapfile`, `getopts` and `printf -v`.

use super::code::eval_code;
use super::variables::{put_variable, read_variable_name, set_variable};
use crate::analysis::bash::Bash;
use crate::analysis::bash::state::State;
use crate::analysis::command::{note_nul, printf_conversions, printf_output};
use crate::analysis::{CommandLine, Input, Variable, uncertain_output};
use crate::model::{Hole, Piece, Search, Text};
use crate::programs::Arg;

const KEEPS_NUL: &str = "zsh keeps a NUL in this variable, which truncates an argument";

/// `read`, `mapfile` and `getopts`.
pub fn run_read(bash: &mut Bash, state: &mut State, builtin: &str, line: CommandLine) {
    let ReadOptions { letters: options, delimiter, mut names } = read_options(bash, state, builtin, line.args());
    if options.contains(|letter| !"rsdta-".contains(letter)) || line.args().iter().any(|arg| arg.splits) {
        bash.block_allow(line.span, format!("zsh reads these options of `{builtin}` differently"));
    }
    if bash.frame().zsh && bash.cx.streams.nuls > 0 && builtin == "read" && !options.contains('d') {
        bash.block_allow(line.span, KEEPS_NUL);
    }
    let whole_lines = builtin == "read" && names.len() <= 1 && !options.contains(['a', 'n', 'N', 'u']);
    let mut line_read = line_on_stdin(bash).filter(|hole| whole_lines && !(hole.is_number() && delimiter.is_some()));
    if let Some(Hole::Found { search, .. }) = &mut line_read {
        let is_blank = |text: &Text| text.known().is_some_and(|text| text.trim().is_empty());
        let ends_name = delimiter.map_or(!search.ends_in_nul, |end| search.ends_in_nul && end.is(""));
        if !ends_name || state.variable("IFS").is_some_and(|ifs| !ifs.values.iter().all(is_blank)) {
            bash.block_allow(line.span, "`read` may cut the names in other places than where they end");
        }
        let keeps_blanks = state.variable("IFS").is_some_and(|ifs| matches!(&*ifs.values, [only] if only.is("")));
        let is_exact = search.ends_in_nul && options.contains('r') && keeps_blanks;
        *search =
            Search { names_read: search.names_read || !is_exact, ends_in_nul: false, ..Search::clone(search) }.into();
    }
    // At the end of its input it reads nothing.
    bash.cx.streams.tokens_may_be_empty |= line_read == Some(Hole::Token);
    let value = Text::from(line_read.unwrap_or(Hole::Any));
    let implied = match builtin {
        "getopts" => Some("OPTARG"),
        "read" => names.is_empty().then_some("REPLY"),
        _ => names.is_empty().then_some("MAPFILE"),
    };
    names.extend(implied.map(|name| Arg::new(name, line.span)));
    for arg in names {
        let Some(name) = read_variable_name(bash, state, &arg.text, arg.span) else { continue };
        if matches!(builtin, "mapfile" | "readarray") || options.contains('a') {
            put_variable(bash, state, &name, Variable::uncounted(Text::any()), arg.span);
        } else {
            set_variable(bash, state, &name, value.clone(), arg.span);
        }
    }
}

#[derive(Default)]
struct ReadOptions {
    letters: String,
    delimiter: Option<Text>,
    /// The operands that name variables.
    names: Vec<Arg>,
}

fn read_options(bash: &mut Bash, state: &State, builtin: &str, args: &[Arg]) -> ReadOptions {
    if builtin == "getopts" {
        let first = usize::from(args.first().is_some_and(|arg| arg.text.is("--")));
        return ReadOptions { names: Vec::from_iter(args.get(first + 1).cloned()), ..ReadOptions::default() };
    }
    let with_value = if builtin == "read" { "dinNptu" } else { "dnOsuCc" };
    let (mut options, mut delimiter, mut names) = (String::new(), None, Vec::new());
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        let Some(letters) = arg.known().and_then(|word| word.strip_prefix('-')).filter(|_| names.is_empty()) else {
            names.push(arg.clone());
            continue;
        };
        let (switches, valued) =
            letters.split_at(letters.find(|letter| with_value.contains(letter)).unwrap_or(letters.len()));
        options.extend(switches.chars().chain(valued.chars().next()));
        let value = match valued.len() {
            0 => None,
            1 => args.next().cloned(),
            _ => Some(arg.skip(switches.len() + 2)),
        };
        if valued.starts_with('d') {
            delimiter = Some(value.as_ref().map_or_else(Text::any, |value| value.text.clone()));
        }
        if let Some(callback) = value.filter(|_| valued.starts_with('C')) {
            bash.subshell(|bash| eval_code(bash, &callback.text, callback.span, state.clone()));
        }
    }
    ReadOptions { letters: options, delimiter, names }
}

/// What each line of the input is, if all are numbers or come from one search.
fn line_on_stdin(bash: &Bash) -> Option<Hole> {
    let text = match &bash.frame().stdin {
        Input::Text(text) => text,
        Input::File(file) if file.starts_with("/dev/fd/") => bash.cx.pending.contents(file).first()?,
        Input::Inherited | Input::File(_) => return None,
    };
    match text.pieces() {
        [Piece::Hole(hole @ Hole::Found { .. }), Piece::Known(end)] if end == "\n" => Some(hole.clone()),
        _ => text.is_number_lines().then_some(Hole::Token),
    }
}

/// Returns what it prints.
pub fn run_printf(bash: &mut Bash, state: &mut State, args: &[Arg]) -> Text {
    let (target, args) = match args {
        [flag, name, rest @ ..] if flag.text.is("-v") => (Some(name.clone()), rest),
        [flag, rest @ ..] if flag.text.prefix().starts_with("-v") => {
            bash.block_allow(flag.span, "zsh takes this for the format");
            (Some(flag.skip(2)), rest)
        }
        _ => (None, args),
    };
    let args = args.split_first().filter(|(first, _)| first.text.is("--")).map_or(args, |(_, rest)| rest);
    let Some((format, values)) = args.split_first() else { return Text::default() };
    check_format(bash, format, values);
    let nuls = bash.cx.streams.nuls;
    note_nul(bash.cx, args);
    let mut text = printf_output(format, values);
    bash.spend(text.size());
    let Some(target) = target else {
        // dash has no `\x`, and only zsh prints a format that looks like an option.
        let has_hex = bash.frame().posix && args.iter().any(|arg| arg.text.fill(|_| "").contains("\\x"));
        if has_hex || format.text.prefix().starts_with('-') {
            text = uncertain_output(bash.cx, text);
        }
        return text;
    };
    bash.only_in_bash(target.span);
    if bash.frame().zsh && bash.cx.streams.nuls != nuls {
        bash.block_allow(target.span, KEEPS_NUL);
    }
    if let Some(name) = read_variable_name(bash, state, &target.text, target.span) {
        let differs = text.fill(|_| "").contains('\0') || format.text.prefix().starts_with('-');
        set_variable(bash, state, &name, if differs { Text::any() } else { text }, target.span);
    }
    Text::default()
}

/// `%n` assigns to a variable, and zsh evaluates the operand of `%d` as arithmetic.
fn check_format(bash: &mut Bash, format: &Arg, values: &[Arg]) {
    let letters = format.known().filter(|format| !format.starts_with("-v")).map(printf_conversions);
    match letters.filter(|letters| !letters.contains('n')) {
        None if format.text.starts_open() || !values.is_empty() || format.splits => {
            bash.block_allow(format.span, "with this format, `printf` could assign to a variable");
        }
        Some(letters) if bash.frame().zsh && letters.contains(|letter| !"sbqc".contains(letter)) => {
            let assigns = |arg: &&Arg| arg.text.prefix().contains(['=', '[']) || arg.text.is_open();
            if let Some(arg) = values.iter().find(assigns) {
                bash.block_allow(arg.span, "zsh evaluates this operand of `printf` as arithmetic");
            }
        }
        _ => {}
    }
}
