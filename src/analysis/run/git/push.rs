//! The branches that a `git push` changes, by its refspecs or else by git's configuration.

use super::super::Running;
use crate::analysis::Analyser;
use crate::git::{self, Config, Push, Repository};
use crate::model::{ActionKind, Run, Text};
use crate::text::lists;

impl Analyser<'_> {
    /// `+ref` is `--force`, and `:ref` is `--delete`.
    pub(super) fn pushed(
        &self,
        running: &Running,
        run: &mut Run,
        current: Option<&str>,
        repository: Option<&Repository>,
    ) -> Vec<Option<String>> {
        let found = &running.found;
        let refspecs = found.operands.get(1..).unwrap_or_default();
        for (sign, flag) in [("+", "--force"), (":", "--delete")] {
            if refspecs.iter().any(|refspec| refspec.text.prefix().starts_with(sign) && !refspec.text.is(":")) {
                run.flags.push(found.implied(flag));
            }
        }
        if found.has_any(&["--all", "--branches", "--mirror"]) || found.open {
            return vec![None];
        }
        if refspecs.is_empty() && found.has_any(&["--tags"]) {
            return Vec::new();
        }
        let config = || repository?.config().filter(|config| self.is_push_config_current(running, config));
        let named = found.operands.first().map(|remote| &remote.text).or(found.value_of("--repo"));
        let remote = |config| match named {
            Some(remote) => remote.known(),
            None => Some(Config::push_remote(config, current.unwrap_or_default())),
        };
        let plain = |branches| Push { branches, ..Push::default() };
        let configured = || config().and_then(|config| Some((config, remote(config)?)));
        let by_refspec = |refspec: &Text| {
            let Some(refspec) = refspec.known() else { return plain(vec![None]) };
            let spelt = git::destination(refspec, current);
            let is_mapped =
                !refspec.contains([':', '+']) && !matches!(refspec, "HEAD" | "@") && !found.has_any(&["--delete"]);
            match spelt.as_deref().filter(|_| is_mapped).map(|branch| (branch, configured())) {
                Some((branch, Some((config, remote)))) => config.branch_push(remote, branch),
                Some((_, None)) if repository.is_some() || super::is_redirected(running) => plain(vec![spelt, None]),
                _ => plain(vec![spelt]),
            }
        };
        let bare = || match configured() {
            Some((config, remote)) => config.bare_push(remote, current),
            None => plain(vec![current.map(String::from), None]),
        };
        let pushes = refspecs.iter().map(|refspec| by_refspec(&refspec.text)).chain(refspecs.is_empty().then(bare));
        let mut branches = Vec::new();
        for push in pushes {
            run.flags.extend(push.forces.then(|| found.implied("--force")));
            run.flags.extend(push.mirrors.then(|| found.implied("--mirror")));
            branches.extend(push.branches);
        }
        branches
    }

    /// Whether the push will go by `config`, and not by what this command or an earlier one of the call sets.
    fn is_push_config_current(&self, running: &Running, config: &Config) -> bool {
        let is_key = |word: &Text| {
            let key = word.prefix().split('=').next().unwrap_or_default().to_ascii_lowercase();
            lists::GIT_PUSH_KEYS.has(&key) || (word.known().is_none() && !word.prefix().contains('='))
        };
        let sets =
            running.found.flags.iter().filter(|flag| matches!(flag.name.as_str(), "git -c" | "git --config-env"));
        let changes = |run: &Run| match run.command.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
            ["git", "config", ..] => run.operands.len() > 1 && run.operands.first().is_some_and(is_key),
            ["git", "remote", "add"] => run.words.iter().any(|word| word.prefix().starts_with("--mirror")),
            // These can set the branch that a branch follows.
            ["git", "branch" | "checkout" | "switch" | "pull" | "fetch" | "worktree", ..] => config.pushes_upstream(),
            _ => false,
        };
        !(super::is_redirected(running)
            || sets.filter_map(|flag| flag.value.as_ref()).any(is_key)
            || (config.depends_on_branch && running.state.branch.is_some())
            || self.actions.iter().any(|action| matches!(&action.kind, ActionKind::Run(run) if changes(run))))
    }
}
