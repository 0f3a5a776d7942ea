//! The conditions on what is at stake: `state`, and in an allow `deletes` and `if_saved`.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use super::conditions::Reading;
use super::path_pattern::{Anchored, Relation};
use super::{CallMatcher, Candidate, Match};
use crate::analysis::{Map, Stake, limits};
use crate::model::{
    Access, Action, ActionKind, Discard, DiscardKind, DiscardedFiles, Effect, PathState, PathUse, path,
};
use crate::policy::Basis;
use crate::text::glob::Case;
use crate::text::{count, lists};

/// What needs no saving.
const NOT_AT_STAKE: [PathState; 4] =
    [PathState::Absent, PathState::Committed, PathState::Disposable, PathState::Created];
/// What is saved, and counts towards the limit.
const SAVED: [PathState; 3] = [PathState::Changed, PathState::Ignored, PathState::Created];

/// What has been learnt about one call.
#[derive(Default)]
pub(super) struct CallStakes {
    by_action: RefCell<Map<usize, Rc<[Stake]>>>,
    is_too_large: OnceCell<bool>,
}

fn changed_path(action: &Action) -> Option<&PathUse> {
    let ActionKind::Path(used) = &action.kind else { return None };
    Some(used).filter(|used| !matches!(used.access, Access::List | Access::Read))
}

impl CallMatcher<'_> {
    pub(super) fn state(&self, candidate: &Candidate, index: usize, action: &Action, reading: Reading) -> Match {
        let rule = &candidate.rule;
        let all_among = |wanted: &[PathState]| self.stakes_of(index).iter().all(|stake| self.is_in(stake, wanted));
        if reading == Reading::Narrow {
            let deleted = changed_path(action).filter(|used| used.access == Access::Delete);
            // A plain `rm` of a missing file can only fail, or hit a file that was not seen and so is not saved.
            let is_unseen = |used: &PathUse| {
                used.change.expects_file
                    && !used.change.was_written
                    && !self.is_temporary(used)
                    && all_among(&[PathState::Absent])
            };
            return Match::from(
                (rule.states.is_empty() || all_among(&rule.states))
                    && (rule.deletes.is_empty()
                        || deleted.is_none_or(|used| all_among(&rule.deletes) && !is_unseen(used)))
                    && (!rule.if_saved || self.rules.saves || self.needs_no_saving(index, action)),
            );
        }
        match changed_path(action) {
            _ if rule.states.is_empty() => Match::Yes,
            Some(used) if !self.may_be_in(used, &rule.states) => Match::No,
            _ if !self.matching_stakes(candidate, index, action).is_empty() => Match::Yes,
            _ if self.stakes_of(index).iter().any(|stake| stake.state == PathState::Unknown) => Match::Possible,
            _ => Match::No,
        }
    }

    /// False where it is plain, without a look at the repository, that nothing there has one of these states.
    fn may_be_in(&self, used: &PathUse, wanted: &[PathState]) -> bool {
        let only_saved = wanted.iter().all(|state| SAVED.contains(state) || *state == PathState::TooLarge);
        let is_temporary = || used.change.moved_in.is_empty() && self.is_temporary(used);
        let assumed = self.anchors.disk.assumed_state(used.access);
        !(only_saved && is_temporary()) && (wanted != [PathState::TooLarge] || assumed.is_some() || self.is_too_large())
    }

    fn is_temporary(&self, used: &PathUse) -> bool {
        used.resolved.as_ref().is_some_and(|file| self.finder.is_temporary(file))
    }

    fn is_in(&self, stake: &Stake, wanted: &[PathState]) -> bool {
        stake.state.is_among(wanted)
            || (wanted.contains(&PathState::TooLarge) && SAVED.contains(&stake.state) && self.is_too_large())
    }

    /// What the action reaches that a restricting rule names, in one of the rule's states.
    fn matching_stakes(&self, candidate: &Candidate, index: usize, action: &Action) -> Vec<Stake> {
        let rule = &candidate.rule;
        let tree = changed_path(action).filter(|used| used.tree.is_some() && used.resolved.is_some());
        let is_named = |used: &PathUse, stake: &Stake| {
            let root = used.resolved.as_deref().unwrap_or_default();
            let root = root.strip_suffix("/*").filter(|_| used.glob).unwrap_or(root);
            let is_at = |pattern: &Anchored, file: &str| pattern.relate(file, Case::Any) == Relation::Is;
            // What the call moves into the tree is known by its old path.
            let file = if path::beneath(&stake.path, root).is_some() { &stake.path } else { root };
            let names = |pattern: &Anchored| {
                path::ancestors(file).take_while(|above| above.len() >= root.len()).any(|above| is_at(pattern, above))
                    || (stake.is_folder && matches!(pattern.relate(file, Case::Any), Relation::Above(_)))
            };
            let is_unseen = stake.state == PathState::Unknown && used.tree.as_ref().is_some_and(|own| own.selects());
            (stake.in_tree || !rule.recursive)
                && (is_unseen || self.anchors.any(candidate.paths(), names))
                && !self.anchors.any(candidate.excepted_paths(), |pattern| is_at(pattern, file))
        };
        let stakes = self.stakes_of(index);
        let in_state = stakes.iter().filter(|stake| self.is_in(stake, &rule.states));
        in_state.filter(|stake| tree.is_none_or(|used| is_named(used, stake))).cloned().collect()
    }

    /// What the git command that is, or does, this action throws away, with that command's index.
    fn discard(&self, index: usize, action: &Action) -> Option<(usize, &Discard)> {
        let at = if matches!(action.kind, ActionKind::Run(_)) { index } else { action.owner? };
        Some((at, self.actions.get(at)?.kind.as_run()?.discard.as_ref()?))
    }

    fn stakes_of(&self, index: usize) -> Rc<[Stake]> {
        if let Some(known) = self.stakes.by_action.borrow().get(&index) {
            return Rc::clone(known);
        }
        let mut found = self.actions.get(index).map(|action| self.find_stakes(index, action)).unwrap_or_default();
        if found.is_empty() {
            found = self.finder.of_discard(&Discard::Unknown);
        }
        let found: Rc<[Stake]> = found.into();
        self.stakes.by_action.borrow_mut().insert(index, Rc::clone(&found));
        found
    }

    fn find_stakes(&self, index: usize, action: &Action) -> Vec<Stake> {
        let finder = &self.finder;
        match (&action.kind, self.discard(index, action)) {
            (ActionKind::Run(_), Some((_, discard))) => {
                let mut stakes = finder.of_discard(discard);
                // Git's discarding of ignored files goes without a question only because they are saved.
                let unsaved = stakes.iter_mut().filter(|stake| !self.rules.saves && stake.state == PathState::Ignored);
                unsaved.for_each(|stake| stake.state = PathState::Changed);
                stakes
            }
            (ActionKind::Run(_), None) => {
                let paths = self.owned_by(index).filter(|(_, action)| changed_path(action).is_some());
                paths.flat_map(|(index, _)| self.stakes_of(index).to_vec()).collect()
            }
            (ActionKind::Path(used), Some((command, _))) if let Some(root) = &used.resolved => {
                let all = self.stakes_of(command);
                let is_here = |stake: &&Stake| stake.path.is_empty() || path::beneath(&stake.path, root).is_some();
                let here: Vec<_> = all.iter().filter(is_here).cloned().collect();
                if here.is_empty() { finder.of_discard(&Discard::Nothing) } else { here }
            }
            (ActionKind::Path(used), _) => finder.of_path(used),
            (_, Some((command, _))) => self.stakes_of(command).to_vec(),
            (_, None) => Vec::new(),
        }
    }

    /// Whether the call replaces or removes more uncommitted bytes than are saved.
    fn is_too_large(&self) -> bool {
        let lost = || {
            let paths = self.actions.iter().enumerate().filter_map(|(index, own)| Some((index, changed_path(own)?)));
            paths.filter(|(_, used)| used.replaces() && !self.is_temporary(used))
        };
        let exceeds = |files: BTreeSet<String>| {
            let sizes = files.iter().map(|file| self.anchors.disk.size(file));
            sizes.fold(0, u64::saturating_add) > limits::SAVED_BYTES
        };
        let saved = |index| {
            let stakes = self.stakes_of(index);
            stakes.iter().filter(|own| SAVED.contains(&own.state)).map(|own| own.path.clone()).collect::<Vec<_>>()
        };
        // A `stat` settles most calls, with no repository opened.
        let at_most = |(index, used): (usize, &PathUse)| match (&used.tree, used.change.moved_in.is_empty()) {
            (None, true) => Vec::from_iter(used.resolved.clone()),
            _ => saved(index),
        };
        *self.stakes.is_too_large.get_or_init(|| {
            exceeds(lost().flat_map(at_most).collect()) && exceeds(lost().flat_map(|(index, _)| saved(index)).collect())
        })
    }

    /// Whether an action loses nothing even where files are not saved.
    fn needs_no_saving(&self, index: usize, action: &Action) -> bool {
        let owner = action.owner.and_then(|owner| self.actions.get(owner)).map(|owner| &owner.kind);
        let (ActionKind::Effect { effect: Effect::GitLocal, place }, Some(ActionKind::Run(run)), None) =
            (&action.kind, owner, self.discard(index, action))
        else {
            return self.stakes_of(index).iter().all(|stake| self.is_in(stake, &NOT_AT_STAKE));
        };
        // Git refuses to overwrite changed and untracked files, but not ignored ones.
        match (run.command.get(1).map_or("", String::as_str), run.operands.as_slice(), place) {
            ("switch" | "checkout", [], _) => true,
            ("switch" | "checkout", [target], Some(folder)) if let Some(target) = target.known() => {
                let kind = DiscardKind::ToRevision(target.into());
                let files = DiscardedFiles { folder: folder.clone(), pathspecs: Vec::new(), kind, written: Vec::new() };
                let stakes = self.finder.of_discard(&Discard::Files(files.into()));
                !stakes.iter().any(|stake| matches!(stake.state, PathState::Ignored | PathState::Unknown))
            }
            (subcommand, ..) => !lists::GIT_REPLACES_IGNORED.has(subcommand),
        }
    }

    /// What is at stake in an action, for a person, if a rule has asked.
    pub fn at_stake(&self, index: usize, action: &Action, basis: &Basis) -> Option<String> {
        let stakes = Rc::clone(self.stakes.by_action.borrow().get(&index)?);
        let project = &self.anchors.workspace.dirs.project;
        let Basis::Rule(rule) = basis else { return describe(&stakes, project) };
        let candidates = self.candidates(&action.kind);
        let deciding = candidates.iter().find(|own| own.rule.origin == rule.origin && !rule.states.is_empty());
        let Some(candidate) = deciding.filter(|_| rule.verdict.stops()) else { return describe(&stakes, project) };
        let mut named = self.matching_stakes(candidate, index, action);
        if rule.states.contains(&PathState::TooLarge) {
            named.sort_by_cached_key(|stake| std::cmp::Reverse(self.anchors.disk.size(&stake.path)));
            named.truncate(1);
        }
        describe(&named, project)
    }
}

/// The most precious kind among them: "3 files with uncommitted changes, such as src/app.ts".
fn describe(stakes: &[Stake], project: &str) -> Option<String> {
    let kinds = [
        (PathState::Changed, "file", " with uncommitted changes"),
        (PathState::Ignored, "ignored file", ""),
        (PathState::Temporary, "temporary file", ""),
        (PathState::Unknown, "", ""),
        (PathState::Created, "file", " that this session created"),
        (PathState::Committed, "committed file", ""),
        (PathState::Disposable, "disposable path", ""),
    ];
    let (state, noun, rest) = kinds.into_iter().find(|(state, ..)| stakes.iter().any(|own| own.state == *state))?;
    let named = stakes.iter().filter(|own| own.state == state && !own.path.is_empty() && !noun.is_empty());
    let files: BTreeSet<_> = named.map(|own| own.path.as_str()).collect();
    let first = files.first()?;
    let first = path::beneath(first, project).filter(|rest| !rest.is_empty()).unwrap_or(first);
    let such_as = if files.len() > 1 { "such as " } else { "" };
    Some(format!("{}{rest}, {such_as}{first}", count(files.len(), noun)))
}
