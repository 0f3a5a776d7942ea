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

// Each module uses only those declared above it, as tests/it/imports.rs checks.

mod text;

mod model;

mod format;

mod builtin;

mod shell;

mod languages;

mod git;

mod programs;

mod analysis;

mod policy;

mod host;

mod state;

#[warn(missing_docs)]
mod guard;

mod authoring;

mod hook;

#[warn(missing_docs)]
pub mod cli;

#[doc(hidden)]
pub mod internals;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;

pub use guard::{Decision, Finding, Guard, LoadError, PolicyError, Rule};
pub use model::{Call, Verdict};
