//! `callvet import`: Claude Code's permission rules as a policy.

mod commands;
mod page;
mod table;
mod translate;

use std::collections::HashSet;
use std::path::Path;

use clap::Args;
use serde_json::{Value, json};

use super::outcome::{Error, Outcome, Status};
use super::print;
use crate::host::claude::permissions::{self, NativeRule};
use crate::host::claude::settings::{Scope, config_folder};
use crate::host::claude::sources::Source;
use crate::model::BaseDirs;
use crate::model::path::{base_name, join, normalize, parent};
use crate::state::environment::{current_folder, machine};
use crate::state::{RealDisk, find_project};
use translate::{Surroundings, Translation};

#[derive(Args)]
pub struct Arguments {
    /// Claude Code's settings files [default: your own, and this project's shared and local ones]
    #[arg(value_name = "SETTINGS")]
    files: Vec<String>,
    /// Report the policy and what became of each rule as JSON
    #[arg(long)]
    json: bool,
}

struct Imported {
    rule: NativeRule,
    translation: Translation,
}

impl Imported {
    /// Only a deny or ask stands in the policy's way, and only one that the policy replaces in full may go.
    fn is_removable(&self) -> bool {
        self.rule.verdict.stops() && self.translation.shortfall.is_none()
    }
}

pub fn run(arguments: &Arguments) -> Outcome {
    let here = current_folder()?;
    let dirs = machine()?.dirs(&find_project(&here));
    let sources = sources(&arguments.files, &here, &dirs)?;
    let mut rules: Vec<_> = sources.iter().flat_map(permissions::rules).collect();
    let mut seen = HashSet::new();
    rules.retain(|rule| seen.insert((rule.verdict, rule.text.clone(), rule.file.clone())));

    let in_force = Source::all(&dirs, &RealDisk);
    let has_sandbox = |source: &Source| source.get("sandbox").get("enabled").is_some_and(|enabled| enabled == true);
    let surroundings =
        Surroundings { rules: &rules, home: &dirs.home, sandboxed: sources.iter().chain(&in_force).any(has_sandbox) };
    let import = |rule: &NativeRule| Imported { rule: rule.clone(), translation: surroundings.translate(rule) };
    let imported: Vec<_> = rules.iter().map(import).collect();

    let policy = page::render(&sources, &imported, &dirs);
    if arguments.json {
        print::json(&json!({ "policy": policy, "rules": imported.iter().map(report).collect::<Value>() }))?;
    } else {
        print::line(policy.trim_end())?;
    }
    Ok(Status::Fine)
}

fn report(imported: &Imported) -> Value {
    let Imported { rule, translation } = imported;
    let carried = match (translation.tables.is_empty(), &translation.shortfall) {
        (true, _) => "no",
        (false, Some(_)) => "partly",
        (false, None) => "yes",
    };
    json!({
        "rule": rule.shown(),
        "list": rule.verdict,
        "file": rule.file,
        "carried": carried,
        "reason": translation.shortfall,
        "remove": imported.is_removable(),
    })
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
