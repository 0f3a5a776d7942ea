//! Calls that wait for a person: parking them, answering them, and giving the answer when the call comes again.

pub mod allow;
mod answer;
mod flow;
mod remember;

use serde_json::{Value, json};

pub use answer::OpenRequest;
pub use remember::Remembered;
pub(super) use remember::add_session_rules;

use crate::state::requests::Record;

/// A request as scripts and notifiers get it. A record without an id stands for one of the host's own prompts.
pub fn listing(record: &Record) -> Value {
    let id = Some(&record.id).filter(|id| !id.is_empty());
    let kind = if record.parked.is_empty() { "subagent" } else { "parked" };
    json!({
        "id": id,
        "kind": id.map_or("prompt", |_| kind),
        "created": record.created,
        "session": record.session,
        "tool_use_ids": record.parked,
        "tool": record.tool,
        "command": record.call().command(),
        "input": record.input,
        "cwd": record.cwd,
        "project": record.project,
        "agents": record.agents,
        "rule": record.rule,
        "reason": record.reason,
        "resume": id.map(|_| resume_command(record)),
    })
}

/// The shell command that takes the session up again. A parked call would be lost to a prompt; a refused one needs it.
pub fn resume_command(record: &Record) -> String {
    let prompt = format!("Request {} has been answered. Repeat its call exactly.", record.id);
    let mut words = vec!["claude", "-p", "--resume", &record.session];
    words.extend(record.mode.iter().flat_map(|mode| ["--permission-mode", mode]));
    words.extend(record.parked.is_empty().then_some(prompt.as_str()));
    format!("cd {} && {}", shell_words::quote(&record.project), shell_words::join(words))
}
