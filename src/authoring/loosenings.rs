//! What trusting a project's policy lets it do.

use crate::format::{Log, Rule};
use crate::model::Verdict;
use crate::policy::{Layer, Presets};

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
    if user.is_none() && dropped.iter().any(|rule| rule.verdict.stops()) {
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
    format!("{key} {}{within} ({})", entries.join(", "), rule.id)
}
