//! awk text to a tree of tokens. Text that gawk, mawk and BSD awk could split in different ways is refused.

use crate::languages::cursor::{Cursor, closing_bracket, is_word};

const MAX_NESTING: usize = 64;

/// Longer operators come first.
const OPERATORS: &[&str] = &[
    "**=", "&&", "||", "|&", ">>", ">=", "<=", "==", "!=", "!~", "++", "--", "+=", "-=", "*=", "/=", "%=", "^=", "**",
    "|", ">", "<", "=", "!", "~", "+", "-", "*", "/", "%", "^", "?", ":", ",", ";", "$", "@",
];

/// Words that are no value, so that a slash after one starts a regex.
pub(super) const KEYWORDS: &[&str] = &["print", "printf", "return", "exit", "else", "do", "in", "if", "while", "for"];

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    /// Not `exact` if it holds an escape on which awks differ, like `\.`.
    Text {
        value: String,
        exact: bool,
    },
    Number,
    Regex,
    /// A newline that ends a statement is `;`.
    Operator(&'static str),
    Group(char, Vec<Token<'a>>),
}

pub(super) fn tokens(code: &str) -> Option<Vec<Token<'_>>> {
    group(&mut Cursor::new(code), None, 0)
}

fn group<'a>(text: &mut Cursor<'a>, closer: Option<&str>, depth: usize) -> Option<Vec<Token<'a>>> {
    let mut tokens = Vec::new();
    loop {
        text.skip_blanks();
        let Some(letter) = text.peek() else { return closer.is_none().then_some(tokens) };
        let token = match letter {
            '#' => {
                text.line();
                continue;
            }
            '\\' => {
                text.bump();
                text.skip_blanks();
                text.eat("\n").then_some(())?;
                continue;
            }
            '\n' => {
                text.bump();
                // After any operator but these, a newline either continues the statement or is an error.
                if matches!(tokens.last(), Some(Token::Operator(last)) if !matches!(*last, "++" | "--")) {
                    continue;
                }
                Token::Operator(";")
            }
            ')' | ']' | '}' => return text.eat(closer?).then_some(tokens),
            '(' | '[' | '{' if depth < MAX_NESTING => {
                text.bump();
                Token::Group(letter, group(text, closing_bracket(letter), depth + 1)?)
            }
            '"' => string(text)?,
            '/' => slash(text, &tokens)?,
            '0'..='9' | '.' => number(text)?,
            _ if is_word(letter) => Token::Name(text.take_while(is_word)),
            _ => Token::Operator(text.eat_any(OPERATORS)?),
        };
        tokens.push(token);
    }
}

/// A name may follow with no space, as in `$1FS$2`.
fn number<'a>(text: &mut Cursor<'a>) -> Option<Token<'a>> {
    if text.eat_any(&["0x", "0X"]).is_some() {
        return text.take_while(is_word).chars().all(|digit| digit.is_ascii_hexdigit()).then_some(Token::Number);
    }
    text.take_while(|letter| letter.is_ascii_digit() || letter == '.');
    if text.eat_any(&["e+", "e-", "E+", "E-", "e", "E"]).is_some() {
        text.take_while(|letter| letter.is_ascii_digit()).chars().next()?;
    }
    Some(Token::Number)
}

fn string<'a>(text: &mut Cursor<'a>) -> Option<Token<'a>> {
    text.bump();
    let (mut value, mut exact) = (String::new(), true);
    loop {
        match text.bump()? {
            '"' => return Some(Token::Text { value, exact }),
            '\n' => return None,
            '\\' if text.sees(|digit| digit.is_digit(8)) => {
                let letter = text.code_point(8, 3)?;
                exact &= letter.is_ascii() && letter != '\0';
                value.push(letter);
            }
            '\\' => match text.bump()? {
                'n' => value.push('\n'),
                't' => value.push('\t'),
                letter @ ('"' | '\\') => value.push(letter),
                'x' => {
                    exact = false;
                    value.extend(text.code_point(16, 2));
                }
                letter => {
                    exact = false;
                    value.extend(Some(letter).filter(|&letter| letter != '\n'));
                }
            },
            letter => value.push(letter),
        }
    }
}

/// A regex, or the operator that divides.
fn slash<'a>(text: &mut Cursor<'a>, before: &[Token]) -> Option<Token<'a>> {
    match before {
        [.., Token::Name("if" | "while" | "for"), Token::Group('(', _)]
        | [.., Token::Name("length" | "getline" | "case") | Token::Operator("++" | "--")] => check_no_regex(*text)?,
        [.., Token::Name(name)] if KEYWORDS.contains(name) => return regex(text),
        [] | [.., Token::Operator(_) | Token::Group('{', _)] => return regex(text),
        [.., Token::Name(_) | Token::Group('[', _)] | [.., Token::Operator("$"), Token::Number] => {}
        // After what cannot be assigned to, gawk takes `/=` for the start of a regex.
        _ if text.rest().starts_with("/=") => check_no_regex(*text)?,
        _ => {}
    }
    text.eat_any(&["/=", "/"]).map(Token::Operator)
}

/// A regex needs a second slash on its line. Without one, this slash divides or is an error.
fn check_no_regex(mut ahead: Cursor) -> Option<()> {
    ahead.bump();
    let line = ahead.line();
    (!line.contains('/') && !line.trim_end().ends_with('\\')).then_some(())
}

/// An awk that ends a regex at a slash inside brackets is left with an open bracket, and stops. That is certain
/// only if all agree on where the brackets are, so such a slash is refused in a regex with an unusual bracket.
fn regex<'a>(text: &mut Cursor<'a>) -> Option<Token<'a>> {
    text.bump();
    let (mut in_bracket, mut holds_slash, mut unusual) = (false, false, false);
    loop {
        match text.bump()? {
            '\n' => return None,
            '\\' => unusual |= matches!(text.bump()?, '[' | ']') && in_bracket,
            '/' if in_bracket => holds_slash = true,
            '/' => return (!(holds_slash && unusual)).then_some(Token::Regex),
            '[' if !in_bracket => {
                in_bracket = true;
                text.eat("^");
                unusual |= text.eat("]");
            }
            '[' if text.eat(":") => {
                text.take_while(|letter| letter.is_ascii_lowercase()).chars().next()?;
                text.eat(":]").then_some(())?;
            }
            '[' if text.sees(|letter| matches!(letter, '.' | '=')) => return None,
            '[' => unusual = true,
            ']' => unusual |= !std::mem::take(&mut in_bracket),
            _ => {}
        }
    }
}
