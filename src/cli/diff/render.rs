//! What `diff` found, as text, Markdown or JSON.

use serde_json::{Value, json};

use crate::authoring::TestCall;
use crate::authoring::diff::{Change, Comparison, Unproven};
use crate::cli::print::{self, FAINT, STRONG, count, paint};
use crate::model::path;
use crate::state::example_dirs;
use crate::text::escape::{shortened, visible};

/// How many lines a section has, and how many characters of a call are shown. JSON has all.
const ROWS: usize = 40;
const WIDTH: usize = 200;

/// Every row is one line and starts with words of ours, so no text of a user's can close a code fence.
struct Section {
    title: String,
    rows: Vec<String>,
}

pub fn text(report: &Comparison) -> String {
    let block = |Section { title, rows }| format!("{}\n  {}\n\n", paint(STRONG, title), rows.join("\n  "));
    let blocks: String = sections(report).map(block).collect();
    format!("{blocks}{} {}", paint(STRONG, conclusion(report)), extent(report))
}

pub fn markdown(report: &Comparison) -> String {
    let block = |Section { title, rows }| {
        let rows = anstream::adapter::strip_str(&rows.join("\n")).to_string();
        format!("\n\n### {title}\n\n```text\n{rows}\n```")
    };
    let blocks: String = sections(report).map(block).collect();
    format!("## callvet diff\n\n**{}** {}{blocks}", conclusion(report), extent(report))
}

pub fn json(report: &Comparison) -> Value {
    let unproven = |Unproven { key, message, agent, origin }: &Unproven| {
        let (file, line) = origin.as_ref().map(|origin| (&origin.file, origin.line)).unzip();
        json!({ "key": key, "message": message, "agent": agent, "file": file, "line": line })
    };
    let change = |Change { call, branch, old, new, times }: &Change| {
        json!({
            "tool": call.tool, "input": call.input, "cwd": call.cwd, "agent": call.agents.first(),
            "mode": call.mode, "branch": branch, "old": old, "new": new, "times": times,
        })
    };
    json!({
        "may_loosen": report.may_loosen(),
        "loosened": report.loosened.iter().map(change).collect::<Value>(),
        "unproven": report.unproven.iter().map(unproven).collect::<Value>(),
        "tightened": report.tightened.iter().map(change).collect::<Value>(),
        "probes": report.probes,
        "history": report.history,
        "shared_files": report.shared,
    })
}

fn sections(report: &Comparison) -> impl Iterator<Item = Section> {
    let Comparison { loosened, tightened, .. } = report;
    let shared = |file: &String| format!("both extend {}", visible(file));
    [
        section("Loosened", "call", loosened, change),
        section("Not provably tightening", "change", &report.unproven, unproven),
        section("Tightened", "call", tightened, change),
        section("Not compared, being the same on both sides", "file", &report.shared, shared),
    ]
    .into_iter()
    .flatten()
}

fn conclusion(report: &Comparison) -> &'static str {
    match (report.loosened.is_empty(), report.unproven.is_empty()) {
        (false, _) => "This change loosens the policy.",
        (true, false) => "This change may loosen the policy.",
        (true, true) => "This change loosens nothing.",
    }
}

fn extent(report: &Comparison) -> String {
    let Some(history) = &report.history else { return "No history was given.".into() };
    let skipped = if history.skipped > 0 { format!("; {} could not be read", history.skipped) } else { "".into() };
    let calls = count(history.calls, "call");
    format!("Of {calls} in the history it loosens {} and tightens {}{skipped}.", history.loosened, history.tightened)
}

fn section<T>(title: &str, noun: &str, items: &[T], row: impl Fn(&T) -> String) -> Option<Section> {
    items.first()?;
    let more = (items.len() > ROWS).then(|| format!("and {} more, which --json lists", items.len() - ROWS));
    let rows = items.iter().take(ROWS).map(row).chain(more).collect();
    Some(Section { title: format!("{title}: {}", count(items.len(), noun)), rows })
}

fn unproven(change: &Unproven) -> String {
    let agent = change.agent.as_ref().map(|agent| format!("for agent {agent}, ")).unwrap_or_default();
    // A rule without an id is named by its place already.
    let place = change.origin.as_ref().filter(|origin| !change.message.contains(&format!("`{origin}`")));
    let place = place.map(|origin| format!("  ({origin})")).unwrap_or_default();
    let message = [agent.as_str(), &change.message].concat();
    format!("{:9}  {}{}", change.key, visible(&message), paint(FAINT, visible(&place)))
}

fn change(change: &Change) -> String {
    let Change { call, old, new, .. } = change;
    let whole = call.command().map_or_else(|| format!("{} {}", call.tool, call.input), String::from);
    let notes = notes(change);
    let notes = if notes.is_empty() { String::new() } else { format!("  ({})", notes.join(", ")) };
    let (before, after) = (print::verdict(old.verdict), print::verdict(new.verdict));
    format!("{before:5} -> {after:5}  {}{}", shortened(&whole, WIDTH), paint(FAINT, visible(&notes)))
}

/// What sets the call apart from an ordinary one, and the rules behind its verdicts.
fn notes(Change { call, branch, old, new, times }: &Change) -> Vec<String> {
    let project = example_dirs().project;
    let folder = call.cwd.as_deref().filter(|cwd| *times == 0 && *cwd != project);
    let same_rule = old.rule == new.rule;
    let notes = [
        (*times > 0).then(|| format!("{} in the history", count(*times, "time"))),
        call.agents.first().map(|agent| format!("agent {agent}")),
        call.mode.as_ref().filter(|mode| *mode != TestCall::MODE).map(|mode| format!("mode {mode}")),
        branch.as_ref().filter(|branch| *branch != TestCall::BRANCH).map(|branch| format!("on {branch}")),
        folder.map(|cwd| format!("in {}", path::beneath(cwd, &project).unwrap_or(cwd))),
        old.rule.as_ref().filter(|_| !same_rule).map(|rule| format!("was {rule}")),
        new.rule.as_ref().map(|rule| format!("{} {rule}", if same_rule { "by" } else { "now" })),
    ];
    notes.into_iter().flatten().collect()
}
