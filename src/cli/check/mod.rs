//! `callvet check`: every error in a policy, its examples and tests, and warnings about its rules.

mod render;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::ExitCode;

use serde_json::json;

use super::outcome::{Error, Outcome};
use super::print::{self, FormatFlags, STRONG, count, paint};
use super::{environment, outcome};
use crate::authoring::PolicyFile;
use crate::authoring::check::{Results, check};
use crate::model::path;
use crate::state::{self, PROJECT_POLICY};
use crate::text::escape::visible;
use render::Finding;

/// A person is shown this many untested rules of a policy, so that they do not bury its other findings.
const UNTESTED_SHOWN: usize = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// Policy files. By default this project's, or if it has none, your own
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    format: FormatFlags<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(serde::Serialize)]
struct Report {
    file: String,
    loads: bool,
    examples: usize,
    tests: usize,
    diagnostics: Vec<Finding>,
}

pub fn run(arguments: &Arguments) -> Outcome<ExitCode> {
    let files = if arguments.files.is_empty() { vec![default_file()?] } else { arguments.files.clone() };
    let reports = files.iter().map(|file| PolicyFile::open(file).map(report)).collect::<Result<Vec<_>, _>>()?;
    let fails = |report: &Report| report.diagnostics.iter().any(|found| arguments.strict || found.is_error());
    let passed = !reports.iter().any(fails);
    let printed = match arguments.format.chosen(Format::Json) {
        Format::Text => lines(&reports, UNTESTED_SHOWN, Finding::text),
        Format::Github => lines(&reports, usize::MAX, |found| found.annotation(arguments.strict)),
        Format::Json => print::json(&json!({ "ok": passed, "policies": reports })),
    };
    outcome::gate(printed, !passed)
}

fn default_file() -> Result<String, Error> {
    let here = environment::current_folder()?;
    let project = path::join(&state::find_project(&here), PROJECT_POLICY);
    // A link that leads nowhere is a policy that cannot be read, and no reason to check another.
    let exists = |file: &str| Path::new(file).symlink_metadata().is_ok();
    if exists(&project) {
        return Ok(path::beneath(&project, &here).unwrap_or(&project).into());
    }
    let user = environment::machine()?.user_policy();
    if exists(&user) {
        return Ok(user);
    }
    Err(Error::with_help(format_args!("neither {project} nor {user} exists"), "name a file, or run `callvet init`"))
}

fn report(policy: PolicyFile) -> Report {
    let Results { examples, tests, findings, .. } = check(&policy);
    let diagnostics = Finding::located(findings, &policy);
    Report { file: policy.name, loads: policy.problems.is_empty(), examples, tests, diagnostics }
}

fn lines(reports: &[Report], most_untested: usize, show: impl Fn(&Finding) -> String) -> Result<(), Error> {
    // Several policies may extend one file.
    let mut seen = BTreeSet::new();
    for report in reports {
        let mut untested = 0;
        for (found, shown) in report.diagnostics.iter().map(|found| (found, show(found))) {
            if seen.insert(shown.clone()) {
                untested += usize::from(found.is_untested());
                if !found.is_untested() || untested <= most_untested {
                    print::line(shown)?;
                }
            }
        }
        if untested > most_untested {
            let more = count(untested - most_untested, "more untested rule");
            print::line(format_args!("… and {more}, which --json lists.\n"))?;
        }
        print::line(format_args!("{} {}: {}", paint(STRONG, "Checked"), visible(&report.file), summary(report)))?;
    }
    Ok(())
}

fn summary(report: &Report) -> String {
    let errors = report.diagnostics.iter().filter(|found| found.is_error()).count();
    if !report.loads {
        return format!("{}. Its examples and tests will run once it loads.", count(errors, "error"));
    }
    let warnings = count(report.diagnostics.len() - errors, "warning");
    format!(
        "{}, {}, {}, {warnings}.",
        count(report.examples, "example"),
        count(report.tests, "test"),
        count(errors, "error")
    )
}
