//! Words and their quoting.

use super::arithmetic::parse_balanced;
use super::bash3::check_bash3_word;
use super::compound::at_empty_parentheses;
use super::cursor::is_delimiter;
use super::expansion::{parse_backticks, parse_dollar, parse_process_substitution};
use super::heredoc::read_heredocs;
use super::parser::{Parser, push};
use super::posix::check_posix_part;
use super::redirect::check_subscripted_descriptor;
use super::tree::{Operator, Part, Word};
use super::zsh::{check_zsh_word, note_zsh_difference};

/// Where a word stands, which decides what its parentheses mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Command,
    /// Within `[[ ]]`.
    Pattern,
    /// After `=~`.
    Regex,
}

/// What surrounds a piece of a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Context {
    pub quoting: Quoting,
    /// Within `${...}` or arithmetic. Double quotes clear it, unless they stand in `Loose` text.
    pub operand: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    None,
    /// The pattern of a quoted `${x#...}`: unquoted to bash, but not to zsh.
    Pattern,
    Double,
    Heredoc,
    /// Arithmetic, or the word of a quoted `${x:-...}`. Single quotes pair up but protect nothing.
    Loose,
}

impl Context {
    pub const WORD: Self = Self { quoting: Quoting::None, operand: false };
    pub const HEREDOC: Self = Self { quoting: Quoting::Heredoc, operand: false };
    pub const LOOSE: Self = Self { quoting: Quoting::Loose, operand: true };

    pub fn is_quoted(self) -> bool {
        !matches!(self.quoting, Quoting::None | Quoting::Pattern)
    }
}

fn is_quoting(byte: u8) -> bool {
    matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`')
}

pub(super) fn parse_word(parser: &mut Parser) -> Word {
    parse_word_in(parser, Syntax::Command)
}

pub(super) fn parse_required_word(parser: &mut Parser) -> Word {
    parser.skip_blanks();
    if !parser.at_word() {
        parser.expected("a word");
    }
    parse_word(parser)
}

pub(super) fn parse_word_in(parser: &mut Parser, syntax: Syntax) -> Word {
    let start = parser.position;
    let mut parts = Vec::new();
    extend_word(parser, syntax, &mut parts);
    check_subscripted_descriptor(parser, start);
    check_zsh_word(parser, start, &parts);
    check_bash3_word(parser, start, &parts);
    Word { parts, span: parser.span_from(start) }
}

pub(super) fn extend_word(parser: &mut Parser, syntax: Syntax, parts: &mut Vec<Part>) {
    while let Some(byte) = parser.peek() {
        match byte {
            b'(' if syntax == Syntax::Regex => parse_bracketed_group(parser, b'(', b')', parts),
            b'|' if syntax == Syntax::Regex => push_bare(parts, parser.raw_character()),
            b'(' if at_extglob(parser, syntax, parts) => {
                let start = parser.position;
                parse_bracketed_group(parser, b'(', b')', parts);
                if syntax == Syntax::Command {
                    note_zsh_difference(parser, start, "zsh reads these parentheses as another kind of pattern");
                }
            }
            _ if is_delimiter(byte) && !parser.at_process_substitution() => break,
            _ => parse_word_piece(parser, Context::WORD, is_delimiter, parts),
        }
    }
}

/// Unless extglob is on, `a+() { :; }` defines a function.
fn at_extglob(parser: &Parser, syntax: Syntax, parts: &[Part]) -> bool {
    matches!(parts.last(), Some(Part::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!']))
        && (syntax != Syntax::Command || !at_empty_parentheses(parser))
}

/// Unquoted text from `open` to the matching `close`, in which blanks and operators are text.
pub(super) fn parse_bracketed_group(parser: &mut Parser, open: u8, close: u8, parts: &mut Vec<Part>) {
    let start = parser.position;
    push_bare(parts, parser.raw_character());
    parse_balanced(parser, Context::WORD, open, close, parts);
    push_bare(parts, parser.raw_character());
    let text = parser.slice(start, parser.position);
    if text.contains("<<") && text.contains("$(") {
        parser.ambiguous(start, "heredoc inside a pattern");
    }
}

/// Reads one quotation, one expansion, or plain text up to a byte that `stops`.
pub(super) fn parse_word_piece(
    parser: &mut Parser,
    context: Context,
    stops: impl Fn(u8) -> bool,
    parts: &mut Vec<Part>,
) {
    let (start, known) = (parser.position, parts.len());
    let quotes_pair = !matches!(context.quoting, Quoting::Double | Quoting::Heredoc);
    match parser.peek() {
        None => {}
        Some(b'\\') => parse_escape(parser, context, parts),
        Some(b'$') => parse_dollar(parser, context, parts),
        Some(b'`') => parse_backticks(parser, context, parts),
        Some(b'\'') if quotes_pair => parse_single_quotes(parser, context, parts),
        Some(b'"') if quotes_pair => parse_double_quotes(parser, context, parts),
        Some(b'<' | b'>') if quotes_pair && parser.at_process_substitution() && !context.is_quoted() => {
            parse_process_substitution(parser, context, parts);
            if context.operand {
                note_zsh_difference(parser, start, "zsh may read this process substitution as text");
            }
        }
        Some(_) if context.is_quoted() => push_quoted(parts, parser.raw_run(|byte| is_quoting(byte) || stops(byte))),
        Some(_) => push_bare(parts, parser.raw_run(|byte| is_quoting(byte) || stops(byte))),
    }
    if let Some(part) = parts.get(known) {
        check_posix_part(parser, start, part);
        parser.count_node();
    }
}

fn parse_escape(parser: &mut Parser, context: Context, parts: &mut Vec<Part>) {
    let start = parser.position;
    parser.position += 1;
    let escaped = parser.raw_character();
    let removed = match escaped {
        "" => false,
        "$" | "`" | "\\" => true,
        "\"" => context.quoting != Quoting::Heredoc,
        "}" if context.operand => true,
        _ if context.operand && context.quoting == Quoting::Double => {
            note_zsh_difference(parser, start, "zsh keeps this backslash");
            true
        }
        _ => !context.is_quoted(),
    };
    if escaped.is_empty() && !context.is_quoted() {
        note_zsh_difference(parser, start, "zsh drops a backslash at the very end");
    }
    push_quoted(parts, if removed { escaped } else { parser.slice(start, parser.position) });
}

fn parse_single_quotes(parser: &mut Parser, context: Context, parts: &mut Vec<Part>) {
    let start = parser.position;
    parser.position += 1;
    let length = parser.rest().find('\'').unwrap_or(parser.rest().len());
    let text = parser.slice(parser.position, parser.position + length);
    parser.position += length;
    if parser.raw_character().is_empty() {
        parser.unclosed(start, "'");
    }
    if context.quoting != Quoting::None && text.contains(['$', '`', '"', '}', '\\']) {
        note_zsh_difference(parser, start, "zsh takes these single quotes for text");
    }
    if context.quoting != Quoting::Loose {
        return push_quoted(parts, text);
    }
    push_quoted(parts, "'");
    let inside = Context { quoting: Quoting::Heredoc, operand: true };
    parts.extend(parser.deferred(text, start + 1, |inner| parse_expanding_text(inner, inside)));
    push_quoted(parts, "'");
    if text.contains('"') {
        // The double quote pairs with one outside when the word is expanded.
        parser.ambiguous(start, "mix of quotes");
    }
}

pub(super) fn parse_double_quotes(parser: &mut Parser, outer: Context, parts: &mut Vec<Part>) {
    let start = parser.position;
    parser.position += 1;
    let context = Context { quoting: Quoting::Double, operand: outer.quoting == Quoting::Loose };
    let mut inside = Vec::new();
    while parser.peek().is_some_and(|byte| byte != b'"') {
        parse_word_piece(parser, context, |_| false, &mut inside);
    }
    if !parser.eat("\"") {
        parser.unclosed(start, "\"");
    }
    if outer.operand && outer.quoting != Quoting::None {
        for part in &inside {
            if let Part::Quoted(text) = part {
                check_exposed_braces(parser, start, text);
            }
        }
    }
    push(parts, Part::Double(inside));
}

/// For text between quotes within quotes. Bash pairs them naively when it looks for braces, so that
/// `"${x:-"{a,b}"}"` is two words.
pub(super) fn check_exposed_braces(parser: &mut Parser, start: usize, text: &str) {
    let opened = text.match_indices('{').filter_map(|(at, _)| text.split_at_checked(at));
    let mut groups = opened.filter(|(before, _)| !before.ends_with('$'));
    if groups.next().is_some_and(|(_, group)| group.contains(',') || group.contains("..")) {
        parser.ambiguous(start, "braces between nested quotes");
    }
}

/// Reads all that is left as text in which only expansions are live.
pub(super) fn parse_expanding_text(parser: &mut Parser, context: Context) -> Vec<Part> {
    let mut parts = Vec::new();
    while parser.peek().is_some() {
        parse_word_piece(parser, context, |_| false, &mut parts);
    }
    read_heredocs(parser);
    parts
}

pub(super) fn push_bare(parts: &mut Vec<Part>, text: &str) {
    match parts.last_mut() {
        Some(Part::Bare(last)) => last.push_str(text),
        _ if text.is_empty() => {}
        _ => push(parts, Part::Bare(text.to_owned())),
    }
}

pub(super) fn push_quoted(parts: &mut Vec<Part>, text: &str) {
    match parts.last_mut() {
        Some(Part::Quoted(last)) => last.push_str(text),
        _ => push(parts, Part::Quoted(text.to_owned())),
    }
}

/// The text of a word that has no quotes and no expansions.
pub(super) fn bare_text(word: &Word) -> Option<&str> {
    match word.parts.as_slice() {
        [Part::Bare(text)] => Some(text),
        _ => None,
    }
}

/// Whether expanding the text of `parts` a second time could run something.
pub(super) fn has_quoted_code(parts: &[Part]) -> bool {
    parts.iter().any(|part| match part {
        Part::Bare(text) | Part::Quoted(text) => text.contains(['$', '`', '<', '>']),
        Part::Double(inner) => has_quoted_code(inner),
        Part::Parameter(parameter) => matches!(
            &parameter.operator,
            Some(Operator::Fallback { word, .. } | Operator::Replace { with: word, .. }) if has_quoted_code(&word.parts)
        ),
        Part::Bytes => true,
        Part::Command(_)
        | Part::MayFail
        | Part::Process { .. }
        | Part::Arithmetic(_)
        | Part::Array(_)
        | Part::Invalid(..) => false,
    })
}
