//! Trees that leave the machine: copied there whole, or packed into an archive that the call then sends.

use std::rc::Rc;

use super::ParsedCommand;
use super::filters::{add_filter, leave_out};
use crate::analysis::fs::{contents_key, input_files, note_contents};
use crate::analysis::{Context, Input, Scope};
use crate::format::{FilterSyntax, Prints, Role};
use crate::model::{Access, ActionKind, Effect, External, Hole, PathUse, Search, Text, Via};
use crate::programs::{self, Value};

/// The resolved files that the current command accesses in this way.
fn own_files(cx: &Context, access: Access) -> Vec<String> {
    cx.recorder.own_paths(access).filter_map(|path| path.resolved.clone()).collect()
}

/// Narrows a search by the filters that are too uncertain to allow a command, and good enough to spare a prompt.
fn apply_filters(cx: &Context, ParsedCommand { parsed, process, .. }: &ParsedCommand, search: &mut Search) {
    // GNU tar's filters apply only to the names after them.
    let applies = |value: &Value| {
        parsed.traits.filter_syntax != Some(FilterSyntax::Tar)
            || parsed.operands.first().is_none_or(|first| value.arg.span.start < first.span.start)
    };
    let given = |flag: &'static str| {
        let name = parsed.flag(flag).map(|flag| Via::Flag(flag.name.clone()));
        parsed.values.iter().filter(move |value| Some(&value.via) == name.as_ref() && applies(value))
    };
    let known = |flag| given(flag).filter_map(|value| value.arg.known());
    let lists = input_files(cx, given("--exclude-from"), process);
    let rules = known("--filter").filter_map(|rule| rule.strip_prefix("- "));
    for pattern in known("--exclude").chain(rules).chain(lists.iter().flat_map(|list| list.lines())) {
        let pattern = pattern.trim().trim_start_matches("./").trim_start_matches("*/");
        match pattern {
            "*" => known("--include").for_each(|glob| add_filter(search, Role::Include, &glob.into(), true)),
            _ => leave_out(search, pattern.strip_suffix("/*").unwrap_or(pattern), true),
        }
    }
    if parsed.has_any(&["--exclude-vcs-ignores"]) || known("--filter").any(|rule| rule.ends_with(".gitignore")) {
        search.ignore_files.push(".gitignore".into());
    }
}

/// The trees that the command reads, as they would be sent.
fn own_trees(cx: &Context, cmd: &ParsedCommand) -> Vec<PathUse> {
    if cmd.parsed.has_any(&["--dry-run", "--dryrun", "--files-from", "--filter-from", "--no-recursion"]) {
        return Vec::new();
    }
    let as_sent = |path: &PathUse| {
        let mut search = Search { uploaded: true, ..Search::clone(path.tree.as_ref()?) };
        apply_filters(cx, cmd, &mut search);
        Some(PathUse { tree: Some(search.into()), ..path.clone() })
    };
    cx.recorder.own_paths(Access::Read).filter_map(as_sent).collect()
}

/// The trees in the archives that the command is given: as files, in its words or on its standard input.
fn given_trees(cx: &Context, cmd: &ParsedCommand) -> Vec<PathUse> {
    if !cx.streams.has_archives {
        return Vec::new();
    }
    let mut files = own_files(cx, Access::Read);
    files.extend(cmd.parsed.with_role(Role::Read).filter_map(|file| contents_key(cx, &cmd.process, &file.arg.text)));
    let mut texts: Vec<&Text> = cmd.line.args().iter().map(|arg| &arg.text).collect();
    match &cx.recorder.frame.stdin {
        Input::Text(text) => texts.push(text),
        Input::File(file) => files.push(file.clone()),
        Input::Inherited => {}
    }
    files.extend(files.iter().filter_map(|file| cx.pending.origin(file)).collect::<Vec<_>>());
    // `gzip a.tar` leaves the archive as a.tar.gz.
    files.extend(files.iter().filter_map(|file| Some(file.rsplit_once('.')?.0.to_owned())).collect::<Vec<_>>());
    texts.extend(files.iter().flat_map(|file| cx.pending.contents(file)).map(Rc::as_ref));
    let mut trees = Vec::new();
    for hole in texts.into_iter().flat_map(Text::holes) {
        if let Hole::Inherited(External::Archive(tree)) = hole
            && !trees.contains(&**tree)
        {
            trees.push(PathUse::clone(tree));
        }
    }
    trees
}

/// Unknown output that holds the trees which the command packs, or passes on as `gzip` and `base64` do.
pub fn archive_output(cx: &mut Context, cmd: &ParsedCommand) -> Option<Text> {
    let mut trees = given_trees(cx, cmd);
    if cmd.parsed.traits.prints == Some(Prints::Archive) {
        trees.extend(own_trees(cx, cmd));
    } else if cmd.parsed.traits.prints == Some(Prints::Digest) {
        return None;
    }
    cx.streams.has_archives |= !trees.is_empty();
    let mut text = (!trees.is_empty()).then(Text::any)?;
    trees.into_iter().for_each(|tree| text.push_hole(Hole::Inherited(External::Archive(tree.into()))));
    Some(text)
}

/// Records the trees that the command sends away, or notes the files that it packs them into.
pub fn record_uploads(cx: &mut Context, cmd: &ParsedCommand) {
    let ParsedCommand { parsed, line, .. } = cmd;
    let connects = parsed.has_effect(Effect::Network) || parsed.has_effect(Effect::RemoteChange);
    let copies_away = connects
        && parsed.spec.as_ref().is_some_and(|spec| spec.remote_paths)
        && parsed.operands.last().is_some_and(|last| programs::is_remote(&last.text));
    let sends = parsed.with_role(Role::Host).any(|host| !programs::is_loopback(&host.arg.text))
        || (parsed.traits.forge.is_some() && parsed.has_effect(Effect::RemoteChange));
    if copies_away || sends {
        let trees = [given_trees(cx, cmd), if copies_away { own_trees(cx, cmd) } else { Vec::new() }].concat();
        for tree in trees {
            cx.with_guess("what it uploads", |cx| cx.recorder.record(ActionKind::Path(tree), line.span, Via::Aside));
        }
    } else if let Some(archive) = archive_output(cx, cmd) {
        for file in own_files(cx, Access::Write) {
            note_contents(cx, &file, &archive, false);
        }
    }
}
