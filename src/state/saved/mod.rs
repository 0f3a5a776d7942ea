//! Saved files: what a call would change is kept before it runs, so that `callvet undo` can put it back.
//!
//! [`Targets`] turns a call's actions into scopes. A snapshot of each is taken before the call, and again after it if
//! the host reports its end. The journal has one record for each call, and [`History`] works out from the snapshots
//! what each call changed.

mod calls;
mod capture;
mod contents;
mod created;
mod history;
mod indirect;
mod journal;
mod node;
mod originals;
mod parallel;
mod plan;
pub mod prune;
mod restore;
mod scope;
mod select;
mod snapshot;
mod store;
mod targets;
mod walk;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use calls::{Loss, Unsaved, after_call, before_call};
pub use history::{ChangedCall, History};
pub use journal::{About, Record, summary};
pub use node::Node;
pub use plan::{Operation, Plan, Progress, Step};
pub use select::{NoMatch, Selection};
pub use snapshot::Change;
pub use store::{Store, folder};
pub use targets::Targets;

/// How much is copied for the paths that one call names, and again for its checkpoint.
pub const CALL_BYTES: u64 = crate::analysis::limits::SAVED_BYTES;

/// In nanoseconds since 1970.
fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().ok().and_then(|time| time.as_nanos().try_into().ok()).unwrap_or_default()
}

/// An absolute path with every link followed, as far as it exists.
fn real(path: impl AsRef<Path>) -> PathBuf {
    fs::canonicalize(&path).unwrap_or_else(|_| real_entry(path))
}

/// The same, but for a link in its last part.
pub fn real_entry(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    match path.parent().zip(path.file_name()) {
        Some((parent, name)) => real(parent).join(name),
        None => fs::canonicalize(path).unwrap_or_else(|_| path.into()),
    }
}
