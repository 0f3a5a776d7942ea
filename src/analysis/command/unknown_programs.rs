//! A program with no spec may read any file that it is given.

use super::ParsedCommand;
use crate::analysis::fs::{PathAccess, locate, record_path};
use crate::analysis::{Context, Process};
use crate::model::{Access, FileKind, Hole, Via, path};
use crate::programs::Arg;

/// Records a read of each word that names a file: `key`, `--input=key`, `@key`, `-f/etc/key` or `file:///key`.
pub fn record_given_files(cx: &mut Context, ParsedCommand { parsed, process, line }: &ParsedCommand) {
    // A project's script hands its settings to the project's tools.
    if parsed.spec.is_none() && !cx.recorder.frame.lenient {
        record_named_files(cx, process, line.args());
    }
}

pub fn record_named_files(cx: &mut Context, process: &Process, words: &[Arg]) {
    for word in words {
        for start in path_starts(word.text.prefix()) {
            let name = word.skip(start);
            let name = match name.known().filter(|name| start > 0 && name.starts_with("~/")) {
                Some(name) => Arg::new(path::with_home(&cx.workspace.dirs.home, name), word.span),
                None => name,
            };
            record_if_file(cx, process, &name);
        }
    }
}

/// Where a path may start in a word.
fn path_starts(word: &str) -> Vec<usize> {
    let value = word.find('=').map(|at| at + 1);
    let plain = match word.strip_prefix('-') {
        Some(rest) => (!rest.starts_with('-') && value.is_none() && rest.len() > 1).then_some(2),
        None => Some(0),
    };
    let marker = |start: usize| {
        let rest = word.get(start..).unwrap_or_default();
        ["@", "file://"]
            .into_iter()
            .find(|marker| rest.starts_with(marker))
            .map_or(start, |marker| start + marker.len())
    };
    plain.into_iter().chain(value).filter(|start| word.is_char_boundary(*start)).map(marker).collect()
}

fn record_if_file(cx: &mut Context, process: &Process, name: &Arg) {
    let read = PathAccess::file(Access::Read, Via::Itself);
    let Some(known) = name.known() else {
        let is_found = name.text.holes().any(|hole| matches!(hole, Hole::Found { .. }));
        let shown = name.text.fill(|_| "");
        if is_found || (shown.contains('/') && !shown.contains([' ', ':'])) {
            record_path(cx, process, name, &read);
        }
        return;
    };
    let Some(file) = locate(cx, process, &name.text).filter(|_| !known.is_empty() && !known.contains('\n')) else {
        return;
    };
    // `process.env` and `user.key` name no file, but `~/.aws/credentials` can be nothing else.
    let is_in_home = known.starts_with('/') && path::beneath(known, &cx.workspace.dirs.home).is_some();
    match cx.disk.kind(&file) {
        // A rule for all that is in the folder matches, and one for a file of the folder's name does not.
        Some(FileKind::Folder) => record_path(cx, process, &Arg::new(path::join(known, "*"), name.span), &read),
        None if !is_in_home && !cx.pending.may_exist(&file) => {}
        Some(_) | None => record_path(cx, process, name, &read),
    }
}
