//! `callvet schema`: prints the JSON Schema of the policy format.

use super::outcome::Outcome;
use super::print;
use crate::format::json_schema;
use crate::policy::Presets;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print it on one line
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let schema = json_schema(&Vec::from_iter(Presets::names()), &Vec::from_iter(Presets::ids()));
    if arguments.json { print::json(&schema) } else { print::line(format_args!("{schema:#}")) }
}
