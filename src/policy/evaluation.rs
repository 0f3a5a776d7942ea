//! A verdict with its evidence.

use std::rc::Rc;

use crate::format::{Diagnostic, Rule};
use crate::model::{Action, Verdict};

#[must_use]
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    /// The strictest of the findings.
    pub verdict: Verdict,
    /// One for each action, in order, so that an action's `owner` is an index here too.
    pub findings: Vec<Finding>,
    /// The project's policy would give a milder verdict if it were trusted.
    pub trust_would_help: bool,
    /// What the call would get if all that is marked `observe` were enforced, where that is another verdict.
    pub observed: Option<Box<Evaluation>>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub action: Action,
    pub verdict: Verdict,
    pub basis: Basis,
    /// Every rule that matched, whether or not it decided.
    pub matched: Vec<Rc<Rule>>,
    /// For a recursive search, the secret files of which it may print a line.
    pub secrets: Vec<String>,
    /// What it would change, in words, if a rule asked for its state.
    pub at_stake: Option<String>,
}

/// Why an action got its verdict.
#[derive(Clone, Debug)]
pub enum Basis {
    /// This rule matches it, or names the command that does it.
    Rule(Rc<Rule>),
    /// Something unknown in it could complete this restricting rule.
    Possibly(Rc<Rule>),
    /// It needs no rule: a command or tool whose other actions say all it does, or something harmless in a script.
    Harmless,
    /// No rule matches, or none can for the reason given. The verdict is the policy's `unmatched`.
    Unmatched(Option<String>),
    /// A syntax error or a limit.
    Unreadable,
    /// The tool is not among the `tools` of this agent.
    Boundary(String),
    Broken(Diagnostic),
}

impl Evaluation {
    /// The first finding with the call's verdict, preferring the most telling kind of cause.
    pub fn deciding(&self) -> Option<&Finding> {
        let strictest = || self.findings.iter().filter(|finding| finding.verdict == self.verdict);
        let rank = |finding: &&Finding| match &finding.basis {
            Basis::Broken(_) | Basis::Boundary(_) => 0,
            Basis::Rule(rule) => 1 + usize::from(rule.preset),
            Basis::Possibly(_) => 3,
            Basis::Unreadable => 4,
            Basis::Unmatched(_) => 5,
            Basis::Harmless => 6,
        };
        strictest().min_by_key(rank)
    }

    /// The rule that gave the call its verdict, if one did.
    pub fn rule(&self) -> Option<&Rule> {
        self.deciding().and_then(Finding::rule)
    }
}

impl Finding {
    pub fn rule(&self) -> Option<&Rule> {
        match &self.basis {
            Basis::Rule(rule) | Basis::Possibly(rule) => Some(rule),
            Basis::Harmless | Basis::Unmatched(_) | Basis::Unreadable | Basis::Boundary(_) | Basis::Broken(_) => None,
        }
    }
}
