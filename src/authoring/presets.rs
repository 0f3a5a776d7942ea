//! The presets that callvet offers to someone who wants fewer prompts, which a call needs, and adding them.

use std::fs::{self, File};
use std::io::Write;

use super::policy_text;
use crate::Guard;
use crate::model::{Call, Context, Disk, Error, Verdict, path};
use crate::policy::Layer;
use crate::state::{EditableFile, Machine, trust};
use crate::text::lists::OFFERED_PRESETS;

const STARTER: &str = include_str!("../../policies/starter.toml");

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

/// Adds the `chosen` presets to the policy `file`, or starts one with them. Without `extends` it has the `implied` ones.
///
/// What the person chose counts at once in a project's policy too, and nothing else in it becomes trusted.
pub fn write(
    machine: &Machine,
    file: &str,
    exists: bool,
    project: Option<&str>,
    implied: &[&str],
    chosen: &[&str],
) -> Result<(), Error> {
    let unwritable = format!("cannot write {file}");
    let amend = |edit: &dyn Fn(&str) -> String| match project {
        Some(project) if !chosen.is_empty() => trust::amend(machine, project, edit),
        _ => Ok(()),
    };
    if exists {
        let old = EditableFile::read(file.into())?;
        let text = policy_text::with_presets(&old.text, implied, chosen).context(&unwritable)?;
        amend(&|trusted| policy_text::with_presets(trusted, implied, chosen).unwrap_or_else(|_| trusted.into()))?;
        return old.replace(&text, 0o644).context(&unwritable);
    }
    // Another preset takes the place of `default`, but not of those that an administrator chose.
    let is_kept =
        |name: &&&str| !chosen.contains(name) && (**name != "default" || chosen.iter().all(|own| is_pack(own)));
    let names: Vec<_> = implied.iter().filter(is_kept).chain(chosen).copied().collect();
    let text = STARTER.replacen("extends = [\"default\"]", &format!("extends = [{}]", policy_text::entries(&names)), 1);
    let folder = path::parent(file).unwrap_or("/");
    fs::create_dir_all(folder).context(format_args!("cannot create {folder}"))?;
    amend(&|_| text.clone())?;
    File::create_new(file).and_then(|mut new| new.write_all(text.as_bytes())).context(&unwritable)
}
