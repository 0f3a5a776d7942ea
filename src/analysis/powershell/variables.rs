//! All that a script can change: variables, the environment, functions, aliases and the location.
//!
//! They share one map, under PowerShell's own names for them: `x`, `env:PATH`, `function:f`, `alias:a`.

use std::collections::{BTreeMap, BTreeSet};

use super::PowerShell;
use super::paths::{environment_variable, record_file};
use super::value::{Item, Value, joined};
use crate::analysis::{Process, limits};
use crate::model::{Access, Hole, Span, Text};

pub const LOCATION: &str = "location:";
/// What `Push-Location` has saved, the latest last.
pub const SAVED_LOCATIONS: &str = "location:saved";

/// How many assignments back a function's own is looked for. Missing it only adds a possible value.
const RECENT: usize = 1_000;

#[derive(Default)]
pub struct Variables {
    current: BTreeMap<String, Value>,
    /// Every assignment so far, for code that may stop between two of them.
    history: Vec<Assignment>,
    /// Where the innermost function's own assignments start in `history`.
    pub scope_start: usize,
}

struct Assignment {
    key: String,
    value: Value,
    /// It lasts beyond the function that made it.
    outlives: bool,
}

/// The key for a name as written, and whether it belongs to an outer scope.
pub fn key_of(name: &str) -> (String, bool) {
    let lower = name.to_lowercase();
    match lower.split_once(':') {
        Some(("env", _)) => (format!("env:{}", name.get(4..).unwrap_or_default()), true),
        Some(("location", _)) => (lower, true),
        Some(("global" | "script", rest)) => (rest.into(), true),
        Some(("local" | "private" | "using" | "variable", rest)) => (rest.into(), false),
        Some((drive @ ("function" | "alias"), rest)) => match rest.split_once(':') {
            Some((scope, name)) => (format!("{drive}:{name}"), matches!(scope, "global" | "script")),
            None => (lower, false),
        },
        _ if lower == "psitem" => ("_".into(), false),
        _ => (lower, false),
    }
}

impl Variables {
    /// The value under a key, which may be [`Item::Unset`].
    pub fn get(&self, key: &str) -> Value {
        self.current.get(key).cloned().unwrap_or_else(|| Item::Unset.into())
    }

    pub fn set(&mut self, name: &str, value: Value) {
        let (key, outlives) = key_of(name);
        self.history.push(Assignment { key: key.clone(), value: value.clone(), outlives });
        // After `$script:x = 1`, `$x` may still be a local one that hides it.
        let hiding = self.current.get(&key).filter(|_| outlives && !key.contains(':')).cloned();
        self.current.insert(key, hiding.into_iter().fold(value, Value::or));
    }

    /// Starts a function's scope, and returns the start of the one around it.
    pub fn open_scope(&mut self) -> usize {
        std::mem::replace(&mut self.scope_start, self.history.len())
    }

    /// Whether a plain variable has been set only outside the innermost function.
    pub fn is_inherited(&self, name: &str) -> bool {
        let (key, is_outer) = key_of(name);
        let own = self.history.get(self.scope_start..).unwrap_or_default();
        self.scope_start > 0 && !is_outer && own.iter().rev().take(RECENT).all(|own| own.key != key || own.outlives)
    }

    /// Adds a value that the name may have, in whichever scope holds it.
    pub fn add(&mut self, name: &str, value: Value) {
        let (key, _) = key_of(name);
        self.current.insert(key.clone(), self.get(&key).or(value.clone()));
        self.history.push(Assignment { key, value, outlives: true });
    }

    /// Lets each variable that may share an object with this value have the changed one: `$b = $a; $b[0] = 'x'`.
    pub fn change_shared(&mut self, earlier: &Value, changed: &Value) {
        let shares = |(key, value): &(&String, &Value)| {
            !key.contains(':')
                && value.choices().iter().any(|own| earlier.choices().contains(own) && *own != [Item::Unset])
        };
        let names: Vec<_> = self.current.iter().filter(shares).map(|(key, _)| key.clone()).collect();
        names.iter().for_each(|name| self.add(name, changed.clone()));
    }

    /// Lets every plain variable have any value.
    pub fn forget(&mut self) {
        let names: Vec<_> = self.current.keys().filter(|key| !key.contains(':')).cloned().collect();
        names.iter().for_each(|name| self.add(name, Value::any()));
    }

    /// Lets each variable that holds data have any value, or none: a closure sees the session's, not its caller's.
    pub fn unscope(&mut self) {
        let holds_data = |value: &Value| !value.items().any(|item| matches!(item, Item::Code(_)));
        for (_, value) in self.current.iter_mut().filter(|(key, value)| !key.contains(':') && holds_data(value)) {
            *value = Value::any_of([value.clone(), Value::null(), Value::any()]);
        }
    }

    fn merge(&mut self, other: &BTreeMap<String, Value>) {
        let keys: BTreeSet<_> = self.current.keys().chain(other.keys()).cloned().collect();
        for key in keys {
            let value = self.get(&key).or(other.get(&key).cloned().unwrap_or_else(|| Item::Unset.into()));
            self.current.insert(key, value);
        }
    }
}

fn snapshot(ps: &mut PowerShell) -> BTreeMap<String, Value> {
    ps.cx.recorder.spend(ps.variables.current.len() * limits::WORD_COST);
    ps.variables.current.clone()
}

/// Runs one of two things.
pub fn either(
    ps: &mut PowerShell,
    one: impl FnOnce(&mut PowerShell) -> Value,
    other: impl FnOnce(&mut PowerShell) -> Value,
) -> Value {
    let before = snapshot(ps);
    let first = one(ps);
    let after_first = std::mem::replace(&mut ps.variables.current, before);
    let second = other(ps);
    ps.variables.merge(&after_first);
    first.or(second)
}

/// Runs something that may not run, or may stop at any point.
pub fn maybe<T>(ps: &mut PowerShell, inner: impl FnOnce(&mut PowerShell) -> T) -> T {
    let (before, start) = (snapshot(ps), ps.variables.history.len());
    let result = inner(ps);
    ps.variables.current = before;
    replay(ps, start);
    result
}

fn replay(ps: &mut PowerShell, start: usize) {
    let Variables { current, history, .. } = &mut ps.variables;
    for Assignment { key, value, .. } in history.get(start..).unwrap_or_default() {
        let known = current.entry(key.clone()).or_insert_with(|| Item::Unset.into());
        if ps.cx.recorder.spend(limits::WORD_COST + known.size()) {
            *known = known.clone().or(value.clone());
        }
    }
}

/// Runs the body of a function, script or script block. Only what `is_local` names is put back afterwards.
pub fn scoped<T>(ps: &mut PowerShell, is_local: impl Fn(&str) -> bool, inner: impl FnOnce(&mut PowerShell) -> T) -> T {
    let (before, start, jumps) = (snapshot(ps), ps.variables.history.len(), ps.jumps);
    let result = inner(ps);
    let made = ps.variables.history.split_off(start);
    let (lasting, local): (Vec<_>, Vec<_>) = made.into_iter().partition(|own| own.outlives || !is_local(&own.key));
    let after = std::mem::replace(&mut ps.variables.current, before);
    // With no `return` on the way, what it leaves is exact, unless a local of the same name hides that.
    // A host may wrap the code in a block, and then `$script:x` is not the caller's `$x`.
    let sets_outer = lasting.iter().any(|own| own.outlives && !own.key.contains(':'));
    let is_exact =
        ps.jumps == jumps && !sets_outer && !lasting.iter().any(|own| local.iter().any(|other| other.key == own.key));
    ps.cx.recorder.spend(lasting.len() * local.len());
    if is_exact {
        ps.variables
            .current
            .extend(lasting.iter().filter_map(|own| Some((own.key.clone(), after.get(&own.key)?.clone()))));
    }
    ps.variables.history.extend(lasting);
    if !is_exact {
        replay(ps, start);
    }
    result
}

/// Runs `pass` until another would change nothing. What is still changing after two passes becomes unknown.
pub fn settle(ps: &mut PowerShell, mut pass: impl FnMut(&mut PowerShell)) {
    for round in 0.. {
        let before = snapshot(ps);
        maybe(ps, &mut pass);
        let is_unknown = |value: &Value| value.choices().contains(&vec![Item::any()]);
        let is_changing = |(key, value): &(&String, &Value)| {
            before.get(*key).is_none_or(|earlier| earlier != *value && !(round > 1 && is_unknown(earlier)))
        };
        let changing: Vec<_> = ps.variables.current.iter().filter(is_changing).map(|(key, _)| key.clone()).collect();
        if changing.is_empty() || !ps.cx.recorder.spend(limits::COMMAND_COST) {
            return;
        }
        changing.iter().filter(|_| round > 0).for_each(|key| ps.variables.add(key, Value::any()));
    }
}

pub fn read(ps: &mut PowerShell, name: &str, span: Span) -> Value {
    let (key, _) = key_of(name);
    // `${C:\notes.txt}` is that file's contents.
    if key.as_bytes().get(1) == Some(&b':') {
        record_file(ps, &name.into(), Access::Read, false, span);
    }
    let value = ps.variables.get(&key);
    // `$script:x` is the outer `x`, which a local one may hide.
    let is_hidden = name.to_lowercase().starts_with("global:") || name.to_lowercase().starts_with("script:");
    let outer = ps.variables.history.iter().filter(|own| is_hidden && ps.calls.len() > 1 && own.key == key);
    let value = Value::any_of([value].into_iter().chain(outer.map(|own| own.value.clone())));
    ps.cx.recorder.spend(if is_hidden { ps.variables.history.len() } else { 0 });
    value
        .map(|items| if *items == [Item::Unset] { initial(ps, &key) } else { items.clone().into() })
        .into_array(value.is_array)
}

/// The value of a variable that the code has not set.
fn initial(ps: &PowerShell, key: &str) -> Value {
    let home = ps.cx.workspace.dirs.home.as_str();
    match key {
        "null" => Value::null(),
        "true" => Item::Scalar("True".into()).into(),
        "false" => Item::Scalar("False".into()).into(),
        "pid" => Item::Scalar(Hole::Token.into()).into(),
        "home" => home.into(),
        "pwd" => ps.variables.get(LOCATION),
        "profile" => format!("{home}/.config/powershell/Microsoft.PowerShell_profile.ps1").as_str().into(),
        _ => key
            .strip_prefix("env:")
            .map_or_else(Text::any, |name| environment_variable(ps.cx, &ps.process, name))
            .into(),
    }
}

/// What a program is started with, for each location that the script may be in.
pub fn processes(ps: &mut PowerShell, span: Span) -> Vec<Process> {
    let mut process = ps.process.clone();
    for (key, value) in ps.variables.current.range("env:".to_owned().."env;".to_owned()) {
        let text = if let [only] = value.choices() { joined(only, " ") } else { Text::any() };
        ps.cx.recorder.spend(limits::COMMAND_COST);
        ps.cx.shell().export(ps.cx, &mut process, key.get(4..).unwrap_or_default(), text, span);
    }
    let at = |folder: &Vec<Item>| Process { cwd: joined(folder, " ").known().map(Into::into), ..process.clone() };
    ps.variables.get(LOCATION).choices().iter().map(at).collect()
}
