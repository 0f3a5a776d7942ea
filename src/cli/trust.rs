//! `callvet trust`: shows what a project's policy loosens and what has changed in it, and trusts it.

use serde_json::json;

use super::environment;
use super::outcome::Outcome;
use super::print::{self, STRONG, paint};
use crate::authoring::diff::unproven;
use crate::authoring::{edits, loosenings};
use crate::policy::Trust;
use crate::state::Machine;
use crate::state::trust::{self, Review};
use crate::text::escape::visible;

/// How many entries of one kind are printed. `--json` has them all.
const SHOWN: usize = 8;

#[derive(clap::Args)]
pub struct Arguments {
    /// Show what the policy loosens, or what has changed since it was trusted, and trust nothing
    #[arg(long, conflicts_with = "revoke")]
    dry_run: bool,
    /// Withdraw the trust in all worktrees, so that the project's policy can only make verdicts stricter
    #[arg(long)]
    revoke: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let machine = environment::machine()?;
    let project = environment::current_project()?;
    if arguments.revoke { revoke(&machine, &project, arguments.json) } else { grant(&machine, &project, arguments) }
}

fn grant(machine: &Machine, project: &str, &Arguments { dry_run, json, .. }: &Arguments) -> Outcome {
    let review = Review::open(machine, project)?;
    if !dry_run {
        review.grant(machine)?;
    }
    let Review { present, earlier, user, digest, .. } = &review;
    let changed = !review.trust.is_whole();
    let loosens = loosenings(&present.layer, user.as_ref());
    let diff = earlier.as_ref().map(|earlier| edits(earlier, present, project));
    let newly = earlier.as_ref().map(|earlier| {
        let changes = unproven(&earlier.layer, &present.layer).into_iter();
        Vec::from_iter(changes.map(|change| match change.agent {
            Some(agent) => format!("for agent {agent}, {}", change.message),
            None => change.message,
        }))
    });
    if json {
        let loosens: serde_json::Map<_, _> =
            loosens.into_iter().map(|(kind, list)| (kind.into(), list.into())).collect();
        return print::json(&json!({
            "project": project, "trusted": !(dry_run && changed), "changed": changed, "dry_run": dry_run,
            "files": present.layer.files, "digest": digest, "loosens": loosens, "diff": diff, "newly_loosens": newly,
        }));
    }

    let verb = match (changed, dry_run) {
        (false, _) => "Already trusted:",
        (true, false) => "Trusted",
        (true, true) => "Would trust",
    };
    print::line(format_args!("{verb} {}", visible(&present.layer.files.join(", "))))?;
    match diff.zip(newly) {
        Some((diff, newly)) => print_changes(&diff, &newly)?,
        None => print_loosenings(&loosens)?,
    }
    if dry_run {
        print::line(format_args!("Its digest is {digest}"))?;
    }
    print::line(if dry_run && changed {
        "Run `callvet trust` to trust it."
    } else {
        "What a later edit loosens waits for `callvet trust`. `callvet trust --revoke` ends this trust."
    })
}

fn print_changes(diff: &str, loosened: &[String]) -> Outcome {
    print::line(paint(STRONG, "Changed since it was last trusted:"))?;
    diff.lines().try_for_each(|line| print::line(format_args!("  {}", visible(line))))?;
    let heading = if loosened.is_empty() { "These changes loosen nothing." } else { "These changes may loosen it:" };
    print::line(paint(STRONG, heading))?;
    loosened.iter().try_for_each(|change| print::line(format_args!("  {}", visible(change))))
}

fn print_loosenings(loosens: &[(&str, Vec<String>)]) -> Outcome {
    if loosens.is_empty() {
        print::line("  It loosens nothing.")?;
    }
    for (kind, entries) in loosens {
        let more = (entries.len() > SHOWN).then(|| format!("and {} more, which --json lists", entries.len() - SHOWN));
        for (index, entry) in entries.iter().take(SHOWN).chain(&more).enumerate() {
            print::line(format_args!("  {:9} {}", paint(STRONG, if index == 0 { kind } else { "" }), visible(entry)))?;
        }
    }
    Ok(())
}

fn revoke(machine: &Machine, project: &str, json: bool) -> Outcome {
    let changed = trust::revoke(machine, project)?;
    let trusted = Review::open(machine, project).is_ok_and(|review| review.trust != Trust::Untrusted);
    if json {
        return print::json(&json!({ "project": project, "trusted": trusted, "changed": changed }));
    }
    let state = match (trusted, changed) {
        (true, _) => "stays trusted, because the managed policy trusts it",
        (false, true) => "is no longer trusted",
        (false, false) => "was not trusted",
    };
    print::line(format_args!("The policy of {} {state}.", visible(project)))
}
