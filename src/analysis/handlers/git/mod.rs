//! What git's specs cannot say: which repository and branch, refspecs, and when a name is a path.

mod contents;
mod discards;
mod other_repositories;
mod pathspecs;
mod push;
mod remotes;
mod settings;

pub use contents::changed_files;
pub use pathspecs::{repository_top, work_tree};
pub use remotes::{current_branch, fetches_own_remote, own_remote_urls, pushes_topic_branch};

use std::rc::Rc;

use crate::analysis::command::{ParsedCommand, last_name, recursive_search};
use crate::analysis::fs::{PathAccess, is_on_disk, locate, record_file, record_path, working_folder};
use crate::analysis::{CommandLine, Context, Process, Scope};
use crate::format::Role;
use crate::git::{self, Pathspec, Repository};
use crate::model::{Access, Effect, GitOutput, GitSource, Run, Search, Text, Via, path};
use crate::programs::{self, Arg, Catalog, Invocation, Value};
use crate::text::{glob, lists};
use contents::{record_git_output, record_printed_files};
use pathspecs::record_pathspecs;
use push::pushed_branches;
use settings::record_git_settings;

fn unignored() -> Search {
    Search { ignore_files: vec![".gitignore".into()], ..work_tree() }
}

/// Whether git may work on something other than what is found from its working folder.
pub fn is_redirected(ParsedCommand { parsed, process, .. }: &ParsedCommand) -> bool {
    parsed.flags.iter().any(|flag| flag.name.contains("--git-dir") || flag.name.contains("--work-tree"))
        || process.variables.keys().any(|name| lists::GIT_LOCATION_VARIABLES.has(name))
}

/// Completes `run`, and notes in `after` the branch that the command leaves checked out.
pub fn describe_git(cx: &Context, cmd: &ParsedCommand, run: &mut Run, after: &mut Process) {
    let folder = working_folder(cx, &cmd.process);
    let replaced =
        folder.as_ref().is_some_and(|folder| path::ancestors(folder).any(|entry| cx.pending.is_replaced(entry)));
    let own = folder.as_ref().is_some_and(|folder| !replaced && cx.workspace.owns_repository(cx.disk, folder));
    if !own && !run.help && !folder.as_ref().is_some_and(|folder| other_repositories::only_reads(cx, cmd, folder)) {
        run.unexplained.get_or_insert_with(|| "git would run the programs that another repository configures".into());
    }
    let parsed = &cmd.parsed;
    // Git reads its arguments in several passes, and one may take another's value for a flag: `-iS --output=x`.
    if parsed.values.iter().any(|value| value.position.is_none() && value.arg.text.prefix().starts_with("--"))
        && parsed.effects.is_empty()
    {
        run.unexplained.get_or_insert_with(|| "git may read a flag's value as a flag".into());
    }
    if parsed.effects.is_empty() && parsed.unexplained.is_none() && !parsed.has_any(&["git -c"]) {
        return;
    }
    if cx.pending.has_racing_diff && cx.recorder.frame.concurrent {
        run.unexplained.get_or_insert_with(|| "it may change which files a concurrent `git diff` names".into());
    }
    run.discard = discards::discard(cx, cmd, run);
    let elsewhere =
        parsed.flags.iter().any(|flag| flag.name.contains("--git-dir")) || cmd.process.environment_change.is_some();
    let repository = folder.filter(|_| !elsewhere).and_then(|folder| cx.disk.repository(&folder));
    let only_branches = matches!(parsed.subcommand(), Some("checkout" | "switch"))
        && parsed.operands.is_empty()
        && parsed.flags.iter().map(|flag| flag.name.as_str()).eq([if parsed.has_any(&["-b"]) { "-b" } else { "-c" }]);
    run.keeps_files = (run.keeps_files || only_branches)
        && !(run.open || is_redirected(cmd) || parsed.has_any(&["git -c", "git --config-env"]))
        && repository.as_ref().and_then(Repository::has_hooks) == Some(false);
    let current = match &cmd.process.branch {
        Some(branch) => branch.as_deref().map(String::from),
        None => repository.as_ref().and_then(|repository| repository.branch()),
    };
    let name = |arg: &Arg| arg.known().map(|name| git::branch_name(name).to_owned());
    run.branches = match parsed.subcommand() {
        Some("push") => pushed_branches(cx, cmd, run, current.as_deref(), repository.as_ref()),
        Some("branch") if parsed.operands.len() == 1 && parsed.has_any(&["-m", "-M"]) => {
            parsed.operands.iter().map(name).chain([current]).collect()
        }
        Some("branch" | "update-ref") if !parsed.operands.is_empty() => {
            let changed = if parsed.has_any(&["-d", "-D", "-m", "-M", "-c", "-C"]) { usize::MAX } else { 1 };
            parsed.operands.iter().take(changed).map(name).collect()
        }
        Some("rebase") if parsed.operands.len() > 1 => parsed.operands.last().map(name).into_iter().collect(),
        _ => vec![current],
    };
    if matches!(parsed.subcommand(), Some("checkout" | "switch")) && checked_out_paths(cx, cmd).is_none() {
        let created = ["-b", "-B", "-c", "-C", "--orphan"].iter().find_map(|flag| parsed.value_of(flag));
        let target = created.or(parsed.operands.first().map(|arg| &arg.text).filter(|_| !parsed.has_any(&["--track"])));
        let target = target.and_then(Text::known).filter(|name| *name != "-" && !name.contains('@'));
        after.branch = Some(target.filter(|_| own).map(Rc::from));
    } else if parsed.subcommand() == Some("rebase") && parsed.operands.len() > 1
        || parsed.has_any(&["-m", "-M"]) && parsed.subcommand() == Some("branch")
        || parsed.command == ["git", "stash", "branch"]
        || parsed.subcommand() == Some("bisect")
    {
        after.branch = Some(None);
    }
}

pub fn open_repository<'a>(cx: &Context<'a>, process: &Process) -> Option<Repository<'a>> {
    cx.disk.repository(&working_folder(cx, process)?)
}

pub fn run_git(cx: &mut Context, cmd: &ParsedCommand) {
    let ParsedCommand { parsed, process, line } = cmd;
    cx.pending.after_git |= discards::may_uncommit(parsed);
    other_repositories::record_other_repository(cx, cmd);
    record_git_settings(cx, cmd);
    record_printed_files(cx, cmd);
    for flag in parsed.uses("--strategy").filter(|flag| {
        !lists::GIT_MERGE_STRATEGIES.words().any(|own| flag.value.as_ref().is_some_and(|value| value.is(own)))
    }) {
        cx.recorder.effect(Effect::Code, None, line.span, Via::Flag(flag.name.clone()));
    }
    if let Some(paths) = checked_out_paths(cx, cmd) {
        cx.recorder.effect(Effect::DiscardChanges, working_folder(cx, process), line.span, Via::Aside);
        record_pathspecs(cx, cmd, paths, Access::Write, &work_tree());
    }
    if parsed.subcommand() == Some("clean") && !parsed.has_any(&["--dry-run"]) {
        record_pathspecs(cx, cmd, &parsed.operands, Access::Delete, &work_tree());
    }
    // These reach files that git does not track, so a pattern may name a secret.
    if matches!(parsed.subcommand(), Some("grep" | "add")) && parsed.behaviour.recursive == Some(true) {
        record_patterns(cx, cmd, parsed.with_role(Role::Read).map(|value| &value.arg), Access::Read);
    }
    cx.with_guess("its pathspecs", |cx| record_tracked_files(cx, cmd));
}

/// Records the words that git matches itself. The spec says all there is to say of a plain path.
fn record_patterns<'w>(cx: &mut Context, cmd: &ParsedCommand, words: impl Iterator<Item = &'w Arg>, access: Access) {
    let patterns: Vec<_> = words.filter(|word| word.known().is_some_and(Pathspec::is_pattern)).cloned().collect();
    if !patterns.is_empty() {
        record_pathspecs(cx, cmd, &patterns, access, &work_tree());
    }
}

/// A new worktree holds the project's files under other paths: `git worktree add /tmp/w && cat /tmp/w/.env`.
pub fn note_added_worktree(cx: &mut Context, ParsedCommand { parsed, process, .. }: &ParsedCommand) {
    if parsed.command == ["git", "worktree", "add"]
        && let Some(folder) = parsed.operands.first().and_then(|folder| locate(cx, process, &folder.text))
    {
        let top = repository_top(cx, process);
        cx.pending.replace(folder, top);
    }
}

/// What a subcommand does to the files beneath its operands, where its spec sees only the words.
fn record_tracked_files(cx: &mut Context, cmd: &ParsedCommand) {
    let ParsedCommand { parsed, process, .. } = cmd;
    let operands = parsed.operands.as_slice();
    let overwrite = |cx: &mut Context| record_pathspecs(cx, cmd, operands, Access::Write, &work_tree());
    match parsed.names().get(1..).unwrap_or_default() {
        ["restore"] if parsed.has_effect(Effect::DiscardChanges) => overwrite(cx),
        ["stash"] | ["stash", "push"] if !operands.is_empty() => overwrite(cx),
        ["checkout-index"] if !operands.is_empty() && !parsed.has_any(&["--prefix", "--temp"]) => overwrite(cx),
        ["rm"] if parsed.has_role(Role::Delete) => record_patterns(cx, cmd, operands.iter(), Access::Delete),
        // With no index to go by, any file that is not ignored may be tracked.
        ["grep" | "archive"]
            if !parsed.has_any(&["--no-index", "--untracked", "--list", "--remote"])
                && open_repository(cx, process).is_none_or(|repository| !repository.has_index()) =>
        {
            let is_path = |value: &&Value| {
                parsed.dashes.zip(value.position).is_some_and(|(dashes, position)| position >= dashes)
                    || value.arg.known().is_none_or(Pathspec::is_pattern)
                    || is_on_disk(cx, process, &value.arg.text)
            };
            let paths: Vec<_> =
                parsed.with_role(Role::Revision).filter(is_path).map(|value| value.arg.clone()).collect();
            record_pathspecs(cx, cmd, &paths, Access::Read, &unignored());
        }
        // The file need not be on the disk any more, nor look like a path.
        ["blame"] => {
            for operand in operands {
                record_file(cx, process, operand, Access::Read, &Via::Itself);
            }
        }
        ["clone"] => {
            let Some(source) = operands.first() else { return };
            let scheme = if source.text.prefix().starts_with("file://") { "file://".len() } else { 0 };
            let folder = locate(cx, process, &source.text.skip(scheme)).filter(|folder| cx.disk.kind(folder).is_some());
            let Some(folder) = folder else { return };
            let top = folder.strip_suffix("/.git").unwrap_or(&folder);
            match cx.disk.repository(top).filter(Repository::has_index) {
                Some(repository) => {
                    let output =
                        GitOutput { folder: top.into(), certain: vec![GitSource::Tracked], ..GitOutput::default() };
                    record_git_output(cx, repository.layout.top.clone(), output, source.span);
                }
                None => record_path(
                    cx,
                    process,
                    &Arg::new(top, source.span),
                    &PathAccess::tree(Access::Read, unignored(), Via::Itself),
                ),
            }
        }
        _ => {}
    }
}

/// The paths that `git checkout` overwrites, if it does that and does not switch branch.
fn checked_out_paths<'r>(cx: &Context, cmd: &'r ParsedCommand) -> Option<&'r [Arg]> {
    let ParsedCommand { parsed, process, .. } = cmd;
    if parsed.subcommand() != Some("checkout") || parsed.help || parsed.has_any(&["-b", "-B", "--orphan"]) {
        return None;
    }
    let is_path = |arg: &Arg| {
        let Some(name) = arg.known() else { return !arg.text.is_open() && arg.many };
        let file = locate(cx, process, &arg.text);
        let exists = file.as_ref().is_some_and(|file| cx.disk.kind(file).is_some());
        let extension = name
            .rsplit_once('.')
            .is_some_and(|(_, end)| end.len() > 1 && end.bytes().all(|byte| byte.is_ascii_alphabetic()));
        let spelt_as_path = name.starts_with(['.', '/', ':']) || name.ends_with('/') || name.contains(['*', '?', '[']);
        let repository = open_repository(cx, process);
        if spelt_as_path || repository.as_ref().is_some_and(|own| own.has_ref(name) == Some(true)) {
            return spelt_as_path;
        }
        // A name that git does not track is no path to it: it may be a branch that the call has just fetched.
        let tracked = repository
            .filter(Repository::has_index)
            .zip(file)
            .and_then(|(own, file)| own.is_tracked(own.relative(&file)?));
        exists || tracked.unwrap_or(extension && !name.contains(".."))
    };
    let from = match (parsed.dashes, parsed.operands.as_slice()) {
        (Some(dashes), _) => dashes,
        (None, [first, ..]) if is_path(first) => 0,
        (None, _) => 1,
    };
    let by_flag = parsed.has_any(&["--patch", "--pathspec-from-file"]);
    parsed.operands.get(from..).filter(|paths| !paths.is_empty()).or(by_flag.then_some(&[]))
}

/// A revision or a path whose contents git may show.
pub fn record_revision(cx: &mut Context, cmd: &ParsedCommand, Value { arg, via, position, .. }: &Value) {
    let ParsedCommand { parsed, process, .. } = cmd;
    let read = PathAccess::file(Access::Read, via.clone());
    let after_dashes = parsed.dashes.zip(*position).is_some_and(|(dashes, position)| position >= dashes);
    let text = arg.text.to_string();
    // `:(top)x`, `:/x` and `:!x` are pathspecs; `REV:x`, `:x` and `:2:x` are files in a commit or the index.
    let is_magic = text.strip_prefix(':').is_some_and(|rest| after_dashes || rest.starts_with(['(', '/', '!', '^']));
    let magic = is_magic.then(|| Pathspec::parse(&text));
    if magic.as_ref().is_some_and(|magic| magic.excludes) {
        return;
    }
    // The file of `-L 1,9:FILE` is an ordinary path: absolute, or in the working folder.
    let is_line_range = *via == Via::Flag("-L".into());
    let in_commit = text.rsplit_once(':').filter(|_| !after_dashes);
    let in_commit = in_commit.map(|(_, file)| if is_line_range { file } else { file.trim_start_matches('/') });
    if let Some(file) = magic.as_ref().map(|magic| magic.pattern.as_str()).or(in_commit) {
        let from_top =
            magic.as_ref().map_or(!file.starts_with("./") && !file.starts_with("../"), |magic| magic.from_top);
        let base = (from_top && !is_line_range).then(|| repository_top(cx, process)).flatten();
        let name = path::join(base.as_deref().unwrap_or("."), file);
        let name = if arg.text.is_open() && !arg.text.is_known_tail(file) { Text::any() } else { name.into() };
        let glob = name.known().filter(|name| glob::is_wild(name)).map(Rc::from);
        return record_path(cx, process, &Arg { glob, ..Arg::new(name, arg.span) }, &read);
    }
    let is_range = text.contains("..") && !text.contains("../") && text != "..";
    let exists = || is_on_disk(cx, process, &arg.text);
    let like_path = !is_range && (text.contains(['.', '*']) || text.starts_with('/') || exists());
    if after_dashes || arg.text.is_open() || arg.many || like_path {
        // Git matches a quoted wildcard itself.
        let glob = arg.glob.clone().or_else(|| arg.known().filter(|name| glob::is_wild(name)).map(Rc::from));
        // Given a path outside the repository, `git diff` compares whole folders on the disk.
        let is_outside = |operand: &Arg| {
            locate(cx, process, &operand.text).is_some_and(|file| cx.workspace.in_project(cx.disk, &file).is_none())
        };
        let on_disk =
            parsed.has_any(&["--no-index"]) || (parsed.operands.len() == 2 && parsed.operands.iter().any(is_outside));
        let tree = on_disk.then(Rc::default).or_else(|| recursive_search(parsed));
        record_path(cx, process, &Arg { glob, ..arg.clone() }, &PathAccess { tree, ..read });
    }
}

/// `git-reset` is `git reset`.
pub fn parse_dashed_name(catalog: &Catalog, name: &str, line: CommandLine) -> Option<Invocation> {
    let subcommand = name.strip_prefix("git-").filter(|_| catalog.child_name("", name).is_none())?;
    let mut parsed = programs::read(catalog, "git", &[&[Arg::new(subcommand, line.span)], line.args()].concat());
    parsed.cannot_explain(|| format!("`{name}` has no spec"));
    Some(parsed)
}

pub fn default_output(parsed: &Invocation) -> Option<String> {
    match (parsed.subcommand()?, parsed.operands.as_slice()) {
        ("clone", [source]) => last_name(source).map(|name| name.trim_end_matches(".git").into()),
        ("submodule", [_, folder]) if parsed.command.last()? == "add" => folder.known().map(String::from),
        ("config", _) => parsed.value_of("--file")?.known().map(String::from),
        _ => None,
    }
}
