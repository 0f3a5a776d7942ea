//! The condition `branch`: the branches that a git command changes, or for any other action the one checked out.

use super::conditions::Reading;
use super::{CallMatcher, Match};
use crate::format::Rule;
use crate::model::{Action, ActionKind, Run};
use crate::text::glob;

fn as_git(action: &Action) -> Option<&Run> {
    action.kind.as_run().filter(|run| run.command.first().is_some_and(|program| program == "git"))
}

impl CallMatcher<'_> {
    pub(super) fn branch(&self, rule: &Rule, index: usize, action: &Action, reading: Reading) -> Match {
        if rule.branches.is_empty() {
            return Match::Yes;
        }
        let is_named = |branch: &String| rule.branches.iter().any(|pattern| glob::stars(pattern, branch)).into();
        let branches = match self.git_commands(index, action).as_slice() {
            [] => Vec::from_iter(self.checked_out(action)),
            commands => commands.iter().flat_map(|run| run.branches.clone()).collect(),
        };
        reading.combine(branches.iter().map(|branch| branch.as_ref().map_or(Match::Possible, is_named)))
    }

    /// The git commands that an action is, wraps, or is an effect of.
    fn git_commands<'s>(&'s self, index: usize, action: &'s Action) -> Vec<&'s Run> {
        if let ActionKind::Effect { .. } = action.kind {
            return Vec::from_iter(action.owner.and_then(|owner| as_git(self.actions.get(owner)?)));
        }
        let is_run = |action: &Action| matches!(action.kind, ActionKind::Run(_));
        let (mut commands, mut open) = (Vec::new(), Vec::from_iter(is_run(action).then_some((index, action))));
        while let Some((index, next)) = open.pop() {
            match as_git(next) {
                Some(run) => commands.push(run),
                None => open.extend(self.owned_by(index).filter(|(_, own)| is_run(own) && own.inside == action.inside)),
            }
        }
        commands
    }

    /// The branch of the repository in which the action takes place. `None` outside any, and `Some(None)` if unknown.
    fn checked_out(&self, action: &Action) -> Option<Option<String>> {
        let disk = self.anchors.disk;
        let command = [action].into_iter().chain(action.owner.and_then(|owner| self.actions.get(owner)));
        let mut folders = command.filter_map(|own| Some(&own.kind.as_run()?.cwd));
        let place = match &action.kind {
            ActionKind::Path(path) => path.resolved.clone(),
            _ => folders.next().unwrap_or(&self.call.cwd).as_deref().and_then(|folder| disk.resolve(folder)),
        };
        let Some(place) = place else { return Some(None) };
        let repository = disk.repository(&place)?;
        let Some(switched) = &action.checked_out else { return Some(repository.branch()) };
        // A switch in one worktree says nothing of another, and which one it was in is not kept.
        let switched_elsewhere = self.actions.iter().filter_map(as_git).any(|run| {
            let own = run.cwd.as_deref().and_then(|folder| disk.repository(&disk.resolve(folder)?));
            own.is_none_or(|own| own.layout.top != repository.layout.top) || run.words.iter().any(|word| word.is("-C"))
        });
        Some(switched.as_deref().filter(|_| !switched_elsewhere).map(String::from))
    }
}
