//! What the operators of `${name...}` make of a value.

use super::arithmetic::{eval_arithmetic_word, eval_embedded_code};
use super::globs::{has_odd_class, has_open_class};
use super::parameters::{self, expand_quoted};
use super::{Tildes, expand_string, expand_unsplit};
use crate::analysis::Variable;
use crate::analysis::bash::Bash;
use crate::analysis::bash::eval::set_variable;
use crate::analysis::bash::state::State;
use crate::analysis::fs::to_glob;
use crate::model::{Effect, Hole, Span, Text, Via};
use crate::programs::environment;
use crate::shell::tree::{Operator, Parameter, Part, Word};
use crate::text::glob::{self, Case};

/// Patterns are applied only to values up to this size, since each cut point is tried.
const PATTERN_BYTES: usize = 512;

/// `${name:-word}` and the like. `None` if the result is the variable's own value.
pub fn expand_fallback(
    bash: &mut Bash,
    state: &mut State,
    parameter: &Parameter,
    variable: &Variable,
    (sign, colon, word): (char, bool, &Word),
    quoted: bool,
) -> Option<Text> {
    let span = parameter.span;
    let value = Text::join(variable.values.iter(), " ");
    bash.spend(value.size());
    let used = is_set(variable, &value, colon).map(|is_set| is_set == (sign == '+'));
    let before = state.clone();
    // The word is judged even where it is not used.
    let text = if quoted { expand_quoted(bash, state, word) } else { expand_string(bash, state, word) };
    if sign == '=' {
        set_variable(bash, state, &parameter.name, text.clone(), span);
    } else if sign == '?' && used != Some(false) {
        bash.jumps.may_exit(state);
    }
    match used {
        Some(true) => check_default(bash, word, &text, quoted, span),
        Some(false) => *state = before,
        None => state.merge(&before),
    }
    match (sign, used) {
        ('?', _) | ('-' | '=', Some(false)) => None,
        (_, Some(false)) => Some(Text::default()),
        (_, Some(true)) => Some(text),
        // Whichever temp folder it is, it is no cause for a prompt.
        ('-', None) if parameter.name == "TMPDIR" => {
            bash.block_allow(span, "`$TMPDIR` is not known");
            Some(text)
        }
        ('+', None) => Some(derived_unknown(&text)),
        (_, None) if derived_unknown(&value) == Text::any() => Some(derived_unknown(&text)),
        (_, None) => {
            // An unknown start keeps it from being allowed, and the default after it can still restrict.
            bash.block_allow(
                span,
                format!("`${}` may come from the environment in place of its default", parameter.name),
            );
            let start = Hole::setting(format!("{}:-", parameter.name));
            Some(Text::join([&start.into(), &text], ""))
        }
    }
}

/// A default is expanded here as one string, which it is not always.
fn check_default(bash: &mut Bash, word: &Word, text: &Text, quoted: bool, span: Span) {
    let known = text.fill(|_| "");
    let has_list = parameters::has_list(&word.parts);
    let splits = known.contains([' ', '\t', '\n', '{']) || glob::is_wild(&known) || text.is("");
    if has_list || (!quoted && splits && !word.parts.is_empty()) || (quoted && known.contains('~')) {
        bash.block_allow(span, "what this default gives depends on its quotes and on the shell");
    }
}

pub fn apply_operator(
    bash: &mut Bash,
    state: &mut State,
    operator: &Operator,
    variable: Variable,
    all: bool,
    span: Span,
) -> Variable {
    let from_end = matches!(operator, Operator::Slice { length: Some(length), .. }
        if matches!(length.parts.first(), Some(Part::Quoted(text)) if text.trim_start().starts_with('-')));
    let is_blank =
        |word: &Word| word.parts.iter().all(|part| matches!(part, Part::Quoted(text) if text.trim().is_empty()));
    let lacks_length = matches!(operator, Operator::Slice { length: Some(length), .. } if is_blank(length));
    if from_end || lacks_length || matches!(operator, Operator::LetterCase { .. } | Operator::Transform(_)) {
        // These are errors to bash 3.2 or to zsh.
        bash.jumps.may_abort(state);
    }
    let before = state.clone();
    let each = |change: &dyn Fn(&str) -> Option<String>| {
        // The path of a process substitution is only a stand-in.
        let is_usable = |text: &&str| text.len() <= PATTERN_BYTES && !text.contains("/dev/fd/");
        let changed = |value: &Text| value.known().filter(is_usable).and_then(change).map(Text::from);
        let values = variable.values.iter().map(|value| changed(value).unwrap_or_else(|| derived_unknown(value)));
        Variable { values: values.collect(), ..variable.clone() }
    };
    let unknown = || each(&|_| None);
    let result = match operator {
        Operator::Fallback { .. } => variable,
        Operator::Length => Variable::list([Hole::Token.into()]),
        Operator::Names => {
            bash.cx.recorder.effect(Effect::Environment, None, span, Via::Aside);
            Variable::uncounted(Text::any())
        }
        Operator::Trim { suffix, longest, pattern } => {
            let pattern = pattern_of(bash, state, pattern, &variable);
            each(&|text| Some(trim(text, pattern.as_deref()?, *suffix, *longest).into()))
        }
        Operator::Replace { mode, pattern, with } => {
            let pattern = pattern_of(bash, state, pattern, &variable).filter(|pattern| !glob::is_wild(pattern));
            let pattern = pattern
                .map(|pattern| glob::unescape(&pattern))
                .filter(|text| !text.is_empty() && !text.starts_with(['#', '%', '/']));
            let plain = with.parts.iter().all(|part| matches!(part, Part::Bare(text) if !text.contains(['&', '~'])));
            let with = expand_string(bash, state, with);
            each(&|text| {
                let (from, to) = (pattern.as_deref()?, with.known().filter(|to| plain && to.len() <= PATTERN_BYTES)?);
                match mode {
                    None => Some(text.replacen(from, to, 1)),
                    Some('/') => Some(text.replace(from, to)),
                    Some(_) => None,
                }
            })
        }
        Operator::Slice { offset, length } => {
            [offset].into_iter().chain(length).for_each(|word| eval_arithmetic_word(bash, state, word));
            Variable { counted: !all, ..Variable::list([derived_unknown(&Text::join(variable.values.iter(), " "))]) }
        }
        Operator::LetterCase { pattern } => {
            expand_string(bash, state, pattern);
            unknown()
        }
        Operator::Transform(letter) => {
            if *letter == 'P' {
                bash.block_allow(span, "`@P` runs the substitutions in a value");
                variable.values.iter().for_each(|value| eval_embedded_code(bash, state, value, span));
            }
            unknown()
        }
    };
    state.merge(&before);
    result
}

/// The glob of `${name#pattern}`, if both shells read it alike.
fn pattern_of(bash: &mut Bash, state: &mut State, word: &Word, subject: &Variable) -> Option<String> {
    let field = expand_unsplit(bash, state, word, Tildes::AtStart);
    let size = field.text.known()?.len();
    let from_variable =
        word.parts.iter().any(|part| !matches!(part, Part::Bare(_) | Part::Quoted(_) | Part::Double(_)));
    if field.pattern.as_deref().is_some_and(has_open_class) {
        bash.jumps.may_exit(state);
    }
    // dash matches a byte at a time.
    let counts_bytes = bash.frame().posix && subject.values.iter().any(|value| !value.prefix().is_ascii());
    let odd = field.text.prefix().contains(['(', '|', '<', '\\'])
        || has_odd_class(bash, field.text.prefix())
        || counts_bytes
        || (from_variable && field.pattern.is_some());
    let cost: usize = subject.values.iter().map(|value| value.size().min(PATTERN_BYTES).pow(2) * size / 8).sum();
    (!odd && bash.spend(cost)).then(|| field.pattern.unwrap_or_else(|| to_glob(&field.text)))
}

/// Something made from a value: unknown, and as much a secret as the value was.
pub fn derived_unknown(value: &Text) -> Text {
    let secret = value.holes().find(|hole| environment::may_be_secret(hole));
    secret.cloned().unwrap_or(Hole::Any).into()
}

fn trim<'a>(text: &'a str, pattern: &str, suffix: bool, longest: bool) -> &'a str {
    let mut cuts = (0..=text.len()).filter_map(|at| text.split_at_checked(at)).filter_map(|(head, tail)| {
        let (cut, kept) = if suffix { (tail, head) } else { (head, tail) };
        glob::matches(pattern, cut, Case::Exact).then_some(kept)
    });
    if suffix == longest { cuts.next() } else { cuts.next_back() }.unwrap_or(text)
}

/// Whether a variable counts as set, if that is known. With `colon`, an empty one does not.
fn is_set(variable: &Variable, value: &Text, colon: bool) -> Option<bool> {
    let has_text = !value.fill(|hole| if *hole == Hole::Token { "0" } else { "" }).is_empty();
    match value.known() {
        _ if !variable.counted => None,
        _ if has_text => Some(true),
        // The shells disagree about arrays that are empty, or hold one empty value.
        Some(_) if !variable.array || (colon && variable.values.is_empty()) => {
            Some(!colon && !variable.values.is_empty())
        }
        _ => None,
    }
}
