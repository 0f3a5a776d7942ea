//! Text whose end bash finds by counting brackets: arithmetic, subscripts and groups in patterns.

use super::cursor::comment_start;
use super::expansion::parse_substitution;
use super::parser::Parser;
use super::tree::{Part, Word};
use super::word::{Context, parse_word_piece, push_bare, push_quoted};
use super::zsh::{check_zsh_arithmetic, note_zsh_difference};

/// Reads up to the `close` that matches an `open` already taken.
pub(super) fn parse_balanced(parser: &mut Parser, context: Context, open: u8, close: u8, parts: &mut Vec<Part>) {
    let start = parser.position;
    let push_text = if context.is_quoted() { push_quoted } else { push_bare };
    let mut depth = 0_usize;
    loop {
        match parser.peek() {
            None => return parser.unclosed(start.saturating_sub(1), if open == b'(' { "(" } else { "[" }),
            Some(byte) if byte == close && depth == 0 => return,
            Some(byte) if byte == open || byte == close => {
                depth = if byte == open { depth + 1 } else { depth - 1 };
                push_text(parts, parser.raw_character());
            }
            Some(byte) => {
                let piece = parser.position;
                if open == b'[' && context.is_quoted() && parser.at_process_substitution() {
                    parser.ambiguous(piece, "process substitution in a subscript");
                }
                let is_bracket = |byte| byte == open || byte == close || matches!(byte, b'<' | b'>');
                parse_word_piece(parser, context, is_bracket, parts);
                // Bash also counts the brackets inside an expansion: `(( ${a:-)) ; x ; (( } ))` runs x.
                let text = parser.slice(piece, parser.position);
                if matches!(byte, b'$' | b'<' | b'>') && parser.reread(text.len()) && !is_balanced(text, open, close) {
                    parser.ambiguous(piece, "brackets inside an expansion");
                }
            }
        }
    }
}

/// Reads from `open` to `close`, as in double quotes.
fn parse_enclosed(parser: &mut Parser, open: u8, close: u8) -> Word {
    parser.advance(1);
    let start = parser.position;
    let mut parts = Vec::new();
    parse_balanced(parser, Context::LOOSE, open, close, &mut parts);
    let span = parser.span_from(start);
    parser.advance(1);
    Word { parts, span }
}

/// The `[...]` of an assignment, or of `$[...]`.
pub(super) fn parse_subscript(parser: &mut Parser) -> Word {
    parser.nested(|parser| parse_enclosed(parser, b'[', b']'))
}

/// The `((...))` of a `for`.
pub(super) fn parse_arithmetic_header(parser: &mut Parser) -> Word {
    parser.advance(1);
    let header = parse_enclosed(parser, b'(', b')');
    if !parser.eat(")") {
        parser.expected("`))`");
    }
    header
}

/// Reads `((...))`, or nothing if the parentheses open subshells, as in `((a) )`.
pub(super) fn parse_arithmetic_command(parser: &mut Parser) -> Option<Word> {
    if !parser.at("((") {
        return None;
    }
    let start = parser.position;
    let checkpoint = parser.checkpoint();
    parser.advance(1);
    let expression = parse_enclosed(parser, b'(', b')');
    let continued = parser.rest().starts_with('\\');
    if !continued && parser.eat(")") {
        check_zsh_arithmetic(parser, start, &expression);
        return Some(expression);
    }
    let text = parser.slice(start, parser.position);
    if !parser.rewind(&checkpoint) {
        return Some(expression);
    }
    // Bash reads the text again from a copy, which has lost its continuations and holds no heredoc's body.
    if continued || (text.contains('\n') && (text.contains("<<") || has_comment(text) || !parser.heredocs.is_empty())) {
        parser.ambiguous(start, "`((`: write `( (` for subshells");
    }
    None
}

/// Reads `$((...))`, which is a command substitution if it closes like `$((a) )`.
pub(super) fn parse_arithmetic_expansion(parser: &mut Parser, start: usize) -> Part {
    let checkpoint = parser.checkpoint();
    parser.advance(1);
    let expression = parse_enclosed(parser, b'(', b')');
    if parser.rest().starts_with('\\') {
        note_zsh_difference(parser, start, "zsh does not join a `))` across lines");
    }
    if parser.eat(")") || !parser.rewind(&checkpoint) {
        check_zsh_arithmetic(parser, start, &expression);
        if has_comment(parser.slice(start, parser.position)) {
            parser.ambiguous(start, "`#` in arithmetic");
        }
        return Part::Arithmetic(expression);
    }
    let list = parse_substitution(parser, start);
    check_counted_substitution(parser, start);
    Part::Command(list)
}

/// Bash finds the end of a substitution that opens with `((` by counting parentheses, not by parsing.
pub(super) fn check_counted_substitution(parser: &mut Parser, start: usize) {
    let text = parser.slice(start, parser.position);
    let inside = text.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')')).unwrap_or_default();
    if !parser.reread(text.len()) || text.contains("<<") || has_comment(text) || !is_balanced(inside, b'(', b')') {
        parser.ambiguous(start, "`((`: write `( (` for subshells");
    }
}

fn has_comment(text: &str) -> bool {
    comment_start(text).is_some()
}

/// Whether brackets and quotes pair up for a reader that knows no other syntax.
fn is_balanced(text: &str, open: u8, close: u8) -> bool {
    let mut depth = 0_usize;
    let mut quote = None;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (Some(mark), _) if byte == mark => quote = None,
            (None | Some(b'"' | b'`'), b'\\') => {
                bytes.next();
            }
            (None, b'\'' | b'"' | b'`') => quote = Some(byte),
            (None, _) if byte == open => depth += 1,
            (None, _) if byte == close && depth == 0 => return false,
            (None, _) if byte == close => depth -= 1,
            _ => {}
        }
    }
    depth == 0 && quote.is_none()
}
