//! Syntax that bash 3.2, which is /bin/bash and /bin/sh on macOS, would run differently or reject.

use super::counting::{Pass, count, rewrite};
use super::cursor::{comment_start, is_delimiter};
use super::list::parse_program;
use super::parser::Parser;
use super::tree::{List, Part};
use super::word::{Context, Quoting};

const ENDS_ELSEWHERE: &str = "bash 3.2, as on macOS, ends this substitution at another `)`";

pub(super) fn note_bash3_difference(parser: &mut Parser, start: usize, reason: &'static str) {
    if parser.bash3.differs.is_none() && !parser.bash3.stopped {
        parser.bash3.differs = Some((parser.span_from(start), reason));
    }
}

/// A syntax error ends the program, which is harmless. In a substitution it only changes the output.
pub(super) fn note_bash3_rejection(parser: &mut Parser, start: usize) {
    parser.bash3.rejects = true;
    if parser.in_substitution || parser.is_deferred {
        note_bash3_difference(parser, start, "bash 3.2, as on macOS, rejects this and goes on without its output");
    }
}

/// After `$(...)` or `<(...)`, whose text starts at `inside`. True if bash 3.2 would fail to expand it.
pub(super) fn check_bash3_substitution(parser: &mut Parser, start: usize, inside: usize, context: Context) -> bool {
    let text = parser.slice(inside, parser.position);
    if parser.broken || parser.bash3.stopped || parser.as_bash3 || is_plain(text) || !parser.reread(text.len() / 4) {
        return false;
    }
    let last = Some(text.len().saturating_sub(1));
    if context.quoting != Quoting::Heredoc {
        let read = count(text, b')', Pass::Reading, context == Context::WORD);
        // `${a:-$(b })}` ends at the first brace.
        if read.end != last || (context.operand && count(text, b'}', Pass::Reading, false).end.is_some()) {
            note_different_end(parser, start, inside, context);
            return false;
        }
        let verbatim = [text.find("<<"), comment_start(text)].into_iter().flatten().min();
        if read.rewritten.last().zip(verbatim).is_some_and(|(last, verbatim)| last.start > verbatim) {
            parser.bash3.misreads = true;
            note_bash3_difference(parser, start, "bash 3.2, as on macOS, joins lines and decodes `$'...'` in here");
        }
    }
    let expanded = count(text, b')', Pass::Expanding, parser.slice(start, inside).starts_with('$')).end;
    let fails = expanded.is_none() && ends_word(parser, context);
    if expanded != last && !fails {
        parser.bash3.misreads = true;
        note_bash3_difference(parser, start, ENDS_ELSEWHERE);
    }
    fails
}

fn note_different_end(parser: &mut Parser, start: usize, inside: usize, context: Context) {
    let rest = parser.slice(inside, parser.text.len());
    let outermost = !(parser.in_substitution || parser.is_deferred || context.operand || parser.bash3.misreads);
    // A lone apostrophe in a commit message: the text runs out, and nothing from this line on is run.
    if outermost && count(rest, b')', Pass::Reading, context == Context::WORD).end.is_none() {
        (parser.bash3.rejects, parser.bash3.stopped) = (true, true);
    } else {
        parser.bash3.misreads = true;
        note_bash3_difference(parser, start, ENDS_ELSEWHERE);
    }
}

fn ends_word(parser: &Parser, context: Context) -> bool {
    let mut ahead = parser.ahead();
    let closed = context == Context::WORD || (context.quoting == Quoting::Double && ahead.next() == Some(b'"'));
    closed && !context.operand && ahead.next().is_none_or(|byte| is_delimiter(byte) && !b"<>(".contains(&byte))
}

/// Reads from `(` to the `)` at which bash 3.2 stops, and then the code between them.
pub(super) fn parse_bash3_substitution(parser: &mut Parser, start: usize, context: Context) -> List {
    parser.advance(1);
    let (inside, rest) = (parser.position, parser.rest());
    let read = count(rest, b')', Pass::Reading, context == Context::WORD);
    let limit = if context.quoting == Quoting::Heredoc { Some(rest.len()) } else { read.end };
    let Some(text) = limit.and_then(|limit| rest.get(..limit)).filter(|text| parser.reread(text.len())) else {
        parser.unclosed(start, "$(");
        return List::new();
    };
    let end = count(text, b')', Pass::Expanding, true).end.unwrap_or(text.len());
    let code = rewrite(parser.slice(inside, inside + end), &read.rewritten);
    parser.position += end;
    parser.advance(1);
    let mut list = List::new();
    parser.deferred(&code, inside, |inner| {
        list = parse_program(inner);
        Vec::new()
    });
    list
}

/// After a word. Bash 3.2 leaves `{1..9..2}` as it is, and drops the zeros of `{01..10}`.
pub(super) fn check_bash3_word(parser: &mut Parser, start: usize, parts: &[Part]) {
    let is_padded = |end: &str| end.trim_start_matches('-').strip_prefix('0').is_some_and(|more| !more.is_empty());
    let is_newer = |range: &str| {
        let is_sequence = range.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".+-".contains(&byte));
        let ends = range.split("..");
        is_sequence && range.contains("..") && (ends.clone().count() == 3 || ends.clone().any(is_padded))
    };
    let has_newer =
        |text: &str| text.split('{').skip(1).filter_map(|rest| rest.split_once('}')).any(|(range, _)| is_newer(range));
    if parts.iter().any(|part| matches!(part, Part::Bare(text) if has_newer(text))) {
        note_bash3_difference(parser, start, "bash 3.2, as on macOS, has no steps or leading zeros in a range");
    }
}

/// Text in which nothing can upset the count.
fn is_plain(text: &str) -> bool {
    text.strip_suffix(')').is_some_and(|inside| !inside.contains([')', '(', '#', '\n', '}', '`', '\'', '"']))
}
