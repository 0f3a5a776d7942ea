//! Judging the calls of past sessions again.

pub mod source;
pub mod tally;

use source::{SkippedLines, Source};
use tally::{Report, Tally};

use crate::model::Error;
use crate::state::CachedDisk;

pub fn run(source: &Source) -> Result<(Report, SkippedLines), Error> {
    let (mut tally, disk) = (Tally::default(), CachedDisk::default());
    let skipped = source.each_project(|guard, records| {
        let (engine, disk) = (guard.engine(), source.disk(guard, &disk));
        for record in records {
            let evaluation = (!record.cut).then(|| engine.judge(&record.call, &disk));
            tally.count(&record, evaluation.as_ref(), &guard.policy);
        }
        Ok(())
    })?;
    Ok((tally.report(source.files.len(), skipped.lines), skipped))
}
