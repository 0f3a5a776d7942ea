//! Checking a policy that loads: its examples and tests, and warnings about its rules.

mod expectations;
mod lints;
mod never_matches;

pub use expectations::Results;

use super::runner::{TestRunner, alone};
use crate::format::Document;
use crate::policy::Layer;

/// The kind of a finding. All but the first two are warnings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingKind {
    /// The policy does not load.
    Invalid,
    /// An example or a test.
    Failed,
    NeverMatches,
    NeverWins,
    ArbitraryCode,
    Untested,
}

impl FindingKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::Failed => "failed",
            Self::NeverMatches => "never-matches",
            Self::NeverWins => "never-wins",
            Self::ArbitraryCode => "arbitrary-code",
            Self::Untested => "untested",
        }
    }
}

/// `documents` are the files that `layer` was made from.
pub fn check(layer: &Layer, documents: &[Document]) -> Results {
    let guard = alone(layer);
    let runner = TestRunner::new(&guard);
    let mut results = expectations::run(&runner, documents);
    results.warnings = lints::lint(&runner, &results);
    results
}
