//! Headless agents: requests and their answers, inherited bounds, the notifier and the brief.

mod answers;
mod audit;
mod brief;
mod lineage;
mod notify;
mod round_trip;
mod store;

use std::process::Command;

use serde_json::Value;

use crate::support::scratch::{Run, Scratch};

const POLICY: &str = r#"
[[defer]]
id = "ship"
command = "ship"

[[defer]]
id = "ledger"
write = "sub/ledger"

[[defer]]
tool = ["AskUserQuestion", "Agent", "Grep"]

[[deny]]
id = "never"
command = "sink"
"#;
const USER_POLICY: &str = "~/.config/callvet/policy.toml";
const REQUESTS: &str = "~/.local/state/callvet/requests";

/// A home with [`POLICY`] and a folder `sub` in its project.
fn scratch() -> Scratch {
    let scratch = Scratch::with_policy(POLICY);
    scratch.write("sub/file", "");
    scratch
}

fn with(payload: &Value, field: &str, value: impl Into<Value>) -> Value {
    let mut payload = payload.clone();
    payload[field] = value.into();
    payload
}

impl Scratch {
    /// The hook as `claude -p` starts it.
    fn unattended_hook(&self, flags: &[&str]) -> Command {
        let mut hook = self.command(flags);
        hook.env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli").env("CLAUDE_CODE_SESSION_ATTENDED", "0");
        hook
    }

    fn unattended(&self, payload: &Value) -> Run {
        self.feed(self.unattended_hook(&[]), payload.to_string())
    }

    fn waiting(&self) -> Vec<String> {
        let listed = self.run(&["pending", "--json"]).json();
        listed.as_array().unwrap().iter().map(|request| request["id"].as_str().unwrap().into()).collect()
    }

    /// Makes the only waiting request, and gives its id.
    #[track_caller]
    fn park(&self, payload: &Value) -> String {
        assert_eq!(self.unattended(payload).verdict(), "defer");
        let [id] = self.waiting().try_into().unwrap();
        id
    }

    #[track_caller]
    fn park_and_approve(&self, payload: &Value, flags: &[&str]) -> String {
        let id = self.park(payload);
        self.run(&[&["approve", &id], flags].concat()).success();
        id
    }

    fn in_sub(&self, payload: &Value) -> Value {
        with(payload, "cwd", self.path("sub").to_str())
    }
}

impl Run {
    fn reply(&self, field: &str) -> Value {
        self.json()["hookSpecificOutput"][field].clone()
    }

    fn reason(&self) -> String {
        self.reply("permissionDecisionReason").as_str().unwrap().into()
    }
}
