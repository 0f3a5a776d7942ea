//! The parser's position, its limits, and what lies between tokens.

use super::MAX_DEPTH;
use super::tree::{Kind, Node, SyntaxError};
use crate::languages::cursor::Cursor;
use crate::model::Span;

pub struct Parser<'a> {
    pub cursor: Cursor<'a>,
    pub error: Option<SyntaxError>,
    /// What attributes are given, since `[ValidateScript({ ... })]` runs its block.
    pub attribute_arguments: Vec<Node>,
    length: usize,
    depth: usize,
}

/// PowerShell takes typographic dashes and quotes for the plain ones.
pub fn is_dash(letter: char) -> bool {
    matches!(letter, '-' | '\u{2013}'..='\u{2015}')
}

pub fn is_single_quote(letter: char) -> bool {
    matches!(letter, '\'' | '\u{2018}'..='\u{201b}')
}

pub fn is_double_quote(letter: char) -> bool {
    matches!(letter, '"' | '\u{201c}'..='\u{201e}')
}

pub fn is_quote(letter: char) -> bool {
    is_single_quote(letter) || is_double_quote(letter)
}

pub fn is_newline(letter: char) -> bool {
    matches!(letter, '\n' | '\r')
}

/// Whether an unquoted word ends here. `>` and `#` do not end one.
pub fn ends_word(letter: char) -> bool {
    letter.is_whitespace() || "&(),;{|}\0".contains(letter)
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { cursor: Cursor::new(text), error: None, attribute_arguments: Vec::new(), length: text.len(), depth: 0 }
    }

    pub fn at(&self) -> usize {
        self.length - self.cursor.rest().len()
    }

    pub fn node(&self, start: usize, kind: Kind) -> Node {
        Node { kind, span: Span { start, end: self.at() } }
    }

    pub fn sees(&self, text: &str) -> bool {
        self.cursor.rest().starts_with(text)
    }

    pub fn second(&self) -> Option<char> {
        self.cursor.rest().chars().nth(1)
    }

    pub fn fail(&mut self, what: &str) {
        let span = Span { start: self.at(), end: self.at() + self.cursor.peek().map_or(0, char::len_utf8) };
        self.error.get_or_insert_with(|| SyntaxError {
            span,
            message: format!("PowerShell syntax: {what}"),
            limit: false,
        });
    }

    /// Reports a limit, and reads no further.
    pub fn stop(&mut self, why: &str) {
        self.error =
            Some(SyntaxError { span: Span { start: self.at(), end: self.length }, message: why.into(), limit: true });
        self.cursor = Cursor::new("");
    }

    /// Counts one more level. Past the limit the text ends, so every caller returns.
    pub fn deepen(&mut self) {
        self.depth += 1;
        if self.depth > MAX_DEPTH && self.cursor.peek().is_some() {
            self.stop("the PowerShell code is nested too deeply");
        }
    }

    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.depth;
        self.deepen();
        let result = inner(self);
        self.depth = outer;
        result
    }

    /// Skips spaces, comments and escaped newlines.
    pub fn skip_blanks(&mut self) {
        loop {
            self.cursor.take_while(|letter| letter.is_whitespace() && !is_newline(letter));
            if self.cursor.eat("<#") {
                self.cursor.take_through("#>");
            } else if self.sees("#") {
                self.cursor.take_while(|letter| !is_newline(letter));
            } else if self.sees("`") && self.second().is_some_and(char::is_whitespace) {
                self.cursor.bump();
                if !self.cursor.eat("\r\n") {
                    self.cursor.bump();
                }
            } else {
                return;
            }
        }
    }

    /// The same, and newlines too.
    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while !self.cursor.take_while(is_newline).is_empty() {
            self.skip_blanks();
        }
    }

    /// Moves on only if `read` finds something.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.cursor;
        let found = read(self);
        if found.is_none() {
            self.cursor = before;
        }
        found
    }

    /// Takes `text` if it comes next, on this line or a later one.
    pub fn eat_ahead(&mut self, text: &str) -> bool {
        let found = self.attempt(|parser| {
            parser.skip_lines();
            parser.cursor.eat(text).then_some(())
        });
        found.is_some()
    }

    pub fn expect(&mut self, text: &str) -> bool {
        let found = self.eat_ahead(text);
        if !found {
            self.fail(&format!("`{text}` is missing"));
        }
        found
    }

    /// The next word on this line or a later one, if it is all letters.
    pub fn word(&mut self) -> Option<&'a str> {
        self.skip_lines();
        let word = self.cursor.take_while(|letter| letter.is_ascii_alphabetic());
        let ends = |next| ends_word(next) || (next == '[' && word.eq_ignore_ascii_case("catch"));
        self.cursor.peek().is_none_or(ends).then_some(word)
    }

    /// Takes the next word if it is one of `keywords`, in any letter case.
    pub fn keyword(&mut self, keywords: &[&str]) -> bool {
        let is_wanted = |word: &&str| keywords.iter().any(|keyword| word.eq_ignore_ascii_case(keyword));
        self.attempt(|parser| parser.word().filter(is_wanted)).is_some()
    }

    pub fn at_statement_end(&mut self) -> bool {
        self.skip_blanks();
        self.cursor.peek().is_none_or(|letter| is_newline(letter) || ";)}".contains(letter))
    }

    /// Entries up to `close`, or to the end of the text, with newlines or `separator` between them.
    pub fn sequence<T>(
        &mut self,
        separator: &str,
        close: Option<&str>,
        mut entry: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        let mut entries = Vec::new();
        loop {
            while self.eat_ahead(separator) {}
            self.skip_lines();
            if self.cursor.peek().is_none() || close.is_some_and(|close| self.sees(close)) {
                close.map(|close| self.expect(close));
                return entries;
            }
            let start = self.at();
            let next = self.nested(&mut entry);
            if self.at() == start {
                self.fail("this character is out of place");
                self.cursor.bump();
            } else {
                entries.push(next);
            }
        }
    }
}
