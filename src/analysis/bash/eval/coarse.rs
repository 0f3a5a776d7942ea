//! Going on when following every state costs too much.
//!
//! First the states are merged, and a script on disk has each loop and each distinct call followed only once. If even
//! that spends the budget, a reserve goes to judging commands one by one, so that padding hides no deny.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use crate::analysis::bash::Bash;
use crate::analysis::bash::flow::{Flow, States};
use crate::analysis::bash::state::State;
use crate::analysis::{Frame, Input, Map, Process, limits};
use crate::model::Text;
use crate::programs::Arg;
use crate::shell;
use crate::shell::tree::{Command, Form, List};

#[derive(Default)]
pub struct Coarse {
    /// The functions and scripts that have been followed, by the hash of what each was given.
    followed: Map<u64, Summary>,
    /// The variables that the innermost of them has assigned so far.
    assigned: BTreeSet<Rc<str>>,
    unfinished: Vec<Unfinished>,
    /// Every function's body, kept so that its address stands for it alone.
    pub bodies: Vec<Rc<Command>>,
}

/// What a function or script did to the shell that called it.
#[derive(Clone)]
struct Summary {
    assigned: Rc<BTreeSet<Rc<str>>>,
    /// The folders in which it succeeded, and those in which it failed.
    ends: [Vec<Option<Rc<str>>>; 2],
}

/// A program in which the budget ran out.
struct Unfinished {
    text: String,
    list: List,
    frame: Frame,
    state: State,
}

impl Bash<'_, '_> {
    /// Whether states are merged wherever their folders agree.
    pub fn is_coarse(&self) -> bool {
        self.cx.recorder.work >= if self.frame().lenient { limits::EXACT_SCRIPT } else { limits::EXACT }
    }

    /// Whether repetitions are left out. That could miss something, so it is kept to code that can only restrict.
    pub fn skips_repeats(&self) -> bool {
        self.frame().lenient && self.frame().inside.is_some() && self.is_coarse()
    }

    pub fn note_assignment(&mut self, state: &State, name: &str) {
        if self.skips_repeats() && !state.hidden.contains_key(&(self.progress.calls.len(), name.into())) {
            self.progress.coarse.assigned.insert(name.into());
        }
    }

    /// Follows a function or script, unless it has had these words, this input and this folder before.
    pub fn eval_once(
        &mut self,
        code: impl Hash,
        words: &[Arg],
        mut state: State,
        follow: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        if !self.skips_repeats() {
            return follow(self, state);
        }
        let input = match &self.frame().stdin {
            Input::Inherited => (None, None),
            Input::Text(text) => (Some(text), None),
            Input::File(file) => (None, Some(file)),
        };
        let words: Vec<_> = words.iter().map(|word| &word.text).collect();
        let key = FxBuildHasher.hash_one((code, words, input, &state.cwd, state.ruled_out, self.frame().remote));
        let Some(Summary { assigned, ends }) = self.progress.coarse.followed.get(&key).cloned() else {
            let outer = std::mem::take(&mut self.progress.coarse.assigned);
            let flow = follow(self, state);
            let assigned = Rc::new(std::mem::replace(&mut self.progress.coarse.assigned, outer));
            self.progress.coarse.assigned.extend(assigned.iter().cloned());
            let ends = [&flow.ok, &flow.failed].map(States::folders);
            self.progress.coarse.followed.insert(key, Summary { assigned, ends });
            return flow;
        };
        self.spend(assigned.len() * limits::WORD_COST);
        assigned.iter().for_each(|name| state.forget(name));
        self.progress.coarse.assigned.extend(assigned.iter().cloned());
        let [ok, failed] = ends.map(|folders| {
            let mut states = States::default();
            folders.into_iter().for_each(|cwd| {
                states.add(State { process: Process { cwd, ..state.process.clone() }, ..state.clone() })
            });
            states
        });
        if ok.is_empty() && failed.is_empty() {
            self.jumps.may_exit(&state);
            self.jumps.last = state;
        }
        Flow { ok, failed, output: Text::any() }
    }

    /// Keeps a program for [`Self::eval_unfinished`] if the budget ran out in it.
    pub fn keep_if_unfinished(&mut self, text: String, list: List, state: State) {
        if !self.spend(0) && !list.is_empty() {
            self.progress.coarse.unfinished.push(Unfinished { text, list, frame: self.frame().clone(), state });
        }
    }

    /// Judges each distinct command of the unfinished programs alone, the outermost program first.
    pub fn eval_unfinished(&mut self) {
        let end = self.cx.recorder.work + limits::RESERVE;
        while let Some(Unfinished { text, list, frame, state }) = self.progress.coarse.unfinished.pop() {
            let share = end.saturating_sub(self.cx.recorder.work)
                / if self.progress.coarse.unfinished.is_empty() { 1 } else { 2 };
            let (mut seen, end) = (BTreeSet::new(), self.cx.recorder.work + share);
            let outer = std::mem::replace(&mut self.cx.recorder.frame, frame);
            for command in rarest_first(&text, &list) {
                if self.cx.recorder.work < end && seen.insert(text.get(command.span.start..command.span.end)) {
                    self.cx.recorder.budget = self.cx.recorder.work + limits::RESERVE_EACH;
                    self.subshell(|bash| bash.eval_command(command, state.clone().into()));
                }
            }
            self.cx.recorder.frame = outer;
        }
    }
}

/// Padding repeats itself, so the programs that are named least often come first, and of those the last.
fn rarest_first<'a>(text: &str, list: &'a List) -> Vec<&'a Command> {
    let program = |command: &Command| match &command.form {
        Form::Simple { words, .. } => words.first().and_then(|word| text.get(word.span.start..word.span.end)),
        _ => None,
    };
    let mut commands = shell::commands(list);
    let mut uses: Map<_, usize> = Map::default();
    commands.iter().for_each(|command| *uses.entry(program(command)).or_default() += 1);
    commands.reverse();
    commands.sort_by_cached_key(|command| uses.get(&program(command)).copied());
    commands
}
