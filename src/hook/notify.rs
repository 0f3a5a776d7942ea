//! Starts the policy's notifier when a call waits for a person. Nothing here bears on a verdict.

use std::env;
use std::io::{self, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use super::approval::listing;
use super::{Hook, Response};
use crate::Guard;
use crate::host::Request;
use crate::model::{Verdict, path};
use crate::policy::Evaluation;
use crate::state::Machine;
use crate::state::requests::Record;
use crate::text::{escape, redact};

/// A project can set a hook's own `PATH`, and so could pick the program.
const PATH: &str = "/usr/local/bin:/opt/homebrew/bin:/usr/bin:/bin";
/// How a desktop notifier finds the session's bus. The rest of a hook's environment holds keys, and a project's values.
const KEPT_VARIABLE: &str = "XDG_RUNTIME_DIR";

pub(super) fn send(Hook { machine, guard, .. }: &Hook, request: &Request, response: &Response) {
    let layers = [&guard.policy.trusted].into_iter().chain(&guard.policy.managed);
    for words in layers.filter(|_| response.notifies).filter_map(|layer| layer.notify.as_ref()) {
        let record = response.approval.clone().unwrap_or_else(|| prompt(guard, request, &response.evaluation).into());
        if let Err(cause) = start(machine, words, &record) {
            // The host keeps this in its debug log.
            let _ = writeln!(io::stderr(), "callvet: cannot start the notifier: {cause}");
        }
    }
}

fn prompt(guard: &Guard, request: &Request, evaluation: &Evaluation) -> Record {
    let ours = Some(evaluation).filter(|evaluation| evaluation.verdict >= Verdict::Ask);
    Record {
        session: request.ids.session.clone(),
        project: guard.dirs.project.clone(),
        rule: ours.and_then(Evaluation::deciding).and_then(|finding| finding.rule()).map(|rule| rule.id.clone()),
        reason: ours.map_or_else(|| "Claude Code asks for permission.".into(), Evaluation::reason),
        ..Record::new(&request.call)
    }
}

fn start(machine: &Machine, words: &[String], record: &Record) -> io::Result<()> {
    let Some((program, arguments)) = words.split_first() else { return Ok(()) };
    // A pipe would hold the hook until a large request was read. This file has no name, and goes with its last reader.
    machine.create_state()?;
    let mut input = tempfile::tempfile_in(&machine.state)?;
    let line = redact::json(&listing(record)).to_string();
    input.write_all(format!("{}\n", escape::json(&line)).as_bytes())?;
    input.rewind()?;
    let program = match program.strip_prefix("~/").unwrap_or(program) {
        _ if !program.contains('/') => program.clone(),
        from_home => path::join(&machine.home, from_home),
    };
    let mut command = Command::new(program);
    command.args(arguments).current_dir(&machine.home).env_clear();
    command.env("HOME", &machine.home).env("PATH", format!("{}/.local/bin:{PATH}", machine.home));
    command.envs(env::var_os(KEPT_VARIABLE).map(|value| (KEPT_VARIABLE, value)));
    // In a group of its own it outlives a host that ends its hooks' processes.
    command.stdin(input).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn().map(drop)
}
