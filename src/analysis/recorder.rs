//! The actions found so far, and the budget that bounds the search for more.

use std::hash::BuildHasher;

use super::{Frame, Map, limits};
use crate::model::{Action, ActionKind, Effect, Span, UnknownKind, Via};

pub struct Recorder {
    pub actions: Vec<Action>,
    /// The index of each action by its hash, since loops and alternative states repeat them.
    seen: Map<u64, usize>,
    pub frame: Frame,
    /// What has been spent, in the units of [`limits::WORK`].
    pub work: usize,
    pub budget: usize,
    /// Commands within commands.
    pub depth: usize,
}

impl Default for Recorder {
    fn default() -> Self {
        let (actions, seen, frame) = Default::default();
        Self { actions, seen, frame, work: 0, budget: limits::WORK, depth: 0 }
    }
}

impl Recorder {
    /// Records an action, and returns its index.
    pub fn record(&mut self, kind: ActionKind, span: Span, via: Via) -> usize {
        let span = self.frame.span.unwrap_or(span);
        let action = Action { kind, span, owner: self.frame.owner, via, inside: self.frame.inside.clone() };
        let hash = self.seen.hasher().hash_one(&action);
        match self.seen.get(&hash) {
            Some(&index) if self.actions.get(index) == Some(&action) => index,
            _ => {
                self.work += limits::ACTION_COST;
                self.seen.insert(hash, self.actions.len());
                self.actions.push(action);
                self.actions.len() - 1
            }
        }
    }

    /// Keeps the call from being allowed, and restricts nothing. In a script nothing is allowed anyway.
    pub fn block_allow(&mut self, span: Span, why: impl Into<String>) {
        if self.frame.inside.is_none() {
            self.record(ActionKind::Unknown(UnknownKind::Value, why.into()), span, Via::Aside);
        }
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
