//! The shell's control flow, followed over sets of possible states.

mod builtins;
mod coarse;
mod code;
mod conditions;
mod declare;
mod folders;
mod input;
mod jumps;
mod loops;
mod redirects;
mod simple;
mod variables;

pub(super) use coarse::Coarse;
pub(super) use code::Script;
pub(super) use jumps::Jumps;
pub(super) use simple::Line;

use std::rc::Rc;

use super::frame::Input;
use super::state::{Flow, State, States};
use super::{Analyser, Frame, limits};
use crate::model::Text;
use crate::shell::tree::{Arm, Command, Connector, Form, Item, List, Pipeline, Word};

impl Analyser<'_> {
    pub(super) fn list(&mut self, list: &[Item], states: States) -> Flow {
        self.sequence(list, states, Self::item)
    }

    /// Takes each step in the states in which the one before it ended.
    fn sequence<T>(
        &mut self,
        steps: impl IntoIterator<Item = T>,
        states: States,
        mut take: impl FnMut(&mut Self, T, States) -> Flow,
    ) -> Flow {
        let (mut flow, jumps) = (Flow::quiet(states), self.jumps.count);
        for step in steps {
            let (mut output, states) = flow.split();
            if !self.spend(0) {
                return Flow::either(states, Text::any());
            }
            let certain = self.jumps.count == jumps;
            flow = take(self, step, states);
            append(&mut output, &flow.output, certain);
            flow.output = output;
        }
        flow
    }

    fn item(&mut self, item: &Item, mut states: States) -> Flow {
        if !item.background {
            return self.and_or(item, states, |_| {});
        }
        self.files.background = true;
        self.last_job = item.first.commands.first().map(|command| command.span).or(self.last_job);
        let forks = |frame: &mut Frame| (frame.forked, frame.concurrent) = (true, true);
        let mut before_last = States::default();
        let keep = |flow: &Flow| [&flow.ok, &flow.failed].into_iter().for_each(|ends| before_last.absorb(ends.clone()));
        self.framed(forks, |this| this.subshell(|this| this.and_or(item, states.clone(), keep)));
        // Of `cd web && serve &`, zsh puts only `serve` in the background.
        if self.frame.zsh {
            states.absorb(before_last);
        }
        Flow { output: Text::any(), ..Flow::quiet(states) }
    }

    /// `before_last` is shown how the pipelines before the last one end, if there are any.
    fn and_or(&mut self, item: &Item, states: States, mut before_last: impl FnMut(&Flow)) -> Flow {
        let (jumps, leaps) = (self.jumps.count, self.jumps.leaps);
        let mut flow = self.link(&item.first, states, !item.rest.is_empty());
        for (index, (connector, pipeline)) in item.rest.iter().enumerate() {
            let tested = index + 1 < item.rest.len();
            if !tested {
                before_last(&flow);
            }
            if let [only] = pipeline.commands.as_slice()
                && self.frame.zsh
                && self.jumps.leaps != leaps
                && !matches!(&only.form, Form::Simple { words, .. } if !words.is_empty())
                && !matches!(only.form, Form::Group(_) | Form::Subshell(_))
            {
                self.doubt(only.span, "zsh may still do this after the jump before it");
            }
            let (taken, skipped) = match connector {
                Connector::And => (std::mem::take(&mut flow.ok), &flow.failed),
                Connector::Or => (std::mem::take(&mut flow.failed), &flow.ok),
            };
            let (reached, certain) = (!taken.is_empty(), skipped.is_empty() && self.jumps.count == jumps);
            // Code that cannot be reached is judged all the same.
            let states = if reached { taken } else { skipped.clone() };
            let next = self.framed(|frame| frame.forked = false, |this| this.link(pipeline, states, tested));
            if reached {
                // In `mkdir t && cd t`, a failed `mkdir` is as unlikely as a failed `cd`.
                if next.failed.has_strayed() {
                    flow.failed = flow.failed.map(|state| state.strayed |= state.just_made.take().is_some());
                }
                flow.ok.absorb(next.ok);
                flow.failed.absorb(next.failed);
                append(&mut flow.output, &next.output, certain);
            }
        }
        flow
    }

    /// One pipeline of a list, with `set -e` applied.
    fn link(&mut self, pipeline: &Pipeline, states: States, tested: bool) -> Flow {
        if states.is_empty() {
            let last = self.jumps.last.clone();
            self.subshell(|this| this.pipeline(pipeline, last.into()));
            return Flow::default();
        }
        let tested = tested || pipeline.negated || self.frame.tested;
        let outer = std::mem::replace(&mut self.frame.tested, tested);
        let mut flow = self.pipeline(pipeline, states);
        self.frame.tested = outer;
        if pipeline.negated {
            std::mem::swap(&mut flow.ok, &mut flow.failed);
        }
        // A compound command's own commands have had their turn at this.
        let plain = pipeline.commands.iter().all(|command| matches!(command.form, Form::Simple { .. }));
        flow.failed = self.jumps.after_failure(flow.failed, plain && !tested);
        flow
    }

    fn pipeline(&mut self, pipeline: &Pipeline, states: States) -> Flow {
        let concurrent = |frame: &mut Frame| (frame.forked, frame.concurrent) = (true, true);
        match pipeline.commands.split_last() {
            None => Flow::quiet(states),
            Some((only, [])) => self.command(only, states),
            Some((last, before)) => Flow::any_of(
                states.into_iter().map(|state| self.framed(concurrent, |this| this.piped(before, last, state))),
            ),
        }
    }

    fn piped(&mut self, before: &[Command], last: &Command, state: State) -> Flow {
        for command in before {
            let earlier = self.printed_files.len();
            let output = self.subshell(|this| this.command(command, state.clone().into()));
            self.frame.feed(Input::Text(Rc::new(output)));
            self.frame.piped =
                (self.printed_files.len() > earlier).then(|| self.printed_files.drain(earlier..).collect());
        }
        if !self.frame.zsh {
            return Flow::either(state.clone(), self.subshell(|this| this.command(last, state.into())));
        }
        // zsh runs the last command in the shell itself, and bash does not.
        let (output, mut after) = self.command(last, state.clone().into()).split();
        after.add(state);
        Flow::either(after, output)
    }

    pub(super) fn command(&mut self, command: &Command, mut states: States) -> Flow {
        self.spend(states.weight());
        if self.is_coarse() {
            states.merge_by_folder();
        }
        Flow::any_of(states.into_iter().map(|state| {
            if !self.may_nest(command.span) {
                return Flow::either(state, Text::any());
            }
            let outer = state.ruled_out.then(|| (self.frame.lenient, self.frame.inside.clone()));
            if state.ruled_out {
                conditions::enter_ruled_out(&mut self.frame, command);
            }
            let flow = self.nested(|this| match &command.form {
                Form::Simple { assignments, words } => this.simple(command, assignments, words, state),
                _ => this.redirected(command, state, |this, state| this.compound(command, state)),
            });
            if let Some(outer) = outer {
                (self.frame.lenient, self.frame.inside) = outer;
            }
            flow
        }))
    }

    fn compound(&mut self, command: &Command, mut state: State) -> Flow {
        self.frame.stdin_shared = true;
        state.just_made = None;
        self.frame.forked &= matches!(command.form, Form::Subshell(_) | Form::Group(_));
        match &command.form {
            Form::Simple { assignments, words } => self.simple(command, assignments, words, state),
            Form::Subshell(list) => {
                let output = self.subshell(|this| this.list(list, state.clone().into()));
                Flow::either(state, output)
            }
            Form::Group(list) => self.list(list, state.into()),
            Form::If { branches, otherwise } => self.branches(branches, otherwise.as_ref(), state),
            Form::While { until, condition, body } => self.while_loop(*until, condition, body, state),
            Form::For { select, name, words, body } => {
                self.for_loop(command.span, *select, name, words.as_deref(), body, state)
            }
            Form::ArithmeticFor { header, body } => self.counting_loop(header, body, state),
            Form::Case { subject, arms } => self.arms(subject, arms, state),
            Form::Arithmetic(word) => {
                self.arithmetic_word(&mut state, word);
                Flow::either(state, Text::default())
            }
            Form::Test(words) => self.conditional(state, words, command.span),
            Form::Function { name, body } => {
                self.define(&mut state, name, body);
                Flow::quiet(state)
            }
            Form::Coproc { name, body } => {
                self.doubt(command.span, "it starts a coprocess");
                self.set(&mut state, name.as_deref().unwrap_or("COPROC"), Text::any(), command.span);
                let piped = |frame: &mut Frame| frame.feed(Input::unknown());
                self.framed(piped, |this| this.subshell(|this| this.command(body, state.clone().into())));
                Flow::quiet(state)
            }
        }
    }

    /// A list whose failure is a choice and not an error.
    fn condition(&mut self, list: &List, states: States) -> Flow {
        let flow = self.framed(|frame| frame.tested = true, |this| this.list(list, states));
        if !flow.ok.is_empty() && !flow.failed.is_empty() {
            return flow;
        }
        // Even `if x=1` has both of its branches followed.
        let (output, states) = flow.split();
        Flow::either(states, output)
    }

    fn branches(&mut self, branches: &[(List, List)], otherwise: Option<&List>, state: State) -> Flow {
        let mut untaken = States::from(state);
        let mut flows = Vec::new();
        let (mut printed, jumps) = (false, self.jumps.count);
        for (condition, body) in branches {
            let tested = self.condition(condition, untaken);
            printed |= !tested.output.is("");
            untaken = tested.failed;
            flows.push(self.list(body, tested.ok));
        }
        flows.push(match otherwise {
            Some(list) => self.list(list, untaken),
            None => Flow::quiet(untaken),
        });
        let flow = Flow::any_of(flows);
        printed |= self.jumps.count != jumps && !flow.output.is("");
        if printed { Flow { output: Text::any(), ..flow } } else { flow }
    }

    fn arms(&mut self, subject: &Word, arms: &[Arm], mut state: State) -> Flow {
        let value = self.string(&mut state, subject);
        let names = self.tested(&state, std::slice::from_ref(subject));
        let value = value.known().filter(|_| names.is_some() && !arms.iter().any(|arm| arm.falls_through));
        let names = names.unwrap_or_default();
        let mut flows = Vec::new();
        let mut fallen = States::default();
        for arm in arms {
            let mut entering = fallen.clone();
            for pattern in &arm.patterns {
                let before = state.clone();
                self.string(&mut state, pattern);
                let matches = value.and_then(|value| conditions::case_matches(pattern, value));
                let mut matched = state.clone();
                state.merge(&before);
                if let Some(matches) = matches {
                    conditions::rule_out(if matches { &mut state } else { &mut matched }, &names);
                }
                entering.add(matched);
            }
            let flow = self.list(&arm.body, entering);
            if arm.falls_through {
                fallen.absorb(flow.ok.clone());
                fallen.absorb(flow.failed.clone());
            }
            flows.push(flow);
        }
        flows.push(Flow::quiet(state));
        Flow::any_of(flows)
    }
}

/// Adds the output of a command that is `certain` to run, or of one that may not.
fn append(output: &mut Text, more: &Text, certain: bool) {
    let unknown = Text::any();
    let more = if certain || more.is("") { more } else { &unknown };
    if output.pieces().len() > limits::OUTPUT_PIECES || output.size() > limits::VALUE_BYTES {
        *output = Text::any();
    } else if *more != unknown || output.pieces().last() != unknown.pieces().last() {
        output.push(more);
    }
}
