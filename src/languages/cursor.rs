//! A position in source text, which the lexers move forward.

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self(text)
    }

    pub(super) fn rest(self) -> &'a str {
        self.0
    }

    pub(super) fn peek(self) -> Option<char> {
        self.0.chars().next()
    }

    pub(super) fn sees(self, wanted: impl Fn(char) -> bool) -> bool {
        self.0.starts_with(wanted)
    }

    pub(super) fn bump(&mut self) -> Option<char> {
        let mut letters = self.0.chars();
        let letter = letters.next();
        self.0 = letters.as_str();
        letter
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        self.0.strip_prefix(text).map(|rest| self.0 = rest).is_some()
    }

    /// Takes the first of `texts` that comes next.
    pub(super) fn eat_any(&mut self, texts: &[&'static str]) -> Option<&'static str> {
        texts.iter().copied().find(|text| self.eat(text))
    }

    pub(super) fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.0.split_at_checked(bytes).unwrap_or((self.0, ""));
        self.0 = rest;
        taken
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.0.find(|letter| !wanted(letter)).unwrap_or(self.0.len()))
    }

    /// The text before `end`, which is passed too. Without an `end`, all that is left.
    pub(super) fn take_through(&mut self, end: &str) -> &'a str {
        let (taken, rest) = self.0.split_once(end).unwrap_or((self.0, ""));
        self.0 = rest;
        taken
    }

    /// The text before an `end` that no backslash escapes, without the backslashes, and whether there were any.
    pub(super) fn unescape_through(&mut self, end: char) -> (String, bool) {
        let (mut text, mut escaped) = (String::new(), false);
        while let Some(letter) = self.bump().filter(|&letter| letter != end) {
            escaped |= letter == '\\';
            text.extend(if letter == '\\' { self.bump() } else { Some(letter) });
        }
        (text, escaped)
    }

    /// The rest of the line. Its newline stays.
    pub(super) fn line(&mut self) -> &'a str {
        self.take_while(|letter| letter != '\n')
    }

    pub(super) fn skip_blanks(&mut self) {
        self.take_while(|letter| matches!(letter, ' ' | '\t' | '\r'));
    }

    /// The character whose code is written next, in at most `most` digits.
    pub(super) fn code_point(&mut self, radix: u32, most: usize) -> Option<char> {
        let digits = self.0.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        char::from_u32(u32::from_str_radix(self.take(digits), radix).ok()?)
    }
}

pub(super) fn closing_bracket(opener: char) -> Option<&'static str> {
    let pairs = [('(', ")"), ('[', "]"), ('{', "}"), ('<', ">")];
    pairs.into_iter().find_map(|(open, close)| (open == opener).then_some(close))
}

pub(super) fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Like [`is_word`], with the letters of every script.
pub(super) fn is_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
