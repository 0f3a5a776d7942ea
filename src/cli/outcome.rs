//! How a command ends: 0 for fine, 1 for findings, 2 if it could not run.

use std::io::Write;
use std::process::ExitCode;

use super::print::{ERROR, HELP, paint};
pub use crate::model::{Context, Error};
use crate::text::escape::visible;

/// The exit code of a command that could not run.
const FAILURE: u8 = 2;

pub type Outcome<T = ()> = Result<T, Error>;

/// The outcome of a command that CI relies on. Its findings stand even if nobody read them to the end.
pub fn gate(printed: Outcome, has_findings: bool) -> Outcome<ExitCode> {
    match printed {
        Ok(()) | Err(Error::ClosedPipe) => Ok(if has_findings { ExitCode::FAILURE } else { ExitCode::SUCCESS }),
        Err(failure) => Err(failure),
    }
}

pub fn exit_code(outcome: Outcome<ExitCode>) -> ExitCode {
    match outcome {
        Ok(code) => code,
        Err(Error::ClosedPipe) => ExitCode::SUCCESS,
        Err(Error::Failed { message, help }) => {
            let help = help.map(|help| format!("{} {}\n", paint(HELP, "help:"), visible(&help))).unwrap_or_default();
            // With stderr gone too, the exit code is all that is left to tell.
            let _ = write!(anstream::stderr(), "{} {}\n{help}", paint(ERROR, "error:"), visible(&message));
            ExitCode::from(FAILURE)
        }
    }
}
