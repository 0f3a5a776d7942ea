//! The rules of one layer that apply to one agent in one mode.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::matching::{Candidate, CommandPattern, Regexes, is_tool};
use super::{Agent, Layer, RuleKey};
use crate::analysis::Map;
use crate::format::{Matcher, Rule};
use crate::model::{Access, ActionKind, PathUse, Run, Text, Verdict, path};
use crate::programs::Catalog;
use crate::text::glob;

/// How many programs' candidates are kept, so that a long history takes no more memory than a short one.
const KEPT: usize = 4_096;

pub struct Rules<'a> {
    layer: &'a Layer,
    /// The tables that bind the agent.
    tables: Vec<&'a Agent>,
    agent: Option<String>,
    mode: Option<String>,
    pub(super) regexes: Regexes,
    /// Whether files are saved for undo.
    pub(super) saves: bool,
    /// By the program as written and its first subcommand.
    for_commands: RefCell<Map<String, Rc<[Candidate]>>>,
    for_others: RefCell<Map<RuleKey<'static>, Rc<[Candidate]>>>,
}

impl<'a> Rules<'a> {
    pub fn new(layer: &'a Layer, agent: Option<String>, mode: Option<String>) -> Self {
        let tables = layer.agents.iter().filter(|table| Some(&table.name) == agent.as_ref()).collect();
        let (regexes, for_commands, for_others) = Default::default();
        Self { layer, tables, agent, mode, regexes, saves: true, for_commands, for_others }
    }

    pub(super) fn saving(self, saves: bool) -> Self {
        Self { saves, ..self }
    }

    /// The rules that could match an action of this kind.
    pub(super) fn candidates(&self, kind: &ActionKind, catalog: &Catalog, home: &str) -> Rc<[Candidate]> {
        let key = match kind {
            ActionKind::Run(run) => return self.for_command(run, catalog, home),
            ActionKind::Path(PathUse { access: Access::List, .. }) => RuleKey::List,
            ActionKind::Path(PathUse { access: Access::Read, .. }) => RuleKey::Read,
            ActionKind::Path(_) => RuleKey::Write,
            ActionKind::Host(_) => RuleKey::Host,
            ActionKind::Tool { .. } => RuleKey::Tool,
            ActionKind::Effect { effect, .. } => RuleKey::Effect(*effect),
            ActionKind::Unknown(..) => return Rc::new([]),
        };
        let find = || self.under(key).into_iter().map(|rule| Candidate::new(rule, Vec::new())).collect();
        Rc::clone(self.for_others.borrow_mut().entry(key).or_insert_with(find))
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

    /// The layer, then what the agent's tables extend.
    pub fn sources(&self) -> impl Iterator<Item = &'a Layer> {
        [self.layer].into_iter().chain(self.tables.iter().filter_map(|table| table.extends.as_ref()))
    }

    fn setting(&self, get: impl Fn(&Layer) -> Option<Verdict>) -> Option<Verdict> {
        self.sources().filter_map(get).max()
    }

    pub fn unmatched(&self) -> Verdict {
        let own = self.tables.iter().filter_map(|table| table.unmatched).max();
        let verdict = own.or_else(|| self.setting(|layer| layer.unmatched)).unwrap_or(Verdict::Pass);
        if verdict == Verdict::Ask { self.ask() } else { verdict }
    }

    /// What `ask` becomes under `on_ask`.
    pub fn ask(&self) -> Verdict {
        self.setting(|layer| layer.on_ask).unwrap_or(Verdict::Ask)
    }

    /// What it becomes in a preset's rule, where a preset's own `on_ask` counts too.
    pub fn preset_ask(&self) -> Verdict {
        self.ask().max(self.setting(|layer| layer.on_preset_ask).unwrap_or(Verdict::Ask))
    }

    pub fn verdict_of(&self, rule: &Rule) -> Verdict {
        match rule.verdict {
            Verdict::Ask if rule.preset => self.preset_ask(),
            Verdict::Ask => self.ask(),
            other => other,
        }
    }

    /// A tool must be in each of these lists.
    pub fn tool_lists(&self) -> impl Iterator<Item = Vec<String>> {
        self.tables.iter().filter_map(|table| table.tools.clone())
    }

    /// The agent whose `tools` leave this tool out.
    pub fn agent_without(&self, tool: &str) -> Option<&'a str> {
        let lacks = |tools: &Vec<String>| !tools.iter().any(|pattern| is_tool(pattern, tool));
        self.tables.iter().find(|table| table.tools.as_ref().is_some_and(lacks)).map(|table| table.name.as_str())
    }

    /// The rules that can match one kind of action. Users' `command` and `regex` rules come with every program.
    pub fn under(&self, key: RuleKey) -> Vec<Rc<Rule>> {
        let mut found: Vec<Rc<Rule>> = Vec::new();
        for source in self.sources() {
            let own = source.rules.iter().filter(|rule| is_under(&rule.matcher, key)).cloned();
            let applies = |rule: &Rc<Rule>| {
                self.is_enabled(source, rule)
                    && names(&rule.agents, self.agent.as_deref())
                    && names(&rule.modes, self.mode.as_deref())
            };
            let earlier = found.len();
            for rule in source.presets.rules(key).into_iter().chain(own).filter(applies) {
                if !found.iter().take(earlier).any(|known| known.origin == rule.origin && known.matcher == rule.matcher)
                {
                    found.push(rule);
                }
            }
        }
        found
    }

    /// Every enabled rule once and whole, whatever its `agent` and `mode` say. Too slow for the hook.
    pub fn all(&self) -> Vec<Rule> {
        let mut seen = BTreeSet::new();
        let enabled = self.sources().flat_map(|source| {
            let rules = source.presets.all_rules().into_iter().chain(source.rules.iter().map(|own| Rule::clone(own)));
            rules.filter(move |rule| self.is_enabled(source, rule))
        });
        enabled.filter(|rule| seen.insert((rule.origin.file.clone(), rule.origin.bytes.start))).collect()
    }

    /// An agent that extends something keeps, of the policy's own allows, only those that name agents.
    fn is_enabled(&self, source: &Layer, rule: &Rule) -> bool {
        let is_replaced = std::ptr::eq(source, self.layer) && self.sources().nth(1).is_some();
        let is_dropped = is_replaced && rule.verdict == Verdict::Allow && rule.agents.is_empty();
        let is_disabled = self.layer.disabled.contains(&rule.id) || source.disabled.contains(&rule.id);
        !is_dropped && !is_disabled
    }

    /// Whether a rule denies, and no other can override it.
    pub fn is_final(&self, rule: &Rule) -> bool {
        let mut others = self.sources().flat_map(|layer| &layer.rules);
        rule.verdict == Verdict::Deny && !others.any(|other| other.overrides.contains(&rule.id))
    }

    /// The user's own rules that restrict some command.
    pub fn command_restrictions(&self) -> impl Iterator<Item = Rc<Rule>> {
        self.under(RuleKey::Program("")).into_iter().filter(|rule| rule.verdict.stops())
    }
}

fn names(patterns: &[String], name: Option<&str>) -> bool {
    patterns.is_empty() || name.is_some_and(|name| patterns.iter().any(|pattern| glob::stars(pattern, name)))
}

fn is_under(matcher: &Matcher, key: RuleKey) -> bool {
    match matcher {
        Matcher::Command(_) | Matcher::Regex(_) => matches!(key, RuleKey::Program(_) | RuleKey::Subcommand(..)),
        Matcher::Read(_) => matches!(key, RuleKey::Read | RuleKey::List),
        Matcher::Write(_) | Matcher::Delete(_) => key == RuleKey::Write,
        Matcher::Host(_) => key == RuleKey::Host,
        Matcher::Tool(_) => key == RuleKey::Tool,
        Matcher::Effect(_) => matches!(key, RuleKey::Effects | RuleKey::Effect(_)),
    }
}
