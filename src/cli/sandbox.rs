//! `callvet sandbox`: the settings of Claude Code's own sandbox, derived from the policy.

use std::collections::BTreeMap;

use clap::Args;
use serde_json::json;

use super::outcome::Outcome;
use super::print::{self, STRONG, WARNING, paint};
use crate::hook::doctor;
use crate::hook::sandbox::{self, SandboxChange};
use crate::policy::Boundary;
use crate::state::environment::current_project;
use crate::text::escape::{self, visible};

#[derive(Args)]
pub struct Arguments {
    /// Print the settings and write nothing
    #[arg(long, conflicts_with_all = ["remove", "json"])]
    print: bool,
    /// Take out what an earlier run put in
    #[arg(long)]
    remove: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let project = current_project()?;
    let boundary = (!arguments.remove).then(|| sandbox::boundary(&project)).transpose()?;
    if let Some(boundary) = boundary.as_ref().filter(|_| arguments.print) {
        gaps(boundary).iter().for_each(|gap| print::note(format_args!("not enforced as written: {gap}")));
        return sandbox::alone(boundary)?.to_string().lines().try_for_each(|line| print::line(escape::json(line)));
    }
    let mut change = SandboxChange::new(&project, boundary.as_ref())?;
    if boundary.is_some() {
        change.settings.notes.extend(doctor::sandbox_obstacles(&project)?);
    }
    change.write()?;
    if arguments.remove {
        sandbox::placeholders::remove(&project)?;
    }
    if !arguments.json {
        return report(&change, boundary.as_ref());
    }
    print::json(&json!({
        "file": change.settings.file.path.to_string_lossy(),
        "changed": change.settings.new_text.is_some(),
        "sandbox": change.result.value("sandbox"),
        "gaps": boundary.map(|boundary| boundary.gaps).unwrap_or_default(),
        "notes": change.settings.notes,
    }))
}

fn report(change: &SandboxChange, boundary: Option<&Boundary>) -> Outcome {
    let outcome = match (boundary.is_some(), change.settings.new_text.is_some()) {
        (true, true) => "Wrote the sandbox's settings to",
        (true, false) => "The sandbox's settings already follow the policy in",
        (false, true) => "Removed callvet's sandbox settings from",
        (false, false) => "There are no sandbox settings of callvet's in",
    };
    print::line(format_args!("{outcome} {}", paint(STRONG, visible(&change.settings.file.path.to_string_lossy()))))?;
    if let Some(boundary) = boundary {
        let listed =
            |all: Vec<&String>| all.into_iter().map(|entry| visible(entry).to_string()).collect::<Vec<_>>().join(", ");
        let project = "the project".to_owned();
        print::line(format_args!("  hidden     {}", print::count(boundary.deny_read.len(), "path")))?;
        print::line(format_args!(
            "  writable   {}",
            listed([&project].into_iter().chain(&boundary.allow_write).collect())
        ))?;
        print::line(format_args!("  read-only  {} in those", print::count(boundary.deny_write.len(), "path")))?;
        let hosts = listed(boundary.allow_hosts.iter().collect());
        print::line(format_args!("  hosts      {}", if hosts.is_empty() { "none without a prompt" } else { &hosts }))?;
        let gaps = gaps(boundary);
        if !gaps.is_empty() {
            print::line("The sandbox does not enforce these as written. The hook still applies them to what it sees:")?;
            gaps.iter().try_for_each(|gap| print::line(format_args!("  {}", visible(gap))))?;
        }
    }
    let excludes = change.changed_excludes().filter(|_| boundary.is_some());
    let excludes = excludes.map(|file| format!("{} keeps these settings out of commits", file.display()));
    let mut notes = excludes.iter().chain(&change.settings.notes);
    notes.try_for_each(|note| print::line(format_args!("{} {}", paint(WARNING, "note:"), visible(note))))
}

/// One line for each reason, with its rules.
fn gaps(boundary: &Boundary) -> Vec<String> {
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    boundary.gaps.iter().for_each(|gap| by_reason.entry(&gap.reason).or_default().push(gap.rule.as_str()));
    by_reason.into_iter().map(|(reason, rules)| format!("{}: {reason}", rules.join(", "))).collect()
}
