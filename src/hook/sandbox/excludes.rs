//! Keeping `git add -A` working in the sandbox, through a marked block in the repository's `info/exclude`.
//!
//! On Linux a hidden file, and a missing one that may not be made, appear as device files, which git refuses to add.

use std::collections::BTreeSet;

use crate::analysis::BudgetedDisk;
use crate::git::Layout;
use crate::host::claude::sandbox::RECORD_FILE;
use crate::model::{Error, FileKind, path};
use crate::policy::Boundary;
use crate::state::{EditableFile, RealDisk};
use crate::text::{glob, lists};

const END: &str = "# end of callvet sandbox";

pub struct ExcludeChange {
    pub file: EditableFile,
    /// `None` if the block is as it should be.
    pub new_text: Option<String>,
}

impl ExcludeChange {
    /// Without a `boundary` it removes the block. `None` outside a repository.
    pub fn new(project: &str, boundary: Option<&Boundary>) -> Result<Option<Self>, Error> {
        let disk = BudgetedDisk::new(&RealDisk);
        let found = disk.resolve(project).and_then(|project| Some((Layout::at(&disk, &project)?, project)));
        let Some((layout, project)) = found else { return Ok(None) };
        let file = EditableFile::read(path::join(&layout.common, "info/exclude").into())?;
        // Worktrees, and projects in one repository's folders, share the file. The name survives a move.
        let name = [path::beneath(&layout.git_folder, &layout.common), path::beneath(&project, &layout.top)];
        let name = path::normalize(&name.map(Option::unwrap_or_default).join("/"));
        let start = format!("# callvet sandbox for {name:?}: run it again if you make one of these files");

        let block = boundary.map(|boundary| patterns(boundary, &project, &layout.top, &disk));
        let text = with_block(&file.text, &start, block.as_deref());
        Ok(Some(Self { new_text: (text != file.text).then_some(text), file }))
    }
}

fn patterns(boundary: &Boundary, project: &str, top: &str, disk: &BudgetedDisk) -> Vec<String> {
    let own = [RECORD_FILE, ".claude/settings.local.json"].map(|name| path::join(project, name));
    let hidden = boundary.deny_read.iter().filter(|file| disk.kind(file) == Some(FileKind::File)).cloned();
    let mut files: BTreeSet<_> = hidden.chain(own).collect();
    if !cfg!(target_os = "macos") {
        let slash = |file: &String| if boundary.folders.contains(file) { format!("{file}/") } else { file.clone() };
        let of_client = lists::SANDBOX_PLACEHOLDERS.words().map(|name| path::join(project, name));
        let is_missing = |file: &String| disk.kind(file.trim_end_matches('/')).is_none();
        files.extend(boundary.deny_write.iter().map(slash).chain(of_client).filter(is_missing));
    }
    let inside = files.iter().filter_map(|file| path::beneath(file, top));
    let mut lines = Vec::new();
    for name in inside.filter(|name| !name.starts_with(".git/") && !name.contains(['\n', '\r'])) {
        let pattern = glob::escape(name).replace(' ', "\\ ");
        lines.push(format!("/{}", pattern.trim_end_matches('/')));
        lines.extend(name.ends_with('/').then(|| format!("!/{pattern}")));
    }
    lines
}

/// A new block goes first, so that the person's own lines have the last word.
fn with_block(text: &str, start: &str, patterns: Option<&[String]>) -> String {
    let (mark, text) = text.strip_prefix('\u{feff}').map_or(("", text), |rest| ("\u{feff}", rest));
    let mut lines: Vec<_> = text.split_inclusive('\n').map(String::from).collect();
    let first = lines.iter().position(|line| line.trim_end() == start);
    // Without its end, the block cannot be told from what follows it.
    let old = first.map_or(0..0, |first| {
        let rest = lines.iter().skip(first + 1).take_while(|line| !line.starts_with("# callvet sandbox"));
        first..first + 1 + rest.map(|line| line.trim_end()).position(|line| line == END).map_or(0, |end| end + 1)
    });
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let block =
        patterns.into_iter().flat_map(|all| [start].into_iter().chain(all.iter().map(String::as_str)).chain([END]));
    lines.splice(old, block.map(|line| [line, ending].concat()));
    [mark, &lines.concat()].concat()
}
