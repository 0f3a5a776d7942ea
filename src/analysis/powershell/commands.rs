//! What a command's name stands for: an alias, a function, a script, a cmdlet or a native program.

use super::cmdlets::{Binding, cmdlet_spec, run_cmdlet};
use super::eval::eval;
use super::functions::{self, call_script, call_with_item, is_script_name};
use super::paths::{native_arguments, program_name};
use super::value::{Item, Value, joined, lines};
use super::variables::{maybe, processes};
use super::{PowerShell, cmd};
use crate::analysis::command::run_program;
use crate::analysis::{CommandLine, Input, Scope};
use crate::languages::powershell::tree::{Argument, Command};
use crate::model::{Effect, Piece, Span, Text};
use crate::programs::Arg;
use crate::text::lists;

/// One argument, evaluated.
#[derive(Clone)]
pub enum Word {
    Parameter { name: String, value: Option<Vec<Item>>, span: Span },
    Value { items: Vec<Item>, quoted: bool, span: Span },
}

impl Word {
    /// It as plain values, for something that has no such parameter.
    pub fn items(&self) -> Vec<Item> {
        match self {
            Self::Parameter { name, value: None, .. } => vec![Item::Text(format!("-{name}").into())],
            Self::Parameter { name, value: Some(value), .. } => {
                vec![Item::Text(Text::join([&format!("-{name}").into(), &joined(value, " ")], ":"))]
            }
            Self::Value { items, .. } => items.clone(),
        }
    }

    pub fn span(&self) -> Span {
        let (Self::Parameter { span, .. } | Self::Value { span, .. }) = self;
        *span
    }
}

/// What a command is given.
#[derive(Clone)]
pub struct Call {
    pub words: Vec<Word>,
    pub input: Option<Value>,
    /// It runs in the caller's scope.
    pub dotted: bool,
    pub span: Span,
}

impl Call {
    pub fn new(span: Span) -> Self {
        Self { words: Vec::new(), input: None, dotted: false, span }
    }

    pub fn with_items(items: impl IntoIterator<Item = Item>, span: Span) -> Self {
        let words = items.into_iter().map(|item| Word::Value { items: vec![item], quoted: true, span });
        Self { words: words.collect(), ..Self::new(span) }
    }

    pub fn unknown(span: Span) -> Self {
        Self::with_items([Item::any()], span)
    }
}

pub fn eval_command(ps: &mut PowerShell, command: &Command, call: Call) -> Value {
    let mut values = vec![eval(ps, &command.name)];
    values.extend(command.arguments.iter().map(|argument| match argument {
        Argument::Parameter(_, None, _) => Value::null(),
        Argument::Parameter(_, Some(value), _) | Argument::Value { value, .. } | Argument::Splat(value) => {
            eval(ps, value)
        }
    }));
    let is_certain = values.iter().all(|value| value.choices().len() == 1);
    Value::product(&values, |choices| {
        let Some((name, choices)) = choices.split_first() else { return Value::null() };
        let words =
            command.arguments.iter().zip(choices).flat_map(|(argument, items)| words_of(argument, items.clone()));
        let call = Call { words: words.collect(), dotted: command.dotted, ..call.clone() };
        if is_certain { run(ps, name, &call) } else { maybe(ps, |ps| run(ps, name, &call)) }
    })
}

fn words_of(argument: &Argument, mut items: Vec<Item>) -> Vec<Word> {
    items.retain(|item| *item != Item::null());
    match argument {
        Argument::Parameter(name, value, span) => {
            vec![Word::Parameter { name: name.clone(), value: value.as_ref().map(|_| items), span: *span }]
        }
        Argument::Value { value, quoted } => vec![Word::Value { items, quoted: *quoted, span: value.span }],
        Argument::Splat(variable) => {
            let (mut items, mut words) = (items.into_iter(), Vec::new());
            while let Some(item) = items.next() {
                words.extend(splatted(item, &mut items, variable.span));
            }
            words
        }
    }
}

fn splatted(item: Item, rest: &mut impl Iterator<Item = Item>, span: Span) -> Vec<Word> {
    let is_name = |name: &&str| !name.is_empty() && name.trim_end_matches(':').chars().all(char::is_alphabetic);
    match &item {
        Item::Table(entries) => {
            let named = |(name, value): &(String, Value)| Word::Parameter {
                name: name.clone(),
                value: Some(value.items().cloned().collect()),
                span,
            };
            entries.iter().map(named).collect()
        }
        // `@args` hands parameters on as parameters.
        Item::Text(text) if let Some(name) = text.known().and_then(|text| text.strip_prefix('-')).filter(is_name) => {
            let value = name.ends_with(':').then(|| rest.next().into_iter().collect());
            vec![Word::Parameter { name: name.trim_end_matches(':').into(), value, span }]
        }
        _ => vec![Word::Value { items: vec![item], quoted: false, span }],
    }
}

/// Runs whatever `name` stands for, and returns what that prints.
pub fn run(ps: &mut PowerShell, name: &[Item], call: &Call) -> Value {
    let inner = |ps: &mut PowerShell| match name {
        [] => Value::null(),
        [Item::Code(code)] => functions::call(ps, code, call),
        _ if is_script_name(name) => {
            call_script(ps, &joined(name, " "), call);
            Value::any()
        }
        [Item::Text(text) | Item::Scalar(text)] if let Some(name) = text.known().filter(|name| !name.contains('*')) => {
            run_named(ps, name, call)
        }
        [Item::Text(text)] if text.known().is_none() => run_native(ps, text, call),
        _ => run_native(ps, &Text::any(), call),
    };
    ps.descend(call.span, inner).unwrap_or_else(Value::any)
}

/// Follows the code's own definitions under `key`, and `otherwise` where there may be none.
fn run_defined(ps: &mut PowerShell, key: &str, call: &Call, otherwise: impl Fn(&mut PowerShell) -> Value) -> Value {
    let defined = ps.variables.get(key);
    defined.map(|target| {
        let inner = |ps: &mut PowerShell| if *target == [Item::Unset] { otherwise(ps) } else { run(ps, target, call) };
        if defined.choices().len() == 1 { inner(ps) } else { maybe(ps, inner) }
    })
}

fn run_named(ps: &mut PowerShell, written: &str, call: &Call) -> Value {
    let lower = written.to_lowercase();
    run_defined(ps, &format!("alias:{lower}"), call, |ps| {
        let name = lists::POWERSHELL_ALIASES.value_of(&lower).unwrap_or(&lower);
        run_defined(ps, &format!("function:{name}"), call, |ps| run_installed(ps, written, name, call))
    })
}

/// A cmdlet or a program. `name` is in lower case, and is no alias that every system has.
fn run_installed(ps: &mut PowerShell, written: &str, name: &str, call: &Call) -> Value {
    // `Microsoft.PowerShell.Management\Remove-Item`
    let name = name.strip_prefix("microsoft.").and_then(|name| name.rsplit('\\').next()).unwrap_or(name);
    if let Some(spec) = cmdlet_spec(ps.cx, name) {
        return run_cmdlet(ps, &Binding::new(spec, call), call);
    }
    // `rm` is a program on Linux and macOS, and an alias on Windows. PowerShell also tries `Get-NAME`.
    let implied = ps.cx.catalog.child_name("", name).is_none().then(|| format!("get-{name}"));
    let alias = lists::WINDOWS_ALIASES.value_of(name).or(implied.as_deref());
    match alias.and_then(|name| cmdlet_spec(ps.cx, name)).map(|spec| Binding::new(spec, call)) {
        Some(binding) if binding.spells_out => run_cmdlet(ps, &binding, call),
        Some(binding) if binding.is_complete => {
            run_native(ps, &written.into(), call);
            run_cmdlet(ps, &binding, call)
        }
        Some(_) | None => run_native(ps, &written.into(), call),
    }
}

/// A program, or a cmdlet that has no spec.
pub fn run_native(ps: &mut PowerShell, name: &Text, call: &Call) -> Value {
    let mut words = call.words.clone();
    forget_output_variables(ps, &words);
    for word in &mut words {
        let (Word::Parameter { value: Some(items), .. } | Word::Value { items, .. }) = word else { continue };
        run_blocks(ps, items, call);
        // `pwsh { ... }` has been judged by now.
        items.iter_mut().filter(|item| matches!(item, Item::Code(_))).for_each(|item| *item = Item::Text("{}".into()));
    }
    let program = Arg::new(program_name(ps.cx, name), call.span);
    let is_batch_file = cmd::is_batch_file(&program.text);
    let output = run_in_each_folder(ps, call, call.input.as_ref(), |ps, process| {
        let args = words.iter().flat_map(|word| native_arguments(ps.cx, process, word));
        let shell = is_batch_file.then(|| ["cmd", "/c"].map(|word| Arg::new(word, call.span)));
        shell.into_iter().flatten().chain([program.clone()]).chain(args).collect()
    });
    output.map_items(|item| split_lines(&item.text()).into())
}

/// Runs the command that `words` makes for each location. Its output is one text.
pub fn run_in_each_folder(
    ps: &mut PowerShell,
    call: &Call,
    stdin: Option<&Value>,
    mut words: impl FnMut(&mut PowerShell, &crate::analysis::Process) -> Vec<Arg>,
) -> Value {
    let stdins: Vec<_> =
        stdin.map_or(vec![None], |value| value.choices().iter().map(|items| Some(lines(items))).collect());
    let mut outputs = Vec::new();
    for process in processes(ps, call.span) {
        let words = words(ps, &process);
        let line = CommandLine { words: &words, assignments: &[], span: call.span };
        for stdin in &stdins {
            if !ps.cx.recorder.spend(words.iter().map(|word| word.text.size() + 100).sum()) {
                return Value::any();
            }
            outputs.push(Value::from(ps.cx.with_frame(
                |frame| stdin.iter().for_each(|text| frame.set_stdin(Input::Text(text.clone().into()))),
                |cx| run_program(cx, &mut process.clone(), line),
            )));
        }
    }
    Value::any_of(outputs)
}

fn split_lines(output: &Text) -> Vec<Item> {
    let mut lines = vec![Text::default()];
    for piece in output.pieces() {
        match piece {
            Piece::Known(text) => {
                let mut parts = text.split('\n');
                lines.last_mut().into_iter().for_each(|line| line.push_str(parts.next().unwrap_or_default()));
                lines.extend(parts.map(Text::from));
            }
            Piece::Hole(hole) => lines.last_mut().into_iter().for_each(|line| line.push_hole(hole.clone())),
        }
    }
    lines.pop_if(|line| line.is(""));
    lines.into_iter().map(Item::Text).collect()
}

/// Runs the script blocks among a command's values on its input, as `Where-Object` or `Sort-Object` would.
pub fn run_blocks(ps: &mut PowerShell, items: &[Item], call: &Call) {
    for item in items {
        match item {
            Item::Code(code) => {
                drop(super::eval::for_each(ps, &call.input.clone().unwrap_or_else(Value::any), |ps, each| {
                    call_with_item(ps, code, each, call.span)
                }))
            }
            Item::Table(entries) => {
                entries.iter().flat_map(|(_, value)| value.choices()).for_each(|items| run_blocks(ps, items, call));
            }
            Item::Text(_) | Item::Scalar(_) | Item::Type(_) | Item::Unset => {}
        }
    }
}

/// `-OutVariable name` and its like give a variable a new value.
pub fn forget_output_variables(ps: &mut PowerShell, words: &[Word]) {
    for (index, word) in words.iter().enumerate() {
        let Word::Parameter { name, value, .. } = word else { continue };
        if lists::POWERSHELL_VARIABLE_PARAMETERS.has(&name.to_lowercase()) {
            let target = value.clone().or_else(|| words.get(index + 1).map(Word::items)).unwrap_or_default();
            match joined(&target, " ").known() {
                Some(name) => ps.variables.add(name.trim_start_matches('+'), Value::any()),
                None => ps.variables.forget(),
            }
        }
    }
}

/// Marks a command that could be any.
pub fn unknown_command(ps: &mut PowerShell, span: Span) -> Value {
    ps.cx.recorder.unknown_effect(Effect::UnknownProgram, span);
    Value::any()
}
