//! The actions found so far, and the budget that bounds the search for more.

use std::hash::BuildHasher;
use std::ops::Range;

use super::{Frame, Map, limits};
use crate::model::{Access, Action, ActionKind, Added, Effect, PathUse, Span, UnknownKind, Via};

pub struct Recorder {
    pub actions: Vec<Action>,
    /// The index of each action by its hash, since loops and alternative states repeat them.
    seen: Map<u64, usize>,
    /// Each time that a write was recorded: its action, and what it adds if that has been told.
    writes: Vec<(usize, Option<Added>)>,
    pub frame: Frame,
    /// What has been spent, in the units of [`limits::WORK`].
    pub work: usize,
    pub budget: usize,
    /// Commands within commands.
    pub depth: usize,
}

impl Default for Recorder {
    fn default() -> Self {
        let (actions, seen, writes, frame) = Default::default();
        Self { actions, seen, writes, frame, work: 0, budget: limits::WORK, depth: 0 }
    }
}

impl Recorder {
    /// Records an action, and returns its index.
    pub fn record(&mut self, kind: ActionKind, span: Span, via: Via) -> usize {
        let span = self.frame.span.unwrap_or(span);
        let writes = matches!(kind, ActionKind::Path(PathUse { access: Access::Write, .. }));
        let (owner, inside, checked_out) = (self.frame.owner, self.frame.inside.clone(), self.frame.branch.clone());
        let action = Action { span, owner, via, inside, checked_out, ..Action::new(kind) };
        let hash = self.seen.hasher().hash_one(&action);
        let index = match self.seen.get(&hash) {
            Some(&index) if self.actions.get(index) == Some(&action) => index,
            _ => {
                self.work += limits::ACTION_COST;
                self.seen.insert(hash, self.actions.len());
                self.actions.push(action);
                self.actions.len() - 1
            }
        };
        self.writes.extend(writes.then_some((index, None)));
        index
    }

    /// How many writes have been recorded, for [`Self::note_added`].
    pub fn write_count(&self) -> usize {
        self.writes.len()
    }

    /// Tells what some writes add. A redirect opens its file before the command's output is known.
    pub fn note_added(&mut self, writes: Range<usize>, added: &Added) {
        self.writes.get_mut(writes).into_iter().flatten().for_each(|(_, own)| *own = Some(added.clone()));
    }

    /// The actions, each write with what it adds.
    pub fn finish(mut self) -> Vec<Action> {
        for (index, added) in self.writes {
            let (Some(action), added) = (self.actions.get_mut(index), added.unwrap_or_else(Added::unknown)) else {
                continue;
            };
            if action.added.last() != Some(&added) {
                action.added.push(added);
            }
        }
        self.actions
    }

    /// What the current command or tool has been found to do so far.
    pub fn own_actions(&self) -> impl Iterator<Item = &ActionKind> {
        let later = self.frame.owner.and_then(|owner| self.actions.get(owner..)).unwrap_or_default();
        later.iter().filter(|action| action.owner == self.frame.owner).map(|action| &action.kind)
    }

    /// The paths that it accesses in this way.
    pub fn own_paths(&self, access: Access) -> impl Iterator<Item = &PathUse> {
        self.own_actions().filter_map(move |kind| kind.as_path(access))
    }

    /// Keeps the call from being allowed, and restricts nothing. In a script nothing is allowed anyway.
    pub fn block_allow(&mut self, span: Span, why: impl Into<String>) {
        if self.frame.inside.is_none() {
            self.record(ActionKind::Unknown(UnknownKind::Value, why.into()), span, Via::Aside);
        }
    }

    pub fn unreadable(&mut self, span: Span, why: &str) {
        self.record(ActionKind::Unknown(UnknownKind::Syntax, why.into()), span, Via::Aside);
    }

    pub fn limit_reached(&mut self, span: Span, what: &str) {
        self.record(ActionKind::Unknown(UnknownKind::Limit, what.into()), span, Via::Aside);
    }

    pub fn effect(&mut self, effect: Effect, place: Option<String>, span: Span, via: Via) {
        let place = place.filter(|_| !self.frame.remote);
        self.record(ActionKind::Effect { effect, place }, span, via);
    }

    /// An unknown program or delete target. Scripts on disk are full of them, so there it only blocks an allow.
    pub fn unknown_effect(&mut self, effect: Effect, span: Span) {
        if self.frame.lenient {
            self.block_allow(span, format!("it {}", effect.meaning()));
        } else {
            self.effect(effect, None, span, Via::Aside);
        }
    }

    /// `None` is a host that is not known.
    pub fn hosts(&mut self, hosts: Vec<Option<String>>, span: Span, via: &Via) {
        for host in hosts {
            self.record(ActionKind::Host(host), span, via.clone());
        }
    }

    /// Charges for work. False once the budget is spent, which is reported at the end of the call.
    pub fn spend(&mut self, units: usize) -> bool {
        self.work += units;
        self.work <= self.budget
    }

    /// Charges for one more level of nesting. False if that passes a limit.
    pub fn may_nest(&mut self, span: Span) -> bool {
        if self.depth >= limits::DEPTH {
            self.limit_reached(span, "commands are nested too deeply");
        }
        self.spend(limits::COMMAND_COST) && self.depth < limits::DEPTH
    }
}
