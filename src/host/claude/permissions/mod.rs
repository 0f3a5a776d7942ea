//! Claude Code's own permission rules: what they say, which calls they match, and what it finally does.
//!
//! This models the client from its documentation and from runs of 2.1.358. No verdict depends on it.

mod command;
mod matching;
mod paths;
mod prediction;
mod rule;

pub use command::CommandPattern;
pub use matching::NEED_READ;
pub use paths::{PathPattern, Root};
pub use prediction::{HostOutcome, Prediction};
pub use rule::{NativeRule, Target};

use serde_json::Value;

use super::settings::{self, Scope};
use super::sources::Source;
use crate::host::{Event, claude};
use crate::model::{BaseDirs, Verdict, path};

/// What decides in Claude Code besides the hook's verdict.
#[derive(Debug, Default)]
pub struct Permissions {
    pub rules: Vec<NativeRule>,
    /// The project and the `additionalDirectories`.
    folders: Vec<String>,
    /// The hook is registered with `--approve-prompts`.
    approves_prompts: bool,
    /// `useAutoModeDuringPlan` is off.
    plans_without_classifier: bool,
    dirs: BaseDirs,
}

impl Permissions {
    pub fn new(sources: &[Source], dirs: &BaseDirs) -> Self {
        let sources = || sources.iter().filter(|source| !source.is_dropped());
        let is_managed = |source: &Source| source.scope == Scope::Managed;
        let managed_only =
            sources().any(|source| is_managed(source) && source.get("allowManagedPermissionRulesOnly") == true);
        let rules = sources().filter(|source| !managed_only || is_managed(source)).flat_map(rules).collect();

        let mut folders = vec![dirs.project.clone()];
        for folder in sources().flat_map(|source| entries(source, "additionalDirectories")) {
            let Some(folder) = folder.as_str() else { continue };
            folders.push(path::normalize(&path::join(&dirs.project, &path::with_home(&dirs.home, folder))));
        }
        let hooks = sources().filter_map(|source| source.settings.as_ref()).flat_map(|settings| settings.hooks());
        let approves_prompts = hooks
            .filter(|hook| hook.event == claude::event_name(Event::Prompt))
            .filter_map(|hook| settings::words(&hook.handler))
            .any(|words| words.iter().any(|word| word == "--approve-prompts"));
        let plans_without_classifier = sources().any(|source| source.get("useAutoModeDuringPlan") == false);
        Self { rules, folders, approves_prompts, plans_without_classifier, dirs: dirs.clone() }
    }
}

/// The rules that a file holds, strictest first.
pub fn rules(source: &Source) -> Vec<NativeRule> {
    let folder = path::parent(&source.file).unwrap_or("/");
    let base = match source.scope {
        Scope::Project | Scope::Local => Root::Project,
        Scope::User | Scope::Managed => Root::Folder(folder.into()),
    };
    let list = |verdict: Verdict| {
        let read = |entry: Value| match entry.as_str() {
            Some(text) => NativeRule::new(verdict, text, &source.file, &base),
            None => NativeRule {
                verdict,
                text: entry.to_string(),
                file: source.file.clone(),
                target: Target::Unknown("it is not a string"),
            },
        };
        entries(source, verdict.name()).into_iter().map(read).collect::<Vec<_>>()
    };
    [Verdict::Deny, Verdict::Ask, Verdict::Allow].into_iter().flat_map(list).collect()
}

fn entries(source: &Source, list: &str) -> Vec<Value> {
    source.get(&format!("permissions.{list}")).as_array().cloned().unwrap_or_default()
}
