//! The presets that callvet offers to someone who wants fewer prompts, and which of them a call needs.

use crate::Guard;
use crate::model::{Call, Disk, Verdict};
use crate::policy::Layer;
use crate::text::lists::OFFERED_PRESETS;

/// Whether `layer` has all the rules of a preset.
pub fn has(layer: &Layer, name: &str) -> bool {
    Layer::preset(name).is_some_and(|preset| layer.presets.0 & preset.presets.0 == preset.presets.0)
}

/// A pack holds only allows, so it needs another preset beside it.
pub fn is_pack(name: &str) -> bool {
    let both = Layer::preset(name).zip(Layer::preset("catastrophes"));
    both.is_some_and(|(preset, denies)| preset.presets.0 & denies.presets.0 == 0)
}

/// The offered presets that `layer` lacks.
pub fn missing(layer: &Layer) -> Vec<&'static str> {
    let offered = OFFERED_PRESETS.into_iter().map(|(name, _)| name);
    offered.filter(|name| Layer::preset(name).is_some() && !has(layer, name)).collect()
}

/// `guard` as it would be with `names` in the user's `extends`.
pub fn extended(guard: &Guard, names: &[&str]) -> Guard {
    let mut policy = guard.policy.clone();
    for layer in super::generated_rule::user_layers(&mut policy) {
        names.iter().filter_map(|name| Layer::preset(name)).for_each(|preset| layer.merge(preset));
    }
    Guard::new(policy, guard.dirs.clone())
}

/// The fewest offered presets with which a call that is not allowed would be. Empty if all of them would not do.
pub fn needed(guard: &Guard, call: &Call, disk: &dyn Disk) -> Vec<&'static str> {
    let suffice = |names: &[&str]| {
        !names.is_empty() && extended(guard, names).engine().judge(call, disk).verdict == Verdict::Allow
    };
    let all = missing(&guard.policy.trusted);
    if !suffice(&all) {
        return Vec::new();
    }
    all.iter().fold(all.clone(), |kept, name| {
        let fewer: Vec<_> = kept.iter().copied().filter(|own| own != name).collect();
        if suffice(&fewer) { fewer } else { kept }
    })
}
