//! `callvet replay`: what the policy would have made of past sessions.

pub mod source;
mod tally;
mod text;

use std::path::PathBuf;

use clap::Args;

use super::outcome::{Outcome, Status};
use super::print;
use crate::policy::Engine;
use crate::state::CachedDisk;
use source::Source;
use tally::Tally;

#[derive(Args)]
pub struct Arguments {
    /// Transcripts, stream-json logs, callvet's own log, or folders of them [default: this project's transcripts]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Use this policy, trusted, in place of the user's and the project's
    #[arg(long, value_name = "FILE")]
    policy: Option<String>,
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (source, disk) = (Source::new(arguments)?, CachedDisk::default());
    let mut tally = Tally::default();
    let damage = source.each_project(|policy, dirs, records| {
        let engine = Engine::new(policy, dirs);
        for record in records {
            let evaluation = (!record.cut).then(|| engine.judge(&record.call, &disk));
            tally.count(&record, evaluation.as_ref(), policy);
        }
        Ok(())
    })?;
    let report = tally.report(source.files.len(), damage.lines);
    if arguments.json { print::json(&report) } else { print::line(text::render(&report, &damage).join("\n")) }?;
    Ok(Status::Fine)
}
