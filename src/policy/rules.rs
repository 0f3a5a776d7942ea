//! The rules of one layer that apply to one agent in one mode.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::anchors::{Depth, Globs, Linked};
use super::commands::CommandPattern;
use super::regexes::Regexes;
use super::{Agent, Layer, RuleKey};
use crate::analysis::Map;
use crate::format::{Matcher, Paths, Rule};
use crate::model::{Access, ActionKind, PathUse, Run, Text, Verdict, path};
use crate::programs::Catalog;
use crate::text::glob;

/// How many programs' candidates are kept, so that a long history takes no more memory than a short one.
const KEPT: usize = 4_096;

pub(super) struct Rules<'a> {
    layer: &'a Layer,
    /// The tables that bind the agent.
    tables: Vec<&'a Agent>,
    agent: Option<String>,
    mode: Option<String>,
    pub regexes: Regexes,
    /// By the program as written and its first subcommand.
    for_commands: RefCell<Map<String, Rc<[Candidate]>>>,
    /// For lists, reads, writes, hosts, tools and effects.
    for_others: [OnceCell<Rc<[Candidate]>>; 6],
}

/// A rule with those of its command patterns that are in question.
pub(super) struct Candidate {
    pub rule: Rc<Rule>,
    pub patterns: Vec<Rc<CommandPattern>>,
    pub except: OnceCell<Vec<CommandPattern>>,
    /// Where links take the path patterns of its matcher, its `except`, its `if_secret` and its `within`.
    linked: [OnceCell<Vec<Linked>>; 4],
}

impl Candidate {
    fn new(rule: Rc<Rule>, patterns: Vec<Rc<CommandPattern>>) -> Self {
        Self { rule, patterns, except: OnceCell::new(), linked: Default::default() }
    }

    pub fn paths(&self) -> Globs<'_> {
        let [linked, ..] = &self.linked;
        let depth = match (self.rule.preset, &self.rule.matcher) {
            (false, _) => Depth::Everywhere,
            (true, Matcher::Read(_)) => Depth::Top,
            (true, _) => Depth::Personal,
        };
        Globs { list: paths(&self.rule.matcher), linked, depth }
    }

    pub fn excepted_paths(&self) -> Globs<'_> {
        let [_, linked, ..] = &self.linked;
        Globs { list: self.rule.except.as_ref().map_or(Paths::NONE, paths), linked, depth: Depth::Everywhere }
    }

    pub fn if_secret(&self) -> Globs<'_> {
        let [_, _, linked, _] = &self.linked;
        Globs { list: &self.rule.if_secret, linked, ..self.paths() }
    }

    pub fn within(&self) -> Globs<'_> {
        let [.., linked] = &self.linked;
        Globs { list: &self.rule.within, linked, depth: Depth::Everywhere }
    }
}

impl<'a> Rules<'a> {
    pub fn new(layer: &'a Layer, agent: Option<String>, mode: Option<String>) -> Self {
        let tables = layer.agents.iter().filter(|table| Some(&table.name) == agent.as_ref()).collect();
        let (regexes, for_commands, for_others) = Default::default();
        Self { layer, tables, agent, mode, regexes, for_commands, for_others }
    }

    /// The rules that could match a deed.
    pub fn candidates(&self, kind: &ActionKind, catalog: &Catalog, home: &str) -> Rc<[Candidate]> {
        let [lists, reads, writes, hosts, tools, effects] = &self.for_others;
        let (kept, key) = match kind {
            ActionKind::Run(run) => return self.for_command(run, catalog, home),
            ActionKind::Path(PathUse { access: Access::List, .. }) => (lists, RuleKey::List),
            ActionKind::Path(PathUse { access: Access::Read, .. }) => (reads, RuleKey::Read),
            ActionKind::Path(_) => (writes, RuleKey::Write),
            ActionKind::Host(_) => (hosts, RuleKey::Host),
            ActionKind::Tool { .. } => (tools, RuleKey::Tool),
            ActionKind::Effect { .. } => (effects, RuleKey::Effect),
            ActionKind::Unknown(..) => return Rc::new([]),
        };
        Rc::clone(
            kept.get_or_init(|| self.under(key).into_iter().map(|rule| Candidate::new(rule, Vec::new())).collect()),
        )
    }

    fn for_command(&self, run: &Run, catalog: &Catalog, home: &str) -> Rc<[Candidate]> {
        let written = run.words.first().map(Text::to_string).unwrap_or_default();
        let name =
            run.command.iter().take(2).fold(path::base_name(&written).to_owned(), |name, word| name + " " + word);
        let spec = run.command.first().and_then(|program| catalog.child("", program));
        let candidate = |rule: Rc<Rule>| {
            let Matcher::Command(commands) = &rule.matcher else { return Some(Candidate::new(rule, Vec::new())) };
            let in_question = commands.iter().filter(|words| {
                CommandPattern::may_match(words, run, path::base_name(&written), spec.as_deref(), catalog)
            });
            let patterns: Vec<_> = in_question.map(|words| CommandPattern::new(words, catalog, home).into()).collect();
            (!patterns.is_empty()).then(|| Candidate::new(rule, patterns))
        };
        let mut kept = self.for_commands.borrow_mut();
        if kept.len() >= KEPT {
            kept.clear();
        }
        let key = match run.command.as_slice() {
            [program, subcommand, ..] => RuleKey::Subcommand(program, subcommand),
            command => RuleKey::Program(command.first().map_or("", String::as_str)),
        };
        Rc::clone(kept.entry(name).or_insert_with(|| self.under(key).into_iter().filter_map(candidate).collect()))
    }

    fn extended(&self) -> impl Iterator<Item = &'a Layer> {
        self.tables.iter().filter_map(|table| table.extends.as_ref())
    }

    fn setting(&self, get: impl Fn(&Layer) -> Option<Verdict>) -> Option<Verdict> {
        self.extended().chain([self.layer]).filter_map(get).max()
    }

    pub fn unmatched(&self) -> Verdict {
        let own = self.tables.iter().filter_map(|table| table.unmatched).max();
        self.settle(own.or_else(|| self.setting(|layer| layer.unmatched)).unwrap_or(Verdict::Pass), false)
    }

    /// What a verdict becomes under `on_ask`.
    pub fn settle(&self, verdict: Verdict, preset: bool) -> Verdict {
        let stricter = || self.setting(|layer| layer.on_ask.max(layer.on_preset_ask.filter(|_| preset)));
        (verdict == Verdict::Ask).then(stricter).flatten().unwrap_or(verdict)
    }

    /// The agent whose `tools` leave this tool out.
    pub fn boundary(&self, tool: &str) -> Option<&'a str> {
        let lacks = |tools: &Vec<String>| !tools.iter().any(|pattern| is_tool(pattern, tool));
        self.tables.iter().find(|table| table.tools.as_ref().is_some_and(lacks)).map(|table| table.name.as_str())
    }

    /// The rules that can match one kind of action. Users' `command` and `regex` rules come with every program.
    pub fn under(&self, key: RuleKey) -> Vec<Rc<Rule>> {
        let replaces_allows = self.extended().next().is_some();
        let mut found = Vec::new();
        for (source, is_base) in [(self.layer, true)].into_iter().chain(self.extended().map(|layer| (layer, false))) {
            let own = source.rules.iter().filter(|rule| is_under(&rule.matcher, key)).cloned();
            let applies = |rule: &Rc<Rule>| {
                let dropped = is_base && replaces_allows && rule.verdict == Verdict::Allow && rule.agents.is_empty();
                let disabled = self.layer.disabled.contains(&rule.id) || source.disabled.contains(&rule.id);
                !dropped
                    && !disabled
                    && names(&rule.agents, self.agent.as_deref())
                    && names(&rule.modes, self.mode.as_deref())
            };
            let known = if is_base { 0 } else { found.len() };
            for rule in source.presets.rules(key).into_iter().map(Rc::new).chain(own).filter(applies) {
                if !found
                    .iter()
                    .take(known)
                    .any(|known: &Rc<Rule>| known.origin == rule.origin && known.matcher == rule.matcher)
                {
                    found.push(rule);
                }
            }
        }
        found
    }

    /// Whether a rule denies, and no other can override it.
    pub fn is_final(&self, rule: &Rule) -> bool {
        let mut others = self.extended().chain([self.layer]).flat_map(|layer| &layer.rules);
        rule.verdict == Verdict::Deny && !others.any(|other| other.overrides.contains(&rule.id))
    }

    /// The user's own rules that restrict some command.
    pub fn command_restrictions(&self) -> impl Iterator<Item = Rc<Rule>> {
        self.under(RuleKey::Program("")).into_iter().filter(|rule| rule.verdict.stops())
    }
}

/// The Agent tool is listed as `Task`.
pub(super) fn is_tool(pattern: &str, tool: &str) -> bool {
    glob::stars(pattern, tool) || (pattern == "Task" && tool == "Agent")
}

fn names(patterns: &[String], name: Option<&str>) -> bool {
    patterns.is_empty() || name.is_some_and(|name| patterns.iter().any(|pattern| glob::stars(pattern, name)))
}

fn paths(matcher: &Matcher) -> &Paths {
    match matcher {
        Matcher::Read(patterns) | Matcher::Write(patterns) | Matcher::Delete(patterns) => patterns,
        Matcher::Command(_) | Matcher::Regex(_) | Matcher::Host(_) | Matcher::Tool(_) | Matcher::Effect(_) => {
            Paths::NONE
        }
    }
}

fn is_under(matcher: &Matcher, key: RuleKey) -> bool {
    match matcher {
        Matcher::Command(_) | Matcher::Regex(_) => matches!(key, RuleKey::Program(_) | RuleKey::Subcommand(..)),
        Matcher::Read(_) => matches!(key, RuleKey::Read | RuleKey::List),
        Matcher::Write(_) | Matcher::Delete(_) => key == RuleKey::Write,
        Matcher::Host(_) => key == RuleKey::Host,
        Matcher::Tool(_) => key == RuleKey::Tool,
        Matcher::Effect(_) => key == RuleKey::Effect,
    }
}
