//! Comparing two policies: the calls that they judge differently, and whether the change provably only tightens.

mod history;
mod probes;
mod proof;

pub use proof::{Unproven, unproven, unproven_if_managed};

use super::runner::{TestCall, TestRunner, alone};
use crate::format::Document;
use crate::model::{Call, Verdict};
use crate::policy::{Evaluation, Layer};
use crate::state::example_dirs;

/// The policy before or after a change.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    /// The file that it was loaded from.
    pub path: &'a str,
    pub layer: &'a Layer,
    pub documents: &'a [Document],
}

#[derive(serde::Serialize)]
pub struct Decision {
    pub verdict: Verdict,
    pub rule: Option<String>,
}

pub struct Change {
    pub call: Call,
    /// The checked-out branch of a made-up call.
    pub branch: Option<String>,
    pub old: Decision,
    pub new: Decision,
    /// How often it was made in the history; 0 for a call that comes from a policy.
    pub times: usize,
}

#[derive(Default)]
pub struct Changes {
    pub loosened: Vec<Change>,
    pub tightened: Vec<Change>,
    /// How many calls came from the policies and presets.
    pub probes: usize,
    pub history: Option<Tally>,
}

#[derive(Default, serde::Serialize)]
pub struct Tally {
    pub calls: usize,
    pub loosened: usize,
    pub tightened: usize,
    /// Damaged lines, and calls of which a log kept only the start.
    pub skipped: u64,
}

impl From<Evaluation> for Decision {
    fn from(evaluation: Evaluation) -> Self {
        Self { verdict: evaluation.verdict, rule: evaluation.rule().map(|rule| rule.id.clone()) }
    }
}

impl Changes {
    /// The changes among calls made up from the policies and presets.
    pub fn on_probes(old: Version, new: Version) -> Self {
        let dirs = example_dirs();
        let guards = [old, new].map(|version| alone(version.layer));
        let runners = guards.each_ref().map(TestRunner::new);
        let documents: Vec<_> = old.documents.iter().chain(new.documents).collect();
        let compare = |test_call: TestCall| {
            let [old, new] = runners.each_ref().map(|runner| runner.judge(&test_call).into());
            Change { call: test_call.call, branch: Some(test_call.branch), old, new, times: 0 }
        };
        let verdicts = |change: &Change| (change.old.verdict, change.new.verdict);
        let mut changes = Self::default();
        for (test_call, by_agents) in probes::probes(&[old.layer, new.layer], &documents, &dirs) {
            changes.probes += 1 + by_agents.len();
            let plain = compare(test_call);
            let same = verdicts(&plain);
            changes.add(plain);
            by_agents.into_iter().map(compare).filter(|own| verdicts(own) != same).for_each(|own| changes.add(own));
        }
        for all in [&mut changes.loosened, &mut changes.tightened] {
            all.sort_by_key(|change| change.call.agents.len());
        }
        changes
    }

    fn add(&mut self, change: Change) {
        if change.new.verdict < change.old.verdict {
            self.loosened.push(change);
        } else if change.new.verdict > change.old.verdict {
            self.tightened.push(change);
        }
    }
}
