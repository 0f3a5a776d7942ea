//! Checking a policy that loads: its examples and tests, and warnings about its rules.

mod expectations;
mod lints;
mod never_matches;

pub use expectations::Results;

use super::PolicyFile;
use super::runner::{TestRunner, alone};
use crate::state::load_file_enforced;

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

pub fn check(policy: &PolicyFile) -> Results {
    let mut results = Results::default();
    results.findings.extend(policy.problems.iter().map(|problem| (FindingKind::Invalid, problem.clone())));
    // What could be read of a broken policy would fail tests that are right.
    if policy.problems.is_empty() {
        let guard = alone(&load_file_enforced(&policy.path));
        let runner = TestRunner::new(&guard);
        results = expectations::run(&runner, &policy.documents);
        results.findings.extend(lints::lint(&runner, &results));
    }
    let position = |file: &str| policy.documents.iter().position(|document| document.file == file);
    results.findings.sort_by_cached_key(|(_, problem)| (position(&problem.origin.file), problem.origin.bytes.start));
    results
}
