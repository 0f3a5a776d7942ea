//! The hook's part in undo: saving before a call, and telling the person after it how to get lost work back.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use super::response::{CANNOT_ASK, Response};
use super::{Hook, refusal};
use crate::host::claude::end::{self, CallEnd};
use crate::host::{Event, Host, Request, claude};
use crate::model::{BaseDirs, Verdict, path};
use crate::policy::Evaluation;
use crate::state::saved::{self, About, Loss, Store, Targets, Unsaved, prune};
use crate::state::{Machine, environment};
use crate::text::escape::shortened;
use crate::text::{count, redact};

const CANNOT_SAVE: &str = "files.cannot-save";
const LONGEST_PATH: usize = 100;

/// Saves what the call would change. Where that fails and something would be lost, the response becomes an ask.
pub(super) fn before_call(hook: &Hook, request: &Request, response: &mut Response, start: Instant) {
    let Hook { machine, guard, .. } = hook;
    if request.event == Event::Prompt || response.verdict == Verdict::Deny || !guard.policy.saves() {
        return;
    }
    let mut targets = Targets::default();
    let add = |targets: &mut Targets, evaluation: &Evaluation| {
        targets.add(&evaluation.findings.iter().map(|finding| &finding.action).collect::<Vec<_>>());
    };
    add(&mut targets, &response.evaluation);
    if targets.is_empty() {
        return;
    }
    request.more.iter().for_each(|part| add(&mut targets, &guard.evaluate(part)));
    let own = set_aside_project(request, &guard.dirs);
    targets.around = own.as_ref().map(|_| guard.dirs.project.clone().into());
    let dirs = own.as_ref().unwrap_or(&guard.dirs);
    let about = About {
        project: dirs.project.clone(),
        host: request.host.name(),
        session: request.ids.session.clone(),
        summary: saved::summary(&request.call, &dirs.project),
        was_asked: response.verdict.stops(),
        in_background: targets.in_background || end::runs_in_background(&request.call),
    };
    let call = request.ids.call.clone().filter(|_| (request.host, request.event) == (Host::Claude, Event::ToolCall));
    let unsaved = saved::before_call(machine, dirs, targets, about, call, start);
    prune_if_due(machine);
    if let Some(unsaved) = unsaved {
        object(hook, request, response, &unsaved);
    }
}

/// A session's folder is its project after all if the repository around it, which was taken for that, ignores it.
fn set_aside_project(request: &Request, dirs: &BaseDirs) -> Option<BaseDirs> {
    let is_named = request.host == Host::Claude && claude::project_folder().is_some();
    let folder = path::normalize(environment::session_folder(request).filter(|_| !is_named)?);
    let is_own = folder != dirs.project && saved::is_set_aside(dirs, folder.as_ref());
    is_own.then(|| BaseDirs { project: folder, ..dirs.clone() })
}

fn object(hook: &Hook, request: &Request, response: &mut Response, Unsaved { path, why }: &Unsaved) {
    let what = format!("{} cannot be saved first, because {}", named(path, &hook.guard.dirs.project), why.text());
    if response.verdict.stops() {
        let reason = response.reason.take().unwrap_or_else(|| response.evaluation.reason());
        let is_said = reason.contains(CANNOT_SAVE);
        response.reason = Some(if is_said { reason } else { format!("{reason} It could not be undone: {what}.") });
    } else if !is_settled(&response.evaluation) {
        let verdict = hook.guard.policy.preset_ask(&request.call.agents);
        response.verdict = request.host.supported_verdict(request.event, verdict);
        response.rule = Some(CANNOT_SAVE);
        let refused = if response.verdict == Verdict::Deny && verdict != Verdict::Deny { CANNOT_ASK } else { "" };
        response.reason =
            Some(format!("callvet: this call could not be undone: {what} (rule {CANNOT_SAVE}).{refused}"));
    }
}

/// Whether a call that goes ahead was approved by a person, or let through by a rule that overrides the ask.
fn is_settled(evaluation: &Evaluation) -> bool {
    let mut matched = evaluation.findings.iter().flat_map(|finding| &finding.matched);
    evaluation.verdict.stops() || matched.any(|rule| rule.id == CANNOT_SAVE)
}

pub(super) fn after_call(machine: &Machine, CallEnd { session, call, goes_on, .. }: &CallEnd, start: Instant) {
    if let Some(loss) = saved::after_call(machine, session, call, *goes_on, start) {
        let _ = refusal::send(&end::message(&sentence(&loss)));
    }
}

fn sentence(Loss { id, project, removed, replaced }: &Loss) -> String {
    let first = removed.iter().chain(replaced).next().map(|path| named(path, project)).unwrap_or_default();
    let (others, them) = match removed.len() + replaced.len() {
        ..=1 => (String::new(), "it"),
        all => (format!(" and {}", count(all - 1, "other file")), "them"),
    };
    let change = match (removed.is_empty(), replaced.is_empty()) {
        (false, false) => "removed or replaced",
        (false, true) => "removed",
        (true, _) => "replaced",
    };
    format!("callvet saved {first}{others} before this call {change} {them}. To undo: callvet undo {id}")
}

fn named(file: &Path, project: &str) -> String {
    let file = file.to_string_lossy();
    shortened(
        &redact::text(path::beneath(&file, project).filter(|rest| !rest.is_empty()).unwrap_or(&file)),
        LONGEST_PATH,
    )
}

fn prune_if_due(machine: &Machine) {
    if prune::take_turn(&Store::new(machine))
        && let Ok(binary) = env::current_exe()
    {
        let mut command = Command::new(binary);
        command.arg("prune").current_dir("/").env_clear().env("HOME", &machine.home);
        // The host waits for whatever holds its pipes. If this does not start, the next one that is due will.
        let _ = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn();
    }
}
