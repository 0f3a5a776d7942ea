//! SQL text to statements and client commands, by the quoting rules of one database.

use crate::languages::cursor::{Cursor, is_word};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Postgres,
    MySql,
    Sqlite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A keyword, a name or a number.
    Word(&'a str),
    /// A string, as written between its quotes.
    Text(&'a str),
    QuotedName(&'a str),
    Mark(char),
}

impl Token<'_> {
    /// Whether it is one of these keywords, which are separated by spaces.
    pub(super) fn is(&self, keywords: &str) -> bool {
        matches!(self, Self::Word(word) if keywords.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word)))
    }
}

pub(super) enum Item<'a> {
    Statement(Vec<Token<'a>>),
    /// A command for the client itself, like `\o` or `.shell`, and the text after it.
    Client(&'a str, &'a str),
}

pub(super) fn items(code: &str, dialect: Dialect) -> Vec<Item<'_>> {
    let mut lexer = Lexer { text: Cursor::new(code), dialect, delimiter: ";", tokens: Vec::new(), items: Vec::new() };
    while let Some(letter) = lexer.text.peek() {
        lexer.step(letter);
    }
    lexer.end_statement();
    lexer.items
}

/// The longest delimiter or dollar-quote tag that is looked for.
const MAX_MARKER_BYTES: usize = 64;

struct Lexer<'a> {
    text: Cursor<'a>,
    dialect: Dialect,
    delimiter: &'a str,
    tokens: Vec<Token<'a>>,
    items: Vec<Item<'a>>,
}

impl<'a> Lexer<'a> {
    fn end_statement(&mut self) {
        if !self.tokens.is_empty() {
            self.items.push(Item::Statement(std::mem::take(&mut self.tokens)));
        }
    }

    fn step(&mut self, letter: char) {
        if self.text.eat(self.delimiter) || self.text.eat(";") {
            return self.end_statement();
        }
        if self.comment() || self.client_command(letter) {
            return;
        }
        let token = match letter {
            '\'' => Token::Text(self.quoted('\'')),
            '"' => Token::QuotedName(self.quoted('"')),
            '`' if self.dialect != Dialect::Postgres => Token::QuotedName(self.quoted('`')),
            '[' if self.dialect == Dialect::Sqlite => Token::QuotedName(self.text.take_through("]")),
            '$' if let Some(body) = self.dollar_quoted() => Token::Text(body),
            _ if is_word(letter) || letter.is_alphabetic() => {
                let joins_dollar = self.dialect == Dialect::Postgres;
                let word =
                    self.text.take_while(|next| is_word(next) || next.is_alphabetic() || (joins_dollar && next == '$'));
                if word.eq_ignore_ascii_case("e") && self.dialect == Dialect::Postgres && self.text.peek() == Some('\'')
                {
                    Token::Text(self.quoted_with('\'', true))
                } else {
                    Token::Word(word)
                }
            }
            _ => {
                self.text.bump();
                if letter.is_whitespace() {
                    return;
                }
                Token::Mark(letter)
            }
        };
        self.tokens.push(token);
    }

    fn comment(&mut self) -> bool {
        let mysql = self.dialect == Dialect::MySql;
        // To MySQL, `1--1` is arithmetic. Its client drops any line that starts with the dashes.
        let dashes = self.text.rest().strip_prefix("--");
        if dashes.is_some_and(|rest| !mysql || self.tokens.is_empty() || rest.starts_with(char::is_whitespace))
            || (mysql && self.text.peek() == Some('#'))
        {
            let postgres = self.dialect == Dialect::Postgres;
            self.text.take_while(|letter| letter != '\n' && !(postgres && letter == '\r'));
        } else if mysql && self.text.eat_any(&["/*!", "/*M!", "*/"]).is_some() {
            // MySQL runs what such a comment holds.
            self.text.take_while(|letter| letter.is_ascii_digit());
        } else if self.text.eat("/*") {
            let mut depth = 1_usize;
            while depth > 0 {
                if self.text.eat("*/") {
                    depth -= 1;
                } else if self.dialect == Dialect::Postgres && self.text.eat("/*") {
                    depth += 1;
                } else if self.text.bump().is_none() {
                    break;
                }
            }
        } else {
            return false;
        }
        true
    }

    fn client_command(&mut self, letter: char) -> bool {
        let mut ahead = self.text;
        let (name, owner) = match letter {
            '\\' => {
                ahead.bump();
                let length = match ahead.take_while(|letter| letter.is_ascii_alphabetic()).len() {
                    0 => ahead.peek().map_or(0, char::len_utf8),
                    _ if self.dialect == Dialect::MySql && self.text.rest().starts_with("\\G") => 1,
                    length => length,
                };
                let name = self.text.take(1 + length);
                (name, if matches!(name, "\\." | "\\T") { Dialect::MySql } else { Dialect::Postgres })
            }
            '.' if self.tokens.is_empty() => {
                (self.text.take_while(|letter| letter == '.' || is_word(letter)), Dialect::Sqlite)
            }
            _ if self.tokens.is_empty()
                && Token::Word(ahead.take_while(is_word)).is("system source tee pager delimiter") =>
            {
                (self.text.take_while(is_word), Dialect::MySql)
            }
            _ => return false,
        };
        if matches!(name, "\\g" | "\\G" | "\\gx" | "\\gset" | "\\gexec") {
            self.end_statement();
        }
        let takes_line = owner != Dialect::Postgres || matches!(name, "\\!" | "\\copy");
        let argument = match name {
            "\\\\" | "\\;" | "\\G" => "",
            "\\g" if self.dialect != Dialect::Postgres => "",
            // To another client the command is an error, after which it may go on to the next statement.
            _ if owner != self.dialect => self.text.take_while(|letter| !matches!(letter, '\n' | ';')),
            _ if takes_line => self.text.line(),
            _ => self.text.take_while(|letter| !matches!(letter, '\n' | '\\')),
        };
        let argument = argument.trim();
        if name == "\\;" {
            self.end_statement();
        } else if owner == self.dialect && name.eq_ignore_ascii_case("delimiter") {
            self.delimiter =
                argument.split_whitespace().next().filter(|text| text.len() <= MAX_MARKER_BYTES).unwrap_or(";");
        } else if owner == self.dialect {
            self.items.push(Item::Client(name, argument));
        }
        true
    }

    fn quoted(&mut self, quote: char) -> &'a str {
        self.quoted_with(quote, self.dialect == Dialect::MySql && quote != '`')
    }

    fn quoted_with(&mut self, quote: char, backslashes: bool) -> &'a str {
        self.text.bump();
        let start = self.text.rest();
        while let Some(letter) = self.text.bump() {
            if letter == quote && self.text.peek() != Some(quote) {
                return start.get(..start.len() - self.text.rest().len() - 1).unwrap_or_default();
            }
            if letter == quote || (backslashes && letter == '\\') {
                self.text.bump();
            }
        }
        start
    }

    fn dollar_quoted(&mut self) -> Option<&'a str> {
        // `CREATE FUNCTION ... AS $$` can only be meant for Postgres.
        let is_routine = self.tokens.first().is_some_and(|first| first.is("create"))
            && self.tokens.iter().take(4).any(|token| token.is("function procedure"))
            && self.tokens.last().is_some_and(|last| last.is("as"));
        let mut ahead = self.text;
        ahead.bump();
        let tag = ahead.take_while(|letter| is_word(letter) || letter.is_alphabetic());
        let is_tag =
            ahead.eat("$") && tag.len() <= MAX_MARKER_BYTES && !tag.starts_with(|first: char| first.is_ascii_digit());
        (is_tag && (is_routine || self.dialect == Dialect::Postgres)).then(|| {
            let marker = self.text.take(tag.len() + 2);
            self.text.take_through(marker)
        })
    }
}
