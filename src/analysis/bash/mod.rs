//! The bash evaluator, which also notes where zsh, dash or bash 3.2 would differ.
//!
//! `eval` follows control flow over sets of possible states, and `expand` turns words into arguments. `programs` hands
//! an expanded command to `command/`, and is the way back in for a program that starts a shell.

mod eval;
mod expand;
mod flow;
mod programs;
mod state;

pub use programs::new_shell;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::fs::{PathAccess, record_path};
use super::{Context, Frame, Process, Scope};
use crate::model::{Hole, Span};
use crate::programs::Arg;
use crate::shell::tree::Command;
use eval::{Coarse, Jumps, eval_call};
use state::State;

pub struct Bash<'c, 'a> {
    cx: &'c mut Context<'a>,
    jumps: Jumps,
    progress: Progress,
}

/// How far the evaluation has come. Unlike a [`State`], it is the same for every alternative.
#[derive(Default)]
pub struct Progress {
    /// The bodies of the functions being evaluated, outermost first.
    calls: Vec<Rc<Command>>,
    /// Functions that the call defines and has not called, by where they start.
    uncalled: BTreeMap<usize, Rc<Command>>,
    /// How many command substitutions have been evaluated.
    substitutions: usize,
    /// The latest background command since the innermost unbounded loop began.
    last_job: Option<Span>,
    /// The holes in partly known code, by the index in their placeholder characters.
    holes: Vec<Hole>,
    coarse: Coarse,
}

/// Records what the whole command of a shell tool would do.
pub fn run_bash(cx: &mut Context, process: Process, command: &str) {
    let mut bash = Bash { cx, jumps: Jumps::default(), progress: Progress::default() };
    eval_call(&mut bash, command, process.into(), Span { start: 0, end: command.len() });
}

impl<'a> Scope<'a> for Bash<'_, 'a> {
    fn context(&mut self) -> &mut Context<'a> {
        self.cx
    }
}

impl Bash<'_, '_> {
    fn frame(&self) -> &Frame {
        &self.cx.recorder.frame
    }

    fn spend(&mut self, units: usize) -> bool {
        self.cx.recorder.spend(units)
    }

    /// A path that the shell itself uses, and no command.
    fn record_own_path(&mut self, state: &State, arg: &Arg, access: &PathAccess) {
        self.with_frame(|frame| frame.owner = None, |bash| record_path(bash.cx, state, arg, access));
    }

    fn block_allow(&mut self, span: Span, why: impl Into<String>) {
        self.cx.recorder.block_allow(span, why);
    }

    /// Notes something of bash's that a plain `sh` lacks.
    fn only_in_bash(&mut self, span: Span) {
        if self.frame().posix {
            self.block_allow(span, "`sh` may be a shell that reads this differently from bash");
        }
    }
}
