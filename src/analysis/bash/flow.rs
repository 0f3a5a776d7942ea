//! Sets of possible states, and the ways in which a command can end.

use std::rc::Rc;

use super::state::State;
use crate::analysis::limits;
use crate::model::Text;

/// The states that the shell may be in at one point. Empty where that point is never reached.
#[derive(Clone, Debug, Default)]
pub struct States(Vec<State>);

impl States {
    pub fn add(&mut self, state: State) {
        // Either all of the states are ruled out or none is.
        match self.0.first().map(|first| (first.ruled_out, state.ruled_out)) {
            Some((false, true)) => return,
            Some((true, false)) => self.0.clear(),
            _ if let Some(known) = self.0.iter_mut().find(|known| **known == state) => {
                known.process.switch_failed.0 |= state.process.switch_failed.0;
                return known.process.missing.merge(&state.missing);
            }
            _ => {}
        }
        self.0.push(state);
        if self.0.len() > limits::STATES {
            // Which folder a command runs in matters most, so states are merged by folder first.
            self.merge_by_folder();
            if self.0.len() > limits::STATES {
                self.0 = std::mem::take(self).merged().into_iter().collect();
            }
        }
    }

    pub fn merge_by_folder(&mut self) {
        if self.0.len() < 2 {
            return;
        }
        for state in std::mem::take(&mut self.0) {
            match self.0.iter_mut().find(|known| known.cwd == state.cwd) {
                Some(known) => known.merge(&state),
                None => self.0.push(state),
            }
        }
    }

    pub fn folders(&self) -> Vec<Option<Rc<str>>> {
        self.0.iter().map(|state| state.cwd.clone()).collect()
    }

    pub fn any_after_failed_cd(&self) -> bool {
        self.0.iter().any(|state| state.after_failed_cd)
    }

    pub fn absorb(&mut self, other: Self) {
        other.into_iter().for_each(|state| self.add(state));
    }

    pub fn merged(self) -> Option<State> {
        self.0.into_iter().reduce(|mut all, state| {
            all.merge(&state);
            all
        })
    }

    pub fn map(self, mut change: impl FnMut(&mut State)) -> Self {
        let mut changed = Self::default();
        for mut state in self {
            change(&mut state);
            changed.add(state);
        }
        changed
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Roughly what it costs to keep them apart.
    pub fn weight(&self) -> usize {
        self.0.iter().skip(1).map(State::weight).sum()
    }

    pub fn covers(&self, other: &Self) -> bool {
        other.0.iter().all(|state| self.0.contains(state))
    }
}

impl From<State> for States {
    fn from(state: State) -> Self {
        Self(vec![state])
    }
}

impl IntoIterator for States {
    type Item = State;
    type IntoIter = std::vec::IntoIter<State>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

/// How a command can end, and what it prints.
#[derive(Debug, Default)]
pub struct Flow {
    pub ok: States,
    pub failed: States,
    pub output: Text,
}

impl Flow {
    /// It may succeed or fail, and changes nothing.
    pub fn either(states: impl Into<States>, output: Text) -> Self {
        let states = states.into();
        Self { ok: states.clone(), failed: states, output }
    }

    /// It succeeds and prints nothing.
    pub fn quiet(states: impl Into<States>) -> Self {
        Self { ok: states.into(), ..Self::default() }
    }

    pub fn states(self) -> States {
        let mut all = self.ok;
        all.absorb(self.failed);
        all
    }

    pub fn split(mut self) -> (Text, States) {
        (std::mem::take(&mut self.output), self.states())
    }

    /// One of several alternatives happens.
    pub fn any_of(flows: impl IntoIterator<Item = Self>) -> Self {
        let merged = flows.into_iter().reduce(|mut all, flow| {
            all.ok.absorb(flow.ok);
            all.failed.absorb(flow.failed);
            if all.output != flow.output {
                all.output = Text::any();
            }
            all
        });
        merged.unwrap_or_default()
    }

    pub fn map(self, mut change: impl FnMut(&mut State)) -> Self {
        Self { ok: self.ok.map(&mut change), failed: self.failed.map(change), output: self.output }
    }
}
