//! The integration tests. They are modules of one binary because linking is slow.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing, reason = "test code")]

mod support;

mod allow;
mod broken_policies;
mod builtin;
mod check;
mod checked_policies;
mod cli;
mod diff;
mod doctor;
mod explain;
mod format;
mod gate;
mod headless;
mod hook;
mod hostile;
mod import;
mod imports;
mod init;
mod install;
mod layers;
mod library;
mod limits;
mod log;
mod manual;
mod misspellings;
mod narrowest;
mod native;
mod observe;
mod other_hosts;
mod other_installs;
mod packages;
mod properties;
mod replay;
mod sandbox;
mod schema;
mod searches;
mod spec_traits;
mod subfolders;
mod suggest;
mod teamwork;
mod tightening;
mod trust;
mod undo;
mod verdicts;
