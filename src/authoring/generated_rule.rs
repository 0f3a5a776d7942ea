//! An allow rule that callvet writes itself, and its TOML.

use std::fmt;
use std::rc::Rc;

use super::examples::{example, is_example};
use super::policy_text::entries;
use crate::Guard;
use crate::format::{Document, Rule};
use crate::model::{BaseDirs, Verdict, path};
use crate::policy::{Layer, Policy};
use crate::text::{escape, glob, redact};

/// What the rules are read as, before they are in a file.
const FILE: &str = "generated";
const LONGEST_EXAMPLE: usize = 120;

/// One `[[allow]]` table, which is what it displays as.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GeneratedRule {
    /// The matcher's key, like `command` or `write`.
    pub key: &'static str,
    pub pattern: String,
    pub exact: bool,
    pub env: Option<Vec<String>>,
    pub cwd: Option<String>,
    pub project: Option<String>,
    pub except: Vec<String>,
    pub within: Vec<String>,
    pub branches: Vec<String>,
    /// A regex for each of some fields.
    pub input: Vec<(String, String)>,
    pub agents: Vec<String>,
    pub overrides: Vec<String>,
    pub examples: Vec<String>,
    /// No spec says that the words after its program are subcommands.
    pub guessed: bool,
}

impl GeneratedRule {
    pub fn new(key: &'static str, pattern: impl Into<String>) -> Self {
        Self { key, pattern: pattern.into(), ..Self::default() }
    }

    /// Whether it holds a secret, or the mark of one that was taken out.
    pub fn holds_secret(&self) -> bool {
        let words = shell_words::split(&self.pattern).unwrap_or_default();
        let texts = [&self.pattern]
            .into_iter()
            .chain(self.env.iter().flatten())
            .chain(&self.cwd)
            .map(|text| redact::text(text).into());
        let inputs = self.input.iter().map(|(_, regex)| regex.clone());
        texts.chain(redact::words(&words)).chain(inputs).any(|text: String| text.contains(redact::MARK))
    }

    /// With the command `real` as its example, or a made-up one if that depends on this machine or is not fit to store.
    pub fn with_example(&self, real: Option<&str>) -> Self {
        let is_fit = |command: &str| command.len() <= LONGEST_EXAMPLE && !redact::text(command).contains(redact::MARK);
        let (document, problems) = Document::read(FILE, &self.to_string());
        let example = document.rules.first().filter(|_| problems.is_empty()).and_then(|rule| {
            let real = real.filter(|command| is_fit(command) && is_example(command, rule));
            real.map(Into::into).or_else(|| example(rule).filter(|command| is_fit(command)))
        });
        Self { examples: example.into_iter().collect(), ..self.clone() }
    }

    /// The tables, with a blank line between them.
    pub fn toml(rules: &[Self]) -> String {
        rules.iter().map(Self::to_string).collect::<Vec<_>>().join("\n")
    }

    /// A path pattern that matches only the resolved path `file`, from the project or home where it lies in one.
    pub fn literal_path(file: &str, dirs: &BaseDirs) -> String {
        let literal = |text| glob::escape(text).replace('{', r"\{").replace('}', r"\}");
        let from = |root, name: &str| Some([name, "/", &literal(path::beneath(file, root)?)].concat());
        let pattern = from(&dirs.project, "{project}").or_else(|| from(&dirs.home, "~"));
        pattern.map_or_else(|| literal(file), |pattern| pattern.trim_end_matches('/').into())
    }

    /// `guard` with `generated` in its trusted layer, read from their TOML. `None` if that does not load.
    pub fn added(guard: &Guard, generated: &[Self]) -> Option<Guard> {
        let text: String = generated.iter().map(Self::to_string).collect();
        let mut policy = guard.policy.clone();
        add_rules(&mut policy, FILE, &text).then(|| Guard::new(policy, guard.dirs.clone()))
    }
}

/// The layers that the user's own policy is part of.
pub(super) fn user_layers(policy: &mut Policy) -> impl Iterator<Item = &mut Layer> {
    let restricting = policy.restricting.iter_mut().map(|restricting| &mut restricting.layer);
    [&mut policy.trusted].into_iter().chain(&mut policy.untrusted).chain(restricting)
}

/// Adds the rules in `text` as if they were the user's, and says whether it loads.
pub fn add_rules(policy: &mut Policy, file: &str, text: &str) -> bool {
    let (document, problems) = Document::read(file, text);
    for layer in user_layers(policy).filter(|_| problems.is_empty()) {
        // An id like `policy.toml:7` may have come to stand for a deny since the rule was written.
        let denies = |id: &String| layer.rules.iter().any(|own| own.id == *id && own.verdict == Verdict::Deny);
        let sound = document.rules.iter().filter(|rule| !rule.overrides.iter().any(denies));
        let rules: Vec<Rc<Rule>> = sound.cloned().map(Rc::new).collect();
        layer.rules.extend(rules);
    }
    problems.is_empty()
}

impl fmt::Display for GeneratedRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "[[allow]]\n{} = {}", self.key, escape::toml(&self.pattern))?;
        if self.exact {
            writeln!(f, "exact = true")?;
        }
        if let Some(env) = &self.env {
            writeln!(f, "env = [{}]", entries(env))?;
        }
        for (key, folder) in [("cwd", &self.cwd), ("project", &self.project)] {
            folder.iter().try_for_each(|folder| writeln!(f, "{key} = {}", escape::toml(folder)))?;
        }
        if !self.input.is_empty() {
            let fields =
                self.input.iter().map(|(name, regex)| format!("{} = {}", escape::toml(name), escape::toml(regex)));
            writeln!(f, "input = {{ {} }}", fields.collect::<Vec<_>>().join(", "))?;
        }
        let lists = [
            ("except", &self.except),
            ("within", &self.within),
            ("branch", &self.branches),
            ("agent", &self.agents),
            ("overrides", &self.overrides),
            ("examples", &self.examples),
        ];
        lists.into_iter().try_for_each(|(key, list)| match list.as_slice() {
            [] => Ok(()),
            [one] => writeln!(f, "{key} = {}", escape::toml(one)),
            many => writeln!(f, "{key} = [{}]", entries(many)),
        })
    }
}
