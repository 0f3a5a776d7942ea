//! A checked rule, and the keys that it is read from. A new condition is a field of [`Rule`] and a row of [`OPTIONS`].

use serde::{Deserialize, Serialize};

use super::keys::{self, Field, Key, Type};
use super::read::{paths, patterns};
use super::sparse::sparse;
use super::{Name, Origin, Pattern, Strings};
use crate::model::{Effect, PathState, Verdict};

/// Path patterns, of which a preset has hundreds.
pub type Paths = Strings;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rule {
    /// As given, or the file's name and the line.
    pub id: String,
    /// Never `Pass`.
    pub verdict: Verdict,
    pub matcher: Matcher,
    /// Of the same kind as `matcher`, except that an `effect` rule's exceptions are commands.
    pub except: Option<Matcher>,
    pub exact: bool,
    pub within: Paths,
    /// Further paths of a `read` rule. A file among them, or also in `matcher`, matches only if it holds a secret.
    pub if_secret: Paths,
    /// For an allow, exactly the variables that the call sets for the command.
    pub env: Option<Vec<String>>,
    /// For an allow, the folder that the command runs in. As written: absolute, under `~`, or relative to the project.
    pub cwd: Option<String>,
    /// For an allow, the project that the session is in. Written as `cwd` is.
    pub project: Option<String>,
    /// Only actions on a whole tree match.
    pub recursive: bool,
    /// Only paths in one of these states match. Empty for any.
    pub states: Vec<PathState>,
    /// Only removing a path, or overwriting a file, matches.
    pub replaces: bool,
    /// An allow for `write` also covers removing paths in these states.
    pub deletes: Vec<PathState>,
    /// With `undo = false`, an allow covers only what needs no saving.
    pub if_saved: bool,
    /// It stops only what certainly matches, and looks at what a search would print. docs/policy.md has the details.
    pub lenient: bool,
    /// `*` wildcards, as are `agents` and `modes`.
    pub branches: Vec<String>,
    /// One of them matches the text that a write adds.
    pub content: Vec<Pattern>,
    /// One of them matches something on the disk.
    pub if_exists: Paths,
    /// The tool's name says that it does one of these. An allow that names that very tool lifts the rule.
    pub verbs: Vec<String>,
    /// Each field of the tool's input must match one of its patterns.
    pub input: Vec<(String, Vec<Pattern>)>,
    pub agents: Vec<String>,
    pub modes: Vec<String>,
    pub overrides: Vec<String>,
    /// `None` follows the file's `observe`.
    pub observe: Option<bool>,
    pub reason: Option<String>,
    pub examples: Vec<Name>,
    pub not_examples: Vec<Name>,
    pub origin: Origin,
    /// It comes with callvet, and is not a user's own. That has no say in what it matches.
    pub preset: bool,
}

sparse! {
    Rule {
        id, verdict, matcher, except, exact, within, if_secret, env, cwd, project, recursive, states, replaces, deletes,
        if_saved, lenient, branches, content, if_exists, verbs, input, agents, modes, overrides, observe, reason,
        examples, not_examples, origin, preset,
    }
}

/// Any one entry may match.
///
/// A path pattern has had its `{a,b}` alternatives multiplied out. It starts with `/`, `**`, `~`, `{project}`,
/// `{tmp}`, `{callvet}` or `{policy}` as a whole part: a relative one has been given `{project}/`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Matcher {
    /// Each is a command's words, of which there is at least one.
    Command(Vec<Vec<String>>),
    Regex(Vec<Pattern>),
    Read(Paths),
    Write(Paths),
    Delete(Paths),
    /// In lower case, with `*` wildcards.
    Host(Vec<String>),
    Tool(Vec<String>),
    Effect(Vec<Effect>),
}

impl Default for Matcher {
    /// Matches nothing.
    fn default() -> Self {
        Self::Tool(Vec::new())
    }
}

/// A rule has exactly one of these. Its `except` is read by the same function.
pub(super) const MATCHERS: &[Field<Option<Matcher>>] = &[
    Key::new("command", Type::Strings, "A program, its subcommands, then flags and operands in any order").read(
        |matcher, reader, table, key| *matcher = reader.list(table, key, patterns::command).map(Matcher::Command),
    ),
    Key::new("regex", Type::Strings, "A regex on one simple command at a time")
        .read(|matcher, reader, table, key| *matcher = reader.list(table, key, patterns::regex).map(Matcher::Regex)),
    Key::new("read", Type::Strings, "Patterns for paths whose contents are read")
        .read(|matcher, reader, table, key| *matcher = reader.paths(table, key).map(Matcher::Read)),
    Key::new("write", Type::Strings, "Patterns for paths that are created or changed")
        .read(|matcher, reader, table, key| *matcher = reader.paths(table, key).map(Matcher::Write)),
    Key::new("delete", Type::Strings, "Patterns for paths that are removed")
        .read(|matcher, reader, table, key| *matcher = reader.paths(table, key).map(Matcher::Delete)),
    Key::new("host", Type::Strings, "Host names, with * wildcards")
        .read(|matcher, reader, table, key| *matcher = reader.list(table, key, patterns::host).map(Matcher::Host)),
    Key::new("tool", Type::Strings, "Tool names, with * wildcards")
        .read(|matcher, reader, table, key| *matcher = reader.list(table, key, patterns::tool).map(Matcher::Tool)),
    Key::new("effect", Type::Effects, "What a command does besides touching a path or a host")
        .read(|matcher, reader, table, key| *matcher = reader.list(table, key, patterns::effect).map(Matcher::Effect)),
];

const STATES: Type = Type::SomeOf(|| keys::names(&PathState::NAMED));

/// A rule's other keys, in the order in which they are read.
///
/// `whole` leaves out a condition that has an error, so that a restriction matches no less than was meant.
pub(super) const OPTIONS: &[Field<Rule>] = &[
    Key::new("id", Type::String, "The rule's name in messages, `disable` and `overrides`")
        .read(|rule, reader, table, key| rule.id = reader.id(table, key)),
    Key::new("except", Type::Strings, "Takes matches away, in the matcher's own syntax")
        .read(|rule, reader, table, key| rule.except = reader.except(table, key)),
    Key::new("exact", Type::Boolean, "No further word may follow the command")
        .goes_with(&["command"])
        .read(|rule, reader, table, key| rule.exact = reader.switch(table, key).unwrap_or_default()),
    Key::new("within", Type::Strings, "Every path that the command touches is known and inside these patterns")
        .goes_with(&["command", "regex", "effect"])
        .read(|rule, reader, table, key| rule.within = reader.path_condition(table, key)),
    Key::new("if_secret", Type::Strings, "Patterns for files that match only if they hold a secret")
        .goes_with(&["read"])
        .only_in(&["deny", "defer", "ask"])
        .read(|rule, reader, table, key| {
            reader.check_filled(table, key);
            rule.if_secret = reader.paths(table, key).unwrap_or_default();
        }),
    Key::new(
        "env",
        Type::Strings,
        "In an allow: exactly the variables that the call sets for the command, as NAME=value",
    )
    .goes_with(&["command", "regex"])
    .only_in(&["allow"])
    .read(|rule, reader, table, key| rule.env = reader.list(table, key, patterns::text)),
    Key::new("cwd", Type::String, "In an allow: the folder that the command runs in")
        .goes_with(&["command", "regex"])
        .only_in(&["allow"])
        .read(|rule, reader, table, key| rule.cwd = reader.one(table, key, paths::folder)),
    Key::new("project", Type::String, "In an allow: the one project that it holds in")
        .only_in(&["allow"])
        .read(|rule, reader, table, key| rule.project = reader.one(table, key, paths::folder)),
    Key::new("recursive", Type::Boolean, "Only actions on a whole tree match")
        .goes_with(&["read", "write", "delete"])
        .read(|rule, reader, table, key| rule.recursive = reader.switch(table, key).unwrap_or_default()),
    Key::new("state", STATES, "What is at stake in the paths that are changed")
        .goes_with(&["write", "delete", "command", "regex", "effect"])
        .read(|rule, reader, table, key| rule.states = reader.condition(table, key, patterns::state)),
    Key::new("replaces", Type::Boolean, "Only removing a path or overwriting a file matches")
        .goes_with(&["write", "delete"])
        .only_in(&["deny", "defer", "ask"])
        .read(|rule, reader, table, key| rule.replaces = reader.switch(table, key).unwrap_or_default()),
    Key::new("deletes", STATES, "In an allow: it also covers removing paths in these states")
        .goes_with(&["write"])
        .only_in(&["allow"])
        .read(|rule, reader, table, key| rule.deletes = reader.condition(table, key, patterns::state)),
    Key::new("if_saved", Type::Boolean, "In an allow: with undo = false, it covers only what needs no saving")
        .goes_with(&["write", "delete", "effect"])
        .only_in(&["allow"])
        .read(|rule, reader, table, key| rule.if_saved = reader.switch(table, key).unwrap_or_default()),
    Key::new("lenient", Type::Boolean, "Stop only what certainly matches, as the presets do")
        .read(|rule, reader, table, key| rule.lenient = reader.switch(table, key).unwrap_or(rule.lenient)),
    Key::new("branch", Type::Strings, "The branch that a git command changes, or else the one checked out")
        .read(|rule, reader, table, key| rule.branches = reader.condition(table, key, patterns::text)),
    Key::new("content", Type::Strings, "Regexes on the text that a write adds")
        .goes_with(&["write"])
        .read(|rule, reader, table, key| rule.content = reader.condition(table, key, patterns::regex)),
    Key::new("if_exists", Type::Strings, "Patterns for paths of which one must exist")
        .read(|rule, reader, table, key| rule.if_exists = reader.path_condition(table, key)),
    Key::new(
        "verbs",
        Type::Strings,
        "Words of which the tool's name holds one. An allow that names the very tool lifts it",
    )
    .goes_with(&["tool"])
    .only_in(&["ask"])
    .read(|rule, reader, table, key| {
        rule.verbs = reader.condition(table, key, |verb| patterns::text(&verb.to_lowercase()))
    }),
    Key::new("input", Type::StringsByName, "Regexes on the tool's input fields")
        .read(|rule, reader, table, key| rule.input = reader.input(table, key)),
    Key::new("agent", Type::Strings, "The calling agent")
        .read(|rule, reader, table, key| rule.agents = reader.condition(table, key, patterns::text)),
    Key::new("mode", Type::Strings, "The permission mode")
        .read(|rule, reader, table, key| rule.modes = reader.condition(table, key, patterns::mode)),
    Key::new("overrides", Type::RuleIds, "Where this rule matches, the rules with these ids do not")
        .read(|rule, reader, table, key| rule.overrides = reader.overrides(table, key, &rule.id)),
    Key::new("observe", Type::Boolean, "The rule decides nothing; what it would have decided is logged")
        .read(|rule, reader, table, key| rule.observe = reader.switch(table, key)),
    Key::new("reason", Type::String, "Shown to the person and the agent. Say what to do instead")
        .read(|rule, reader, table, key| rule.reason = reader.one(table, key, |text| patterns::text(text.trim()))),
    Key::new("examples", Type::Strings, "Commands that the rule must match")
        .read(|rule, reader, table, key| rule.examples = reader.names(table, key).unwrap_or_default()),
    Key::new("not_examples", Type::Strings, "Commands that the rule must not match")
        .read(|rule, reader, table, key| rule.not_examples = reader.names(table, key).unwrap_or_default()),
];

pub(super) fn keys() -> impl Iterator<Item = &'static Key> + Clone {
    keys::of(MATCHERS).chain(keys::of(OPTIONS))
}

pub(super) fn matcher_names() -> impl Iterator<Item = &'static str> + Clone {
    keys::of(MATCHERS).map(|key| key.name)
}
