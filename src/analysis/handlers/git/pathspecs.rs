//! The files that git reaches through a pathspec: a folder, a wildcard that git matches itself, or `:/from-the-top`.

use crate::analysis::command::{ParsedCommand, leave_out};
use crate::analysis::fs::{PathAccess, expand_glob, record_path, working_folder};
use crate::analysis::{Context, Process};
use crate::git::{Layout, Pathspec};
use crate::model::{Access, Search, Via, path};
use crate::programs::Arg;
use crate::text::glob;

/// Some of the files beneath a folder, and never the repository itself.
pub fn work_tree() -> Search {
    Search { narrowed: true, prune: vec![".git".into()], ..Search::default() }
}

pub fn repository_top(cx: &Context, process: &Process) -> Option<String> {
    Some(Layout::at(cx.disk, &working_folder(cx, process)?)?.top)
}

/// Records what `search` takes of the files that the pathspecs name, or of the working folder if there are none.
pub fn record_pathspecs(cx: &mut Context, cmd: &ParsedCommand, words: &[Arg], access: Access, search: &Search) {
    let ParsedCommand { process, line, .. } = cmd;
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
        record_pathspec(cx, process, word, access, search);
    }
}

fn record_pathspec(cx: &mut Context, process: &Process, word: &Arg, access: Access, search: Search) {
    let usage = |search| PathAccess::tree(access, search, Via::Itself);
    let Some(spec) = word.known().map(Pathspec::parse) else { return record_path(cx, process, word, &usage(search)) };
    let base = spec.from_top.then(|| repository_top(cx, process)).flatten().unwrap_or_else(|| ".".into());
    if !glob::is_wild(&spec.pattern) {
        let file = Arg { text: path::join(&base, &spec.pattern).into(), ..word.clone() };
        return record_path(cx, process, &file, &usage(search));
    }
    let pattern = path::join(&glob::escape(&base), &spec.pattern);
    // Git's `*` crosses slashes, so `src/*.c` names files at any depth.
    let name = path::base_name(&pattern);
    let (pattern, search) = match pattern.strip_suffix(name).filter(|_| name.starts_with('*')) {
        Some(folder) => (folder, Search { include: vec![name.into()], ..search }),
        None => (pattern.as_str(), search),
    };
    let pattern = pattern.strip_suffix("**/").unwrap_or(pattern);
    let files = if glob::is_wild(pattern) {
        expand_glob(cx, process, pattern, word.span)
    } else {
        Some(vec![glob::unescape(pattern).into()])
    };
    for file in files.into_iter().flatten() {
        record_path(cx, process, &Arg::new(file, word.span), &usage(search.clone()));
    }
}
