//! awk text to a tree of tokens. Text that gawk, mawk and BSD awk could split in different ways is refused.

use crate::languages::cursor::{Cursor, is_word};

const MAX_NESTING: usize = 64;

/// Longer operators come first.
const OPERATORS: &[&str] = &[
    "**=", "&&", "||", "|&", ">>", ">=", "<=", "==", "!=", "!~", "++", "--", "+=", "-=", "*=", "/=", "%=", "^=", "**",
    "|", ">", "<", "=", "!", "~", "+", "-", "*", "/", "%", "^", "?", ":", ",", ";", "$", "@",
];

/// Words that are no value, so that a slash after one starts a regex.
pub(super) const KEYWORDS: &[&str] = &["print", "printf", "return", "exit", "else", "do", "in", "if", "while", "for"];

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    /// Not `exact` if it holds an escape on which awks differ, like `\.`.
    Text {
        value: String,
        exact: bool,
    },
    Number,
    Regex,
    /// A newline that ends a statement is `;`.
    Operator(&'static str),
    Group(char, Vec<Token<'a>>),
}

pub(super) fn tokens(code: &str) -> Option<Vec<Token<'_>>> {
    Lexer { text: Cursor::new(code) }.group(None, 0)
}

struct Lexer<'a> {
    text: Cursor<'a>,
}

impl<'a> Lexer<'a> {
    fn group(&mut self, closer: Option<char>, depth: usize) -> Option<Vec<Token<'a>>> {
        let mut tokens = Vec::new();
        loop {
            self.text.skip_blanks();
            let Some(letter) = self.text.peek() else { return closer.is_none().then_some(tokens) };
            let token = match letter {
                '#' => {
                    self.text.line();
                    continue;
                }
                '\\' => {
                    self.text.bump();
                    self.text.skip_blanks();
                    self.text.eat("\n").then_some(())?;
                    continue;
                }
                '\n' => {
                    self.text.bump();
                    // After any operator but these, a newline either continues the statement or is an error.
                    if matches!(tokens.last(), Some(Token::Operator(last)) if !matches!(*last, "++" | "--")) {
                        continue;
                    }
                    Token::Operator(";")
                }
                ')' | ']' | '}' => return (self.text.bump() == closer).then_some(tokens),
                '(' | '[' | '{' if depth < MAX_NESTING => {
                    self.text.bump();
                    let closer = match letter {
                        '(' => ')',
                        '[' => ']',
                        _ => '}',
                    };
                    Token::Group(letter, self.group(Some(closer), depth + 1)?)
                }
                '"' => self.string()?,
                '/' => self.slash(&tokens)?,
                '0'..='9' | '.' => self.number()?,
                _ if is_word(letter) => Token::Name(self.text.take_while(is_word)),
                _ => Token::Operator(self.text.eat_any(OPERATORS)?),
            };
            tokens.push(token);
        }
    }

    /// A name may follow with no space, as in `$1FS$2`.
    fn number(&mut self) -> Option<Token<'a>> {
        if self.text.eat_any(&["0x", "0X"]).is_some() {
            return self
                .text
                .take_while(is_word)
                .chars()
                .all(|digit| digit.is_ascii_hexdigit())
                .then_some(Token::Number);
        }
        self.text.take_while(|letter| letter.is_ascii_digit() || letter == '.');
        if self.text.eat_any(&["e+", "e-", "E+", "E-", "e", "E"]).is_some() {
            self.text.take_while(|letter| letter.is_ascii_digit()).chars().next()?;
        }
        Some(Token::Number)
    }

    fn string(&mut self) -> Option<Token<'a>> {
        self.text.bump();
        let (mut value, mut exact) = (String::new(), true);
        loop {
            match self.text.bump()? {
                '"' => return Some(Token::Text { value, exact }),
                '\n' => return None,
                '\\' if self.text.sees(|digit| digit.is_digit(8)) => {
                    let letter = self.text.code_point(8, 3)?;
                    exact &= letter.is_ascii() && letter != '\0';
                    value.push(letter);
                }
                '\\' => match self.text.bump()? {
                    'n' => value.push('\n'),
                    't' => value.push('\t'),
                    letter @ ('"' | '\\') => value.push(letter),
                    'x' => {
                        exact = false;
                        value.extend(self.text.code_point(16, 2));
                    }
                    letter => {
                        exact = false;
                        value.extend(Some(letter).filter(|&letter| letter != '\n'));
                    }
                },
                letter => value.push(letter),
            }
        }
    }

    /// A regex, or the operator that divides.
    fn slash(&mut self, before: &[Token]) -> Option<Token<'a>> {
        match before {
            [.., Token::Name("if" | "while" | "for"), Token::Group('(', _)]
            | [.., Token::Name("length" | "getline" | "case") | Token::Operator("++" | "--")] => {
                self.check_no_regex()?
            }
            [.., Token::Name(name)] if KEYWORDS.contains(name) => return self.regex(),
            [] | [.., Token::Operator(_) | Token::Group('{', _)] => return self.regex(),
            [.., Token::Name(_) | Token::Group('[', _)] | [.., Token::Operator("$"), Token::Number] => {}
            // After what cannot be assigned to, gawk takes `/=` for the start of a regex.
            _ if self.text.rest().starts_with("/=") => self.check_no_regex()?,
            _ => {}
        }
        self.text.eat_any(&["/=", "/"]).map(Token::Operator)
    }

    /// A regex needs a second slash on its line. Without one, this slash divides or is an error.
    fn check_no_regex(&mut self) -> Option<()> {
        let mut ahead = self.text;
        ahead.bump();
        let line = ahead.line();
        (!line.contains('/') && !line.trim_end().ends_with('\\')).then_some(())
    }

    /// An awk that ends a regex at a slash inside brackets is left with an open bracket, and stops. That is certain
    /// only if all agree on where the brackets are, so such a slash is refused in a regex with an unusual bracket.
    fn regex(&mut self) -> Option<Token<'a>> {
        self.text.bump();
        let (mut in_bracket, mut holds_slash, mut unusual) = (false, false, false);
        loop {
            match self.text.bump()? {
                '\n' => return None,
                '\\' => unusual |= matches!(self.text.bump()?, '[' | ']') && in_bracket,
                '/' if in_bracket => holds_slash = true,
                '/' => return (!(holds_slash && unusual)).then_some(Token::Regex),
                '[' if !in_bracket => {
                    in_bracket = true;
                    self.text.eat("^");
                    unusual |= self.text.eat("]");
                }
                '[' if self.text.eat(":") => {
                    self.text.take_while(|letter| letter.is_ascii_lowercase()).chars().next()?;
                    self.text.eat(":]").then_some(())?;
                }
                '[' if self.text.sees(|letter| matches!(letter, '.' | '=')) => return None,
                '[' => unusual = true,
                ']' => unusual |= !std::mem::take(&mut in_bracket),
                _ => {}
            }
        }
    }
}
