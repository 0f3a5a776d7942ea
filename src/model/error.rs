//! The error that a command reports to a person: a message, and perhaps what to do about it.

use std::fmt::{self, Display};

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
