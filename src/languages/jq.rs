//! jq filters: whether one sees the environment or loads a module. jq can neither write files nor run commands.

use super::Step;
use super::cursor::{Cursor, is_word};
use crate::model::Effect;

/// Stands among the open brackets for the `\(` of a string.
const INTERPOLATION: char = '"';

pub(super) fn steps(code: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    if scan(Cursor::new(code), &mut steps).is_none() {
        steps.push(Step::Unknown("the jq filter cannot be parsed"));
    }
    steps
}

fn scan(mut text: Cursor, steps: &mut Vec<Step>) -> Option<()> {
    let mut open = Vec::new();
    // The last letter of the token before, since `$ ENV` is `$ENV`.
    let mut previous = ' ';
    // `{a, env, b}` holds keys, but `{a: if . then 1, env, 2 end}` does not.
    let mut may_list = false;
    while let Some(letter) = text.peek() {
        if letter.is_ascii_alphabetic() || letter == '_' {
            let name = text.take_while(is_word);
            text.take_while(char::is_whitespace);
            may_list |= matches!(name, "if" | "def");
            let ends_key = text.sees(|next| next == ':' || (!may_list && matches!(next, ',' | '}')));
            let is_key = open.last() == Some(&'{') && matches!(previous, '{' | ',') && ends_key;
            match (previous, name) {
                ('$', "ENV") => steps.push(Step::Effect(Effect::Environment)),
                ('$', _) => {}
                _ if is_key => {}
                (_, "env") => steps.push(Step::Effect(Effect::Environment)),
                (_, "import" | "include" | "modulemeta") => steps.push(Step::Unknown("jq loads a module or data file")),
                _ => {}
            }
            previous = 'a';
            continue;
        }
        text.bump();
        match letter {
            '#' => {
                // Releases differ on whether a backslash continues a comment, and whether a carriage return ends it.
                let comment = text.line().trim_end_matches('\r');
                (!comment.ends_with('\\') && !comment.contains('\r')).then_some(())?;
                continue;
            }
            _ if letter.is_whitespace() => continue,
            '.' if !text.sees(|next| next.is_ascii_digit()) => drop(text.take_while(is_word)),
            '"' => string(&mut text, &mut open)?,
            '(' | '[' | '{' => open.push(letter),
            ')' | ']' | '}' => match (open.pop()?, letter) {
                (INTERPOLATION, ')') => string(&mut text, &mut open)?,
                ('(', ')') | ('[', ']') | ('{', '}') => {}
                _ => return None,
            },
            _ => {}
        }
        previous = letter;
    }
    open.is_empty().then_some(())
}

/// Passes the rest of a string, or as far as the code of an interpolation.
fn string(text: &mut Cursor, open: &mut Vec<char>) -> Option<()> {
    loop {
        match text.bump()? {
            '"' => return Some(()),
            '\\' if text.bump()? == '(' => {
                open.push(INTERPOLATION);
                return Some(());
            }
            _ => {}
        }
    }
}
