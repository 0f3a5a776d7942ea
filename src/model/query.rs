//! What a text search looks for, and whether it could print a line of some text.
//!
//! Each dialect is translated into a regex that matches at least as much. What cannot be translated may match.

use std::fmt::Write;
use std::iter::Peekable;
use std::str::Chars;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Query {
    /// `None` if any line may be printed, as with `-v` or a pattern that is not known.
    pub patterns: Option<Vec<(Dialect, String)>>,
    pub any_case: bool,
    pub whole_words: bool,
    pub whole_lines: bool,
    /// What leaves a file out of the search, with `{}` for its name.
    pub exclusion: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    Basic,
    Extended,
    /// PCRE, and Rust's and JavaScript's regexes.
    Perl,
    Fixed,
}

impl Query {
    /// False only if it certainly matches nothing in `text`.
    pub fn may_match(&self, text: &str) -> bool {
        let text = text.trim_start_matches('\u{feff}');
        // A NUL may end a line, or be half of a character in UTF-16.
        let is_binary = text.contains(['\0', '\u{fffd}']);
        let readings = is_binary.then(|| [text.replace('\0', "\n"), text.replace(['\0', '\u{fffd}'], "")]);
        self.regex(text.is_ascii(), is_binary).is_none_or(|regex| {
            regex.is_match(text) || readings.iter().flatten().any(|reading| regex.is_match(reading))
        })
    }

    fn regex(&self, is_ascii: bool, is_binary: bool) -> Option<regex::Regex> {
        let mut branches = Vec::new();
        for (dialect, pattern) in self.patterns.as_ref()? {
            if is_binary && !pattern.is_ascii() {
                return None;
            }
            for line in pattern.split('\n') {
                branches.push(translate(*dialect, line, is_ascii)?);
            }
        }
        let (before, after) = match (self.whole_words, self.whole_lines) {
            (true, _) => ("(?:^|[^0-9A-Za-z_])", "(?:$|[^0-9A-Za-z_])"),
            (false, true) => ("^", "\r?$"),
            (false, false) => ("", ""),
        };
        let case = if self.any_case { "i" } else { "" };
        regex::Regex::new(&format!("(?m){before}(?{case}:{}){after}", branches.join("|"))).ok()
    }
}

/// `is_ascii` is about the text: in any other, what a class or a word's edge matches depends on the locale.
fn translate(dialect: Dialect, pattern: &str, is_ascii: bool) -> Option<String> {
    if dialect == Dialect::Fixed {
        return Some(regex::escape(pattern));
    }
    let one = |class: &str| if is_ascii { class.to_owned() } else { format!("(?:{class}|[^\\x00-\\x7f]?)") };
    let edge = if is_ascii { r"\b" } else { "" };
    let (mut regex, mut letters) = (String::new(), pattern.chars().peekable());
    let (mut depth, mut repeatable, mut repeat_at) = (0_usize, false, None);
    while let Some(letter) = letters.next() {
        let (letter, escaped) = if letter == '\\' { (letters.next()?, true) } else { (letter, false) };
        let is_operator = match letter {
            '(' | ')' | '|' | '+' | '?' | '{' => escaped == (dialect == Dialect::Basic),
            '*' | '.' | '[' | '^' | '$' => !escaped,
            _ => false,
        };
        let repeat = match letter {
            '*' | '+' | '?' if is_operator => Some(letter.to_string()),
            '{' if is_operator && letters.peek().is_some_and(|next| next.is_ascii_digit() || ", ".contains(*next)) => {
                Some(interval(&mut letters)?)
            }
            _ => None,
        };
        if let Some(repeat) = repeat {
            repeatable.then_some(())?;
            // `a+?` is lazy in one dialect and optional in another, and `a*` covers both.
            let at = *repeat_at.get_or_insert(regex.len());
            let repeat = if at < regex.len() { "*" } else { &repeat };
            regex.replace_range(at.., repeat);
            continue;
        }
        let (piece, is_atom) = match (letter, is_operator, escaped) {
            ('(', true, _) => {
                if dialect == Dialect::Perl && letters.next_if_eq(&'?').is_some() {
                    letters.next_if_eq(&':')?;
                }
                depth += 1;
                ("(?:".into(), false)
            }
            (')', true, _) => {
                depth = depth.checked_sub(1)?;
                (")".into(), true)
            }
            // GNU grep drops a brace that has nothing to repeat.
            ('{', true, _) if !repeatable && dialect != Dialect::Perl => return None,
            ('|', true, _) => ("|".into(), false),
            ('.', true, _) => (one("."), true),
            ('[', true, _) => (one(&class(dialect, &mut letters)?), true),
            ('^', true, _) => (r"(?:^|\^)".into(), false),
            ('$', true, _) => (r"(?:\r?$|\$)".into(), false),
            // Some greps take `\d` or `\s` for the letter itself.
            ('w' | 's' | 'd' | 'W' | 'S' | 'D' | 't', _, true) => (one(&format!("[\\{letter}{letter}]")), true),
            ('b', _, true) if letters.peek() != Some(&'{') => (edge.into(), false),
            ('<' | '>', _, true) => (format!("(?:{edge}|{letter})"), false),
            (_, _, true) if !letter.is_ascii_punctuation() && letter != ' ' => return None,
            ('`' | '\'', _, true) if dialect != Dialect::Perl => return None,
            // Without UTF-8, a repeat applies to the last byte alone.
            _ => (regex::escape(letter.encode_utf8(&mut [0; 4])), letter.is_ascii()),
        };
        regex.push_str(&piece);
        (repeatable, repeat_at) = (is_atom, None);
    }
    (depth == 0).then_some(regex)
}

/// The rest of `{2,5}` or `\{2,5\}`.
fn interval(letters: &mut Peekable<Chars>) -> Option<String> {
    let counts: String = std::iter::from_fn(|| letters.next_if(|next| next.is_ascii_digit() || *next == ',')).collect();
    letters.next_if_eq(&'\\');
    letters.next_if_eq(&'}').map(|_| format!("{{{counts}}}"))
}

/// The rest of a bracket expression.
fn class(dialect: Dialect, letters: &mut Peekable<Chars>) -> Option<String> {
    let negated = letters.next_if_eq(&'^').is_some();
    let mut members = String::new();
    loop {
        match letters.next()? {
            ']' if !members.is_empty() => break,
            '[' if letters.next_if_eq(&':').is_some() => {
                let name: String = std::iter::from_fn(|| letters.next_if(char::is_ascii_lowercase)).collect();
                letters.next_if_eq(&':').and_then(|_| letters.next_if_eq(&']'))?;
                write!(members, "[:{name}:]").ok().filter(|()| name != "ascii")?;
            }
            '\\' if dialect == Dialect::Perl => {
                let known = |next: &char| "wsdWSDt".contains(*next) || next.is_ascii_punctuation();
                members.extend(['\\', letters.next_if(known)?]);
            }
            '-' if members.is_empty() || letters.peek() == Some(&']') => members.push_str("\\-"),
            // Only ranges of letters or digits mean the same in every locale.
            '-' if members.ends_with(|low: char| low.is_ascii_alphanumeric()) => {
                members.extend(['-', letters.next_if(char::is_ascii_alphanumeric)?]);
            }
            letter if "[]\\&~-".contains(letter) || !letter.is_ascii() => return None,
            letter => members.push_str(&regex::escape(letter.encode_utf8(&mut [0; 4]))),
        }
    }
    // In some locales `[a-z]` takes capitals too.
    let case = if dialect == Dialect::Perl { "" } else { "i" };
    Some(if negated { "(?s:.)".into() } else { format!("(?{case}:[{members}])") })
}
