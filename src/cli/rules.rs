//! `callvet rules`: every rule in force, with its layer and its place.

use std::process::ExitCode;

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::environment;
use super::outcome::{Outcome, gate};
use super::print::{self, FAINT, paint};
use crate::Guard;
use crate::authoring::in_force::{Listed, Status, in_force};
use crate::model::{BaseDirs, path};
use crate::text::escape::{shortened, visible};

/// Characters of a rule's entries that are printed. `--json` has them all.
const SHOWN: usize = 60;

#[derive(clap::Args)]
pub struct Arguments {
    /// Use this policy, trusted, in place of the user's and the project's
    #[arg(long, value_name = "FILE")]
    policy: Option<String>,
    /// List the rules as this agent's table changes them
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome<ExitCode> {
    let project = environment::session_project(None)?;
    let Guard { policy, dirs } = Guard::load(&environment::machine()?, &project, arguments.policy.as_deref());
    arguments.agent.iter().try_for_each(|name| policy.check_agent(name))?;
    let rules = in_force(&policy, arguments.agent.as_deref());
    let problems = Vec::from_iter(policy.problems.iter().map(ToString::to_string));
    let printed = if arguments.json {
        print::json(&json!({ "rules": rules, "problems": problems }))
    } else {
        for problem in &problems {
            print::note(format_args!("every call asks, because the policy does not load: {problem}"));
        }
        table(&rules, &dirs)
    };
    gate(printed, !problems.is_empty())
}

fn table(rules: &[Listed], dirs: &BaseDirs) -> Outcome {
    if rules.is_empty() {
        return print::line("No rule is in force.");
    }
    let place = |Listed { file, line, .. }: &Listed| {
        let in_home = || path::beneath(file, &dirs.home).map(|rest| format!("~/{rest}"));
        let short = path::beneath(file, &dirs.project).map(String::from).or_else(in_home);
        visible(&format!("{}:{line}", short.as_ref().unwrap_or(file))).into_owned()
    };
    let widest = |text: &dyn Fn(&Listed) -> String| rules.iter().map(|rule| text(rule).width()).max().unwrap_or(0);
    let (ids, places) = (widest(&|rule| visible(&rule.id).into()), widest(&place));
    rules.iter().try_for_each(|rule| {
        let status = match rule.status {
            Status::InForce => "",
            Status::AwaitsTrust => " (waits for `callvet trust`)",
            Status::Observed => " (only observed)",
            Status::UntilTrusted => " (holds until `callvet trust`)",
        };
        print::line(format_args!(
            "{:5}  {:ids$}  {:7}  {:places$}  {} {}{status}",
            print::verdict(rule.verdict),
            visible(&rule.id),
            rule.layer,
            paint(FAINT, place(rule)),
            rule.matcher,
            visible(&shortened(&rule.entries.join(", "), SHOWN)),
        ))
    })
}
