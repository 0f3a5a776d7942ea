//! `callvet log`: the decisions that the hook has logged.

use std::path::PathBuf;
use std::time::SystemTime;

use clap::{Args, ValueEnum};

use super::outcome::{Error, Outcome};
use super::print::{self, FAINT, count, note, paint};
use crate::host::Host;
use crate::host::history::{Audit, CallOutcome, Entry, Observation, Record};
use crate::model::{Verdict, path};
use crate::state::environment::{current_project, machine};
use crate::state::log;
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
    /// Only this session's calls; `*` is a wildcard
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only the call to which the host gave this id, or that made or used this request
    #[arg(long, value_name = "ID")]
    call: Option<String>,
    /// Only this user's calls; `*` is a wildcard
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Only this machine's calls; `*` is a wildcard
    #[arg(long, value_name = "NAME")]
    machine: Option<String>,
    /// Only this coding agent's calls
    #[arg(long, value_name = "NAME")]
    host: Option<Host>,
    /// Only decisions by this version of callvet; `*` is a wildcard
    #[arg(long, value_name = "VERSION")]
    callvet_version: Option<String>,
    /// Only decisions under the policy whose hash starts like this
    #[arg(long, value_name = "HASH")]
    policy_hash: Option<String>,
    /// Only calls that this person approved or rejected; `*` is a wildcard
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// Only calls that ended in these ways, separated by commas
    #[arg(long, value_delimiter = ',')]
    outcome: Vec<CallOutcome>,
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
    /// Read this log, such as a collector's, in place of your own. Give several oldest first
    #[arg(long, value_name = "FILE")]
    file: Vec<PathBuf>,
    /// Print each entry as one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let project = arguments.here.then(current_project).transpose()?;
    let files = match arguments.file.as_slice() {
        [] => log::files(&machine()?).into_iter().filter(|file| file.is_file()).collect(),
        named => named.to_vec(),
    };
    let contents = log::read(&files)?;
    if contents.damaged_lines > 0 {
        note(format_args!("skipped {}", count(contents.damaged_lines, "damaged line")));
    }
    let found: Vec<_> = contents.entries.iter().filter(|entry| arguments.wants(entry, project.as_deref())).collect();
    if found.is_empty() && !arguments.json {
        note(if contents.entries.is_empty() { "nothing has been logged yet" } else { "no entry matches" });
    }
    let earlier = arguments.last.map_or(0, |last| found.len().saturating_sub(last));
    found.into_iter().skip(earlier).try_for_each(|entry| if arguments.json { print::json(entry) } else { show(entry) })
}

impl Arguments {
    fn wants(&self, entry: &Entry, project: Option<&str>) -> bool {
        let fits = |pattern: &Option<String>, names: &[String]| {
            pattern.as_ref().is_none_or(|pattern| names.iter().any(|name| glob::stars(pattern, name)))
        };
        let Audit { session, call_id, user, machine, request, answer, outcome } = &entry.audit;
        let observed_rule = entry.observed.as_ref().map_or(&[][..], |observed| observed.rule.as_slice());
        let verdict = if self.observed { entry.observed.as_ref().map(|it| it.verdict) } else { Some(entry.verdict) };
        verdict.is_some_and(|verdict| self.verdict.is_empty() || self.verdict.contains(&verdict))
            && (fits(&self.rule, observed_rule) || (!self.observed && fits(&self.rule, entry.rule.as_slice())))
            && fits(&self.tool, std::slice::from_ref(&entry.tool))
            && fits(&self.agent, &entry.agents)
            && fits(&self.session, session.as_slice())
            && (fits(&self.call, call_id.as_slice()) || fits(&self.call, request.as_slice()))
            && fits(&self.user, user.as_slice())
            && fits(&self.machine, machine.as_slice())
            && self.host.is_none_or(|host| entry.host == Some(host.name()))
            && fits(&self.callvet_version, entry.callvet_version.as_slice())
            && self.policy_hash.as_ref().is_none_or(|start| entry.policy.iter().any(|hash| hash.starts_with(start)))
            && fits(&self.by, answer.as_ref().map_or(&[][..], |answer| answer.by.as_slice()))
            && (self.outcome.is_empty() || outcome.is_some_and(|outcome| self.outcome.contains(&outcome)))
            && self.since.is_none_or(|since| humantime::parse_rfc3339(&entry.time).is_ok_and(|time| time >= since))
            && project.is_none_or(|project| path::beneath(&entry.project, project).is_some())
            && self.text.as_ref().is_none_or(|text| Record::from(entry.clone()).call.subject().contains(text))
    }
}

fn show(entry: &Entry) -> Result<(), Error> {
    let (time, verdict) = (paint(FAINT, visible(&entry.time)), print::verdict(entry.verdict));
    let agents = entry.agents.iter().map(|agent| format!("agent {agent}"));
    let observed = entry.observed.iter().map(|Observation { verdict, rule, .. }| match rule {
        Some(rule) => format!("would be {verdict} by {rule}"),
        None => format!("would be {verdict}"),
    });
    let Audit { request, answer, outcome, .. } = &entry.audit;
    let request = request.iter().map(|id| format!("request {id}"));
    let answer = answer.iter().map(|answer| {
        let kind = if answer.approved { "approved" } else { "rejected" };
        let changed = if answer.input.is_some() { " with another input" } else { "" };
        answer.by.as_ref().map_or_else(|| format!("{kind}{changed}"), |by| format!("{kind}{changed} by {by}"))
    });
    let outcome = outcome.iter().filter_map(|outcome| Some(outcome.to_possible_value()?.get_name().to_owned()));
    let rule = entry.rule.iter().cloned();
    let tags: Vec<_> = rule.chain(agents).chain(observed).chain(request).chain(answer).chain(outcome).collect();
    let tags = if tags.is_empty() { String::new() } else { format!("  ({})", visible(&tags.join(", "))) };
    let call = Record::from(entry.clone()).call.one_line();
    print::line(format_args!("{time}  {verdict:5}  {call}{}", paint(FAINT, tags)))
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
