//! Heredocs: the delimiter, and the body that starts after the next newline.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::mem;
use std::rc::Rc;

use super::cursor::continues_name;
use super::parser::Parser;
use super::tree::{Part, Word};
use super::word::{Context, parse_expanding_text, parse_required_word};
use super::zsh::note_zsh_difference;

/// A heredoc whose body is still to come.
pub(super) struct Pending {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    /// The depth of its command, which may be greater than that of the newline.
    depth: usize,
    body: Rc<OnceCell<Word>>,
}

/// Reads what follows `<<`.
pub(super) fn parse_heredoc(parser: &mut Parser) -> Rc<OnceCell<Word>> {
    parser.after_heredoc = true;
    let strips_tabs = parser.eat("-");
    parser.skip_blanks();
    let start = parser.position;
    let word = parse_required_word(parser);
    let body = Rc::new(OnceCell::new());
    if word.parts.is_empty() {
        body.get_or_init(|| Word { parts: vec![Part::Quoted(String::new())], span: word.span });
        return body;
    }
    let (delimiter, expands) = parse_delimiter(parser, start, &word);
    parser.heredocs.push(Pending { delimiter, expands, strips_tabs, depth: parser.depth, body: Rc::clone(&body) });
    body
}

/// The line that ends the body, and whether the body expands.
fn parse_delimiter(parser: &mut Parser, start: usize, word: &Word) -> (String, bool) {
    let written = parser.slice(start, parser.position);
    let mut text = String::new();
    // Bash uses bytes 1 and 127 as marks of its own.
    if literal_text(&word.parts, &mut text) && !text.contains(['\n', '\x01', '\x7f', '(']) {
        return (text, word.parts.iter().all(|part| matches!(part, Part::Bare(_))));
    }
    if let [Part::Quoted(text)] = word.parts.as_slice()
        && !text.contains(char::is_control)
    {
        return (text.clone(), false);
    }
    // An expansion here is not expanded, but bash respells it and treats quotes within it unevenly.
    if !written.bytes().all(|byte| continues_name(byte) || b"$(){}".contains(&byte)) {
        parser.ambiguous(start, "heredoc delimiter");
    }
    (written.to_owned(), true)
}

/// Reads the bodies of all pending heredocs. The end of the text ends a body too.
pub(super) fn read_heredocs(parser: &mut Parser) {
    let mut pending = mem::take(&mut parser.heredocs).into_iter().peekable();
    while let Some(heredoc) = pending.next() {
        let start = parser.position;
        let (text, end) = read_heredoc_text(parser, &heredoc, pending.peek().is_some());
        let part = if !heredoc.expands {
            Part::Quoted(text)
        } else if text.contains(['$', '`', '\\']) {
            let depth = mem::replace(&mut parser.depth, heredoc.depth);
            let parts = parser.deferred(&text, start, |inner| parse_expanding_text(inner, Context::HEREDOC));
            parser.depth = depth;
            Part::Double(parts)
        } else {
            Part::Double(vec![Part::Quoted(text)])
        };
        heredoc.body.get_or_init(|| Word { parts: vec![part], span: parser.span(start, end) });
    }
}

/// The body and the place where it ends.
fn read_heredoc_text(parser: &mut Parser, heredoc: &Pending, more_follow: bool) -> (String, usize) {
    let mut text = String::new();
    while !parser.rest().is_empty() {
        let start = parser.position;
        let whole = read_heredoc_line(parser, heredoc.expands);
        let joined = matches!(whole, Cow::Owned(_));
        let line = if heredoc.strips_tabs { whole.trim_start_matches('\t') } else { &whole };
        if line == heredoc.delimiter || whole == heredoc.delimiter {
            if joined {
                note_zsh_difference(parser, start, "zsh may not end a heredoc at a continued line");
            }
            return (text, start);
        }
        // In a substitution, `EOF)` ends the body, and what follows the delimiter is code.
        if parser.in_substitution
            && let Some(code) = line.strip_prefix(&heredoc.delimiter)
            && code.contains(')')
        {
            note_zsh_difference(parser, start, "zsh does not end a heredoc at this line");
            if joined || more_follow || !code.trim_start().starts_with(')') {
                parser.ambiguous(start, "end of a heredoc");
            }
            if !joined && !more_follow {
                parser.position = start + whole.len() - code.len();
            }
            return (text, start);
        }
        text.push_str(line);
        text.push('\n');
    }
    (text, parser.position)
}

/// Takes a line without its newline. It is owned only if it was joined with the next.
fn read_heredoc_line<'a>(parser: &mut Parser<'a>, joins: bool) -> Cow<'a, str> {
    let mut joined: Option<String> = None;
    loop {
        let start = parser.position;
        parser.skip_raw_line();
        let line = parser.slice(start, parser.position);
        let has_newline = !parser.raw_character().is_empty();
        let escapes_newline = line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
        if !(joins && has_newline && escapes_newline) {
            return joined.map_or(Cow::Borrowed(line), |earlier| Cow::Owned(earlier + line));
        }
        joined.get_or_insert_default().push_str(line.strip_suffix('\\').unwrap_or(line));
    }
}

/// Appends the text of `parts`, and says whether they are nothing but text.
fn literal_text(parts: &[Part], text: &mut String) -> bool {
    parts.iter().all(|part| match part {
        Part::Bare(piece) | Part::Quoted(piece) => {
            text.push_str(piece);
            true
        }
        Part::Double(inner) => literal_text(inner, text),
        _ => false,
    })
}
