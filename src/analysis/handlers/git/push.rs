//! The branches that a `git push` changes, by its refspecs or else by git's configuration.

use super::is_redirected;
use crate::analysis::Context;
use crate::analysis::command::ParsedCommand;
use crate::git::{self, Config, Push, Repository};
use crate::model::{ActionKind, Run, Text};
use crate::text::lists;

/// `+ref` is `--force`, and `:ref` is `--delete`.
pub fn pushed_branches(
    cx: &Context,
    cmd: &ParsedCommand,
    run: &mut Run,
    current: Option<&str>,
    repository: Option<&Repository>,
) -> Vec<Option<String>> {
    let parsed = &cmd.parsed;
    let refspecs = parsed.operands.get(1..).unwrap_or_default();
    for (sign, flag) in [("+", "--force"), (":", "--delete")] {
        if refspecs.iter().any(|refspec| refspec.text.prefix().starts_with(sign) && !refspec.text.is(":")) {
            run.flags.push(parsed.implied(flag));
        }
    }
    if parsed.has_any(&["--all", "--branches", "--mirror"]) || parsed.open {
        return vec![None];
    }
    if refspecs.is_empty() && parsed.has_any(&["--tags"]) {
        return Vec::new();
    }
    let config = || repository?.config().filter(|config| is_push_config_current(cx, cmd, config));
    let named = parsed.operands.first().map(|remote| &remote.text).or(parsed.value_of("--repo"));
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
            !refspec.contains([':', '+']) && !matches!(refspec, "HEAD" | "@") && !parsed.has_any(&["--delete"]);
        match spelt.as_deref().filter(|_| is_mapped).map(|branch| (branch, configured())) {
            Some((branch, Some((config, remote)))) => config.branch_push(remote, branch),
            Some((_, None)) if repository.is_some() || is_redirected(cmd) => plain(vec![spelt, None]),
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
        run.flags.extend(push.forces.then(|| parsed.implied("--force")));
        run.flags.extend(push.mirrors.then(|| parsed.implied("--mirror")));
        branches.extend(push.branches);
    }
    branches
}

/// Whether the push will go by `config`, and not by what this command or an earlier one of the call sets.
fn is_push_config_current(cx: &Context, cmd: &ParsedCommand, config: &Config) -> bool {
    let is_key = |word: &Text| {
        let key = word.prefix().split('=').next().unwrap_or_default().to_ascii_lowercase();
        lists::GIT_PUSH_KEYS.has(&key) || (word.known().is_none() && !word.prefix().contains('='))
    };
    let sets = cmd.parsed.flags.iter().filter(|flag| matches!(flag.name.as_str(), "git -c" | "git --config-env"));
    let changes = |run: &Run| match run.command.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["git", "config", ..] => run.operands.len() > 1 && run.operands.first().is_some_and(is_key),
        ["git", "remote", "add"] => run.words.iter().any(|word| word.prefix().starts_with("--mirror")),
        // These can set the branch that a branch follows.
        ["git", "branch" | "checkout" | "switch" | "pull" | "fetch" | "worktree", ..] => config.pushes_upstream(),
        _ => false,
    };
    !(is_redirected(cmd)
        || sets.filter_map(|flag| flag.value.as_ref()).any(is_key)
        || (config.depends_on_branch && cmd.process.branch.is_some())
        || cx.recorder.actions.iter().any(|action| matches!(&action.kind, ActionKind::Run(run) if changes(run))))
}
