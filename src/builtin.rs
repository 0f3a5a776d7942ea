//! The specs and presets of policies/, as build.rs packs them.

use crate::format::table::Table;

pub static BUILTIN: Table = Table(include_bytes!(concat!(env!("OUT_DIR"), "/builtin.table")));
