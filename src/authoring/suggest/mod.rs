//! Allow rules from history. Each is proved by judging that history again with it.

mod choice;
mod evidence;
mod proposals;

use std::collections::BTreeSet;

pub use evidence::{Evidence, Tried};

use super::replay::source::Source;
use crate::model::Error;
use crate::state::CachedDisk;

/// A call that came once says nothing about the next session.
const FEWEST_CALLS: u64 = 2;
/// How often the rules are chosen afresh, with narrower ones in place of those that failed.
const CHOICES: usize = 3;

pub fn suggest(source: &Source) -> Result<Evidence, Error> {
    let disk = CachedDisk::default();
    if let Some(stream) = source.files.iter().find(|file| !file.is_file()) {
        let message = format!("{} is not a regular file", stream.display());
        return Err(Error::with_help(message, "suggest reads its history more than once, so save it first"));
    }
    let (mut rules, mut rejected, mut choices) = (Vec::new(), BTreeSet::new(), 0);
    loop {
        if choices < CHOICES {
            rules = choice::choose(source, &disk, &rejected)?;
            choices += 1;
        }
        let evidence = Evidence::run(source, &disk, &rules)?;
        if evidence.failed().next().is_none() {
            return Ok(evidence);
        }
        rejected.extend(evidence.failed().cloned());
        rules.retain(|rule| !rejected.contains(rule));
    }
}
