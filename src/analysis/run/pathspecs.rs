//! The files that git reaches through a pathspec: a folder, a wildcard that git matches itself, or `:/from-the-top`.

use std::rc::Rc;

use super::Running;
use super::filters::leave_out;
use crate::analysis::Analyser;
use crate::analysis::paths::Touch;
use crate::analysis::state::State;
use crate::git::{Layout, Pathspec};
use crate::model::{Access, Search, Via, path};
use crate::programs::Arg;
use crate::text::glob;

/// Some of the files beneath a folder, and never the repository itself.
pub(super) fn work_tree() -> Search {
    Search { narrowed: true, prune: vec![".git".into()], ..Search::default() }
}

impl Analyser<'_> {
    pub(super) fn top(&self, state: &State) -> Option<String> {
        Some(Layout::at(self.disk, &self.locate(state, &".".into())?)?.top)
    }

    /// Touches what `search` takes of the files that the pathspecs name, or of the working folder if there are none.
    pub(super) fn pathspecs(&mut self, running: &Running, words: &[Arg], access: Access, search: &Search) {
        let Running { state, line, .. } = running;
        let here = Arg::new(".", line.span);
        let (excluded, mut included): (Vec<_>, Vec<_>) =
            words.iter().partition(|word| Pathspec::parse(word.text.prefix()).excludes);
        if included.is_empty() {
            included.push(&here);
        }
        for word in included {
            let mut search = search.clone();
            if word.text.is(".") {
                let excluded = excluded.iter().filter_map(|word| word.known()).map(Pathspec::parse);
                for Pathspec { pattern, .. } in excluded.filter(|spec| !spec.from_top) {
                    let start = if pattern.starts_with('*') { "" } else { "/" };
                    leave_out(&mut search, &[start, &pattern].concat(), true);
                }
            }
            self.pathspec(state, word, access, search);
        }
    }

    fn pathspec(&mut self, state: &State, word: &Arg, access: Access, search: Search) {
        let touch = |search| Touch { access, tree: Some(Rc::new(search)), via: Via::Itself };
        let Some(spec) = word.known().map(Pathspec::parse) else { return self.touch(state, word, &touch(search)) };
        let base = spec.from_top.then(|| self.top(state)).flatten().unwrap_or_else(|| ".".into());
        if !glob::is_wild(&spec.pattern) {
            let file = Arg { text: path::join(&base, &spec.pattern).into(), ..word.clone() };
            return self.touch(state, &file, &touch(search));
        }
        let pattern = path::join(&glob::escape(&base), &spec.pattern);
        // Git's `*` crosses slashes, so `src/*.c` names files at any depth.
        let name = path::base_name(&pattern);
        let (pattern, search) = match pattern.strip_suffix(name).filter(|_| name.starts_with('*')) {
            Some(folder) => (folder, Search { include: vec![name.into()], ..search }),
            None => (pattern.as_str(), search),
        };
        let pattern = pattern.strip_suffix("**/").unwrap_or(pattern);
        let found = if glob::is_wild(pattern) {
            self.glob(state, pattern, word.span)
        } else {
            Some(vec![glob::unescape(pattern).into()])
        };
        for file in found.into_iter().flatten() {
            self.touch(state, &Arg::new(file, word.span), &touch(search.clone()));
        }
    }
}
