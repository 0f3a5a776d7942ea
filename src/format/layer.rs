//! A policy file flattened with all that it `extends`. build.rs flattens the presets, and state/ the files of users.

use std::rc::Rc;

use super::{Document, Log, Rule, Spec, ToolSpec};
use crate::model::Verdict;

/// A set of files under policies/rules/ and policies/presets/, by their index in the built-in tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Presets(pub u128);

/// How much of a layer is marked `observe`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Observed {
    #[default]
    Nothing,
    /// Single rules, or extended files that bring in no preset.
    Rules,
    /// Its own file, or one that brings in presets.
    Presets,
}

/// Policy files with all that they extend.
#[derive(Clone, Debug, Default)]
pub struct Layer {
    pub presets: Presets,
    /// The rules of every file that is no preset.
    pub rules: Vec<Rc<Rule>>,
    pub specs: Vec<Rc<Spec>>,
    pub tool_specs: Vec<ToolSpec>,
    pub unmatched: Option<Verdict>,
    /// What every `ask` becomes.
    pub on_ask: Option<Verdict>,
    /// What the `ask` rules of presets become: the `on_ask` of a preset.
    pub on_preset_ask: Option<Verdict>,
    /// Absolute folders that count as `{project}`.
    pub roots: Vec<String>,
    /// Ids of rules that are switched off, the presets' own `disable` included.
    pub disabled: Vec<String>,
    /// A name may stand more than once, and every table of that name binds.
    pub agents: Vec<Agent>,
    /// The absolute path of each file that was read.
    pub files: Vec<String>,
    /// `None` is the default of [`Log`].
    pub log: Option<Log>,
    /// The program and arguments that are told of a waiting call.
    pub notify: Option<Vec<String>>,
    /// Whether agents are briefed. `None` is yes.
    pub brief: Option<bool>,
    /// Whether files are saved. `None` is yes.
    pub undo: Option<bool>,
    /// In the managed policy: the presets of those who have chosen none. Empty for `default`.
    pub defaults: Vec<String>,
    /// In the managed policy: the digests and folders of the project policies that are trusted for everyone.
    pub trust: Vec<String>,
    /// What is observed is left out of the other fields, unless the layer was loaded to try it.
    pub observed: Observed,
}

impl Layer {
    /// Adds `other`. Where both have a setting the stricter counts, and of two notifiers the later.
    pub fn merge(&mut self, mut other: Self) {
        self.presets.0 |= other.presets.0;
        self.rules.append(&mut other.rules);
        self.specs.append(&mut other.specs);
        self.tool_specs.append(&mut other.tool_specs);
        self.roots.append(&mut other.roots);
        self.disabled.append(&mut other.disabled);
        self.agents.append(&mut other.agents);
        self.files.append(&mut other.files);
        self.defaults.append(&mut other.defaults);
        self.trust.append(&mut other.trust);
        self.unmatched = self.unmatched.max(other.unmatched);
        self.on_ask = self.on_ask.max(other.on_ask);
        self.on_preset_ask = self.on_preset_ask.max(other.on_preset_ask);
        self.log = self.log.max(other.log);
        self.brief = self.brief.max(other.brief);
        self.undo = self.undo.into_iter().chain(other.undo).min();
        self.notify = other.notify.or(self.notify.take());
        self.observed = self.observed.max(other.observed);
    }

    /// Whether it has no presets because they are observed. A project's layer then keeps the built-in rules.
    pub fn observes_its_presets(&self) -> bool {
        self.observed == Observed::Presets && self.presets == Presets::default()
    }

    /// What is enforced of an observed file: its rules with `observe = false`, and the settings that judge no call.
    #[must_use]
    pub fn without_observed(self) -> Self {
        let Self { mut rules, disabled, log, notify, brief, undo, defaults, trust, observed, .. } = self;
        rules.retain(|rule| rule.observe == Some(false) && !disabled.contains(&rule.id));
        Self { rules, log, notify, brief, undo, defaults, trust, observed, ..Self::default() }
    }

    /// Adds a file's own settings, which win over those of what it extends.
    pub fn apply_settings(&mut self, document: &Document) {
        self.disabled.extend(document.disable.iter().map(|id| id.text.clone()));
        self.trust.extend(document.trust.iter().map(|entry| entry.text.clone()));
        self.unmatched = document.unmatched.or(self.unmatched);
        self.on_ask = document.on_ask.or(self.on_ask);
        self.on_preset_ask = self.on_preset_ask.filter(|_| document.on_ask.is_none());
        self.log = document.log.or(self.log);
        self.undo = document.undo.or(self.undo);
        self.brief = document.brief.or(self.brief);
        self.notify = document.notify.clone().or(self.notify.take());
    }
}

#[derive(Clone, Debug, Default)]
pub struct Agent {
    pub name: String,
    /// Its own `extends`, flattened.
    pub extends: Option<Layer>,
    pub unmatched: Option<Verdict>,
    /// `*` patterns for the only tools that it may use.
    pub tools: Option<Vec<String>>,
}
