//! The few rules that promise to allow the most calls.

use std::collections::{BTreeMap, BTreeSet};

use super::FEWEST_CALLS;
use super::proposals::Proposer;
use crate::authoring::GeneratedRule;
use crate::authoring::replay::source::Source;
use crate::host::history::Outcome;
use crate::model::{Disk, Error};

/// As many as a person will read.
const MAX_RULES: usize = 20;
/// Past this many sets of rules, the rarer half is forgotten.
const MAX_NEEDS: usize = 20_000;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Gain {
    prompts: u64,
    calls: u64,
}

/// The calls that each set of rules, taken together, would allow.
type Needs = BTreeMap<BTreeSet<GeneratedRule>, Gain>;

pub fn choose(
    source: &Source,
    disk: &dyn Disk,
    rejected: &BTreeSet<GeneratedRule>,
) -> Result<Vec<GeneratedRule>, Error> {
    let mut needs = Needs::new();
    source.each_project(|guard, records| {
        let (engine, proposer) = (guard.engine(), Proposer::new(&guard.policy, &guard.dirs, rejected));
        let is_refused = |outcome| matches!(outcome, Outcome::Rejected | Outcome::Refused);
        for record in records.filter(|record| !record.cut && !is_refused(record.outcome)) {
            let rules = proposer.rules(&record.call, &engine.judge(&record.call, disk));
            if let Some(rules) = rules.filter(|rules| !rules.is_empty()) {
                needs.entry(rules).or_default().add(Gain { prompts: record.prompts().into(), calls: 1 });
            }
            if needs.len() > MAX_NEEDS {
                let mut all: Vec<_> = std::mem::take(&mut needs).into_iter().collect();
                all.sort_by_key(|(_, gain)| *gain);
                needs.extend(all.into_iter().skip(MAX_NEEDS / 2));
            }
        }
        Ok(())
    })?;
    Ok(best(needs))
}

impl Gain {
    fn add(&mut self, other: Self) {
        self.prompts += other.prompts;
        self.calls += other.calls;
    }
}

/// Takes the set that gains most for each rule in it, which leaves other calls in need of fewer, and so on.
fn best(mut needs: Needs) -> Vec<GeneratedRule> {
    let mut chosen = Vec::new();
    loop {
        let fitting =
            needs.iter().filter(|(rules, gain)| gain.calls >= FEWEST_CALLS && chosen.len() + rules.len() <= MAX_RULES);
        let each = |count: u64, rules: &BTreeSet<GeneratedRule>| count * MAX_RULES as u64 / rules.len() as u64;
        let next = fitting.rev().max_by_key(|(rules, gain)| (each(gain.prompts, rules), each(gain.calls, rules)));
        let Some(next) = next.map(|(rules, _)| rules.clone()) else { return chosen };
        for (mut rules, gain) in std::mem::take(&mut needs) {
            rules.retain(|rule| !next.contains(rule));
            if !rules.is_empty() {
                needs.entry(rules).or_default().add(gain);
            }
        }
        chosen.extend(next);
    }
}
