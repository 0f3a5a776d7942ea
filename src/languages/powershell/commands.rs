//! Pipelines, and commands with their arguments and redirects.

use super::expressions::{assignment, postfix, primary, starts_expression};
use super::parser::{Parser, ends_word, is_dash, is_newline, is_quote};
use super::statements::maybe;
use super::strings::{variable_name, word};
use super::tree::{Argument, Command, Kind, Node, Redirect};
use crate::languages::cursor::is_name;
use crate::model::Span;

/// Pipelines joined by `&&` and `||`.
pub fn chain(parser: &mut Parser) -> Node {
    let start = parser.at();
    let mut links = vec![pipeline(parser)];
    while parser.cursor.eat_any(&["&&", "||"]).is_some() {
        parser.skip_lines();
        links.push(maybe(pipeline(parser)));
    }
    let all = one_or(parser, start, links, Kind::Block);
    // A job has variables and a location of its own.
    if parser.cursor.eat("&") { maybe(all) } else { all }
}

pub fn one_or(parser: &Parser, start: usize, nodes: Vec<Node>, several: fn(Vec<Node>) -> Kind) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(|nodes| parser.node(start, several(nodes)), |[only]| only)
}

fn pipeline(parser: &mut Parser) -> Node {
    let start = parser.at();
    let mut stages = vec![stage(parser)];
    parser.skip_blanks();
    while !parser.sees("||") && parser.eat_ahead("|") {
        parser.skip_lines();
        stages.push(stage(parser));
        parser.skip_blanks();
    }
    one_or(parser, start, stages, Kind::Pipeline)
}

fn stage(parser: &mut Parser) -> Node {
    parser.skip_blanks();
    let (start, mut redirects) = (parser.at(), Vec::new());
    let node = if starts_expression(parser) {
        let node = assignment(parser);
        parser.skip_blanks();
        while redirect(parser, &mut redirects) {
            parser.skip_blanks();
        }
        node
    } else {
        command(parser, &mut redirects)
    };
    if redirects.is_empty() { node } else { parser.node(start, Kind::Redirect(node.into(), redirects)) }
}

fn command(parser: &mut Parser, redirects: &mut Vec<Redirect>) -> Node {
    let start = parser.at();
    let dotted =
        parser.sees(".") && parser.second().is_none_or(|next| ends_word(next) || is_quote(next) || next == '$');
    let name = if dotted || parser.sees("&") {
        parser.cursor.bump();
        parser.skip_blanks();
        value(parser)
    } else {
        word(parser)
    };
    let (mut arguments, mut end) = (Vec::new(), parser.at());
    while end > start && !parser.at_statement_end() && !parser.cursor.sees(|letter| "|&".contains(letter)) {
        let before = parser.at();
        if parser.sees("--%") && parser.cursor.rest().chars().nth(3).is_none_or(ends_word) {
            arguments.extend(verbatim(parser));
        } else if !redirect(parser, redirects) {
            arguments.push(argument(parser));
        }
        if parser.at() == before {
            break;
        }
        end = parser.at();
    }
    Node { kind: Kind::Command(Command { dotted, name: name.into(), arguments }), span: Span { start, end } }
}

/// After `--%` the line is plain words up to a pipe, with `"` for quoting and `%NAME%` for a variable.
fn verbatim(parser: &mut Parser) -> Vec<Argument> {
    parser.cursor.take(3);
    let mut words = Vec::new();
    loop {
        parser.cursor.take_while(|letter| letter.is_whitespace() && !is_newline(letter));
        let (start, mut text, mut quoted, mut has_quotes) = (parser.at(), String::new(), false, false);
        while let Some(letter) = parser.cursor.peek().filter(|letter| !is_newline(*letter)) {
            if !quoted && (letter.is_whitespace() || letter == '|' || parser.sees("&&")) {
                break;
            }
            quoted ^= letter == '"';
            has_quotes |= quoted;
            text.extend(parser.cursor.bump().filter(|letter| *letter != '"'));
        }
        if parser.at() == start {
            return words;
        }
        let pieces: Vec<_> = text.split('%').collect();
        let part = |(index, piece): (usize, &&str)| match (index % 2 == 1, index + 1 < pieces.len()) {
            (true, true) => Kind::Variable(format!("env:{piece}")),
            (true, false) => Kind::Literal(format!("%{piece}")),
            (false, _) => Kind::Literal((*piece).into()),
        };
        let parts = pieces.iter().enumerate().map(part).map(|kind| parser.node(start, kind)).collect();
        let mut value = parser.node(start, Kind::Template(parts));
        // Variables are filled in before the line is split into words.
        if pieces.len() > 2 && !has_quotes {
            value = parser.node(start, Kind::Unary("-split".into(), value.into()));
        }
        words.push(Argument::Value { value, quoted: true });
    }
}

/// Reads a redirect, if one comes next.
fn redirect(parser: &mut Parser, redirects: &mut Vec<Redirect>) -> bool {
    if parser.cursor.sees(|stream| "123456*".contains(stream)) && parser.second() == Some('>') {
        parser.cursor.bump();
    }
    let Some(operator) = parser.cursor.eat_any(&[">&1", ">&2", ">>", ">"]) else { return false };
    if !operator.contains('&') {
        parser.skip_blanks();
        redirects.push(Redirect { file: value(parser), appends: operator == ">>" });
    }
    true
}

fn argument(parser: &mut Parser) -> Argument {
    let (start, before) = (parser.at(), parser.cursor);
    if parser.sees("@") && parser.second().is_some_and(is_name) {
        parser.cursor.bump();
        let name = variable_name(parser);
        if parser.cursor.peek().is_none_or(ends_word) {
            return Argument::Splat(parser.node(start, Kind::Variable(name)));
        }
    } else if parser.cursor.sees(is_dash)
        && parser.second().is_some_and(|next| next.is_alphabetic() || "_?".contains(next))
    {
        parser.cursor.bump();
        let name =
            parser.cursor.take_while(|letter| !ends_word(letter) && !is_quote(letter) && !":.[".contains(letter));
        if !parser.cursor.sees(is_quote) {
            let value = parser.cursor.eat(":").then(|| {
                parser.skip_blanks();
                values(parser)
            });
            return Argument::Parameter(name.into(), value, Span { start, end: parser.at() });
        }
    }
    parser.cursor = before;
    Argument::Value { quoted: parser.cursor.sees(is_quote), value: values(parser) }
}

/// One value, or several with commas between.
fn values(parser: &mut Parser) -> Node {
    let start = parser.at();
    let mut items = vec![value(parser)];
    loop {
        let before = parser.cursor;
        parser.skip_blanks();
        if !parser.cursor.eat(",") {
            parser.cursor = before;
            return one_or(parser, start, items, Kind::List);
        }
        parser.skip_lines();
        items.push(value(parser));
    }
}

/// A value among a command's arguments, where a bare word is text.
pub fn value(parser: &mut Parser) -> Node {
    let before = parser.cursor;
    let is_expression = match (parser.cursor.peek(), parser.second()) {
        (Some('(' | '{'), _) | (Some('$' | '@'), Some('(')) | (Some('@'), Some('{')) => true,
        (Some('@'), Some(second)) => is_quote(second),
        // `$dir/file` is one word, and `$file.txt` is a property.
        (Some('$'), _) => {
            parser.cursor.bump();
            let is_named = !variable_name(parser).is_empty();
            is_named
                && (parser.sees("::") || parser.cursor.peek().is_none_or(|next| ends_word(next) || ".[".contains(next)))
        }
        (first, _) => first.is_some_and(is_quote),
    };
    parser.cursor = before;
    if !is_expression {
        return word(parser);
    }
    parser.nested(|parser| {
        let target = primary(parser);
        postfix(parser, target)
    })
}
