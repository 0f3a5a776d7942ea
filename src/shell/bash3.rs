//! Syntax that bash 3.2, which is /bin/bash and /bin/sh on macOS, would run differently or reject.

use super::counting::{Pass, count, rewrite};
use super::cursor::is_delimiter;
use super::parser::Parser;
use super::tree::{List, Part};
use super::word::{Context, Quoting};

const ENDS_ELSEWHERE: &str = "bash 3.2, as on macOS, ends this substitution at another `)`";

impl Parser<'_> {
    pub fn differs_in_bash3(&mut self, start: usize, reason: &'static str) {
        if self.bash3.differs.is_none() && !self.bash3.stopped {
            self.bash3.differs = Some((self.span_from(start), reason));
        }
    }

    /// A syntax error ends the program, which is harmless. In a substitution it only changes the output.
    pub fn rejected_by_bash3(&mut self, start: usize) {
        self.bash3.rejects = true;
        if self.in_substitution || self.is_deferred {
            self.differs_in_bash3(start, "bash 3.2, as on macOS, rejects this and goes on without its output");
        }
    }

    /// After `$(...)` or `<(...)`, whose text starts at `inside`. True if bash 3.2 would fail to expand it.
    pub fn check_bash3_substitution(&mut self, start: usize, inside: usize, context: Context) -> bool {
        let text = self.slice(inside, self.position);
        if self.broken || self.bash3.stopped || self.as_bash3 || is_plain(text) || !self.reread(text.len() / 4) {
            return false;
        }
        let last = Some(text.len().saturating_sub(1));
        if context.quoting != Quoting::Heredoc {
            let read = count(text, b')', Pass::Reading, context == Context::WORD);
            // `${a:-$(b })}` ends at the first brace.
            if read.end != last || (context.operand && count(text, b'}', Pass::Reading, false).end.is_some()) {
                self.ends_elsewhere(start, inside, context);
                return false;
            }
            let verbatim = [text.find("<<"), comment_start(text)].into_iter().flatten().min();
            if read.rewritten.last().zip(verbatim).is_some_and(|(last, verbatim)| last.start > verbatim) {
                self.bash3.misreads = true;
                self.differs_in_bash3(start, "bash 3.2, as on macOS, joins lines and decodes `$'...'` in here");
            }
        }
        let expanded = count(text, b')', Pass::Expanding, self.slice(start, inside).starts_with('$')).end;
        let fails = expanded.is_none() && self.ends_word(context);
        if expanded != last && !fails {
            self.bash3.misreads = true;
            self.differs_in_bash3(start, ENDS_ELSEWHERE);
        }
        fails
    }

    fn ends_elsewhere(&mut self, start: usize, inside: usize, context: Context) {
        let rest = self.slice(inside, self.text.len());
        let outermost = !(self.in_substitution || self.is_deferred || context.operand || self.bash3.misreads);
        // A lone apostrophe in a commit message: the text runs out, and nothing from this line on is run.
        if outermost && count(rest, b')', Pass::Reading, context == Context::WORD).end.is_none() {
            (self.bash3.rejects, self.bash3.stopped) = (true, true);
        } else {
            self.bash3.misreads = true;
            self.differs_in_bash3(start, ENDS_ELSEWHERE);
        }
    }

    fn ends_word(&self, context: Context) -> bool {
        let mut ahead = self.ahead();
        let closed = context == Context::WORD || (context.quoting == Quoting::Double && ahead.next() == Some(b'"'));
        closed && !context.operand && ahead.next().is_none_or(|byte| is_delimiter(byte) && !b"<>(".contains(&byte))
    }

    /// Reads from `(` to the `)` at which bash 3.2 stops, and then the code between them.
    pub fn bash3_substitution(&mut self, start: usize, context: Context) -> List {
        self.advance(1);
        let (inside, rest) = (self.position, self.rest());
        let read = count(rest, b')', Pass::Reading, context == Context::WORD);
        let limit = if context.quoting == Quoting::Heredoc { Some(rest.len()) } else { read.end };
        let Some(text) = limit.and_then(|limit| rest.get(..limit)).filter(|text| self.reread(text.len())) else {
            self.unclosed(start, "$(");
            return List::new();
        };
        let end = count(text, b')', Pass::Expanding, true).end.unwrap_or(text.len());
        let code = rewrite(self.slice(inside, inside + end), &read.rewritten);
        self.position += end;
        self.advance(1);
        let mut list = List::new();
        self.deferred(&code, inside, |inner| {
            list = inner.program();
            Vec::new()
        });
        list
    }

    /// After a word. Bash 3.2 leaves `{1..9..2}` as it is, and drops the zeros of `{01..10}`.
    pub fn check_bash3_word(&mut self, start: usize, parts: &[Part]) {
        let is_padded = |end: &str| end.trim_start_matches('-').strip_prefix('0').is_some_and(|more| !more.is_empty());
        let is_newer = |range: &str| {
            let is_sequence = range.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".+-".contains(&byte));
            let ends = range.split("..");
            is_sequence && range.contains("..") && (ends.clone().count() == 3 || ends.clone().any(is_padded))
        };
        let has_newer = |text: &str| {
            text.split('{').skip(1).filter_map(|rest| rest.split_once('}')).any(|(range, _)| is_newer(range))
        };
        if parts.iter().any(|part| matches!(part, Part::Bare(text) if has_newer(text))) {
            self.differs_in_bash3(start, "bash 3.2, as on macOS, has no steps or leading zeros in a range");
        }
    }
}

/// Text in which nothing can upset the count.
fn is_plain(text: &str) -> bool {
    text.strip_suffix(')').is_some_and(|inside| !inside.contains([')', '(', '#', '\n', '}', '`', '\'', '"']))
}

fn comment_start(text: &str) -> Option<usize> {
    let starts_word = |at: &usize| text.get(..*at).and_then(|before| before.bytes().last()).is_none_or(is_delimiter);
    text.match_indices('#').map(|(at, _)| at).find(starts_word)
}
