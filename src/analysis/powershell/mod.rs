//! Follows PowerShell and cmd code, and hands each cmdlet and program that it starts to `command/`.
//!
//! All that is found here can only restrict. A variable holds every value that it may have, and a command is judged
//! with each.

mod builtins;
mod cmd;
mod cmdlets;
mod commands;
mod eval;
mod functions;
mod launch;
mod members;
mod operators;
mod paths;
mod value;
mod variables;

pub use cmd::run_cmd;
pub use launch::run_pwsh;

use super::{Context, Process, Scope};
use crate::languages::powershell::parse;
use crate::model::{Effect, Hole, Span, Text};
use commands::Call;
use value::{Code, Value};
use variables::{LOCATION, Variables};

/// Stands for an unknown part of some code while that is parsed. It is a private-use character.
const PLACEHOLDER: &str = "\u{10fffd}";

struct PowerShell<'c, 'a> {
    cx: &'c mut Context<'a>,
    /// The process as it started. Its location and environment since then are among the variables.
    process: Process,
    variables: Variables,
    /// The functions and script blocks being evaluated, outermost first.
    calls: Vec<Code>,
    /// Each function and script block so far, and whether it has been called.
    defined: Vec<(Code, bool)>,
    /// How many statements like `return` and `break` have been evaluated.
    jumps: usize,
}

impl<'a> Scope<'a> for PowerShell<'_, 'a> {
    fn context(&mut self) -> &mut Context<'a> {
        self.cx
    }
}

/// Records what `code` would do in a new PowerShell.
pub fn run_powershell(cx: &mut Context, process: &Process, code: &Text, span: Span) {
    session(cx, process, span, |ps| drop(run_code(ps, code, &Call::new(span))));
}

fn session(cx: &mut Context, process: &Process, span: Span, inner: impl FnOnce(&mut PowerShell)) {
    cx.with_guess("PowerShell code", |cx| {
        let (variables, calls, defined) = Default::default();
        let mut ps = PowerShell { cx, process: process.clone(), variables, calls, defined, jumps: 0 };
        ps.variables.set(LOCATION, process.cwd.as_deref().map_or_else(Value::any, Value::from));
        variables::maybe(&mut ps, |ps| ps.descend(span, inner));
        functions::call_uncalled(&mut ps, span);
    });
}

/// Parses text that is to run, and reports what is unknown or wrong in it.
fn compile(ps: &mut PowerShell, text: &Text, span: Span) -> Option<Code> {
    let source = with_placeholders(ps.cx, text, span)?;
    let parsed = parse(&source);
    match parsed.error {
        Some(error) if error.limit => ps.cx.recorder.limit_reached(span, &error.message),
        Some(error) if !ps.cx.recorder.frame.lenient => ps.cx.recorder.unreadable(span, &error.message),
        Some(_) | None => {}
    }
    Some(Code { script: parsed.script, span: ps.cx.recorder.frame.span.or(Some(span)) })
}

fn run_code(ps: &mut PowerShell, text: &Text, call: &Call) -> Value {
    compile(ps, text, call.span).map_or_else(Value::any, |code| functions::call(ps, &code, call))
}

/// Code for a parser, or `None` once the budget is spent. A part that could be anything counts as unknown code.
fn with_placeholders(cx: &mut Context, text: &Text, span: Span) -> Option<String> {
    if text.holes().any(|hole| *hole == Hole::Any) {
        cx.recorder.unknown_effect(Effect::UnknownProgram, span);
    }
    cx.recorder.spend(text.size() * 8).then(|| text.fill(|hole| if *hole == Hole::Token { "0" } else { PLACEHOLDER }))
}

fn restore_holes(text: &str) -> Text {
    Text::from(text).replace(PLACEHOLDER, &Text::any())
}

/// A script file's text. Windows PowerShell saves UTF-16, of which the ASCII characters can be had.
fn script_text(text: &Text) -> Text {
    match text.known().filter(|text| text.starts_with('\u{fffd}')) {
        Some(wide) => wide.replace(['\0', '\u{fffd}'], "").into(),
        None => text.clone(),
    }
}
