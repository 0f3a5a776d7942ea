//! A checked spec: what one program or subcommand does with its arguments. docs/programs.md gives the format.

use serde::{Deserialize, Serialize};

use super::{Flags, Origin};
use crate::model::Effect;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spec {
    /// The program and its subcommands, by their first names, joined by spaces.
    pub name: String,
    /// Other spellings of the last word of `name`.
    pub aliases: Vec<String>,
    /// `None` takes the parent's, and for a program `Getopt`.
    pub style: Option<Style>,
    pub flags: Flags,
    /// Flags that its subcommands take too.
    pub shared_flags: Flags,
    pub any_flags: bool,
    /// Its flags end at its first operand.
    pub flags_first: bool,
    /// The command that it wraps runs on another machine or in a container.
    pub remote: bool,
    /// A path operand of the form `host:path` is on another machine.
    pub remote_paths: bool,
    /// The package.json script that it starts.
    pub package_script: Option<String>,
    /// Files that make it run project code whatever its arguments, with spaces between. `name:word` must hold the word.
    pub launcher_files: Option<String>,
    pub behaviour: Behaviour,
    pub cases: Vec<Case>,
    /// Empty for a built-in spec.
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    #[default]
    Getopt,
    /// As `Getopt` on GNU. On BSD the flags end at the first operand.
    Posix,
    Go,
    Tar,
    None,
}

/// `None` leaves what the spec, or an earlier case, said.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Behaviour {
    pub operands: Option<Vec<Operand>>,
    pub default: Option<String>,
    pub stdin: Option<Role>,
    pub effects: Option<Vec<Effect>>,
    pub recursive: Option<bool>,
    pub skips_hidden: Option<bool>,
    pub follows_links: Option<bool>,
    /// Names, with spaces between.
    pub ignore_files: Option<String>,
    /// The syntax of what it searches for.
    pub pattern: Option<String>,
    /// Globs for names, with spaces between.
    pub rewrites: Option<String>,
    /// Shell code for what it does in the manner of another command, with its operands as `$1` and so on.
    pub also_runs: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operand {
    pub role: Role,
    /// At most one operand of a spec repeats.
    pub repeats: bool,
}

/// A `when` table. Every condition that is given must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// One of these is present: a flag by any of its names, and perhaps a `*` pattern for its last value.
    pub flags: Vec<(String, Option<String>)>,
    pub without: Vec<(String, Option<String>)>,
    /// The first operand matches one of these `*` patterns.
    pub operand: Vec<String>,
    /// At least one operand matches one of these.
    pub some_operand: Vec<String>,
    /// Each operand matches one of these.
    pub every_operand: Vec<String>,
    pub min_operands: usize,
    pub behaviour: Behaviour,
}

macro_rules! roles {
    ($($variant:ident $name:literal,)*) => {
        /// What a program does with one word.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Role { $($variant,)* }

        impl Role {
            pub const NAMED: &[(&str, Self)] = &[$(($name, Self::$variant)),*];
        }
    };
}

roles! {
    Text "text", Number "number", Opaque "opaque", Suffix "suffix",
    List "list", Read "read", Write "write", Edit "edit", Delete "delete", Move "move", Link "link", Dest "dest",
    Unpack "unpack", Attach "attach", Archive "archive", Revision "revision", Include "include", Exclude "exclude",
    Prune "prune", Cwd "cwd", Project "project", Host "host", Download "download", Mount "mount",
    Connection "connection", Servers "servers",
    Command "command", PackageCommand "package-command", Module "module", Assign "assign",
    Shell "shell", ShellScript "shell-script", Script "script", Task "task", PackageScript "package-script",
    Sed "sed", Awk "awk", Jq "jq", Sql "sql", SqlFile "sql-file", Mongo "mongo",
    Python "python", JavaScript "javascript", Ruby "ruby", Perl "perl", Patch "patch",
    Php "php", Lua "lua", R "r", Redis "redis", AppleScript "applescript", Console "console", Setting "setting",
    Keys "keys", Define "define", TextOrRead "text-or-read", Argument "argument", Workspace "workspace",
}

impl Spec {
    /// The name of the command that this is a subcommand of, which for a program is empty, and its own word.
    pub fn parent_and_word(&self) -> (&str, &str) {
        self.name.rsplit_once(' ').unwrap_or(("", &self.name))
    }

    /// The full name of the subcommand `word` of `parent`, or of the program `word` if `parent` is empty.
    pub fn full_name(parent: &str, word: &str) -> String {
        if parent.is_empty() { word.into() } else { [parent, word].join(" ") }
    }

    /// Its full name, then the same with each alias.
    pub fn spellings(&self) -> impl Iterator<Item = String> {
        let (parent, word) = self.parent_and_word();
        std::iter::once(word).chain(self.aliases.iter().map(String::as_str)).map(|word| Self::full_name(parent, word))
    }

    /// The names of the commands above it, the program first.
    pub fn ancestors(&self) -> impl Iterator<Item = &str> {
        self.name.match_indices(' ').filter_map(|(at, _)| self.name.get(..at))
    }

    /// The spec of a parent that nothing declares.
    pub fn undeclared(name: &str, origin: &Origin) -> Self {
        Self { name: name.into(), origin: origin.clone(), ..Self::default() }
    }
}
