//! What would allow a call that is not allowed. Each answer is found by judging the call with it.

use super::narrowest::{Folders, exact_rules};
use super::warnings::{Warning, warnings};
use super::{GeneratedRule, presets};
use crate::Guard;
use crate::model::{Call, Disk, Verdict};
use crate::policy::Evaluation;

pub struct Hint {
    /// The presets and packs that would allow it together. Empty if none would.
    pub presets: Vec<&'static str>,
    /// The narrowest rules that would allow it without those, or why there are none.
    pub rules: Result<Vec<GeneratedRule>, String>,
    pub warnings: Vec<Warning>,
}

impl Hint {
    /// `evaluation` is the call's by `guard`. `None` if that allows it.
    pub fn find(guard: &Guard, call: &Call, evaluation: &Evaluation, disk: &dyn Disk) -> Option<Self> {
        (evaluation.verdict != Verdict::Allow).then(|| {
            let rules = exact_rules(guard, call, evaluation, Folders::FromProject, disk);
            let warnings = rules.as_ref().map(|rules| warnings(rules, evaluation, guard)).unwrap_or_default();
            Self { presets: presets::needed(guard, call, disk), rules, warnings }
        })
    }
}
