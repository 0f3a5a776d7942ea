//! The lines that a patch adds to each file, in a unified diff or the `apply_patch` format.

use std::collections::BTreeMap;

use crate::model::{Added, path};

const HEADERS: [&str; 3] = ["*** Add File:", "*** Update File:", "+++ "];

/// By each file's base name, which stays the same whatever `-p` strips. Files of one name share their lines.
#[derive(Default)]
pub struct AddedLines(BTreeMap<String, Added>);

impl AddedLines {
    pub fn of(patch: &str) -> Self {
        let (mut files, mut current, mut previous) = (BTreeMap::<&str, String>::new(), "", "");
        for line in patch.lines() {
            // An added line may start with `++ ` too, but only a header comes after `--- `.
            let headers = HEADERS.iter().filter(|header| !header.starts_with('+') || previous.starts_with("--- "));
            if let Some(name) = headers.filter_map(|header| line.strip_prefix(header)).next() {
                current = path::base_name(name.split('\t').next().unwrap_or_default().trim());
                files.entry(current).or_default();
            } else if let Some(added) = line.strip_prefix('+') {
                files.entry(current).or_default().extend([added, "\n"]);
            }
            previous = line;
        }
        Self(files.into_iter().map(|(name, lines)| (name.into(), Added::text(lines))).collect())
    }

    /// Unknown for a file that no header gives lines to, like the destination of a move.
    pub fn to(&self, file: &str) -> Added {
        self.0.get(path::base_name(file)).cloned().unwrap_or_else(Added::unknown)
    }
}
