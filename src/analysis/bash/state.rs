//! One possible state of the shell, and how two are merged.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::analysis::{Process, Variable};
use crate::model::{Hole, Span, Text};
use crate::programs::environment;
use crate::shell::tree::Command;

/// The name under which the positional parameters are kept.
pub const ARGUMENTS: &str = "@";

/// What each local variable hides, by the depth of its function and its name.
type Hidden = BTreeMap<(usize, Rc<str>), Option<Variable>>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    pub process: Process,
    pub hidden: Rc<Hidden>,
    /// What each name may stand for, with `None` where it may not be defined.
    pub functions: Rc<BTreeMap<Rc<str>, Vec<Option<Function>>>>,
    pub errexit: bool,
    pub nounset: bool,
    /// `set -a` may be on.
    pub allexport: bool,
    /// This shell has certainly started a background job. Until then zsh's `$!` is 0, which to `kill` is every process
    /// of the group.
    pub has_job: bool,
    /// Some variable is an integer or a name reference, so that assigning may evaluate.
    pub typed: bool,
    /// A test on known values has shown that the shell cannot be in this state.
    pub ruled_out: bool,
    /// The folder that the command just before this point made with `mkdir`.
    pub just_made: Option<Rc<str>>,
    /// The shell is in this folder only if it failed to enter one that the call had just made.
    pub after_failed_cd: bool,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub body: Rc<Command>,
    /// The span for its actions, if it was not defined in the call's own text.
    pub span: Option<Span>,
    pub exported: bool,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.body, &other.body) && self.exported == other.exported
    }
}

impl Eq for Function {}

pub fn is_number(text: &Text) -> bool {
    let digits = text.fill(|hole| if *hole == Hole::Token { "0" } else { "?" });
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

impl From<Process> for State {
    fn from(process: Process) -> Self {
        Self { process, ..Self::default() }
    }
}

impl std::ops::Deref for State {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

impl State {
    /// Makes a variable what it is now or what it was.
    pub fn merge_variable(&mut self, name: &str, was: Option<&Variable>) {
        self.process.put(name, merged_variable(name, self.variable(name), was));
    }

    /// Makes a variable's value unknown, if the call has given it one.
    pub fn forget(&mut self, name: &str) {
        if let Some(was) = self.variable(name) {
            let counted = !was.array;
            self.process
                .put(name, Some(Variable { values: [Text::any()].into(), counted, literal: false, ..was.clone() }));
        }
    }

    /// Makes a variable local to the function at `depth`.
    pub fn hide(&mut self, depth: usize, name: &str) {
        let outer = self.variable(name).cloned();
        Rc::make_mut(&mut self.hidden).entry((depth, name.into())).or_insert(outer);
    }

    /// Notes that an assignment may reach past the local variables of this name.
    pub fn expose(&mut self, name: &str) {
        let outer = Rc::make_mut(&mut self.hidden).iter_mut().filter(|((_, hidden), _)| **hidden == *name);
        outer.for_each(|(_, variable)| *variable = Some(unknown_like(name, variable.as_ref())));
    }

    /// Leaves the functions that are deeper than `depth`.
    pub fn unwind(&mut self, depth: usize) {
        while self.hidden.last_key_value().is_some_and(|((level, _), _)| *level > depth) {
            if let Some(((_, name), outer)) = Rc::make_mut(&mut self.hidden).pop_last() {
                self.process.put(&name, outer);
            }
        }
    }

    /// The state in which a child shell starts.
    pub fn inherit(&self) -> Self {
        let mut child = Self { errexit: false, nounset: false, typed: false, hidden: Rc::default(), ..self.clone() };
        (child.allexport, child.has_job) = (false, false);
        let kept =
            |name: &str, variable: &Variable| (variable.exported && !variable.array && name != "IFS") || name == "HOME";
        Rc::make_mut(&mut child.process.variables).retain(|name, variable| kept(name, variable));
        Rc::make_mut(&mut child.functions).retain(|_, definitions| {
            definitions.retain(|definition| definition.as_ref().is_some_and(|function| function.exported));
            // Only bash takes exported functions.
            definitions.push(None);
            definitions.len() > 1
        });
        child
    }

    /// Widens this state to stand for `other` too.
    pub fn merge(&mut self, other: &Self) {
        if self.cwd != other.cwd {
            self.process.cwd = None;
        }
        if self.branch != other.branch {
            self.process.branch = Some(None);
        }
        self.process.environment_change =
            self.process.environment_change.take().or_else(|| other.environment_change.clone());
        self.process.switch_failed.0 |= other.process.switch_failed.0;
        self.process.missing.merge(&other.missing);
        self.errexit &= other.errexit;
        self.nounset |= other.nounset;
        self.allexport |= other.allexport;
        self.has_job &= other.has_job;
        self.typed |= other.typed;
        self.process.exports |= other.exports;
        self.ruled_out &= other.ruled_out;
        self.after_failed_cd &= other.after_failed_cd;
        self.just_made.take_if(|made| other.just_made.as_ref() != Some(made));
        if !Rc::ptr_eq(&self.variables, &other.variables) {
            let only_here = self.variables.keys().filter(|name| !other.variables.contains_key(*name));
            for name in only_here.cloned().collect::<Vec<_>>().iter().chain(other.variables.keys()) {
                self.merge_variable(name, other.variable(name));
            }
        }
        if self.hidden != other.hidden {
            self.hidden = Rc::new(merge_hidden(&self.hidden, &other.hidden));
        }
        if self.functions != other.functions {
            self.merge_functions(other);
        }
    }

    fn merge_functions(&mut self, other: &Self) {
        let functions = Rc::make_mut(&mut self.functions);
        for name in other.functions.keys() {
            functions.entry(Rc::clone(name)).or_insert_with(|| vec![None]);
        }
        for (name, definitions) in functions {
            for definition in other.functions.get(name).map_or(&[None][..], Vec::as_slice) {
                if !definitions.contains(definition) {
                    definitions.push(definition.clone());
                }
            }
        }
    }

    /// Roughly what it costs to copy or compare.
    pub fn weight(&self) -> usize {
        (self.variables.len() + self.hidden.len() + self.functions.len()) * 20
    }

    /// What it costs to change a variable or a function, which copies those that other states share.
    pub fn cost_of_change(&self) -> usize {
        let shared = |count: usize, length: usize| if count > 1 { length * 20 } else { 0 };
        shared(Rc::strong_count(&self.variables), self.variables.len())
            + shared(Rc::strong_count(&self.functions), self.functions.len())
    }
}

fn unknown_like(name: &str, variable: Option<&Variable>) -> Variable {
    let (array, exported) = variable.map_or((false, false), |variable| (variable.array, variable.exported));
    Variable { counted: !array, array, exported, export_varies: exported, ..Variable::unknown(name) }
}

/// Where only one state has made a name local, what it holds after the function is not known.
fn merge_hidden(one: &Hidden, other: &Hidden) -> Hidden {
    let merged = one.iter().chain(other).map(|(key @ (_, name), outer)| match one.get(key).zip(other.get(key)) {
        Some((one, other)) => (key.clone(), merged_variable(name, one.as_ref(), other.as_ref())),
        None => (key.clone(), Some(unknown_like(name, outer.as_ref()))),
    });
    merged.collect()
}

/// What either of two variables may hold. `None` stands for the inherited value.
fn merged_variable(name: &str, one: Option<&Variable>, other: Option<&Variable>) -> Option<Variable> {
    if one == other {
        return one.cloned();
    }
    let computed = |variable: &Variable| Variable { literal: false, ..variable.clone() };
    if one.zip(other).is_some_and(|(one, other)| one.literal != other.literal && computed(one) == computed(other)) {
        return one.map(computed);
    }
    let inherited = if name == ARGUMENTS { Variable::uncounted(Text::any()) } else { Variable::unknown(name) };
    let (one, other) = (one.unwrap_or(&inherited), other.unwrap_or(&inherited));
    let values = || one.values.iter().chain(other.values.iter());
    let (array, single) =
        (one.array || other.array, [one, other].iter().all(|each| each.counted && each.values.len() == 1));
    let from_outside = || values().flat_map(Text::holes).filter(|hole| hole.is_inherited());
    let is_secret = |hole: &&Hole| environment::may_be_secret(hole);
    let value = match from_outside().find(is_secret).or_else(|| from_outside().next()) {
        _ if one.exported != other.exported => Hole::variable(name),
        Some(hole) => hole.clone(),
        None if single && values().all(is_number) => Hole::Token,
        None => Hole::Any,
    };
    let exported = one.exported || other.exported;
    let export_varies = one.exported != other.exported || one.export_varies || other.export_varies;
    let (counted, integer) = (single || !array, one.integer || other.integer);
    Some(Variable { values: [value.into()].into(), counted, array, exported, export_varies, integer, literal: false })
}
