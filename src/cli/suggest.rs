//! `callvet suggest`: allow rules from history, as TOML to add to a policy, with their evidence in comments.

use std::cmp::Reverse;

use serde::Serialize;

use super::outcome::Outcome;
use super::print::{self, count};
use super::replay::Arguments;
use crate::authoring::suggest::{Evidence, Tried, suggest};
use crate::text::escape::visible;

#[derive(Serialize)]
struct Report {
    calls: u64,
    damaged_lines: u64,
    calls_allowed: u64,
    prompts_saved: u64,
    rules: Vec<Proposal>,
    toml: String,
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

pub fn run(arguments: &Arguments) -> Outcome {
    let report = Report::new(suggest(&arguments.source()?)?);
    if arguments.json { print::json(&report) } else { print::line(report.toml.trim_end()) }
}

impl Report {
    fn new(evidence: Evidence) -> Self {
        let mut rules: Vec<_> = evidence.rules.into_iter().map(Proposal::new).collect();
        rules.sort_by_key(|rule| Reverse((rule.prompts_saved, rule.calls_allowed)));
        let history = count(evidence.read, "call");
        let mut toml = match rules.len() {
            0 => format!(
                "# No rule to propose from {history}: what is not allowed yet is rare, risky or stopped by a rule.\n"
            ),
            several => format!(
                "# From {history}: {} for {}. Read each one, and add those that you want to your policy.\n",
                count(several, "rule"),
                gain(evidence.calls, evidence.prompts)
            ),
        };
        toml.extend(evidence.damage.sentence().map(|sentence| format!("# {}\n", visible(&sentence))));
        for rule in &rules {
            toml += &format!("\n# {}, such as:\n", gain(rule.calls_allowed, rule.prompts_saved));
            toml.extend(rule.examples.iter().map(|example| format!("#   {example}\n")));
            toml += &rule.toml;
        }
        let (calls_allowed, prompts_saved) = (evidence.calls, evidence.prompts);
        Self { calls: evidence.read, damaged_lines: evidence.damage.lines, calls_allowed, prompts_saved, rules, toml }
    }
}

impl Proposal {
    fn new(tried: Tried) -> Self {
        let toml = tried.toml();
        let Tried { generated_rule, calls, prompts, examples, .. } = tried;
        Self {
            matcher: generated_rule.key,
            pattern: generated_rule.pattern,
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
