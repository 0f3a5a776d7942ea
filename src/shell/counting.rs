//! How bash 3.2 finds the end of `$(...)`: it pairs brackets and quotes, and knows nothing of heredocs or `case`.

use std::ops::Range;

use super::ansi_c;

/// Bash 3.2 looks for the end twice, by rules that differ a little.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    /// While it reads the line. Running out of text is a syntax error.
    Reading,
    /// While it expands the word. Running out of the word is a "bad substitution".
    Expanding,
}

#[derive(Default)]
pub(super) struct Counted {
    /// Where the closing bracket stands.
    pub end: Option<usize>,
    /// What reading replaces, even in a comment or a quoted heredoc: `$'...'`, the `$` of `$"` and continuations.
    pub rewritten: Vec<Range<usize>>,
}

/// Looks for the `close` that ends `text`, which starts after the opening bracket.
pub(super) fn count(text: &str, close: u8, pass: Pass, comments: bool) -> Counted {
    let mut counted = Counted::default();
    let mut closers = vec![close];
    let (mut at, mut previous, mut quoted) = (0, b' ', 0_usize);
    while let (Some(&byte), Some(&closer)) = (text.as_bytes().get(at), closers.last()) {
        let (start, dollar) = (at, previous == b'$');
        at += 1;
        let rest = text.get(at..).unwrap_or_default();
        let in_group = !matches!(closer, b'"' | b'`');
        let has_comments = closer == b')' && comments && (quoted == 0 || pass == Pass::Expanding);
        let starts_comment = has_comments && matches!(previous, b' ' | b'\t' | b'\n');
        previous = byte;
        match byte {
            b'\\' if rest.starts_with('\n') && pass == Pass::Reading => {
                at += 1;
                counted.rewritten.push(start..at);
                previous = start.checked_sub(1).and_then(|before| text.as_bytes().get(before)).map_or(b' ', |b| *b);
            }
            b'\\' => {
                at += 1;
                previous = rest.bytes().next().filter(u8::is_ascii_whitespace).unwrap_or(byte);
            }
            _ if byte == closer => {
                closers.pop();
                quoted -= usize::from(!in_group);
                counted.end = closers.is_empty().then_some(start);
            }
            _ if closer == b'`' => {}
            b'#' if starts_comment => at += rest.find('\n').unwrap_or(rest.len()),
            // Reading has turned this into plain quotes by the time that the word is expanded.
            b'\'' if in_group && dollar => {
                at += ansi_c::length(rest) + 1;
                counted.rewritten.push(start.saturating_sub(1)..at);
            }
            b'\'' if in_group => at += rest.find('\'').unwrap_or(rest.len()) + 1,
            b'"' | b'`' => {
                if dollar && byte == b'"' {
                    counted.rewritten.push(start.saturating_sub(1)..start);
                }
                closers.push(byte);
                quoted += 1;
            }
            b'(' if closer == b')' || (dollar && (!in_group || pass == Pass::Expanding)) => closers.push(b')'),
            b'{' if dollar && (!in_group || closer == b'}') => closers.push(b'}'),
            b'[' if closer == b']' || (dollar && !in_group && pass == Pass::Reading) => closers.push(b']'),
            _ => {}
        }
    }
    counted
}

/// The text as reading leaves it.
pub(super) fn rewrite(text: &str, rewritten: &[Range<usize>]) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for range in rewritten {
        let Some((before, old)) = text.get(done..range.start).zip(text.get(range.clone())) else { break };
        result.push_str(before);
        if let Some(inside) = old.strip_prefix("$'").and_then(|old| old.strip_suffix('\'')) {
            let decoded = String::from_utf8_lossy(&ansi_c::decode(inside).bytes).replace('\'', r"'\''");
            result.extend(["'", &decoded, "'"]);
        }
        done = range.end;
    }
    result + text.get(done..).unwrap_or_default()
}
