//! The five answers, ordered so that combining them is `max`.

use serde::{Deserialize, Serialize};

/// What is to become of a call, ordered from mildest to strictest.
#[must_use]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Everything that it does is understood and allowed.
    Allow,
    /// No opinion: the host's own rules decide.
    #[default]
    Pass,
    /// A person must agree first.
    Ask,
    /// Parks a headless run until a person answers.
    Defer,
    /// It must not run.
    Deny,
}

impl Verdict {
    /// Every verdict, mildest first.
    pub const ALL: [Self; 5] = [Self::Allow, Self::Pass, Self::Ask, Self::Defer, Self::Deny];

    /// Its name in policies and JSON, like `deny`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Pass => "pass",
            Self::Ask => "ask",
            Self::Defer => "defer",
            Self::Deny => "deny",
        }
    }

    /// The verdict with this [name](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|verdict| verdict.name() == name)
    }

    /// Whether the call is held back, for good or until someone agrees.
    pub fn stops(self) -> bool {
        self >= Self::Ask
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}
