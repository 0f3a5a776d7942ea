//! Globs, matched against the disk.

use std::rc::Rc;

use super::fields::Field;
use crate::analysis::paths::Touch;
use crate::analysis::state::State;
use crate::analysis::{Analyser, limits};
use crate::model::{Access, FileKind, Hole, Search, Span, Text, Via, path};
use crate::programs::Arg;
use crate::text::glob::{self, Case};

impl Analyser<'_> {
    /// Adds the words that a field stands for.
    pub(super) fn globbed(&mut self, state: &State, field: Field, span: Span, args: &mut Vec<Arg>) {
        let plain = Arg { text: field.text, span, splits: field.splits, many: field.many, glob: None };
        if self.frame.zsh && field.pattern.as_deref().is_some_and(|pattern| pattern != "[" && !glob::is_wild(pattern)) {
            // To zsh, a `[` without its `]` is an error.
            self.jumps.may_exit(state);
        }
        let Some(pattern) = field.pattern.filter(|pattern| glob::is_wild(pattern) && !self.frame.remote) else {
            return self.push(plain, args);
        };
        if plain.text.holes().any(|hole| *hole != Hole::Token) {
            self.doubt(span, "the folder of this glob is not known");
            return self.push(Arg { many: true, ..plain }, args);
        }
        if plain.text.known().is_none() {
            self.doubt(span, "which files this glob matches depends on a number that is not known");
        }
        // A file that the call creates first could be named like a flag.
        if self.files.created && pattern.starts_with(['*', '?', '[', '-']) {
            self.doubt(span, "this glob may match a file that the call creates");
        }
        let folder = fixed_folder(&pattern);
        // `mkdir -p /tmp/t; cd /tmp/t; rm -rf *` is worth a question, but hardly ever empties the folder that it left.
        if state.strayed && matches!(pattern.trim_start_matches("./"), "*" | ".*") {
            self.doubt(span, "this glob matches other files if `cd` fails");
            return self.push(Arg { text: Text::any(), many: true, ..plain }, args);
        }
        self.framed(
            |frame| frame.owner = None,
            |this| {
                this.touch(state, &Arg::new(glob::unescape(folder), span), &Touch::file(Access::List, Via::Aside));
            },
        );
        let pattern: Rc<str> = pattern.as_str().into();
        let Some(names) = self.glob(state, &pattern, span) else {
            let mut text = plain.text.clone();
            if state.cwd.is_some() || pattern.starts_with('/') {
                text = Text::any();
            } else {
                self.doubt(span, "the folder of this glob is not known");
            }
            return self.push(Arg { text, many: true, ..plain }, args);
        };
        if self.frame.zsh && names.iter().all(|name| name.known().is_none()) {
            // To zsh, a glob without a match is an error.
            self.jumps.may_exit(state);
        }
        if names.is_empty() {
            return args.push(Arg { glob: Some(pattern), ..plain });
        }
        let mut pattern = Some(pattern);
        for text in names {
            self.spend(text.size() + limits::WORD_COST);
            let many = text.known().is_none();
            self.push(Arg { many, glob: pattern.take(), ..Arg::new(text, span) }, args);
        }
    }

    /// A word that stands for many is given twice, so that it takes the role of a later operand too.
    fn push(&mut self, arg: Arg, args: &mut Vec<Arg>) {
        if arg.many && !arg.splits {
            args.push(arg.clone());
        }
        args.push(arg);
    }

    /// What a pattern matches now, or the search that covers it. `None` if that cannot be told.
    pub(in crate::analysis) fn glob(&mut self, state: &State, pattern: &str, span: Span) -> Option<Vec<Text>> {
        let root = state.absolute(&glob::unescape(fixed_folder(pattern)))?;
        let resolved = self.disk.resolve(&root);
        if resolved.as_ref().is_none_or(|root| self.files.is_reshaped_beneath(root)) {
            self.doubt(span, "this glob may match something that the call moves or links");
        }
        let wild = || path::parts(pattern).skip_while(|part| !glob::is_wild(part));
        if self.frame.concurrent {
            self.files.racing_globs.extend(resolved.zip(wild().next().map(String::from)));
        }
        // In zsh `**/` descends without end.
        let recursive = pattern.contains("**/");
        if let Some(names) = (!recursive).then(|| self.matches(state, pattern, span)).flatten() {
            return Some(names.into_iter().map(Text::from).collect());
        }
        let last = wild().last().filter(|_| wild().all(|part| part != ".."))?;
        let search = Search {
            include: if last.bytes().all(|byte| byte == b'*') { Vec::new() } else { vec![last.into()] },
            skips_hidden: !wild().any(|part| part.starts_with('.')),
            follows_links: wild().count() > 1,
            names_split: !pattern.starts_with(['.', '/']) && fixed_folder(pattern) == ".",
            ..Search::default()
        };
        Some(vec![Hole::Found { root: root.into(), search: search.into() }.into()])
    }

    /// A glob that stands earlier in a pipeline or background job may be matched after this file is created.
    pub(in crate::analysis) fn race_globs(&mut self, file: &str, span: Span) {
        let globs = self.files.racing_globs.len();
        if globs == 0 || !(self.frame.concurrent || self.files.background) || !self.spend(globs * limits::WORD_COST) {
            return;
        }
        let fits = |(folder, wild): &(String, String)| {
            let entry = path::beneath(file, folder).and_then(|rest| path::parts(rest).next());
            entry.is_some_and(|entry| glob::matches(wild, entry, Case::Exact))
        };
        if self.files.racing_globs.iter().any(fits) && self.disk.kind(file).is_none() {
            self.doubt(span, "a glob that is matched meanwhile may take in this new file");
        }
    }

    fn matches(&mut self, state: &State, pattern: &str, span: Span) -> Option<Vec<String>> {
        let mut names = vec![String::new()];
        let mut exists = true;
        for piece in pattern.split_inclusive('/') {
            let (part, slash) = piece.split_at(piece.trim_end_matches('/').len());
            exists = glob::is_wild(part) && slash.is_empty();
            if !glob::is_wild(part) {
                names.iter_mut().for_each(|name| name.push_str(&glob::unescape(piece)));
                continue;
            }
            // Older shells let a pattern that starts with a dot match `..`.
            if part.starts_with('.') && !slash.is_empty() && glob::matches(part, "..", Case::Exact) {
                return None;
            }
            let mut longer = Vec::new();
            for name in &names {
                let folder = self.disk.resolve(&state.absolute(name)?)?;
                let listing = self.disk.list(&folder, limits::FOLDER_ENTRIES);
                if !listing.complete || !self.spend(listing.entries.len() * (part.len() + 8)) {
                    return None;
                }
                let visible = |entry: &str| !entry.starts_with('.') || part.starts_with('.') || part.starts_with("\\.");
                let fits = |(entry, kind): &&(String, FileKind)| {
                    visible(entry)
                        && (slash.is_empty() || *kind != FileKind::File)
                        && glob::matches(part, entry, Case::Exact)
                };
                longer.extend(listing.entries.iter().filter(fits).map(|(entry, _)| [name, entry, slash].concat()));
                let is_new = |entry: &str| self.disk.kind(&path::join(&folder, entry)).is_none();
                let made = self.files.made_in(&folder).map(|entry| (entry.to_owned(), FileKind::Folder));
                let made: Vec<_> = made.filter(|entry| fits(&entry) && is_new(&entry.0)).collect();
                if !made.is_empty() {
                    self.doubt(span, "this glob may match a file that the call creates");
                }
                longer.extend(made.iter().map(|(entry, _)| [name, entry, slash].concat()));
                if longer.len() > limits::GLOB_MATCHES {
                    return None;
                }
            }
            names = longer;
        }
        let is_there = |name: &String| {
            let there = state.absolute(name).and_then(|name| self.disk.trace(&name, name.ends_with('/'), |_| {}));
            there.is_none_or(|there| {
                self.disk.kind(&there).is_some_and(|kind| kind == FileKind::Folder || !name.ends_with('/'))
            })
        };
        names.retain(|name| exists || is_there(name));
        names.sort();
        Some(names)
    }
}

/// The part of a pattern before its first wildcard's folder level.
fn fixed_folder(pattern: &str) -> &str {
    Some(glob::split_fixed(pattern).0).filter(|folder| !folder.is_empty()).unwrap_or(".")
}
