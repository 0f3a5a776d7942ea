//! How a command ends: 0 for fine, 1 for findings, 2 if it could not run.

use std::fmt::{self, Display};
use std::io::Write;
use std::process::ExitCode;

use super::print::{ERROR, HELP, paint};
use crate::text::escape::visible;

/// The exit code of a command that could not run. To a host it means "refuse the call".
pub const FAILURE: u8 = 2;

pub type Outcome = Result<Status, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Fine,
    Findings,
}

/// Why a command stopped early. Its text is escaped when it is printed, so it may quote anything.
#[derive(Debug)]
pub enum Error {
    Failed {
        message: String,
        help: Option<String>,
    },
    /// Whoever read the output has gone, as `head` does. That is no failure.
    ClosedPipe,
}

impl Error {
    pub fn new(message: impl Display) -> Self {
        Self::Failed { message: message.to_string(), help: None }
    }

    pub fn with_help(message: impl Display, help: impl Display) -> Self {
        Self::Failed { message: message.to_string(), help: Some(help.to_string()) }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed { message, help: None } => f.write_str(message),
            Self::Failed { message, help: Some(help) } => write!(f, "{message} ({help})"),
            Self::ClosedPipe => f.write_str("the output was closed"),
        }
    }
}

/// Turns any failure into an [`Error`].
pub trait Context<T> {
    /// Reports "`what`: the cause", as in `read(path).context(format_args!("cannot read {path}"))`.
    fn context(self, what: impl Display) -> Result<T, Error>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn context(self, what: impl Display) -> Result<T, Error> {
        self.map_err(|cause| Error::new(format_args!("{what}: {cause}")))
    }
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
