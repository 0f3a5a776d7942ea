//! The hook: one payload in, one reply or silence out.

use std::process::ExitCode;
use std::{env, io};

use super::environment::{current_folder, machine, payload_if_any};
use super::flags::HookFlags;
use super::judge::{Judge, project_for};
use super::outcome::{Context, Error};
use super::{headless, notify, refusal};
use crate::host::claude::{self, Session};
use crate::host::{Event, Host, Message, PayloadError, Request};
use crate::model::path;
use crate::state::sessions;

pub fn run(flags: &HookFlags) -> ExitCode {
    refusal::on_panic();
    vet(flags).map_or_else(|cause| refusal::refuse(cause).into(), |()| ExitCode::SUCCESS)
}

fn vet(flags: &HookFlags) -> Result<(), Error> {
    let Some(mut request) = receive(flags.host).map_err(Error::new)? else { return Ok(()) };
    request.calls_mut().for_each(|call| call.agents.extend(flags.agent.clone()));
    // Codex's `cwd` is whatever the model chose for this call, but it starts a hook where the session began.
    if request.host == Host::Codex && request.workspace.is_none() {
        request.workspace = Some(current_folder()?);
    }
    let machine = machine()?;
    // The hook starts wherever the agent last went, and the agent may have put a policy of its own there.
    let anchored =
        |file: &String| claude::project_folder().map_or_else(|| file.clone(), |project| path::join(&project, file));
    let policy = flags.policy.as_ref().map(anchored);
    let mut judge = Judge::new(&machine, &project_for(&request)?, policy.as_deref());
    judge.dirs.searched = Some(sessions::searched(&machine, &request.ids.session));
    let session = Session {
        headless: flags.headless,
        approve_prompts: flags.approve_prompts,
        variable: |name| env::var_os(name),
    };
    let response = headless::rule(&machine, &judge, &session, policy.as_deref(), &mut request)?;
    for file in response.evaluation.findings.iter().flat_map(|finding| &finding.secrets) {
        sessions::note_search(&machine, &request.ids.session, file)
            .context(format_args!("cannot note in {} that a search may print a line of {file}", machine.state))?;
    }
    if response.verdict.stops() && refusal::is_stdout_closed() {
        return Err(Error::new("the reply cannot be written: stdout is closed"));
    }
    response.reply(&request).map_or(Ok(()), |reply| refusal::send(reply).context("the reply cannot be written"))?;
    super::log::keep(&machine, &judge, &request, &response.evaluation, response.verdict);
    if let Some(notice) = &response.notice {
        notify::send(&machine, &judge, &request, &response.evaluation, notice);
    }
    // The process ends here, which frees a large policy or call faster than dropping it would.
    std::mem::forget((judge, response, request));
    Ok(())
}

/// The request on stdin; `None` for an event that is not handled.
fn receive(named: Option<Host>) -> Result<Option<Request>, PayloadError> {
    let message = Message::read(io::stdin().lock(), named);
    if let Ok(Some(event)) = message.event() {
        refusal::answer(message.host, event);
    }
    message.request()
}

/// Denies a prompt for a hook that was registered with bad arguments, and says whether it did.
/// Every other event is refused by the exit code of a usage error.
pub fn refuse_misuse(mistake: &clap::Error) -> bool {
    let received = payload_if_any(|stdin| {
        let message = Message::read(stdin, None);
        (message.host, message.event().ok().flatten())
    });
    let Some((host, Some(Event::Prompt))) = received else { return false };
    refusal::answer(host, Event::Prompt);
    let text = mistake.to_string();
    refusal::refuse(text.lines().next().unwrap_or_default().trim_start_matches("error: ")) == 0
}
