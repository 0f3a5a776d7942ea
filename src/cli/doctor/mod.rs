//! `callvet doctor`: whether the hook is really in force in Claude Code, and the remedy where it is not.

mod policies;
mod probe;
mod registration;
mod shadows;

use clap::Args;
use serde::Serialize;

use super::environment::{binary, current_folder, machine};
use super::outcome::{self, Error, Outcome, Status};
use super::print::{self, ERROR, HELP, paint, verdict_style};
use crate::host::claude_settings::Scope;
use crate::host::claude_sources::Source;
use crate::model::Verdict;
use crate::model::path::join;
use crate::state::{RealDisk, find_project};
use crate::text::escape::visible;

#[derive(Args)]
pub struct Arguments {
    /// Judge only the repository's shared settings and policy, whatever the machine, as a CI job should
    #[arg(long)]
    project: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report {
    /// What was seen to be in order.
    passed: Vec<String>,
    findings: Vec<Finding>,
}

#[derive(PartialEq, Serialize)]
struct Finding {
    kind: &'static str,
    file: Option<String>,
    message: String,
    remedy: String,
}

impl Report {
    fn pass(&mut self, text: String) {
        if !self.passed.contains(&text) {
            self.passed.push(text);
        }
    }

    fn find(&mut self, kind: &'static str, file: Option<&str>, message: impl Into<String>, remedy: impl Into<String>) {
        let finding = Finding { kind, file: file.map(Into::into), message: message.into(), remedy: remedy.into() };
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }

    fn print(&self) -> Result<(), Error> {
        for text in &self.passed {
            print::line(format_args!("{:8}{}", paint(verdict_style(Verdict::Allow), "ok"), visible(text)))?;
        }
        for Finding { file, message, remedy, .. } in &self.findings {
            let place = file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default();
            print::line(format_args!("{:8}{}{}", paint(ERROR, "problem"), visible(&place), visible(message)))?;
            print::line(format_args!("{:8}{} {}", "", paint(HELP, "remedy:"), visible(remedy)))?;
        }
        print::line(match self.findings.len() {
            0 => "\nNo problem found.".into(),
            some => format!("\n{} found.", print::count(some, "problem")),
        })
    }
}

pub fn run(arguments: &Arguments) -> Outcome {
    let project = find_project(&current_folder()?);
    let report = if arguments.project { repository(&project) } else { this_machine(&project)? };
    let printed = if arguments.json { print::json(&report) } else { report.print() };
    outcome::gate(printed, if report.findings.is_empty() { Status::Fine } else { Status::Findings })
}

fn this_machine(project: &str) -> Result<Report, Error> {
    let (machine, binary) = (machine()?, binary()?);
    let dirs = machine.dirs(project);
    let sources = Source::all(&dirs, &RealDisk);
    let mut report = Report::default();
    let hooks = registration::check(&sources, &binary, Scope::User, &mut report);
    for hook in &hooks {
        probe::check(hook, &binary, &dirs, &mut report)?;
    }
    policies::on_machine(&hooks, &sources, &machine, &dirs, &mut report);
    Ok(report)
}

fn repository(project: &str) -> Report {
    let sources = Vec::from_iter(Source::read(Scope::Project, &join(project, ".claude/settings.json"), &RealDisk));
    let mut report = Report::default();
    let hooks = registration::check(&sources, "callvet", Scope::Project, &mut report);
    for hook in hooks.iter().filter(|hook| hook.program.contains('/')) {
        let message = format!("the hook is {}, which need not be callvet on every machine", hook.program);
        report.find("foreign-binary", Some(&hook.file), message, registration::install(hook.scope));
    }
    policies::in_repository(&hooks, &sources, project, &mut report);
    report
}
