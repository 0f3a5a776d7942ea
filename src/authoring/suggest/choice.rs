//! The presets and the few rules that promise to allow the most calls.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use super::FEWEST_CALLS;
use super::proposals::Proposer;
use super::sample::{PastCall, Project, Sample};
use crate::authoring::{GeneratedRule, presets};

/// As many as a person will read.
const MAX_RULES: usize = 20;
/// How many rules a preset must spare, since it allows far more than they do.
const RULES_FOR_A_PRESET: usize = 3;

#[derive(Clone, Copy, Default)]
struct Count {
    prompts: u64,
    calls: u64,
    /// The calls that were really seen, and not inferred from a sample.
    seen: u64,
}

/// The calls that each set of rules, taken together, would allow.
type Needs = BTreeMap<BTreeSet<GeneratedRule>, Count>;

/// Where the history records a person's answers, a call that ran without a prompt asks for no rule.
fn is_wanted(call: &PastCall, sample: &Sample) -> bool {
    !call.was_refused() && (call.record.prompts() || !sample.has_answers)
}

/// Whether the calls that a preset has `gained` call for it. A pack is narrow, and outlasts a rule for one branch.
pub fn is_worth_a_preset(name: &str, sample: &Sample, gained: &[Rc<PastCall>]) -> bool {
    let wanted = gained.iter().filter(|call| is_wanted(call, sample));
    if presets::is_pack(name) {
        return wanted.map(|call| call.times).sum::<u64>() >= FEWEST_CALLS;
    }
    let gained: HashSet<_> = wanted.map(Rc::as_ptr).collect();
    let (mut rules, mut without_a_rule, rejected) = (BTreeSet::new(), 0, BTreeSet::new());
    sample.projects.iter().any(|Project { guard, calls }| {
        let proposer = Proposer::new(guard, &rejected);
        calls.iter().filter(|(call, _)| gained.contains(&Rc::as_ptr(call))).any(|(call, evaluation)| {
            match proposer.rules(&call.record.call, evaluation) {
                Some(needed) => rules.extend(needed),
                None => without_a_rule += 1,
            }
            rules.len() + without_a_rule >= RULES_FOR_A_PRESET
        })
    })
}

pub fn choose(sample: &Sample, rejected: &BTreeSet<GeneratedRule>) -> Vec<GeneratedRule> {
    let mut needs = Needs::new();
    for Project { guard, calls } in &sample.projects {
        let proposer = Proposer::new(guard, rejected);
        for (call, evaluation) in calls.iter().filter(|(call, _)| is_wanted(call, sample)) {
            if let Some(rules) = proposer.rules(&call.record.call, evaluation).filter(|rules| !rules.is_empty()) {
                let prompts = if call.record.prompts() { call.times } else { 0 };
                needs.entry(rules).or_default().add(Count {
                    prompts,
                    calls: call.times,
                    seen: call.times / sample.step,
                });
            }
        }
    }
    best(needs)
}

impl Count {
    fn add(&mut self, other: Self) {
        self.prompts += other.prompts;
        self.calls += other.calls;
        self.seen += other.seen;
    }
}

/// Takes the set that gains most for each rule in it, which leaves other calls in need of fewer, and so on.
fn best(mut needs: Needs) -> Vec<GeneratedRule> {
    let mut chosen = Vec::new();
    loop {
        let fitting =
            needs.iter().filter(|(rules, gain)| gain.seen >= FEWEST_CALLS && chosen.len() + rules.len() <= MAX_RULES);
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
