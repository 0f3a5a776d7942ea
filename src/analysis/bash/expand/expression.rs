//! The tokens of an arithmetic expression, and whether evaluating it can fail.

use crate::model::{Hole, Text};

/// Longest first.
const SIGNS: [&str; 21] = [
    "<<=", ">>=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "++", "--", "**", "<<", ">>", "<=", ">=", "==", "!=",
    "&&", "||",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Number(&'a str),
    Name(&'a str),
    Sign(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Validity {
    Valid,
    MayDivideByZero,
    /// bash may reject it, and zsh may give a fraction.
    MayBeInvalid,
}

impl Validity {
    pub fn value(self) -> Hole {
        if self == Self::MayBeInvalid { Hole::Any } else { Hole::Token }
    }
}

fn in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '#')
}

pub fn tokens(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        let (kind, length): (fn(_) -> _, _) = match first {
            _ if !in_word(first) || first == '#' => (
                Token::Sign,
                SIGNS.iter().find(|sign| rest.starts_with(*sign)).map_or(first.len_utf8(), |sign| sign.len()),
            ),
            '0'..='9' => (Token::Number, rest.find(|letter| !in_word(letter)).unwrap_or(rest.len())),
            _ => (Token::Name, rest.find(|letter| !in_word(letter) || letter == '#').unwrap_or(rest.len())),
        };
        let (token, after) = rest.split_at(length);
        tokens.push(kind(token));
        rest = after.trim_start();
    }
    tokens
}

/// A number spliced into a name, as in `a$((1))`, makes a name that is not known.
pub fn splices_a_name(text: &Text) -> bool {
    let source = text.fill(|_| "\0");
    let mut words = source.split(|letter| !in_word(letter) && letter != '\0');
    words.any(|word| word.contains('\0') && word.contains(char::is_alphabetic))
}

fn assigns(sign: &str) -> bool {
    sign.ends_with('=') && !matches!(sign, "==" | "!=" | "<=" | ">=")
}

/// Whether the name at `index` may be changed. A subscripted one counts, whatever follows the subscript.
pub fn is_updated(tokens: &[Token], index: usize) -> bool {
    let before = index.checked_sub(1).and_then(|index| tokens.get(index));
    matches!(before, Some(Token::Sign("++" | "--")))
        || matches!(tokens.get(index + 1), Some(Token::Sign(sign)) if assigns(sign) || matches!(*sign, "++" | "--" | "["))
}

fn is_plain(number: &str) -> bool {
    let all = |digits: &str, radix| !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    match (number.strip_prefix("10#"), number.strip_prefix("0x")) {
        (Some(digits), _) => all(digits, 10),
        (_, Some(digits)) => all(digits, 16),
        _ => all(number, if number.starts_with('0') { 8 } else { 10 }),
    }
}

pub fn validity(tokens: &[Token]) -> Validity {
    use Token::{Name, Number, Sign};
    let (mut validity, mut wants_operand) = (Validity::Valid, true);
    let mut closers = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let back = |steps: usize| index.checked_sub(steps).and_then(|index| tokens.get(index).copied());
        let (before, next) = (back(1), tokens.get(index + 1));
        let is_place = matches!(before, Some(Name(_) | Sign("]")));
        let starts_part = |token| matches!(token, None | Some(Sign("(" | "," | ";" | "=")));
        match (wants_operand, *token) {
            (true, Name(_)) => wants_operand = false,
            (true, Number(number)) if is_plain(number) => wants_operand = false,
            (true, Sign("+" | "-" | "!" | "~")) => {}
            (true, Sign("++" | "--")) if matches!(next, Some(Name(_))) => {}
            (true, Sign(";")) if matches!(before, None | Some(Sign(";"))) => {}
            (true, Sign("(")) => closers.push(")"),
            (false, Sign("++" | "--")) if is_place => {}
            (false, Sign(sign @ (")" | "]" | ":"))) if closers.pop() == Some(sign) => wants_operand = sign == ":",
            (false, Sign(sign @ ("[" | "?"))) if is_place || sign == "?" => {
                closers.push(if sign == "?" { ":" } else { "]" });
                wants_operand = true;
            }
            (false, Sign(sign)) if assigns(sign) && !(is_place && starts_part(back(2))) => {
                return Validity::MayBeInvalid;
            }
            (false, Sign(sign)) if sign.starts_with(|first| "+-*/%<>=&|^,;".contains(first)) || sign == "!=" => {
                let by_literal =
                    matches!(next, Some(Number(number)) if !number.starts_with('0') && !number.contains('#'));
                if (sign.starts_with(['/', '%']) || sign == "**") && !by_literal {
                    validity = Validity::MayDivideByZero;
                }
                wants_operand = true;
            }
            _ => return Validity::MayBeInvalid,
        }
    }
    let ends_well = !wants_operand || matches!(tokens.last(), None | Some(Sign(";")));
    if ends_well && closers.is_empty() { validity } else { Validity::MayBeInvalid }
}
