//! Starting another command or shell code from a program.

use crate::analysis::{CommandLine, Context, Process, Scope};
use crate::model::{Span, Text};
use crate::programs::Arg;

/// Runs a command as a process of its own, and returns what it prints.
pub fn run_child(cx: &mut Context, process: &Process, words: &[Arg]) -> Text {
    run_child_line(cx, process, CommandLine::inner(words))
}

pub fn run_child_line(cx: &mut Context, process: &Process, line: CommandLine) -> Text {
    cx.descend(line.span, |cx| cx.shell().run_child(cx, process, line)).unwrap_or_else(Text::any)
}

/// Judges another reading of some words, which can only restrict.
pub fn run_as_guess(cx: &mut Context, process: &Process, words: &[Arg]) {
    cx.with_lenient_guess("another way to parse the command", |cx| run_child(cx, process, words));
}

/// Code that a program hands to `sh`.
pub fn run_with_sh(cx: &mut Context, process: &Process, code: &Text, span: Span, words: &[Arg]) -> Text {
    cx.with_frame(
        |frame| (frame.zsh, frame.posix) = (false, true),
        |cx| cx.shell().run_code(cx, process, code, span, words),
    )
}
