//! The command line of `pwsh` and `powershell.exe`, to the code that it runs.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::builtins::set_location;
use super::commands::{Call, Word};
use super::functions::call_script;
use super::value::Item;
use super::{PowerShell, run_code, session};
use crate::analysis::Context;
use crate::analysis::command::{ParsedCommand, for_each_stdin_script};
use crate::format::Flags;
use crate::model::{Effect, Span, Text, Via, path};
use crate::programs::Arg;

pub fn run_pwsh(cx: &mut Context, cmd: &ParsedCommand) -> Option<Text> {
    let (flags, span) = (&cmd.parsed.spec.as_ref()?.flags, cmd.line.span);
    // Windows PowerShell takes a bare word for a command, and pwsh for a file.
    let is_windows = path::base_name(cmd.line.name()).to_lowercase().starts_with("powershell");
    cx.recorder.effect(Effect::Code, None, span, Via::Itself);
    session(cx, &cmd.process, span, |ps| {
        let (mode, rest) = read_options(ps, flags, cmd.line.args());
        let mode = mode.unwrap_or_else(|| if is_windows { "-Command" } else { "-File" }.into());
        match (mode.as_str(), rest) {
            ("-Help", _) => {}
            (_, []) => run_stdin(ps, span),
            (_, [first, ..]) if first.text.is("-") => run_stdin(ps, span),
            ("-Command", words) => {
                drop(run_code(ps, &Text::join(words.iter().map(|word| &word.text), " "), &Call::new(span)))
            }
            ("-CommandWithArgs", [code, words @ ..]) => drop(run_code(ps, &code.text, &script_call(words, span))),
            ("-EncodedCommand", [code, ..]) => {
                run_code(ps, &code.known().and_then(decode).map_or_else(Text::any, Text::from), &Call::new(span));
            }
            (_, [file, words @ ..]) => call_script(ps, &file.text, &script_call(words, span)),
        }
    });
    Some(Text::any())
}

/// The option that says what to run, by its first name, and the words after it.
fn read_options<'w>(ps: &mut PowerShell, flags: &Flags, mut words: &'w [Arg]) -> (Option<String>, &'w [Arg]) {
    while let Some((word, rest)) = words.split_first() {
        let dashes = ['-', '\u{2013}', '\u{2014}', '\u{2015}'];
        let written = word.known().unwrap_or_default();
        let name = written.strip_prefix('/').unwrap_or(written).trim_start_matches(dashes);
        let flag = flags.parameter(name).filter(|_| name.len() < written.len());
        match flag.as_ref().and_then(|flag| flag.names.first()).map(String::as_str) {
            Some(mode @ ("-Command" | "-CommandWithArgs" | "-EncodedCommand" | "-File" | "-Help")) => {
                return (Some(mode.into()), rest);
            }
            Some("-WorkingDirectory") => {
                rest.iter().take(1).for_each(|to| drop(set_location(ps, to.text.clone().into())))
            }
            None if name.is_empty() || !written.starts_with(dashes) => break,
            Some(_) | None => {}
        }
        words = rest.get(flag.map_or(0, |flag| flag.values.len())..).unwrap_or_default();
    }
    (None, words)
}

fn run_stdin(ps: &mut PowerShell, span: Span) {
    for_each_stdin_script(ps, span, |ps, script| drop(run_code(ps, &script.text, &Call::new(span))));
}

fn script_call(words: &[Arg], span: Span) -> Call {
    let word = |arg: &Arg| match arg.known().and_then(|word| word.strip_prefix('-')) {
        Some(name) if name.starts_with(char::is_alphabetic) => {
            let (name, value) = name.split_once(':').map_or((name, None), |(name, value)| (name, Some(value)));
            Word::Parameter { name: name.into(), value: value.map(|value| vec![Item::Text(value.into())]), span }
        }
        _ => Word::Value { items: vec![Item::Text(arg.text.clone())], quoted: true, span },
    };
    Call { words: words.iter().map(word).collect(), ..Call::new(span) }
}

/// Base64 of UTF-16.
fn decode(encoded: &str) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(encoded.replace(char::is_whitespace, "")).ok()?;
    Some(String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect::<Vec<_>>()))
}
