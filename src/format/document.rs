//! One checked policy file, before what it extends is brought in, and the keys of its top level, agents and tests.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::keys::{Field, Key, Type, names};
use super::read::reader::{Parsed, Reader, Section, UnlocatedError, choice};
use super::read::{paths, patterns};
use super::{Origin, Rule, Spec, ToolSpec};
use crate::model::{PathState, Verdict, tool};

/// What starts the digest of a policy, where people read or write it.
pub const DIGEST_PREFIX: &str = "sha256:";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub file: String,
    /// Presets and files. `None` if the key is left out.
    pub extends: Option<Vec<Name>>,
    pub unmatched: Option<Verdict>,
    pub on_ask: Option<Verdict>,
    /// As written: absolute, under `~`, or relative to the project.
    pub roots: Vec<String>,
    pub disable: Vec<Name>,
    /// The default of its own rules, which they have been given.
    pub lenient: bool,
    /// It decides nothing, and nor does what it extends.
    pub observe: bool,
    /// In the order of the file.
    pub rules: Vec<Rule>,
    /// The ids that its rules were given by an `id` key.
    pub ids: Vec<Name>,
    /// The ids that its rules' `overrides` name.
    pub overridden: Vec<Name>,
    pub agents: Vec<AgentTable>,
    /// The hook, which caches documents, runs none.
    #[serde(skip)]
    pub tests: Vec<Test>,
    pub specs: Vec<Spec>,
    pub tool_specs: Vec<ToolSpec>,
    pub log: Option<Log>,
    /// A program and its arguments.
    pub notify: Option<Vec<String>>,
    pub brief: Option<bool>,
    pub undo: Option<bool>,
    /// Presets.
    pub defaults: Vec<Name>,
    /// Digests, which start with `sha256:`, and folders that are absolute or under `~`.
    pub trust: Vec<Name>,
}

/// A name or an example, whose meaning depends on other files, with its place for reporting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name {
    pub text: String,
    pub origin: Origin,
}

/// An `[agent.NAME]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentTable {
    pub name: String,
    pub extends: Option<Vec<Name>>,
    pub unmatched: Option<Verdict>,
    pub tools: Option<Vec<String>>,
    pub origin: Origin,
}

/// A `[[test]]` table. A `command` is a call of the Bash tool.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Test {
    pub tool: String,
    pub input: serde_json::Value,
    /// As written: absolute, under `~`, or relative to the project.
    pub cwd: Option<String>,
    /// The branch that is checked out.
    pub branch: Option<String>,
    /// The state of every path that the call changes.
    pub state: Option<PathState>,
    /// Files that exist, written as `cwd` is.
    pub files: Vec<String>,
    pub agent: Option<String>,
    pub mode: Option<String>,
    pub expect: Verdict,
    /// The id of the rule that must decide.
    pub rule: Option<Name>,
    pub origin: Origin,
}

/// Which decisions are logged, from fewest to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Log {
    None,
    /// Every ask, defer and deny.
    #[default]
    Stops,
    All,
}

impl Log {
    pub const NAMED: &[(&str, Self)] = &[("stops", Self::Stops), ("all", Self::All), ("none", Self::None)];
}

const UNMATCHED: Key = Key::new(
    "unmatched",
    Type::OneOf(|| verdict_names(Verdict::Pass)),
    "The verdict for an action that no rule matches",
);

pub(super) const TOP_LEVEL: &[Field<Document>] = &[
    Key::new("extends", Type::Presets, "Presets, and files relative to this one or under ~. Left out: default")
        .read(|policy, reader, table, key| policy.extends = reader.names(table, key)),
    UNMATCHED.read(|policy, reader, table, key| policy.unmatched = reader.verdict(table, key, Verdict::Pass)),
    Key::new("on_ask", Type::OneOf(|| verdict_names(Verdict::Defer)), "What every ask becomes")
        .read(|policy, reader, table, key| policy.on_ask = reader.verdict(table, key, Verdict::Defer)),
    Key::new("roots", Type::Strings, "Folders that count as {project} too")
        .read(|policy, reader, table, key| policy.roots = reader.list(table, key, paths::folder).unwrap_or_default()),
    Key::new("disable", Type::RuleIds, "Ids of rules to switch off")
        .read(|policy, reader, table, key| policy.disable = reader.names(table, key).unwrap_or_default()),
    Key::new("log", Type::OneOf(|| names(Log::NAMED)), "Which decisions are logged").read(
        |policy, reader, table, key| {
            policy.log = reader.one(table, key, |word| choice(word, "log level", Log::NAMED.iter().copied()));
        },
    ),
    Key::new("notify", Type::Strings, "A program and its arguments, started when a call waits for a person")
        .read(|policy, reader, table, key| policy.notify = reader.notify(table, key)),
    Key::new("brief", Type::Boolean, "Whether agents are told the rules beforehand")
        .read(|policy, reader, table, key| policy.brief = reader.switch(table, key)),
    Key::new("undo", Type::Boolean, "Whether files are saved before a call changes them")
        .read(|policy, reader, table, key| policy.undo = reader.switch(table, key)),
    Key::new("defaults", Type::Presets, "In the managed policy: the presets of those who have chosen none").read(
        |policy, reader, table, key| {
            reader.check_filled(table, key);
            policy.defaults = reader.names(table, key).unwrap_or_default();
        },
    ),
    Key::new("trust", Type::Strings, "In the managed policy: digests and folders of trusted project policies").read(
        |policy, reader, table, key| {
            let entry =
                |reader: &mut Reader, text: &str, at| Ok(Name { text: trusted(text)?, origin: reader.origin(at) });
            policy.trust = reader.each(table, key, entry).unwrap_or_default();
        },
    ),
    Key::new("lenient", Type::Boolean, "The default of `lenient` for the rules in this file")
        .read(|policy, reader, table, key| policy.lenient = reader.switch(table, key).unwrap_or_default()),
    Key::new("observe", Type::Boolean, "This file and what it extends decide nothing; what they would stop is logged")
        .read(|policy, reader, table, key| policy.observe = reader.switch(table, key).unwrap_or_default()),
    Key::new("deny", Type::Tables("rule"), "Rules that refuse a call")
        .read(|policy, reader, table, key| policy.rules.extend(reader.rules(table, key, policy.lenient))),
    Key::new("defer", Type::Tables("rule"), "Rules that park a headless run until a person answers")
        .read(|policy, reader, table, key| policy.rules.extend(reader.rules(table, key, policy.lenient))),
    Key::new("ask", Type::Tables("rule"), "Rules that prompt")
        .read(|policy, reader, table, key| policy.rules.extend(reader.rules(table, key, policy.lenient))),
    Key::new("allow", Type::Tables("rule"), "Rules that skip the host's prompt")
        .read(|policy, reader, table, key| policy.rules.extend(reader.rules(table, key, policy.lenient))),
    Key::new("agent", Type::TablesByName("agent"), "A table for each agent, by its name")
        .read(|policy, reader, table, key| policy.agents = reader.agents(table, key)),
    Key::new("test", Type::Tables("test"), "Calls with the verdict that `callvet check` expects")
        .read(|policy, reader, table, key| policy.tests = reader.tests(table, key)),
    Key::new("flags", Type::StringsByName, "Named lists of flags, which a spec inserts with @name")
        .read(|_, _, _, _| { /* Read with `program`. */ }),
    Key::new("program", Type::Tables("program"), "Specs: what programs do with their arguments")
        .read(|policy, reader, table, _| policy.specs = reader.specs(table)),
    Key::new("tool", Type::Tables("tool"), "Specs: what tools do with the fields of their input")
        .read(|policy, reader, table, key| policy.tool_specs = reader.tool_specs(table, key)),
    // Last, since it takes back the problems of the others.
    Key::new("requires", Type::String, "The oldest callvet that understands this file, like >=0.2")
        .read(|_, reader, table, key| check_version(reader, table, key)),
];

/// To an older callvet a newer one's keys look misspelt, so the version is the only problem worth reporting.
fn check_version(reader: &mut Reader, table: &Section, key: &str) {
    const OWN: &str = env!("CARGO_PKG_VERSION");
    let parse = |text: &str| {
        let oldest =
            text.trim().strip_prefix(">=").map(str::trim).and_then(|text| Some((text.to_owned(), version(text)?)));
        let error = || UnlocatedError::new(format!("`requires` cannot be `{text}`"));
        oldest.ok_or_else(|| error().help(r#"give the oldest version that will do, like ">=0.2""#))
    };
    if let Some((written, oldest)) = reader.one(table, key, parse)
        && Some(oldest) > OWN.split('-').next().and_then(version)
    {
        reader.problems.clear();
        let message = format!("this policy requires callvet {written} or later, and this is {OWN}");
        reader.report(table.span_of(key), message, "upgrade callvet; until then the denies that it can read hold");
    }
}

/// `0.2` is `0.2.0`.
fn version(text: &str) -> Option<[u64; 3]> {
    let mut numbers = text.split('.').map(|number| number.parse().ok());
    let mut next = || numbers.next().unwrap_or(Some(0));
    Some([next()?, next()?, next()?]).filter(|_| numbers.next().is_none())
}

fn trusted(text: &str) -> Parsed<String> {
    match text.strip_prefix(DIGEST_PREFIX) {
        Some(hex) if hex.len() == 64 && hex.bytes().all(|digit| digit.is_ascii_hexdigit()) => Ok(text.to_lowercase()),
        None if text.starts_with(['/', '~']) && !text.contains('*') => paths::folder(text),
        _ => Err(UnlocatedError::new(format!("`{text}` is neither a digest nor a folder")).help(
            "give the digest that `callvet trust --dry-run` prints, or a folder that is absolute or under `~`, without `*`",
        )),
    }
}

pub(super) const AGENT: &[Field<AgentTable>] = &[
    Key::new("extends", Type::Presets, "Presets and files whose allows replace the policy's, for this agent")
        .read(|agent, reader, table, key| agent.extends = reader.names(table, key)),
    UNMATCHED.read(|agent, reader, table, key| agent.unmatched = reader.verdict(table, key, Verdict::Pass)),
    Key::new("tools", Type::Strings, "The only tools that it may use")
        .read(|agent, reader, table, key| agent.tools = reader.list(table, key, patterns::tool)),
];

fn bash_input(command: &str) -> Parsed<serde_json::Value> {
    Ok(json!({ "command": command }))
}

pub(super) const TEST: &[Field<Test>] = &[
    Key::new("command", Type::String, "A shell command")
        .read(|test, reader, table, key| test.input = reader.one(table, key, bash_input).unwrap_or(json!({}))),
    Key::new("tool", Type::String, "Any tool, in place of `command`").read(|test, reader, table, key| {
        test.tool = reader.one(table, key, patterns::tool).unwrap_or(tool::BASH.into())
    }),
    Key::new("input", Type::Object, "That tool's input")
        .read(|test, reader, table, key| test.input = reader.json(table, key).unwrap_or(test.input.take())),
    Key::new("cwd", Type::String, "The folder that the call starts in")
        .read(|test, reader, table, key| test.cwd = reader.one(table, key, paths::folder)),
    Key::new("state", Type::OneOf(|| names(&PathState::NAMED)), "The state of every path that the call changes")
        .read(|test, reader, table, key| test.state = reader.one(table, key, patterns::state)),
    Key::new("branch", Type::String, "The branch that is checked out. Left out: main")
        .read(|test, reader, table, key| test.branch = reader.one(table, key, patterns::text)),
    Key::new("files", Type::Strings, "Files that exist, and are empty")
        .read(|test, reader, table, key| test.files = reader.list(table, key, paths::folder).unwrap_or_default()),
    Key::new("agent", Type::String, "The calling agent")
        .read(|test, reader, table, key| test.agent = reader.one(table, key, patterns::text)),
    Key::new("mode", Type::String, "The permission mode")
        .read(|test, reader, table, key| test.mode = reader.one(table, key, patterns::mode)),
    Key::new("expect", Type::OneOf(|| verdict_names(Verdict::Allow)), "The verdict")
        .read(|test, reader, table, key| test.expect = reader.verdict(table, key, Verdict::Allow).unwrap_or_default()),
    Key::new("rule", Type::String, "The id of the rule that must decide")
        .read(|test, reader, table, key| test.rule = reader.name(table, key)),
];

pub(super) fn verdicts_from(mildest: Verdict) -> impl Iterator<Item = Verdict> + Clone {
    Verdict::ALL.into_iter().filter(move |verdict| *verdict >= mildest)
}

fn verdict_names(mildest: Verdict) -> Vec<&'static str> {
    verdicts_from(mildest).map(Verdict::name).collect()
}
