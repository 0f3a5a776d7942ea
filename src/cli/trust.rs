//! `callvet trust`: pins a project's policy, and says what that lets it loosen.

use std::io;

use serde_json::json;

use super::environment;
use super::outcome::{Error, Outcome};
use super::print::{self, STRONG, paint};
use crate::authoring::loosenings;
use crate::model::path;
use crate::state::{self, Machine, PROJECT_POLICY, trust};
use crate::text::escape::visible;

/// How many entries of one kind are printed. `--json` has them all.
const SHOWN: usize = 8;

#[derive(clap::Args)]
pub struct Arguments {
    /// Withdraw the trust, so that the project's policy can only make verdicts stricter
    #[arg(long)]
    revoke: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let machine = environment::machine()?;
    let project = state::find_project(&environment::current_folder()?);
    if arguments.revoke {
        revoke(&machine, &project, arguments.json)
    } else {
        grant(&machine, &project, arguments.json)
    }
}

fn grant(machine: &Machine, project: &str, json: bool) -> Outcome {
    let file = path::join(project, PROJECT_POLICY);
    let Some(((layer, _, problems), digest)) = state::load_project(machine, project) else {
        return Err(Error::with_help(format_args!("{file} does not exist"), "`callvet init --project` writes one"));
    };
    if let Some(problem) = problems.first() {
        let help = "a policy that does not load cannot be trusted; `callvet check` lists every problem";
        return Err(Error::with_help(problem, help));
    }
    let before = trust::pin(machine, project, Some(digest.clone())).map_err(|cause| unsaved(machine, &cause))?;
    let changed = before != Some(digest);
    let loosens = loosenings(&layer, state::load_user(machine, project).as_ref());
    if json {
        let loosens: serde_json::Map<_, _> =
            loosens.into_iter().map(|(kind, list)| (kind.into(), list.into())).collect();
        let report = json!({ "project": project, "trusted": true, "changed": changed, "files": layer.files, "loosens": loosens });
        return print::json(&report);
    }

    let verb = if changed { "Trusted" } else { "Already trusted:" };
    print::line(format_args!("{verb} {}", visible(&layer.files.join(", "))))?;
    if loosens.is_empty() {
        print::line("  It loosens nothing.")?;
    }
    for (kind, entries) in &loosens {
        let more = (entries.len() > SHOWN).then(|| format!("and {} more, which --json lists", entries.len() - SHOWN));
        for (index, entry) in entries.iter().take(SHOWN).chain(&more).enumerate() {
            print::line(format_args!("  {:9} {}", paint(STRONG, if index == 0 { kind } else { "" }), visible(entry)))?;
        }
    }
    print::line("Any edit ends this trust, and so does `callvet trust --revoke`.")
}

fn revoke(machine: &Machine, project: &str, json: bool) -> Outcome {
    let changed = trust::pin(machine, project, None).map_err(|cause| unsaved(machine, &cause))?.is_some();
    if json {
        print::json(&json!({ "project": project, "trusted": false, "changed": changed }))
    } else {
        let state = if changed { "is no longer trusted" } else { "was not trusted" };
        print::line(format_args!("The policy of {} {state}.", visible(project)))
    }
}

fn unsaved(machine: &Machine, cause: &io::Error) -> Error {
    let message = format!("cannot update {}: {cause}", trust::store(machine));
    Error::with_help(message, "if it is damaged, remove it and trust your projects again")
}
