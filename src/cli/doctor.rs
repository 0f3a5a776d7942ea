//! `callvet doctor`: whether the hook is really in force in Claude Code, and the remedy where it is not.

use std::process::ExitCode;

use clap::Args;

use super::outcome::{self, Error, Outcome};
use super::print::{self, ERROR, HELP, WARNING, paint, verdict_style};
use crate::hook::HookFlags;
use crate::hook::doctor::{self, Finding, Report};
use crate::model::Verdict;
use crate::state::environment::current_project;
use crate::text::escape::visible;

#[derive(Args)]
pub struct Arguments {
    /// Judge only the repository's shared settings and policy, whatever the machine, as a CI job should
    #[arg(long)]
    project: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "With --project, the flags that the hook is meant to have")]
    meant: HookFlags,
}

pub fn run(arguments: &Arguments) -> Outcome<ExitCode> {
    let project = current_project()?;
    let report = match (arguments.project, &arguments.meant) {
        (true, meant) => doctor::repository(&project, meant)?,
        (false, meant) if *meant == HookFlags::default() => doctor::this_machine(&project)?,
        (false, _) => return Err(Error::with_help("the hook's flags go with --project", "add it, or leave them out")),
    };
    let printed = if arguments.json { print::json(&report) } else { show(&report) };
    outcome::gate(printed, !report.findings.is_empty())
}

fn show(report: &Report) -> Result<(), Error> {
    for text in &report.passed {
        print::line(format_args!("{:8}{}", paint(verdict_style(Verdict::Allow), "ok"), visible(text)))?;
    }
    for text in &report.notes {
        print::line(format_args!("{:8}{}", paint(WARNING, "note"), visible(text)))?;
    }
    for Finding { file, message, remedy, .. } in &report.findings {
        let place = file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default();
        print::line(format_args!("{:8}{}{}", paint(ERROR, "problem"), visible(&place), visible(message)))?;
        print::line(format_args!("{:8}{} {}", "", paint(HELP, "remedy:"), visible(remedy)))?;
    }
    print::line(match report.findings.len() {
        0 => "\nNo problem found.".into(),
        some => format!("\n{} found.", print::count(some, "problem")),
    })
}
