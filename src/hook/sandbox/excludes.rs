//! One project's marked block in the repository's `info/exclude`.

use crate::analysis::BudgetedDisk;
use crate::git::Layout;
use crate::model::{Context, Error, path};
use crate::state::{EditableFile, RealDisk};
use crate::text::glob;

const START: &str = "# callvet sandbox";
const END: &str = "# end of callvet sandbox";

pub struct Block {
    /// With links followed.
    pub project: String,
    pub layout: Layout,
    start: String,
}

impl Block {
    /// `None` outside a repository. A project has one block for each `purpose`.
    pub fn new(project: &str, purpose: &str) -> Option<Self> {
        let disk = BudgetedDisk::new(&RealDisk);
        let project = disk.resolve(project)?;
        let layout = Layout::at(&disk, &project)?;
        // Worktrees, and projects in one repository's folders, share the file. The name survives a move.
        let name = [path::beneath(&layout.git_folder, &layout.common), path::beneath(&project, &layout.top)];
        let name = path::normalize(&name.map(Option::unwrap_or_default).join("/"));
        Some(Self { start: format!("{START} for {name:?}: {purpose}"), project, layout })
    }

    /// The line that names an absolute path, if git could add that.
    pub fn pattern(&self, file: &str) -> Option<String> {
        let name = path::beneath(file, &self.layout.top)?;
        let can_be_listed = !name.is_empty() && !name.starts_with(".git/") && !name.contains(['\n', '\r']);
        can_be_listed.then(|| format!("/{}", glob::escape(name).replace(' ', "\\ ")))
    }

    /// Replaces the block's lines with what `change` makes of them. With none, the block goes.
    /// A new block goes first, so that the person's own lines have the last word.
    pub fn edit(&self, change: impl FnOnce(Vec<&str>) -> Vec<String>) -> Result<ExcludeChange, Error> {
        let file = EditableFile::read(path::join(&self.layout.common, "info/exclude").into())?;
        let (mark, text) = file.text.strip_prefix('\u{feff}').map_or(("", &*file.text), |rest| ("\u{feff}", rest));
        let mut lines: Vec<_> = text.split_inclusive('\n').map(String::from).collect();
        let first = lines.iter().position(|line| line.trim_end() == self.start);
        // Without its end, the block cannot be told from what follows it.
        let old = first.map_or(0..0, |first| {
            let rest = lines.iter().skip(first + 1).take_while(|line| !line.starts_with(START));
            first..first + 1 + rest.map(|line| line.trim_end()).position(|line| line == END).map_or(0, |end| end + 1)
        });
        let inside = text.lines().take(old.end.saturating_sub(1)).skip(old.start + 1);
        let mut block = change(inside.collect());
        if !block.is_empty() {
            block = [vec![self.start.clone()], block, vec![END.into()]].concat();
        }
        let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
        lines.splice(old, block.into_iter().map(|line| line + ending));
        let text = [mark, &lines.concat()].concat();
        Ok(ExcludeChange { new_text: (text != file.text).then_some(text), file })
    }
}

pub struct ExcludeChange {
    pub file: EditableFile,
    /// `None` if the block is as it should be.
    pub new_text: Option<String>,
}

impl ExcludeChange {
    pub fn write(&self) -> Result<(), Error> {
        let written = self.new_text.iter().try_for_each(|text| self.file.replace(text, 0o644));
        written.context(format_args!("cannot write {}", self.file.path.display()))
    }
}
