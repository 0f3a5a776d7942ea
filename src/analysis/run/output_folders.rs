//! The folders that a build tool fills. Many tools empty them first, so none may hold sources.

use std::borrow::Cow;

use super::Running;
use super::settings::{Setting, Source};
use crate::analysis::paths::Touch;
use crate::analysis::{Analyser, Frame, Placeholder};
use crate::format::Role;
use crate::model::{Access, FileKind, Text, Via, path};
use crate::programs::Arg;
use crate::text::lists;

/// Entries of a folder that are looked at for sources.
const ENTRIES: usize = 2_000;

fn names_output(key: &str) -> bool {
    lists::OUTPUT_SETTINGS.has(key)
}

fn may_name_output(key: &str) -> bool {
    names_output(key) || (lists::FOLDER_SETTINGS.has(key) && !lists::INPUT_FOLDERS.has(key))
}

/// The paths in the settings with such a key, where the spec gives them no role. `html:out` names `out`.
fn unlisted_paths(settings: &[Setting], is_wanted: fn(&str) -> bool) -> impl Iterator<Item = Arg> {
    let outputs = settings.iter().filter(move |own| own.source != Source::Declared && is_wanted(&own.key));
    outputs.flat_map(|Setting { value, span, .. }| match value.known() {
        Some(text) => {
            text.split([':', ',']).filter(|part| !part.is_empty()).map(|part| Arg::new(part, *span)).collect()
        }
        None => vec![Arg::new(value.clone(), *span)],
    })
}

impl Analyser<'_> {
    /// Why a folder that the command is told to write to is no place for output.
    pub(super) fn misplaced_output(&self, running: &Running, settings: &[Setting]) -> Option<String> {
        let Running { found, state, .. } = running;
        let listed = found.values.iter().filter(|value| matches!(value.role, Role::Write | Role::Delete));
        let mut outputs = listed
            .map(|value| value.arg.text.clone())
            .chain(unlisted_paths(settings, may_name_output).map(|arg| arg.text));
        let is_misplaced = |text: &Text| match self.locate(state, text) {
            Some(folder) => self.files.is_reshaped(&folder) || self.holds_sources(&folder),
            None => text.is_open(),
        };
        outputs.find(is_misplaced).map(|text| format!("it may empty `{text}`, which is not only build output"))
    }

    /// Lets `write` rules meet `--output-file=docs/a.xml`, although the spec lacks that flag.
    pub(super) fn write_unlisted_outputs(&mut self, running: &Running, settings: &[Setting]) {
        for output in unlisted_paths(settings, names_output) {
            let place =
                self.locate(&running.state, &output.text).filter(|place| self.is_in(Placeholder::Project, place));
            if place.is_some_and(|place| output.text.prefix().contains(['/', '.']) || self.disk.kind(&place).is_some())
            {
                let touch = Touch::file(Access::Write, Via::Itself);
                let guess = |frame: &mut Frame| frame.suppose("its output");
                self.framed(guess, |this| this.touch(&running.state, &output, &touch));
            }
        }
    }

    pub(super) fn is_in(&self, start: Placeholder, place: &str) -> bool {
        self.workspace.spellings(start, self.disk).iter().any(|root| path::beneath(place, root).is_some())
    }

    fn holds_sources(&self, folder: &str) -> bool {
        if self.disk.kind(folder) != Some(FileKind::Folder) {
            return false;
        }
        let mut roots = [Placeholder::Project, Placeholder::Tmp]
            .into_iter()
            .flat_map(|start| self.workspace.spellings(start, self.disk));
        if roots.any(|root| path::beneath(root, folder).is_some()) {
            return true;
        }
        let Some(inner) = self.workspace.in_project(self.disk, folder) else {
            return !self.is_in(Placeholder::Tmp, folder);
        };
        let repository = self.disk.repository(folder);
        let in_git = repository.as_ref().and_then(|repository| Some((repository, repository.relative(folder)?)));
        let is_content = |file: Cow<str>| !matches!(path::base_name(&file), ".gitignore" | ".gitkeep" | ".keep");
        if in_git.is_some_and(|(git, name)| git.tracked(name).is_none_or(|mut files| files.any(is_content))) {
            return true;
        }
        let listing = self.disk.list(folder, ENTRIES);
        let names = || listing.entries.iter().map(|(name, _)| name.to_ascii_lowercase());
        let is_marked =
            |above: &str| lists::OUTPUT_MARKERS.words().any(|name| self.disk.kind(&path::join(above, name)).is_some());
        let is_source = |name: String| lists::SOURCE_FILES.has(&name) && !name.ends_with(".d.ts");
        // A build in the source tree leaves its marker beside the sources.
        if is_marked(folder) {
            return names().any(|name| matches!(name.as_str(), "cmakelists.txt" | "src" | ".git"));
        }
        let is_usual = path::parts(inner).any(|part| lists::OUTPUT_FOLDERS.has(&part.to_ascii_lowercase()))
            && path::parts(inner).all(|part| part != "src");
        if is_usual && in_git.is_some_and(|(git, name)| git.is_ignored(name, true) == Some(true)) {
            return false;
        }
        !listing.complete || names().any(is_source) || !(is_usual || listing.entries.is_empty())
    }
}
