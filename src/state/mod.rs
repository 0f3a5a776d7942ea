//! The real disk: policy files, trust, approvals and the log.

mod cached_disk;
mod checked;
mod disk;
mod editable_file;
pub mod environment;
mod files;
mod load;
pub mod log;
mod machine;
mod moved_disk;
pub mod private;
mod projects;
pub mod requests;
pub mod saved;
pub mod sessions;
mod sources;
pub mod trust;

pub use cached_disk::CachedDisk;
pub use disk::{RealDisk, replace_file};
pub use editable_file::{EditableFile, create_folders};
pub use files::locate;
pub use load::{
    NamedPolicy, example_dirs, load, load_file, load_file_as_managed, load_file_enforced, load_named, load_user,
    policy_hash,
};
pub use machine::{Machine, NO_HOME, PROJECT_POLICY, find_project};
pub use moved_disk::MovedDisk;
