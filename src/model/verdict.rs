//! The five answers, ordered so that combining them is `max`.

use serde::{Deserialize, Serialize};

#[must_use]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Allow,
    /// No opinion: the host's own rules decide.
    #[default]
    Pass,
    Ask,
    /// Parks a headless run until a person answers.
    Defer,
    Deny,
}

impl Verdict {
    pub const ALL: [Self; 5] = [Self::Allow, Self::Pass, Self::Ask, Self::Defer, Self::Deny];

    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Pass => "pass",
            Self::Ask => "ask",
            Self::Defer => "defer",
            Self::Deny => "deny",
        }
    }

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
