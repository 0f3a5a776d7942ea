//! Every place that a path may lead to, once the call's own links, moves and copies are in place.
//!
//! A verdict takes such a path as not known. Saving needs the candidates: after `ln links/notes a`, `> a` writes to
//! wherever that link's text leads from its new folder.

use std::collections::BTreeSet;

use crate::analysis::Context;
use crate::model::{FileKind, path};

/// How many placements are kept, and how many ways one path is followed.
const PLACEMENTS: usize = 256;
const WAYS: usize = 64;

/// What the call puts at a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Placed {
    /// A new symlink with this text.
    Link(String),
    /// What was at this other path, with its symlinks as they are.
    From(String),
}

/// In the call's order. Any of them may fail to happen.
#[derive(Debug, Default)]
pub struct Placements(Vec<(String, Placed)>);

impl Placements {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The paths on the disk that `entry` may stand for, itself first, and the texts of the new links that it may be.
    fn origins(&self, entry: &str) -> (Vec<String>, Vec<String>) {
        let (mut origins, mut texts) = (vec![entry.to_owned()], Vec::new());
        for (place, placed) in self.0.iter().rev() {
            match placed {
                Placed::Link(text) => texts.extend(origins.contains(place).then(|| text.clone())),
                Placed::From(source) => {
                    let inside = origins.iter().filter_map(|origin| path::beneath(origin, place));
                    let earlier: Vec<_> = inside.map(|rest| path::normalize(&path::join(source, rest))).collect();
                    origins.extend(earlier);
                    origins.truncate(WAYS);
                }
            }
        }
        (origins, texts)
    }
}

/// Notes that each of `placed` may come to be at the absolute path `target`, or behind it if it is a link to `follow`.
pub fn note_placed(cx: &mut Context, target: &str, follow: bool, placed: &[Placed]) {
    if cx.pending.placements.0.len() >= PLACEMENTS {
        return;
    }
    for place in places(cx, target, follow) {
        let known = &mut cx.pending.placements.0;
        let new: Vec<_> =
            placed.iter().map(|one| (place.clone(), one.clone())).filter(|new| !known.contains(new)).collect();
        known.extend(new);
    }
}

/// Where the links lead that the call puts beneath a resolved folder.
pub fn places_beneath(cx: &Context, folder: &str) -> BTreeSet<String> {
    let inside = cx.pending.placements.0.iter().filter(|(place, _)| path::beneath(place, folder).is_some());
    inside
        .flat_map(|(place, _)| places(cx, place, true))
        .filter(|place| path::beneath(place, folder).is_none())
        .collect()
}

/// The entries that an absolute path may end in. With `follow`, these are each last link and what it leads to.
pub fn places(cx: &Context, absolute: &str, follow: bool) -> BTreeSet<String> {
    let (mut found, mut waiting) = (BTreeSet::new(), vec![absolute.to_owned()]);
    for _ in 0..WAYS {
        let Some(way) = waiting.pop() else { break };
        let (mut here, mut parts) = (String::new(), path::parts(&way).peekable());
        while let Some(part) = parts.next() {
            let (folder, is_last) = (here.clone(), parts.peek().is_none());
            here = path::normalize(&path::join(&here, part));
            // `mkdir -p a/../b` makes `a` too.
            let is_missing = || cx.disk.uncounted(|| cx.disk.kind(&folder)).is_none();
            found.extend((part == ".." && !folder.is_empty() && is_missing()).then(|| folder.clone()));
            found.extend(is_last.then(|| here.clone()));
            // Links in /proc lead somewhere else for the command than for this process.
            if here == "/proc" || (is_last && !follow) {
                break;
            }
            let (origins, mut texts) = cx.pending.placements.origins(&here);
            let is_as_on_disk = origins.len() == 1 && texts.is_empty();
            let links =
                origins.iter().filter(|origin| cx.disk.uncounted(|| cx.disk.kind(origin)) == Some(FileKind::Link));
            texts.extend(links.filter_map(|link| cx.disk.link(link)));
            let onward = |text: &String| parts.clone().fold(path::join(&folder, text), |way, part| way + "/" + part);
            waiting.extend(texts.iter().map(onward));
            if is_as_on_disk && !texts.is_empty() {
                break;
            }
        }
    }
    found
}
