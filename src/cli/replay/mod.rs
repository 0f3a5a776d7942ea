//! `callvet replay`: what the policy would have made of past sessions.

mod text;

use std::path::PathBuf;

use clap::Args;

use super::outcome::Outcome;
use super::print;
use crate::authoring::replay;
use crate::authoring::replay::source::{Options, Source};

#[derive(Args)]
pub struct Arguments {
    /// Transcripts, stream-json logs, callvet's own log, or folders of them [default: this project's transcripts]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
}

impl Arguments {
    pub fn source(&self) -> Outcome<Source> {
        Source::new(self.paths.clone(), self.options.clone())
    }
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (report, skipped) = replay::run(&arguments.source()?)?;
    if arguments.json { print::json(&report) } else { print::line(text::render(&report, &skipped).join("\n")) }
}
