//! `callvet suggest`: allow rules from history. Each is proved by judging that history again with it.

mod choice;
mod page;
mod trial;

use std::collections::BTreeSet;

use super::outcome::{Error, Outcome, Status};
use super::print;
use super::replay::Arguments;
use super::replay::source::Source;
use crate::state::CachedDisk;
use trial::Trial;

/// A call that came once says nothing about the next session.
const FEWEST_CALLS: u64 = 2;
/// How often the rules are chosen afresh, with narrower ones in place of those that failed their trial.
const CHOICES: usize = 3;

pub fn run(arguments: &Arguments) -> Outcome {
    let (source, disk) = (Source::new(arguments)?, CachedDisk::default());
    if let Some(stream) = source.files.iter().find(|file| !file.is_file()) {
        let message = format!("{} is not a regular file", stream.display());
        return Err(Error::with_help(message, "suggest reads its history more than once, so save it first"));
    }
    let (mut rules, mut barred, mut choices) = (Vec::new(), BTreeSet::new(), 0);
    let trial = loop {
        if choices < CHOICES {
            rules = choice::choose(&source, &disk, &barred)?;
            choices += 1;
        }
        let trial = Trial::run(&source, &disk, &rules)?;
        if trial.failed().next().is_none() {
            break trial;
        }
        barred.extend(trial.failed().cloned());
        rules.retain(|rule| !barred.contains(rule));
    };
    let report = page::Report::new(trial);
    if arguments.json { print::json(&report) } else { print::line(report.toml.trim_end()) }?;
    Ok(Status::Fine)
}
