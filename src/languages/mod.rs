//! The small languages that programs take as arguments, read for the paths and commands in them.
//!
//! For sed, awk and jq, no steps means that the script is harmless, so whatever is in doubt is a step. For the others,
//! steps can only restrict, and only what is written out literally is reported.

mod added_lines;
mod awk;
pub mod cmd;
mod cursor;
pub mod diff;
pub mod dotenv;
mod escapes;
mod jq;
pub mod one_liners;
mod patch;
pub mod plain_python;
pub mod powershell;
mod script;
mod sed;
mod sql;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

pub use self::added_lines::AddedLines;
pub use self::sed::added_by_sed;
pub use self::sql::{changes_database, only_reads_sqlite};
use crate::format::Role::{self, *};
use crate::model::Effect;

/// One thing that a script does. Paths are as written, and start with `~` only where that means the home folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Read(String),
    Write(String),
    /// A write that certainly leaves nothing of the old contents.
    Overwrite(String),
    Delete {
        path: String,
        recursive: bool,
    },
    /// The source of a move. Its destination is an `Overwrite`.
    Move(String),
    /// Applies to the later steps.
    ChangeFolder(String),
    /// Shell code that it runs. `${unknown}` stands for a computed part.
    Shell(String),
    /// A command that it runs without a shell.
    Argv(Vec<String>),
    /// A URL or a host that it connects to.
    Host(String),
    Effect(Effect),
    /// Something that cannot be seen or parsed, as a phrase.
    Unknown(&'static str),
}

/// The languages that are made for one job.
const SPECIAL: [Role; 9] = [Sed, Awk, Jq, Sql, Mongo, Redis, Patch, Console, Setting];
/// The languages whose code can do anything at all.
const GENERAL: [Role; 9] = [Python, JavaScript, Ruby, Perl, Php, Lua, R, AppleScript, PowerShell];

/// Each role that is a language.
pub fn all() -> impl Iterator<Item = Role> {
    SPECIAL.into_iter().chain(GENERAL)
}

pub fn is_general(role: Role) -> bool {
    GENERAL.contains(&role)
}

/// What `code` does, in order. A role that is no language gives nothing.
pub fn steps(role: Role, code: &str) -> Vec<Step> {
    let code = code.strip_prefix('\u{feff}').unwrap_or(code);
    match role {
        Sed => distinct(sed::steps(code)),
        Awk => distinct(awk::steps(code)),
        Jq => distinct(jq::steps(code)),
        Sql => distinct(sql::steps(code)),
        Python | JavaScript | Ruby | Perl | Php | Lua | R | Mongo => script::steps(role, code),
        Redis => escapes::redis(code),
        AppleScript => escapes::applescript(code),
        Console => escapes::console(code),
        Setting => escapes::settings(code),
        Patch => patch::steps(code),
        _ => Vec::new(),
    }
}

fn distinct(mut steps: Vec<Step>) -> Vec<Step> {
    if steps.len() > 1 {
        let mut seen = HashSet::new();
        steps.retain(|step| seen.insert(step.clone()));
    }
    steps
}

/// A path from a language in which `~` is an ordinary letter.
fn plain_path(path: &str) -> String {
    if path.starts_with('~') { format!("./{path}") } else { path.into() }
}

fn is_standard_stream(path: &str) -> bool {
    matches!(path, "/dev/stdin" | "/dev/stdout" | "/dev/stderr" | "/dev/null")
}
