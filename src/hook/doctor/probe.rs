//! Starting the registered binary on a call that it must deny.
//!
//! It runs in a home of its own, under a policy of one rule. So it logs nothing for the user, and no policy that a
//! project names can make it start a notifier.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use serde_json::{Value, json};

use super::Report;
use super::registration::{Registered, install};
use crate::hook::HookFlags;
use crate::host::claude::settings::Scope;
use crate::host::{Event, claude};
use crate::model::BaseDirs;
use crate::model::{Context, Error, tool};

const POLICY: &str = "extends = []\n[[deny]]\nid = \"doctor.probe\"\ncommand = \"callvet-probe\"\n";
const TIMEOUT: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(5);

pub fn check(hook: &Registered, binary: &str, dirs: &BaseDirs, report: &mut Report) -> Result<(), Error> {
    let (file, name) = (Some(hook.file.as_str()), hook.expand(&hook.program, &dirs.home, &dirs.project));
    let is_bare = !name.contains('/');
    let Some(program) = locate(&name) else {
        let (fault, remedy) = match is_bare {
            true => ("is not on PATH", "put it on the PATH with which Claude Code starts".into()),
            false => ("is missing, or is not executable", install(hook.scope)),
        };
        report.find("missing-binary", file, format!("the hook's program {name} {fault}"), remedy);
        return Ok(());
    };
    let real = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.into());
    // A repository can bring a local settings file as well as a shared one.
    let is_users_choice = matches!(hook.scope, Scope::User | Scope::Managed)
        || (is_bare && !real(&program).starts_with(real(Path::new(&dirs.project))));
    if !is_users_choice && real(&program) != Path::new(binary) {
        let message = format!("the project chose {name} as the hook, which is not this binary, so it was not tried");
        report.find("foreign-binary", file, message, install(hook.scope));
        return Ok(());
    }
    match probe(&program, &hook.flags).context("cannot set up the probe")? {
        Ok(()) => report.pass(format!("{} denied a probe", program.display())),
        Err(fault) => {
            let message = format!("given a call that it must deny, {} {fault}", program.display());
            report.find("probe-failed", file, message, install(hook.scope));
        }
    }
    Ok(())
}

pub fn locate(name: &str) -> Option<PathBuf> {
    let folders = if name.contains('/') { "/".into() } else { env::var_os("PATH")? };
    let is_program = |file: &PathBuf| {
        file.is_absolute() && fs::metadata(file).is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    env::split_paths(&folders).map(|folder| folder.join(name)).find(is_program)
}

/// The inner error says what the program did instead of denying.
fn probe(program: &Path, flags: &HookFlags) -> io::Result<Result<(), String>> {
    let folder = tempfile::tempdir()?;
    let home = folder.path();
    let [policy, payload, reply] = ["policy.toml", "payload.json", "reply.json"].map(|name| home.join(name));
    let call = json!({
        "hook_event_name": claude::event_name(Event::ToolCall),
        "cwd": home.to_string_lossy(),
        "permission_mode": "default",
        "tool_name": tool::BASH,
        "tool_input": { "command": "callvet-probe" },
    });
    fs::write(&policy, POLICY)?;
    fs::write(&payload, call.to_string())?;

    let mut command = Command::new(program);
    command.args(HookFlags { policy: Some(policy.to_string_lossy().into()), ..flags.clone() }.arguments());
    command.current_dir(home).env_clear().env("HOME", home).envs(env::var_os("PATH").map(|path| ("PATH", path)));
    // Files, since a pipe would stay open for as long as anything that the program starts.
    command.stdin(File::open(payload)?).stdout(File::create(&reply)?).stderr(Stdio::null());
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(cause) => return Ok(Err(format!("did not start: {cause}"))),
    };
    let start = Instant::now();
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if start.elapsed() < TIMEOUT => thread::sleep(POLL),
            None => {
                child.kill()?;
                child.wait()?;
                return Ok(Err(format!("gave no answer in {} seconds", TIMEOUT.as_secs())));
            }
        }
    };
    let reply: Value = serde_json::from_reader(io::BufReader::new(File::open(reply)?)).unwrap_or_default();
    Ok(match reply.pointer("/hookSpecificOutput/permissionDecision") {
        _ if !status.success() => Err(format!("failed ({status})")),
        Some(decision) if decision == "deny" => Ok(()),
        Some(_) | None => Err("did not deny it".into()),
    })
}
