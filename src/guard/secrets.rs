//! Whether a text that was once in a file may be shown, by what the policy would say to reading it there.

use std::path::PathBuf;

use serde_json::json;

use super::Guard;
use crate::model::{Call, Disk, FileKind, Listing, Stat, Unreadable, tool};
use crate::state::RealDisk;

/// The real disk, with one file put in.
struct WithFile<'a> {
    file: &'a str,
    text: &'a str,
}

impl Guard {
    pub(crate) fn is_secret(&self, file: &str, text: &str) -> bool {
        let read = Call { tool: tool::READ.into(), input: json!({ "file_path": file }), ..Call::default() };
        self.engine().judge(&read, &WithFile { file, text }).verdict.stops()
    }
}

impl Disk for WithFile<'_> {
    fn kind(&self, path: &str) -> Option<FileKind> {
        match crate::model::path::beneath(self.file, path) {
            Some("") => Some(FileKind::File),
            Some(_) => Some(FileKind::Folder),
            None => RealDisk.kind(path),
        }
    }

    fn link(&self, path: &str) -> Option<String> {
        RealDisk.link(path)
    }

    fn list(&self, path: &str, limit: usize) -> Listing {
        RealDisk.list(path, limit)
    }

    fn read(&self, path: &str, limit: usize) -> Result<String, Unreadable> {
        if path == self.file { Ok(self.text.into()) } else { RealDisk.read(path, limit) }
    }

    fn bytes(&self, path: &str, limit: usize) -> Result<Vec<u8>, Unreadable> {
        if path == self.file { Ok(self.text.into()) } else { RealDisk.bytes(path, limit) }
    }

    fn stat(&self, path: &str) -> Option<Stat> {
        RealDisk.stat(path).filter(|_| path != self.file)
    }

    fn os_path(&self, path: &str) -> Option<PathBuf> {
        RealDisk.os_path(path)
    }
}
