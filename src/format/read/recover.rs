//! Cuts a policy that is not valid TOML into tables that are, so that one typo does not cost the rest of the file.
//!
//! It asks a parser only whether a text is valid.

use crate::format::rule;

const RULE_TABLES: [&str; 4] = ["deny", "defer", "ask", "allow"];
/// How many bytes are handed to the parser in search of where statements end. After that each line stands alone.
const MAX_SEARCHED: usize = 4 << 20;

/// Valid TOML that stands for the file's text from a line on.
pub struct Piece {
    pub lines_before: usize,
    pub text: String,
}

struct Recovery<'a> {
    lines: Vec<&'a str>,
    is_valid: fn(&str) -> bool,
    searched: usize,
    pieces: Vec<Piece>,
}

/// The first piece holds the keys above the first table.
pub fn pieces(text: &str, is_valid: fn(&str) -> bool) -> Vec<Piece> {
    let lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')).collect();
    let mut recovery = Recovery { lines, is_valid, searched: 0, pieces: Vec::new() };
    let mut header = Some(String::new());
    recovery.start(0, "");
    let mut at = 0;
    while let Some(line) = recovery.lines.get(at).map(|line| line.trim()) {
        if line.is_empty() || line.starts_with('#') {
            at += 1;
        } else if let Some(name) = table_name(line) {
            let rebuilt = if RULE_TABLES.contains(&name) { format!("[[{name}]]\n") } else { format!("[{name}]\n") };
            // `[deny.input]` goes on with the rule above it.
            let is_part = name.split_once('.').is_some_and(|(rule, _)| RULE_TABLES.contains(&rule));
            header = Some(rebuilt).filter(|rebuilt| is_valid(rebuilt));
            if let Some(header) = header.as_ref().filter(|header| !(is_part && recovery.append(header))) {
                recovery.start(at, header);
            }
            at += 1;
        } else {
            let (statement, end) = recovery.statement(at);
            // A key that is given twice starts a table of its own.
            if let Some((header, statement)) = header.as_ref().zip(statement)
                && !recovery.append(&statement)
            {
                recovery.start(at, &[header.as_str(), &statement].concat());
            }
            at = end;
        }
    }
    recovery.pieces
}

impl Recovery<'_> {
    fn start(&mut self, lines_before: usize, text: &str) {
        self.pieces.push(Piece { lines_before, text: text.into() });
    }

    fn try_parse(&mut self, text: &str) -> bool {
        self.searched += text.len();
        (self.is_valid)(text)
    }

    /// Adds to the last piece, if that stays valid.
    fn append(&mut self, text: &str) -> bool {
        let Some(mut last) = self.pieces.pop_if(|_| self.searched < MAX_SEARCHED) else { return false };
        let longer = [&last.text, text].concat();
        let fits = self.try_parse(&longer);
        if fits {
            last.text = longer;
        }
        self.pieces.push(last);
        fits
    }

    /// What can be read of the `key = value` that starts at line `at`, and the line after it.
    fn statement(&mut self, at: usize) -> (Option<String>, usize) {
        let mut text = String::new();
        for end in at..self.lines.len() {
            let line = self.lines.get(end).copied().unwrap_or_default();
            // A string that is left open must not swallow the tables after it.
            if end > at && (starts_restriction(line) || self.searched >= MAX_SEARCHED) {
                break;
            }
            text.extend([line, "\n"]);
            self.searched += line.len() + 1;
            let may_end = end == at || line.contains([']', '}']) || line.contains("\"\"\"") || line.contains("'''");
            if may_end && self.try_parse(&text) {
                return (Some(text), end + 1);
            }
        }
        let rest = self.lines.get(at..).unwrap_or_default();
        let goes_on = |line: &&&str| key_of(line).is_none() && table_name(line.trim()).is_none();
        let length = 1 + rest.iter().skip(1).take_while(goes_on).count();
        (self.entries(rest.get(..length).unwrap_or_default()), at + length)
    }

    /// The whole entries of a damaged list. A damaged condition is left out, since part of one would narrow its rule.
    fn entries(&self, lines: &[&str]) -> Option<String> {
        let key = key_of(lines.first()?)?;
        let entries: Vec<_> = if RULE_TABLES.contains(&key) {
            lines.iter().filter_map(|line| line.get(line.find('{')?..=line.rfind('}')?)).collect()
        } else if rule::matcher_names().chain(["tools", "extends"]).any(|name| name == key) {
            lines.iter().flat_map(|line| strings(line)).collect()
        } else {
            return None;
        };
        let whole: Vec<_> = entries.into_iter().filter(|entry| (self.is_valid)(&format!("a = [{entry}]"))).collect();
        (!whole.is_empty()).then(|| format!("{key} = [{}]\n", whole.join(", ")))
    }
}

/// The name in a line that is meant as a header, even with a bracket too few.
fn table_name(line: &str) -> Option<&str> {
    let name = line.trim_start_matches(['[', ' ']).split([']', '#']).next()?.trim();
    (line.starts_with('[') || (line.contains(']') && RULE_TABLES.contains(&name))).then_some(name)
}

fn starts_restriction(line: &str) -> bool {
    table_name(line.trim()).is_some_and(|name| RULE_TABLES.contains(&name) || name.starts_with("agent."))
}

fn key_of(line: &str) -> Option<&str> {
    let key = line.split_once('=')?.0.trim();
    key.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-.".contains(letter)).then_some(key)
}

/// The strings that both start and end on this line, with their quotes.
fn strings(line: &str) -> Vec<&str> {
    let (mut found, mut open) = (Vec::new(), None);
    let mut letters = line.char_indices();
    while let Some((at, letter)) = letters.next() {
        match (open, letter) {
            (None, '#') => break,
            (None, '"' | '\'') => open = Some((at, letter)),
            (Some((_, '"')), '\\') => drop(letters.next()),
            (Some((start, quote)), _) if quote == letter => {
                found.extend(line.get(start..=at));
                open = None;
            }
            _ => {}
        }
    }
    found
}
