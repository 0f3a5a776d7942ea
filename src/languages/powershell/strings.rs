//! Quoted strings, here-strings, bare words and variables' names.

use super::parser::{Parser, ends_word, is_double_quote, is_newline, is_single_quote};
use super::statements::block;
use super::tree::{Kind, Node};
use crate::languages::cursor::is_name;

/// The parts of a string so far.
#[derive(Default)]
struct Parts {
    nodes: Vec<Node>,
    text: String,
}

impl Parts {
    fn flush(&mut self, parser: &Parser) {
        if !self.text.is_empty() {
            self.nodes.push(parser.node(parser.at(), Kind::Literal(std::mem::take(&mut self.text))));
        }
    }

    fn finish(mut self, parser: &Parser, start: usize) -> Node {
        if self.nodes.is_empty() {
            return parser.node(start, Kind::Literal(self.text));
        }
        self.flush(parser);
        parser.node(start, Kind::Template(self.nodes))
    }

    /// Takes one character, escape, variable or subexpression.
    fn expand_next(&mut self, parser: &mut Parser) {
        let start = parser.at();
        let expansion = match parser.cursor.bump() {
            Some('`') => return self.text.extend(escape(parser)),
            Some('$') if parser.cursor.eat("(") => block(parser, ")"),
            Some('$') => match variable_name(parser) {
                name if name.is_empty() => return self.text.push('$'),
                name => parser.node(start, Kind::Variable(name)),
            },
            letter => return self.text.extend(letter),
        };
        self.flush(parser);
        self.nodes.push(expansion);
    }

    fn take_next(&mut self, parser: &mut Parser, expands: bool) {
        if expands { self.expand_next(parser) } else { self.text.extend(parser.cursor.bump()) }
    }

    /// From an opening quote to the closing one. A doubled quote stands for itself.
    fn take_quoted(&mut self, parser: &mut Parser) {
        let expands = parser.cursor.bump().is_some_and(is_double_quote);
        let closes = if expands { is_double_quote } else { is_single_quote };
        while parser.cursor.peek().is_some() {
            if parser.cursor.sees(closes) {
                parser.cursor.bump();
                if !parser.cursor.sees(closes) {
                    return;
                }
            }
            self.take_next(parser, expands);
        }
        parser.fail("a string has no closing quote");
    }
}

/// What follows a backtick.
fn escape(parser: &mut Parser) -> Option<char> {
    if parser.cursor.eat("u{") {
        let letter = parser.cursor.code_point(16, 6);
        parser.cursor.eat("}");
        return letter;
    }
    parser.cursor.bump().map(|letter| match letter {
        '0' => '\0',
        'a' => '\x07',
        'b' => '\x08',
        'e' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        other => other,
    })
}

/// What follows a `$`. Empty if that is no name.
pub fn variable_name(parser: &mut Parser) -> String {
    let mut name = String::new();
    if parser.cursor.eat("{") {
        while let Some(letter) = parser.cursor.bump().filter(|letter| *letter != '}') {
            name.extend(if letter == '`' { escape(parser) } else { Some(letter) });
        }
    } else if let Some(sign) = parser.cursor.eat_any(&["$", "?", "^"]) {
        name.push_str(sign);
    } else {
        while parser.cursor.sees(|letter| is_name(letter) || "?:".contains(letter)) && !parser.sees("::") {
            name.extend(parser.cursor.bump());
        }
    }
    name
}

pub fn quoted(parser: &mut Parser) -> Node {
    let (start, mut parts) = (parser.at(), Parts::default());
    parts.take_quoted(parser);
    parts.finish(parser, start)
}

/// From `@"` or `@'` to the same quote and `@` at the start of a line.
pub fn here_string(parser: &mut Parser) -> Node {
    let (start, mut parts) = (parser.at(), Parts::default());
    parser.cursor.bump();
    let expands = parser.cursor.bump().is_some_and(is_double_quote);
    let closes = if expands { is_double_quote } else { is_single_quote };
    parser.cursor.take_while(|letter| letter.is_whitespace() && !is_newline(letter));
    if !parser.cursor.sees(is_newline) {
        parser.fail("a here-string must start on a new line");
    }
    let first_line = parser.at();
    while parser.cursor.peek().is_some() {
        let is_first = parser.at() == first_line;
        match parser.cursor.eat_any(&["\r\n", "\n", "\r"]) {
            Some(_) if parser.cursor.sees(closes) && parser.second() == Some('@') => {
                parser.cursor.bump();
                parser.cursor.bump();
                return parts.finish(parser, start);
            }
            Some(newline) => parts.text.push_str(if is_first { "" } else { newline }),
            // A backtick does not hide the end of the last line.
            None if parser.sees("`") && parser.second().is_some_and(is_newline) => parts.take_next(parser, false),
            None => parts.take_next(parser, expands),
        }
    }
    parser.fail("a here-string has no end");
    parts.finish(parser, start)
}

/// An unquoted word, which may hold quoted parts.
pub fn word(parser: &mut Parser) -> Node {
    let (start, mut parts) = (parser.at(), Parts::default());
    while let Some(letter) = parser.cursor.peek().filter(|letter| !ends_word(*letter)) {
        if is_single_quote(letter) || is_double_quote(letter) {
            parts.take_quoted(parser);
        } else {
            parts.expand_next(parser);
        }
    }
    if parser.at() == start {
        parser.fail("a word is missing");
    }
    parts.finish(parser, start)
}
