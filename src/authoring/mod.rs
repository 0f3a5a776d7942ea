//! Tools for those who write policies: checking one, comparing two, and writing rules from settings or history.

mod arbitrary_code;
pub mod check;
mod compare;
pub mod diff;
mod examples;
mod generated_rule;
mod hint;
pub mod import;
pub mod in_force;
mod loosenings;
mod narrowest;
mod policy_file;
pub mod policy_text;
pub mod presets;
pub mod replay;
mod runner;
mod samples;
pub mod suggest;
mod view;
mod warnings;

pub use compare::entries;
pub use generated_rule::{GeneratedRule, add_rules};
pub use hint::Hint;
pub use loosenings::{edits, loosenings};
pub use narrowest::narrowest;
pub use policy_file::PolicyFile;
pub use runner::{TestCall, TestRunner, alone};
pub use warnings::{Warning, warnings};
