//! The oracles: generated calls are run for real in a sandbox, and what they do is held against callvet's answer.
//!
//! docs/verification.md gives each one's method and settings.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing, reason = "test code")]

mod canary;
mod grammar;
mod harness;
mod kernel;
mod loss;
mod powershell;
mod sandbox;
mod shells;
#[allow(dead_code, reason = "shared with the other integration tests")]
#[path = "../it/support/world.rs"]
mod world;
