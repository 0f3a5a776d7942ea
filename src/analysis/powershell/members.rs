//! Properties and .NET methods. What a method does is in the spec `[type]::method`, or `[object]::method` for any type.

use super::commands::{Call, unknown_command};
use super::eval::{change_in_place, eval, eval_all, for_each};
use super::functions::{call, call_with_item, define};
use super::paths::path_of;
use super::value::{Item, Value, joined};
use super::variables::maybe;
use super::{PowerShell, compile, run_code};
use crate::analysis::CommandLine;
use crate::analysis::command::run_program;
use crate::languages::powershell::tree::Node;
use crate::model::{Hole, Span, Text, path};
use crate::programs::{Arg, is_path};
use crate::text::lists;

pub fn eval_member(ps: &mut PowerShell, target: &Node, name: &Node, arguments: Option<&[Node]>, span: Span) -> Value {
    let mut values = vec![eval(ps, target), eval(ps, name)];
    values.extend(eval_all(ps, arguments.unwrap_or_default()));
    Value::product(&values, |choices| {
        let [owner, name, given @ ..] = choices else { return Value::any() };
        match (joined(name, " ").known().map(str::to_lowercase), arguments) {
            (Some(name), None) => property(ps, owner, &name),
            (None, None) => Value::any(),
            (Some(name), Some(_)) => {
                if lists::POWERSHELL_CHANGING_METHODS.has(&name) {
                    change_in_place(ps, target, Value::any());
                }
                call_method(ps, owner, &name, given, span)
            }
            (None, Some(_)) => unknown_command(ps, span),
        }
    })
}

/// A property or an index. `name` is in lower case.
pub fn property(ps: &mut PowerShell, owner: &[Item], name: &str) -> Value {
    match (owner, name) {
        ([Item::Table(entries)], _)
            if let Some((_, value)) = entries.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)) =>
        {
            value.clone()
        }
        (_, "count" | "length") => Item::Scalar(Hole::Token.into()).into(),
        (_, "fullname" | "path" | "pspath" | "providerpath" | "source" | "name") => owner.to_vec().into(),
        ([Item::Text(file)], "directory" | "directoryname" | "parent") => {
            path_of(ps.cx, file).known().and_then(path::parent).map_or_else(Value::any, Value::from)
        }
        ([_, _, ..], _)
            if !owner.contains(&Item::any())
                && let Some(item) = name.parse().ok().and_then(|at: usize| owner.get(at)) =>
        {
            item.clone().into()
        }
        // A method that is taken as a value can be called by `.Invoke()`, which is then unknown.
        _ => Value::any(),
    }
}

/// `name` is in lower case.
pub fn call_method(ps: &mut PowerShell, owner: &[Item], name: &str, given: &[Vec<Item>], span: Span) -> Value {
    let all = given.concat();
    match (owner, name) {
        ([Item::Code(code)], "invoke" | "invokereturnasis") => return call(ps, code, &Call::with_items(all, span)),
        ([Item::Code(_)], "getnewclosure") => {
            ps.variables.unscope();
            return owner.to_vec().into();
        }
        (_, "invokescript") if let [Item::Text(code)] = all.as_slice() => {
            return maybe(ps, |ps| run_code(ps, code, &Call { dotted: true, ..Call::new(span) }));
        }
        ([Item::Type(own)], "create") if own == "scriptblock" => {
            return compile(ps, &joined(&all, " "), span).map_or_else(Value::any, |code| define(ps, code));
        }
        ([Item::Type(own)], "combine" | "join") if own == "path" => return joined(&all, "/").into(),
        ([Item::Type(own)], "gettemppath") if own == "path" => return "/tmp/".into(),
        ([Item::Type(own)], "new") if matches!(own.as_str(), "fileinfo" | "directoryinfo") => return all.into(),
        ([Item::Text(text)], _) if let Some(result) = text_method(text, name, &all) => return result.into(),
        _ => {}
    }
    for item in all.iter().chain(owner) {
        let Item::Code(code) = item else { continue };
        let input = if matches!(name, "foreach" | "where") { owner.to_vec().into() } else { Value::any() };
        for_each(ps, &input, |ps, each| call_with_item(ps, code, each, span));
    }
    for item in owner {
        match item {
            Item::Type(own) => run_spec(ps, &format!("[{own}]::{name}"), given, span),
            Item::Code(_) => {}
            // A file or folder is its own first argument.
            _ => {
                run_spec(ps, &format!("[object]::{name}"), given, span);
                let with_owner = [&[vec![item.clone()]], given].concat();
                run_spec(ps, &format!("[fileinfo]::{name}"), &with_owner, span);
            }
        }
    }
    Value::any()
}

fn text_method(text: &Text, name: &str, given: &[Item]) -> Option<Text> {
    let words: Vec<_> = given.iter().map(Item::text).collect();
    Some(match (name, words.as_slice()) {
        ("tostring", []) => text.clone(),
        ("tolower" | "tolowerinvariant", []) => text.known()?.to_lowercase().into(),
        ("toupper" | "toupperinvariant", []) => text.known()?.to_uppercase().into(),
        ("trim", []) => text.known()?.trim().into(),
        ("replace", [from, to]) if text.size().saturating_mul(to.size()) < 1 << 20 => {
            text.known()?.replace(from.known().filter(|from| !from.is_empty())?, to.known()?).into()
        }
        _ => return None,
    })
}

/// .NET takes a relative path from the folder that the process started in, whatever the location is now.
fn run_spec(ps: &mut PowerShell, name: &str, given: &[Vec<Item>], span: Span) {
    let Some(spec) = ps.cx.catalog.child("", name) else { return };
    let mut roles = spec.behaviour.operands.iter().flatten().map(|operand| operand.role);
    let mut word = |items: &Vec<Item>| match (items.as_slice(), joined(items, " ")) {
        ([Item::Code(_)], _) => Text::default(),
        (_, text) if roles.next().is_some_and(is_path) => path_of(ps.cx, &text),
        (_, text) => text,
    };
    let words: Vec<_> =
        [name.into()].into_iter().chain(given.iter().map(&mut word)).map(|text: Text| Arg::new(text, span)).collect();
    run_program(ps.cx, &mut ps.process.clone(), CommandLine { words: &words, assignments: &[], span });
}
