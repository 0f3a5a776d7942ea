//! The checks of rule ids that need every file of a policy.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use super::{Diagnostic, Document, Name, Origin, Rule, did_you_mean};

/// How many unknown ids get a suggestion, which takes a pass over all ids.
const MAX_SUGGESTIONS: usize = 20;

/// Finds the ids that two of `documents` define, and those in `disable` or `overrides` that do not name exactly one of
/// their `rules` or of the presets'. Listing `preset_ids` is slow, and is left for an id that is unknown.
pub fn check_ids<'a, I: Iterator<Item = &'static str>>(
    documents: &[&Document],
    rules: impl Iterator<Item = &'a Rule>,
    is_preset_id: impl Fn(&str) -> bool,
    preset_ids: impl Fn() -> I,
) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let mut seen: BTreeMap<&str, &Origin> = BTreeMap::new();
    // The reader has checked each file by itself.
    for id in documents.iter().filter(|_| documents.len() > 1).flat_map(|document| &document.ids) {
        if let Some(other) = seen.insert(&id.text, &id.origin).filter(|other| other.file != id.origin.file) {
            let help = format!("the rule at {other} has it too; give each its own");
            problems.push(id.origin.problem(format!("the id `{}` is used twice", id.text), Some(help)));
        }
    }
    let named: Vec<_> = documents.iter().flat_map(|file| file.disable.iter().chain(&file.overridden)).collect();
    if named.is_empty() {
        return problems;
    }
    let own: BTreeSet<&str> = rules.map(|rule| rule.id.as_str()).collect();
    let presets = LazyCell::new(|| Vec::from_iter(preset_ids()));
    for Name { text: id, origin } in named {
        let (message, help) = match (own.contains(id.as_str()), is_preset_id(id)) {
            (true, true) => (
                format!("`{id}` is the id of both a preset's rule and one of this policy"),
                "give your rule another id".into(),
            ),
            (false, false) => {
                let ids = own.iter().chain(presets.iter()).copied();
                let nearest = (problems.len() < MAX_SUGGESTIONS).then(|| did_you_mean(id, ids)).flatten();
                let general = || "name a rule of a preset, of this file, or of one that it extends".into();
                (format!("no rule has the id `{id}`"), nearest.unwrap_or_else(general))
            }
            (true, false) | (false, true) => continue,
        };
        problems.push(origin.problem(message, Some(help)));
    }
    problems
}
