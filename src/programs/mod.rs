//! Arguments to roles, by spec.

mod address;
mod argument;
mod bind;
mod catalog;
mod connection;
pub mod environment;
pub mod find;
mod invocation;
mod read_only;
mod scan;

pub use address::{Address, address, canonical_host, is_loopback, is_loopback_host, is_remote};
pub use argument::Arg;
pub use catalog::Catalog;
pub use connection::{connection_servers, server_list};
pub use invocation::{Invocation, Rest, Value, is_path, wraps};
pub use scan::read;
