//! How calls and their changes are put into words, for `changes` and `undo` alike.

use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::cli::outcome::Error;
use crate::cli::print::{FAINT, GREEN, RED, YELLOW, count, paint};
use crate::state::saved::{Change, ChangedCall, NoMatch, Node, Record};
use crate::text::escape::{shortened, visible};

const ID: Style = AnsiColor::Cyan.on_default().bold();
const LONGEST_CALL: usize = 80;
const SHORT_COMMIT: usize = 7;

/// The worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Deleted,
    Modified,
    Created,
}

impl ChangeKind {
    pub fn of(change: &Change) -> Self {
        match (&change.before, &change.after) {
            (_, Node::Absent) => Self::Deleted,
            (Node::Absent, _) => Self::Created,
            _ => Self::Modified,
        }
    }

    pub fn label(self) -> String {
        let (style, word) = match self {
            Self::Deleted => (RED, "deleted"),
            Self::Modified => (YELLOW, "modified"),
            Self::Created => (GREEN, "created"),
        };
        format!("{:8}", paint(style, word))
    }
}

/// A path with `\xNN` for each byte that is not UTF-8.
pub fn spelt(path: &Path) -> String {
    path.as_os_str().as_bytes().utf8_chunks().fold(String::new(), |mut text, chunk| {
        let _ = write!(text, "{}{}", chunk.valid(), chunk.invalid().escape_ascii());
        text
    })
}

/// A path as it would be typed in the folder `here`, and safe to print.
pub fn shown(path: &Path, here: &Path, is_folder: bool) -> String {
    let path = path.strip_prefix(here).ok().filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(path);
    format!("{}{}", visible(&spelt(path)), if is_folder { "/" } else { "" })
}

pub fn heading(record: &Record) -> String {
    let seconds = record.time().elapsed().map_or(0, |age| age.as_secs());
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let unit = units.into_iter().find(|(length, _)| seconds >= *length);
    let when = unit.map_or("just now".into(), |(length, name)| format!("{} ago", count(seconds / length, name)));
    format!("{}  {}  {}", paint(ID, &record.id), paint(FAINT, when), shortened(&record.about.summary, LONGEST_CALL))
}

pub fn time(record: &Record) -> String {
    humantime::format_rfc3339_seconds(record.time()).to_string()
}

/// What a person should know before undoing a call.
pub fn cautions(call: &ChangedCall) -> Vec<String> {
    let short = |commit: &str| {
        if commit.is_empty() { "no commit".into() } else { commit.chars().take(SHORT_COMMIT).collect::<String>() }
    };
    let moved = call.moved_head.iter().map(|[old, new]| {
        format!(
            "git's HEAD moved from {} to {}; undo restores files, and leaves branches and the index",
            short(old),
            short(new)
        )
    });
    let damaged = call
        .is_damaged
        .then(|| format!("some of what was saved for {} is damaged, so changes may be missing", call.record.id));
    moved.chain(damaged).collect()
}

pub const OPEN_ENDED: &str =
    "the end of a call is not known, so what you or others changed after it may count as its work";

pub fn no_match(cause: NoMatch, id: &str) -> Error {
    match cause {
        NoMatch::Unknown => Error::with_help(format!("no saved call has the id {id}"), "`callvet changes` lists them"),
        NoMatch::Ambiguous => Error::with_help(format!("several calls' ids start with {id}"), "give more of it"),
    }
}
