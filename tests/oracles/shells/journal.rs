//! What the shells did in earlier runs, kept if `ORACLE_JOURNAL` names a folder.
//!
//! Running the shells is most of the cost, and a change to callvet does not change what they do.

use std::collections::HashMap;
use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use super::runner::Observed;

#[derive(Default)]
pub struct Journal {
    known: HashMap<String, Observed>,
    file: Option<File>,
}

impl Journal {
    pub fn open(shell: &str) -> Self {
        let Some(folder) = env::var_os("ORACLE_JOURNAL").map(PathBuf::from) else { return Self::default() };
        let name = folder.join(format!("{shell}.jsonl"));
        fs::create_dir_all(folder).unwrap();
        let file = File::options().append(true).create(true).open(&name).unwrap();
        // An interrupted run may have left half a line.
        let known = fs::read_to_string(name).unwrap().lines().flat_map(serde_json::from_str).collect();
        Self { known, file: Some(file) }
    }

    pub fn recall_or(&self, program: &str, run: impl FnOnce() -> Observed) -> Observed {
        self.known.get(program).cloned().unwrap_or_else(|| {
            let observed = run();
            if let Some(mut file) = self.file.as_ref() {
                file.write_all((serde_json::to_string(&(program, &observed)).unwrap() + "\n").as_bytes()).unwrap();
            }
            observed
        })
    }
}
