//! callvet judges a coding agent's tool call by what it would do.
//!
//! Each module uses only those declared above it.

pub mod text;

pub mod model;

pub mod format;

mod builtin;

pub mod shell;

pub mod languages;

pub mod git;

pub mod programs;

pub mod analysis;

pub mod policy;

pub mod host;

pub mod state;

mod guard;

pub mod authoring;

pub mod hook;

pub mod cli;

pub use guard::{Decision, Finding, Guard, LoadError, PolicyError, Rule};
pub use model::{Call, Verdict};
