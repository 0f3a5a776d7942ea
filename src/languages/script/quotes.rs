//! The lexer's strings, regexes and heredocs, with their escapes and interpolations.

use super::Language::{JavaScript, Perl, Python, Ruby};
use super::lexer::{Lexer, Part, Token};
use super::value::HOME;
use crate::languages::cursor::{Cursor, closing_bracket, is_word};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Escapes {
    /// Backslashes stay.
    None,
    /// A backslash escapes only itself and punctuation that could end the string.
    Quotes,
    All,
}

#[derive(Clone, Copy)]
struct Style {
    escapes: Escapes,
    interpolates: bool,
}

const VERBATIM: Style = Style { escapes: Escapes::None, interpolates: false };
const SINGLE: Style = Style { escapes: Escapes::Quotes, interpolates: false };
const DOUBLE: Style = Style { escapes: Escapes::All, interpolates: true };

impl<'a> Lexer<'a> {
    /// A string that starts at the next letter. `prefix` is Python's, like `rb` or `f`.
    pub(super) fn string(&mut self, prefix: &str) -> Token<'a> {
        if self.language == Python {
            let quote = self.text.eat_any(&["'''", "\"\"\"", "'", "\"", "`"]).unwrap_or_default();
            let escapes = if prefix.contains(['r', 'R']) { Escapes::None } else { Escapes::All };
            let body = self.body(None, quote, quote.len() == 1);
            return Token::Text(self.parts_of(body, Style { escapes, interpolates: prefix.contains(['f', 'F']) }));
        }
        match (self.text.peek(), self.language) {
            (Some('`'), JavaScript) => Token::Text(self.quoted(DOUBLE)),
            (Some('`'), _) => Token::Command(self.quoted(DOUBLE)),
            (_, JavaScript) => {
                let quote = self.text.take(1);
                let body = self.body(None, quote, true);
                Token::Text(self.parts_of(body, Style { escapes: Escapes::All, interpolates: false }))
            }
            (Some('\''), _) => Token::Text(self.quoted(SINGLE)),
            _ => Token::Text(self.quoted(DOUBLE)),
        }
    }

    pub(super) fn regex(&mut self) -> Token<'a> {
        if self.language == JavaScript {
            self.text.bump();
            let mut in_class = false;
            while let Some(letter) = self.text.bump().filter(|&letter| letter != '\n' && (in_class || letter != '/')) {
                match letter {
                    '\\' => drop(self.text.bump()),
                    '[' | ']' => in_class = letter == '[',
                    _ => {}
                }
            }
        } else {
            self.quoted(DOUBLE);
        }
        self.text.take_while(is_word);
        Token::Other
    }

    /// Ruby's `%w[...]`, `%x(...)` and their kin.
    pub(super) fn percent_literal(&mut self) -> Option<Token<'a>> {
        let mut ahead = self.text;
        ahead.bump();
        let kind = ahead.eat_any(&["q", "Q", "w", "W", "i", "I", "x", "r", "s"]);
        ahead.peek().filter(|&letter| letter.is_ascii_punctuation() && letter != '=')?;
        self.text = ahead;
        Some(match kind {
            Some("q") => Token::Text(self.quoted(SINGLE)),
            Some("Q") | None => Token::Text(self.quoted(DOUBLE)),
            Some("w") => words(&self.quoted(SINGLE)),
            Some("W") => words(&self.quoted(DOUBLE)),
            Some("x") => Token::Command(self.quoted(DOUBLE)),
            Some(_) => {
                self.delimited();
                Token::Other
            }
        })
    }

    /// Perl's `q(...)`, `s/.../.../` and their kin, after the `name`.
    pub(super) fn quote_operator(&mut self, name: &str) -> Option<Token<'a>> {
        if !matches!(name, "q" | "qq" | "qw" | "qx" | "qr" | "m" | "s" | "tr" | "y") {
            return None;
        }
        let mut ahead = self.text;
        let spaced = !ahead.take_while(char::is_whitespace).is_empty();
        ahead.peek().filter(|&letter| {
            letter.is_ascii_punctuation() && !")]};".contains(letter) && !(spaced && "#,=".contains(letter))
        })?;
        if ahead.rest().starts_with("=>") {
            return None;
        }
        self.text = ahead;
        Some(match name {
            "q" => Token::Text(self.quoted(SINGLE)),
            "qq" => Token::Text(self.quoted(DOUBLE)),
            "qw" => words(&self.quoted(SINGLE)),
            "qx" => Token::Command(self.quoted(if ahead.peek() == Some('\'') { SINGLE } else { DOUBLE })),
            _ => self.pattern(matches!(name, "s" | "tr" | "y")),
        })
    }

    fn pattern(&mut self, replaces: bool) -> Token<'a> {
        let mut start = self.text;
        self.delimited();
        let replacement = match start.peek().and_then(closing_bracket) {
            _ if !replaces => "",
            Some(_) => {
                self.text.take_while(char::is_whitespace);
                self.delimited()
            }
            None => self.body(None, start.take(1), false),
        };
        if self.text.take_while(is_word).contains('e') {
            // The replacement of `s///e` is code.
            return Token::Group('{', self.nested(replacement, |lexer| lexer.group(None)));
        }
        Token::Other
    }

    pub(super) fn heredoc(&mut self) -> Option<Token<'a>> {
        let mut ahead = self.text;
        let indented = ahead.eat_any(&["<<~", "<<-", "<<"])? != "<<";
        let quote = ahead.eat_any(&["'", "\"", "`"]);
        let tag = ahead.take_while(is_word);
        // Without a mark, `a <<b` is a shift.
        let is_tag = tag.starts_with(|first: char| {
            first.is_ascii_uppercase() || (first.is_alphabetic() && (indented || quote.is_some()))
        });
        if !is_tag || quote.is_some_and(|quote| !ahead.eat(quote)) {
            return None;
        }
        self.text = ahead;
        let mut lines = self.after_heredocs.unwrap_or_else(|| {
            ahead.take_through("\n");
            ahead
        });
        let (mut start, mut length) = (lines, 0);
        while lines.peek().is_some() {
            let line = lines.take_through("\n").trim_end_matches('\r');
            if tag == if indented { line.trim_start() } else { line } {
                break;
            }
            length = start.rest().len() - lines.rest().len();
        }
        self.after_heredocs = Some(lines);
        let parts = self.parts_of(start.take(length), if quote == Some("'") { VERBATIM } else { DOUBLE });
        Some(if quote == Some("`") { Token::Command(parts) } else { Token::Text(parts) })
    }

    /// The text between the delimiter that comes next and its partner, as written.
    fn delimited(&mut self) -> &'a str {
        let opener = self.text.peek();
        let same = self.text.take(opener.map_or(0, char::len_utf8));
        match opener.and_then(closing_bracket) {
            Some(closer) => self.body(opener, closer, false),
            None => self.body(None, same, false),
        }
    }

    /// The text up to a `closer` that is neither escaped nor paired with an `opener`, as written.
    fn body(&mut self, opener: Option<char>, closer: &str, one_line: bool) -> &'a str {
        let mut start = self.text;
        let mut open = 0_usize;
        loop {
            let length = start.rest().len() - self.text.rest().len();
            if self.text.peek().is_none_or(|letter| one_line && letter == '\n') {
                return start.take(length);
            }
            if self.text.eat(closer) {
                let Some(outer) = open.checked_sub(1) else { return start.take(length) };
                open = outer;
            } else if self.text.eat("\\") {
                self.text.eat("\r");
                self.text.bump();
            } else {
                open += usize::from(self.text.bump() == opener);
            }
        }
    }

    /// The string between the delimiter that comes next and its partner.
    fn quoted(&mut self, style: Style) -> Vec<Part<'a>> {
        // In Ruby and JavaScript, the code in a string may hold the string's own quote.
        match self.text.peek() {
            Some(quote) if self.language != Perl && closing_bracket(quote).is_none() => {
                self.text.bump();
                self.parts(Some(quote), style)
            }
            _ => {
                let body = self.delimited();
                self.parts_of(body, style)
            }
        }
    }

    fn nested<T>(&mut self, code: &'a str, read: impl FnOnce(&mut Self) -> T) -> T {
        let mut lexer = Self::new(code, self.language, self.depth);
        let result = read(&mut lexer);
        self.too_deep |= lexer.too_deep;
        result
    }

    fn parts_of(&mut self, body: &'a str, style: Style) -> Vec<Part<'a>> {
        self.nested(body, |lexer| lexer.parts(None, style))
    }

    fn parts(&mut self, closer: Option<char>, style: Style) -> Vec<Part<'a>> {
        let (mut parts, mut plain) = (Vec::new(), String::new());
        loop {
            if style.interpolates
                && let Some(code) = self.interpolation()
            {
                parts.extend([Part::Plain(std::mem::take(&mut plain)), Part::Code(code)]);
                continue;
            }
            let Some(letter) = self.text.bump().filter(|&letter| Some(letter) != closer) else { break };
            let letter = match letter {
                '\\' => self.escape(style.escapes, closer),
                '{' | '}' if style.interpolates && self.language == Python && self.text.peek() == Some(letter) => {
                    self.text.bump()
                }
                _ => Some(letter),
            };
            plain.extend(letter.map(|letter| if letter == HOME { char::REPLACEMENT_CHARACTER } else { letter }));
        }
        parts.push(Part::Plain(plain));
        parts
    }

    /// What the backslash just passed stands for.
    fn escape(&mut self, escapes: Escapes, closer: Option<char>) -> Option<char> {
        let next = self.text.peek()?;
        match escapes {
            Escapes::Quotes if matches!(next, '\\' | '\'') || Some(next) == closer => return self.text.bump(),
            Escapes::None | Escapes::Quotes => return Some('\\'),
            Escapes::All => {}
        }
        if next.is_digit(8) {
            return self.text.code_point(8, 3);
        }
        if self.text.eat_any(&["x{", "u{"]).is_some() {
            return self.text.code_point(16, 6).filter(|_| self.text.eat("}"));
        }
        if self.language == Python && !"\\'\"ntrxu\n\r".contains(next) {
            return Some('\\');
        }
        self.text.eat("\r");
        match self.text.bump()? {
            'n' => Some('\n'),
            't' => Some('\t'),
            'r' => Some('\r'),
            'x' => self.text.code_point(16, 2),
            'u' => self.text.code_point(16, 4),
            '\n' => None,
            letter => Some(letter),
        }
    }

    fn interpolation(&mut self) -> Option<Vec<Token<'a>>> {
        match self.language {
            JavaScript => self.text.eat("${").then(|| self.group(Some('{'))),
            Ruby => self.text.eat("#{").then(|| self.group(Some('{'))),
            // A format like `{n:#x}` is no code, so the field is cut out first.
            Python => (self.text.peek() == Some('{') && !self.text.rest().starts_with("{{")).then(|| {
                let field = self.delimited();
                self.nested(field, |lexer| lexer.group(Some('(')))
            }),
            Perl => self.perl_variable(),
        }
    }

    fn perl_variable(&mut self) -> Option<Vec<Token<'a>>> {
        let (mut start, mut ahead): (Cursor, Cursor) = (self.text, self.text);
        ahead.eat_any(&["$", "@"])?;
        let word = ahead.take_while(is_word);
        if word.is_empty() && ahead.peek() != Some('{') {
            return None;
        }
        self.text = ahead;
        let mut code = vec![Token::Name(start.take(1 + word.len()))];
        if self.text.peek() == Some('{') {
            let key = self.delimited();
            code.push(Token::Group('{', self.nested(key, |lexer| lexer.group(None))));
        } else if self.text.rest().starts_with("->") || self.text.peek() == Some('[') {
            code.push(Token::Other);
        }
        Some(code)
    }
}

/// A list of the words in a string, as `%w[a b]` and `qw(a b)` make.
fn words<'a>(parts: &[Part]) -> Token<'a> {
    let [Part::Plain(text)] = parts else { return Token::Other };
    let items =
        text.split_whitespace().flat_map(|word| [Token::Text(vec![Part::Plain(word.into())]), Token::Operator(",")]);
    Token::Group('[', items.collect())
}
