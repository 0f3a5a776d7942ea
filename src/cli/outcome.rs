//! How a command ends: 0 for fine, 1 for findings, 2 if it could not run.

use std::io::Write;
use std::process::ExitCode;

use super::print::{ERROR, HELP, paint};
pub use crate::model::{Context, Error};
use crate::text::escape::visible;

/// The exit code of a command that could not run.
const FAILURE: u8 = 2;

pub type Outcome = Result<Status, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Fine,
    Findings,
}

/// The outcome of a command that CI relies on. Its findings stand even if nobody read them to the end.
pub fn gate(printed: Result<(), Error>, status: Status) -> Outcome {
    match printed {
        Ok(()) | Err(Error::ClosedPipe) => Ok(status),
        Err(failure) => Err(failure),
    }
}

pub fn exit_code(outcome: Outcome) -> ExitCode {
    match outcome {
        Ok(Status::Fine) | Err(Error::ClosedPipe) => ExitCode::SUCCESS,
        Ok(Status::Findings) => ExitCode::FAILURE,
        Err(Error::Failed { message, help }) => {
            let help = help.map(|help| format!("{} {}\n", paint(HELP, "help:"), visible(&help))).unwrap_or_default();
            // With stderr gone too, the exit code is all that is left to tell.
            let _ = write!(anstream::stderr(), "{} {}\n{help}", paint(ERROR, "error:"), visible(&message));
            ExitCode::from(FAILURE)
        }
    }
}
