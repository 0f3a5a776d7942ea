//! `callvet log`: the decisions that the hook has logged.

use std::collections::VecDeque;
use std::fs::File;
use std::io::BufReader;
use std::time::SystemTime;

use clap::Args;

use super::outcome::{Context, Error, Outcome};
use super::print::{self, FAINT, count, note, paint, verdict_style};
use crate::host::history::{Entry, Lines, Observation, Record};
use crate::model::{Verdict, path};
use crate::state::environment::{current_folder, machine};
use crate::state::{find_project, log};
use crate::text::escape::visible;
use crate::text::glob;

#[derive(Args)]
pub struct Arguments {
    /// Only calls whose command, path or URL holds this text
    text: Option<String>,
    /// Only these verdicts, separated by commas
    #[arg(long, value_delimiter = ',', value_parser = verdict)]
    verdict: Vec<Verdict>,
    /// Only this rule's decisions; `*` is a wildcard
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Only this tool's calls; `*` is a wildcard
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only this agent's calls; `*` is a wildcard
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only calls that would have got another verdict without `observe`. --verdict and --rule then mean that one
    #[arg(long)]
    observed: bool,
    /// Only from this long ago (90m, 2h, 7d) or this time in UTC (2026-03-01, 2026-03-01T09:30:00)
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<SystemTime>,
    /// Only this project's calls
    #[arg(long)]
    here: bool,
    /// Only the last N that match
    #[arg(long, short = 'n', value_name = "N")]
    last: Option<usize>,
    /// Print each entry as one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let project = arguments.here.then(current_folder).transpose()?.map(|folder| find_project(&folder));
    let (mut found, mut entries, mut damaged) = (VecDeque::new(), 0, 0);
    for file in log::files(&machine()?).iter().filter(|file| file.is_file()) {
        let unreadable = format!("cannot read {}", file.display());
        let mut lines = Lines::new(BufReader::new(File::open(file).context(&unreadable)?));
        while lines.advance().context(&unreadable)? > 0 {
            let whole = lines.text().and_then(Entry::parse);
            damaged += u64::from(whole.is_none() && lines.text() != Some(""));
            for entry in whole.map_or_else(|| Entry::recover(lines.bytes()), |entry| vec![entry]) {
                entries += 1;
                found.extend(Some(entry).filter(|entry| arguments.wants(entry, project.as_deref())));
                if arguments.last.is_some_and(|last| found.len() > last) {
                    found.pop_front();
                }
            }
        }
    }
    if damaged > 0 {
        note(format_args!("skipped {}", count(damaged, "damaged line")));
    }
    if found.is_empty() && !arguments.json {
        note(if entries == 0 { "nothing has been logged yet" } else { "no entry matches" });
    }
    found.into_iter().try_for_each(|entry| if arguments.json { print::json(&entry) } else { show(entry) })
}

impl Arguments {
    fn wants(&self, entry: &Entry, project: Option<&str>) -> bool {
        let fits = |pattern: &Option<String>, names: &[String]| {
            pattern.as_ref().is_none_or(|pattern| names.iter().any(|name| glob::stars(pattern, name)))
        };
        let observed_rule = entry.observed.as_ref().map_or(&[][..], |observed| observed.rule.as_slice());
        let verdict = if self.observed { entry.observed.as_ref().map(|it| it.verdict) } else { Some(entry.verdict) };
        verdict.is_some_and(|verdict| self.verdict.is_empty() || self.verdict.contains(&verdict))
            && (fits(&self.rule, observed_rule) || (!self.observed && fits(&self.rule, entry.rule.as_slice())))
            && fits(&self.tool, std::slice::from_ref(&entry.tool))
            && fits(&self.agent, &entry.agents)
            && self.since.is_none_or(|since| humantime::parse_rfc3339(&entry.time).is_ok_and(|time| time >= since))
            && project.is_none_or(|project| path::beneath(&entry.project, project).is_some())
            && self.text.as_ref().is_none_or(|text| Record::from(entry.clone()).call.subject().contains(text))
    }
}

fn show(entry: Entry) -> Result<(), Error> {
    let (time, verdict) = (visible(&entry.time).into_owned(), entry.verdict);
    let agents = entry.agents.iter().map(|agent| format!("agent {agent}"));
    let observed = entry.observed.iter().map(|Observation { verdict, rule, .. }| match rule {
        Some(rule) => format!("would be {verdict} by {rule}"),
        None => format!("would be {verdict}"),
    });
    let tags: Vec<_> = entry.rule.iter().cloned().chain(agents).chain(observed).collect();
    let tags = if tags.is_empty() { String::new() } else { format!("  ({})", visible(&tags.join(", "))) };
    let call = Record::from(entry).call.one_line();
    print::line(format_args!(
        "{}  {:5}  {call}{}",
        paint(FAINT, time),
        paint(verdict_style(verdict), verdict),
        paint(FAINT, tags)
    ))
}

fn verdict(name: &str) -> Result<Verdict, &'static str> {
    Verdict::named(name).ok_or("give allow, pass, ask, defer or deny")
}

fn moment(text: &str) -> Result<SystemTime, &'static str> {
    let ago = humantime::parse_duration(text).ok().and_then(|ago| SystemTime::now().checked_sub(ago));
    let at = |text: &str| humantime::parse_rfc3339_weak(text).ok();
    ago.or_else(|| at(text))
        .or_else(|| at(&format!("{text}T00:00:00")))
        .ok_or("give a span like 2h, or a date like 2026-03-01")
}
