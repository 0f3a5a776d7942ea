//! The circumstances of a command: its standard input, what led to it, and which shell reads it.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::Input;
use crate::model::{Inside, Query, Span, Text};

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub stdin: Input,
    /// The files that `cat` copies into `stdin`, where that is a pipe.
    pub piped: Option<Rc<[String]>>,
    /// Other commands may have read part of `stdin` already.
    pub stdin_shared: bool,
    /// The span for every action, where the code is not the call's own text.
    pub span: Option<Span>,
    /// A hash of the places from which the functions and scripts around it were called.
    pub call_path: u64,
    pub owner: Option<usize>,
    /// The `branch` of the process that acts.
    pub branch: Option<Option<Rc<str>>>,
    /// What the owner searches its files for.
    pub query: Option<Rc<Query>>,
    pub inside: Option<Inside>,
    /// Unknown programs and delete targets are no cause for a prompt.
    pub lenient: bool,
    /// It runs on another machine or in a container.
    pub remote: bool,
    /// zsh may be the one to run it.
    pub zsh: bool,
    /// It is given to `sh`, which may be dash.
    pub posix: bool,
    /// Failing here may not trip `set -e`.
    pub tested: bool,
    /// It starts as a process of its own, on no condition since its function began.
    pub forked: bool,
    /// It runs alongside other commands of the call.
    pub concurrent: bool,
    /// The program comes from a package that may be downloaded.
    pub package: Option<Package>,
    /// The words that the call appends to the package.json script being read.
    pub script_arguments: Option<Rc<ScriptArguments>>,
}

/// How a runner finds the program that it is to start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Package {
    /// In the project's dependencies, or elsewhere by a command that is never allowed.
    Any,
    /// It fetches npm's package of that name if the project has none.
    Npm,
    /// As `python -m` does: in the working folder, and then among what is installed.
    Module,
}

impl Frame {
    pub fn set_stdin(&mut self, stdin: Input) {
        (self.stdin, self.piped, self.stdin_shared) = (stdin, None, false);
    }

    /// The text on the standard input, if no other command may have read part of it.
    pub fn whole_stdin(&self) -> Option<&Text> {
        self.stdin.text().filter(|_| !self.stdin_shared)
    }

    /// Enters something that may not happen at all, and so can only restrict.
    pub fn enter_guess(&mut self, what: &str) {
        self.inside.get_or_insert_with(|| Inside::Guess(what.into()));
    }

    pub fn called_from(&mut self, span: Span) {
        self.call_path = FxBuildHasher.hash_one((self.call_path, span));
    }

    /// Enters code that is not written in the call itself.
    pub fn pin_span(&mut self, span: Span) {
        self.span.get_or_insert(span);
    }
}

/// The words that the call appends to a script. The command that gets them is judged as if the call had spelt it out.
#[derive(Debug)]
pub struct ScriptArguments {
    pub words: Vec<Text>,
    /// How many scripts and functions are open in the script's own text.
    pub nesting: (usize, usize),
    /// The frame's `owner` and `lenient` outside the script.
    pub owner: Option<usize>,
    pub lenient: bool,
    /// The command that got them was judged in full.
    pub judged: Cell<bool>,
}
