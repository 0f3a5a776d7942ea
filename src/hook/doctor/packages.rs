//! What depends on how callvet was installed: as a plugin, or as a copy that no package manager upgrades.

use std::fs;

use serde_json::Value;

use super::Report;
use super::registration::{Registered, install};
use crate::hook::lasting_binary;
use crate::host::claude::settings::Scope;
use crate::host::claude::sources::Source;

/// Whether some settings enable the plugin, which registers the hook. Reports those that switch it off again.
pub fn plugin(sources: &[Source], report: &mut Report) -> bool {
    let choice = |source: &Source| match source.get("enabledPlugins") {
        Value::Object(plugins) => plugins.iter().find(|(name, _)| name.starts_with("callvet@"))?.1.as_bool(),
        _ => None,
    };
    // Managed settings win, and otherwise the last file does.
    let (managed, others): (Vec<_>, Vec<_>) = sources.iter().partition(|source| source.scope == Scope::Managed);
    let by_rank = others.into_iter().chain(managed).filter(|source| !source.is_dropped());
    let choices: Vec<_> = by_rank.filter_map(|source| Some((source, choice(source)?))).collect();
    let Some((winner, is_on)) = choices.last().filter(|_| choices.iter().any(|(_, is_on)| *is_on)) else {
        return false;
    };
    if *is_on {
        report.pass(format!("The plugin, which registers the hook, is enabled in {}", winner.file));
    } else {
        let remedy = format!("remove that entry, or {}", install(Scope::User));
        report.find("plugin-disabled", Some(&winner.file), "`enabledPlugins` switches the plugin off", remedy);
    }
    true
}

pub fn outdated_copy(hooks: &[Registered], binary: &str, home: &str, report: &mut Report) {
    let copy = lasting_binary::user_copy(home);
    if let Some(hook) = hooks.iter().find(|hook| hook.program == copy)
        && fs::read(&copy).is_ok_and(|copied| fs::read(binary).is_ok_and(|running| running != copied))
    {
        report.notes.push(format!("The hook is a copy of another build. To make it this one, {}", install(hook.scope)));
    }
}
