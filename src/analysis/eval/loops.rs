//! Loops: followed item by item where the items are known, and otherwise until the state settles.

use crate::analysis::state::{ARGUMENTS, Flow, State, States};
use crate::analysis::{Analyser, limits};
use crate::model::{Hole, Span, Text};
use crate::programs::Arg;
use crate::shell::tree::{List, Word};

impl Analyser<'_> {
    pub(super) fn while_loop(&mut self, until: bool, condition: &List, body: &List, state: State) -> Flow {
        self.endless(state, |this, states, left| {
            let (mut tested, jumped) = this.turn(|this| this.condition(condition, states));
            if until {
                std::mem::swap(&mut tested.ok, &mut tested.failed);
            }
            left.absorb(tested.failed);
            let mut flow = this.list(body, tested.ok);
            flow.ok.absorb(jumped);
            flow.output.push(&tested.output);
            flow
        })
    }

    pub(super) fn counting_loop(&mut self, header: &Word, body: &List, mut state: State) -> Flow {
        self.arithmetic_word(&mut state, header);
        self.endless(state, |this, states, left| {
            let states = states.map(|state| this.arithmetic_word(state, header));
            left.absorb(states.clone());
            this.list(body, states)
        })
    }

    pub(super) fn for_loop(
        &mut self,
        span: Span,
        select: bool,
        name: &str,
        words: Option<&[Word]>,
        body: &List,
        mut state: State,
    ) -> Flow {
        let jumps = self.jumps.count;
        let items = match words {
            Some(words) => self.words(&mut state, words),
            None => self.elements(&state, ARGUMENTS, span),
        };
        let expanded = self.jumps.count == jumps;
        let anything = Arg::unknown(span);
        if select || items.is_empty() {
            return self.each(name, &anything, body, state.into());
        }
        let (mut left, mut rest_is_covered) = (States::default(), false);
        let flow = self.sequence(&items, state.into(), |this, item, states| {
            if rest_is_covered {
                return Flow::quiet(states);
            }
            rest_is_covered = this.is_coarse() && (items.len() > limits::SHORT_LOOP || this.jumps.loops > 0);
            if rest_is_covered || item.is_many() {
                return this.each(name, if rest_is_covered { &anything } else { item }, body, states);
            }
            let states = states.map(|state| this.set(state, name, item.text.clone(), span));
            let (mut flow, jumped) = this.turn(|this| this.list(body, states));
            left.absorb(jumped.clone());
            flow.ok.absorb(jumped);
            flow
        });
        let (output, ends) = flow.split();
        left.absorb(ends);
        Flow::either(left, if expanded { output } else { self.unless_it_fails(output) })
    }

    /// Any number of turns, each with `name` set to something like `item`.
    fn each(&mut self, name: &str, item: &Arg, body: &List, states: States) -> Flow {
        let inherited = item.text.holes().find(|hole| matches!(hole, Hole::Inherited(_)));
        let value = if item.splits { inherited.cloned().unwrap_or(Hole::Any).into() } else { item.text.clone() };
        self.repeat(states, |this, states, left| {
            left.absorb(states.clone());
            let states = states.map(|state| this.set(state, name, value.clone(), item.span));
            this.list(body, states)
        })
    }

    /// A loop that may never end, and so may fill the machine with the jobs that it leaves running.
    fn endless(&mut self, state: State, turn: impl FnMut(&mut Self, States, &mut States) -> Flow) -> Flow {
        let outer = self.last_job.take();
        let flow = self.repeat(state.into(), turn);
        if let Some(job) = std::mem::replace(&mut self.last_job, outer) {
            self.doubt(job, "this loop may start background jobs without end");
        }
        flow
    }

    /// Takes turns until another would start in no new state. `turn` adds the states in which the loop ends.
    fn repeat(&mut self, mut states: States, mut turn: impl FnMut(&mut Self, States, &mut States) -> Flow) -> Flow {
        let mut left = States::default();
        let mut output = Text::default();
        for round in 0.. {
            let changes = self.files.changes();
            let (flow, jumped) = self.turn(|this| turn(this, states.clone(), &mut left));
            let (printed, mut next) = flow.split();
            super::append(&mut output, &printed, false);
            left.absorb(jumped.clone());
            next.absorb(jumped);
            if self.skips_repeats() {
                left.absorb(next);
                left.merge_by_folder();
                break;
            }
            // The second turn keeps its states apart, so that `x=a; while c; do cat $x; x=b; done` is seen exactly.
            if round > 0 && !states.covers(&next) {
                let mut all = states.clone();
                all.absorb(next);
                next = all.merged().map(States::from).unwrap_or_default();
            }
            let settled = states.covers(&next);
            if (settled && changes == self.files.changes()) || !self.spend(limits::COMMAND_COST) {
                break;
            }
            if !settled {
                states = next;
            }
        }
        Flow::either(left, output)
    }
}
