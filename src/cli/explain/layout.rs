//! Fitting text to the screen.

use std::fmt::Display;

use anstyle::Style;

use crate::cli::print::{self, paint};
use crate::text::escape::visible;

pub const PIPE_COLUMNS: usize = 100;
const FEWEST_COLUMNS: usize = 40;
/// The width of the longest verdict, with a gap after it.
pub const VERDICT_COLUMNS: usize = 7;

pub struct Layout<'a> {
    home: &'a str,
    /// The terminal's width. In a pipe sentences stay on one line, to be found by grep.
    columns: Option<usize>,
}

impl<'a> Layout<'a> {
    pub fn new(home: &'a str) -> Self {
        Self { home, columns: print::columns() }
    }

    /// The columns that remain after a margin.
    pub fn room(&self, margin: usize) -> usize {
        self.columns.unwrap_or(PIPE_COLUMNS).max(FEWEST_COLUMNS).saturating_sub(margin)
    }

    /// Safe to print, with `~/` for the home folder. That folder alone is spelt out, as a `~` is easy to overlook.
    pub fn tidy(&self, text: &str) -> String {
        let home = format!("{}/", self.home);
        let mut pieces = text.split(&home);
        let mut tidied = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let begins_a_path = tidied.is_empty() || tidied.ends_with([' ', '`', '(']);
            tidied.extend([if begins_a_path { "~/" } else { &home }, piece]);
        }
        visible(&tidied).into_owned()
    }

    /// `text` tidied, then wrapped.
    pub fn paragraph(&self, text: &str, style: Style, margin: usize) -> Vec<String> {
        self.wrap(&self.tidy(text), style, margin)
    }

    /// `text` in painted lines that fit after a margin.
    pub fn wrap(&self, text: &str, style: Style, margin: usize) -> Vec<String> {
        let room = if self.columns.is_some() { self.room(margin) } else { usize::MAX };
        print::wrap(text, room).iter().map(|line| paint(style, line).to_string()).collect()
    }
}

/// `lead` before the first line, and `margin` blanks before the others.
pub fn hang(lead: impl Display, margin: usize, lines: &[String]) -> Vec<String> {
    let leads = std::iter::once(lead.to_string()).chain(std::iter::repeat(" ".repeat(margin)));
    leads.zip(lines).map(|(lead, line)| lead + line).collect()
}

/// `text` in at most `longest` characters, without its middle if need be.
pub fn abridge(text: &str, longest: usize) -> String {
    let letters: Vec<char> = text.chars().collect();
    if letters.len() <= longest {
        return text.into();
    }
    let half = longest.saturating_sub(1) / 2;
    letters.iter().take(half).chain(&['…']).chain(letters.iter().skip(letters.len() - half)).collect()
}
