//! Claude Code's permission rules as a policy.

mod commands;
mod render;
mod table;
mod translate;

use std::collections::HashSet;
use std::path::Path;

use crate::host::claude::permissions::{self, NativeRule};
use crate::host::claude::settings::{Scope, config_folder};
use crate::host::claude::sources::Source;
use crate::model::path::{base_name, join, normalize, parent};
use crate::model::{BaseDirs, Error};
use crate::state::environment::{current_folder, machine};
use crate::state::{RealDisk, find_project};
use translate::{ImportContext, Translation};

/// One of Claude Code's rules, and what became of it.
pub struct Imported {
    pub rule: NativeRule,
    pub translation: Translation,
}

impl Imported {
    /// Only a deny or ask stands in the policy's way, and only one that the policy replaces in full may go.
    pub fn is_removable(&self) -> bool {
        self.rule.verdict.stops() && self.translation.shortfall.is_none()
    }
}

/// The policy's text, and each rule of these settings files. With no file: the user's and this project's.
pub fn import(files: &[String]) -> Result<(String, Vec<Imported>), Error> {
    let here = current_folder()?;
    let dirs = machine()?.dirs(&find_project(&here));
    let sources = sources(files, &here, &dirs)?;
    let mut rules: Vec<_> = sources.iter().flat_map(permissions::rules).collect();
    let mut seen = HashSet::new();
    rules.retain(|rule| seen.insert((rule.verdict, rule.text.clone(), rule.file.clone())));

    let in_force = Source::all(&dirs, &RealDisk);
    let has_sandbox = |source: &Source| source.get("sandbox.enabled") == true;
    let context =
        ImportContext { rules: &rules, home: &dirs.home, sandboxed: sources.iter().chain(&in_force).any(has_sandbox) };
    let import = |rule: &NativeRule| Imported { rule: rule.clone(), translation: context.translate(rule) };
    let imported: Vec<_> = rules.iter().map(import).collect();

    Ok((render::policy(&sources, &imported, &dirs), imported))
}

fn sources(files: &[String], here: &str, dirs: &BaseDirs) -> Result<Vec<Source>, Error> {
    let read = |file: &String| {
        let file = normalize(&join(here, file));
        Source::read(scope(&file, dirs), &file, &RealDisk).ok_or_else(|| Error::new(format!("{file} does not exist")))
    };
    let mut sources = files.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    if files.is_empty() {
        sources = Source::all(dirs, &RealDisk);
        sources.retain(|source| source.scope != Scope::Managed);
    }
    if sources.is_empty() {
        return Err(Error::with_help("Claude Code has no settings here", "name a file: callvet import SETTINGS"));
    }
    for source in &sources {
        // Other flaws are for `doctor`. These would lose rules without a word.
        let hides_rules = |flaw: &&String| {
            let keys = ["`permissions`", "`permissions.allow`", "`permissions.ask`", "`permissions.deny`"];
            source.settings.is_none() || keys.iter().any(|key| flaw.starts_with(key))
        };
        if let Some(flaw) = source.errors.iter().find(hides_rules) {
            return Err(Error::new(format_args!("cannot import {}: {flaw}", source.file)));
        }
    }
    Ok(sources)
}

/// A file in a `.claude` folder is a project's, unless it is the user's. Any other starts `/rel` paths from its own
/// folder, as the user's does.
fn scope(file: &str, dirs: &BaseDirs) -> Scope {
    let folder = parent(file).unwrap_or("/");
    let is_users = Path::new(folder) == config_folder(Path::new(&dirs.home)) || parent(folder) == Some(&dirs.home);
    if base_name(folder) == ".claude" && !is_users { Scope::Project } else { Scope::User }
}
