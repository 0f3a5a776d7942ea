//! `callvet brief`: what an agent may not do and what to do instead, told before it wastes a turn.

use clap::Args;
use serde_json::json;

use super::outcome::{Error, Outcome};
use super::print;
use crate::Guard;
use crate::hook::stdin::payload_if_any;
use crate::hook::{brief, subagents};
use crate::host::PayloadError;
use crate::host::claude::start::{self, Start};
use crate::state::environment::{machine, session_project};

#[derive(Args)]
pub struct Arguments {
    /// Use this policy, trusted, in place of the user's and the project's
    #[arg(long, value_name = "FILE")]
    policy: Option<String>,
    /// Speak to this agent, as well as to the one that the host names
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let Start { event, resumed, ids, cwd, agent } = receive().map_err(Error::new)?;
    let machine = machine()?;
    let project = session_project(cwd.as_deref())?;
    let policy = Guard::load(&machine, &project, arguments.policy.as_deref()).policy;
    arguments.agent.iter().try_for_each(|name| policy.check_agent(name))?;
    let mut agents: Vec<_> = agent.into_iter().chain(arguments.agent.clone()).collect();
    subagents::inherit(&machine, &policy, &ids, &mut agents)?;
    let text = (policy.trusted.brief != Some(false) && !resumed).then(|| brief::text(&policy, &agents));
    match (event, text) {
        (Some(event), Some(text)) => print::json(&start::reply(event, &text)),
        (None, text) if arguments.json => print::json(&json!({ "brief": text })),
        (None, Some(text)) => print::line(text),
        (_, None) => Ok(()),
    }
}

fn receive() -> Result<Start, PayloadError> {
    match payload_if_any(Start::read) {
        None | Some(Err(PayloadError::Empty)) => Ok(Start::default()),
        Some(start) => start,
    }
}
