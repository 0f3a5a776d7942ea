//! What every part of the analysis is given, and the scopes in which the parts call each other.

use std::rc::Rc;

use super::fs::{BudgetedDisk, PendingChanges, Workspace};
use super::{CommandLine, Frame, Input, Process, Recorder, Streams};
use crate::model::{Span, Text};
use crate::programs::{Arg, Catalog};

/// One call under analysis. It holds nothing of any shell's syntax or state.
pub struct Context<'a> {
    pub workspace: &'a Workspace,
    pub catalog: &'a Catalog,
    pub disk: &'a BudgetedDisk<'a>,
    pub pending: PendingChanges,
    pub recorder: Recorder,
    pub streams: Streams,
    /// The scripts being read, outermost first.
    pub open_scripts: Vec<String>,
    shell: Rc<dyn Shell>,
}

/// The way back into a shell, for a program that starts code or another command.
pub trait Shell {
    /// Starts a command as a child process, and returns what it prints.
    fn run_child(&self, cx: &mut Context, process: &Process, line: CommandLine) -> Text;

    /// Runs a command in the shell that started the program, as `command cd x` does.
    fn run_in_place(&self, cx: &mut Context, process: &Process, line: CommandLine);

    /// Runs code in a new shell whose `$0` is the first of `words`, and returns what it prints.
    fn run_code(&self, cx: &mut Context, process: &Process, code: &Text, span: Span, words: &[Arg]) -> Text;

    /// Sets an environment variable, as `env NAME=value` does.
    fn export(&self, cx: &mut Context, process: &mut Process, name: &str, value: Text, span: Span);

    /// How many function calls are open around the program.
    fn function_depth(&self) -> usize;
}

impl<'a> Context<'a> {
    pub fn new(
        workspace: &'a Workspace,
        catalog: &'a Catalog,
        disk: &'a BudgetedDisk<'a>,
        shell: Rc<dyn Shell>,
    ) -> Self {
        let (pending, recorder, streams, open_scripts) = Default::default();
        Self { workspace, catalog, disk, pending, recorder, streams, open_scripts, shell }
    }

    /// The shell that started the current program.
    pub fn shell(&self) -> Rc<dyn Shell> {
        Rc::clone(&self.shell)
    }

    pub fn with_shell<T>(&mut self, shell: Rc<dyn Shell>, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.shell, shell);
        let result = inner(self);
        self.shell = outer;
        result
    }
}

/// Changes that last for one closure, which is handed the [`Context`] or the evaluator that holds it.
pub trait Scope<'a>: Sized {
    fn context(&mut self) -> &mut Context<'a>;

    fn with_frame<T>(&mut self, change: impl FnOnce(&mut Frame), inner: impl FnOnce(&mut Self) -> T) -> T {
        let frame = &mut self.context().recorder.frame;
        let outer = frame.clone();
        change(frame);
        let result = inner(self);
        self.context().recorder.frame = outer;
        result
    }

    fn with_stdin<T>(&mut self, stdin: Input, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.with_frame(|frame| frame.set_stdin(stdin), inner)
    }

    /// For something that may not happen at all. Its actions can restrict the call, and never help to allow it.
    fn with_guess<T>(&mut self, label: &str, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.with_frame(|frame| frame.enter_guess(label), inner)
    }

    /// The same, where an unknown program or delete target is no cause for a prompt.
    fn with_lenient_guess<T>(&mut self, label: &str, inner: impl FnOnce(&mut Self) -> T) -> T {
        let enter = |frame: &mut Frame| {
            frame.enter_guess(label);
            frame.lenient = true;
        };
        self.with_frame(enter, inner)
    }

    /// Goes one level deeper, once [`Recorder::may_nest`] has agreed.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.context().recorder.depth += 1;
        let result = inner(self);
        self.context().recorder.depth -= 1;
        result
    }

    /// Goes one level deeper, unless that passes a limit.
    fn descend<T>(&mut self, span: Span, inner: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.context().recorder.may_nest(span).then(|| self.nested(inner))
    }
}

impl<'a> Scope<'a> for Context<'a> {
    fn context(&mut self) -> &mut Self {
        self
    }
}
