//! What git's specs cannot say: which repository and branch, refspecs, and when a name is a path.

mod contents;
mod push;
mod settings;

use std::rc::Rc;

use super::Running;
use super::pathspecs::work_tree;
use crate::analysis::Analyser;
use crate::analysis::paths::Touch;
use crate::analysis::state::State;
use crate::format::Role;
use crate::git::{self, Pathspec, Repository};
use crate::model::{Access, Effect, GitOutput, GitSource, Run, Search, Text, Via, path};
use crate::programs::{Arg, Value};
use crate::text::{glob, lists};

fn unignored() -> Search {
    Search { ignore_files: vec![".gitignore".into()], ..work_tree() }
}

/// Whether git may work on something other than what is found from its working folder.
fn is_redirected(Running { found, state, .. }: &Running) -> bool {
    found.flags.iter().any(|flag| flag.name.contains("--git-dir") || flag.name.contains("--work-tree"))
        || state.variables.keys().any(|name| lists::GIT_LOCATION_VARIABLES.has(name))
}

impl<'a> Analyser<'a> {
    /// Completes `run`, and notes in `after` the branch that the command leaves checked out.
    pub(super) fn git_prepare(&mut self, running: &mut Running, run: &mut Run, after: &mut State) {
        let folder = self.locate(&running.state, &".".into());
        let reshaped =
            folder.as_ref().is_some_and(|folder| path::ancestors(folder).any(|entry| self.files.is_reshaped(entry)));
        let own = folder.as_ref().is_some_and(|folder| !reshaped && self.workspace.owns_repository(self.disk, folder));
        if !own && !run.help {
            run.unexplained
                .get_or_insert_with(|| "git would run the programs that another repository configures".into());
        }
        let found = &running.found;
        // Git reads its arguments in several passes, and one may take another's value for a flag: `-iS --output=x`.
        if found.values.iter().any(|value| value.position.is_none() && value.arg.text.prefix().starts_with("--"))
            && found.effects.is_empty()
        {
            run.unexplained.get_or_insert_with(|| "git may read a flag's value as a flag".into());
        }
        if found.effects.is_empty() && found.unexplained.is_none() && !found.has_any(&["git -c"]) {
            return;
        }
        let elsewhere =
            found.flags.iter().any(|flag| flag.name.contains("--git-dir")) || running.state.disguise.is_some();
        let repository = folder.filter(|_| !elsewhere).and_then(|folder| self.disk.repository(&folder));
        let current = match &running.state.branch {
            Some(branch) => branch.as_deref().map(String::from),
            None => repository.as_ref().and_then(|repository| repository.branch()),
        };
        let name = |arg: &Arg| arg.known().map(|name| git::branch_name(name).to_owned());
        run.branches = match found.subcommand() {
            Some("push") => self.pushed(running, run, current.as_deref(), repository.as_ref()),
            Some("branch") if found.operands.len() == 1 && found.has_any(&["-m", "-M"]) => {
                found.operands.iter().map(name).chain([current]).collect()
            }
            Some("branch" | "update-ref") if !found.operands.is_empty() => {
                let changed = if found.has_any(&["-d", "-D", "-m", "-M", "-c", "-C"]) { usize::MAX } else { 1 };
                found.operands.iter().take(changed).map(name).collect()
            }
            Some("rebase") if found.operands.len() > 1 => found.operands.last().map(name).into_iter().collect(),
            _ => vec![current],
        };
        if matches!(found.subcommand(), Some("checkout" | "switch")) && self.checked_out_paths(running).is_none() {
            let created = ["-b", "-B", "-c", "-C", "--orphan"].iter().find_map(|flag| found.value_of(flag));
            let target =
                created.or(found.operands.first().map(|arg| &arg.text).filter(|_| !found.has_any(&["--track"])));
            let target = target.and_then(Text::known).filter(|name| *name != "-" && !name.contains('@'));
            after.branch = Some(target.filter(|_| own).map(Rc::from));
        } else if found.subcommand() == Some("rebase") && found.operands.len() > 1
            || found.has_any(&["-m", "-M"]) && found.subcommand() == Some("branch")
        {
            after.branch = Some(None);
        }
    }

    fn repository(&self, state: &State) -> Option<Repository<'a>> {
        self.disk.repository(&self.locate(state, &".".into())?)
    }

    pub(super) fn git(&mut self, running: &Running) {
        let Running { found, state, line } = running;
        self.git_settings(running);
        self.git_contents(running);
        for flag in found.uses("--strategy").filter(|flag| {
            !lists::GIT_MERGE_STRATEGIES.words().any(|own| flag.value.as_ref().is_some_and(|value| value.is(own)))
        }) {
            self.effect(Effect::Code, None, line.span, Via::Flag(flag.name.clone()));
        }
        if let Some(paths) = self.checked_out_paths(running) {
            self.effect(Effect::DiscardChanges, self.locate(state, &".".into()), line.span, Via::Aside);
            self.pathspecs(running, paths, Access::Write, &work_tree());
        }
        if found.subcommand() == Some("clean") && !found.has_any(&["--dry-run"]) {
            self.pathspecs(running, &found.operands, Access::Delete, &work_tree());
        }
        // These reach files that git does not track, so a pattern may name a secret.
        if matches!(found.subcommand(), Some("grep" | "add")) && found.behaviour.recursive == Some(true) {
            let words = found.with_role(Role::Read).map(|value| value.arg.clone());
            let patterns: Vec<_> = words.filter(|word| word.known().is_some_and(Pathspec::is_pattern)).collect();
            if !patterns.is_empty() {
                self.pathspecs(running, &patterns, Access::Read, &work_tree());
            }
        }
        self.framed(|frame| frame.suppose("its pathspecs"), |this| this.tracked_files(running));
    }

    /// A new worktree holds the project's files under other paths: `git worktree add /tmp/w && cat /tmp/w/.env`.
    pub(super) fn added_worktree(&mut self, Running { found, state, .. }: &Running) {
        if found.command == ["git", "worktree", "add"]
            && let Some(folder) = found.operands.first().and_then(|folder| self.locate(state, &folder.text))
        {
            let top = self.top(state);
            self.files.replace(folder, top);
        }
    }

    /// What a subcommand does to the files beneath its operands, where its spec sees only the words.
    fn tracked_files(&mut self, running: &Running) {
        let Running { found, state, .. } = running;
        let operands = found.operands.as_slice();
        let command: Vec<_> = found.command.iter().skip(1).map(String::as_str).collect();
        match command.as_slice() {
            ["restore"] if found.has_effect(Effect::DiscardChanges) => {
                self.pathspecs(running, operands, Access::Write, &work_tree());
            }
            ["stash"] | ["stash", "push"] if !operands.is_empty() => {
                self.pathspecs(running, operands, Access::Write, &work_tree());
            }
            ["checkout-index"] if !operands.is_empty() && !found.has_any(&["--prefix", "--temp"]) => {
                self.pathspecs(running, operands, Access::Write, &work_tree());
            }
            ["rm"] if found.with_role(Role::Delete).next().is_some() => {
                // The spec says all there is to say of a plain path.
                let patterns: Vec<_> =
                    operands.iter().filter(|arg| arg.known().is_some_and(Pathspec::is_pattern)).cloned().collect();
                if !patterns.is_empty() {
                    self.pathspecs(running, &patterns, Access::Delete, &work_tree());
                }
            }
            // With no index to go by, any file that is not ignored may be tracked.
            ["grep" | "archive"]
                if !found.has_any(&["--no-index", "--untracked", "--list", "--remote"])
                    && self.repository(state).is_none_or(|repository| !repository.has_index()) =>
            {
                let is_path = |value: &&Value| {
                    found.dashes.zip(value.position).is_some_and(|(dashes, position)| position >= dashes)
                        || value.arg.known().is_none_or(Pathspec::is_pattern)
                        || self.locate(state, &value.arg.text).is_some_and(|file| self.disk.kind(&file).is_some())
                };
                let paths: Vec<_> =
                    found.with_role(Role::Revision).filter(is_path).map(|value| value.arg.clone()).collect();
                self.pathspecs(running, &paths, Access::Read, &unignored());
            }
            // The file need not be on the disk any more, nor look like a path.
            ["blame"] => {
                for operand in operands {
                    self.touch(state, operand, &Touch::file(Access::Read, Via::Itself));
                }
            }
            ["clone"] => {
                let Some(source) = operands.first() else { return };
                let scheme = if source.text.prefix().starts_with("file://") { "file://".len() } else { 0 };
                let folder =
                    self.locate(state, &source.text.skip(scheme)).filter(|folder| self.disk.kind(folder).is_some());
                let Some(folder) = folder else { return };
                let top = folder.strip_suffix("/.git").unwrap_or(&folder);
                match self.disk.repository(top).filter(Repository::has_index) {
                    Some(repository) => {
                        let output =
                            GitOutput { folder: top.into(), certain: vec![GitSource::Tracked], ..GitOutput::default() };
                        self.read_output(repository.layout.top.clone(), output, source.span);
                    }
                    None => self.touch(
                        state,
                        &Arg::new(top, source.span),
                        &Touch::tree(Access::Read, unignored(), Via::Itself),
                    ),
                }
            }
            _ => {}
        }
    }

    /// The paths that `git checkout` overwrites, if it does that and does not switch branch.
    fn checked_out_paths<'r>(&self, running: &'r Running) -> Option<&'r [Arg]> {
        let Running { found, state, .. } = running;
        if found.subcommand() != Some("checkout") || found.help || found.has_any(&["-b", "-B", "--orphan"]) {
            return None;
        }
        let is_path = |arg: &Arg| {
            let Some(name) = arg.known() else { return !arg.text.is_open() && arg.many };
            let file = self.locate(state, &arg.text);
            let exists = file.as_ref().is_some_and(|file| self.disk.kind(file).is_some());
            let extension = name
                .rsplit_once('.')
                .is_some_and(|(_, end)| end.len() > 1 && end.bytes().all(|byte| byte.is_ascii_alphabetic()));
            let spelt_as_path =
                name.starts_with(['.', '/', ':']) || name.ends_with('/') || name.contains(['*', '?', '[']);
            let repository = self.repository(state);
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
        let from = match (found.dashes, found.operands.as_slice()) {
            (Some(dashes), _) => dashes,
            (None, [first, ..]) if is_path(first) => 0,
            (None, _) => 1,
        };
        let by_flag = found.has_any(&["--patch", "--pathspec-from-file"]);
        found.operands.get(from..).filter(|paths| !paths.is_empty()).or(by_flag.then_some(&[]))
    }

    /// A revision or a path whose contents git may show.
    pub(super) fn revision(&mut self, running: &Running, Value { arg, via, position, .. }: &Value) {
        let Running { found, state, .. } = running;
        let read = Touch { access: Access::Read, tree: None, via: via.clone() };
        let after_dashes = found.dashes.zip(*position).is_some_and(|(dashes, position)| position >= dashes);
        let text = arg.text.to_string();
        // `:(top)x`, `:/x` and `:!x` are pathspecs; `REV:x`, `:x` and `:2:x` are files in a commit or the index.
        let is_magic =
            text.strip_prefix(':').is_some_and(|rest| after_dashes || rest.starts_with(['(', '/', '!', '^']));
        let magic = is_magic.then(|| Pathspec::parse(&text));
        if magic.as_ref().is_some_and(|magic| magic.excludes) {
            return;
        }
        let in_commit = text.rsplit_once(':').filter(|_| !after_dashes).map(|(_, file)| file.trim_start_matches('/'));
        if let Some(file) = magic.as_ref().map(|magic| magic.pattern.as_str()).or(in_commit) {
            let from_top =
                magic.as_ref().map_or(!file.starts_with("./") && !file.starts_with("../"), |magic| magic.from_top);
            // The file of `-L 1,9:FILE` is in the working folder.
            let base = (from_top && *via != Via::Flag("-L".into())).then(|| self.top(state)).flatten();
            let name = path::join(base.as_deref().unwrap_or("."), file);
            let name = if arg.text.is_open() && !arg.text.is_known_tail(file) { Text::any() } else { name.into() };
            let glob = name.known().filter(|name| glob::is_wild(name)).map(Rc::from);
            return self.touch(state, &Arg { glob, ..Arg::new(name, arg.span) }, &read);
        }
        let is_range = text.contains("..") && !text.contains("../") && text != "..";
        let exists = || self.locate(state, &arg.text).is_some_and(|file| self.disk.kind(&file).is_some());
        let like_path = !is_range && (text.contains(['.', '*']) || text.starts_with('/') || exists());
        if after_dashes || arg.text.is_open() || arg.many || like_path {
            // Git matches a quoted wildcard itself.
            let glob = arg.glob.clone().or_else(|| arg.known().filter(|name| glob::is_wild(name)).map(Rc::from));
            // Given a path outside the repository, `git diff` compares whole folders on the disk.
            let is_outside = |operand: &Arg| {
                self.locate(state, &operand.text)
                    .is_some_and(|file| self.workspace.in_project(self.disk, &file).is_none())
            };
            let on_disk =
                found.has_any(&["--no-index"]) || (found.operands.len() == 2 && found.operands.iter().any(is_outside));
            let tree = on_disk.then(Rc::default).or_else(|| super::filters::search(found));
            self.touch(state, &Arg { glob, ..arg.clone() }, &Touch { tree, ..read });
        }
    }
}
