//! The hook: one payload in, one reply or silence out.
//!
//! [`Guard`] gives the policy's verdict. This module adds all that depends on the session: the restrictions that
//! subagents inherit, approvals, saving for undo, the log and notifications. [`handle`] lists the steps.

pub mod approval;
pub mod brief;
pub mod doctor;
mod flags;
pub mod install;
mod lasting_binary;
mod notify;
pub mod refusal;
mod response;
pub mod sandbox;
mod saving;
pub mod stdin;
pub mod subagents;
mod trust;

use std::process::ExitCode;
use std::time::Instant;
use std::{env, io, panic, process};

pub use flags::HookFlags;
use response::Response;

use crate::Guard;
use crate::host::claude::end::{self, CallEnd};
use crate::host::claude::{self, Session};
use crate::host::{Event, Host, Message, Request};
use crate::model::{Context, Error, Verdict, path};
use crate::state::{Machine, environment, log, sessions};
use crate::text::{escape, redact};

/// Stands in the log where a rule's id would.
const UNKNOWN_AGENT: &str = "(unknown agent)";

/// What every step needs to know.
struct Hook {
    machine: Machine,
    guard: Guard,
    session: Session,
    /// The hook's `--policy`.
    policy_file: Option<String>,
    /// The hook's `--agent`.
    agent: Option<String>,
}

/// Answers the payload on stdin. Any failure refuses the call.
pub fn run(flags: &HookFlags) -> ExitCode {
    refusal::on_panic();
    handle(flags).map_or_else(|cause| refusal::refuse(cause).into(), |()| ExitCode::SUCCESS)
}

fn handle(flags: &HookFlags) -> Result<(), Error> {
    let (start, mut message) = (Instant::now(), Message::read(io::stdin().lock(), flags.host));
    if let Some(end) = CallEnd::of(&mut message.payload) {
        after_call(|machine| {
            let _ = log::note_end(machine, &end);
            if !end.goes_on {
                sandbox::placeholders::after_call(&end.session, Some(&end.call));
            }
            saving::after_call(machine, &end, start);
        });
        return Ok(());
    }
    if let Some(session) = end::declined_in(&message.payload) {
        after_call(|machine| {
            let _ = log::note_declined(machine, session);
            sandbox::placeholders::after_call(session, None);
        });
        return Ok(());
    }
    let Some(mut request) = receive(message, flags)? else { return Ok(()) };
    let hook = Hook::load(flags, &request)?;
    let mut response = hook.decide(&mut request)?;
    saving::before_call(&hook, &request, &mut response, start);
    sandbox::placeholders::before_call(&request, &mut response);
    // What a later verdict depends on is stored before the reply, so that a failure can still refuse the call.
    hook.update_session(&request, &response)?;
    response.message = trust::announcement(&hook, &request);
    response.send(&request)?;
    // Nothing from here on may fail: the host would take that for the hook's answer.
    let _ = response.decided(&request).log(&hook.machine, &hook.guard.policy, &hook.guard.dirs.project);
    approval::allow::keep_call(&hook, &request, &response);
    notify::send(&hook, &request, &response);
    trust::keep_copy(&hook);
    // The process ends here, which frees a large policy or call faster than dropping it would.
    std::mem::forget((hook, response, request));
    Ok(())
}

/// The call is over, so nothing here may fail or hold anything up.
fn after_call(take_note: impl FnOnce(&Machine)) {
    panic::set_hook(Box::new(|_| process::exit(0)));
    if let Ok(machine) = environment::machine() {
        take_note(&machine);
    }
}

/// `None` for an event that is not handled.
fn receive(message: Message, flags: &HookFlags) -> Result<Option<Request>, Error> {
    if let Ok(Some(event)) = message.event() {
        refusal::set_event(message.host, event);
    }
    let Some(mut request) = message.request().map_err(Error::new)? else { return Ok(None) };
    request.calls_mut().for_each(|call| call.agents.extend(flags.agent.clone()));
    // Codex's `cwd` is whatever the model chose for this call, but it starts a hook where the session began.
    if request.host == Host::Codex && request.workspace.is_none() {
        request.workspace = Some(environment::current_folder()?);
    }
    Ok(Some(request))
}

impl Hook {
    fn load(flags: &HookFlags, request: &Request) -> Result<Self, Error> {
        let machine = Machine { caches_policies: true, ..environment::machine()? };
        // The hook starts wherever the agent last went, and the agent may have put a policy of its own there.
        let anchored =
            |file: &String| claude::project_folder().map_or_else(|| file.clone(), |project| path::join(&project, file));
        let policy_file = flags.policy.as_ref().map(anchored);
        let mut guard = Guard::load(&machine, &environment::project_for(request)?, policy_file.as_deref());
        guard.dirs.created = Some(sessions::created(&machine, &request.ids.session));
        guard.dirs.searched = Some(sessions::searched(&machine, &request.ids.session));
        approval::add_session_rules(&mut guard, &machine, &request.ids.session);
        let session = Session {
            headless: flags.headless,
            approve_prompts: flags.approve_prompts,
            variable: |name| env::var_os(name),
        };
        Ok(Self { machine, guard, session, policy_file, agent: flags.agent.clone() })
    }

    /// Afterwards the request's call is the one that was judged.
    fn decide(&self, request: &mut Request) -> Result<Response, Error> {
        if let Some(Err(cause)) = self.agent.as_ref().map(|name| self.guard.policy.check_agent(name)) {
            let reason = format!("callvet: {cause}. Every call is denied until the user fixes that.");
            let reason = escape::visible(&redact::text(&reason)).into_owned();
            let response = Response::because(Verdict::Deny, self.guard.evaluate_request(request), reason);
            return Ok(Response { rule: Some(UNKNOWN_AGENT), ..response });
        }
        if request.host != Host::Claude {
            let evaluation = self.guard.evaluate_request(request);
            return Ok(Response::without_approvals(request, evaluation));
        }
        subagents::inherit(&self.machine, &self.guard.policy, &request.ids, &mut request.call.agents)?;
        let response = self.respond_with_approvals(request);
        let mut response = response.context(format_args!("cannot keep requests in {}", self.machine.state))?;
        response.notifies |= request.event == Event::Prompt && response.verdict == Verdict::Pass;
        Ok(response)
    }

    fn update_session(&self, request: &Request, response: &Response) -> Result<(), Error> {
        let Self { machine, guard, .. } = self;
        if (request.host, request.event) == (Host::Claude, Event::ToolCall) && response.verdict != Verdict::Deny {
            subagents::record_parent(machine, &guard.policy, request)?;
        }
        response.evaluation.findings.iter().flat_map(|finding| &finding.secrets).try_for_each(|file| {
            sessions::note_search(machine, &request.ids.session, file)
                .context(format_args!("cannot note in {} that a search may print a line of {file}", machine.state))
        })
    }
}

/// Denies a prompt for a hook that was registered with bad arguments, and says whether it did.
/// Every other event is refused by the exit code of a usage error.
pub fn refuse_bad_arguments(usage_error: &str) -> bool {
    let received = stdin::payload_if_any(|stdin| {
        let message = Message::read(stdin, None);
        (message.host, message.event().ok().flatten())
    });
    let Some((host, Some(Event::Prompt))) = received else { return false };
    refusal::set_event(host, Event::Prompt);
    refusal::refuse(usage_error.lines().next().unwrap_or_default().trim_start_matches("error: ")) == 0
}
