//! The tests, settings and actions that GNU find, BSD find and bfs know, by how each is read.

use crate::text::lists;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Primary {
    Name,
    Path,
    Regex,
    Type,
    /// The type of what a link points to, which says nothing about the entry itself.
    LinkType,
    Empty,
    Test,
    TestWithValue,
    /// Compares with another file's metadata.
    TestWithFile,
    True,
    False,
    /// Always true, and takes a value.
    Setting,
    Follow,
    Depth,
    MinDepth,
    RootsFromFile,
    Prune,
    Print,
    Printf,
    /// Prints something other than plain paths.
    Report,
    PrintToFile,
    PrintfToFile,
    Delete,
    Exec {
        in_folder: bool,
        batches: bool,
    },
}

impl Primary {
    pub(super) fn named(word: &str) -> Option<Self> {
        Some(match word.strip_prefix('-')? {
            "name" | "iname" => Self::Name,
            "path" | "ipath" | "wholename" | "iwholename" => Self::Path,
            "regex" | "iregex" => Self::Regex,
            "type" => Self::Type,
            "xtype" => Self::LinkType,
            "empty" => Self::Empty,
            "false" => Self::False,
            "maxdepth" | "regextype" | "limit" => Self::Setting,
            "follow" | "L" => Self::Follow,
            "depth" | "d" => Self::Depth,
            "mindepth" => Self::MinDepth,
            "files0-from" => Self::RootsFromFile,
            "prune" => Self::Prune,
            "print" | "print0" => Self::Print,
            "printf" => Self::Printf,
            "ls" | "printx" | "help" | "-help" | "version" | "-version" => Self::Report,
            "fprint" | "fprint0" | "fls" => Self::PrintToFile,
            "fprintf" => Self::PrintfToFile,
            "delete" | "rm" => Self::Delete,
            "exec" => Self::Exec { in_folder: false, batches: true },
            "execdir" => Self::Exec { in_folder: true, batches: true },
            "ok" => Self::Exec { in_folder: false, batches: false },
            "okdir" => Self::Exec { in_folder: true, batches: false },
            other if lists::FIND_TESTS.has(other) => Self::Test,
            other if lists::FIND_VALUE_TESTS.has(other) => Self::TestWithValue,
            other if lists::FIND_FILE_TESTS.has(other) => Self::TestWithFile,
            other if lists::FIND_SWITCHES.has(other) => Self::True,
            other => match other.strip_prefix("newer")?.as_bytes() {
                [b'a' | b'B' | b'c' | b'm', b't'] => Self::TestWithValue,
                [b'a' | b'B' | b'c' | b'm', b'a' | b'B' | b'c' | b'm'] => Self::TestWithFile,
                _ => return None,
            },
        })
    }

    /// Whether it takes the place of the implied `-print`.
    pub(super) fn is_action(self) -> bool {
        use Primary::{Delete, Exec, Print, PrintToFile, Printf, PrintfToFile, Report};
        matches!(self, Print | Printf | Report | PrintToFile | PrintfToFile | Delete | Exec { .. })
    }
}
