//! `callvet diff`: the calls whose verdict differs between two policies, and whether the change only tightens.

mod render;

use std::path::PathBuf;
use std::process::ExitCode;

use super::outcome::{self, Outcome};
use super::print::{self, FormatFlags};
use crate::authoring::diff::Comparison;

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
    let report = Comparison::of(&arguments.old, &arguments.new, &arguments.history)?;
    let printed = match arguments.format.chosen(Format::Json) {
        Format::Text => print::line(render::text(&report)),
        Format::Markdown => print::line(render::markdown(&report)),
        Format::Json => print::json(&render::json(&report)),
    };
    outcome::gate(printed, arguments.fail_on_loosen && report.may_loosen())
}
