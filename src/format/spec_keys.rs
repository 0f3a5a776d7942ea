//! The keys of `[[program]]` and `[[program.when]]` tables.

use super::Role;
use super::keys::{Key, Type, names};
use super::read::specs::STYLES;

const PROGRAM: &[Key] = &[
    Key::new("name", Type::Strings, "The program and its subcommands, with aliases after |"),
    Key::new("flags", Type::Strings, "Its flags, with their aliases and the roles of their values"),
    Key::new("shared_flags", Type::Strings, "Flags that its subcommands take too"),
    Key::new("any_flags", Type::Boolean, "Flags that are not declared change nothing"),
    Key::new("flags_first", Type::Boolean, "Its flags end at its first operand"),
    Key::new("style", Type::OneOf(|| names(&STYLES)), "How it reads its flags"),
    Key::new("remote", Type::Boolean, "The command that it wraps runs on another machine or in a container"),
    Key::new("remote_paths", Type::Boolean, "A path of the form host:path is on another machine"),
    Key::new("package_script", Type::String, "The package.json script that it starts"),
    Key::new(
        "launcher_files",
        Type::String,
        "The files of a project that make it run project code, even for --version",
    ),
    Key::new("when", Type::Tables("when"), "Cases in which it behaves otherwise"),
];

/// The conditions of a `when` table.
pub(super) const CONDITIONS: &[Key] = &[
    Key::new("flags", Type::Strings, "One of these flags is given"),
    Key::new("without", Type::Strings, "None of these flags is given"),
    Key::new("operand", Type::Strings, "The first operand matches one of these patterns"),
    Key::new("some_operand", Type::Strings, "Some operand matches one of these patterns"),
    Key::new("every_operand", Type::Strings, "Every operand matches one of these patterns"),
    Key::new("min_operands", Type::Count, "It has at least this many operands"),
];

/// What both kinds of table take.
const BEHAVIOUR: &[Key] = &[
    Key::new("operands", Type::Strings, "The role of each operand, with ... on the one that repeats"),
    Key::new("default", Type::String, "The operand that it takes when none is given"),
    Key::new("effect", Type::Effects, "What it does besides touching a path or a host"),
    Key::new("stdin", Type::OneOf(|| names(Role::NAMED)), "The role of its standard input"),
    Key::new("recursive", Type::Boolean, "It reaches all that lies beneath a folder"),
    Key::new("skips_hidden", Type::Boolean, "It leaves out hidden files beneath a folder"),
    Key::new("follows_links", Type::Boolean, "It follows links beneath a folder"),
    Key::new("ignore_files", Type::String, "The names of the ignore files that it obeys, the strongest first"),
    Key::new("pattern", Type::String, "The syntax of the pattern whose matching lines it prints"),
    Key::new(
        "rewrites",
        Type::String,
        "The names of the files beneath a folder that it may rewrite, like `*.py *.pyi`",
    ),
    Key::new(
        "also_runs",
        Type::String,
        "Shell code that it amounts to, for restricting rules. Its operands are $1, $2 and so on",
    ),
];

pub(super) fn program() -> impl Iterator<Item = &'static Key> + Clone {
    PROGRAM.iter().chain(BEHAVIOUR)
}

pub(super) fn when() -> impl Iterator<Item = &'static Key> + Clone {
    CONDITIONS.iter().chain(BEHAVIOUR)
}
