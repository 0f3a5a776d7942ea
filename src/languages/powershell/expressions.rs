//! Expressions: operators, casts, members and literals.

use super::commands::one_or;
use super::parser::{Parser, ends_word, is_dash, is_quote};
use super::statements::{block, script, statement};
use super::strings::{here_string, quoted, variable_name};
use super::tree::{Kind, Node};
use crate::languages::cursor::is_name;

/// Comparisons and the like, then `+` and `-`, then `*`, `/` and `%`, then `-f`, then `..`.
const PRECEDENCES: usize = 5;

/// Whether a statement that starts here is an expression, and not a command.
pub fn starts_expression(parser: &Parser) -> bool {
    let second = parser.second();
    match parser.cursor.peek() {
        Some('$' | '(' | '{' | '[' | ',' | '!' | '+') => true,
        Some('@') => second.is_some_and(|second| is_quote(second) || "({".contains(second)),
        Some('.') => {
            second.is_some_and(|second| second.is_ascii_digit()) && number_length(parser.cursor.rest()).is_some()
        }
        Some(first) if first.is_ascii_digit() => number_length(parser.cursor.rest()).is_some(),
        first => first.is_some_and(|first| is_quote(first) || is_dash(first)),
    }
}

/// The length of the number at the start. `7z` and `1.ps1` are commands.
fn number_length(text: &str) -> Option<usize> {
    let is_end = |&(at, letter): &(usize, char)| {
        !(letter.is_ascii_alphanumeric() || letter == '.') || text.get(at..).is_some_and(|rest| rest.starts_with(".."))
    };
    let length = text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at);
    let (number, rest) = text.split_at_checked(length)?;
    let number = number.to_ascii_lowercase();
    let digits = ["kb", "mb", "gb", "tb", "pb"].iter().find_map(|unit| number.strip_suffix(unit)).unwrap_or(&number);
    let is_number = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0b")) {
        Some(digits) => u64::from_str_radix(digits, 16).is_ok(),
        None => digits.trim_end_matches(['d', 'l', 'u', 'n', 's', 'y']).parse::<f64>().is_ok(),
    };
    let is_whole =
        rest.chars().next().is_none_or(|next| ends_word(next) || is_dash(next) || "!#%*+./<=>]:?".contains(next));
    (is_number && is_whole).then_some(length)
}

/// An expression, perhaps with a statement's value assigned to it.
pub fn assignment(parser: &mut Parser) -> Node {
    let start = parser.at();
    let target = expression(parser);
    parser.skip_blanks();
    let Some(operator) = parser.cursor.eat_any(&["=", "+=", "-=", "*=", "/=", "%=", "??="]) else { return target };
    let value = parser.nested(statement).into();
    parser.node(start, Kind::Assign { target: target.into(), operator: operator.trim_end_matches('=').into(), value })
}

pub fn expression(parser: &mut Parser) -> Node {
    binary(parser, 0, true)
}

/// An expression that ends at a comma, as among a method's arguments.
pub fn element(parser: &mut Parser) -> Node {
    binary(parser, 0, false)
}

fn binary(parser: &mut Parser, precedence: usize, takes_commas: bool) -> Node {
    parser.skip_lines();
    let start = parser.at();
    if precedence == PRECEDENCES {
        let mut items = vec![parser.nested(unary)];
        while takes_commas && take_operator(parser, |parser| parser.cursor.eat(",").then(String::new)).is_some() {
            items.push(parser.nested(unary));
        }
        return one_or(parser, start, items, Kind::List);
    }
    let first = binary(parser, precedence + 1, takes_commas);
    let mut rest = Vec::new();
    while let Some(operator) = take_operator(parser, |parser| operator(parser, precedence)) {
        rest.push((operator, binary(parser, precedence + 1, takes_commas)));
    }
    if rest.is_empty() { first } else { parser.node(start, Kind::Binary(first.into(), rest)) }
}

/// Moves on only if `read` finds an operator on this line.
fn take_operator(parser: &mut Parser, read: impl FnOnce(&mut Parser) -> Option<String>) -> Option<String> {
    parser.attempt(|parser| {
        parser.skip_blanks();
        read(parser)
    })
}

fn operator(parser: &mut Parser, precedence: usize) -> Option<String> {
    let (name, own) = match parser.cursor.bump()? {
        dash if is_dash(dash) => match parser.cursor.take_while(char::is_alphabetic).to_lowercase() {
            name if name.is_empty() => ("-".into(), 1),
            name if name == "f" => (name, 3),
            name => (name, 0),
        },
        '?' if parser.cursor.eat("?") => ("??".into(), 0),
        sign @ ('?' | ':') => (sign.into(), 0),
        '+' => ("+".into(), 1),
        '*' if parser.sees(">") => return None,
        sign @ ('*' | '/' | '%') => (sign.into(), 2),
        '.' if parser.cursor.eat(".") => ("..".into(), 4),
        _ => return None,
    };
    (own == precedence && !parser.sees("=")).then_some(name)
}

fn unary(parser: &mut Parser) -> Node {
    parser.skip_lines();
    let start = parser.at();
    let operator = if let Some(sign) = parser.cursor.eat_any(&["++", "--", "!", "+", ","]) {
        sign.into()
    } else if parser.cursor.sees(is_dash) {
        parser.cursor.bump();
        format!("-{}", parser.cursor.take_while(char::is_alphabetic).to_lowercase())
    } else if parser.cursor.eat("[") {
        let (name, before) = (type_name(parser), parser.cursor);
        parser.skip_blanks();
        let is_negative = parser.cursor.sees(is_dash) && !parser.second().is_some_and(char::is_alphabetic);
        if !starts_expression(parser) || parser.sees(",") || (parser.cursor.sees(is_dash) && !is_negative) {
            parser.cursor = before;
            let target = parser.node(start, Kind::Type(name));
            return postfix(parser, target);
        }
        name
    } else {
        let target = primary(parser);
        let target = postfix(parser, target);
        let step = take_operator(parser, |parser| parser.cursor.eat_any(&["++", "--"]).map(Into::into));
        let Some(step) = step else { return target };
        return parser.node(start, Kind::Unary(step, target.into()));
    };
    let operand = parser.nested(unary).into();
    parser.node(start, Kind::Unary(operator, operand))
}

/// What follows the `[` of a type or an attribute: its last name, in lower case.
pub fn type_name(parser: &mut Parser) -> String {
    parser.skip_lines();
    let name = parser.cursor.take_while(|letter| is_name(letter) || ".+`".contains(letter));
    if parser.eat_ahead("(") {
        let argument = |parser: &mut Parser| {
            let is_named = parser.cursor.sees(char::is_alphabetic) && !parser.cursor.take_while(is_name).is_empty();
            (!is_named || parser.eat_ahead("=")).then(|| element(parser))
        };
        let arguments = parser.sequence(",", Some(")"), argument);
        parser.attribute_arguments.extend(arguments.into_iter().flatten());
        parser.skip_lines();
    }
    let mut open = 1;
    while open > 0 {
        parser.cursor.take_while(|letter| is_name(letter) || " ,.=+`".contains(letter));
        match parser.cursor.eat_any(&["[", "]"]) {
            Some(bracket) => open += if bracket == "[" { 1 } else { -1 },
            None => {
                parser.fail("`]` is missing");
                break;
            }
        }
    }
    name.rsplit('.').next().unwrap_or_default().to_lowercase()
}

/// A literal, a variable, or something in brackets.
pub fn primary(parser: &mut Parser) -> Node {
    let start = parser.at();
    let kind = if parser.cursor.eat_any(&["(", "$("]).is_some() {
        block(parser, ")").kind
    } else if parser.cursor.eat("@(") {
        Kind::Unary("array".into(), block(parser, ")").into())
    } else if parser.cursor.eat("@{") {
        Kind::Table(parser.sequence(";", Some("}"), table_entry))
    } else if parser.cursor.eat("{") {
        Kind::Script(script(parser, Some("}")).into())
    } else if parser.cursor.eat("$") {
        Kind::Variable(variable_name(parser))
    } else if parser.cursor.sees(is_quote) {
        return quoted(parser);
    } else if parser.sees("@") && parser.second().is_some_and(is_quote) {
        return here_string(parser);
    } else if let Some(length) = number_length(parser.cursor.rest()) {
        Kind::Number(parser.cursor.take(length).into())
    } else {
        parser.fail("a value is missing");
        Kind::Block(Vec::new())
    };
    parser.node(start, kind)
}

/// A key or a member's name: a bare name, or any value.
fn name(parser: &mut Parser) -> Node {
    let start = parser.at();
    match parser.cursor.take_while(is_name) {
        "" => primary(parser),
        name => parser.node(start, Kind::Literal(name.into())),
    }
}

fn table_entry(parser: &mut Parser) -> (Node, Node) {
    let key = if parser.cursor.sees(is_name) { name(parser) } else { element(parser) };
    let value = if parser.expect("=") { statement(parser) } else { parser.node(parser.at(), Kind::Block(Vec::new())) };
    (key, value)
}

/// The members, indexes and calls that follow `target` with no space between.
pub fn postfix(parser: &mut Parser, mut target: Node) -> Node {
    while !parser.sees("..") {
        let Some(operator) = parser.cursor.eat_any(&[".", "?.", "::", "[", "?["]) else { break };
        parser.deepen();
        let (name, arguments) = if operator.ends_with('[') {
            let index = expression(parser);
            parser.expect("]");
            (index, None)
        } else {
            parser.skip_lines();
            (name(parser), call_arguments(parser))
        };
        let start = target.span.start;
        target = parser.node(start, Kind::Member { target: target.into(), name: name.into(), arguments });
    }
    target
}

/// `(a, b)`, or the one block of `.ForEach{ ... }`.
fn call_arguments(parser: &mut Parser) -> Option<Vec<Node>> {
    if parser.sees("{") {
        return Some(vec![primary(parser)]);
    }
    parser.cursor.eat("(").then(|| parser.sequence(",", Some(")"), element))
}
