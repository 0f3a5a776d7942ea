//! Redirects and the descriptors in front of them.

use super::bash3::note_bash3_rejection;
use super::cursor::{continues_name, is_delimiter, starts_name};
use super::heredoc::parse_heredoc;
use super::parser::Parser;
use super::tree::{Descriptor, Part, Redirect, Target, Word};
use super::word::{has_quoted_code, parse_required_word};
use super::zsh::{check_zsh_output, check_zsh_redirect, note_zsh_difference};

/// Skips blanks, and reads a redirect if one comes next.
pub(super) fn parse_redirect(parser: &mut Parser) -> Option<Redirect> {
    let first = parser.skip_blanks()?;
    let start = parser.position;
    let descriptor = match first {
        b'<' | b'>' => Some(Descriptor::Default),
        b'&' => parser.eat("&").then_some(Descriptor::Both),
        b'0'..=b'9' => parse_numbered_descriptor(parser),
        b'{' => parse_named_descriptor(parser),
        _ => return None,
    };
    let has_operator = parser.at(">") || (first != b'&' && parser.at("<"));
    let Some(descriptor) = descriptor.filter(|_| has_operator && (first == b'&' || !parser.at_process_substitution()))
    else {
        parser.position = start;
        return None;
    };
    check_zsh_redirect(parser, start, &descriptor);
    if first == b'&' && parser.at(">>") {
        note_bash3_rejection(parser, start);
    }
    let target = if first == b'&' { parse_both_outputs_target(parser) } else { parse_target(parser) };
    Some(Redirect { descriptor, target, span: parser.span_from(start) })
}

/// Digits too many for a C `int` are an ordinary word.
fn parse_numbered_descriptor(parser: &mut Parser) -> Option<Descriptor> {
    let number: i32 = parser.eat_while(|byte| byte.is_ascii_digit()).parse().ok()?;
    Some(Descriptor::Number(number.unsigned_abs()))
}

fn parse_named_descriptor(parser: &mut Parser) -> Option<Descriptor> {
    parser.advance(1);
    parser.peek().filter(|&byte| starts_name(byte))?;
    let name = parser.eat_while(continues_name);
    parser.eat("}").then_some(Descriptor::Variable(name))
}

/// The tree has no place for the descriptor of `{a[1]}>file`, which would pass for a word.
pub(super) fn check_subscripted_descriptor(parser: &mut Parser, start: usize) {
    if matches!(parser.peek(), Some(b'<' | b'>')) {
        let text = parser.slice(start, parser.position).replace("\\\n", "");
        if text.starts_with('{') && text.ends_with("]}") {
            parser.ambiguous(start, "descriptor with a subscript");
        }
    }
}

fn parse_both_outputs_target(parser: &mut Parser) -> Target {
    parser.advance(1);
    if parser.eat(">") { Target::Append(parse_output_file(parser)) } else { Target::Write(parse_output_file(parser)) }
}

fn parse_target(parser: &mut Parser) -> Target {
    if parser.eat("<<<") {
        Target::HereString(parse_required_word(parser))
    } else if parser.eat("<<") {
        Target::Heredoc(parse_heredoc(parser))
    } else if parser.eat("<&") {
        Target::CopyInput(parse_copied_descriptor(parser))
    } else if parser.eat("<>") {
        Target::ReadWrite(parse_output_file(parser))
    } else if parser.eat("<") {
        Target::Read(parse_required_word(parser))
    } else if parser.eat(">>") {
        Target::Append(parse_output_file(parser))
    } else if parser.eat(">&") {
        Target::CopyOutput(parse_copied_descriptor(parser))
    } else {
        parser.advance(1);
        parser.eat("|");
        Target::Write(parse_output_file(parser))
    }
}

fn parse_output_file(parser: &mut Parser) -> Word {
    let start = parser.position;
    let word = parse_required_word(parser);
    check_zsh_output(parser, start, &word);
    word
}

fn parse_copied_descriptor(parser: &mut Parser) -> Word {
    parser.skip_blanks();
    let start = parser.position;
    // The dash is a token of its own: `>&-ls` runs ls.
    if parser.eat("-") {
        if parser.peek().is_some_and(|byte| !is_delimiter(byte)) {
            note_zsh_difference(parser, start, "zsh reads this as the name of a file");
        }
        return Word { parts: vec![Part::Bare("-".to_owned())], span: parser.span_from(start) };
    }
    let word = parse_output_file(parser);
    if has_quoted_code(&word.parts) {
        // Bash expands a file's name twice here: `>&'$(x)'` runs x.
        parser.ambiguous(start, "quoting after `>&`");
    }
    word
}
