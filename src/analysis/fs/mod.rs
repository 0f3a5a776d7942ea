//! The file system as the call sees it: the disk on a budget, the changes that the call has made so far, and the
//! actions on paths.

mod added;
mod contents;
mod detours;
mod disk;
mod disposable;
mod folders;
mod globs;
mod ignores;
mod paths;
mod pending;
mod searches;
mod stakes;
mod walk;
mod workspace;

pub use added::{added_by_copy, adding};
pub use contents::{contents_key, input_files, input_texts, note_contents, texts_of};
pub use detours::{Placed, note_placed, places};
pub use disk::{BudgetedDisk, Memory};
pub use disposable::is_disposable;
pub use folders::{enter_folder, expand_home, is_under, working_folder};
pub use globs::{expand_glob, fixed_folder, to_glob};
pub use paths::{PathAccess, is_on_disk, is_tracked, locate, record_file, record_path};
pub use pending::PendingChanges;
pub use searches::{search_output, search_result};
pub use stakes::{Stake, Stakes};
pub use walk::{Entry, SearchRoot, Tree, Walk};
pub use workspace::{Counterpart, Placeholder, Workspace};
