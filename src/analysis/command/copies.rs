//! Copies, moves and links: where each source lands, and what that does to later paths.

use std::collections::VecDeque;
use std::rc::Rc;

use super::ParsedCommand;
use crate::analysis::fs::{
    PathAccess, Placed, added_by_copy, adding, locate, note_contents, note_placed, places, record_file, record_path,
};
use crate::analysis::{Context, Scope};
use crate::format::Role;
use crate::model::{Access, FileKind, Text, Unlisted, Via, path};
use crate::programs::{Arg, Invocation, Value, is_remote};
use crate::text::lists;

/// How many files and folders that two trees have in common are looked at, and how many entries of each folder.
const SHARED_PATHS: usize = 200;
const ENTRIES: usize = 2_000;

fn is_symbolic(parsed: &Invocation) -> bool {
    parsed.has_any(&["--symbolic", "--symbolic-link"])
}

fn is_link(cx: &Context, cmd: &ParsedCommand, word: &Arg) -> bool {
    let absolute = word.known().and_then(|name| cmd.process.absolute(name));
    let absolute = absolute.filter(|name| !name.ends_with('/') && !name.ends_with("/."));
    let entry = absolute.and_then(|name| cx.disk.trace(&name, false, |_| {}));
    entry.is_some_and(|entry| cx.disk.kind(&entry) == Some(FileKind::Link))
}

/// Whether the destination is itself replaced, even if it leads to a folder: `mv -T a b`, `ln -sfn a link`.
fn replaces_folder(cx: &Context, cmd: &ParsedCommand, dest: &Value) -> bool {
    let parsed = &cmd.parsed;
    parsed.has_any(&["--no-target-directory"])
        || (parsed.has_any(&["--no-dereference"])
            && parsed.with_role(Role::Link).count() == 1
            && dest.position.is_some()
            && is_link(cx, cmd, &dest.arg))
}

/// Something is being put in place, perhaps while another command of the call uses it.
pub fn note_race(cx: &mut Context) {
    cx.pending.raced |= cx.recorder.frame.concurrent || cx.pending.background;
}

/// The path that a source names. A symbolic link's is relative to the link's own folder.
fn source_path(cx: &Context, cmd: &ParsedCommand, source: &Arg) -> Arg {
    let ParsedCommand { parsed, process, .. } = cmd;
    let from_link = is_symbolic(parsed) && !parsed.has_any(&["--relative"]);
    let Some(value) = parsed.with_role(Role::Dest).next().filter(|_| from_link) else { return source.clone() };
    let Some((dest, name)) = value.arg.known().and_then(|dest| process.absolute(dest)).zip(source.known()) else {
        return source.clone();
    };
    let into = cx.disk.target_kind(&dest) == Some(FileKind::Folder) || dest.ends_with('/');
    let into = into && !replaces_folder(cx, cmd, value);
    let folder = if into { &dest } else { dest.rsplit_once('/').map_or("/", |(folder, _)| folder) };
    Arg::new(path::join(folder, name), source.span)
}

/// What a source becomes at its destination, where it is linked, moved or copied with its symlinks.
fn placed(cx: &Context, ParsedCommand { parsed, process, .. }: &ParsedCommand, source: &Arg) -> Vec<Placed> {
    let Some((name, absolute)) = source.known().and_then(|name| Some((name, process.absolute(name)?))) else {
        return Vec::new();
    };
    if is_symbolic(parsed) {
        return vec![Placed::Link(if parsed.has_any(&["--relative"]) { absolute } else { name.into() })];
    }
    places(cx, &absolute, name.ends_with('/') || name.ends_with("/.")).into_iter().map(Placed::From).collect()
}

pub fn record_link_source(cx: &mut Context, cmd: &ParsedCommand, source: &Arg, via: &Via) {
    let target = source_path(cx, cmd, source);
    record_file(cx, &cmd.process, &target, Access::Read, via);
    // A hard link is the same file under another name, which no later call could see through.
    if !is_symbolic(&cmd.parsed) {
        record_file(cx, &cmd.process, &target, Access::Write, via);
    }
}

/// The files that a copy of the folder `from` lands on, nearest first: `cp -r template/. .` may replace `.env`.
fn record_overwritten(cx: &mut Context, cmd: &ParsedCommand, from: &str, target: &Text, dest: &Value) {
    let ParsedCommand { parsed, process, .. } = cmd;
    let takes_all = parsed.traits.keeps_contents != Some(true)
        && !lists::SELECTIVE_COPY_FLAGS.words().any(|flag| parsed.has_any(&[flag]));
    let Some(to) = locate(cx, process, target).filter(|_| takes_all) else { return };
    let usage = PathAccess::file(Access::Write, dest.via.clone()).replacing(true);
    let (mut waiting, mut room) = (VecDeque::from([(from.to_owned(), to)]), SHARED_PATHS);
    while let Some((from, to)) = waiting.pop_front() {
        let present = cx.disk.list(&to, ENTRIES);
        let sources = if present.entries.is_empty() { Rc::default() } else { cx.disk.list(&from, ENTRIES) };
        for (name, kind) in &present.entries {
            let (from, to) = (path::join(&from, name), path::join(&to, name));
            if room == 0 || !(sources.entries.iter().any(|(own, _)| own == name) || cx.pending.may_exist(&from)) {
                continue;
            }
            room -= 1;
            if *kind == FileKind::Folder {
                waiting.push_back((from, to));
                continue;
            }
            let (added, file) = (added_by_copy(cx, Some(&from)), Arg::new(to, dest.arg.span));
            cx.with_guess("the files that it copies", |cx| {
                adding(cx, &added, |cx| record_path(cx, process, &file, &usage));
            });
        }
    }
}

pub fn record_destination(cx: &mut Context, cmd: &ParsedCommand, dest: &Value, recursive: bool) {
    let ParsedCommand { parsed, process, .. } = cmd;
    // BSD cp and rsync take an empty destination for the working folder.
    let arg = if dest.arg.text.is("") { Arg::new(".", dest.arg.span) } else { dest.arg.clone() };
    let dest = &Value { arg, ..dest.clone() };
    let sources = parsed.with_roles(&[Role::Read, Role::Move, Role::Link]);
    let sources: Vec<_> = sources.filter(|value| value.position.is_some()).collect();
    if sources.is_empty() {
        record_file(cx, process, &dest.arg, Access::Write, &dest.via);
    }
    let located = locate(cx, process, &dest.arg.text);
    let kind = located.as_ref().and_then(|located| cx.disk.kind(located));
    let spelt_as_folder = dest.arg.text.to_string().ends_with('/') || sources.len() > 1 || dest.position.is_none();
    let into = (kind == Some(FileKind::Folder) || spelt_as_folder) && !replaces_folder(cx, cmd, dest);
    // The call itself may have made the folder.
    let perhaps_into = into || (kind.is_none() && located.as_ref().is_some_and(|own| cx.pending.may_exist(own)));
    let has_unlisted = cx.pending.has_unlisted;
    for source in sources.into_iter().filter(|source| !source.arg.text.is("")) {
        let written = source.arg.text.to_string();
        let name = path::base_name(written.rsplit(':').next().unwrap_or_default());
        let is_fetched = parsed.spec.as_ref().is_some_and(|spec| spec.remote_paths) && is_remote(&source.arg.text);
        let nameless = matches!(name, "." | "..");
        // `cp -r a/. b`, and rsync's or BSD's `a/`, put the contents straight into the folder.
        let merges = recursive && (nameless || written.ends_with('/'));
        let name = if source.arg.text.is_known_tail(name) { name.into() } else { Text::any() };
        let inside = (perhaps_into && !nameless).then(|| Text::join([&dest.arg.text, &name], "/"));
        let itself = (!into || merges || nameless).then(|| dest.arg.text.clone());
        let from = locate(cx, process, &source_path(cx, cmd, &source.arg).text);
        let is_file = from.as_ref().is_some_and(|from| cx.disk.kind(from) == Some(FileKind::File));
        // `cp -P link new` makes a link, through which a later command may write.
        let may_be_link = recursive || parsed.has_any(&["--no-dereference", "-d"]);
        let stays_link = may_be_link && is_link(cx, cmd, &source.arg);
        let replaces = source.role != Role::Read || (recursive && !is_file) || stays_link;
        let usage = PathAccess::new(Access::Write, (replaces && !is_file).then(Rc::default), dest.via.clone())
            .replacing(parsed.traits.keeps_contents != Some(true));
        let is_missing = from.as_ref().is_none_or(|from| cx.disk.kind(from).is_none());
        let may_match_more = perhaps_into && source.arg.glob.is_some() && (has_unlisted || is_missing);
        let usage = PathAccess { unlisted: may_match_more.then_some(Unlisted::Siblings), ..usage };
        // The call itself may have put a symlink there.
        let placed = if replaces || may_be_link { placed(cx, cmd, &source.arg) } else { Vec::new() };
        for (target, merges) in inside.map(|inside| (inside, false)).into_iter().chain(itself.map(|own| (own, merges)))
        {
            let entry = target.known().and_then(|target| process.absolute(target));
            if is_fetched && let Some(file) = locate(cx, process, &target) {
                note_contents(cx, &file, &Text::any(), false);
            }
            if let Some(from) = from.as_deref().filter(|_| recursive && !is_file && source.role == Role::Read) {
                record_overwritten(cx, cmd, from, &target, dest);
            }
            let added = added_by_copy(cx, from.as_deref());
            adding(cx, &added, |cx| {
                record_path(cx, process, &Arg { text: target, glob: None, ..dest.arg.clone() }, &usage)
            });
            if let Some(entry) = entry.as_ref().filter(|_| !placed.is_empty() && !cx.recorder.frame.remote) {
                note_placed(cx, entry, merges, &placed);
            }
            let entry = entry.and_then(|entry| cx.disk.trace(&entry, merges, |_| {}));
            if let Some(to) = entry.as_ref().or(located.as_ref()).filter(|_| source.role == Role::Move) {
                cx.pending.note_move(to, from.clone().filter(|_| entry.is_some()));
            }
            match (entry, &from) {
                (Some(entry), _) if merges => cx.pending.unpack(entry),
                (Some(entry), _) if replaces => cx.pending.replace(entry, from.clone()),
                (Some(entry), Some(from)) => cx.pending.copy(entry, from.clone()),
                (None, _) | (_, None) => {}
            }
        }
        if replaces {
            note_race(cx);
        }
    }
}
