//! What any shell gives a program: a working folder, variables and words. Its standard input is in the `Frame`.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::model::{Hole, Span, Text, path};
use crate::programs::{Arg, environment};

/// With more variables or a longer value than this they count as unknown, which bounds the cost of each command.
const MAX_VARIABLES: usize = 64;
const MAX_VALUE_BYTES: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Process {
    /// The working folder as `$PWD` spells it; `None` if it is not known.
    pub cwd: Option<Rc<str>>,
    /// What the call has set, exported or not. Any other name has whatever value the host's environment gave it.
    pub variables: Rc<BTreeMap<Rc<str>, Variable>>,
    /// Some variable has been exported. Until then no program's environment needs looking through.
    pub exports: bool,
    /// Why a program may not be the one that its name suggests.
    pub environment_change: Option<Rc<str>>,
    /// Set once the call has checked out a branch: its name, if that is known.
    pub branch: Option<Option<Rc<str>>>,
    /// It inherits nothing from the calling shell, as on another machine.
    pub new_session: bool,
    /// The absolute path that a test has found missing, as in `[ -f .env ] || cp .env.example .env`.
    pub missing: Uncompared<Option<Rc<str>>>,
    /// It may still be on the branch before, as in `git checkout -b topic; git push`.
    pub switch_failed: Uncompared<bool>,
}

/// It is left out of comparisons, so that a test or a checkout does not double the shell's states.
#[derive(Clone, Debug, Default, Eq)]
pub struct Uncompared<T>(pub T);

impl<T> PartialEq for Uncompared<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Uncompared<Option<Rc<str>>> {
    /// Where two ways through the code meet, it holds only if it does on both.
    pub fn merge(&mut self, other: &Self) {
        self.0.take_if(|file| other.0.as_ref() != Some(file));
    }
}

impl Process {
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.get(name)
    }

    /// Puts a variable in place as it is, or with `None` leaves it to the environment.
    pub fn put(&mut self, name: &str, variable: Option<Variable>) {
        if self.variable(name) != variable.as_ref() {
            self.exports |= variable.as_ref().is_some_and(|variable| variable.exported);
            let variables = Rc::make_mut(&mut self.variables);
            drop(match variable {
                Some(variable) => variables.insert(name.into(), variable),
                None => variables.remove(name),
            });
        }
    }

    /// A path made absolute, if the working folder is known or does not matter.
    pub fn absolute(&self, path: &str) -> Option<String> {
        if path.starts_with('/') { Some(path.into()) } else { self.cwd.as_ref().map(|cwd| path::join(cwd, path)) }
    }

    /// Each as `NAME=value`, or as `NAME` if it was unset.
    pub fn changed_variables(&self) -> Vec<Text> {
        if self.variables.len() > MAX_VARIABLES {
            return vec![Text::any()];
        }
        // `RAILS_ENV=production; rails` needs no `export` if the name was inherited. `cd` sets the last two.
        let reaches_programs = |name: &str, variable: &Variable| {
            let is_capitals = name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
            (variable.exported || is_capitals || environment::redirects_programs(name))
                && !["PWD", "OLDPWD"].contains(&name)
        };
        let spell = |name: &str, variable: &Variable| match &*variable.values {
            [] => name.into(),
            // Whether the program sees this value depends on the environment.
            _ if !variable.exported || variable.export_varies => Text::any(),
            [value] if variable.counted && value.size() <= MAX_VALUE_BYTES => Text::join([&name.into(), value], "="),
            _ => Text::any(),
        };
        let changed = self.variables.iter().filter(|(name, variable)| reaches_programs(name, variable));
        changed.map(|(name, variable)| spell(name, variable)).collect()
    }
}

#[derive(Clone, Debug, Default, Eq)]
pub struct Variable {
    /// One for a plain variable, and none if it is unset.
    pub values: Rc<[Text]>,
    /// The number of values is known. If not, each of them is any one of `values`.
    pub counted: bool,
    /// It may be an array, even of one value or none.
    pub array: bool,
    pub exported: bool,
    /// It is exported in some of the states that this one stands for, and not in others.
    pub export_varies: bool,
    /// Arithmetic may have created it, and then zsh evaluates whatever it is given.
    pub integer: bool,
    /// Its value is written out in the assignment.
    pub literal: bool,
}

impl PartialEq for Variable {
    fn eq(&self, other: &Self) -> bool {
        let traits =
            |this: &Self| [this.counted, this.array, this.exported, this.export_varies, this.integer, this.literal];
        traits(self) == traits(other) && (Rc::ptr_eq(&self.values, &other.values) || self.values == other.values)
    }
}

impl Variable {
    pub fn list(values: impl IntoIterator<Item = Text>) -> Self {
        Self { values: values.into_iter().collect(), counted: true, ..Self::default() }
    }

    /// Whatever the environment gave it, or anything else.
    pub fn unknown(name: &str) -> Self {
        Self::list([Hole::variable(name).into()])
    }

    /// Any number of values like this one.
    pub fn uncounted(value: Text) -> Self {
        Self { counted: false, array: true, ..Self::list([value]) }
    }

    pub fn first(&self) -> Text {
        match &*self.values {
            [] => Text::default(),
            [only] => only.clone(),
            [first, ..] if self.counted => first.clone(),
            _ => Text::any(),
        }
    }
}

/// A command after expansion.
#[derive(Clone, Copy)]
pub struct CommandLine<'a> {
    pub words: &'a [Arg],
    /// The `NAME=value` words in front of it.
    pub assignments: &'a [Text],
    pub span: Span,
}

impl<'a> CommandLine<'a> {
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
