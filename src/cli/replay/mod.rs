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
    /// Use this policy, trusted, in place of the user's and the project's
    #[arg(long, value_name = "FILE")]
    policy: Option<String>,
    /// Judge every call as this agent's, as well as that of the agent that the history names
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// The home folder in which the sessions ran [default: told from the history]
    #[arg(long, value_name = "FOLDER", value_parser = absolute)]
    home: Option<String>,
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
}

impl Arguments {
    pub fn source(&self) -> Outcome<Source> {
        let options = Options { policy: self.policy.clone(), agent: self.agent.clone(), home: self.home.clone() };
        Source::new(self.paths.clone(), options)
    }
}

fn absolute(folder: &str) -> Result<String, &'static str> {
    if folder.starts_with('/') { Ok(folder.into()) } else { Err("give an absolute path") }
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (report, skipped) = replay::run(&arguments.source()?)?;
    if arguments.json { print::json(&report) } else { print::line(text::render(&report, &skipped).join("\n")) }
}
