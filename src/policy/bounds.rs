//! What a policy holds an agent to, apart from any one call.

use std::rc::Rc;

use super::rules::Rules;
use super::{Layer, Policy, RuleKey};
use crate::format::{Rule, did_you_mean};
use crate::model::{Error, Verdict};
use crate::text::glob;

const KEYS: [RuleKey; 6] =
    [RuleKey::Tool, RuleKey::Program(""), RuleKey::Write, RuleKey::Read, RuleKey::Host, RuleKey::Effects];

#[derive(Default)]
pub struct Bounds {
    /// A tool must be in each of these lists.
    pub tools: Vec<Vec<String>>,
    pub unmatched: Verdict,
    /// The restricting rules with the verdicts that they give, strictest first. Those for certain modes are left out.
    pub restrictions: Vec<(Verdict, Rc<Rule>)>,
    /// What stands against an `unmatched` that stops.
    pub allows: Vec<Rc<Rule>>,
}

/// The agents that some layers have tables for, and the patterns by which their rules name any.
#[derive(Default)]
struct AgentNames<'a> {
    tables: Vec<&'a str>,
    patterns: Vec<&'a str>,
}

impl<'a> AgentNames<'a> {
    fn of(layers: impl Iterator<Item = &'a Layer>) -> Self {
        let mut names = Self::default();
        for layer in layers {
            names.tables.extend(layer.agents.iter().map(|table| table.name.as_str()));
            names.patterns.extend(layer.rules.iter().flat_map(|rule| &rule.agents).map(String::as_str));
        }
        names
    }

    fn spelt_out(&self) -> impl Iterator<Item = &'a str> {
        self.tables.iter().chain(&self.patterns).copied().filter(|known| *known != "*")
    }

    /// `*` fits a misspelling too, so it counts only where there is no name to misspell.
    fn has(&self, name: &str) -> bool {
        let fits =
            |pattern: &&str| (*pattern != "*" || self.spelt_out().next().is_none()) && glob::stars(pattern, name);
        self.tables.contains(&name) || self.patterns.iter().any(fits)
    }
}

impl Policy {
    fn agent_patterns(&self) -> impl Iterator<Item = &String> {
        self.layers().flat_map(|layer| {
            let restricting = layer.rules.iter().filter(|rule| rule.verdict.stops());
            layer.agents.iter().map(|table| &table.name).chain(restricting.flat_map(|rule| &rule.agents))
        })
    }

    /// Whether any agent has a table, or a restricting rule that names it.
    pub fn bounds_agents(&self) -> bool {
        self.agent_patterns().next().is_some()
    }

    pub fn bounds_agent(&self, name: &str) -> bool {
        self.agent_patterns().any(|pattern| glob::stars(pattern, name))
    }

    /// Fails for an `--agent` that no table or rule names: a misspelt one would lift the bounds of the one that was meant.
    pub fn check_agent(&self, name: &str) -> Result<(), Error> {
        let policies = || [self].into_iter().chain(self.observed.as_deref());
        let all = AgentNames::of(policies().flat_map(Self::layers));
        let trusted = AgentNames::of(policies().flat_map(Self::trusted_layers));
        // A policy that is not trusted can name agents of its own, but cannot make a misspelling count.
        let is_misspelt = did_you_mean(name, trusted.spelt_out()).is_some();
        if trusted.has(name) || (all.has(name) && !is_misspelt) {
            return Ok(());
        }
        let help = match self.problems.first() {
            Some(problem) => format!("a policy does not load: {problem}"),
            None => did_you_mean(name, if is_misspelt { &trusted } else { &all }.spelt_out())
                .unwrap_or_else(|| "correct the name, or add an [agent.NAME] table for it, which may be empty".into()),
        };
        Err(Error::with_help(format_args!("--agent names `{name}`, which no policy in force knows"), help))
    }

    /// What a preset's `ask` becomes for a caller whom all of `agents` bind.
    pub fn preset_ask(&self, agents: &[String]) -> Verdict {
        let names = || agents.iter().cloned().map(Some).chain([None]);
        let verdicts = self.layers().flat_map(|layer| names().map(|name| Rules::new(layer, name, None).preset_ask()));
        verdicts.max().unwrap_or(Verdict::Ask)
    }

    /// The bounds of a caller whom all of `agents` bind.
    pub fn bounds(&self, agents: &[String]) -> Bounds {
        let mut bounds = Bounds::default();
        for layer in self.layers() {
            agents.iter().map(Some).chain(agents.is_empty().then_some(None)).for_each(|name| bounds.add(layer, name));
        }
        tiny_sort::stable::sort_by_key(&mut bounds.restrictions, |(verdict, _)| std::cmp::Reverse(*verdict));
        bounds
    }
}

impl Bounds {
    fn add(&mut self, layer: &Layer, agent: Option<&String>) {
        let rules = Rules::new(layer, agent.cloned(), None);
        self.tools.extend(rules.tool_lists());
        self.unmatched = self.unmatched.max(rules.unmatched());
        // A preset's `command` rules are filed by program, so no key finds them.
        let presets = rules.all().into_iter().filter(|rule| rule.preset && rule.verdict.stops());
        for rule in KEYS.into_iter().flat_map(|key| rules.under(key)).chain(presets.map(Rc::new)) {
            if rule.verdict.stops() {
                self.restrictions.push((rules.verdict_of(&rule), rule));
            } else if rules.unmatched().stops() {
                self.allows.push(rule);
            }
        }
    }
}
