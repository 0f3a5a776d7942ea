//! What crosses to or from another machine or a container: downloads, mounts and the environment.

use super::ParsedCommand;
use super::hosts::record_host;
use crate::analysis::fs::{PathAccess, contents_key, locate, note_contents, record_file, record_path};
use crate::analysis::token_leaks::{record_edited_tokens, record_sent_tokens};
use crate::analysis::{Context, Process};
use crate::format::{DefaultOutput, Forge, Role};
use crate::model::{Access, ActionKind, Effect, External, Hole, Piece, Search, Text, Via};
use crate::programs::{self, Arg, Invocation};
use crate::text::url::UrlParts;

pub fn holds(text: &Text, kind: &External) -> bool {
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

/// Whether the text is that, or what `pgrep node` prints.
pub fn is_id_list(text: &Text) -> bool {
    is_every_id(text) || holds(text, &External::CommonProcesses)
}

/// `curl URL | tar x`, or `wget URL/a.zip && unzip a.zip`.
fn unpacks_download(cx: &Context, ParsedCommand { parsed, process, .. }: &ParsedCommand) -> bool {
    let unpacks = parsed.traits.default_output == Some(DefaultOutput::Tree) || parsed.has_role(Role::Unpack);
    let archives = parsed.with_roles(&[Role::Read, Role::Archive]);
    let mut archives = archives.filter_map(|archive| contents_key(cx, process, &archive.arg.text));
    unpacks
        && !parsed.has_effect(Effect::Network)
        && (cx.recorder.frame.stdin.text().is_some() || archives.any(|file| !cx.pending.contents(&file).is_empty()))
        && cx.recorder.actions.iter().any(|action| matches!(action.kind, ActionKind::Host(_)))
}

/// Notes where `gh release download` or `aws s3 sync s3://bucket .` puts files whose names no word gives.
pub fn note_downloaded_folder(cx: &mut Context, cmd @ ParsedCommand { parsed, process, .. }: &ParsedCommand) {
    let Some(spec) = &parsed.spec else { return };
    let (folder, fetches) = match parsed.operands.split_last() {
        Some((last, sources)) if spec.remote_paths => {
            let is_many = |source: &Arg| parsed.behaviour.recursive == Some(true) || source.text.prefix().contains('*');
            (Some(last), sources.iter().any(|source| programs::is_remote(&source.text) && is_many(source)))
        }
        _ => {
            let fetches = parsed.traits.downloads == Some(true) || unpacks_download(cx, cmd);
            (parsed.with_role(Role::Unpack).last().map(|folder| &folder.arg), fetches)
        }
    };
    if fetches {
        let folder = locate(cx, process, &folder.map_or_else(|| ".".into(), |folder| folder.text.clone()));
        cx.pending.downloads.extend(folder);
    }
}

/// Literal tokens in the command's words or standard input, which it may send or edit into a file.
pub fn record_given_tokens(cx: &mut Context, ParsedCommand { parsed, line, .. }: &ParsedCommand) {
    for script in parsed.with_roles(&[Role::Sed, Role::Perl]) {
        record_edited_tokens(cx, &script.arg.text.fill(|_| " "));
    }
    // What ssh is given goes to the user's own machine, to be used there.
    let connects = parsed.has_effect(Effect::Network) || parsed.has_effect(Effect::RemoteChange);
    if connects && parsed.spec.as_ref().is_some_and(|spec| !spec.remote) {
        let sent = Text::join(line.args().iter().map(|arg| &arg.text).chain(cx.recorder.frame.stdin.text()), " ");
        record_sent_tokens(cx, &sent.fill(|_| " "), line.span);
    }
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
    record_file(cx, process, &file, Access::Write, via);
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
        let tree = PathAccess::tree(Access::Read, Search::default(), via.clone());
        record_path(cx, process, &Arg::new(source, arg.span), &tree);
    }
}

pub fn stdin_holds(cx: &Context, kind: &External) -> bool {
    cx.recorder.frame.stdin.text().is_some_and(|text| holds(text, kind))
}

pub fn record_sent_environment(cx: &mut Context, ParsedCommand { parsed, line, .. }: &ParsedCommand) {
    let given = stdin_holds(cx, &External::Environment)
        || line.args().iter().any(|arg| holds(&arg.text, &External::Environment));
    if given
        && (parsed.has_role(Role::Host)
            || (parsed.traits.forge == Some(Forge::GitHub) && parsed.has_effect(Effect::RemoteChange)))
    {
        cx.recorder.effect(Effect::SendEnvironment, None, line.span, Via::Aside);
    }
}
