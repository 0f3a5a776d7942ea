//! A command's words as its spec explains them: subcommands, flags, and the role of each value.

use std::rc::Rc;

use super::Arg;
use crate::format::{Behaviour, Role, Spec, Traits};
use crate::model::{Effect, Flag, Text, Via};

#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// The spec of the last subcommand.
    pub spec: Option<Rc<Spec>>,
    /// The specs of the program and each subcommand.
    pub(super) chain: Vec<Rc<Spec>>,
    /// The program and its subcommands, by their first names.
    pub command: Vec<String>,
    /// How many arguments lead up to the last subcommand, that included.
    pub own_words: usize,
    pub flags: Vec<Flag>,
    /// Every name of each declared flag among `flags`.
    pub(super) aliases: Vec<(String, Vec<String>)>,
    /// Without a wrapped command's words.
    pub operands: Vec<Arg>,
    /// How many operands stood before `--`.
    pub dashes: Option<usize>,
    /// Flags' values, then operands.
    pub values: Vec<Value>,
    /// A command or script with its own arguments, which ends the line.
    pub rest: Option<Rest>,
    pub effects: Vec<(Effect, Via)>,
    /// The spec's behaviour with its matching cases applied.
    pub behaviour: Behaviour,
    /// The same for its traits, with those that it inherits.
    pub traits: Traits,
    pub unexplained: Option<String>,
    /// An unknown word could be any flag or operand.
    pub open: bool,
    pub help: bool,
}

#[derive(Clone, Debug)]
pub struct Value {
    pub role: Role,
    pub arg: Arg,
    pub via: Via,
    /// Its place among the operands, if it is one.
    pub position: Option<usize>,
    /// It is the spec's `default`, and no word of the command.
    pub implied: bool,
}

#[derive(Clone, Debug)]
pub struct Rest {
    pub role: Role,
    pub words: Vec<Arg>,
    /// An undeclared flag stood before it, so its first word may be that flag's value.
    pub doubtful: bool,
}

impl Invocation {
    pub fn program(&self) -> &str {
        self.command.first().map_or("", String::as_str)
    }

    pub fn subcommand(&self) -> Option<&str> {
        self.command.get(1).map(String::as_str)
    }

    /// The program and its subcommands, in a form that a pattern can match.
    pub fn names(&self) -> Vec<&str> {
        self.command.iter().map(String::as_str).collect()
    }

    /// The entries of its specs' `launcher_files`.
    pub fn launcher_files(&self) -> impl Iterator<Item = &str> {
        self.chain.iter().filter_map(|spec| spec.launcher_files.as_deref()).flat_map(str::split_whitespace)
    }

    /// The command of its `same_as`, and how many of its own arguments that stands for.
    pub fn same_as(&self) -> Option<(&str, usize)> {
        let command = self.traits.same_as.as_deref().filter(|command| !command.trim().is_empty())?;
        let declared = self.chain.iter().rposition(|spec| spec.traits.same_as == self.traits.same_as);
        Some((command, declared.unwrap_or(self.chain.len().saturating_sub(1))))
    }

    /// Notes a use of a declared flag.
    pub(super) fn add_flag(&mut self, name: String, aliases: Vec<String>, value: Option<Text>, doubtful: bool) {
        self.add_aliases(&name, aliases);
        self.flags.push(Flag { name, value, declared: true, next: None, doubtful });
    }

    /// Notes the other names of a flag that was given.
    pub(super) fn add_aliases(&mut self, name: &str, aliases: Vec<String>) {
        if self.aliases.iter().all(|(known, _)| known != name) {
            self.aliases.push((name.into(), aliases));
        }
    }

    /// A switch that the command implies, as its spec would know it.
    pub fn implied(&self, name: &str) -> Flag {
        let declared = self.spec.as_ref().and_then(|spec| spec.flags.find(name)?.names.into_iter().next());
        Flag { name: declared.unwrap_or_else(|| name.into()), declared: true, ..Flag::default() }
    }

    /// The last use of one of the last subcommand's flags, given by any of its names.
    pub fn flag(&self, name: &str) -> Option<&Flag> {
        let level = self.spec.as_ref().map_or("", |spec| spec.name.as_str());
        let means = |(first, aliases): &&(String, Vec<String>)| {
            aliases.iter().any(|alias| alias == name) && first.rsplit_once(' ').is_none_or(|(own, _)| own == level)
        };
        let name = self.aliases.iter().rfind(means).map_or(name, |(first, _)| first);
        self.flags.iter().rfind(|flag| flag.name == name)
    }

    /// Every use of that flag, in order.
    pub fn uses(&self, name: &str) -> impl Iterator<Item = &Flag> {
        let name = self.flag(name).map(|last| &last.name);
        self.flags.iter().filter(move |flag| Some(&flag.name) == name)
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.flag(name).is_some())
    }

    /// Whether every flag given is one of these.
    pub fn has_only(&self, names: &[impl AsRef<str>]) -> bool {
        let allowed: Vec<_> = names.iter().filter_map(|name| self.flag(name.as_ref())).map(|flag| &flag.name).collect();
        self.flags.iter().all(|flag| allowed.contains(&&flag.name))
    }

    pub fn value_of(&self, name: &str) -> Option<&Text> {
        self.flag(name)?.value.as_ref()
    }

    pub fn has_effect(&self, wanted: Effect) -> bool {
        self.effects.iter().any(|(effect, _)| effect.is(wanted))
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Value> {
        self.values.iter().filter(move |value| value.role == role)
    }

    pub fn with_roles(&self, roles: &[Role]) -> impl Iterator<Item = &Value> {
        self.values.iter().filter(move |value| roles.contains(&value.role))
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.with_role(role).next().is_some()
    }

    /// Whether it is `python -m MODULE`.
    pub fn starts_module(&self) -> bool {
        self.behaviour.stdin == Some(Role::Python) && self.rest.as_ref().is_some_and(|rest| rest.role == Role::Module)
    }

    /// Notes why the spec falls short. The first reason stands.
    pub fn cannot_explain(&mut self, why: impl FnOnce() -> String) {
        self.unexplained.get_or_insert_with(why);
    }
}

/// Whether the word in this role is a path.
pub fn is_path(role: Role) -> bool {
    use Role::{Archive, Delete, Dest, Edit, Link, List, Move, Project, Read, Revision, Unpack, Write};
    matches!(role, List | Read | Write | Edit | Delete | Move | Link | Dest | Unpack | Archive | Revision | Project)
}

/// Whether the word in this role starts another command line.
pub fn takes_rest(role: Role) -> bool {
    use Role::{Command, Module, PackageCommand, PackageScript, Script, ShellScript};
    matches!(role, Command | PackageCommand | Module | ShellScript | Script | PackageScript)
}

/// Whether the rest is a command of its own, and not a script's name.
pub fn wraps(role: Role) -> bool {
    matches!(role, Role::Command | Role::PackageCommand | Role::Module)
}
