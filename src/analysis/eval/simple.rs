//! A simple command: its assignments and words, then the function, builtin or program that it names.

use std::rc::Rc;

use crate::analysis::state::{ARGUMENTS, Definition, Flow, Function, State, Variable};
use crate::analysis::{Analyser, Frame};
use crate::model::{Effect, Hole, Span, Text, Via};
use crate::programs::Arg;
use crate::shell::tree::{Assignment, Command, Word};
use crate::text::lists;

/// A command after expansion.
#[derive(Clone, Copy)]
pub(in crate::analysis) struct Line<'a> {
    pub words: &'a [Arg],
    /// The `NAME=value` words in front of it.
    pub assignments: &'a [Text],
    pub span: Span,
}

impl<'a> Line<'a> {
    /// A command that another one starts.
    pub fn inner(words: &'a [Arg]) -> Self {
        let start = words.iter().map(|word| word.span.start).min().unwrap_or(0);
        let end = words.iter().map(|word| word.span.end).max().unwrap_or(0);
        Self { words, assignments: &[], span: Span { start, end } }
    }

    /// The first word, or nothing if that is not known.
    pub fn name(&self) -> &'a str {
        self.words.first().and_then(Arg::known).unwrap_or_default()
    }

    pub fn args(&self) -> &'a [Arg] {
        self.words.get(1..).unwrap_or_default()
    }
}

impl Analyser<'_> {
    pub(super) fn simple(
        &mut self,
        command: &Command,
        assignments: &[Assignment],
        words: &[Word],
        mut state: State,
    ) -> Flow {
        let (substitutions, jumps) = (self.substitutions, self.jumps.count);
        // Looking through the exported variables is part of judging a program.
        self.spend(if state.exports || state.disguise.is_some() { state.variables.len() } else { 0 });
        let (written, words) = (words, self.command_words(&mut state, words));
        let name = Line::inner(&words).name();
        state.just_made.take_if(|_| !matches!(name, "cd" | "pushd"));
        if words.is_empty() {
            return self.without_words(command, assignments, state, substitutions);
        }
        let is_usual = assignments.is_empty() && !state.functions.contains_key(name);
        let result = self.test_result(&words).filter(|_| is_usual);
        let made = if is_usual { self.folder_made_by(&words, &state) } else { None };
        let outer_stdin = (self.frame.stdin.clone(), self.frame.stdin_shared);
        self.redirected(command, state, |this, mut state| {
            let before = (!assignments.is_empty()).then(|| state.clone());
            let outer = |frame: &mut Frame| (frame.stdin, frame.stdin_shared) = outer_stdin;
            let assigned: Vec<_> =
                this.framed(outer, |this| assignments.iter().map(|each| this.assign(&mut state, each, true)).collect());
            let line = Line { words: &words, assignments: &assigned, span: command.span };
            let expanded = this.jumps.count == jumps;
            if line.name() == "exec" {
                this.stdin_replaced |= !command.redirects.is_empty();
                this.jumps.may_exit(&state);
            }
            let mut flow = match before {
                Some(before) => this.for_one_command(line, assignments, &before, state),
                None if result.is_some() => {
                    let flow = this.dispatch(line, state.clone());
                    this.decide(flow, written, &state, result)
                }
                None => this.dispatch(line, state),
            };
            if made.is_some() {
                flow = flow.map(|state| state.just_made.clone_from(&made));
            }
            if !expanded {
                let is_number = flow.output.holes().any(|hole| *hole == Hole::Token);
                flow.output = if is_number { this.guess(flow.output) } else { this.unless_it_fails(flow.output) };
            }
            flow
        })
    }

    /// Assignments and redirects alone. `substitutions` is their count before the command.
    fn without_words(
        &mut self,
        command: &Command,
        assignments: &[Assignment],
        mut state: State,
        substitutions: usize,
    ) -> Flow {
        let redirects = !command.redirects.is_empty();
        // zsh opens the files before it assigns, and bash after.
        let unassigned = (redirects && !assignments.is_empty())
            .then(|| self.redirected(command, state.clone(), |_, _| Flow::default()).failed);
        for assignment in assignments {
            self.assign(&mut state, assignment, false);
        }
        if !redirects && self.substitutions == substitutions {
            return Flow::quiet(state);
        }
        // `< file` alone prints the file, in zsh and inside `$(...)`.
        let output = if redirects { Text::any() } else { Text::default() };
        let mut flow = self.redirected(command, state, |_, state| Flow::either(state, output));
        flow.failed.absorb(unassigned.unwrap_or_default());
        flow
    }

    /// Runs a command, and takes back the assignments that stood in front of it.
    fn for_one_command(&mut self, line: Line, assignments: &[Assignment], before: &State, during: State) -> Flow {
        let jumps = self.jumps.count;
        let flow = self.dispatch(line, during.clone());
        let may_last = lists::SPECIAL_BUILTINS.has(line.name()) || before.functions.contains_key(line.name());
        if self.jumps.count != jumps && !before.functions.contains_key(line.name()) {
            self.doubt(line.span, "whether these assignments outlast the jump depends on the shell");
        }
        if self.frame.zsh && line.name() == "eval" {
            self.doubt(line.span, "bash exports these assignments to the evaluated text and zsh does not");
        }
        let mut functions = before.functions.get(line.name()).into_iter().flatten().flat_map(|each| &each.0);
        if self.frame.zsh && functions.any(|function| !function.body.redirects.is_empty()) {
            self.doubt(line.span, "zsh opens this function's files before it makes these assignments");
        }
        flow.map(|state| {
            for Assignment { name, .. } in assignments {
                if may_last || state.variable(name) != during.variable(name) {
                    state.blur(name, before.variable(name));
                } else {
                    state.put(name, before.variable(name).cloned());
                }
            }
            if state.disguise == during.disguise && !may_last {
                state.disguise.clone_from(&before.disguise);
            }
        })
    }

    fn dispatch(&mut self, line: Line, state: State) -> Flow {
        let Some(definitions) = state.functions.get(line.name()).cloned() else {
            return self.builtin_or_program(line, state);
        };
        let flows = definitions.iter().map(|Definition(function)| match function {
            Some(function) => self.once(Rc::as_ptr(&function.body), line.words, state.clone(), |this, state| {
                this.call_function(function, line, state)
            }),
            None => self.builtin_or_program(line, state.clone()),
        });
        Flow::any_of(flows)
    }

    pub(super) fn define(&mut self, state: &mut State, name: &str, body: &Rc<Command>) {
        let function = Function { body: Rc::clone(body), span: self.frame.span, exported: false };
        // The shell calls some functions by itself: zsh's hooks and traps, and the handler for a missing command.
        if matches!(name, "chpwd" | "zshexit" | "precmd" | "preexec")
            || name.starts_with("TRAP")
            || name.starts_with("command_not_found")
        {
            self.doubt(body.span, format!("the shell calls `{name}` at times of its own"));
            self.call_blind(&function, state.clone());
        } else if self.frame.span.is_none() {
            self.uncalled.insert(body.span.start, Rc::clone(body));
        } else {
            self.doubt(body.span, "it defines a function in code that is built at run time");
        }
        self.spend(state.cost_of_change());
        self.coarse.bodies.push(Rc::clone(body));
        Rc::make_mut(&mut state.functions).insert(name.into(), vec![Definition(Some(function))]);
    }

    /// Judges a function whose caller and arguments are not known.
    pub(super) fn call_blind(&mut self, function: &Function, state: State) {
        let words = [Arg::default(), Arg::unknown(function.body.span)];
        let line = Line { words: &words, assignments: &[], span: function.body.span };
        self.subshell(|this| this.call_function(function, line, state));
    }

    fn call_function(&mut self, function: &Function, line: Line, mut state: State) -> Flow {
        if function.span.is_none() && !state.ruled_out {
            self.uncalled.remove(&function.body.span.start);
        }
        let recursion = self.calls.iter().filter(|body| Rc::ptr_eq(body, &function.body)).count();
        if recursion > 0 {
            self.doubt(line.span, "a function calls itself");
            if self.frame.forked {
                self.effect(Effect::ForkBomb, None, line.span, Via::Aside);
            }
        }
        // One level of recursion is followed exactly, and one more with unknown arguments stands for all the rest.
        let arguments = match recursion {
            0 | 1 => arguments(line.args()),
            2 => Variable::uncounted(Text::any()),
            _ => return Flow::either(state, Text::any()),
        };
        self.calls.push(Rc::clone(&function.body));
        self.spend(state.cost_of_change());
        state.hide(self.calls.len(), ARGUMENTS);
        state.put(ARGUMENTS, Some(arguments));
        let enter = |frame: &mut Frame| {
            (frame.span, frame.forked) = (function.span.or(frame.span), false);
            frame.called_from(line.span);
        };
        let flow = self.framed(enter, |this| this.returning(|this| this.command(&function.body, state.into())));
        self.calls.pop();
        flow.map(|state| state.unwind(self.calls.len()))
    }
}

/// Words as the values of an array or the positional parameters.
pub(in crate::analysis) fn arguments(words: &[Arg]) -> Variable {
    let counted = !words.iter().any(Arg::is_many);
    let values = words.iter().map(|word| if word.splits { Text::any() } else { word.text.clone() });
    Variable { counted, array: true, ..Variable::list(values) }
}
