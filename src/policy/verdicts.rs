//! A verdict for each action: the strictest rule that matches it, else what names or explains it, else `unmatched`.

use std::cell::OnceCell;
use std::rc::Rc;

use super::anchors::Anchors;
use super::commands::CommandPattern;
use super::paths::Subject;
use super::printed::git_output;
use super::rules::{Candidate, Rules};
use super::{Basis, Finding, Match};
use crate::analysis::{BudgetedDisk, Workspace};
use crate::format::Rule;
use crate::model::{Access, Action, ActionKind, Call, Effect, PathUse, UnknownKind, Verdict, Via};
use crate::programs::Catalog;

pub(super) struct Judge<'a> {
    call: &'a Call,
    pub(super) rules: &'a Rules<'a>,
    pub(super) anchors: Anchors<'a>,
    pub(super) catalog: &'a Catalog,
    /// The indexes of the actions that each action owns.
    pub(super) owned: OnceCell<Vec<Vec<usize>>>,
    /// The text that a regex sees of each action.
    pub(super) spelt: OnceCell<Vec<String>>,
}

type Fits = Vec<(Rc<Rule>, Match)>;

/// A rule that certainly matches a command or tool, and so speaks for what that does.
#[derive(Clone)]
struct Naming {
    rule: Rc<Rule>,
    pattern: Option<Rc<CommandPattern>>,
    /// How many wrappers into `pattern` the command is.
    depth: usize,
}

impl Naming {
    fn pattern(&self) -> Option<&CommandPattern> {
        (0..self.depth).try_fold(self.pattern.as_deref()?, |pattern, _| pattern.inner.as_deref())
    }

    /// It covers a command's own work, and what the flags that it names bring in. Reads come with any flag.
    fn covers(&self, action: &Action) -> bool {
        let reads = matches!(
            &action.kind,
            ActionKind::Path(PathUse { access: Access::Read | Access::List, .. }) | ActionKind::Host(_)
        );
        match &action.via {
            Via::Itself => true,
            Via::Flag(name) => reads || self.pattern().is_some_and(|pattern| pattern.names_flag(name)),
            Via::Aside => false,
        }
    }
}

impl<'a> Judge<'a> {
    pub fn new(
        call: &'a Call,
        rules: &'a Rules<'a>,
        workspace: &'a Workspace,
        catalog: &'a Catalog,
        disk: &'a BudgetedDisk<'a>,
    ) -> Self {
        Self {
            call,
            rules,
            anchors: Anchors { workspace, disk },
            catalog,
            owned: OnceCell::new(),
            spelt: OnceCell::new(),
        }
    }

    pub fn all(self, actions: Vec<Action>) -> Vec<Finding> {
        let mut namings: Vec<Vec<Naming>> = Vec::with_capacity(actions.len());
        let mut judged = Vec::with_capacity(actions.len());
        for (index, action) in actions.iter().enumerate() {
            let candidates = self.rules.candidates(&action.kind, self.catalog, &self.anchors.workspace.dirs.home);
            let above = action.owner.and_then(|owner| namings.get(owner)).map_or(&[][..], Vec::as_slice);
            let (mut fits, mut certain, printed) = self.matches(&candidates, &actions, index, action);
            certain.extend(self.inherited(above, action));
            // An override reaches all that the named command does, but not the commands that it wraps.
            let from_above = above.iter().filter(|_| !matches!(action.kind, ActionKind::Run(_)));
            let lifted: Vec<_> =
                certain.iter().chain(from_above).flat_map(|naming| naming.rule.overrides.clone()).collect();
            fits.retain(|(rule, _)| !lifted.contains(&rule.id));
            certain.retain(|naming| !lifted.contains(&naming.rule.id));
            let printed = printed.into_iter().filter(|(id, _)| fits.iter().any(|(rule, _)| rule.id == *id));
            let mut secrets: Vec<_> = printed.map(|(_, file)| file).collect();
            secrets.sort();
            secrets.dedup();
            judged.push((self.decide(action, fits, &certain, above), secrets));
            namings.push(certain);
        }
        let finding =
            |(action, ((verdict, basis, matched), secrets))| Finding { action, verdict, basis, matched, secrets };
        actions.into_iter().zip(judged).map(finding).map(|finding| self.name_printed_file(finding)).collect()
    }

    /// How each restricting rule fits the action, the rules that match it for certain, and [`Subject::printed`].
    fn matches(
        &self,
        candidates: &[Candidate],
        actions: &[Action],
        index: usize,
        action: &Action,
    ) -> (Fits, Vec<Naming>, Vec<(String, String)>) {
        let subject = if let ActionKind::Path(path) = &action.kind {
            Some(Subject::new(path, self.anchors, actions))
        } else {
            None
        };
        let (mut fits, mut certain) = (Vec::new(), Vec::new());
        for candidate @ Candidate { rule, .. } in candidates {
            let restricts = rule.verdict.stops();
            if rule.preset && rule.verdict < Verdict::Deny && subject.as_ref().is_some_and(|path| path.settled.get()) {
                continue;
            }
            if self.rules.regexes.input(rule, &self.call.input) < if restricts { Match::Possible } else { Match::Yes } {
                continue;
            }
            let naming = |pattern| Naming { rule: Rc::clone(rule), pattern, depth: 0 };
            let wants_certainty = action.inside.is_none() && (!restricts || !rule.preset) || !rule.overrides.is_empty();
            let (fit, sure) = match (&action.kind, &subject) {
                (ActionKind::Run(run), _) => {
                    let fit = if restricts { self.run_fit(candidate, run, actions, index) } else { Match::Yes };
                    if wants_certainty && fit == Match::Yes {
                        certain.extend(self.run_namings(candidate, run, actions, index).into_iter().map(naming));
                    }
                    (fit, false)
                }
                (_, Some(subject)) if let Some(output) = git_output(action) => {
                    (self.git_fit(candidate, candidates, output, subject), false)
                }
                (_, Some(subject)) if restricts => {
                    (subject.widely(candidate), !rule.overrides.is_empty() && subject.narrowly(candidate))
                }
                (_, Some(subject)) => (Match::No, wants_certainty && subject.narrowly(candidate)),
                _ => {
                    let fit = self.name_fit(candidate, action, actions);
                    (fit, fit == Match::Yes && wants_certainty)
                }
            };
            if let Some(subject) = subject.as_ref().filter(|_| fit == Match::Yes && self.rules.is_final(rule)) {
                subject.settled.set(true);
            }
            certain.extend(sure.then(|| naming(None)));
            if restricts && fit > Match::No {
                fits.push((Rc::clone(rule), fit));
            }
        }
        if matches!(action.kind, ActionKind::Effect { effect: Effect::UnknownProgram, .. }) {
            fits.extend(self.rules.command_restrictions().map(|rule| (rule, Match::Possible)));
        }
        (fits, certain, subject.map(|subject| subject.printed.into_inner()).unwrap_or_default())
    }

    /// A rule for `uv run pytest` names the `pytest` that `uv run` starts.
    fn inherited(&self, above: &[Naming], action: &Action) -> Vec<Naming> {
        let ActionKind::Run(run) = &action.kind else { return Vec::new() };
        let deeper = above.iter().map(|naming| Naming { depth: naming.depth + 1, ..naming.clone() });
        deeper
            .filter(|naming| naming.pattern().is_some_and(|inner| self.names(inner, run, naming.rule.exact)))
            .collect()
    }

    fn decide(
        &self,
        action: &Action,
        mut fits: Vec<(Rc<Rule>, Match)>,
        certain: &[Naming],
        above: &[Naming],
    ) -> (Verdict, Basis, Vec<Rc<Rule>>) {
        let is_run = matches!(action.kind, ActionKind::Run(_));
        let covering = above.iter().filter(|naming| !is_run && naming.covers(action));
        if action.inside.is_some() && git_output(action).is_none() {
            fits.retain(|(_, fit)| *fit == Match::Yes);
        }
        let is_allow = |naming: &&Naming| naming.rule.verdict == Verdict::Allow;
        let sure = fits.iter().filter(|(_, fit)| *fit == Match::Yes).map(|(rule, _)| rule);
        let matched = sure.chain(certain.iter().filter(is_allow).map(|naming| &naming.rule)).cloned().collect();
        let unmatched = self.rules.unmatched();
        let unknown =
            matches!(action.kind, ActionKind::Effect { effect: Effect::UnknownProgram | Effect::UnknownDelete, .. });
        let restriction = |(rule, fit): &(Rc<Rule>, Match)| match fit {
            Match::Yes if unknown => {
                (self.rules.settle(rule.verdict, rule.preset).max(unmatched), Basis::Rule(Rc::clone(rule)))
            }
            Match::Yes => (self.rules.settle(rule.verdict, rule.preset), Basis::Rule(Rc::clone(rule))),
            Match::Possible => {
                (self.rules.settle(Verdict::Ask, false).max(unmatched), Basis::Possibly(Rc::clone(rule)))
            }
            Match::BlocksAllow | Match::No => {
                (unmatched, Basis::Unmatched(Some(format!("it may reach a file that `{}` guards", rule.id))))
            }
        };
        // Of two rules with one verdict the user's own is named, the first by id so that their order never shows.
        // The presets list the most telling rule first.
        let rank = |found @ (rule, fit): &&(Rc<Rule>, Match)| {
            let place = if rule.preset { (rule.origin.file.clone(), rule.origin.line) } else { (rule.id.clone(), 0) };
            (restriction(found).0, *fit, !rule.preset, std::cmp::Reverse(place))
        };
        let by_rule =
            |naming: &Naming| (self.rules.settle(naming.rule.verdict, false), Basis::Rule(Rc::clone(&naming.rule)));
        let (verdict, basis) = match (&action.kind, fits.iter().max_by_key(rank)) {
            (ActionKind::Tool { name, .. }, _) if let Some(agent) = self.rules.boundary(name) => {
                (Verdict::Deny, Basis::Boundary(agent.into()))
            }
            (_, Some(strictest)) => restriction(strictest),
            (ActionKind::Unknown(UnknownKind::Syntax | UnknownKind::Limit, _), None) => {
                (self.rules.settle(Verdict::Ask, true).max(unmatched), Basis::Unreadable)
            }
            (_, None) if unknown => (unmatched, Basis::Unmatched(None)),
            (_, None) if action.inside.is_some() => (Verdict::Allow, Basis::Harmless),
            (ActionKind::Unknown(..), None) if action.via == Via::Aside => (unmatched, Basis::Unmatched(None)),
            (ActionKind::Path(PathUse { resolved: None, .. }) | ActionKind::Host(None), None) => {
                (unmatched, Basis::Unmatched(Some("it is not known until the call runs".into())))
            }
            (kind, None) => match (certain.iter().find(is_allow).or(covering.clone().find(is_allow)), kind) {
                (Some(naming), _) => by_rule(naming),
                (None, ActionKind::Tool { understood: true, .. }) => (Verdict::Allow, Basis::Harmless),
                (None, ActionKind::Run(run)) if run.unexplained.is_none() && run.disguise.is_none() => {
                    (Verdict::Allow, Basis::Harmless)
                }
                // A user's `ask` for a command answers for what the command does, in place of `unmatched`.
                (None, _)
                    if let Some(naming) = covering
                        .chain(certain.iter().filter(|naming| naming.depth > 0))
                        .max_by_key(|naming| naming.rule.verdict) =>
                {
                    by_rule(naming)
                }
                (None, ActionKind::Run(run)) => {
                    (unmatched, Basis::Unmatched(run.disguise.clone().or_else(|| run.unexplained.clone())))
                }
                (None, _) => (unmatched, Basis::Unmatched(None)),
            },
        };
        (verdict, basis, matched)
    }
}
