//! Words and their quoting.

use super::cursor::is_delimiter;
use super::parser::{Parser, push};
use super::tree::{Operator, Part, Word};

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

impl Parser<'_> {
    pub fn word(&mut self) -> Word {
        self.word_in(Syntax::Command)
    }

    pub fn required_word(&mut self) -> Word {
        self.skip_blanks();
        if !self.at_word() {
            self.expected("a word");
        }
        self.word()
    }

    pub fn word_in(&mut self, syntax: Syntax) -> Word {
        let start = self.position;
        let mut parts = Vec::new();
        self.extend_word(syntax, &mut parts);
        self.check_subscripted_descriptor(start);
        self.check_zsh_word(start, &parts);
        self.check_bash3_word(start, &parts);
        Word { parts, span: self.span_from(start) }
    }

    pub fn extend_word(&mut self, syntax: Syntax, parts: &mut Vec<Part>) {
        while let Some(byte) = self.peek() {
            match byte {
                b'(' if syntax == Syntax::Regex => self.group(b'(', b')', parts),
                b'|' if syntax == Syntax::Regex => push_bare(parts, self.raw_character()),
                b'(' if self.at_extglob(syntax, parts) => {
                    let start = self.position;
                    self.group(b'(', b')', parts);
                    if syntax == Syntax::Command {
                        self.differs_in_zsh(start, "zsh reads these parentheses as another kind of pattern");
                    }
                }
                _ if is_delimiter(byte) && !self.at_process_substitution() => break,
                _ => self.piece(Context::WORD, is_delimiter, parts),
            }
        }
    }

    /// Unless extglob is on, `a+() { :; }` defines a function.
    fn at_extglob(&self, syntax: Syntax, parts: &[Part]) -> bool {
        matches!(parts.last(), Some(Part::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!']))
            && (syntax != Syntax::Command || !self.at_empty_parentheses())
    }

    /// Unquoted text from `open` to the matching `close`, in which blanks and operators are text.
    pub fn group(&mut self, open: u8, close: u8, parts: &mut Vec<Part>) {
        let start = self.position;
        push_bare(parts, self.raw_character());
        self.balanced(Context::WORD, open, close, parts);
        push_bare(parts, self.raw_character());
        let text = self.slice(start, self.position);
        if text.contains("<<") && text.contains("$(") {
            self.ambiguous(start, "heredoc inside a pattern");
        }
    }

    /// Reads one quotation, one expansion, or plain text up to a byte that `stops`.
    pub fn piece(&mut self, context: Context, stops: impl Fn(u8) -> bool, parts: &mut Vec<Part>) {
        let (start, known) = (self.position, parts.len());
        let quotes_pair = !matches!(context.quoting, Quoting::Double | Quoting::Heredoc);
        match self.peek() {
            None => {}
            Some(b'\\') => self.escape(context, parts),
            Some(b'$') => self.dollar(context, parts),
            Some(b'`') => self.backticks(context, parts),
            Some(b'\'') if quotes_pair => self.single_quotes(context, parts),
            Some(b'"') if quotes_pair => self.double_quotes(context, parts),
            Some(b'<' | b'>') if quotes_pair && self.at_process_substitution() && !context.is_quoted() => {
                self.process_substitution(context, parts);
                if context.operand {
                    self.differs_in_zsh(start, "zsh may read this process substitution as text");
                }
            }
            Some(_) if context.is_quoted() => push_quoted(parts, self.raw_run(|byte| is_quoting(byte) || stops(byte))),
            Some(_) => push_bare(parts, self.raw_run(|byte| is_quoting(byte) || stops(byte))),
        }
        if let Some(part) = parts.get(known) {
            self.check_posix_part(start, part);
            self.grow();
        }
    }

    fn escape(&mut self, context: Context, parts: &mut Vec<Part>) {
        let start = self.position;
        self.position += 1;
        let escaped = self.raw_character();
        let removed = match escaped {
            "" => false,
            "$" | "`" | "\\" => true,
            "\"" => context.quoting != Quoting::Heredoc,
            "}" if context.operand => true,
            _ if context.operand && context.quoting == Quoting::Double => {
                self.differs_in_zsh(start, "zsh keeps this backslash");
                true
            }
            _ => !context.is_quoted(),
        };
        if escaped.is_empty() && !context.is_quoted() {
            self.differs_in_zsh(start, "zsh drops a backslash at the very end");
        }
        push_quoted(parts, if removed { escaped } else { self.slice(start, self.position) });
    }

    fn single_quotes(&mut self, context: Context, parts: &mut Vec<Part>) {
        let start = self.position;
        self.position += 1;
        let length = self.rest().find('\'').unwrap_or(self.rest().len());
        let text = self.slice(self.position, self.position + length);
        self.position += length;
        if self.raw_character().is_empty() {
            self.unclosed(start, "'");
        }
        if context.quoting != Quoting::None && text.contains(['$', '`', '"', '}', '\\']) {
            self.differs_in_zsh(start, "zsh takes these single quotes for text");
        }
        if context.quoting != Quoting::Loose {
            return push_quoted(parts, text);
        }
        push_quoted(parts, "'");
        let inside = Context { quoting: Quoting::Heredoc, operand: true };
        parts.extend(self.deferred(text, start + 1, |inner| inner.expanding_text(inside)));
        push_quoted(parts, "'");
        if text.contains('"') {
            // The double quote pairs with one outside when the word is expanded.
            self.ambiguous(start, "mix of quotes");
        }
    }

    pub fn double_quotes(&mut self, outer: Context, parts: &mut Vec<Part>) {
        let start = self.position;
        self.position += 1;
        let context = Context { quoting: Quoting::Double, operand: outer.quoting == Quoting::Loose };
        let mut inside = Vec::new();
        while self.peek().is_some_and(|byte| byte != b'"') {
            self.piece(context, |_| false, &mut inside);
        }
        if !self.eat("\"") {
            self.unclosed(start, "\"");
        }
        if outer.operand && outer.quoting != Quoting::None {
            for part in &inside {
                if let Part::Quoted(text) = part {
                    self.check_exposed_braces(start, text);
                }
            }
        }
        push(parts, Part::Double(inside));
    }

    /// For text between quotes within quotes. Bash pairs them naively when it looks for braces, so that
    /// `"${x:-"{a,b}"}"` is two words.
    pub fn check_exposed_braces(&mut self, start: usize, text: &str) {
        let opened = text.match_indices('{').filter_map(|(at, _)| text.split_at_checked(at));
        let mut groups = opened.filter(|(before, _)| !before.ends_with('$'));
        if groups.next().is_some_and(|(_, group)| group.contains(',') || group.contains("..")) {
            self.ambiguous(start, "braces between nested quotes");
        }
    }

    /// Reads all that is left as text in which only expansions are live.
    pub fn expanding_text(&mut self, context: Context) -> Vec<Part> {
        let mut parts = Vec::new();
        while self.peek().is_some() {
            self.piece(context, |_| false, &mut parts);
        }
        self.read_heredocs();
        parts
    }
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
