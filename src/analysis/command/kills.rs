//! Killing every process of a common name, as `pkill node` and `ps ax | grep node | cut -c-6 | xargs kill` do.
//! At the other end, killing only a job that the call itself has started.

use super::ParsedCommand;
use super::transfers::{holds, stdin_holds};
use crate::analysis::Context;
use crate::format::{Prints, Processes, Role};
use crate::model::{Effect, External, Hole, Piece, Via, path};
use crate::programs::{Arg, Invocation};
use crate::text::lists;

/// Whether a name or a pattern like `^(node|vite)$` or `[p]ython3` takes every process of a program that many share.
fn is_common(pattern: &str) -> bool {
    let plain = pattern.replace("\\b", "").replace(".*", "").replace(['[', ']', '(', ')', '^', '$', '\\', '*'], "");
    plain.to_lowercase().split('|').any(|name| {
        let name = if name.starts_with('/') && !name.trim().contains(' ') { path::base_name(name) } else { name };
        let name = name.trim().trim_end_matches(".exe");
        let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        lists::COMMON_PROCESSES.has(&name.replace(' ', "_"))
    })
}

fn names_common(parsed: &Invocation) -> bool {
    let flagged = parsed.uses("--regexp").filter_map(|flag| flag.value.as_ref()?.known());
    parsed.operands.iter().filter_map(Arg::known).chain(flagged).any(is_common)
}

/// Which processes the command's output lists, if it is all of them or all of a common name.
pub fn listed_processes(cx: &Context, parsed: &Invocation) -> Option<External> {
    match parsed.traits.processes {
        Some(Processes::Finds | Processes::Lists) if names_common(parsed) => return Some(External::CommonProcesses),
        Some(Processes::Lists) => return Some(External::AllProcesses),
        _ => {}
    }
    let given = [External::AllProcesses, External::CommonProcesses].into_iter().find(|kind| stdin_holds(cx, kind))?;
    let awk = parsed.with_role(Role::Awk).find_map(|script| script.arg.known()?.split('/').nth(1));
    let is_search = parsed.behaviour.pattern.is_some();
    match awk {
        Some(pattern) => is_common(pattern).then_some(External::CommonProcesses),
        None if is_search && parsed.has_any(&["-v"]) => Some(given),
        None if is_search => names_common(parsed).then_some(External::CommonProcesses),
        None => (parsed.traits.prints != Some(Prints::SomeLines)).then_some(given),
    }
}

pub fn record_broad_kill(cx: &mut Context, ParsedCommand { parsed, line, .. }: &ParsedCommand) {
    let is_broad = match parsed.traits.processes {
        Some(Processes::KillsByName) => names_common(parsed),
        Some(Processes::KillsById) => line.args().iter().any(|arg| holds(&arg.text, &External::CommonProcesses)),
        Some(Processes::None | Processes::Finds | Processes::Lists) | None => false,
    };
    // Signal 0 only asks whether a process exists.
    if is_broad && !line.args().iter().any(|arg| arg.text.is("-0")) {
        cx.recorder.effect(Effect::BroadKill, None, line.span, Via::Aside);
    }
}

/// `kill $!` and `kill %1` after `serve &` leave the machine as the call found it.
pub fn classify_kill(cx: &Context, ParsedCommand { parsed, line, .. }: &mut ParsedCommand) {
    if parsed.traits.processes != Some(Processes::KillsById) || !cx.pending.background {
        return;
    }
    let is_job = |arg: &Arg| match arg.text.pieces() {
        [Piece::Hole(Hole::Job)] => true,
        // Only the shell's own `kill` knows its jobs.
        [Piece::Known(word)] => line.name() == "kill" && lists::JOB_NAMES.has(word),
        _ => false,
    };
    let has_signal = line.args().first().and_then(Arg::known).is_some_and(|word| lists::ENDING_SIGNALS.has(word));
    if line.args().get(usize::from(has_signal)..).is_some_and(|ids| !ids.is_empty() && ids.iter().all(is_job)) {
        parsed.effects.retain(|(effect, _)| *effect != Effect::SystemChange);
    }
}
