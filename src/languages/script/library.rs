//! The library calls that the reader knows. The build makes a table here of each section of
//! policies/library-calls.txt.

use super::Language::{self, JavaScript, Perl, Python, Ruby};
use super::value::Value;
use crate::format::Role;
use crate::text::lists;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CallKind {
    /// Runs its first argument: a string as shell code, or a list of words.
    Run,
    /// Runs a lone string as shell code, and several as words.
    System,
    /// Runs a program with a list of arguments.
    Spawn,
    /// Runs the words after its first argument, as `os.execvp` does.
    Replace,
    /// Runs code in the same language.
    Eval,
    /// Deletes its first argument, and the tree below it under the option `recursive`.
    Delete,
    DeleteTree,
    /// Deletes each argument.
    DeleteEach,
    DeleteEachTree,
    Move,
    Copy,
    Read,
    Write,
    Overwrite,
    /// Reads or writes by its mode.
    Open,
    PerlOpen,
    ChangeFolder,
    /// Joins paths. An absolute one starts afresh.
    Resolve,
    /// Joins paths end to end.
    Join,
    /// As `Resolve`, giving an object.
    NewPath,
    ExpandHome,
    Home,
    HomePath,
    CurrentFolder,
    /// Gives an environment variable.
    Variable,
    /// Gives its argument, near enough.
    Same,
    ToText,
    SplitWords,
    Import,
    /// Gives text that is decoded or downloaded.
    Fetch,
    /// Sends a request to a URL or a host, and gives what it downloads.
    Request,
    /// Opens a socket to a host.
    Connect,
}

/// An owner, the names of its members separated by spaces, and what they do.
pub(super) type Table = &'static [(&'static str, &'static str, CallKind)];

include!(concat!(env!("OUT_DIR"), "/library_calls.rs"));

/// The syntax by which a language is read, and its library.
pub(super) fn of(role: Role) -> (Language, Table) {
    match role {
        // The MongoDB shell is Node with a `db`.
        Role::JavaScript | Role::Mongo => (JavaScript, JAVASCRIPT),
        Role::Ruby => (Ruby, RUBY),
        Role::Perl => (Perl, PERL),
        Role::Php => (Perl, PHP),
        Role::Lua => (Python, LUA),
        Role::R => (Python, R),
        _ => (Python, PYTHON),
    }
}

fn find(table: Table, owner: &str, member: &str) -> Option<CallKind> {
    table
        .iter()
        .find(|(known, names, _)| *known == owner && names.split(' ').any(|name| name == member))
        .map(|row| row.2)
}

pub(super) fn function(table: Table, name: &str) -> Option<CallKind> {
    let name = name.strip_suffix("Sync").unwrap_or(name);
    let (owner, member) = name.rsplit_once('.').unwrap_or(("", name));
    find(table, owner, member)
}

pub(super) fn path_method(name: &str) -> Option<CallKind> {
    find(PATH_METHODS, "", name)
}

pub(super) fn members(table: Table, owner: &str) -> impl Iterator<Item = &'static str> {
    table.iter().filter(move |row| row.0 == owner).flat_map(|row| row.1.split(' '))
}

/// The name that the tables use for something that has several.
fn usual_name(name: &str) -> &str {
    let unowned = || ["builtins.", "CORE.", "globalThis."].iter().find_map(|owner| name.strip_prefix(owner));
    lists::LIBRARY_ALIASES.value_of(name).or_else(unowned).unwrap_or(name)
}

/// What importing `name` gives.
pub(super) fn module(name: &str) -> Value {
    named(name.strip_prefix("node:").unwrap_or(name))
}

/// The value of a dotted name that the code did not define. No library call has a long one.
pub(super) fn named(name: &str) -> Value {
    const MAX_NAME_BYTES: usize = 80;
    if name.len() <= MAX_NAME_BYTES { Value::Name(usual_name(name).into()) } else { Value::Unknown }
}
