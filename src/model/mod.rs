//! The nouns that every other module shares.

mod action;
mod added;
#[warn(missing_docs)]
mod call;
mod change;
mod disk;
mod effect;
mod error;
mod git_output;
pub mod mcp;
pub mod path;
mod path_state;
mod query;
mod text;
pub mod tool;
#[warn(missing_docs)]
mod verdict;

pub use action::{Access, Action, ActionKind, Flag, Inside, PathUse, Run, Search, Span, UnknownKind, Via};
pub use added::{Added, Replacement};
pub use call::{BaseDirs, Call};
pub use change::{Change, Discard, DiscardKind, DiscardedFiles, Unlisted};
pub use disk::{Disk, FileKind, Listing, NoDisk, Stat, Unreadable};
pub use effect::Effect;
pub use error::{Context, Error};
pub use git_output::{GitLog, GitOutput, GitSource};
pub use path_state::PathState;
pub use query::{Dialect, Query};
pub use text::{External, Hole, Piece, Text};
pub use verdict::Verdict;
