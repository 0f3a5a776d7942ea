//! Tests whose result is known, like `[ -n "$d" ]` with `d` empty.
//!
//! The branch that such a test rules out is still judged, with the tested variables unknown. Its state is dropped where
//! it meets a state that can happen.

use crate::analysis::bash::Bash;
use crate::analysis::bash::flow::Flow;
use crate::analysis::bash::state::{ARGUMENTS, State};
use crate::analysis::fs::to_glob;
use crate::analysis::{Frame, limits};
use crate::model::path;
use crate::programs::Arg;
use crate::shell::tree::{Command, Form, Operator, Part, Word};
use crate::text::glob::{self, Case};

/// The variables in `words`, if there are some and their values are certain.
pub fn tested_variables<'w>(bash: &Bash, state: &State, words: &'w [Word]) -> Option<Vec<&'w str>> {
    let mut names = Vec::new();
    let plain = words.iter().all(|word| variables(&word.parts, &mut names));
    // What a substitution gives may be only like the real thing, as mktemp's name is.
    let certain = bash.frame().inside.is_some()
        || bash.progress.substitutions == 0
        || names.iter().all(|name| state.variable(name).is_some_and(|variable| variable.literal));
    (plain && certain && !state.typed && !names.is_empty()).then_some(names)
}

/// Rules out one way for a test to end.
pub fn apply_test_result(bash: &Bash, mut flow: Flow, words: &[Word], state: &State, result: Option<bool>) -> Flow {
    if let Some((result, names)) = result.and_then(|result| Some((result, tested_variables(bash, state, words)?))) {
        let other = if result { &mut flow.failed } else { &mut flow.ok };
        *other = std::mem::take(other).map(|state| rule_out(state, &names));
    }
    flow
}

/// The operands of `test` or `[`, given all its words.
pub fn test_operands(words: &[Arg]) -> Option<&[Arg]> {
    match words {
        [name, operands @ .., last] if name.text.is("[") && last.text.is("]") => Some(operands),
        [name, operands @ ..] if name.text.is("test") => Some(operands),
        _ => None,
    }
}

/// Notes a file as missing where `-f file` has failed or `! -f file` has succeeded.
pub fn note_missing_file(mut flow: Flow, operands: &[Arg]) -> Flow {
    let is_and = |arg: &Arg| matches!(arg.known(), Some("&&" | "-a"));
    let is_or = |arg: &Arg| matches!(arg.known(), Some("||" | "-o"));
    let exists = |test: &Arg| matches!(test.known(), Some("-e" | "-f" | "-s"));
    for term in operands.split(|arg| is_and(arg) || is_or(arg)) {
        let (states, file) = match term {
            [test, file] if exists(test) && !operands.iter().any(is_and) => (&mut flow.failed, file),
            [not, test, file] if not.text.is("!") && exists(test) && !operands.iter().any(is_or) => {
                (&mut flow.ok, file)
            }
            _ => continue,
        };
        *states = std::mem::take(states).map(|state| {
            let file = file.known().and_then(|name| state.absolute(name));
            state.process.missing.0 = file.map(|file| path::normalize(&file).into());
        });
    }
    flow
}

/// The result of `test` or `[`, given all its words.
pub fn test_result(bash: &Bash, words: &[Arg]) -> Option<bool> {
    let operands = test_operands(words)?;
    // dash has no `==`.
    result(operands).filter(|_| !(bash.frame().posix && operands.iter().any(|operand| operand.text.is("=="))))
}

/// The result of `[[ ... ]]`, whose `words` expanded to `args`.
pub fn conditional_result(words: &[Word], args: &[Arg]) -> Option<bool> {
    let is = |word: &Word, operator: &str| matches!(word.parts.as_slice(), [Part::Bare(text)] if text == operator);
    let has = |operator| words.iter().any(|word| is(word, operator));
    if has("(") || (has("&&") && has("||")) {
        return None;
    }
    let (joiner, decisive) = if has("||") { ("||", true) } else { ("&&", false) };
    let (mut rest, mut results) = (args, Vec::new());
    for term in words.split(|word| is(word, joiner)) {
        let (operands, after) = rest.split_at_checked(term.len())?;
        rest = after.get(1..).unwrap_or_default();
        let is_text = |arg: &Arg| arg.text.prefix().bytes().all(|b| b.is_ascii_alphanumeric() || b"/._-".contains(&b));
        // The last operand of a comparison is a pattern.
        results.push(result(operands).filter(|_| operands.len() < 3 || operands.last().is_some_and(is_text)));
    }
    if results.contains(&Some(decisive)) { Some(decisive) } else { (!results.contains(&None)).then_some(!decisive) }
}

fn result(operands: &[Arg]) -> Option<bool> {
    let known = operands.iter().map(|arg| arg.known().filter(|_| arg.glob.is_none() && !arg.is_many()));
    evaluate(&known.collect::<Option<Vec<_>>>()?)
}

fn evaluate(operands: &[&str]) -> Option<bool> {
    let is_operand = |text: &str| !text.starts_with(['-', '!', '(', ')', '=', '<', '>']);
    let number = |text: &str| text.parse::<u32>().ok().filter(|number| number.to_string() == text);
    match *operands {
        ["!", ref rest @ ..] if !rest.is_empty() => evaluate(rest).map(|result| !result),
        [text] | ["-n", text] if is_operand(text) => Some(!text.is_empty()),
        ["-z", text] if is_operand(text) => Some(text.is_empty()),
        ["-d" | "-e" | "-f", ""] => Some(false),
        [left, operator, right] if is_operand(left) && is_operand(right) => match operator {
            "=" | "==" => Some(left == right),
            "!=" => Some(left != right),
            "-eq" => Some(number(left)? == number(right)?),
            "-ne" => Some(number(left)? != number(right)?),
            "-lt" => Some(number(left)? < number(right)?),
            "-le" => Some(number(left)? <= number(right)?),
            "-gt" => Some(number(left)? > number(right)?),
            "-ge" => Some(number(left)? >= number(right)?),
            _ => None,
        },
        _ => None,
    }
}

/// Whether a pattern of `case` matches, if it is plain enough for every shell to agree.
pub fn case_matches(word: &Word, subject: &str) -> Option<bool> {
    fn glob_of(parts: &[Part]) -> Option<String> {
        let each = parts.iter().map(|part| match part {
            Part::Bare(text) if !text.contains(['[', '(', '<', '~', '^', '#', '{', '\\']) => Some(text.clone()),
            Part::Quoted(text) => Some(to_glob(&text.as_str().into())),
            Part::Double(parts) => glob_of(parts),
            _ => None,
        });
        each.collect()
    }
    let pattern = glob_of(&word.parts).filter(|pattern| pattern.is_ascii() && subject.is_ascii())?;
    (subject.len() <= limits::PATH_BYTES).then(|| glob::matches(&pattern, subject, Case::Exact))
}

/// Marks a state as one that cannot happen, because of the values of `names`.
pub fn rule_out(state: &mut State, names: &[&str]) {
    state.ruled_out = true;
    for name in names {
        state.forget(if name.starts_with(|first: char| first.is_ascii_digit()) { ARGUMENTS } else { name });
    }
}

/// Enters a command that cannot run. One that is written out in full must still be allowed for the call to be.
pub fn enter_ruled_out(frame: &mut Frame, command: &Command) {
    frame.lenient = true;
    let expands = match &command.form {
        Form::Simple { words, .. } => !command.redirects.is_empty() || !words.iter().all(is_literal),
        form => matches!(form, Form::Test(_) | Form::Arithmetic(_)),
    };
    if expands {
        frame.enter_guess("a branch that is not taken");
    }
}

pub fn is_literal(word: &Word) -> bool {
    let mut names = Vec::new();
    variables(&word.parts, &mut names) && names.is_empty()
}

/// Adds the names of `$name` and `${name:-}`, and says whether all else is text.
fn variables<'w>(parts: &'w [Part], names: &mut Vec<&'w str>) -> bool {
    parts.iter().all(|part| match part {
        Part::Bare(_) | Part::Quoted(_) => true,
        Part::Double(parts) => variables(parts, names),
        Part::Parameter(parameter) => {
            names.push(&parameter.name);
            let plain = |operator: &Operator| {
                matches!(operator, Operator::Fallback { sign: '-', word, .. } if word.parts.is_empty())
            };
            !parameter.indirect && parameter.subscript.is_none() && parameter.operator.as_ref().is_none_or(plain)
        }
        _ => false,
    })
}
