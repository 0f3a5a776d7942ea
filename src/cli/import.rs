//! `callvet import`: Claude Code's permission rules as a policy.

use clap::Args;
use serde_json::{Value, json};

use super::outcome::Outcome;
use super::print;
use crate::authoring::import::{Imported, import};

#[derive(Args)]
pub struct Arguments {
    /// Claude Code's settings files [default: your own, and this project's shared and local ones]
    #[arg(value_name = "SETTINGS")]
    files: Vec<String>,
    /// Report the policy and what became of each rule as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (policy, imported) = import(&arguments.files)?;
    if arguments.json {
        print::json(&json!({ "policy": policy, "rules": imported.iter().map(report).collect::<Value>() }))
    } else {
        print::line(policy.trim_end())
    }
}

fn report(imported: &Imported) -> Value {
    let Imported { rule, translation } = imported;
    let carried = match (translation.tables.is_empty(), &translation.shortfall) {
        (true, _) => "no",
        (false, Some(_)) => "partly",
        (false, None) => "yes",
    };
    json!({
        "rule": rule.shown(),
        "list": rule.verdict,
        "file": rule.file,
        "carried": carried,
        "reason": translation.shortfall,
        "remove": imported.is_removable(),
    })
}
