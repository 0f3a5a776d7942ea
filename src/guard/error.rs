//! Why a [`Guard`](super::Guard) could not be made.

use std::path::PathBuf;
use std::{error, fmt, io};

use crate::format::Diagnostic;
use crate::state::NO_HOME;

/// Why a [`Guard`](crate::Guard) could not be made.
#[derive(Debug)]
#[non_exhaustive]
pub enum LoadError {
    /// `HOME` is not an absolute path, so neither `~` nor the user's policy can be found.
    NoHome,
    /// The project is not a folder that can be read, or a path is not UTF-8.
    Path {
        /// The path as it was given.
        path: PathBuf,
        /// What is wrong with it.
        source: io::Error,
    },
    /// A policy cannot be read or is not valid. This holds every error that was found, and at least one.
    Policy(Vec<PolicyError>),
}

/// One error in a policy. It is displayed as `FILE:LINE: MESSAGE (HELP)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PolicyError(pub(super) Diagnostic);

impl PolicyError {
    /// The policy file. Text that was passed directly is `<text>` in the project's folder.
    pub fn file(&self) -> &str {
        &self.0.origin.file
    }

    /// The line, from 1. `None` if the error is about the whole file.
    pub fn line(&self) -> Option<usize> {
        Some(self.0.origin.line).filter(|&line| line > 0)
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// How to fix it, like a corrected spelling.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl fmt::Display for PolicyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl error::Error for PolicyError {}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoHome => f.write_str(NO_HOME),
            Self::Path { path, source } => write!(f, "cannot use {}: {source}", path.display()),
            Self::Policy(errors) => {
                f.write_str("the policy does not load:")?;
                errors.iter().try_for_each(|error| write!(f, "\n  {error}"))
            }
        }
    }
}

impl error::Error for LoadError {}
