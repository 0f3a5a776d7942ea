//! The folders that a build tool fills. Many tools empty them first, so none may hold sources.

use std::borrow::Cow;

use super::ParsedCommand;
use super::settings::{Setting, Source};
use crate::analysis::fs::{PathAccess, Placeholder, is_under, locate, record_path};
use crate::analysis::{Context, Scope};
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

/// Why a folder that the command is told to write to is no place for output.
pub fn misplaced_output(cx: &Context, cmd: &ParsedCommand, settings: &[Setting]) -> Option<String> {
    let ParsedCommand { parsed, process, .. } = cmd;
    let listed = parsed.with_roles(&[Role::Write, Role::Delete]);
    let mut outputs =
        listed.map(|value| value.arg.text.clone()).chain(unlisted_paths(settings, may_name_output).map(|arg| arg.text));
    let is_misplaced = |text: &Text| match locate(cx, process, text) {
        Some(folder) => cx.pending.is_replaced(&folder) || holds_sources(cx, &folder),
        None => text.is_open(),
    };
    outputs.find(is_misplaced).map(|text| format!("it may empty `{text}`, which is not only build output"))
}

/// Lets `write` rules meet `--output-file=docs/a.xml`, although the spec lacks that flag.
pub fn record_unlisted_outputs(cx: &mut Context, cmd: &ParsedCommand, settings: &[Setting]) {
    for output in unlisted_paths(settings, names_output) {
        let place = locate(cx, &cmd.process, &output.text).filter(|place| is_under(cx, Placeholder::Project, place));
        if place.is_some_and(|place| output.text.prefix().contains(['/', '.']) || cx.disk.kind(&place).is_some()) {
            let usage = PathAccess::file(Access::Write, Via::Itself);
            cx.with_guess("its output", |cx| record_path(cx, &cmd.process, &output, &usage));
        }
    }
}

fn holds_sources(cx: &Context, folder: &str) -> bool {
    if cx.disk.kind(folder) != Some(FileKind::Folder) {
        return false;
    }
    let mut roots =
        [Placeholder::Project, Placeholder::Tmp].into_iter().flat_map(|start| cx.workspace.spellings(start, cx.disk));
    if roots.any(|root| path::beneath(root, folder).is_some()) {
        return true;
    }
    let Some(inner) = cx.workspace.in_project(cx.disk, folder) else {
        return !is_under(cx, Placeholder::Tmp, folder);
    };
    let repository = cx.disk.repository(folder);
    let in_git = repository.as_ref().and_then(|repository| Some((repository, repository.relative(folder)?)));
    let is_content = |file: Cow<str>| !matches!(path::base_name(&file), ".gitignore" | ".gitkeep" | ".keep");
    if in_git.is_some_and(|(git, name)| git.tracked(name).is_none_or(|mut files| files.any(is_content))) {
        return true;
    }
    let listing = cx.disk.list(folder, ENTRIES);
    let names = || listing.entries.iter().map(|(name, _)| name.to_ascii_lowercase());
    let is_marked = |above: &str| lists::OUTPUT_MARKERS.words().any(|name| cx.disk.holds(above, name));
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
