//! What trusting a project's policy lets it do, and what has changed since it was trusted.

use similar::TextDiff;

use crate::format::{Log, Rule};
use crate::model::{PathState, Verdict, path};
use crate::policy::{Layer, Presets};
use crate::state::trust::Version;

/// What the project's `layer` can do only when trusted, by kind. `user` is the user's layer, if they have a policy.
pub fn loosenings(layer: &Layer, user: Option<&Layer>) -> Vec<(&'static str, Vec<String>)> {
    let default = Layer::preset("default").unwrap_or_default();
    let before = user.unwrap_or(&default);
    let agents = || layer.agents.iter().filter_map(|agent| Some((agent.name.as_str(), agent.extends.as_ref()?)));
    let layers = || agents().map(|(_, layer)| layer).chain([layer]);
    let rules = || layers().flat_map(|layer| &layer.rules);

    let mut allows = allowed(layer, before.presets);
    for (name, extends) in agents() {
        allows.extend(allowed(extends, before.presets).iter().map(|allow| format!("{allow} for agent {name}")));
    }
    let disabled = layers().flat_map(|layer| &layer.disabled).filter(|id| !before.disabled.contains(id));
    let mut disables: Vec<_> = disabled.cloned().collect();
    let dropped = Presets(default.presets.0 & !layer.presets.0).all_rules();
    if user.is_none() && !layer.observes_its_presets() && dropped.iter().any(|rule| rule.verdict.stops()) {
        disables.insert(0, "the rules of `default` that it does not extend".into());
    }
    let parks = layer.on_ask == Some(Verdict::Defer);
    let settings = [
        (layer.log == Some(Log::None), r#"log = "none""#),
        (layer.undo == Some(false), "undo = false"),
        (layer.brief == Some(false), "brief = false"),
        (parks, r#"on_ask = "defer""#),
    ];
    let kinds = [
        ("allows", allows),
        ("disables", disables),
        ("overrides", rules().flat_map(|rule| rule.overrides.clone()).collect()),
        ("roots", layers().flat_map(|layer| layer.roots.clone()).collect()),
        ("specs", layers().flat_map(|layer| &layer.specs).map(|spec| spec.name.clone()).collect()),
        ("specs of tools", layers().flat_map(|layer| &layer.tool_specs).flat_map(|spec| spec.names.clone()).collect()),
        ("starts", layer.notify.iter().map(shell_words::join).collect()),
        ("sets", settings.into_iter().filter(|(set, _)| *set).map(|(_, setting)| setting.into()).collect()),
    ];
    kinds.into_iter().filter(|(_, entries)| !entries.is_empty()).collect()
}

/// The layer's own allows, then those of its presets that are not among `known`.
fn allowed(layer: &Layer, known: Presets) -> Vec<String> {
    let presets = Presets(layer.presets.0 & !known.0).all_rules();
    let rules = layer.rules.iter().map(AsRef::as_ref).chain(&presets);
    rules.filter(|rule| rule.verdict == Verdict::Allow).map(describe).collect()
}

fn describe(rule: &Rule) -> String {
    let (key, entries) = super::entries(&rule.matcher);
    let within =
        if rule.within.is_empty() { String::new() } else { format!(" within {}", rule.within.to_vec().join(", ")) };
    let lossless = [PathState::Absent, PathState::Committed, PathState::Disposable, PathState::Created];
    let deletes = match rule.deletes.as_slice() {
        [] => "",
        states if states.iter().all(|state| lossless.contains(state)) => ", and deletes there that lose nothing",
        _ => ", and deletes there, even of uncommitted files",
    };
    format!("{key} {}{within}{deletes} ({})", entries.join(", "), rule.id)
}

/// A unified diff of each file that differs between two versions of the policy of `project`.
pub fn edits(old: &Version, new: &Version, project: &str) -> String {
    let text = |version: &Version, file: &String| {
        let found = version.layer.files.iter().zip(&version.texts).find(|(own, _)| *own == file);
        // Git may change the line endings of a whole file, which would hide the lines that matter.
        let lines = found.into_iter().flat_map(|(_, text)| text.trim_start_matches('\u{feff}').lines());
        lines.flat_map(|line| [line, "\n"]).collect::<String>()
    };
    let gone = old.layer.files.iter().filter(|file| !new.layer.files.contains(file));
    let diff = |file: &String| {
        let (before, after) = (text(old, file), text(new, file));
        let name = path::beneath(file, project).unwrap_or(file);
        TextDiff::from_lines(&before, &after).unified_diff().header(name, name).to_string()
    };
    new.layer.files.iter().chain(gone).map(diff).collect()
}
