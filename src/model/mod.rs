//! The nouns that every other module shares.

mod action;
mod call;
mod disk;
mod effect;
pub mod escape;
mod git_output;
pub mod glob;
pub mod path;
mod query;
pub mod redact;
pub mod settings;
mod text;
mod verdict;

pub use action::{Access, Action, Deed, Doubt, Flag, PathUse, Run, Search, Span, Via};
pub use call::{Call, Places};
pub use disk::{Disk, Kind, Listing, NoDisk, Stat, Unreadable};
pub use effect::Effect;
pub use git_output::{GitLog, GitOutput, GitSource};
pub use query::{Dialect, Query};
pub use text::{Hole, Piece, Text};
pub use verdict::Verdict;
