//! Read-only git outside the project, where a repository's own configuration could start any program.

use super::{is_redirected, work_tree};
use crate::analysis::command::ParsedCommand;
use crate::analysis::fs::{PathAccess, record_path, working_folder};
use crate::analysis::{Context, limits};
use crate::git::Repository;
use crate::model::{Access, FileKind, Via, path};
use crate::programs::Arg;
use crate::text::lists;

/// How deep submodules within submodules are followed.
const DEPTH: usize = 3;

/// Whether the call may have put a repository, or a part of one, at or above a folder.
fn may_be_planted(cx: &Context, folder: &str) -> bool {
    let is_sign = |name: &str| [".git", "HEAD"].iter().any(|sign| name.eq_ignore_ascii_case(sign));
    path::ancestors(folder).any(|above| {
        cx.pending.is_replaced(above)
            || cx.pending.is_replaced(&path::join(above, ".git"))
            || cx.pending.made_in(above).any(is_sign)
    })
}

/// Whether git takes the repository's folders as callvet does, and finds no other's objects or files through them.
fn is_self_contained(cx: &Context, repository: &Repository) -> bool {
    let layout = &repository.layout;
    let kind = |name: &str| cx.disk.kind(&path::join(&layout.common, name));
    // Git's errors quote the lines of whatever a link leads to.
    let has_no_link = |folder: &&String| {
        let listing = cx.disk.list(folder, limits::FOLDER_ENTRIES);
        listing.complete && listing.entries.iter().all(|(_, kind)| *kind != FileKind::Link)
    };
    layout.top != layout.git_folder
        && repository.branch().is_some()
        && ["objects", "refs"].iter().all(|name| kind(name) == Some(FileKind::Folder))
        && ["commondir", "objects/info/alternates"].iter().all(|name| kind(name).is_none())
        && [&layout.git_folder, &layout.common, &path::join(&layout.common, "objects")].iter().all(has_no_link)
        && [&layout.git_folder, &layout.common].iter().all(|own| !cx.pending.may_exist(own))
        && !cx.pending.has_replaced_beneath(&layout.common)
}

/// Whether looking into a repository starts none of its programs, nor a submodule's. `None` if it is unreadable.
fn is_inert(cx: &Context, repository: &Repository, depth: usize) -> Option<bool> {
    let (layout, config) = (&repository.layout, repository.config()?);
    let mut own = config.settings.iter().filter(|setting| matches!(setting.scope, "local" | "worktree"));
    // A submodule's `core.worktree` leads back to its folder.
    let is_own_tree = |tree: &str| cx.disk.resolve(&path::join(&layout.git_folder, tree)).as_ref() == Some(&layout.top);
    // `git status` refreshes the index.
    let hook = cx.disk.resolve(&path::join(&repository.hooks_folder()?, "post-index-change"))?;
    let is_inert_submodule = |folder: &String| {
        let is_inert = |inner: Repository| depth < DEPTH && is_inert(cx, &inner, depth + 1) == Some(true);
        !folder.contains(char::REPLACEMENT_CHARACTER)
            && !may_be_planted(cx, folder)
            && (cx.disk.kind(&path::join(folder, ".git")).is_none() || cx.disk.repository(folder).is_some_and(is_inert))
    };
    Some(
        is_self_contained(cx, repository)
            && own.all(|setting| lists::GIT_PASSIVE_KEYS.has(&setting.key) || setting.key == "core.worktree")
            && config.get("core.worktree").is_none_or(is_own_tree)
            && cx.disk.kind(&hook).is_none()
            && !cx.pending.may_exist(&hook)
            && repository.submodules()?.iter().all(is_inert_submodule),
    )
}

/// Whether a command outside the project's repository does no more than read the one that it finds.
pub fn only_reads(cx: &Context, cmd: &ParsedCommand, folder: &str) -> bool {
    // Git passes over a `.git` that it cannot use, for the next one up.
    let above = |inner: &Repository| cx.disk.repository(path::parent(&inner.layout.top)?);
    let is_harmless = |repository: Repository| {
        cx.workspace.owns_repository(cx.disk, &repository.layout.top) || is_inert(cx, &repository, 0) == Some(true)
    };
    cmd.parsed.effects.is_empty()
        && !is_redirected(cmd)
        && !may_be_planted(cx, folder)
        && cx.disk.repository(folder).is_some_and(|found| std::iter::successors(Some(found), above).all(is_harmless))
}

/// Git may show the name or the history of any file there, so the whole repository must be open to reading.
pub fn record_other_repository(cx: &mut Context, cmd: &ParsedCommand) {
    let Some(folder) = working_folder(cx, &cmd.process).filter(|_| cmd.parsed.effects.is_empty()) else { return };
    if cx.workspace.owns_repository(cx.disk, &folder) {
        return;
    }
    let Some(repository) = cx.disk.repository(&folder) else { return };
    let layout = &repository.layout;
    let mut record =
        |file: &str, usage: PathAccess| record_path(cx, &cmd.process, &Arg::new(file, cmd.line.span), &usage);
    record(&layout.top, PathAccess::tree(Access::List, work_tree(), Via::Itself));
    record(&path::join(&layout.common, "HEAD"), PathAccess::file(Access::Read, Via::Itself));
}
