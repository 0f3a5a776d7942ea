//! A word that names a path, to the action on that path.

use std::rc::Rc;

use super::Analyser;
use super::state::State;
use crate::model::{Access, ActionKind, Effect, FileKind, Hole, PathUse, Piece, Search, Text, Via, path};
use crate::programs::{self, Arg};
use crate::text::glob;

/// A partly known path, seen from a working folder that may not be known.
fn join_text(cwd: Option<&str>, path: &Text) -> Text {
    let mut joined = match cwd {
        _ if path.prefix().is_empty() || path.prefix().starts_with('/') => Text::default(),
        Some(cwd) => path::join(cwd, "").into(),
        None => Text::join([&Text::any(), &Text::default()], "/"),
    };
    for piece in path.pieces() {
        match piece {
            Piece::Known(text) => joined.push_str(text),
            Piece::Hole(Hole::Found { root, .. }) => joined.push(&Text::join([&(**root).into(), &Text::any()], "/")),
            Piece::Hole(hole) => joined.push_hole(hole.clone()),
        }
    }
    joined
}

/// `tmp.$$` is looked up on the disk under its displayed name. This puts the holes of `word` back into such a path.
fn restore_tokens(path: String, word: &Text) -> Text {
    let (path, token) = (Text::from(path), || Text::from(Hole::Token));
    if word.holes().any(|hole| *hole == Hole::Token) { path.replace(&token().to_string(), &token()) } else { path }
}

/// What is done to a path, and by what.
#[derive(Clone, Debug)]
pub(super) struct Touch {
    pub access: Access,
    pub tree: Option<Rc<Search>>,
    pub via: Via,
}

impl Touch {
    pub fn file(access: Access, via: Via) -> Self {
        Self { access, tree: None, via }
    }

    pub fn tree(access: Access, search: Search, via: Via) -> Self {
        Self { access, tree: Some(Rc::new(search)), via }
    }

    fn removes(&self) -> bool {
        matches!(self.access, Access::Delete | Access::Move)
    }
}

impl State {
    /// A path made absolute, if the working folder is known or does not matter.
    pub(super) fn absolute(&self, path: &str) -> Option<String> {
        if path.starts_with('/') { Some(path.into()) } else { self.cwd.as_ref().map(|cwd| path::join(cwd, path)) }
    }
}

impl Analyser<'_> {
    /// Where a word leads on this machine's disk as it is now, if that is known.
    pub(super) fn locate(&self, state: &State, text: &Text) -> Option<String> {
        self.disk.resolve(&state.absolute(text.known().filter(|_| !self.frame.remote)?)?)
    }

    pub(super) fn touch(&mut self, state: &State, arg: &Arg, touch: &Touch) {
        if !self.spend(super::limits::PATH_COST) {
            return;
        }
        if self.frame.remote {
            return self.touch_remote(arg, touch);
        }
        match arg.text.pieces() {
            [] => {}
            [Piece::Known(name)] => self.touch_named(state, name, arg, touch),
            [Piece::Hole(Hole::Found { root, search })] => {
                let follows_links = search.follows_links || matches!(touch.access, Access::Read | Access::Write);
                let whole = touch.tree.is_some() && touch.access == Access::Read;
                let include = if whole { Vec::new() } else { search.include.clone() };
                let ignore_files = if whole { Vec::new() } else { search.ignore_files.clone() };
                let tree = Some(Rc::new(Search { follows_links, include, ignore_files, ..Search::clone(search) }));
                self.touch_known(&format!("{root}/."), false, arg, &Touch { tree, ..touch.clone() });
            }
            _ if arg.text.holes().all(|hole| *hole == Hole::Token) && !arg.splits => {
                let pattern = super::expand::pattern(&arg.text);
                for name in self.glob(state, &pattern, arg.span).unwrap_or_else(|| vec![Text::any()]) {
                    self.touch(state, &Arg::new(name, arg.span), touch);
                }
                self.touch_named(state, &arg.text.to_string(), arg, touch);
            }
            _ => {
                self.touch_unknown(join_text(state.cwd.as_deref(), &arg.text), arg, touch);
                // An inherited variable may be empty: `cat .env$SUFFIX`.
                let bare = arg.text.fill(|_| "");
                let only_variables = arg.text.holes().all(|hole| matches!(hole, Hole::Inherited(_)));
                if !touch.removes() && !self.frame.lenient && only_variables && !path::base_name(&bare).is_empty() {
                    let guess = |frame: &mut super::Frame| frame.suppose("an empty variable");
                    self.framed(guess, |this| this.touch_named(state, &bare, arg, touch));
                }
            }
        }
    }

    fn touch_named(&mut self, state: &State, name: &str, arg: &Arg, touch: &Touch) {
        let Some(absolute) = state.absolute(name) else {
            return self.touch_unknown(
                Text::join([&Text::any(), &restore_tokens(name.into(), &arg.text)], "/"),
                arg,
                touch,
            );
        };
        if self.touch_device(&absolute, arg, touch) {
            return;
        }
        let unmatched = arg.glob.as_deref().is_some_and(|pattern| glob::unescape(pattern) == name);
        self.touch_known(&absolute, unmatched, arg, touch);
        // `rm -rf dir/*` empties dir, whatever is in it now.
        let everything = arg.glob.as_deref().filter(|pattern| !unmatched && path::base_name(pattern) == "*");
        if let Some(all) =
            everything.filter(|_| touch.removes() || (touch.tree.is_some() && touch.access != Access::List))
            && let Some(all) = state.absolute(&glob::unescape(all))
        {
            self.touch_known(&all, true, arg, touch);
        }
    }

    /// Handles the files that stand for a stream. False for any other path.
    fn touch_device(&mut self, absolute: &str, arg: &Arg, touch: &Touch) -> bool {
        let Some(device) = absolute.strip_prefix("/dev/").filter(|_| !touch.removes()) else { return false };
        if let Some(peer) = device.strip_prefix("tcp/").or_else(|| device.strip_prefix("udp/")) {
            let programs::Address::Hosts(hosts) = programs::address(&peer.into()) else { return false };
            self.reach(hosts, arg.span, &touch.via);
        }
        // Opening /dev/stdin or /dev/fd/3 anew could write to a file that was opened only for reading.
        match device {
            "null" | "stdout" | "stderr" | "fd/1" | "fd/2" => true,
            "stdin" | "fd/0" | "zero" | "random" | "urandom" => touch.access != Access::Write,
            _ => device.starts_with("fd/") && !self.files.contents(absolute).is_empty(),
        }
    }

    fn touch_known(&mut self, absolute: &str, glob: bool, arg: &Arg, touch: &Touch) {
        // Removing a link leaves its target, unless the path goes on into it.
        let follow = !touch.removes() || absolute.ends_with('/') || absolute.ends_with("/.");
        let mut reshaped = false;
        let resolved = self.disk.trace(absolute, follow, |entry| reshaped |= self.files.is_reshaped(entry));
        let is_file = |resolved: &String| {
            matches!(self.disk.kind(resolved), Some(FileKind::File | FileKind::Link | FileKind::Special))
        };
        let tree = touch.tree.clone().filter(|_| reshaped || !resolved.as_ref().is_some_and(is_file));
        let query = self.frame.query.clone().filter(|_| touch.access == Access::Read && touch.via == Via::Itself);
        let tree = tree
            .map(|search| if query.is_some() { Rc::new(Search { query, ..Search::clone(&search) }) } else { search });
        if touch.access == Access::Write {
            self.files.create(resolved.as_deref());
            resolved.iter().for_each(|file| self.race_globs(file, arg.span));
        }
        if let Some(resolved) = &resolved
            && matches!(touch.access, Access::Read | Access::Write)
            && tree.is_some()
            && self.files.is_reshaped_beneath(resolved)
        {
            self.doubt(arg.span, "the call itself moves or links things beneath this folder");
        }
        let origin = resolved.as_ref().filter(|_| reshaped).and_then(|resolved| self.files.origin(resolved));
        let written = origin.and_then(|origin| self.disk.resolve(&origin)).unwrap_or_else(|| path::normalize(absolute));
        let written = restore_tokens(written, &arg.text);
        let path = PathUse { access: touch.access, written, resolved: resolved.filter(|_| !reshaped), glob, tree };
        self.emit(ActionKind::Path(path), arg.span, touch.via.clone());
    }

    fn touch_unknown(&mut self, written: Text, arg: &Arg, touch: &Touch) {
        if touch.access == Access::Write {
            self.files.create(None);
        }
        let path = PathUse { access: touch.access, written, resolved: None, glob: false, tree: touch.tree.clone() };
        self.emit(ActionKind::Path(path), arg.span, touch.via.clone());
        if touch.access == Access::Delete && touch.tree.is_some() {
            self.unseen(Effect::UnknownDelete, arg.span);
        }
    }

    /// Another machine's paths mean nothing to the policy's patterns, but some are vital everywhere.
    fn touch_remote(&mut self, arg: &Arg, touch: &Touch) {
        if touch.access == Access::List || arg.text.is("/dev/null") {
            return;
        }
        self.doubt(arg.span, format!("`{}` is on another machine or in a container", arg.text));
        let whole_tree = touch.access == Access::Delete && touch.tree.as_ref().is_some_and(|search| !search.selects());
        let name = arg.text.fill(|hole| if matches!(hole, Hole::Inherited(_)) { "" } else { "…" });
        let parts: Vec<_> = path::parts(&name).filter(|part| *part != "*").collect();
        let vital = match (name.starts_with('/'), parts.as_slice()) {
            (false, parts) => parts == ["~"],
            (true, [] | ["home" | "Users" | "usr" | "srv", _] | ["var", "lib" | "www"] | ["var", "lib", _]) => true,
            (true, [top]) => *top != "tmp",
            (true, _) => false,
        };
        let disk = touch.access == Access::Write
            && ["sd", "vd", "xvd", "nvme", "mmcblk", "disk"]
                .iter()
                .any(|kind| name.starts_with(&format!("/dev/{kind}")));
        if (whole_tree && vital) || disk {
            self.effect(Effect::RemoteWipe, None, arg.span, touch.via.clone());
        }
    }
}
