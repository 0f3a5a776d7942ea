//! The working folder, the home folder, and which folder a path is under.

use super::paths::locate;
use super::workspace::Placeholder;
use crate::analysis::{Context, Process};
use crate::model::{Hole, Span, Text, path};

/// Changes folder. The shell takes `..` off the path as spelt; a program, or `cd -P`, follows links first.
pub fn enter_folder(cx: &mut Context, process: &mut Process, target: &Text, physical: bool, span: Span) {
    let searched = !physical && ["CDPATH", "cdpath"].iter().any(|name| process.variable(name).is_some());
    let known = target.known().filter(|target| target.starts_with('/') || !searched);
    let absolute = known.and_then(|target| process.absolute(target)).filter(|_| !cx.recorder.frame.remote);
    let folder = absolute.and_then(|absolute| {
        let logical = path::normalize(&absolute);
        if !physical && !absolute.contains("..") {
            return Some(logical);
        }
        let mut replaced = false;
        let resolved = cx.disk.trace(&absolute, true, |entry| replaced |= cx.pending.is_replaced(entry));
        if physical || replaced {
            return resolved.filter(|_| !replaced);
        }
        if cx.disk.resolve(&logical) != resolved {
            cx.recorder.block_allow(span, "`..` after a link may lead to either of two folders");
        }
        Some(logical)
    });
    if folder.is_none() && target.holes().any(|hole| *hole != Hole::Token) {
        cx.recorder.block_allow(span, "the folder is not known");
    }
    process.cwd = folder.map(Into::into);
}

pub fn is_under(cx: &Context, start: Placeholder, place: &str) -> bool {
    cx.workspace.spellings(start, cx.disk).any(|root| path::beneath(place, root).is_some())
}

/// A path in which a leading `~` means home.
pub fn expand_home(cx: &Context, written: &str) -> String {
    if cx.recorder.frame.remote { written.into() } else { path::with_home(&cx.workspace.dirs.home, written) }
}

/// The working folder, resolved.
pub fn working_folder(cx: &Context, process: &Process) -> Option<String> {
    locate(cx, process, &".".into())
}
