//! The files that git reaches through a pathspec: a folder, a wildcard that git matches itself, or `:/from-the-top`.

use std::rc::Rc;

use super::Running;
use super::filters::leave_out;
use crate::analysis::paths::Touch;
use crate::analysis::state::State;
use crate::analysis::{Analyser, limits};
use crate::git::Layout;
use crate::model::{Access, Search, Via, glob, path};
use crate::programs::Arg;

#[derive(Debug, Default, PartialEq, Eq)]
struct Pathspec<'a> {
    pattern: &'a str,
    from_top: bool,
    excludes: bool,
}

impl<'a> Pathspec<'a> {
    fn new(word: &'a str) -> Self {
        let Some(rest) = word.strip_prefix(':') else { return Self { pattern: word, ..Self::default() } };
        if let Some((magic, pattern)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            let has = |wanted| magic.split(',').any(|word| word == wanted);
            return Self { pattern, from_top: has("top"), excludes: has("exclude") };
        }
        let pattern = rest.trim_start_matches(['/', '!', '^']);
        let magic = rest.strip_suffix(pattern).unwrap_or_default();
        Self {
            pattern: pattern.trim_start_matches(':'),
            from_top: magic.contains('/'),
            excludes: magic.contains(['!', '^']),
        }
    }
}

/// Whether git takes the word for more than a plain path.
pub(super) fn is_pattern(word: &str) -> bool {
    word.starts_with(':') || glob::is_wild(word)
}

/// Some of the files beneath a folder, and never the repository itself.
pub(super) fn work_tree() -> Search {
    Search { narrowed: true, prune: vec![".git".into()], ..Search::default() }
}

impl Analyser<'_> {
    pub(super) fn top(&self, state: &State) -> Option<String> {
        Some(Layout::at(self.probe, &self.locate(state, &".".into())?)?.top)
    }

    /// Touches what `search` takes of the files that the pathspecs name, or of the working folder if there are none.
    pub(super) fn pathspecs(&mut self, running: &Running, words: &[Arg], access: Access, search: &Search) {
        let Running { state, line, .. } = running;
        let here = Arg::new(".", line.span);
        let (excluded, mut included): (Vec<_>, Vec<_>) =
            words.iter().partition(|word| Pathspec::new(word.text.prefix()).excludes);
        if included.is_empty() {
            included.push(&here);
        }
        for word in included {
            let mut search = search.clone();
            if word.text.is(".") {
                let excluded = excluded.iter().filter_map(|word| word.known()).map(Pathspec::new);
                for Pathspec { pattern, .. } in excluded.filter(|spec| !spec.from_top) {
                    let start = if pattern.starts_with('*') { "" } else { "/" };
                    leave_out(&mut search, &[start, pattern].concat(), true);
                }
            }
            self.pathspec(state, word, access, search);
        }
    }

    fn pathspec(&mut self, state: &State, word: &Arg, access: Access, search: Search) {
        let touch = |search| Touch { access, tree: Some(Rc::new(search)), via: Via::Itself };
        let Some(spec) = word.known().map(Pathspec::new) else { return self.touch(state, word, &touch(search)) };
        let base = spec.from_top.then(|| self.top(state)).flatten().unwrap_or_else(|| ".".into());
        if !glob::is_wild(spec.pattern) {
            let file = Arg { text: path::join(&base, spec.pattern).into(), ..word.clone() };
            return self.touch(state, &file, &touch(search));
        }
        let pattern = path::join(&glob::escape(&base), spec.pattern);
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

    /// The files that git is likely to track: those that the top `.gitignore` does not name.
    pub(super) fn tracked(&self, state: &State, words: &[Arg]) -> Search {
        let mut search = work_tree();
        let Some(top) = self.top(state) else { return search };
        let at_top = words.iter().all(|word| word.text.is(".") || Pathspec::new(word.text.prefix()).excludes)
            && self.locate(state, &".".into()).is_some_and(|here| here == top);
        let ignored = self.probe.read(&path::join(&top, ".gitignore"), limits::SCRIPT_BYTES).unwrap_or_default();
        let lines = ignored.trim_start_matches('\u{feff}').lines().map(str::trim_end);
        lines.filter(|line| !line.starts_with(['#', '!'])).for_each(|line| leave_out(&mut search, line, at_top));
        search
    }
}
