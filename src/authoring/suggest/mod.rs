//! Presets and allow rules from history. Each is proved by judging that history again with it.

mod choice;
mod evidence;
mod proposals;
mod sample;

use std::collections::BTreeSet;

pub use evidence::{Evidence, Gain};
pub use proposals::similar_rules;
pub use sample::Sample;

use super::replay::source::{SkippedLines, Source};
use crate::model::Error;
use crate::text::lists::OFFERED_PRESETS;

/// A call that came once says nothing about the next session.
const FEWEST_CALLS: u64 = 2;
/// How often the rules are chosen afresh, with narrower ones in place of those that failed.
const CHOICES: usize = 4;

pub struct Suggestion {
    /// Each with the calls that it allows beyond those before it.
    pub presets: Vec<(&'static str, Gain)>,
    /// Presets that would help, each with its gain and the refused calls among that.
    pub ruled_out: Vec<(&'static str, Gain, Gain)>,
    /// For the calls that are left with `presets`.
    pub evidence: Evidence,
    /// All the calls of the history, and whether the counts are estimated from a sample of them.
    pub read: u64,
    pub estimated: bool,
    /// Some file of the policy has text in it, so a printed `extends` could not be appended to that.
    pub has_policy: bool,
    pub damage: SkippedLines,
}

pub fn suggest(source: &Source) -> Result<Suggestion, Error> {
    let (mut sample, damage) = Sample::read(source)?;
    let (mut presets, mut ruled_out) = (Vec::new(), Vec::new());
    let layers = || sample.projects.iter().map(|project| &project.guard.policy.trusted);
    let has_policy =
        layers().flat_map(|layer| &layer.files).any(|file| std::fs::metadata(file).is_ok_and(|it| it.len() > 0));
    let missing: BTreeSet<_> = layers().flat_map(super::presets::missing).collect();
    for (name, _) in OFFERED_PRESETS.into_iter().filter(|(name, _)| missing.contains(name)) {
        let (widened, gained) = sample.with_preset(name);
        if !choice::is_worth_a_preset(name, &sample, &gained) {
            continue;
        }
        let refused = Gain::of(gained.iter().filter(|call| call.was_refused()));
        let gain = Gain::of(gained.iter());
        if refused.calls > 0 {
            ruled_out.push((name, gain, refused));
        } else {
            presets.push((name, gain));
            sample = widened;
        }
    }
    let evidence = rules(&sample)?;
    Ok(Suggestion { presets, ruled_out, evidence, read: sample.read, estimated: sample.step > 1, has_policy, damage })
}

fn rules(sample: &Sample) -> Result<Evidence, Error> {
    let (mut rules, mut rejected, mut choices) = (Vec::new(), BTreeSet::new(), 0);
    loop {
        if choices < CHOICES {
            rules = choice::choose(sample, &rejected);
            choices += 1;
        }
        let evidence = Evidence::run(sample, &rules)?;
        if evidence.failed().next().is_none() {
            return Ok(evidence);
        }
        rejected.extend(evidence.failed().cloned());
        rules.retain(|rule| !rejected.contains(rule));
    }
}
