//! Whether a fetch or a push keeps to the remotes that the repository already has, and a push to a topic branch.

use super::is_redirected;
use crate::analysis::Context;
use crate::analysis::command::ParsedCommand;
use crate::analysis::fs::working_folder;
use crate::git::{self, Config, Repository, Setting};
use crate::model::{ActionKind, Effect, Run, path};
use crate::programs::Arg;
use crate::text::lists;

/// The folders in which the call has already changed something with one of these git subcommands.
fn changed_folders<'a>(cx: &'a Context, subcommands: &'a [&str]) -> impl Iterator<Item = Option<&'a str>> {
    let actions = &cx.recorder.actions;
    actions.iter().filter_map(|action| match (&action.kind, &actions.get(action.owner?)?.kind) {
        (ActionKind::Effect { effect, place }, ActionKind::Run(run)) if effect.broad() != Effect::Network => {
            matches!(run.command.as_slice(), [git, name, ..] if git == "git" && subcommands.contains(&&**name))
                .then_some(place.as_deref())
        }
        _ => None,
    })
}

fn has_changed(cx: &Context, subcommands: &[&str]) -> bool {
    changed_folders(cx, subcommands).next().is_some()
}

/// The project's repository, if the command runs in it and will find its remotes as the disk has them.
fn own_repository<'a>(cx: &Context<'a>, cmd: &ParsedCommand) -> Option<Repository<'a>> {
    let folder = working_folder(cx, &cmd.process).filter(|folder| cx.workspace.owns_repository(cx.disk, folder))?;
    let repository = cx.disk.repository(&folder).filter(|repository| repository.config().is_some())?;
    let mut own_flags = cmd.parsed.flags.iter().filter_map(|flag| flag.name.strip_prefix("git "));
    let is_current = own_flags.all(|flag| lists::GIT_NEUTRAL_FLAGS.has(flag))
        && !is_redirected(cmd)
        && !has_changed(cx, &["config", "remote"])
        && !cx.pending.may_exist(&path::join(&repository.layout.common, "config"));
    is_current.then_some(repository)
}

pub fn own_remote_urls(cx: &Context, cmd: &ParsedCommand) -> Option<Vec<String>> {
    Some(own_repository(cx, cmd)?.config()?.remotes().map(|(_, url)| url.into()).collect())
}

/// Git takes any other name for a path or a URL.
fn is_remote(config: &Config, name: &str) -> bool {
    config.remotes().any(|(own, _)| own == name)
}

/// True of `main` and `main:main`. Git replaces a ref outside refs/heads unasked, and `pull/1/head` is anybody's code.
fn is_plain_fetch(refspec: &str) -> bool {
    let (source, destination) = refspec.split_once(':').unwrap_or((refspec, ""));
    // A forge also serves the commits of all forks by their ids.
    let is_commit = source.len() >= 40 && source.bytes().all(|byte| byte.is_ascii_hexdigit());
    !refspec.contains(['+', '*'])
        && !lists::GIT_REVIEW_REFS.has(source.trim_start_matches("refs/"))
        && !is_commit
        && !lists::GIT_OTHER_REFS.has(destination.strip_prefix("refs/heads/").unwrap_or(destination))
}

pub fn fetches_own_remote(cx: &Context, cmd @ ParsedCommand { parsed, .. }: &ParsedCommand) -> bool {
    let Some(repository) = own_repository(cx, cmd) else { return false };
    let Some(words) = parsed.operands.iter().map(Arg::known).collect::<Option<Vec<_>>>() else { return false };
    let (remotes, refs) = match parsed.subcommand() {
        Some("remote") => (words.as_slice(), &[][..]),
        _ => words.split_at(words.len().min(1)),
    };
    repository.config().is_some_and(|config| remotes.iter().all(|name| is_remote(config, name)))
        && (parsed.subcommand() == Some("ls-remote") || refs.iter().all(|refspec| is_plain_fetch(refspec)))
}

/// Whether a refspec sends a branch to a branch: `git push origin v1.2` may publish a tag.
fn sends_branch(repository: &Repository, refspec: &str) -> bool {
    let is_branch = |name: &str| {
        let name = name.strip_prefix("refs/heads/").unwrap_or(name);
        !lists::GIT_OTHER_REFS.has(name) && repository.is_plain_branch(name) == Some(true)
    };
    let (source, destination) = refspec.split_once(':').map_or((refspec, None), |(from, to)| (from, Some(to)));
    (matches!(source, "HEAD" | "@") || is_branch(source)) && destination.is_none_or(is_branch)
}

/// True of `v2`, `3.12` and `1.x`, and not of `12-fix-login`.
fn is_version(branch: &str) -> bool {
    let name = branch.trim_start_matches('v');
    let rest = name.trim_start_matches(|letter: char| letter.is_ascii_digit());
    rest != name && (rest.starts_with('.') || rest.bytes().all(|byte| byte.is_ascii_digit() || b"-_x".contains(&byte)))
}

/// Whether a setting makes a push send more than its branch, or to another name.
fn widens_push(repository: &Repository, config: &Config, Setting { key, .. }: &Setting) -> bool {
    let has_submodules = || repository.is_tracked(".gitmodules") != Some(false);
    (lists::GIT_WIDER_PUSH_KEYS.has(key) || (lists::GIT_SUBMODULE_PUSH_KEYS.has(key) && has_submodules()))
        && config.boolean(key) != Some(false)
        && config.get(key) != Some("check")
}

/// The handler has found the branches that it changes, and has added `--force` or `--delete` where they are implied.
fn is_topic_push(cx: &Context, cmd: &ParsedCommand, run: &Run, repository: &Repository) -> Option<bool> {
    let (ParsedCommand { parsed, process, .. }, config) = (cmd, repository.config()?);
    let words = parsed.operands.iter().map(Arg::known).collect::<Option<Vec<_>>>()?;
    let refspecs = words.get(1..).unwrap_or_default();
    let is_known_remote = match words.first() {
        Some(name) => is_remote(config, name),
        None => {
            let current = process.branch.as_ref().map_or(repository.branch(), |own| own.as_deref().map(Into::into))?;
            is_remote(config, config.push_remote(&current))
        }
    };
    let uses_head = refspecs.is_empty() || refspecs.iter().any(|own| git::destination(own, None).is_none());
    // A switch in another worktree or a submodule leaves this one where it was.
    let is_here = |folder: Option<&str>| {
        folder.and_then(|folder| cx.disk.repository(folder)).is_some_and(|own| own.layout.top == repository.layout.top)
    };
    let knows_head = || !process.switch_failed.0 && changed_folders(cx, &["checkout", "switch"]).all(is_here);
    let defaults: Vec<_> = config.remotes().filter_map(|(name, _)| repository.default_branch(name)).collect();
    let is_topic = |branch: &String| {
        !branch.is_empty()
            && !lists::GIT_SHARED_BRANCHES.has(&branch.to_ascii_lowercase())
            && !is_version(branch)
            && !defaults.iter().any(|default| default.eq_ignore_ascii_case(branch))
    };
    Some(
        is_known_remote
            && run.flags.len() == parsed.flags.len()
            && !parsed.has_any(&["--repo"])
            && (!uses_head || knows_head())
            && !has_changed(cx, &["tag", "symbolic-ref", "update-ref"])
            && !config.settings.iter().any(|setting| widens_push(repository, config, setting))
            && refspecs.iter().all(|refspec| sends_branch(repository, refspec))
            && !run.branches.is_empty()
            && run.branches.iter().all(|branch| branch.as_ref().is_some_and(is_topic)),
    )
}

pub fn pushes_topic_branch(cx: &Context, cmd: &ParsedCommand) -> bool {
    let owner = cx.recorder.frame.owner.and_then(|owner| cx.recorder.actions.get(owner));
    let Some(ActionKind::Run(run)) = owner.map(|owner| &owner.kind) else { return false };
    own_repository(cx, cmd).is_some_and(|repository| is_topic_push(cx, cmd, run, &repository) == Some(true))
}

/// What `git branch --show-current` prints, unless the call may have left that branch.
pub fn current_branch(cx: &Context, cmd: &ParsedCommand) -> Option<String> {
    let has_moved = cx.pending.switched_to.is_some() || cx.pending.after_git || has_changed(cx, &["pull"]);
    let repository = own_repository(cx, cmd).filter(|_| !has_moved && !cx.recorder.frame.remote)?;
    repository.branch().filter(|branch| repository.is_plain_branch(branch) == Some(true))
}
