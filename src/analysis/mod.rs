//! A call to the actions that it would take.
//!
//! `eval` follows the shell's control flow over sets of possible states, `expand` turns words into arguments, and
//! `run` turns a program and its arguments into actions. All three extend [`Analyser`].

mod disk;
mod disposable;
mod eval;
mod expand;
mod exported;
mod files;
mod flow;
mod frame;
mod ignores;
pub mod limits;
mod paths;
mod run;
mod state;
mod tools;
mod walk;
mod workspace;

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::rc::Rc;

pub use disk::BudgetedDisk;
pub use walk::{Entry, Tree, Walk, never_reaches};
pub use workspace::{Placeholder, Workspace};

use crate::model::{Action, ActionKind, Call, Effect, Hole, Span, UnknownKind, Via};
use crate::programs::Catalog;
use crate::shell::tree::Command;
use files::PendingChanges;
use frame::Frame;

/// A map that needs no random seed, which would cost a system call.
pub(crate) type Map<K, V> = rustc_hash::FxHashMap<K, V>;

/// Everything that `call` could do. The first action is the use of its tool.
pub fn analyse(call: &Call, workspace: &Workspace, catalog: &Catalog, disk: &BudgetedDisk) -> Vec<Action> {
    let mut analyser = Analyser {
        workspace,
        catalog,
        disk,
        actions: Vec::new(),
        seen: Map::default(),
        work: 0,
        budget: limits::WORK,
        substitutions: 0,
        guesses: 0,
        nuls: 0,
        last_job: None,
        depth: 0,
        frame: Frame::default(),
        files: PendingChanges::default(),
        jumps: eval::Jumps::default(),
        coarse: eval::Coarse::default(),
        calls: Vec::new(),
        uncalled: BTreeMap::new(),
        scripts: Vec::new(),
        holes: Vec::new(),
        stdin_replaced: false,
        printed_files: Vec::new(),
    };
    analyser.tool(call);
    analyser.actions
}

struct Analyser<'a> {
    workspace: &'a Workspace,
    catalog: &'a Catalog,
    disk: &'a BudgetedDisk<'a>,
    actions: Vec<Action>,
    /// The index of each action by its hash, since loops and alternative states repeat them.
    seen: Map<u64, usize>,
    work: usize,
    budget: usize,
    /// How many command substitutions have been evaluated.
    substitutions: usize,
    /// How often a command's output has been [guessed](Self::guess).
    guesses: usize,
    /// How often `echo` or `printf` may have printed a NUL.
    nuls: usize,
    /// The latest command that was left running, since the innermost loop without a set length began.
    last_job: Option<Span>,
    depth: usize,
    frame: Frame,
    files: PendingChanges,
    jumps: eval::Jumps,
    coarse: eval::Coarse,
    /// The bodies of the functions being evaluated, outermost first.
    calls: Vec<Rc<Command>>,
    /// Functions that the call defines and has not called, by where they start.
    uncalled: BTreeMap<usize, Rc<Command>>,
    /// The scripts being evaluated, outermost first.
    scripts: Vec<String>,
    /// The holes in code that was only partly known, by the index in their stand-in characters.
    holes: Vec<Hole>,
    /// `exec` or the host has given the shell some other standard input.
    stdin_replaced: bool,
    /// The files that `cat` has printed in the pipelines under way.
    printed_files: Vec<String>,
}

impl Analyser<'_> {
    /// Records an action, and gives its index.
    fn emit(&mut self, kind: ActionKind, span: Span, via: Via) -> usize {
        let span = self.frame.span.unwrap_or(span);
        let action = Action { kind, span, owner: self.frame.owner, via, inside: self.frame.inside.clone() };
        let hash = self.seen.hasher().hash_one(&action);
        match self.seen.get(&hash) {
            Some(&index) if self.actions.get(index) == Some(&action) => index,
            _ => {
                self.work += limits::ACTION_COST;
                self.seen.insert(hash, self.actions.len());
                self.actions.push(action);
                self.actions.len() - 1
            }
        }
    }

    /// Keeps the call from being allowed. In a script nothing is allowed anyway.
    fn doubt(&mut self, span: Span, why: impl Into<String>) {
        if self.frame.inside.is_none() {
            self.emit(ActionKind::Unknown(UnknownKind::Value, why.into()), span, Via::Aside);
        }
    }

    fn limit(&mut self, span: Span, what: &str) {
        self.emit(ActionKind::Unknown(UnknownKind::Limit, what.into()), span, Via::Aside);
    }

    fn effect(&mut self, effect: Effect, place: Option<String>, span: Span, via: Via) {
        let place = place.filter(|_| !self.frame.remote);
        self.emit(ActionKind::Effect { effect, place }, span, via);
    }

    /// An unknown program or delete target. Scripts on disk are full of them, and get the benefit of the doubt.
    fn unseen(&mut self, effect: Effect, span: Span) {
        if self.frame.lenient {
            self.doubt(span, format!("it {}", effect.meaning()));
        } else {
            self.effect(effect, None, span, Via::Aside);
        }
    }

    /// Charges for work. False once the budget is spent, which [`Self::tool`] reports.
    fn spend(&mut self, units: usize) -> bool {
        self.work += units;
        self.work <= self.budget
    }

    /// Evaluates `inner` in a changed frame.
    fn framed<T>(&mut self, change: impl FnOnce(&mut Frame), inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.clone();
        change(&mut self.frame);
        let result = inner(self);
        self.frame = outer;
        result
    }

    /// Charges for one more level of nesting. False if that passes a limit.
    fn may_nest(&mut self, span: Span) -> bool {
        if self.depth >= limits::DEPTH {
            self.limit(span, "commands are nested too deeply");
        }
        self.spend(limits::COMMAND_COST) && self.depth < limits::DEPTH
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// Evaluates `inner` one level deeper, unless that passes a limit.
    fn deeper<T>(&mut self, span: Span, inner: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.may_nest(span).then(|| self.nested(inner))
    }

    /// Notes something of bash's that a plain `sh` lacks.
    fn only_in_bash(&mut self, span: Span) {
        if self.frame.posix {
            self.doubt(span, "`sh` may be a shell that reads this differently from bash");
        }
    }
}
