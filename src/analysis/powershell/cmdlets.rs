//! Binds a cmdlet's parameters by its spec, and spells the result out as a command line that the spec explains.

use std::rc::Rc;

use super::PowerShell;
use super::builtins::run_builtin;
use super::commands::{Call, Word, forget_output_variables, run_blocks, run_in_each_folder};
use super::paths::{expand_path, path_of, provider_of};
use super::value::{Item, Value, joined};
use crate::analysis::{Context, Process};
use crate::format::{FlagSpec, Prints, Role, Spec, Style};
use crate::model::{Effect, External, Hole, Search, Span, Text, Via, path};
use crate::programs::{Arg, is_path};
use crate::text::glob::{self, Case};

pub fn cmdlet_spec(cx: &Context, name: &str) -> Option<Rc<Spec>> {
    cx.catalog.child("", name).filter(|spec| spec.style == Some(Style::PowerShell) && spec.traits.positional.is_some())
}

/// A cmdlet's parameters, each with its value.
pub struct Binding {
    pub spec: Rc<Spec>,
    bound: Vec<Bound>,
    /// The cmdlet has a place for every argument.
    pub is_complete: bool,
    /// A parameter is written out so far that no other program could be meant.
    pub spells_out: bool,
    /// The parameter that the pipeline fills with paths.
    takes_input: Option<FlagSpec>,
}

struct Bound {
    flag: FlagSpec,
    items: Vec<Item>,
    span: Span,
}

fn name_of(flag: &FlagSpec) -> &str {
    flag.names.first().map_or("", String::as_str)
}

fn role_of(flag: &FlagSpec) -> Role {
    flag.values.first().copied().unwrap_or(Role::Text)
}

impl Binding {
    pub fn new(spec: Rc<Spec>, call: &Call) -> Self {
        let mut binding = Self { spec, bound: Vec::new(), is_complete: true, spells_out: false, takes_input: None };
        let (mut words, mut positional, mut has_names) = (call.words.iter(), Vec::new(), true);
        while let Some(word) = words.next() {
            match word {
                Word::Parameter { name, value, span } if has_names => {
                    let Some(flag) = binding.spec.flags.parameter(name) else {
                        binding.is_complete = false;
                        continue;
                    };
                    binding.spells_out |= name.len() > 3;
                    let next = || (!flag.values.is_empty()).then(|| words.next().map(Word::items).unwrap_or_default());
                    let items = value.clone().or_else(next).unwrap_or_else(|| vec![Item::Scalar("True".into())]);
                    binding.bound.push(Bound { flag, items, span: *span });
                }
                Word::Value { items, quoted: false, .. } if has_names && joined(items, " ").is("--") => {
                    has_names = false
                }
                _ => positional.push(word),
            }
        }
        let open: Vec<_> = binding.positions().filter(|flag| !binding.has(name_of(flag))).collect();
        let piped =
            binding.spec.traits.from_pipeline.as_deref().filter(|name| call.input.is_some() && !binding.has(name));
        binding.takes_input = piped.and_then(|name| binding.spec.flags.find(name));
        // Arguments beyond its positions are an error, unless a parameter that the spec lacks took one.
        let spare = binding.positions().find(|flag| is_path(role_of(flag))).or_else(|| binding.positions().last());
        for (index, word) in positional.iter().enumerate() {
            binding.is_complete &= index < open.len() && !joined(&word.items(), " ").prefix().starts_with("--");
            let flag = open.get(index).or(spare.as_ref()).cloned();
            binding.bound.extend(flag.map(|flag| Bound { flag, items: word.items(), span: word.span() }));
        }
        binding
    }

    fn positions(&self) -> impl Iterator<Item = FlagSpec> {
        let names = self.spec.traits.positional.iter().flat_map(|names| names.split_whitespace());
        names.filter_map(|name| self.spec.flags.find(name))
    }

    /// Whether a parameter is given, by its first name. A switch that is turned off is not.
    pub fn has(&self, name: &str) -> bool {
        self.bound.iter().any(|bound| name_of(&bound.flag) == name && !bound.is_off())
    }

    pub fn items(&self, name: &str) -> Vec<Item> {
        self.bound.iter().filter(|bound| name_of(&bound.flag) == name).flat_map(|bound| bound.items.clone()).collect()
    }

    /// The parameter's value, or else the pipeline's.
    pub fn or_input(&self, name: &str, call: &Call) -> Option<Value> {
        if self.has(name) { Some(self.items(name).into()) } else { call.input.clone() }
    }

    /// The known patterns of the parameters with this role.
    pub fn patterns(&self, role: Role) -> Vec<String> {
        let items = self.bound.iter().filter(|bound| role_of(&bound.flag) == role).flat_map(|bound| &bound.items);
        let unknown = (role == Role::Include).then_some("*");
        items.filter_map(|item| item.text().known().or(unknown).map(Into::into)).collect()
    }

    /// Whether a parameter's values are what the spec calls its operands.
    fn is_operand(&self, flag: &FlagSpec) -> bool {
        let mut roles = self.spec.behaviour.operands.iter().flatten().map(|operand| operand.role);
        self.positions().any(|own| own == *flag) && roles.any(|role| role == role_of(flag))
    }
}

impl Bound {
    /// `-Recurse:$false`. A dry run must be certain, and any other switch need only be possible.
    fn is_off(&self) -> bool {
        let is = |words: &[&str]| self.items.iter().all(|item| words.iter().any(|word| item.text().is(word)));
        self.flag.values.is_empty()
            && (is(&["False", "0"]) || (name_of(&self.flag) == "-WhatIf" && !is(&["True", "1"])))
    }
}

pub fn run_cmdlet(ps: &mut PowerShell, binding: &Binding, call: &Call) -> Value {
    forget_output_variables(ps, &call.words);
    let piped = binding.takes_input.iter().zip(&call.input).filter(|(flag, _)| role_of(flag) != Role::Text);
    let piped = piped.map(|(flag, input)| Bound {
        flag: flag.clone(),
        items: input.items().cloned().collect(),
        span: call.span,
    });
    // An argument that took the parameter's position leaves nothing for the pipeline to fill.
    let piped: Vec<_> = piped.filter(|bound| !binding.has(name_of(&bound.flag))).collect();
    let bound: Vec<_> = binding.bound.iter().chain(&piped).filter(|bound| !bound.is_off()).collect();
    let on_drive = record_providers(ps, &bound);
    let stdin = binding.spec.traits.from_pipeline.as_deref().and_then(|name| binding.or_input(name, call));
    let stdin = stdin.or_else(|| call.input.clone());
    let printed =
        run_in_each_folder(ps, call, stdin.as_ref(), |ps, process| spell(ps.cx, process, binding, &bound, call));
    if let Some(output) = on_drive.or_else(|| run_builtin(ps, binding, call)) {
        return output;
    }
    call.words.iter().for_each(|word| {
        let (Word::Parameter { value: Some(items), .. } | Word::Value { items, .. }) = word else { return };
        run_blocks(ps, items, call);
    });
    match (binding.spec.traits.prints, stdin) {
        (Some(Prints::Nothing), _) if !binding.has("-PassThru") => Value::null(),
        (Some(Prints::Stdin), Some(input)) => input,
        (Some(Prints::SomeLines | Prints::AllLines), Some(input)) => {
            let property = joined(&binding.items("-ExpandProperty"), " ").to_string().to_lowercase();
            let kept = some_of(ps, &input);
            if property.is_empty() { kept } else { kept.map(|items| super::members::property(ps, items, &property)) }
        }
        _ => printed.map_items(|item| Item::Text(vague(item.text())).into()),
    }
}

/// A cmdlet prints objects, so of a program's output only the kind carries over.
fn vague(text: Text) -> Text {
    let is_environment = text.holes().any(|hole| *hole == Hole::Inherited(External::Environment));
    if is_environment { text } else { Text::any() }
}

/// What a filter leaves of its input: some of the items, in any order.
pub fn some_of(ps: &PowerShell, input: &Value) -> Value {
    let narrowed = |item: &Item| {
        let text = item.text();
        let (root, search) = match (text.holes().next(), text.known().and_then(|text| text.rsplit_once('/'))) {
            (Some(Hole::Found { root, search }), _) if text.pieces().len() == 1 => {
                (root.clone(), Search::clone(search))
            }
            (_, Some((root, name))) if name.contains('*') && !glob::is_wild(root) && text.prefix().starts_with('/') => {
                let include = if name == "*" { Vec::new() } else { vec![name.into()] };
                let root = ps.cx.disk.resolve(&path::join(root, ".")).unwrap_or_else(|| root.into());
                (root.into(), Search { include, skips_hidden: !name.starts_with('.'), ..Search::default() })
            }
            _ => return item.clone(),
        };
        Item::Text(Hole::Found { root, search: Search { narrowed: true, ..search }.into() }.into())
    };
    Value::any_of(input.items().map(|item| narrowed(item).into()))
}

/// Follows paths like `env:PATH` or `function:f`, and returns the output if there is one.
fn record_providers(ps: &mut PowerShell, bound: &[&Bound]) -> Option<Value> {
    let mut output = None;
    for Bound { flag, items, span } in bound.iter().filter(|bound| is_path(role_of(&bound.flag))) {
        for text in items.iter().map(Item::text) {
            let Some((drive, name)) = provider_of(&text) else { continue };
            let is_one = text.known().is_some() && !name.is_empty() && !name.contains(['*', '?']);
            output = Some(Value::any());
            match (role_of(flag), drive) {
                (Role::List | Role::Read, "env") if !is_one => {
                    ps.cx.recorder.effect(Effect::Environment, None, *span, Via::Itself);
                    output =
                        Some(Text::join([&Text::any(), &Hole::Inherited(External::Environment).into()], "").into());
                }
                (Role::List | Role::Read, _) => {}
                _ if is_one => ps.variables.add(&format!("{drive}:{name}"), Value::any()),
                (_, "variable") => ps.variables.forget(),
                (Role::Delete, _) | (_, "env") => {}
                _ => ps.cx.recorder.unknown_effect(Effect::UnknownProgram, *span),
            }
        }
    }
    output
}

/// The name, each parameter that is no operand, and then the operands in the order of their positions.
fn spell(cx: &mut Context, process: &Process, binding: &Binding, bound: &[&Bound], call: &Call) -> Vec<Arg> {
    let mut words = vec![Arg::new(binding.spec.name.as_str(), call.span)];
    for Bound { flag, items, span } in bound.iter().filter(|bound| !binding.is_operand(&bound.flag)) {
        let name = Arg::new(name_of(flag), *span);
        if flag.values.is_empty() {
            words.push(name);
            continue;
        }
        for text in items.iter().map(Item::text) {
            let is_file = is_path(role_of(flag)) || matches!(role_of(flag), Role::Script | Role::Cwd);
            words.extend([name.clone(), Arg::new(if is_file { path_of(cx, &text) } else { text }, *span)]);
        }
    }
    let mut operands = Vec::new();
    for flag in binding.positions().filter(|flag| binding.is_operand(flag)) {
        let given = bound.iter().filter(|bound| bound.flag == flag);
        let mut texts: Vec<_> =
            given.flat_map(|bound| bound.items.iter().map(|item| (item.text(), bound.span))).collect();
        if texts.is_empty() && (role_of(&flag) == Role::Dest || binding.has("-Name")) {
            texts.push((".".into(), call.span));
        }
        for (text, span) in texts {
            match role_of(&flag) {
                _ if provider_of(&text).is_some() => {}
                Role::Dest => operands.push(Arg::new(destination(cx, binding, &text, operands.last()), span)),
                role if is_path(role) => operands.extend(matching_paths(cx, process, binding, &text, span)),
                _ => operands.push(Arg::new(text, span)),
            }
        }
    }
    words.extend(operands.iter().any(|arg| arg.text.prefix().starts_with('-')).then(|| Arg::new("--", call.span)));
    words.extend(operands);
    words
}

/// `-NewName` is a name beside the source, and not a path.
fn destination(cx: &Context, binding: &Binding, text: &Text, source: Option<&Arg>) -> Text {
    let is_name = binding.has("-NewName") && !text.prefix().contains(['/', '\\']);
    match source.and_then(|source| source.known()?.rsplit_once('/')).filter(|_| is_name) {
        Some((folder, _)) => Text::join([&folder.into(), text], "/"),
        None => path_of(cx, text),
    }
}

fn matching_paths(cx: &mut Context, process: &Process, binding: &Binding, text: &Text, span: Span) -> Vec<Arg> {
    // `New-Item -Path folder -Name file`
    let name =
        binding.items("-Name").first().map(Item::text).filter(|_| binding.spec.flags.find("-ItemType").is_some());
    let text = Text::join([text].into_iter().chain(&name), "/");
    let mut paths = expand_path(cx, process, &path_of(cx, &text), binding.has("-Force"), span);
    let (include, exclude) = (binding.patterns(Role::Include), binding.patterns(Role::Exclude));
    if paths.iter().any(|path| path.glob.is_some()) && !(include.is_empty() && exclude.is_empty()) {
        let fits = |patterns: &[String], name: &str| patterns.iter().any(|own| glob::matches(own, name, Case::Any));
        let is_kept = |name: &str| {
            !fits(&exclude, name)
                && (include.is_empty() || binding.has("-Recurse") || glob::is_wild(name) || fits(&include, name))
        };
        paths.retain(|path| path.known().map(path::base_name).is_none_or(is_kept));
        paths.iter_mut().for_each(|path| path.glob = None);
    }
    paths
}
