//! The proposals as TOML to add to a policy, with their evidence in comments.

use std::cmp::Reverse;

use serde::Serialize;

use super::trial::{Trial, Tried};
use crate::cli::print::count;
use crate::policy::{GeneratedRule, Policy, review};
use crate::state;
use crate::text::escape::visible;
use crate::text::redact;

const LONGEST_EXAMPLE: usize = 120;

#[derive(Serialize)]
pub struct Report {
    calls: u64,
    damaged_lines: u64,
    calls_allowed: u64,
    prompts_saved: u64,
    rules: Vec<Proposal>,
    pub toml: String,
}

#[derive(Serialize)]
struct Proposal {
    matcher: &'static str,
    pattern: String,
    calls_allowed: u64,
    prompts_saved: u64,
    examples: Vec<String>,
    toml: String,
}

impl Report {
    pub fn new(trial: Trial) -> Self {
        let mut rules: Vec<_> = trial.rules.into_iter().map(Proposal::new).collect();
        rules.sort_by_key(|rule| Reverse((rule.prompts_saved, rule.calls_allowed)));
        let history = count(trial.read, "call");
        let mut toml = match rules.len() {
            0 => format!(
                "# No rule to propose from {history}: what is not allowed yet is rare, risky or stopped by a rule.\n"
            ),
            several => format!(
                "# From {history}: {} for {}. Read each one, and add those that you want to your policy.\n",
                count(several, "rule"),
                gain(trial.calls, trial.prompts)
            ),
        };
        toml.extend(trial.damage.sentence().map(|sentence| format!("# {}\n", visible(&sentence))));
        for rule in &rules {
            toml += &format!("\n# {}, such as:\n", gain(rule.calls_allowed, rule.prompts_saved));
            toml.extend(rule.examples.iter().map(|example| format!("#   {example}\n")));
            toml += &rule.toml;
        }
        let (calls_allowed, prompts_saved) = (trial.calls, trial.prompts);
        Self { calls: trial.read, damaged_lines: trial.damage.lines, calls_allowed, prompts_saved, rules, toml }
    }
}

impl Proposal {
    fn new(Tried { grant, calls, prompts, examples, command, .. }: Tried) -> Self {
        let toml =
            GeneratedRule { examples: example(&grant, command).into_iter().collect(), ..grant.clone() }.to_string();
        Self {
            matcher: grant.key,
            pattern: grant.pattern,
            calls_allowed: calls,
            prompts_saved: prompts,
            examples,
            toml,
        }
    }
}

fn gain(calls: u64, prompts: u64) -> String {
    format!("{} ({} saved)", count(calls, "call"), count(prompts, "prompt"))
}

/// The real `command`, or a made-up one where that depends on this machine or is not fit to store.
fn example(grant: &GeneratedRule, command: Option<String>) -> Option<String> {
    let (policy, dirs) = (GeneratedRule::added(&Policy::default(), [grant])?, state::example_dirs());
    let rule = policy.trusted.rules.first()?;
    let is_fit = |command: &String| command.len() <= LONGEST_EXAMPLE && !redact::text(command).contains(redact::MARK);
    let real = command.filter(|command| is_fit(command) && review::is_example(command, rule, &dirs));
    real.or_else(|| review::example(rule, &dirs).filter(is_fit))
}
