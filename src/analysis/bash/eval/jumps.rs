//! Leaving the normal flow: `exit`, `return`, `break`, `continue` and failed expansions, and the traps that run after.

use super::code::eval_code;
use crate::analysis::bash::Bash;
use crate::analysis::bash::expand::eval_arithmetic;
use crate::analysis::bash::flow::{Flow, States};
use crate::analysis::bash::state::State;
use crate::analysis::{CommandLine, Scope, uncertain_output};
use crate::model::{Span, Text};
use crate::programs::Arg;

/// The states that left the normal flow in the current shell, by where they go on.
#[derive(Debug, Default)]
pub struct Jumps {
    pub exited: States,
    returned: States,
    /// From `break` and `continue`, for the innermost loop and perhaps those around it.
    looped: States,
    /// From a failed expansion, after which bash drops the rest of the line and reads the next.
    pub aborted: States,
    /// How often the flow may have been left. Once this has grown, later output is not certain.
    pub count: usize,
    /// How often `return`, `break` or `continue` has left the code that is being evaluated.
    pub early_exits: usize,
    pub loops: usize,
    /// How many functions and sourced scripts there are to return from.
    callers: usize,
    /// The state at the latest jump, in which unreachable code is judged.
    pub last: State,
    traps: Vec<(Text, Span)>,
    /// Something else prints to the same output, like the command in `>(...)`.
    pub interleaved_output: bool,
}

impl Jumps {
    pub fn may_exit(&mut self, state: &State) {
        self.count += 1;
        self.exited.add(state.clone());
    }

    /// An expansion may fail, as `$((1 / 0))` does.
    pub fn may_abort(&mut self, state: &State) {
        self.may_exit(state);
        self.aborted.add(state.clone());
    }

    /// Notes the states in which a command has failed, and returns those in which the shell goes on.
    pub fn after_failure(&mut self, failed: States, errexit_applies: bool) -> States {
        let mut going_on = States::default();
        for state in failed {
            // An option that the shell was started with, or a signal, could end it here too.
            if state.errexit || !self.traps.is_empty() {
                self.may_exit(&state);
            }
            if !(state.errexit && errexit_applies) {
                going_on.add(state);
            }
        }
        going_on
    }
}

impl Bash<'_, '_> {
    /// Evaluates `inner` in a copy of the shell, and returns what it prints.
    pub fn subshell(&mut self, inner: impl FnOnce(&mut Self) -> Flow) -> Text {
        let within = Jumps { callers: self.jumps.callers, ..Jumps::default() };
        let outer = std::mem::replace(&mut self.jumps, within);
        let (mut output, ends) = inner(self).split();
        if self.jumps.interleaved_output || !self.jumps.traps.is_empty() {
            output = uncertain_output(self.cx, output);
        }
        self.eval_traps(ends);
        self.jumps = outer;
        output
    }

    /// Evaluates `inner`, and returns too the states in which it made one kind of jump.
    pub fn catching(
        &mut self,
        kind: fn(&mut Jumps) -> &mut States,
        inner: impl FnOnce(&mut Self) -> Flow,
    ) -> (Flow, States) {
        let (outer, early_exits) = (std::mem::take(kind(&mut self.jumps)), self.jumps.early_exits);
        let flow = inner(self);
        self.jumps.early_exits = early_exits;
        let caught = std::mem::replace(kind(&mut self.jumps), outer);
        (flow, caught.map(|state| state.unwind(self.progress.calls.len())))
    }

    /// Evaluates something that `return` can leave.
    pub fn returning(&mut self, inner: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.jumps.callers += 1;
        let (mut flow, returned) = self.catching(|jumps| &mut jumps.returned, inner);
        self.jumps.callers -= 1;
        flow.ok.absorb(returned.clone());
        flow.failed.absorb(returned);
        flow
    }

    /// One iteration of a loop, and the states in which it met `break` or `continue`.
    pub fn iteration(&mut self, body: impl FnOnce(&mut Self) -> Flow) -> (Flow, States) {
        self.jumps.loops += 1;
        let (flow, jumped) = self.catching(|jumps| &mut jumps.looped, body);
        self.jumps.loops -= 1;
        // `break 2` goes on in a loop further out.
        if self.jumps.loops > 0 {
            self.jumps.looped.absorb(jumped.clone());
        }
        (flow, jumped)
    }

    pub fn run_jump(&mut self, name: &str, line: CommandLine, mut state: State) -> Flow {
        line.args().iter().for_each(|arg| eval_arithmetic(self, &mut state, &arg.text, arg.span));
        let jumps = &mut self.jumps;
        jumps.last = state.clone();
        jumps.count += 1;
        jumps.early_exits += usize::from(name != "exit");
        let (lands, certain) = match name {
            "return" if jumps.callers > 0 => (&mut jumps.returned, true),
            "break" | "continue" if jumps.loops > 0 => (&mut jumps.looped, self.progress.calls.is_empty()),
            _ => (&mut jumps.exited, name == "exit"),
        };
        lands.add(state.clone());
        // With too many operands, or one that is no number, it may complain and carry on.
        let plain = |arg: &Arg| !arg.splits && arg.text.fill(|_| "0").bytes().all(|byte| byte.is_ascii_digit());
        if line.args().len() > 1 || !line.args().iter().all(plain) {
            jumps.may_abort(&state);
        } else if certain {
            return Flow::default();
        }
        Flow::either(state, Text::default())
    }

    pub fn run_trap(&mut self, state: &State, args: &[Arg]) {
        let mut operands = args.iter().skip_while(|arg| matches!(arg.known(), Some("--" | "-p" | "-l")));
        let Some(code) = operands.next().filter(|code| !code.text.is("-") && !code.text.is("")) else { return };
        if !operands.all(|signal| matches!(signal.known(), Some("EXIT" | "0"))) || !self.progress.calls.is_empty() {
            self.block_allow(code.span, "a trap may run between any two commands");
            self.subshell(|bash| eval_code(bash, &code.text, code.span, state.clone()));
        }
        let trap = (code.text.clone(), self.frame().span.unwrap_or(code.span));
        if self.spend(self.jumps.traps.len() * 8) && !self.jumps.traps.contains(&trap) {
            self.jumps.traps.push(trap);
        }
        self.jumps.exited.add(state.clone());
    }

    /// Judges the shell's traps in each state in which it may end.
    fn eval_traps(&mut self, mut ends: States) {
        let Jumps { traps, exited, returned, .. } = std::mem::take(&mut self.jumps);
        if traps.is_empty() {
            return;
        }
        // After `exit` in a function, some shells still show its local variables.
        ends.absorb(exited.clone().map(|state| state.unwind(self.progress.calls.len())));
        ends.absorb(exited);
        ends.absorb(returned);
        for (code, span) in traps {
            for state in ends.clone() {
                self.descend(span, |bash| bash.subshell(|bash| eval_code(bash, &code, span, state)));
            }
        }
    }
}
