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
mod secrets;
mod simple;
mod variables;

pub use builtins::run_builtin_or_program;
pub use coarse::Coarse;
pub use code::{eval_call, eval_in_child_shell, record_syntax_error};
pub use jumps::Jumps;
pub use variables::{expand_array, export_variable, set_variable};

use std::rc::Rc;

use super::Bash;
use super::expand::{eval_arithmetic_word, expand_string};
use super::flow::{Flow, States};
use super::state::State;
use crate::analysis::{Frame, Input, Scope, limits};
use crate::model::Text;
use crate::shell::tree::{Arm, Command, Connector, Form, Item, List, Pipeline, Word};
use builtins::eval_conditional;
use conditions::tested_variables;
use redirects::with_redirects;
use simple::{define_function, eval_simple};

impl Bash<'_, '_> {
    pub fn eval_list(&mut self, list: &[Item], states: States) -> Flow {
        self.eval_sequence(list, states, Self::eval_item)
    }

    /// Takes each step in the states in which the one before it ended.
    fn eval_sequence<T>(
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

    fn eval_item(&mut self, item: &Item, mut states: States) -> Flow {
        if !item.background {
            return self.eval_and_or(item, states, |_| {});
        }
        self.cx.pending.background = true;
        self.progress.last_job = item.first.commands.first().map(|command| command.span).or(self.progress.last_job);
        let forks = |frame: &mut Frame| (frame.forked, frame.concurrent) = (true, true);
        let mut before_last = States::default();
        let keep = |flow: &Flow| [&flow.ok, &flow.failed].into_iter().for_each(|ends| before_last.absorb(ends.clone()));
        self.with_frame(forks, |bash| bash.subshell(|bash| bash.eval_and_or(item, states.clone(), keep)));
        states = states.map(|state| state.has_job = true);
        // Of `cd web && serve &`, zsh puts only `serve` in the background.
        if self.frame().zsh {
            states.absorb(before_last);
        }
        Flow { output: Text::any(), ..Flow::quiet(states) }
    }

    /// `before_last` is shown how the pipelines before the last one end, if there are any.
    fn eval_and_or(&mut self, item: &Item, states: States, mut before_last: impl FnMut(&Flow)) -> Flow {
        let (jumps, early_exits) = (self.jumps.count, self.jumps.early_exits);
        let mut flow = self.eval_and_or_part(&item.first, states, !item.rest.is_empty());
        for (index, (connector, pipeline)) in item.rest.iter().enumerate() {
            let tested = index + 1 < item.rest.len();
            if !tested {
                before_last(&flow);
            }
            if let [only] = pipeline.commands.as_slice()
                && self.frame().zsh
                && self.jumps.early_exits != early_exits
                && !matches!(&only.form, Form::Simple { words, .. } if !words.is_empty())
                && !matches!(only.form, Form::Group(_) | Form::Subshell(_))
            {
                self.block_allow(only.span, "zsh may still run this after `return`, `break` or `continue`");
            }
            let (taken, skipped) = match connector {
                Connector::And => (std::mem::take(&mut flow.ok), &flow.failed),
                Connector::Or => (std::mem::take(&mut flow.failed), &flow.ok),
            };
            let (reached, certain) = (!taken.is_empty(), skipped.is_empty() && self.jumps.count == jumps);
            // Code that cannot be reached is judged all the same.
            let states = if reached { taken } else { skipped.clone() };
            let next =
                self.with_frame(|frame| frame.forked = false, |bash| bash.eval_and_or_part(pipeline, states, tested));
            if reached {
                // In `mkdir t && cd t`, a failed `mkdir` is as unlikely as a failed `cd`.
                if next.failed.any_after_failed_cd() {
                    flow.failed = flow.failed.map(|state| state.after_failed_cd |= state.just_made.take().is_some());
                }
                flow.ok.absorb(next.ok);
                flow.failed.absorb(next.failed);
                append(&mut flow.output, &next.output, certain);
            }
        }
        flow
    }

    /// One pipeline of a list, with `set -e` applied.
    fn eval_and_or_part(&mut self, pipeline: &Pipeline, states: States, tested: bool) -> Flow {
        if states.is_empty() {
            let last = self.jumps.last.clone();
            self.subshell(|bash| bash.eval_pipeline(pipeline, last.into()));
            return Flow::default();
        }
        let tested = tested || pipeline.negated || self.frame().tested;
        let outer = std::mem::replace(&mut self.cx.recorder.frame.tested, tested);
        let first = self.cx.recorder.actions.len();
        // zsh may time it in a subshell.
        let unchanged = (pipeline.timed && self.frame().zsh).then(|| states.clone());
        let mut flow = self.eval_pipeline(pipeline, states);
        if let Some(states) = unchanged {
            flow.ok.absorb(states.clone());
            flow.failed.absorb(states);
        }
        secrets::mask_name_listing(self, &pipeline.commands, first);
        self.cx.recorder.frame.tested = outer;
        if pipeline.negated {
            std::mem::swap(&mut flow.ok, &mut flow.failed);
        }
        // `set -e` has already been applied inside a compound command.
        let plain = pipeline.commands.iter().all(|command| matches!(command.form, Form::Simple { .. }));
        flow.failed = self.jumps.after_failure(flow.failed, plain && !tested);
        flow
    }

    fn eval_pipeline(&mut self, pipeline: &Pipeline, states: States) -> Flow {
        let concurrent = |frame: &mut Frame| (frame.forked, frame.concurrent) = (true, true);
        match pipeline.commands.split_last() {
            None => Flow::quiet(states),
            Some((only, [])) => self.eval_command(only, states),
            Some((last, before)) => {
                let had_racing_diff = self.cx.pending.has_racing_diff;
                let piped = |state| self.with_frame(concurrent, |bash| bash.eval_piped(before, last, state));
                let flow = Flow::any_of(states.into_iter().map(piped));
                // The next command waits for the whole pipeline.
                self.cx.pending.has_racing_diff &=
                    had_racing_diff || self.cx.recorder.frame.concurrent || self.cx.pending.background;
                flow
            }
        }
    }

    fn eval_piped(&mut self, before: &[Command], last: &Command, state: State) -> Flow {
        for command in before {
            let earlier = self.cx.streams.printed_files.len();
            let output = self.subshell(|bash| bash.eval_command(command, state.clone().into()));
            self.cx.recorder.frame.set_stdin(Input::Text(Rc::new(output)));
            self.cx.recorder.frame.piped = (self.cx.streams.printed_files.len() > earlier)
                .then(|| self.cx.streams.printed_files.drain(earlier..).collect());
        }
        if !self.frame().zsh {
            return Flow::either(state.clone(), self.subshell(|bash| bash.eval_command(last, state.into())));
        }
        // zsh runs the last command in the shell itself, and bash does not.
        let (output, mut after) = self.eval_command(last, state.clone().into()).split();
        after.add(state);
        Flow::either(after, output)
    }

    pub fn eval_command(&mut self, command: &Command, mut states: States) -> Flow {
        self.spend(states.weight());
        if self.is_coarse() {
            states.merge_by_folder();
        }
        Flow::any_of(states.into_iter().map(|state| {
            if !self.cx.recorder.may_nest(command.span) {
                return Flow::either(state, Text::any());
            }
            let outer = state.ruled_out.then(|| (self.frame().lenient, self.frame().inside.clone()));
            if state.ruled_out {
                conditions::enter_ruled_out(&mut self.cx.recorder.frame, command);
            }
            let flow = self.nested(|bash| match &command.form {
                Form::Simple { assignments, words } => eval_simple(bash, command, assignments, words, state),
                _ => with_redirects(bash, command, state, |bash, state| bash.eval_compound(command, state)),
            });
            if let Some(outer) = outer {
                (self.cx.recorder.frame.lenient, self.cx.recorder.frame.inside) = outer;
            }
            flow
        }))
    }

    fn eval_compound(&mut self, command: &Command, mut state: State) -> Flow {
        self.cx.recorder.frame.stdin_shared = true;
        state.just_made = None;
        self.cx.recorder.frame.forked &= matches!(command.form, Form::Subshell(_) | Form::Group(_));
        match &command.form {
            Form::Simple { assignments, words } => eval_simple(self, command, assignments, words, state),
            Form::Subshell(list) => {
                let output = self.subshell(|bash| bash.eval_list(list, state.clone().into()));
                Flow::either(state, output)
            }
            Form::Group(list) => self.eval_list(list, state.into()),
            Form::If { branches, otherwise } => self.eval_if(branches, otherwise.as_ref(), state),
            Form::While { until, condition, body } => self.while_loop(*until, condition, body, state),
            Form::For { select, name, words, body } => {
                self.for_loop(command.span, *select, name, words.as_deref(), body, state)
            }
            Form::ArithmeticFor { header, body } => self.counting_loop(header, body, state),
            Form::Case { subject, arms } => self.eval_case(subject, arms, state),
            Form::Arithmetic(word) => {
                eval_arithmetic_word(self, &mut state, word);
                Flow::either(state, Text::default())
            }
            Form::Test(words) => eval_conditional(self, state, words, command.span),
            Form::Function { name, body } => {
                define_function(self, &mut state, name, body);
                Flow::quiet(state)
            }
            Form::Coproc { name, body } => {
                self.block_allow(command.span, "it starts a coprocess");
                set_variable(self, &mut state, name.as_deref().unwrap_or("COPROC"), Text::any(), command.span);
                let piped = |frame: &mut Frame| frame.set_stdin(Input::unknown());
                self.with_frame(piped, |bash| bash.subshell(|bash| bash.eval_command(body, state.clone().into())));
                Flow::quiet(state)
            }
        }
    }

    /// A list whose failure is a choice and not an error.
    fn eval_condition(&mut self, list: &List, states: States) -> Flow {
        let flow = self.with_frame(|frame| frame.tested = true, |bash| bash.eval_list(list, states));
        if !flow.ok.is_empty() && !flow.failed.is_empty() {
            return flow;
        }
        // Even `if x=1` has both of its branches followed.
        let (output, states) = flow.split();
        Flow::either(states, output)
    }

    fn eval_if(&mut self, branches: &[(List, List)], otherwise: Option<&List>, state: State) -> Flow {
        let mut untaken = States::from(state);
        let mut flows = Vec::new();
        let (mut printed, jumps) = (false, self.jumps.count);
        for (condition, body) in branches {
            let tested = self.eval_condition(condition, untaken);
            printed |= !tested.output.is("");
            untaken = tested.failed;
            flows.push(self.eval_list(body, tested.ok));
        }
        flows.push(match otherwise {
            Some(list) => self.eval_list(list, untaken),
            None => Flow::quiet(untaken),
        });
        let flow = Flow::any_of(flows);
        printed |= self.jumps.count != jumps && !flow.output.is("");
        if printed { Flow { output: Text::any(), ..flow } } else { flow }
    }

    fn eval_case(&mut self, subject: &Word, arms: &[Arm], mut state: State) -> Flow {
        let value = expand_string(self, &mut state, subject);
        secrets::record_compared_secret(self, &value, subject.span);
        let names = tested_variables(self, &state, std::slice::from_ref(subject));
        let value = value.known().filter(|_| names.is_some() && !arms.iter().any(|arm| arm.falls_through));
        let names = names.unwrap_or_default();
        let mut flows = Vec::new();
        let mut fallen = States::default();
        for arm in arms {
            let mut entering = fallen.clone();
            for pattern in &arm.patterns {
                let before = state.clone();
                let text = expand_string(self, &mut state, pattern);
                secrets::record_compared_secret(self, &text, pattern.span);
                let matches = value.and_then(|value| conditions::case_matches(pattern, value));
                let mut matched = state.clone();
                state.merge(&before);
                if let Some(matches) = matches {
                    conditions::rule_out(if matches { &mut state } else { &mut matched }, &names);
                }
                entering.add(matched);
            }
            let flow = self.eval_list(&arm.body, entering);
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
pub fn append(output: &mut Text, more: &Text, certain: bool) {
    let unknown = Text::any();
    let more = if certain || more.is("") { more } else { &unknown };
    if output.pieces().len() > limits::OUTPUT_PIECES || output.size() > limits::VALUE_BYTES {
        *output = Text::any();
    } else if *more != unknown || output.pieces().last() != unknown.pieces().last() {
        output.push(more);
    }
}
