//! Standard output: colour on a terminal and plain in a pipe. Pass users' text through [`escape`] first.

use std::fmt::{self, Display};
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::outcome::{Context, Error};
use crate::model::Verdict;
use crate::state::requests;
pub use crate::text::count;
use crate::text::escape;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const ERROR: Style = RED.bold();
pub const WARNING: Style = YELLOW.bold();
pub const HELP: Style = AnsiColor::Cyan.on_default().bold();

#[derive(clap::Args)]
pub struct FormatFlags<F: clap::ValueEnum + Send + Sync + 'static> {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: F,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

impl<F: clap::ValueEnum + Send + Sync> FormatFlags<F> {
    /// `json` is the format that `--json` stands for.
    pub fn chosen(&self, json: F) -> F {
        if self.json { json } else { self.format.clone() }
    }
}

pub fn verdict_style(verdict: Verdict) -> Style {
    let colour = match verdict {
        Verdict::Allow => AnsiColor::Green,
        Verdict::Pass => AnsiColor::Blue,
        Verdict::Ask => AnsiColor::Yellow,
        Verdict::Defer => AnsiColor::Magenta,
        Verdict::Deny => AnsiColor::Red,
    };
    colour.on_default().bold()
}

/// A verdict's name in its colour.
pub fn verdict(verdict: Verdict) -> impl Display {
    paint(verdict_style(verdict), verdict)
}

/// `text` in a style. A width, as in `{:5}`, pads the text and not its colour codes.
pub fn paint(style: Style, text: impl Display) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "{style}")?;
        text.fmt(f)?;
        write!(f, "{style:#}")
    })
}

/// One line of a unified diff, painted and safe to print.
pub fn diff_line(line: &str) -> String {
    let style = match line.chars().next() {
        Some('+') => GREEN,
        Some('-') => RED,
        Some(' ') => Style::new(),
        _ => FAINT,
    };
    paint(style, escape::visible(&line.replace('\t', "    "))).to_string()
}

/// `text` in lines of at most `room` columns. Words stay whole, so that paths can be copied.
pub fn wrap(text: &str, room: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + 1 + word.width() <= room => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// A remark on stderr, where it stays out of a pipe.
pub fn note(text: impl Display) {
    // The output itself does not depend on it.
    let _ = writeln!(anstream::stderr(), "{} {}", paint(WARNING, "note:"), escape::visible(&text.to_string()));
}

/// Prints `text` and a newline.
pub fn line(text: impl Display) -> Result<(), Error> {
    anstream::stdout().write_all(format!("{text}\n").as_bytes()).map_err(|cause| match cause.kind() {
        io::ErrorKind::BrokenPipe => Error::ClosedPipe,
        _ => Error::new(format_args!("cannot write the output: {cause}")),
    })
}

/// Ends an indented list that shows only `listed` of `all` its items.
pub fn more(all: usize, listed: usize) -> Result<(), Error> {
    match all.saturating_sub(listed) {
        0 => Ok(()),
        rest => line(format_args!("  {}", paint(FAINT, format_args!("and {rest} more")))),
    }
}

/// Prints `value` as one line of JSON.
pub fn json(value: &impl Serialize) -> Result<(), Error> {
    line(escape::json(&serde_json::to_string(value).context("cannot write JSON")?))
}

/// The columns of the terminal that shows the output; `None` in a pipe.
pub fn columns() -> Option<usize> {
    terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into())
}

/// How long ago `time` was, given in seconds since 1970.
pub fn ago(time: u64) -> String {
    match requests::now().saturating_sub(time) / 60 {
        0 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
