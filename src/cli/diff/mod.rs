//! `callvet diff`: the calls whose verdict differs between two policies, and whether the change only tightens.

mod render;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use super::outcome::{self, Error, Outcome};
use super::policy_file::PolicyFile;
use super::print::{self, FormatFlags};
use crate::authoring::diff::{self, Changes, Unproven, Version};
use crate::format::Origin;
use crate::model::path;
use crate::state::{PROJECT_POLICY, find_project, load_file_as_managed};
use render::Report;

#[derive(clap::Args)]
pub struct Arguments {
    /// The policy before the change. An empty file stands for having had none
    old: String,
    /// The policy after the change
    new: String,
    /// Exit with 1 unless the change provably makes no verdict milder
    #[arg(long)]
    fail_on_loosen: bool,
    /// Also compare the calls in these transcripts, logs, or folders of them
    #[arg(long, value_name = "PATH", num_args = 1..)]
    history: Vec<PathBuf>,
    #[command(flatten)]
    format: FormatFlags<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// For a pull request
    Markdown,
}

pub fn run(arguments: &Arguments) -> Outcome<ExitCode> {
    let (old, new) = (open(&arguments.old)?, open(&arguments.new)?);
    let mut changes = Changes::on_probes(version(&old), version(&new));
    if !arguments.history.is_empty() {
        changes.add_history(&arguments.history, version(&old), version(&new))?;
    }
    let mut unproven = diff::unproven(&old.layer, &new.layer);
    // Nothing in a file says where it will be installed.
    if unproven.is_empty() && ![&old, &new].iter().any(|policy| policy.path.ends_with(PROJECT_POLICY)) {
        unproven = diff::unproven_if_managed(&load_file_as_managed(&old.path), &load_file_as_managed(&new.path));
    }
    unproven.extend(hidden_changes(&old, &new));
    for origin in unproven.iter_mut().filter_map(|change| change.origin.as_mut()) {
        *origin = if old.layer.files.contains(&origin.file) { &old } else { &new }.shown(origin);
    }
    let report = Report { unproven, changes, shared: shared_files(&old, &new) };
    let printed = match arguments.format.chosen(Format::Json) {
        Format::Text => print::line(report.text()),
        Format::Markdown => print::line(report.markdown()),
        Format::Json => print::json(&report.json()),
    };
    outcome::gate(printed, arguments.fail_on_loosen && report.may_loosen())
}

fn version(file: &PolicyFile) -> Version<'_> {
    Version { path: &file.path, layer: &file.layer, documents: &file.documents }
}

fn open(name: &str) -> Result<PolicyFile, Error> {
    let policy = PolicyFile::open(name)?;
    match policy.problems.first() {
        None => Ok(policy),
        Some(problem) => Err(Error::with_help(
            policy.shown(&problem.origin).problem(&problem.message, problem.help.clone()),
            "a policy that does not load cannot be compared; `callvet check` lists every problem",
        )),
    }
}

/// The files that both policies extend. A change to one of those is on both sides, and so cannot show.
fn shared_files(old: &PolicyFile, new: &PolicyFile) -> Vec<String> {
    let olds: Vec<_> = old.layer.files.iter().skip(1).filter_map(|file| real(file)).collect();
    let shared = new.layer.files.iter().skip(1).filter(|file| real(file).is_some_and(|file| olds.contains(&file)));
    shared.map(|file| new.shown(&Origin::whole_file(file)).file).collect()
}

/// The files of the new checkout that an old policy from elsewhere reads, through a link or an absolute path.
/// The change may have edited them.
fn hidden_changes(old: &PolicyFile, new: &PolicyFile) -> Vec<Unproven> {
    let checkout = |policy: &PolicyFile| real(&find_project(path::parent(&policy.absolute_path())?));
    let Some(own) = checkout(new).filter(|own| own.join(".git").exists()) else { return Vec::new() };
    let Some(theirs) = checkout(old).filter(|theirs| *theirs != own) else { return Vec::new() };
    // One checkout may lie in a folder of the other.
    let is_new = |file: &PathBuf| file.starts_with(&own) && !(theirs.starts_with(&own) && file.starts_with(&theirs));
    let unproven = |file: PathBuf| {
        let message = format!("the old policy reads today's {}, so a change to it cannot show", file.display());
        Unproven { key: "extends", message, agent: None, origin: None }
    };
    old.layer.files.iter().filter_map(|file| real(file)).filter(is_new).map(unproven).collect()
}

fn real(file: &str) -> Option<PathBuf> {
    fs::canonicalize(file).ok()
}
