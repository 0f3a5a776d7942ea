//! `callvet replay`: what the policy would have made of past sessions.

mod tally;
mod text;

use std::path::PathBuf;

use clap::Args;

use super::outcome::{Outcome, Status};
use super::print;
use crate::authoring::replay::source::Source;
use crate::policy::Engine;
use crate::state::CachedDisk;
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

impl Arguments {
    pub fn source(&self) -> Result<Source, crate::model::Error> {
        Source::new(self.paths.clone(), self.policy.clone())
    }
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (source, disk) = (arguments.source()?, CachedDisk::default());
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
