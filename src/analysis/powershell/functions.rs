//! Calling functions, script blocks and scripts, and binding their parameters.

use super::commands::{Call, Word};
use super::eval::{eval, eval_block};
use super::paths::path_of;
use super::value::{Code, Item, Value, joined};
use super::variables::{maybe, processes, scoped};
use super::{PowerShell, run_code, script_text};
use crate::analysis::Scope;
use crate::analysis::command::for_each_script;
use crate::analysis::fs::locate;
use crate::languages::powershell::tree::Parameter;
use crate::model::{Effect, Span, Text, path};
use crate::programs::Arg;

/// Notes a function or script block, so that it is judged even if nothing is seen to call it.
pub fn define(ps: &mut PowerShell, code: Code) -> Value {
    if ps.cx.recorder.spend(ps.defined.len()) && ps.defined.iter().all(|(known, _)| *known != code) {
        // A script on disk may define much that this run of it does not use.
        ps.defined.push((code.clone(), ps.cx.recorder.frame.lenient));
    }
    Item::Code(code).into()
}

pub fn call_uncalled(ps: &mut PowerShell, span: Span) {
    for index in 0.. {
        let Some((code, is_called)) = ps.defined.get(index).cloned() else { return };
        if !is_called {
            call_with_item(ps, &code, Value::any(), span);
        }
    }
}

/// Calls a block as a cmdlet or a method would: perhaps not at all, with `$_` set, and with unknown arguments.
pub fn call_with_item(ps: &mut PowerShell, code: &Code, item: Value, span: Span) -> Value {
    maybe(ps, |ps| {
        let inner = |ps: &mut PowerShell| {
            ps.variables.set("_", item.clone());
            call(ps, code, &Call { dotted: true, input: Some(item), ..Call::unknown(span) })
        };
        scoped(ps, |key| key == "_", inner)
    })
}

/// Returns what it prints.
pub fn call(ps: &mut PowerShell, code: &Code, given: &Call) -> Value {
    // Code that calls itself is followed once more, with arguments that stand for every later call's.
    let unknown = Call::unknown(given.span);
    let given = match ps.calls.iter().filter(|open| *open == code).count() {
        0 => given,
        1 => &unknown,
        _ => return Value::any(),
    };
    ps.cx.recorder.spend(ps.defined.len());
    ps.defined.iter_mut().filter(|(known, _)| known == code).for_each(|(_, is_called)| *is_called = true);
    ps.calls.push(code.clone());
    let jumps = ps.jumps;
    let has_scope = !given.dotted && ps.calls.len() > 1;
    let outer_scope = has_scope.then(|| ps.variables.open_scope());
    let is_local = |key: &str| has_scope || matches!(key, "args" | "input" | "psboundparameters");
    let body = |ps: &mut PowerShell| {
        bind(ps, &code.script.parameters, given);
        eval_block(ps, &code.script.body)
    };
    let output = ps.with_frame(|frame| frame.span = frame.span.or(code.span), |ps| scoped(ps, is_local, body));
    ps.calls.pop();
    ps.variables.scope_start = outer_scope.unwrap_or(ps.variables.scope_start);
    ps.jumps = jumps;
    output
}

fn bind(ps: &mut PowerShell, parameters: &[Parameter], given: &Call) {
    let (mut named, mut positional) = (Vec::<(&str, Value)>::new(), Vec::<(Vec<Item>, bool)>::new());
    let mut words = given.words.iter();
    ps.cx.recorder.spend(parameters.len() * parameters.len().max(words.len()));
    while let Some(word) = words.next() {
        let Word::Parameter { name: written, value, .. } = word else {
            positional.push((word.items(), true));
            continue;
        };
        let name = written.to_lowercase();
        let exact = parameters.iter().find(|parameter| parameter.name == name);
        match exact.or_else(|| parameters.iter().find(|parameter| parameter.name.starts_with(&name))) {
            Some(parameter) => {
                let implied = || match parameter.is_switch {
                    true => vec![Item::Scalar("True".into())],
                    false => words.next().map(Word::items).unwrap_or_default(),
                };
                named.push((&parameter.name, value.clone().unwrap_or_else(implied).into()));
            }
            // It may be an alias of a parameter, or one more of `$args`.
            None => {
                let colon = if value.is_some() { ":" } else { "" };
                let own = Item::Text(format!("-{written}{colon}").into());
                positional.push(([own].into_iter().chain(value.iter().flatten().cloned()).collect(), false));
            }
        }
    }
    let is_vague = positional.iter().any(|(items, is_value)| !is_value || *items == [Item::any()]);
    for parameter in parameters {
        let by_name = named.iter().find(|(name, _)| *name == parameter.name).map(|(_, value)| value.clone());
        let next = positional.iter().position(|(_, is_value)| *is_value).filter(|_| !parameter.is_switch);
        let value = by_name.unwrap_or_else(|| {
            let value = match next {
                Some(at) if positional.get(at).is_some_and(|(items, _)| *items != [Item::any()]) => {
                    positional.remove(at).0.into()
                }
                _ => {
                    let default = parameter.default.as_ref().map(|default| eval(ps, default));
                    Value::any_of(default.into_iter().chain(given.input.clone().filter(|_| parameter.takes_input)))
                }
            };
            match (is_vague, value == Value::null()) {
                (true, true) => Value::any(),
                (true, false) => value.or(Value::any()),
                (false, _) => value,
            }
        });
        ps.variables.set(&parameter.name, value);
        ps.variables.set(&format!("type:{}", parameter.name), Item::Unset.into());
    }
    // With an argument to spare it may be refused, and then changes nothing.
    ps.jumps += usize::from(!parameters.is_empty() && !positional.is_empty());
    // A list stays one item of `$args`, and a program then gets the name of its type.
    let nested = |(items, is_value): &(Vec<Item>, bool)| match *is_value && items.len() > 1 {
        true => vec![Item::Scalar("System.Object[]".into())],
        false => items.clone(),
    };
    let nested = Value::from(positional.iter().flat_map(nested).collect::<Vec<_>>());
    let flat = Value::from(positional.into_iter().flat_map(|(items, _)| items).collect::<Vec<_>>());
    ps.variables.set("args", flat.or(nested).into_array(true));
    ps.variables.set("input", given.input.clone().unwrap_or_else(Value::any));
}

/// Runs a `.ps1` or `.psm1` file.
pub fn call_script(ps: &mut PowerShell, name: &Text, given: &Call) {
    if name.known().is_none() {
        return ps.cx.recorder.unknown_effect(Effect::UnknownProgram, given.span);
    }
    let file = Arg::new(path_of(ps.cx, name), given.span);
    for process in processes(ps, given.span) {
        let place = locate(ps.cx, &process, &file.text);
        let folder = place.as_deref().and_then(path::parent).map_or_else(Value::any, Value::from);
        for_each_script(ps, &process, &file, true, |ps, script| {
            let inner = |ps: &mut PowerShell| {
                ps.variables.set("psscriptroot", folder.clone());
                run_code(ps, &script_text(&script.text), given)
            };
            let run = |ps: &mut PowerShell| scoped(ps, |key| key == "psscriptroot", inner);
            // Of the texts that the call writes there, any may be the one that runs.
            drop(if script.written_by_call { maybe(ps, run) } else { run(ps) });
        });
    }
}

/// Whether some items name a file of PowerShell code.
pub fn is_script_name(items: &[Item]) -> bool {
    let name = joined(items, " ").to_string().to_lowercase();
    name.ends_with(".ps1") || name.ends_with(".psm1")
}
