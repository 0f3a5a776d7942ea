//! A checked spec: what one program or subcommand does with its arguments. docs/programs.md gives the format.

use serde::{Deserialize, Serialize};

use super::sparse::sparse;
use super::spec_keys::{named, optional_keys};
use super::{Flags, Origin, Traits};
use crate::model::Effect;

#[derive(Clone, Debug, Default, PartialEq)]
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
    pub traits: Traits,
    pub cases: Vec<Case>,
    /// Empty for a built-in spec.
    pub origin: Origin,
}

sparse! {
    Spec {
        name, aliases, style, flags, shared_flags, any_flags, flags_first, remote, remote_paths, package_script,
        launcher_files, behaviour, traits, cases, origin,
    }
}

named! {
    /// How a program reads its flags. `Posix` is `Getopt` on GNU, but on BSD its flags end at the first operand.
    Style "style" { Getopt "getopt", Posix "posix", Go "go", Tar "tar", None "none", PowerShell "powershell" }
}

named! {
    /// The syntax of the pattern that a command searches for.
    PatternSyntax "syntax" {
        Basic "basic", Extended "extended", Perl "perl", Fixed "fixed",
        PerlAnyCase "perl-any-case", FixedAnyCase "fixed-any-case", Unknown "unknown",
    }
}

optional_keys! {
    /// What a command does with its operands and its standard input.
    Behaviour {
        /// The role of each operand, with ... on the one that repeats
        operands: Vec<Operand>,
        /// The operand that it takes when none is given
        default: String,
        /// What it does besides touching a path or a host
        effect: Vec<Effect>,
        /// The role of its standard input
        stdin: Role,
        /// It reaches all that lies beneath a folder
        recursive: bool,
        /// It leaves out hidden files beneath a folder
        skips_hidden: bool,
        /// It follows links beneath a folder
        follows_links: bool,
        /// The names of the ignore files that it obeys, the strongest first
        ignore_files: String,
        /// The syntax of the pattern whose matching lines it prints
        pattern: PatternSyntax,
        /// The names of the files beneath a folder that it may rewrite, like `*.py *.pyi`
        rewrites: String,
        /// Shell code that it amounts to, for restricting rules. Its operands are $1, $2 and so on
        also_runs: String,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operand {
    pub role: Role,
    /// At most one operand of a spec repeats.
    pub repeats: bool,
}

/// A `when` table. Every condition that is given must hold.
#[derive(Clone, Debug, Default, PartialEq)]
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
    pub max_operands: Option<usize>,
    /// No flag but these is present.
    pub only_flags: Option<Vec<String>>,
    pub behaviour: Behaviour,
    pub traits: Traits,
}

sparse! {
    Case {
        flags, without, operand, some_operand, every_operand, min_operands, max_operands, only_flags, behaviour, traits,
    }
}

named! {
    /// What a program does with one word.
    Role "role" {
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
        PowerShell "powershell",
    }
}

impl Case {
    /// Such a case changes no word's role, so the command stays explained even if its conditions are in doubt.
    pub fn only_sets_traits(&self) -> bool {
        self.behaviour == Behaviour::default() && self.traits != Traits::default()
    }
}

impl Spec {
    /// This spec with the traits of the one that it replaces, unless it gives some of its own.
    pub fn with_traits_of(mut self, replaced: &Self) -> Self {
        let has_traits = |case: &&Case| case.traits != Traits::default();
        if self.traits == Traits::default() && !self.cases.iter().any(|case| has_traits(&case)) {
            let traits_only = |case: &Case| Case { behaviour: Behaviour::default(), ..case.clone() };
            self.traits = replaced.traits.clone();
            self.cases.extend(replaced.cases.iter().filter(has_traits).map(traits_only));
        }
        self
    }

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
