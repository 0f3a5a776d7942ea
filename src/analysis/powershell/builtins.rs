//! The cmdlets that run code, change the script's own state, or print paths for later commands to act on.

use super::cmd::program_arguments;
use super::cmdlets::Binding;
use super::commands::{Call, Word, run, run_native, unknown_command};
use super::eval::for_each;
use super::functions::{call, call_script, call_with_item, is_script_name};
use super::members::{call_method, property};
use super::paths::{folders_after, path_of};
use super::value::{Item, Value, joined};
use super::variables::{LOCATION, SAVED_LOCATIONS, maybe, processes};
use super::{PowerShell, run_code};
use crate::analysis::fs::search_result;
use crate::format::Role;
use crate::model::{FileKind, Search, Span, Text, path};
use crate::programs::Arg;
use crate::text::glob;

/// What the cmdlet prints, if it is one of these.
pub fn run_builtin(ps: &mut PowerShell, binding: &Binding, given: &Call) -> Option<Value> {
    let value = |name| binding.or_input(name, given).unwrap_or_else(Value::null);
    Some(match binding.spec.name.as_str() {
        "write-output" | "tee-object" => value("-InputObject"),
        "invoke-expression" => value("-Command").map_items(|code| match code {
            Item::Code(code) => call(ps, code, &Call { dotted: true, ..Call::new(given.span) }),
            _ => maybe(ps, |ps| run_code(ps, &code.text(), &Call { dotted: true, ..Call::new(given.span) })),
        }),
        "invoke-command" | "start-job" | "start-threadjob" => invoke_command(ps, binding, given),
        "foreach-object" => foreach_object(ps, binding, given),
        "start-process" => start_process(ps, binding, given),
        "import-module" => {
            for module in binding.items("-Name").chunks(1).filter(|module| is_script_name(module)) {
                call_script(ps, &joined(module, ""), &Call { dotted: true, ..Call::new(given.span) });
            }
            Value::null()
        }
        "new-object" => {
            let name = joined(&binding.items("-TypeName"), "").fill(|_| "").to_lowercase();
            let target = Item::Type(name.rsplit('.').next().unwrap_or_default().into());
            call_method(ps, &[target], "new", &[binding.items("-ArgumentList")], given.span)
        }
        "set-variable" => define(ps, binding, "", value("-Value"), given.span),
        "set-alias" => define(ps, binding, "alias:", value("-Value"), given.span),
        "remove-variable" => define(ps, binding, "", Value::null(), given.span),
        "get-command" => Value::from(binding.items("-Name")),
        "get-location" => ps.variables.get(LOCATION),
        "set-location" => set_location(ps, binding.or_input("-Path", given).unwrap_or_else(|| "~".into())),
        "push-location" => {
            let (saved, here) = (ps.variables.get(SAVED_LOCATIONS), ps.variables.get(LOCATION));
            set_location(ps, binding.or_input("-Path", given).unwrap_or_else(|| ".".into()));
            let may_fail = ps.variables.get(LOCATION).choices().iter().any(|folder| here.choices().contains(folder));
            let longer = Value::concat(&[saved.clone(), here]);
            ps.variables.set(SAVED_LOCATIONS, if may_fail { longer.or(saved) } else { longer });
            Value::null()
        }
        "pop-location" => pop_location(ps),
        "get-item" | "resolve-path" => absolute_paths(ps, &value("-Path"), given),
        "get-childitem" => children(ps, binding, given),
        "join-path" => {
            let tail = [binding.items("-ChildPath"), binding.items("-AdditionalChildPath")].concat();
            value("-Path").map_items(|head| joined(&[std::slice::from_ref(head), &tail].concat(), "/").into())
        }
        "split-path"
            if ["-Leaf", "-LeafBase", "-Extension", "-Qualifier", "-NoQualifier"]
                .iter()
                .all(|own| !binding.has(own)) =>
        {
            value("-Path").map_items(|item| {
                let name = path_of(ps.cx, &item.text());
                name.known()
                    .and_then(|name| path::parent(name.trim_end_matches('/')))
                    .map_or_else(Value::any, Value::from)
            })
        }
        _ => return None,
    })
}

fn invoke_command(ps: &mut PowerShell, binding: &Binding, given: &Call) -> Value {
    let inner = Call { input: given.input.clone(), ..Call::with_items(binding.items("-ArgumentList"), given.span) };
    let inner = Call { dotted: binding.has("-NoNewScope"), ..inner };
    let mut code = ["-InitializationScript", "-ScriptBlock", "-FilePath"].map(|name| binding.items(name)).concat();
    // `Invoke-Command server { ... }`
    if code.iter().any(|item| matches!(item, Item::Code(_))) {
        code.retain(|item| matches!(item, Item::Code(_)));
    }
    code.chunks(1).for_each(|code| drop(maybe(ps, |ps| run(ps, code, &inner))));
    Value::any()
}

fn foreach_object(ps: &mut PowerShell, binding: &Binding, given: &Call) -> Value {
    let input = binding.or_input("-InputObject", given).unwrap_or_else(Value::null);
    let steps = ["-Begin", "-Process", "-End"].map(|name| binding.items(name)).concat();
    let arguments = [steps.get(1..).unwrap_or_default().to_vec(), binding.items("-ArgumentList")].concat();
    for_each(ps, &input, |ps, item| match steps.first() {
        Some(Item::Text(name)) if let Some(name) = name.known().map(str::to_lowercase) => item.map(|item| {
            let arguments: Vec<_> = arguments.chunks(1).map(<[_]>::to_vec).collect();
            let result = call_method(ps, item, &name, &arguments, given.span);
            Some(property(ps, item, &name)).filter(|value| *value != Value::any()).unwrap_or(result)
        }),
        _ => {
            let run = |step: &Item| match step {
                Item::Code(code) => call_with_item(ps, code, item.clone(), given.span),
                _ => unknown_command(ps, given.span),
            };
            Value::concat(&steps.iter().map(run).collect::<Vec<_>>())
        }
    })
}

/// Its arguments are joined with spaces, and the program splits them anew.
fn start_process(ps: &mut PowerShell, binding: &Binding, given: &Call) -> Value {
    let arguments = program_arguments(&joined(&binding.items("-ArgumentList"), " "));
    let words =
        arguments.into_iter().map(|text| Word::Value { items: vec![Item::Text(text)], quoted: true, span: given.span });
    let inner = Call { words: words.collect(), ..Call::new(given.span) };
    let folder = ps.variables.get(LOCATION);
    if binding.has("-WorkingDirectory") {
        set_location(ps, binding.items("-WorkingDirectory").into());
    }
    run_native(ps, &joined(&binding.items("-FilePath"), " "), &inner);
    ps.variables.set(LOCATION, folder);
    Value::any()
}

fn define(ps: &mut PowerShell, binding: &Binding, drive: &str, value: Value, span: Span) -> Value {
    for name in binding.items("-Name").iter().map(Item::text) {
        match name.known().filter(|name| !name.contains(['*', '?'])) {
            Some(name) if !binding.is_complete || binding.has("-Scope") || binding.has("-WhatIf") => {
                ps.variables.add(&[drive, name].concat(), value.clone())
            }
            Some(name) => ps.variables.set(&[drive, name].concat(), value.clone()),
            None if drive.is_empty() => ps.variables.forget(),
            None => drop(unknown_command(ps, span)),
        }
    }
    Value::null()
}

pub fn set_location(ps: &mut PowerShell, target: Value) -> Value {
    let moved = Value::product(&[ps.variables.get(LOCATION), target], |choices| {
        let [from, to] = choices else { return Value::any() };
        let folders = folders_after(ps.cx, joined(from, " ").known(), &joined(to, " "));
        Value::any_of(folders.into_iter().map(|folder| folder.as_deref().map_or_else(Value::any, Value::from)))
    });
    ps.variables.set(LOCATION, moved);
    Value::null()
}

fn pop_location(ps: &mut PowerShell) -> Value {
    let (saved, here) = (ps.variables.get(SAVED_LOCATIONS), ps.variables.get(LOCATION));
    let last = |stack: &Vec<Item>| {
        stack.last().filter(|last| **last != Item::Unset).map_or(here.clone(), |last| last.clone().into())
    };
    ps.variables.set(LOCATION, saved.map(last));
    let rest = |stack: &Vec<Item>| {
        stack.split_last().filter(|(_, rest)| !rest.is_empty()).map_or(stack.clone(), |(_, rest)| rest.to_vec())
    };
    ps.variables.set(SAVED_LOCATIONS, saved.map(|stack| rest(stack).into()));
    Value::null()
}

fn absolute_paths(ps: &mut PowerShell, paths: &Value, given: &Call) -> Value {
    let processes = processes(ps, given.span);
    Value::any_of(processes.iter().map(|process| {
        paths.map_items(|item| {
            let name = path_of(ps.cx, &item.text());
            name.known()
                .and_then(|name| process.absolute(name))
                .map_or(name.clone(), |name| path::normalize(&name).into())
                .into()
        })
    }))
}

/// One folder's entries are a wildcard, and a tree's are a search.
fn children(ps: &mut PowerShell, binding: &Binding, given: &Call) -> Value {
    let roots = absolute_paths(ps, &binding.or_input("-Path", given).unwrap_or_else(|| ".".into()), given);
    let (shows_hidden, include) = (binding.has("-Force") || binding.has("-Hidden"), binding.patterns(Role::Include));
    let selects = ["-File", "-Directory", "-Attributes", "-Exclude", "-Hidden"].iter().any(|name| binding.has(name));
    let listed = roots.map_items(|root| {
        let Some(root) = root.text().known().map(String::from) else { return root.clone().into() };
        let (folder, name) = root.rsplit_once('/').filter(|(_, name)| glob::is_wild(name)).unwrap_or((&root, ""));
        let kind = ps.cx.disk.target_kind(&root);
        // A name with a dot, of which the disk knows nothing, is more likely a file.
        let is_file =
            kind.map_or(path::base_name(&root).contains('.') && name.is_empty(), |kind| kind != FileKind::Folder);
        let names: Vec<_> =
            include.iter().map(String::as_str).chain([name]).filter(|name| !matches!(*name, "" | "*")).collect();
        if (binding.has("-Recurse") || binding.has("-Depth")) && kind != Some(FileKind::File) {
            let include = names.iter().map(|name| (*name).into()).collect();
            let narrowed = binding.has("-Depth") || binding.has("-Exclude");
            let search = Search { include, narrowed, skips_hidden: !shows_hidden, ..Search::default() };
            let top = Arg::new(path::join(glob::split_fixed(&format!("{folder}/")).0, "."), given.span);
            return search_result(ps.cx, &ps.process, &top, &search).into();
        }
        let everything = if shows_hidden { vec!["*", ".*"] } else { vec!["*"] };
        let names = if names.is_empty() { everything } else { names };
        let entries = names.iter().map(|name| Item::Text(Text::from(path::join(folder, name))));
        let itself = is_file.then(|| Item::Text(root.as_str().into()));
        itself.into_iter().chain(entries.filter(|_| !is_file || kind.is_none())).collect::<Vec<_>>().into()
    });
    if selects && !binding.has("-Recurse") { super::cmdlets::some_of(ps, &listed) } else { listed }
}
