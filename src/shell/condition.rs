//! The inside of `[[ ... ]]`. Its grammar decides where a regular expression starts, in which `(` and `|` are text.

use super::bash3::note_bash3_rejection;
use super::parser::Parser;
use super::tree::{Part, Word};
use super::word::{Syntax, bare_text, parse_word_in};

const UNARY_LETTERS: &[u8] = b"abcdefghknoprstuvwxzGLNORS";
const BINARY_OPERATORS: [&str; 13] =
    ["=", "==", "!=", "=~", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"];

/// Reads from after `[[` to after `]]`.
pub(super) fn parse_condition(parser: &mut Parser) -> Vec<Word> {
    let mut words = Vec::new();
    let mut open = 0_usize;
    while parser.skip_lines().is_some() {
        if parse_operator(parser, "(", &mut words) {
            open += 1;
        } else if !(parser.at_keyword("!") && parse_operator(parser, "!", &mut words)) {
            parse_term(parser, &mut words);
            while parser.skip_lines().is_some() && open > 0 && parse_operator(parser, ")", &mut words) {
                open -= 1;
            }
            if !parse_operator(parser, "&&", &mut words) && !parse_operator(parser, "||", &mut words) {
                break;
            }
        }
    }
    if open > 0 {
        parser.expected("`)`");
    }
    parser.expect_keyword("]]");
    words
}

fn parse_operator(parser: &mut Parser, operator: &str, words: &mut Vec<Word>) -> bool {
    let start = parser.position;
    let found = parser.eat(operator);
    if found {
        parser.count_node();
        words.push(Word { parts: vec![Part::Bare(operator.to_owned())], span: parser.span_from(start) });
    }
    found
}

fn parse_term(parser: &mut Parser, words: &mut Vec<Word>) {
    parse_operand(parser, Syntax::Pattern, words);
    let first = words.last().and_then(bare_text).unwrap_or_default();
    if matches!(first.as_bytes(), [b'-', letter] if UNARY_LETTERS.contains(letter)) {
        if matches!(first, "-v" | "-R") {
            note_bash3_rejection(parser, parser.position.saturating_sub(2));
        }
        return parse_operand(parser, Syntax::Pattern, words);
    }
    if let Some(operator) = BINARY_OPERATORS.into_iter().find(|operator| parser.at_keyword(operator)) {
        parse_operator(parser, operator, words);
        parse_operand(parser, if operator == "=~" { Syntax::Regex } else { Syntax::Pattern }, words);
    } else if parse_operator(parser, "<", words) || parse_operator(parser, ">", words) {
        parse_operand(parser, Syntax::Pattern, words);
    }
}

fn parse_operand(parser: &mut Parser, syntax: Syntax, words: &mut Vec<Word>) {
    let opens_regex = matches!(parser.skip_blanks(), Some(b'(' | b'|')) && syntax == Syntax::Regex;
    if opens_regex || (parser.at_word() && !parser.at_keyword("]]")) {
        words.push(parse_word_in(parser, syntax));
    } else {
        parser.expected("an operand");
    }
}
