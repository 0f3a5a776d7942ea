//! Ignore files as ripgrep and the like read them. Unlike git they skip tracked files too, and read `.ignore`.
//!
//! Where a line could be read in two ways, the reading that skips less is taken.

use std::rc::Rc;

use gix::glob::Pattern;
use gix::glob::pattern::{Case, Mode};

use super::disk::BudgetedDisk;
use crate::analysis::limits;
use crate::git::is_ignored_by;
use crate::model::{Search, path};

const GITIGNORE: &str = ".gitignore";

/// The ignore files in force in one folder, outermost first.
#[derive(Clone, Default)]
pub struct Ignores {
    files: Vec<Rc<IgnoreFile>>,
    in_repository: bool,
}

struct IgnoreFile {
    name: String,
    folder: String,
    patterns: Vec<Pattern>,
}

impl Ignores {
    /// Those in force in a folder whose parent has these. `above_root`: the search starts further down.
    pub fn entering(
        self: &Rc<Self>,
        disk: &BudgetedDisk,
        folder: &str,
        search: &Search,
        above_root: bool,
        has: impl Fn(&str) -> bool,
    ) -> Rc<Self> {
        let mut inner = Rc::clone(self);
        if search.ignore_files.is_empty() {
            return inner;
        }
        let read = |name: &str, file: &str| {
            // A file that cannot be read could bring anything back.
            let text = disk.uncounted(|| disk.read(&path::join(folder, file), limits::SCRIPT_BYTES));
            let patterns = parse(text.as_deref().unwrap_or("!*"), above_root);
            Rc::new(IgnoreFile { name: name.into(), folder: folder.into(), patterns })
        };
        if has(".git") {
            let inner = Rc::make_mut(&mut inner);
            inner.in_repository = true;
            inner.files.retain(|file| file.name != GITIGNORE);
            let exclude = ".git/info/exclude";
            if disk.holds(folder, exclude) {
                inner.files.push(read(GITIGNORE, exclude));
            }
        }
        let in_repository = inner.in_repository;
        for name in search.ignore_files.iter().filter(|name| (in_repository || *name != GITIGNORE) && has(name)) {
            Rc::make_mut(&mut inner).files.push(read(name, name));
        }
        inner
    }

    /// Whether the search skips an entry (`true`), takes it even if it is hidden (`false`), or is told nothing.
    pub fn skips(&self, search: &Search, entry: &str, is_folder: bool) -> Option<bool> {
        search.ignore_files.iter().find_map(|name| self.by(name, entry, is_folder))
    }

    fn by(&self, name: &str, entry: &str, is_folder: bool) -> Option<bool> {
        let mut files = self.files.iter().rev().filter(|file| file.name == name);
        files.find_map(|file| {
            is_ignored_by(&file.patterns, path::beneath(entry, &file.folder)?, is_folder, Case::Sensitive)
        })
    }
}

fn parse(text: &str, above_root: bool) -> Vec<Pattern> {
    // ripgrep stops at a line that is not UTF-8, and only newer ones see past a byte-order mark.
    let lines = text.lines().take_while(|line| !line.contains('\u{fffd}'));
    let lines = lines.map(|line| line.strip_prefix('\u{feff}').filter(|rest| rest.starts_with('!')).unwrap_or(line));
    let pattern = |line: &str| {
        // Braces are alternatives only to ripgrep, and named classes only to git.
        let is_unclear = line.contains(['{', '\\']) || line.contains("[:");
        let line = if is_unclear { line.starts_with('!').then_some("!*")? } else { line.trim_end() };
        let pattern = Pattern::from_bytes(line.as_bytes())?;
        // Before version 15, ripgrep misplaces a parent folder's patterns that are tied to a path.
        let floats = (pattern.mode.contains(Mode::NO_SUB_DIR) && !pattern.mode.contains(Mode::ABSOLUTE))
            || line.strip_prefix("**/").is_some_and(|rest| !rest.trim_end_matches('/').contains('/'));
        (!above_root || floats || pattern.is_negative()).then_some(pattern)
    };
    lines.filter(|line| !line.starts_with('#')).filter_map(pattern).collect()
}
