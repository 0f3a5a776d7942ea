//! Checking a policy that loads: its examples and tests, and warnings about its rules.

mod expectations;
mod lints;
mod never_matches;

pub use lints::Lint;

use super::runner::{TestRunner, alone};
use crate::format::{Diagnostic, Document};
use crate::policy::Layer;

pub struct Checked {
    /// How many examples and tests ran.
    pub examples: usize,
    pub tests: usize,
    pub failures: Vec<Diagnostic>,
    pub warnings: Vec<(Lint, Diagnostic)>,
}

/// `documents` are the files that `layer` was made from.
pub fn check(layer: &Layer, documents: &[Document]) -> Checked {
    let guard = alone(layer);
    let runner = TestRunner::new(&guard);
    let results = expectations::run(&runner, documents);
    let warnings = lints::lint(&runner, &results);
    Checked { examples: results.examples, tests: results.tests, failures: results.failures, warnings }
}
