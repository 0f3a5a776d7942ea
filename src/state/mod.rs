//! The real disk: policy files, trust, approvals and the log.

mod disk;
mod files;
mod load;
pub mod log;
mod machine;
mod private;
mod projects;
mod remembered;
pub mod requests;
pub mod sessions;
mod sources;
pub mod trust;

pub use disk::RealDisk;
pub use load::{Loaded, example_dirs, load, load_file, load_project, load_user};
pub use machine::{Machine, NoHome, PROJECT_POLICY, find_project};
pub use remembered::RememberedDisk;
