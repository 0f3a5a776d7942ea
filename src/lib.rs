//! Judges a coding agent's tool call by what it would do, without running it.
//!
//! A [`Guard`] loads a policy, and turns a [`Call`] into a [`Decision`]: a [`Verdict`] with its evidence.
//!
//! ```
//! use callvet::{Call, Guard, Verdict};
//!
//! let guard = Guard::from_toml(".", "[[deny]]\nid = 'no-deploy'\ncommand = 'make deploy'")?;
//! let decision = guard.decide(&Call::bash("true && bash -c 'make deploy'", guard.project()));
//!
//! assert_eq!(decision.verdict, Verdict::Deny);
//! assert_eq!(decision.rule.map(|rule| rule.id).as_deref(), Some("no-deploy"));
//! # Ok::<(), callvet::LoadError>(())
//! ```

#![warn(missing_docs)]

// Each module uses only those declared above it, as tests/it/imports.rs checks.
// `missing_docs` is off where it would only count what `internals` exports.

#[allow(missing_docs)]
mod text;

#[allow(missing_docs)]
mod model;

#[allow(missing_docs)]
mod format;

mod builtin;

#[allow(missing_docs)]
mod shell;

#[allow(missing_docs)]
mod languages;

#[allow(missing_docs)]
mod git;

#[allow(missing_docs)]
mod programs;

#[allow(missing_docs)]
mod analysis;

#[allow(missing_docs)]
mod policy;

#[allow(missing_docs)]
mod host;

#[allow(missing_docs)]
mod state;

mod guard;

#[allow(missing_docs)]
mod authoring;

#[allow(missing_docs)]
mod hook;

pub mod cli;

#[doc(hidden)]
pub mod internals;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;

pub use guard::{Decision, Finding, Guard, LoadError, PolicyError, Rule};
pub use model::{Call, Verdict};
