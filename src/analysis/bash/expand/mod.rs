//! Words to arguments: braces, tildes, substitutions, splitting and globs, over values that may be unknown.

mod arithmetic;
mod braces;
mod expression;
mod fields;
mod globs;
mod operators;
mod parameters;
mod placeholders;

pub use arithmetic::{eval_arithmetic, eval_arithmetic_word, eval_embedded_code};
pub use operators::derived_unknown;
pub use parameters::{array_elements, lookup_variable, variable_value};
pub use placeholders::insert_placeholders;

use super::Bash;
use super::eval::{expand_array, record_syntax_error};
use super::state::State;
use crate::analysis::{Frame, Input, Scope, limits};
use crate::model::{Hole, Piece, Span, Text, path};
use crate::programs::Arg;
use crate::shell::is_name;
use crate::shell::tree::{List, Part, Word};
use arithmetic::arithmetic_value;
use braces::Atom;
use fields::Fields;
use globs::push_globbed;
use parameters::{expand_parameter, expand_quoted};
use placeholders::restore_holes;

/// Where in a word a tilde is expanded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tildes {
    AtStart,
    /// After each `:` too, as in an assignment's value.
    InValue,
    /// The same, in what follows `NAME=`.
    AfterName,
}

/// A command's words. The `NAME=value` operands of `export` and the like are not split.
pub fn expand_command_words(bash: &mut Bash, state: &mut State, words: &[Word]) -> Vec<Arg> {
    let declares = matches!(words.first().map(|word| word.parts.as_slice()), Some([Part::Bare(name)])
        if matches!(name.as_str(), "export" | "declare" | "typeset" | "local" | "readonly"));
    expand_word_list(bash, state, words, declares)
}

pub fn expand_words(bash: &mut Bash, state: &mut State, words: &[Word]) -> Vec<Arg> {
    expand_word_list(bash, state, words, false)
}

fn expand_word_list(bash: &mut Bash, state: &mut State, words: &[Word], declares: bool) -> Vec<Arg> {
    let mut args = Vec::with_capacity(words.len());
    let mut has_glob = false;
    for word in words {
        let (changes, start) = (bash.cx.pending.changes(), args.len());
        match word.parts.first() {
            Some(Part::Bare(start)) if declares && assigns(start) && !braces::present(&word.parts) => {
                args.push(Arg::new(expand_unsplit(bash, state, word, Tildes::AfterName).text, word.span));
            }
            Some(Part::Bare(start)) if declares && assigns(start) && bash.frame().zsh => {
                bash.block_allow(word.span, "bash expands the braces in this assignment and zsh does not");
                expand_word(bash, state, word, &mut args);
            }
            _ => expand_word(bash, state, word, &mut args),
        }
        // The shell matches globs once every substitution has run.
        if has_glob && changes != bash.cx.pending.changes() {
            bash.block_allow(word.span, "an earlier glob may match a file that this word creates");
        }
        has_glob |= args.iter().skip(start).any(|arg| arg.glob.is_some());
    }
    args
}

fn expand_word(bash: &mut Bash, state: &mut State, word: &Word, args: &mut Vec<Arg>) {
    if !bash.spend(0) {
        return args.push(Arg::unknown(word.span));
    }
    let Some(alternatives) = braces::expand(&word.parts, limits::BRACE_WORDS, &mut bash.cx.recorder.work) else {
        bash.cx.recorder.limit_reached(word.span, "braces expand to too many words");
        expand_string(bash, state, word);
        return args.push(Arg::unknown(word.span));
    };
    if bash.frame().zsh && braces::zsh_differs(&word.parts, &alternatives) {
        bash.block_allow(word.span, "zsh expands these braces differently");
    }
    if alternatives.len() > 1 {
        bash.only_in_bash(word.span);
        if braces::left_over(&alternatives) {
            bash.block_allow(word.span, "shells differ on which of these braces belong together");
        }
    }
    for atoms in &alternatives {
        if !bash.spend(limits::WORD_COST * atoms.len().max(1)) {
            return args.push(Arg::unknown(word.span));
        }
        if braces::present(&word.parts) && braces::forms_expansion(atoms) {
            bash.block_allow(word.span, "these braces build a `$` or backtick that bash then expands");
            eval_embedded_code(bash, state, &braces::bare(atoms).into(), word.span);
            args.push(Arg::unknown(word.span));
        }
        split_fields(bash, state, atoms, word.span, args);
    }
}

/// Adds the arguments that one word gives, once its braces are expanded.
fn split_fields(bash: &mut Bash, state: &mut State, atoms: &[Atom], span: Span, args: &mut Vec<Arg>) {
    let mut fields = Fields::splitting(state);
    // Only bash expands the tilde of any word that looks like an assignment.
    let has_tilde = || atoms.iter().any(|atom| matches!(atom, Atom::Bare(text) if text.contains('~')));
    let like_assignment = matches!(atoms.first(), Some(Atom::Bare(start)) if assigns(start) && has_tilde());
    if like_assignment {
        bash.block_allow(span, "only bash expands this `~`, and not after braces");
    }
    let tildes = if like_assignment { Tildes::AfterName } else { Tildes::AtStart };
    expand_atoms(bash, state, atoms, tildes, span, &mut fields);
    if fields.has_text_after_list() {
        bash.block_allow(span, "which element of this array joins the text after it is not known");
    }
    let (mut zsh_differs, expanded_glob) = (fields.zsh_differs, fields.expanded_glob);
    let fields = fields.finish();
    if fields.len() > 1 && atoms.iter().any(|atom| matches!(atom, Atom::Bare(text) if text.contains('$'))) {
        bash.block_allow(span, "bash may not split a word that holds a lone `$`");
    }
    for field in fields {
        if !bash.spend(field.text.size() + limits::WORD_COST) {
            return args.push(Arg::unknown(span));
        }
        let (plain, before) = (expanded_glob.then(|| field.text.clone()), args.len());
        push_globbed(bash, state, field, span, args);
        zsh_differs |= plain.is_some_and(|plain| args.iter().skip(before).any(|arg| arg.text != plain));
    }
    if zsh_differs && bash.frame().zsh {
        bash.block_allow(span, "bash splits or globs this variable and zsh does not");
    }
}

/// A word as one string, neither split nor globbed.
pub fn expand_string(bash: &mut Bash, state: &mut State, word: &Word) -> Text {
    expand_unsplit(bash, state, word, Tildes::AtStart).text
}

/// The same, with its glob, and with tildes expanded in other places too.
pub fn expand_unsplit(bash: &mut Bash, state: &mut State, word: &Word, tildes: Tildes) -> fields::Field {
    let mut fields = Fields::default();
    let atoms: Vec<_> = word.parts.iter().map(Atom::of).collect();
    expand_atoms(bash, state, &atoms, tildes, word.span, &mut fields);
    let field = fields.finish().pop().unwrap_or_default();
    bash.spend(field.text.size() + limits::WORD_COST);
    field
}

fn expand_atoms(bash: &mut Bash, state: &mut State, atoms: &[Atom], tildes: Tildes, span: Span, fields: &mut Fields) {
    for (index, atom) in atoms.iter().enumerate() {
        let mut text = match atom {
            Atom::Part(part) => {
                expand_nested_part(bash, state, part, false, fields);
                continue;
            }
            Atom::Bare(text) => text.as_ref(),
        };
        if let Some(equals) = text.find('=').filter(|_| index == 0 && tildes == Tildes::AfterName) {
            let (name, value) = text.split_at(equals + 1);
            fields.bare(&name.into());
            text = value;
        }
        let pieces = text.split_inclusive(|letter| letter == ':' && tildes != Tildes::AtStart);
        for (place, piece) in pieces.enumerate() {
            let rest = match (index, place) {
                (1.., 0) => {
                    if bash.frame().zsh && piece.starts_with('~') && (fields.is_blank() || tildes != Tildes::AtStart) {
                        bash.block_allow(span, "zsh may expand this `~` and bash does not");
                    }
                    piece
                }
                _ if let Some((tilde, rest)) = split_tilde(bash, piece, index + 1 == atoms.len(), span) => {
                    if bash.frame().zsh && tildes == Tildes::AtStart && rest.starts_with(':') {
                        bash.block_allow(span, "bash expands this `~` and zsh does not");
                    }
                    fields.quoted(&tilde_value(bash, state, tilde, span));
                    rest
                }
                _ => piece,
            };
            // The host turns this off in its own shell only.
            let names_program = piece.strip_prefix('=').is_some_and(|name| !matches!(name, "" | "=" | "~"));
            if names_program && index == 0 && bash.frame().zsh && bash.frame().span.is_some() {
                bash.block_allow(span, "zsh makes a program's path of `=name`");
            }
            fields.bare(&restore_holes(bash, rest));
        }
    }
}

/// The `~` or `~user` that bash expands at the start of `text`, and the rest.
fn split_tilde<'t>(bash: &mut Bash, text: &'t str, ends_word: bool, span: Span) -> Option<(&'t str, &'t str)> {
    if !text.starts_with('~') {
        return None;
    }
    let end = text.find(['/', ':']).or(ends_word.then_some(text.len()));
    if end.is_none() && bash.frame().zsh {
        bash.block_allow(span, "zsh may expand this `~` and bash does not");
    }
    Some(text.split_at(end?))
}

fn tilde_value(bash: &mut Bash, state: &State, tilde: &str, span: Span) -> Text {
    let home = &bash.cx.workspace.dirs.home;
    match tilde.get(1..).unwrap_or_default() {
        "" if state.variable("HOME").is_some_and(|home| home.values.is_empty()) => {
            let home = home.as_str().into();
            bash.block_allow(span, "what `~` stands for without `HOME` is not certain");
            home
        }
        "" => variable_value(bash, state, "HOME", span),
        "+" if !bash.frame().posix && state.variable("PWD").is_none() => variable_value(bash, state, "PWD", span),
        user => {
            bash.block_allow(span, format!("what `{tilde}` stands for is not certain"));
            match user {
                "-" => variable_value(bash, state, "OLDPWD", span),
                _ if user == path::base_name(home) && !bash.frame().remote => home.as_str().into(),
                "root" => "/root".into(),
                _ => Hole::setting(tilde.to_string()).into(),
            }
        }
    }
}

pub fn expand_nested_part(bash: &mut Bash, state: &mut State, part: &Part, quoted: bool, fields: &mut Fields) {
    let span = match part {
        Part::Parameter(parameter) if parameter.operator.is_some() || parameter.subscript.is_some() => parameter.span,
        Part::Arithmetic(word) => word.span,
        _ => return expand_part(bash, state, part, quoted, fields),
    };
    // These hold words of their own, and so take stack as commands do.
    if bash.descend(span, |bash| expand_part(bash, state, part, quoted, fields)).is_none() {
        fields.expansion(&Text::any(), quoted);
    }
}

fn expand_part(bash: &mut Bash, state: &mut State, part: &Part, quoted: bool, fields: &mut Fields) {
    match part {
        Part::Bare(text) if !quoted => fields.bare(&restore_holes(bash, text)),
        Part::Bare(text) | Part::Quoted(text) => fields.quoted(&restore_holes(bash, text)),
        Part::Bytes => fields.quoted(&Text::any()),
        Part::Double(parts) => {
            // `"$@"` gives no word at all when there are no arguments.
            if !matches!(parts.as_slice(), [Part::Parameter(parameter)] if parameters::spreads(parameter)) {
                fields.quoted(&Text::default());
            }
            parts.iter().for_each(|part| expand_nested_part(bash, state, part, true, fields));
            // So does `"$empty$@"`.
            if let [Part::Parameter(first), _, ..] = parts.as_slice()
                && fields.splits
                && fields.is_blank()
                && parameters::has_list(parts)
            {
                bash.block_allow(first.span, "these quotes may give an empty word or none");
            }
        }
        Part::Parameter(parameter) => expand_parameter(bash, state, parameter, quoted, fields),
        Part::Command(list) => {
            let output = command_substitution(bash, state, list);
            fields.expanded_glob |= !quoted && fields.would_glob(&output);
            fields.expansion(&output, quoted);
        }
        Part::MayFail => bash.jumps.may_abort(state),
        Part::Process { output: writes, list } => {
            fields.quoted(&process_substitution(bash, state, list, *writes).into())
        }
        Part::Arithmetic(word) => {
            let text = expand_quoted(bash, state, word);
            let value = arithmetic_value(bash, state, &text, word.span);
            fields.expansion(&value.into(), quoted);
        }
        Part::Array(elements) => {
            expand_array(bash, state, elements);
            fields.quoted(&"()".into());
        }
        Part::Invalid(error, parts) => {
            record_syntax_error(bash, error);
            parts.iter().for_each(|part| expand_nested_part(bash, state, part, true, &mut Fields::default()));
            fields.expansion(&Text::any(), quoted);
        }
    }
}

/// The value of `$(...)`.
fn command_substitution(bash: &mut Bash, state: &State, list: &List) -> Text {
    let (guesses, nuls) = (bash.cx.streams.guesses, bash.cx.streams.nuls);
    let mut output = substitute(bash, state, list, |frame| frame.stdin_shared = true);
    let known = output.fill(|_| "");
    let span = list.first().and_then(|item| item.first.commands.first()).map(|command| command.span);
    if bash.frame().zsh && (known.contains('\0') || bash.cx.streams.nuls != nuls) {
        bash.block_allow(span.unwrap_or_default(), "zsh keeps the NUL that this prints, which truncates an argument");
    }
    if output.holes().any(|hole| matches!(hole, Hole::Found { search, .. } if search.ends_in_nul)) {
        bash.block_allow(span.unwrap_or_default(), "the names that this prints run together without their NULs");
    }
    if known.contains('\0') || output.size() > limits::VALUE_BYTES {
        return Text::any();
    }
    if bash.cx.streams.guesses == guesses || !output.is_open() {
        return trimmed(&output);
    }
    if known.trim().is_empty() {
        let inherited = output.holes().find(|hole| hole.is_inherited());
        return inherited.cloned().unwrap_or(Hole::Any).into();
    }
    bash.block_allow(span.unwrap_or_default(), "what this prints is not certain");
    output.trim_newlines();
    output
}

/// The name that stands for `<(...)`, or `>(...)` if the command `writes` to it.
fn process_substitution(bash: &mut Bash, state: &State, list: &List, writes: bool) -> String {
    let printed = substitute(bash, state, list, |frame| {
        frame.concurrent = true;
        frame.set_stdin(if writes { Input::unknown() } else { frame.stdin.clone() });
        frame.stdin_shared = true;
    });
    bash.jumps.interleaved_output |= writes && !printed.is("");
    // The real number differs. This one only keys the output, and is too large to be a real descriptor.
    bash.cx.pending.pipe_names += 1;
    let name = format!("/dev/fd/{}", 1_000_000_000 + bash.cx.pending.pipe_names);
    bash.cx.pending.fill(&name, if writes { Text::any() } else { printed });
    name
}

fn substitute(bash: &mut Bash, state: &State, list: &List, enter: impl FnOnce(&mut Frame)) -> Text {
    bash.progress.substitutions += 1;
    let enter = |frame: &mut Frame| {
        enter(frame);
        // bash, unlike other shells, turns `set -e` off in here.
        (frame.package, frame.tested) = (None, true);
    };
    bash.with_frame(enter, |bash| bash.subshell(|bash| bash.eval_list(list, state.clone().into())))
}

/// Output without its last newlines, and without those that are last if the holes after them are empty.
fn trimmed(output: &Text) -> Text {
    let may_vanish = |piece: &&Piece| match piece {
        Piece::Known(text) => text.bytes().all(|byte| byte == b'\n'),
        Piece::Hole(hole) => matches!(hole, Hole::Any | Hole::Inherited(_)),
    };
    let pieces = output.pieces();
    let (head, tail) = pieces.split_at(pieces.len() - pieces.iter().rev().take_while(may_vanish).count());
    let mut text = Text::default();
    for piece in head {
        match piece {
            Piece::Known(known) => text.push_str(known),
            Piece::Hole(hole) => text.push_hole(hole.clone()),
        }
    }
    text.trim_newlines();
    for piece in tail {
        if let Piece::Hole(hole) = piece {
            text.push_hole(hole.clone());
        }
    }
    text
}

/// Whether text begins like `NAME=`.
fn assigns(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, _)| is_name(name.strip_suffix('+').unwrap_or(name)))
}
