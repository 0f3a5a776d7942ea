//! `callvet suggest`: allow rules from history.

mod render;

use super::outcome::{Outcome, Status};
use super::print;
use super::replay::Arguments;
use crate::authoring::suggest::suggest;

pub fn run(arguments: &Arguments) -> Outcome {
    let report = render::Report::new(suggest(&arguments.source()?)?);
    if arguments.json { print::json(&report) } else { print::line(report.toml.trim_end()) }?;
    Ok(Status::Fine)
}
