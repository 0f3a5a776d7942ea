//! A subagent inherits the restrictions of the agent that starts it, so that starting one is no way around them.

use crate::host::{Ids, Request, claude};
use crate::model::{Context, Error};
use crate::policy::Policy;
use crate::state::{Machine, sessions};

/// Adds to a subagent's `agents` those that it descends from.
pub fn inherit(machine: &Machine, policy: &Policy, ids: &Ids, agents: &mut Vec<String>) -> Result<(), Error> {
    let Some(subagent) = ids.subagent.as_deref().filter(|_| policy.bounds_agents()) else { return Ok(()) };
    let recorded = sessions::inherited(machine, &ids.session, subagent, ids.transcript.as_deref());
    let recorded = recorded.context(format_args!("cannot read in {} which agent started this one", machine.state))?;
    // A skill named in the prompt forks before any call is judged. A project can set this variable, so it counts only
    // beside another name, where it can only make verdicts stricter.
    let main = claude::main_agent().filter(|_| !agents.is_empty());
    for name in recorded.into_iter().chain(main) {
        if policy.bounds_agent(&name) && !agents.contains(&name) {
            agents.push(name);
        }
    }
    Ok(())
}

/// Records the bounds of a caller that may be starting a subagent. A failure refuses the call.
pub fn record_parent(machine: &Machine, policy: &Policy, request: &Request) -> Result<(), Error> {
    let Request { call, ids, in_subagent, .. } = request;
    let bounded: Vec<_> = call.agents.iter().filter(|name| policy.bounds_agent(name)).cloned().collect();
    if bounded.is_empty() || !claude::starts_agents(&call.tool) {
        return Ok(());
    }
    let start = ids.call.as_deref().filter(|_| *in_subagent);
    sessions::bind(machine, &ids.session, start, bounded)
        .context(format_args!("cannot record in {} the restrictions that a subagent would inherit", machine.state))
}
