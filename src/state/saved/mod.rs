//! Saved files: what a call would change is kept before it runs, so that `callvet undo` can put it back.
//!
//! [`Targets`] turns a call's actions into scopes. A snapshot of each is taken before the call, and again after it if
//! the host reports its end. The journal has one record for each call, and [`History`] works out from the snapshots
//! what each call changed.

mod calls;
mod capture;
mod contents;
mod created;
mod goals;
mod history;
mod indirect;
mod journal;
mod leftovers;
mod locks;
mod nested;
mod node;
mod originals;
mod parallel;
mod plan;
pub mod prune;
mod restore;
mod scope;
mod select;
mod snapshot;
mod spellings;
mod store;
mod targets;
mod walk;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use calls::{Loss, Unsaved, after_call, before_call};
pub use history::{ChangedCall, History};
pub use journal::{About, Record, summary};
pub use nested::is_set_aside;
pub use node::Node;
pub use plan::{Operation, Plan, Progress, Step};
pub use select::{NoMatch, Selection};
pub use snapshot::Change;
pub use store::{Store, folder};
pub use targets::Targets;

use crate::analysis::limits::LINKS;

/// How much is copied for the paths that one call names, and again for its checkpoint.
pub const CALL_BYTES: u64 = crate::analysis::limits::SAVED_BYTES;

/// In nanoseconds since 1970.
fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().ok().and_then(|time| time.as_nanos().try_into().ok()).unwrap_or_default()
}

/// An absolute path with every link followed, also one that leads to nothing yet.
fn real(path: impl AsRef<Path>) -> PathBuf {
    followed(path.as_ref(), &mut { LINKS })
}

/// The same, but for a link in its last part.
pub fn real_entry(path: impl AsRef<Path>) -> PathBuf {
    followed_above(path.as_ref(), &mut { LINKS })
}

fn followed(path: &Path, links: &mut usize) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| {
        let entry = followed_above(path, links);
        match fs::read_link(&entry).ok().zip(entry.parent()).zip(links.checked_sub(1)) {
            Some(((target, folder), left)) => {
                *links = left;
                followed(&folder.join(target), links)
            }
            None => entry,
        }
    })
}

fn followed_above(path: &Path, links: &mut usize) -> PathBuf {
    let Some(mut folder) = path.parent().map(|parent| followed(parent, links)) else { return path.into() };
    match path.file_name() {
        Some(name) => folder.push(name),
        // It ends in `..`.
        None => _ = folder.pop(),
    }
    folder
}
