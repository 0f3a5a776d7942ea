//! What git's specs cannot say: which repository and branch, refspecs, and when a name is a path.

use std::rc::Rc;

use super::Running;
use super::pathspecs::{is_pattern, work_tree};
use crate::analysis::paths::Touch;
use crate::analysis::state::State;
use crate::analysis::{Analyser, limits};
use crate::format::Role;
use crate::git::Repository;
use crate::model::{Access, Effect, Run, Text, Via, glob, path};
use crate::programs::{Arg, Invocation, Value};

/// Configuration keys whose value is a command, in lower case.
const COMMAND_KEYS: &str = "core.pager core.editor core.fsmonitor core.sshcommand core.askpass core.gitproxy pager.* \
    sequence.editor diff.external *.textconv *.command *.cmd *.driver filter.* *.helper gpg.*program *.uploadpack \
    *.receivepack alias.* interactive.difffilter";

/// Settings that only change how output looks or who is named, with their keys in lower case.
const INERT_SETTINGS: &str = "color.*=* advice.*=* core.quotepath=* core.abbrev=* core.pager= core.pager=cat \
    pager.*=false user.name=* user.email=* commit.gpgsign=false tag.gpgsign=false init.defaultbranch=* \
    diff.renames=* diff.noprefix=* log.decorate=* log.showsignature=false";

/// Any other strategy is a program named `git-merge-NAME`.
const STRATEGIES: [&str; 6] = ["ort", "recursive", "resolve", "octopus", "ours", "subtree"];

fn is_inert(setting: &str) -> bool {
    let Some((key, value)) = setting.split_once('=') else { return false };
    let mut inert = INERT_SETTINGS.split_ascii_whitespace().filter_map(|own| own.split_once('='));
    inert.any(|(keys, values)| glob::stars(keys, &key.to_ascii_lowercase()) && glob::stars(values, value))
}

impl Analyser<'_> {
    /// Completes `run`, and notes in `after` the branch that the command leaves checked out.
    pub(super) fn git_prepare(&mut self, running: &mut Running, run: &mut Run, after: &mut State) {
        let folder = self.locate(&running.state, &".".into());
        let reshaped =
            folder.as_ref().is_some_and(|folder| path::ancestors(folder).any(|entry| self.files.is_reshaped(entry)));
        let own = folder.as_ref().is_some_and(|folder| !reshaped && self.site.owns_repository(self.probe, folder));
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
        let repository = folder.filter(|_| !elsewhere).and_then(|folder| self.probe.repository(&folder));
        let current = match &running.state.branch {
            Some(branch) => branch.as_deref().map(String::from),
            None => repository.as_ref().and_then(|repository| repository.branch()),
        };
        let name = |arg: &Arg| {
            arg.known().map(|name| name.trim_start_matches("refs/").trim_start_matches("heads/").to_owned())
        };
        run.branches = match found.subcommand() {
            Some("push") => self.pushed(found, run, current, repository.as_ref()),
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

    /// The branches that a push changes. `+ref` is `--force`, and `:ref` is `--delete`.
    fn pushed(
        &self,
        found: &Invocation,
        run: &mut Run,
        current: Option<String>,
        repository: Option<&Repository>,
    ) -> Vec<Option<String>> {
        let refspecs = found.operands.get(1..).unwrap_or_default();
        for (sign, flag) in [("+", "--force"), (":", "--delete")] {
            if refspecs.iter().any(|refspec| refspec.text.prefix().starts_with(sign) && !refspec.text.is(":")) {
                run.flags.push(found.implied(flag));
            }
        }
        if found.has_any(&["--all", "--branches", "--mirror"]) || found.open {
            return vec![None];
        }
        let redirects = |value: &Value| {
            let key = value.arg.text.prefix().to_ascii_lowercase();
            value.position.is_none() && ["push.default=", "remote."].iter().any(|start| key.starts_with(start))
        };
        if refspecs.is_empty() && found.values.iter().any(redirects) {
            return vec![current, None];
        }
        if refspecs.is_empty() {
            return if found.has_any(&["--tags"]) { Vec::new() } else { self.default_push(current, repository) };
        }
        let destination = |refspec: &Arg| {
            let name = refspec.known()?.trim_start_matches('+').rsplit(':').next()?;
            match name.trim_start_matches("refs/").trim_start_matches("heads/") {
                "HEAD" | "@" => current.clone(),
                name => Some(name.to_owned()).filter(|name| !name.is_empty() && !name.contains('*')),
            }
        };
        refspecs.iter().map(destination).collect()
    }

    /// A bare push goes to the branch of the same name, unless the configuration sends it elsewhere.
    fn default_push(&self, current: Option<String>, repository: Option<&Repository>) -> Vec<Option<String>> {
        let own = repository.map(|repository| path::join(&repository.layout.common, "config"));
        let users = [".gitconfig", ".config/git/config"].map(|name| path::join(&self.site.places.home, name));
        let configs = own.iter().chain(&users).filter_map(|file| self.probe.read(file, limits::SCRIPT_BYTES).ok());
        let redirects = |config: String| {
            let mut settings =
                config.lines().filter_map(|line| line.split_once('=')).map(|(key, value)| (key.trim(), value.trim()));
            settings.any(|setting| {
                matches!(setting, ("default", "upstream" | "tracking" | "matching") | ("push", _) | ("mirror", "true"))
            })
        };
        let elsewhere = configs.into_iter().any(redirects).then_some(None);
        [current].into_iter().chain(elsewhere).collect()
    }

    pub(super) fn git(&mut self, running: &Running) {
        let Running { found, state, line } = running;
        let settings = || found.values.iter().filter(|value| value.via == Via::Flag("git -c".into()));
        if let Some(setting) = settings().find(|value| !value.arg.known().is_some_and(is_inert)) {
            self.effect(Effect::Code, self.locate(state, &".".into()), line.span, setting.via.clone());
        }
        for (arg, (key, value)) in settings().filter_map(|value| Some((&value.arg, value.arg.assignment()?))) {
            let key = key.to_ascii_lowercase();
            if glob::listed(COMMAND_KEYS, &key) {
                let mut code = if value.prefix().starts_with('!') { value.skip(1) } else { value.clone() };
                if key.starts_with("alias.") {
                    let program = (!value.prefix().starts_with('!')).then(|| Text::from("git"));
                    let args = found.operands.iter().skip(1).map(|arg| &arg.text);
                    code = Text::join(program.iter().chain([&code]).chain(args), " ");
                }
                self.shell_code(state, &code, arg.span, &[]);
            }
        }
        for flag in found
            .uses("--strategy")
            .filter(|flag| !STRATEGIES.iter().any(|own| flag.value.as_ref().is_some_and(|value| value.is(own))))
        {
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
            let patterns: Vec<_> = words.filter(|word| word.known().is_some_and(is_pattern)).collect();
            if !patterns.is_empty() {
                self.pathspecs(running, &patterns, Access::Read, &work_tree());
            }
        }
        self.framed(|frame| frame.suppose("its pathspecs"), |this| this.tracked_files(running));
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
                    operands.iter().filter(|arg| arg.known().is_some_and(is_pattern)).cloned().collect();
                if !patterns.is_empty() {
                    self.pathspecs(running, &patterns, Access::Delete, &work_tree());
                }
            }
            ["grep" | "archive"] if !found.has_any(&["--no-index", "--untracked", "--list", "--remote"]) => {
                let is_path = |value: &&Value| {
                    found.dashes.zip(value.position).is_some_and(|(dashes, position)| position >= dashes)
                        || value.arg.known().is_none_or(is_pattern)
                        || self.locate(state, &value.arg.text).is_some_and(|file| self.probe.kind(&file).is_some())
                };
                let paths: Vec<_> =
                    found.with_role(Role::Revision).filter(is_path).map(|value| value.arg.clone()).collect();
                self.pathspecs(running, &paths, Access::Read, &self.tracked(state, &paths));
            }
            ["clone"] => {
                let Some(source) = operands.first() else { return };
                let scheme = if source.text.prefix().starts_with("file://") { "file://".len() } else { 0 };
                let folder =
                    self.locate(state, &source.text.skip(scheme)).filter(|folder| self.probe.kind(folder).is_some());
                let Some(folder) = folder else { return };
                let top = folder.strip_suffix("/.git").unwrap_or(&folder);
                let inside = State { cwd: Some(top.into()), ..state.clone() };
                let touch = Touch::tree(Access::Read, self.tracked(&inside, &[]), Via::Itself);
                self.touch(&inside, &Arg::new(".", source.span), &touch);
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
            let exists = self.locate(state, &arg.text).is_some_and(|file| self.probe.kind(&file).is_some());
            let extension = name
                .rsplit_once('.')
                .is_some_and(|(_, end)| end.len() > 1 && end.bytes().all(|byte| byte.is_ascii_alphabetic()));
            let spelt_as_path =
                name.starts_with(['.', '/', ':']) || name.ends_with('/') || name.contains(['*', '?', '[']);
            spelt_as_path || ((exists || (extension && !name.contains(".."))) && !self.is_branch(state, name))
        };
        let from = match (found.dashes, found.operands.as_slice()) {
            (Some(dashes), _) => dashes,
            (None, [first, ..]) if is_path(first) => 0,
            (None, _) => 1,
        };
        let by_flag = found.has_any(&["--patch", "--pathspec-from-file"]);
        found.operands.get(from..).filter(|paths| !paths.is_empty()).or(by_flag.then_some(&[]))
    }

    fn is_branch(&self, state: &State, name: &str) -> bool {
        let repository = self.locate(state, &".".into()).and_then(|folder| self.probe.repository(&folder));
        repository.is_some_and(|repository| repository.has_ref(name) == Some(true))
    }

    /// A revision or a path whose contents git may show.
    pub(super) fn revision(&mut self, running: &Running, Value { arg, via, position, .. }: &Value) {
        let Running { found, state, .. } = running;
        let read = Touch { access: Access::Read, tree: None, via: via.clone() };
        let after_dashes = found.dashes.zip(*position).is_some_and(|(dashes, position)| position >= dashes);
        let text = arg.text.to_string();
        // `:(top)x`, `:/x` and `:!x` are pathspecs; `REV:x`, `:x` and `:2:x` are files in a commit or the index.
        let magic = text.strip_prefix(":(").and_then(|rest| rest.split_once(')'));
        if magic.is_some_and(|(words, _)| words.contains("exclude")) || text.starts_with(":!") || text.starts_with(":^")
        {
            return;
        }
        let in_commit = text
            .rsplit_once(':')
            .filter(|_| !after_dashes || text.starts_with(':'))
            .map(|(_, file)| file.trim_start_matches('/'));
        if let Some(file) = magic.map(|(_, file)| file).or(in_commit) {
            let base = if file.starts_with("./") || file.starts_with("../") { None } else { self.top(state) };
            let name = path::join(base.as_deref().unwrap_or("."), file);
            let name = if arg.text.is_open() && file.contains(['…', '$']) { Text::any() } else { name.into() };
            let glob = name.known().filter(|name| glob::is_wild(name)).map(Rc::from);
            return self.touch(state, &Arg { glob, ..Arg::new(name, arg.span) }, &read);
        }
        let is_range = text.contains("..") && !text.contains("../") && text != "..";
        let exists = || self.locate(state, &arg.text).is_some_and(|file| self.probe.kind(&file).is_some());
        let like_path = !is_range && (text.contains(['.', '*']) || text.starts_with('/') || exists());
        if after_dashes || arg.text.is_open() || arg.many || like_path {
            // Git matches a quoted wildcard itself.
            let glob = arg.glob.clone().or_else(|| arg.known().filter(|name| glob::is_wild(name)).map(Rc::from));
            // Given a path outside the repository, `git diff` compares whole folders on the disk.
            let is_outside = |operand: &Arg| {
                let projects = self.site.projects(self.probe);
                self.locate(state, &operand.text)
                    .is_some_and(|file| !projects.iter().any(|root| path::beneath(&file, root).is_some()))
            };
            let on_disk =
                found.has_any(&["--no-index"]) || (found.operands.len() == 2 && found.operands.iter().any(is_outside));
            let tree = on_disk.then(Rc::default).or_else(|| super::filters::search(found));
            self.touch(state, &Arg { glob, ..arg.clone() }, &Touch { tree, ..read });
        }
    }
}
