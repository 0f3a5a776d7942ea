//! Source text to a tree of tokens, so that nothing in a string, regex or comment is taken for code.

use super::Language::{self, JavaScript, Perl, Python, Ruby};
use super::MAX_NESTING;
use crate::languages::cursor::{Cursor, is_name, is_word};
use crate::text::lists;

/// Operators of more than one letter that matter to the reader, the longer first.
const OPERATORS: &[&str] = &[
    "===", "!==", "...", "||=", "==", "!=", "<=", ">=", "=>", "=~", "->", "::", "?.", "??", "||", "&&", "+=", "/=",
    ".=", "<<", "++", "--", "..", "**", "//",
];

#[derive(Debug)]
pub(super) enum Token<'a> {
    /// With its sigil, if it has one.
    Name(&'a str),
    Text(Vec<Part<'a>>),
    /// Backticks, `qx` or `%x`.
    Command(Vec<Part<'a>>),
    /// A newline that ends a statement is `;`.
    Operator(&'a str),
    Group(char, Vec<Token<'a>>),
    /// A number, a regex or another value of no interest.
    Other,
}

#[derive(Debug)]
pub(super) enum Part<'a> {
    Plain(String),
    Code(Vec<Token<'a>>),
}

pub(super) struct Lexer<'a> {
    pub(super) text: Cursor<'a>,
    pub(super) language: Language,
    pub(super) depth: usize,
    /// Where the next line really starts, after the bodies of this line's heredocs.
    pub(super) after_heredocs: Option<Cursor<'a>>,
    pub(super) too_deep: bool,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(code: &'a str, language: Language, depth: usize) -> Self {
        Self { text: Cursor::new(code), language, depth, after_heredocs: None, too_deep: false }
    }

    /// The tokens up to the bracket that closes `opener`, or up to the end.
    pub(super) fn group(&mut self, opener: Option<char>) -> Vec<Token<'a>> {
        let mut tokens = Vec::new();
        if self.depth >= MAX_NESTING {
            self.too_deep = true;
            self.text = Cursor::new("");
            return tokens;
        }
        self.depth += 1;
        let keeps_lines =
            self.language != Perl && (opener.is_none() || (opener == Some('{') && self.language != Python));
        loop {
            let spaced = !self.text.take_while(|letter| letter != '\n' && letter.is_whitespace()).is_empty();
            let Some(letter) = self.text.peek() else { break };
            if self.comment() || self.text.eat_any(&["\\\n", "\\\r\n"]).is_some() {
                continue;
            }
            match letter {
                '\n' => {
                    self.next_line();
                    let continues =
                        matches!(tokens.last(), Some(Token::Operator(last)) if !matches!(*last, "++" | "--" | "*"));
                    if keeps_lines && !continues && !self.text.sees(|next| matches!(next, '.' | '+')) {
                        tokens.push(Token::Operator(";"));
                    }
                }
                ')' | ']' | '}' => {
                    self.text.bump();
                    if opener.is_some() {
                        break;
                    }
                }
                '(' | '[' | '{' => {
                    self.text.bump();
                    tokens.push(Token::Group(letter, self.group(Some(letter))));
                }
                _ => tokens.push(self.token(letter, tokens.last(), spaced)),
            }
        }
        self.depth -= 1;
        tokens
    }

    fn next_line(&mut self) {
        self.text.bump();
        self.text = self.after_heredocs.take().unwrap_or(self.text);
        if self.language.is_perlish() {
            let rest = self.text.rest();
            if rest.starts_with("__END__") || rest.starts_with("__DATA__") {
                self.text = Cursor::new("");
            } else if rest.strip_prefix('=').is_some_and(|rest| rest.starts_with(char::is_alphabetic)) {
                self.text.take_through(if self.language == Ruby { "\n=end" } else { "\n=cut" });
                self.text.line();
            }
        }
        self.text.skip_blanks();
    }

    fn comment(&mut self) -> bool {
        if self.language == JavaScript && self.text.eat("/*") {
            self.text.take_through("*/");
        } else if self.text.eat_any(if self.language == JavaScript { &["//", "#!"] } else { &["#"] }).is_some() {
            self.text.line();
        } else {
            return false;
        }
        true
    }

    fn token(&mut self, letter: char, before: Option<&Token>, spaced: bool) -> Token<'a> {
        if matches!(letter, '\'' | '"' | '`') {
            return self.string("");
        }
        if letter.is_ascii_digit() {
            self.text.take_while(is_word);
            return Token::Other;
        }
        if is_name(letter) || letter == '$' || (letter == '@' && self.language.is_perlish()) {
            return self.name(before);
        }
        let literal = match (letter, self.language) {
            ('<', Ruby | Perl) => self.heredoc(),
            (_, Python) => None,
            ('/' | '%' | '?', _) if !self.expects_value(before, spaced) => None,
            ('/', _) => Some(self.regex()),
            ('%', Ruby) => self.percent_literal(),
            // A character, as in `?"`.
            ('?', Ruby) => self.text.eat_any(&["?'", "?\"", "?`", "?#", "?/", "?(", "?)"]).map(|_| Token::Other),
            _ => None,
        };
        literal.unwrap_or_else(|| {
            Token::Operator(self.text.eat_any(OPERATORS).unwrap_or_else(|| self.text.take(letter.len_utf8())))
        })
    }

    fn expects_value(&self, before: Option<&Token>, spaced: bool) -> bool {
        match before {
            None => true,
            Some(Token::Operator(operator)) => !matches!(*operator, "++" | "--"),
            Some(Token::Group(opener, _)) => *opener == '{' && self.language == JavaScript,
            Some(Token::Name(name)) if lists::SCRIPT_WORDS_BEFORE_VALUE.has(name) => true,
            // `split /,/` has an argument, and `total / 2` has none.
            Some(Token::Name(name)) => {
                let clings = self.text.rest().chars().nth(1).is_some_and(|next| !next.is_whitespace() && next != '=');
                self.language.is_perlish() && !name.starts_with(['$', '@']) && (*name == "split" || (spaced && clings))
            }
            Some(Token::Text(_) | Token::Command(_) | Token::Other) => false,
        }
    }

    fn name(&mut self, before: Option<&Token>) -> Token<'a> {
        let mut start = self.text;
        let sigil = if self.language.is_perlish() { self.text.eat_any(&["$#", "$", "@"]) } else { None };
        let takes_dollar = !self.language.is_perlish();
        let word = self.text.take_while(|letter| is_name(letter) || (takes_dollar && letter == '$'));
        // Special variables like `$'` and `$/`, and Ruby's `exist?`. `$)` is far more often the end of a prototype.
        if (sigil == Some("$")
            && word.is_empty()
            && self.text.sees(|next| next.is_ascii_punctuation() && !"{$)".contains(next)))
            || (self.language == Ruby
                && self.text.sees(|next| "?!".contains(next))
                && !self.text.rest().starts_with("!="))
        {
            self.text.bump();
        }
        let name = start.take(start.rest().len() - self.text.rest().len());
        let is_prefix = name.len() <= 2 && name.chars().all(|letter| "rbfutRBFUT".contains(letter));
        match self.language {
            Python if is_prefix && self.text.sees(|next| matches!(next, '\'' | '"')) => self.string(name),
            // `-s $file` is a test and `$x->y` a method.
            Perl if !matches!(before, Some(Token::Operator("-" | "->" | "::") | Token::Name("sub"))) => {
                self.quote_operator(name).unwrap_or(Token::Name(name))
            }
            _ => Token::Name(name),
        }
    }
}
