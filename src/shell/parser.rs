//! The parser's state: errors, limits, and the reading of text within text.

use super::heredoc::Pending;
use super::tree::{Bash3, Part, SyntaxError, Word};
use crate::model::Span;

/// How deep commands and expansions may nest. Code that walks the tree can recurse without a check of its own.
pub const MAX_DEPTH: usize = 64;
/// How many commands and parts of words a tree may have, which bounds its memory.
pub const MAX_NODES: usize = 250_000;
/// How many times over the text may be read again, as `((a) )`, backticks and heredocs require.
const MAX_REREADS: usize = 4;
/// Bytes that any text may have read again, however short it is.
const FREE_REREAD_BYTES: usize = 32 * 1024;

#[derive(Default)]
pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub position: usize,
    /// The outermost text, to which spans refer, and where `text` starts in it.
    source: &'a str,
    offset: usize,
    pub depth: usize,
    nodes: usize,
    reread_budget: usize,
    /// While set, the text seems to have ended, so every open construct closes with what it has.
    pub broken: bool,
    pub error: Option<SyntaxError>,
    pub zsh_differs: Option<(Span, &'static str)>,
    pub bash_only: Option<Span>,
    pub bash3: Bash3,
    /// Substitutions end where bash 3.2 ends them.
    pub as_bash3: bool,
    /// This text is parsed only when a word of the outer text is expanded.
    pub is_deferred: bool,
    /// Heredocs whose bodies start after the next newline.
    pub heredocs: Vec<Pending>,
    pub in_substitution: bool,
    /// Whether the innermost substitution, or else the program, has had a heredoc.
    pub after_heredoc: bool,
}

/// A place to which the parser can return.
pub(super) struct Checkpoint {
    position: usize,
    heredocs: usize,
    zsh_differs: Option<(Span, &'static str)>,
    bash3: Bash3,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        let reread_budget = text.len().saturating_mul(MAX_REREADS).saturating_add(FREE_REREAD_BYTES);
        let mut parser = Self { text, source: text, reread_budget, ..Self::default() };
        // A NUL ends the text or is dropped, depending on how bash gets it. Byte 1 is bash's own mark for quoting.
        for (character, message) in [('\0', "a NUL byte"), ('\x01', "a Control-A byte")] {
            if let Some(at) = text.find(character) {
                parser.report(parser.span(at, at + 1), message, false);
            }
        }
        parser
    }

    /// Always on character boundaries of the source, even where unescaping has shifted the text.
    pub fn span(&self, start: usize, end: usize) -> Span {
        let place = |at| self.source.floor_char_boundary(self.offset + at);
        Span { start: place(start), end: place(end) }
    }

    pub fn span_from(&self, start: usize) -> Span {
        self.span(start, self.position)
    }

    pub fn source_of(&self, word: &Word) -> &'a str {
        self.source.get(word.span.start..word.span.end).unwrap_or_default()
    }

    /// Keeps the first error only.
    pub fn report(&mut self, span: Span, message: impl Into<String>, limit: bool) {
        if self.error.is_none() {
            self.error = Some(SyntaxError { span, message: message.into(), limit });
        }
    }

    /// Reports an error and gives up on the line.
    pub fn fail(&mut self, start: usize, message: impl Into<String>) {
        self.report(self.span_from(start), message, false);
        self.broken = true;
    }

    /// Reports text that bash may read otherwise than the tree says, and carries on.
    pub fn ambiguous(&mut self, start: usize, what: &str) {
        self.report(self.span_from(start), format!("ambiguous {what}"), false);
    }

    pub fn unclosed(&mut self, start: usize, opener: &str) {
        self.fail(start, format!("unclosed `{opener}`"));
    }

    /// Fails at the next token, which is not the `wanted` one.
    pub fn expected(&mut self, wanted: &str) {
        if self.error.is_none() {
            let token = self.next_token();
            let found = match token {
                "" => "the end".to_owned(),
                "\n" => "a new line".to_owned(),
                _ => format!("`{}`", token.replace(char::is_control, "\u{fffd}")),
            };
            let span = self.span(self.position, self.position + token.len());
            self.report(span, format!("expected {wanted}, found {found}"), false);
        }
        self.broken = true;
    }

    /// Runs `read` one level deeper, unless that is too deep.
    pub fn nested<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH {
            self.report_limit(&format!("nested more than {MAX_DEPTH} deep"));
            return T::default();
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Counts a node of the tree.
    pub fn count_node(&mut self) {
        self.nodes += 1;
        if self.is_full() {
            self.report_limit("too many commands and words to parse");
        }
    }

    pub fn is_full(&self) -> bool {
        self.nodes > MAX_NODES
    }

    fn report_limit(&mut self, message: &str) {
        self.report(self.span(self.position, self.position + 1), message, true);
        self.broken = true;
    }

    /// Pays for reading `bytes` again. Without this, nested `$((` would take exponential time.
    pub fn reread(&mut self, bytes: usize) -> bool {
        let affordable = bytes <= self.reread_budget;
        self.reread_budget = self.reread_budget.saturating_sub(bytes);
        if !affordable {
            self.report_limit("too many nested brackets, backticks or heredocs to parse");
        }
        affordable
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            position: self.position,
            heredocs: self.heredocs.len(),
            zsh_differs: self.zsh_differs,
            bash3: self.bash3,
        }
    }

    /// Goes back to read the text another way. Refuses after a failure or past the limit.
    /// An error met on the way stays, since it may have misled the choice between the readings.
    pub fn rewind(&mut self, checkpoint: &Checkpoint) -> bool {
        if self.broken || !self.reread(self.position.saturating_sub(checkpoint.position)) {
            return false;
        }
        self.position = checkpoint.position;
        self.heredocs.truncate(checkpoint.heredocs);
        self.zsh_differs = checkpoint.zsh_differs;
        self.bash3 = checkpoint.bash3;
        true
    }

    /// Reads `text`, found at `start`, which bash parses only on expanding it. An error there is a `Part::Invalid`.
    pub fn deferred(&mut self, text: &str, start: usize, read: impl FnOnce(&mut Parser) -> Vec<Part>) -> Vec<Part> {
        if !self.reread(text.len()) {
            return Vec::new();
        }
        let mut inner =
            Parser { text, source: self.source, offset: self.offset + start, is_deferred: true, ..Parser::default() };
        (inner.depth, inner.nodes, inner.reread_budget) = (self.depth, self.nodes, self.reread_budget);
        (inner.bash3, inner.as_bash3) = (self.bash3, self.as_bash3);
        let parts = inner.nested(read);
        self.bash3 = inner.bash3;
        (self.reread_budget, self.nodes) = (inner.reread_budget, inner.nodes);
        self.bash_only = self.bash_only.or(inner.bash_only);
        self.zsh_differs = self.zsh_differs.or(inner.zsh_differs);
        match inner.error {
            None => parts,
            Some(error) if error.limit => {
                self.error.get_or_insert(error);
                parts
            }
            Some(error) => vec![Part::Invalid(error, parts)],
        }
    }
}

/// Most lists of the tree hold one thing, for which `Vec` would reserve room for four.
pub(super) fn push<T>(list: &mut Vec<T>, item: T) {
    if list.capacity() == 0 {
        list.reserve_exact(1);
    }
    list.push(item);
}
