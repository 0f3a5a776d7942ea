//! `callvet suggest`: presets and allow rules from history, as TOML to add to a policy, with their evidence in comments.

use std::cmp::Reverse;

use serde::Serialize;

use super::init;
use super::outcome::Outcome;
use super::print::{self, count};
use super::replay::Arguments;
use crate::authoring::suggest::{Gain, Suggestion, Tried, suggest};
use crate::authoring::{policy_text, presets};
use crate::text::escape::visible;

#[derive(Serialize)]
struct Report {
    calls: u64,
    damaged_lines: u64,
    estimated: bool,
    calls_allowed: u64,
    prompts_saved: u64,
    presets: Vec<Preset>,
    rules: Vec<Proposal>,
    toml: String,
}

#[derive(Serialize)]
struct Preset {
    name: &'static str,
    calls_allowed: u64,
    prompts_saved: u64,
    examples: Vec<String>,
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
    fn new(Suggestion { presets, ruled_out, evidence, read, estimated, has_policy, damage }: Suggestion) -> Self {
        let gains = || presets.iter().map(|(_, gain)| gain).chain([&evidence.gain]);
        let (calls_allowed, prompts_saved) = (gains().map(|it| it.calls).sum(), gains().map(|it| it.prompts).sum());
        let presets: Vec<_> = presets.into_iter().map(Preset::new).collect();
        let mut rules: Vec<_> = evidence.rules.into_iter().map(Proposal::new).collect();
        rules.sort_by_key(|rule| Reverse((rule.prompts_saved, rule.calls_allowed)));
        let history = count(read, "call");
        let kinds = [(presets.len(), "preset"), (rules.len(), "rule")].into_iter().filter(|(number, _)| *number > 0);
        let mut toml = match kinds.map(|(number, noun)| count(number, noun)).collect::<Vec<_>>().join(" and ").as_str()
        {
            "" => format!(
                "# No rule to propose from {history}: what is not allowed yet is rare, risky or stopped by a rule.\n"
            ),
            proposed => format!(
                "# From {history}: {proposed} for {}. Read each one, and add those that you want to your policy.\n",
                gain(calls_allowed, prompts_saved)
            ),
        };
        toml.extend(estimated.then_some("# The counts are estimated from an even sample of the calls.\n"));
        toml.extend(damage.sentence().map(|sentence| format!("# {}\n", visible(&sentence))));
        for (name, all, refused) in &ruled_out {
            let (all, calls) = (gain(all.calls, all.prompts), refused.calls);
            toml += &such_as(&format!("Not `{name}`: of its {all}, {calls} met with a refusal"), &refused.examples);
        }
        for Preset { name, calls_allowed, prompts_saved, examples } in &presets {
            toml += &such_as(&format!("`{name}`: {}", gain(*calls_allowed, *prompts_saved)), examples);
        }
        toml.extend(extends(&presets.iter().map(|preset| preset.name).collect::<Vec<_>>(), has_policy));
        for rule in &rules {
            toml += &(such_as(&gain(rule.calls_allowed, rule.prompts_saved), &rule.examples) + &rule.toml);
        }
        Self { calls: read, damaged_lines: damage.lines, estimated, calls_allowed, prompts_saved, presets, rules, toml }
    }
}

impl Preset {
    fn new((name, Gain { calls, prompts, examples }): (&'static str, Gain)) -> Self {
        Self { name, calls_allowed: calls, prompts_saved: prompts, examples }
    }
}

impl Proposal {
    fn new(tried: Tried) -> Self {
        let toml = tried.toml();
        let Tried { generated_rule, gain: Gain { calls, prompts, examples }, .. } = tried;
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

/// How to get the presets. Appended to a policy that has keys or tables, an `extends` line would break it.
fn extends(names: &[&str], has_policy: bool) -> Option<String> {
    let base = names.iter().all(|name| presets::is_pack(name)).then_some("default");
    match names {
        [] => None,
        _ if has_policy => Some(format!("\n# To add to `extends` in your policy: {}\n", init::command(names))),
        _ => Some(format!("extends = [{}]\n", policy_text::entries(&[base.as_slice(), names].concat()))),
    }
}

fn such_as(heading: &str, examples: &[String]) -> String {
    examples.iter().fold(format!("\n# {heading}, such as:\n"), |text, example| text + "#   " + example + "\n")
}

fn gain(calls: u64, prompts: u64) -> String {
    format!("{} ({} saved)", count(calls, "call"), count(prompts, "prompt"))
}
