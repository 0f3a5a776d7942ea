//! What crosses to or from another machine or a container: downloads, mounts and the environment.

use super::ParsedCommand;
use super::hosts::record_host;
use crate::analysis::fs::{PathAccess, contents_key, note_contents, record_path};
use crate::analysis::{Context, Input, Process};
use crate::format::{Forge, Role};
use crate::model::{Access, Effect, External, Hole, Piece, Search, Text, Via};
use crate::programs::{Arg, Invocation};
use crate::text::url::UrlParts;

fn holds(text: &Text, kind: &External) -> bool {
    text.holes().any(|hole| matches!(hole, Hole::Inherited(own) if own == kind))
}

/// Whether the text is what `docker ps -q` prints.
pub fn is_every_id(text: &Text) -> bool {
    holds(text, &External::AllIds)
}

/// Whether all that it puts in its `unpack` folder is a file for each URL, as with `wget -P /tmp URL`.
pub fn names_all_downloads(parsed: &Invocation) -> bool {
    let mut urls = parsed.with_role(Role::Download).peekable();
    parsed.behaviour.recursive != Some(true)
        && urls.peek().is_some()
        && urls.all(|url| url.arg.known().is_some_and(|url| !url.contains(['{', '[', '%'])))
}

/// A URL that is saved under its last name, in the `unpack` folder if one is given.
pub fn record_download(cx: &mut Context, cmd: &ParsedCommand, url: &Arg, via: &Via) {
    let ParsedCommand { parsed, process, .. } = cmd;
    record_host(cx, process, url, via);
    let Some(Piece::Known(end)) = url.text.pieces().last() else { return };
    let name = UrlParts::new(end).path.rsplit('/').next();
    let Some(name) = name.filter(|name| !matches!(*name, "" | "." | "..")) else { return };
    let folder = parsed.with_role(Role::Unpack).last().filter(|folder| !folder.arg.text.is(""));
    let folder = folder.map_or_else(|| ".".into(), |folder| folder.arg.text.clone());
    let file = Arg::new(Text::join([&folder, &name.into()], "/"), url.span);
    record_path(cx, process, &file, &PathAccess::file(Access::Write, via.clone()));
    if let Some(file) = contents_key(cx, process, &file.text) {
        note_contents(cx, &file, &Text::any(), false);
    }
}

/// `path:target`, or `type=bind,source=path,target=x`. A source that is no path names a volume.
pub fn record_mount(cx: &mut Context, process: &Process, arg: &Arg, via: &Via) {
    let text = arg.text.prefix();
    let keyed = text.split(',').find_map(|field| field.strip_prefix("source=").or(field.strip_prefix("src=")));
    let source = keyed.filter(|_| arg.known().is_some()).or_else(|| Some(text.split_once(':')?.0));
    if let Some(source) = source.filter(|source| source.starts_with(['/', '.'])) {
        record_path(
            cx,
            process,
            &Arg::new(source, arg.span),
            &PathAccess::tree(Access::Read, Search::default(), via.clone()),
        );
    }
}

pub fn stdin_has_environment(cx: &Context) -> bool {
    matches!(&cx.recorder.frame.stdin, Input::Text(text) if holds(text, &External::Environment))
}

pub fn record_sent_environment(cx: &mut Context, ParsedCommand { parsed, line, .. }: &ParsedCommand) {
    let given = stdin_has_environment(cx) || line.args().iter().any(|arg| holds(&arg.text, &External::Environment));
    if given
        && (parsed.with_role(Role::Host).next().is_some()
            || (parsed.traits.forge == Some(Forge::GitHub) && parsed.has_effect(Effect::RemoteChange)))
    {
        cx.recorder.effect(Effect::SendEnvironment, None, line.span, Via::Aside);
    }
}
