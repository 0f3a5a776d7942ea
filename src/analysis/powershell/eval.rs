//! Statements and expressions to their values.

use super::commands::{Call, eval_command};
use super::members::eval_member;
use super::operators::{binary, cast, unary};
use super::paths::{path_of, record_file};
use super::value::{Code, Item, Value, joined, lines};
use super::variables::{self, either, key_of, maybe, processes, settle};
use super::{PowerShell, functions, restore_holes};
use crate::analysis::fs::{contents_key, note_contents};
use crate::analysis::{Scope, limits};
use crate::languages::powershell::tree::{Argument, Kind, Node, Redirect};
use crate::model::{Access, Span, path};

/// A loop over more items is not followed item by item.
const MAX_ITEMS: usize = 64;

pub fn eval(ps: &mut PowerShell, node: &Node) -> Value {
    eval_piped(ps, node, None)
}

/// `input` is what the pipeline hands to it.
fn eval_piped(ps: &mut PowerShell, node: &Node, input: Option<Value>) -> Value {
    let value = ps.descend(node.span, |ps| eval_kind(ps, node, input));
    value.filter(|value| ps.cx.recorder.spend(value.size())).unwrap_or_else(Value::any)
}

pub fn eval_all(ps: &mut PowerShell, nodes: &[Node]) -> Vec<Value> {
    nodes.iter().map(|node| eval(ps, node)).collect()
}

/// One of several values in a list, where a variable that is `$null` may take a place.
fn eval_element(ps: &mut PowerShell, node: &Node) -> Value {
    let value = eval(ps, node);
    let may_be_null = matches!(node.kind, Kind::Variable(_)) && value.choices().iter().any(Vec::is_empty);
    if may_be_null { value.or(Item::null().into()) } else { value }
}

fn eval_kind(ps: &mut PowerShell, node: &Node, input: Option<Value>) -> Value {
    match &node.kind {
        Kind::Literal(text) => restore_holes(text).into(),
        Kind::Number(digits) => Item::Scalar(digits.as_str().into()).into(),
        Kind::Template(parts) => Value::product(&eval_all(ps, parts), |parts| {
            // An unknown item may be none at all, and then has no space beside it.
            let text = |part: &Vec<Item>| {
                if part.contains(&Item::any()) { Item::any() } else { Item::Text(joined(part, " ")) }
            };
            joined(&parts.iter().map(text).collect::<Vec<_>>(), "").into()
        }),
        Kind::Variable(name) => variables::read(ps, name, node.span),
        Kind::List(items) => Value::concat(&items.iter().map(|item| eval_element(ps, item)).collect::<Vec<_>>()),
        Kind::Table(entries) => eval_table(ps, entries),
        Kind::Block(statements) => eval_block(ps, statements),
        Kind::Script(script) => functions::define(ps, Code { script: script.clone(), span: ps.cx.recorder.frame.span }),
        Kind::Type(name) => Item::Type(name.clone()).into(),
        Kind::Unary(operator, operand) => unary(ps, operator, operand),
        Kind::Binary(first, rest) => {
            let first = eval(ps, first);
            rest.iter().fold(first, |left, (operator, right)| {
                // `-and`, `??` and `? :` may skip their right side.
                let is_simple = matches!(right.kind, Kind::Literal(_) | Kind::Number(_) | Kind::Variable(_));
                let right = if is_simple { eval(ps, right) } else { maybe(ps, |ps| eval(ps, right)) };
                binary(ps, operator, left, right)
            })
        }
        Kind::Member { target, name, arguments } => eval_member(ps, target, name, arguments.as_deref(), node.span),
        Kind::Assign { target, operator, value } => {
            let mut value = eval(ps, value);
            if !operator.is_empty() {
                let mut earlier = eval(ps, target);
                // In a function, `$x += 1` may start a new variable from nothing.
                if matches!(&target.kind, Kind::Variable(name) if ps.variables.is_inherited(name)) {
                    earlier = earlier.or(Value::null());
                }
                value = binary(ps, operator, earlier, value);
            }
            assign(ps, target, value.clone());
            value
        }
        Kind::Command(command) => eval_command(ps, command, Call { input, ..Call::new(node.span) }),
        Kind::Pipeline(stages) => {
            stages.iter().fold(input, |input, stage| Some(eval_piped(ps, stage, input))).unwrap_or_else(Value::null)
        }
        Kind::Redirect(inner, redirects) => {
            let output = eval_piped(ps, inner, input);
            redirects.iter().for_each(|redirect| record_redirect(ps, redirect, &output));
            output.or(Value::null())
        }
        Kind::If(arms, otherwise) => eval_if(ps, arms, otherwise.as_deref()),
        Kind::Maybe(inner) => maybe(ps, |ps| eval(ps, inner)).or(Value::null()),
        Kind::Loop(body) => repeat(ps, |ps| eval(ps, body)),
        Kind::Each { variable, items, body } => {
            let items = eval(ps, items);
            let outer = ps.variables.get("_");
            let output = for_each(ps, &items, |ps, item| {
                ps.variables.set(variable, item);
                eval(ps, body)
            });
            ps.variables.set("_", outer);
            output
        }
        Kind::Function(name, script) => {
            let function = functions::define(ps, Code { script: script.clone(), span: ps.cx.recorder.frame.span });
            ps.variables.set(&format!("function:{name}"), function);
            Value::null()
        }
        Kind::Jump(value) => {
            ps.jumps += 1;
            value.as_ref().map_or_else(Value::null, |value| eval(ps, value))
        }
    }
}

/// What some statements print.
pub fn eval_block(ps: &mut PowerShell, statements: &[Node]) -> Value {
    let (mut printed, mut early) = (Vec::new(), Vec::new());
    for statement in statements {
        let jumps = ps.jumps;
        let value = if statements.len() > 1 { eval_element(ps, statement) } else { eval(ps, statement) };
        // An assignment prints its value only in brackets, which the tree does not tell from a body.
        match (&statement.kind, statements) {
            (Kind::Assign { .. }, [_]) => printed.push(value.or(Value::null())),
            (Kind::Assign { .. }, _) => {}
            _ => printed.push(value),
        }
        if ps.jumps != jumps && ps.cx.recorder.spend(printed.iter().map(Value::size).sum()) {
            early.push(Value::concat(&printed));
        }
    }
    Value::any_of(early.into_iter().chain([Value::concat(&printed)]))
}

fn eval_if(ps: &mut PowerShell, arms: &[(Node, Node)], otherwise: Option<&Node>) -> Value {
    let Some(((condition, body), rest)) = arms.split_first() else {
        return otherwise.map_or_else(Value::null, |body| eval(ps, body));
    };
    eval(ps, condition);
    let missing = |holds| missing_file(condition, holds);
    let other = |ps: &mut PowerShell| {
        let rest = |ps: &mut PowerShell| ps.descend(body.span, |ps| eval_if(ps, rest, otherwise));
        with_missing(ps, missing(false), |ps| rest(ps).unwrap_or_else(Value::any))
    };
    either(ps, |ps| with_missing(ps, missing(true), |ps| eval(ps, body)), other)
}

/// The file that is missing if a condition like `-not (Test-Path .env)` `holds`, or does not.
fn missing_file(condition: &Node, holds: bool) -> Option<&str> {
    fn literal(node: &Node) -> Option<&str> {
        if let Kind::Literal(text) = &node.kind { Some(text) } else { None }
    }
    match &condition.kind {
        Kind::Block(nodes) if let [only] = nodes.as_slice() => missing_file(only, holds),
        Kind::Unary(operator, inner) if operator == "void" => missing_file(inner, holds),
        Kind::Unary(operator, inner) if matches!(operator.trim_start_matches('-'), "not" | "!") => {
            missing_file(inner, !holds)
        }
        Kind::Command(command) if !holds && literal(&command.name)?.eq_ignore_ascii_case("test-path") => {
            command.arguments.iter().find_map(|argument| match argument {
                Argument::Value { value, .. } => literal(value),
                Argument::Parameter(..) | Argument::Splat(_) => None,
            })
        }
        _ => None,
    }
}

fn with_missing(ps: &mut PowerShell, name: Option<&str>, inner: impl FnOnce(&mut PowerShell) -> Value) -> Value {
    let outer = ps.process.missing.clone();
    if let Some(name) = name {
        let name = path_of(ps.cx, &name.into());
        let file = processes(ps, Span::default()).first().and_then(|process| process.absolute(name.known()?));
        ps.process.missing.0 = file.map(|file| path::normalize(&file).into());
    }
    let value = inner(ps);
    ps.process.missing = outer;
    value
}

/// Runs `pass` any number of times.
fn repeat(ps: &mut PowerShell, mut pass: impl FnMut(&mut PowerShell) -> Value) -> Value {
    let mut output = Value::null();
    settle(ps, |ps| output = output.clone().or(pass(ps)));
    if output == Value::null() { output } else { output.or(Value::any()) }
}

/// Runs `pass` on each item, and once even if there is none.
pub fn for_each(ps: &mut PowerShell, items: &Value, mut pass: impl FnMut(&mut PowerShell, Value) -> Value) -> Value {
    let is_counted =
        |item: &Item| !matches!(item, Item::Text(text) if text.known().is_none_or(|text| text.contains('*')));
    match items.choices() {
        [list]
            if (1..=MAX_ITEMS).contains(&list.len())
                && list.iter().all(is_counted)
                && ps.cx.recorder.work < limits::EXACT =>
        {
            Value::concat(&list.iter().map(|item| maybe(ps, |ps| pass(ps, item.clone().into()))).collect::<Vec<_>>())
        }
        _ => {
            let each = Value::any_of(items.items().map(|item| item.clone().into()));
            let mut output = Value::null();
            settle(ps, |ps| output = output.clone().or(pass(ps, each.clone())));
            // `Get-ChildItem | ForEach-Object { $_.FullName }` prints what it is given.
            if output.items().all(|item| !is_counted(item)) { output } else { output.or(Value::any()) }
        }
    }
}

fn eval_table(ps: &mut PowerShell, entries: &[(Node, Node)]) -> Value {
    let mut entry = |(key, value): &(Node, Node)| {
        let key = if let [only] = eval(ps, key).choices() { joined(only, " ").known().map(String::from) } else { None };
        key.zip(Some(eval(ps, value)))
    };
    let entries: Vec<_> = entries.iter().map(&mut entry).collect();
    entries.into_iter().collect::<Option<_>>().map_or_else(Value::any, |entries| Item::Table(entries).into())
}

pub fn assign(ps: &mut PowerShell, target: &Node, value: Value) {
    match &target.kind {
        Kind::Variable(name) if name.as_bytes().get(1) == Some(&b':') => {
            record_file(ps, &name.as_str().into(), Access::Write, true, target.span);
        }
        Kind::Variable(name) if key_of(name).0 == "null" => {}
        Kind::Variable(name) => {
            let types = ps.variables.get(&format!("type:{}", key_of(name).0));
            let converted = |kind: &Vec<Item>| match kind.as_slice() {
                [Item::Type(kind)] => cast(kind, value.clone()),
                _ => value.clone(),
            };
            // A function's own variable does not have the type of the outer one.
            let own = ps.variables.is_inherited(name).then(|| value.clone());
            ps.variables.set(name, Value::any_of(own.into_iter().chain([types.map(converted)])));
        }
        // `[string]$x = ...` converts every later value too.
        Kind::Unary(kind, inner) => {
            if let Kind::Variable(name) = &inner.kind {
                ps.variables.set(&format!("type:{}", key_of(name).0), Item::Type(kind.clone()).into());
            }
            assign(ps, inner, value);
        }
        Kind::List(targets) => {
            for (index, target) in targets.iter().enumerate() {
                let share = |items: &Vec<Item>| match items.get(index..).unwrap_or_default() {
                    _ if items.contains(&Item::any()) => Value::any(),
                    [first, ..] if index + 1 < targets.len() => first.clone().into(),
                    rest => rest.to_vec().into(),
                };
                assign(ps, target, value.map(share));
            }
        }
        Kind::Member { target: owner, name, .. } => {
            let (earlier, name) = (eval(ps, owner), eval(ps, name));
            let changed = Value::product(&[earlier, name], |choices| match choices {
                [owner, name] if let ([Item::Table(entries)], Some(name)) = (&**owner, joined(name, " ").known()) => {
                    let others = entries.iter().filter(|(key, _)| !key.eq_ignore_ascii_case(name)).cloned();
                    Item::Table(others.chain([(name.into(), value.clone())]).collect()).into()
                }
                _ => Value::any(),
            });
            change_in_place(ps, owner, changed);
        }
        _ => drop(eval(ps, target)),
    }
}

/// Notes that an object has changed, which lasts beyond the function that does it.
pub fn change_in_place(ps: &mut PowerShell, owner: &Node, changed: Value) {
    match &owner.kind {
        Kind::Variable(name) => {
            let earlier = ps.variables.get(&key_of(name).0);
            ps.variables.change_shared(&earlier, &changed);
            ps.variables.add(name, changed);
        }
        Kind::Member { target, .. } => change_in_place(ps, target, Value::any()),
        // `(Get-Variable x).Value = ...`
        Kind::Block(_) => ps.variables.forget(),
        _ => {}
    }
}

fn record_redirect(ps: &mut PowerShell, redirect: &Redirect, output: &Value) {
    for name in eval(ps, &redirect.file).items().map(Item::text) {
        record_file(ps, &name, Access::Write, !redirect.appends, redirect.file.span);
        for process in processes(ps, redirect.file.span) {
            if let Some(file) = contents_key(ps.cx, &process, &path_of(ps.cx, &name)) {
                output.choices().iter().for_each(|items| note_contents(ps.cx, &file, &lines(items), redirect.appends));
            }
        }
    }
}
