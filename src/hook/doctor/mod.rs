//! Whether the hook is really in force in Claude Code, and the remedy where it is not.

mod packages;
mod policies;
mod probe;
mod registration;
mod repository;
mod sandbox;
mod saving;
mod shadows;

use serde::Serialize;

pub use self::repository::repository;
use crate::host::claude::settings::Scope;
use crate::host::claude::sources::Source;
use crate::model::{BaseDirs, Error};
use crate::state::RealDisk;
use crate::state::environment::{binary, machine};

#[derive(Default, Serialize)]
pub struct Report {
    /// What was seen to be in order.
    pub passed: Vec<String>,
    /// What could be better, and is no fault.
    pub notes: Vec<String>,
    pub findings: Vec<Finding>,
}

#[derive(PartialEq, Serialize)]
pub struct Finding {
    kind: &'static str,
    pub file: Option<String>,
    pub message: String,
    pub remedy: String,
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
}

pub fn this_machine(project: &str) -> Result<Report, Error> {
    let (machine, binary) = (machine()?, binary()?);
    let dirs = machine.dirs(project);
    let sources = Source::all(&dirs, &RealDisk);
    let mut report = Report::default();
    let hooks = registration::check(&sources, &binary, Scope::User, &mut report);
    for hook in &hooks {
        probe::check(hook, &binary, &dirs, &mut report)?;
    }
    policies::on_machine(&hooks, &sources, &machine, &dirs, &mut report);
    packages::outdated_copy(&hooks, &binary, &machine.home, &mut report);
    sandbox::check(&sources, &dirs, &mut report);
    saving::store(&machine, &mut report);
    saving::events(&sources, &hooks, &binary, &mut report);
    Ok(report)
}

/// The `--policy` of each registration. `None` stands for the usual layers.
pub fn registered_policies(dirs: &BaseDirs) -> Result<Vec<Option<String>>, Error> {
    let hooks = registration::check(&Source::all(dirs, &RealDisk), &binary()?, Scope::User, &mut Report::default());
    Ok(policies::named(&hooks, &dirs.home, &dirs.project))
}

/// What would keep a new sandbox from starting, or the hook from judging the commands that then run unasked.
pub fn sandbox_obstacles(project: &str) -> Result<Vec<String>, Error> {
    let mut report = Report::default();
    registration::check(&Source::all(&machine()?.dirs(project), &RealDisk), &binary()?, Scope::User, &mut report);
    sandbox::missing_programs(&mut report);
    Ok(report.findings.iter().map(|finding| format!("{}; {}", finding.message, finding.remedy)).collect())
}
