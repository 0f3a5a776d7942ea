//! The specs and presets of policies/, as build.rs packs them.

use crate::format::table::Table;

macro_rules! packed {
    () => {
        include_bytes!(concat!(env!("OUT_DIR"), "/builtin.table"))
    };
}

/// An array has a section of its own name, which build/link.rs puts where the hook touches the fewest pages.
static PACKED: [u8; packed!().len()] = *packed!();

pub static BUILTIN: Table = Table(&PACKED);
