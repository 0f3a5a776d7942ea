//! `callvet pending`: the requests that wait for a person, shown so that nothing in them can hide.

use clap::Args;
use unicode_width::UnicodeWidthChar;

use super::outcome::{Context, Outcome};
use super::print::{self, FAINT, STRONG, paint};
use crate::hook::approval::{listing, resume_command};
use crate::host::claude::questions::{self, Question};
use crate::model::Call;
use crate::state::environment::machine;
use crate::state::requests::{Record, Store};
use crate::text::escape::visible;

const LABEL_WIDTH: usize = 11;
/// The indent, the label and the bar in front of a value.
const MARGIN: usize = LABEL_WIDTH + 5;

#[derive(Args)]
pub struct Arguments {
    /// Only the requests of this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let machine = machine()?;
    let store = Store::open(&machine).context(format_args!("cannot read the requests in {}", machine.state))?;
    // The lock goes here, so that a pager cannot hold up every hook.
    let (mut records, unreadable) = store.map(|store| (store.records, store.unreadable)).unwrap_or_default();
    records.retain(|record| record.waits() && arguments.session.as_ref().is_none_or(|only| *only == record.session));
    for file in unreadable {
        print::note(format_args!("{} is damaged or from another version of callvet", file.display()));
    }
    if arguments.json {
        print::json(&records.iter().map(listing).collect::<Vec<_>>())
    } else if records.is_empty() {
        print::line("No request is waiting.")
    } else {
        print::line(records.iter().map(render).collect::<Vec<_>>().join("\n\n"))
    }
}

fn render(record: &Record) -> String {
    let Record { id, tool, .. } = record;
    let state = if record.parked.is_empty() { "refused in a subagent" } else { "parked" };
    let expired = if record.answer.is_some() { "; its approval has expired" } else { "" };
    let mut rows =
        vec![format!("{}  {}, {state} {}{expired}", paint(STRONG, plain(id)), plain(tool), print::ago(record.created))];
    let questions = questions::questions(&record.call());
    match record.input.as_object() {
        _ if !questions.is_empty() => rows.extend((1..).zip(&questions).flat_map(question)),
        Some(fields) => rows.extend(fields.iter().flat_map(|(name, value)| quote(name, &Call::text_of(value)))),
        None => rows.extend(quote("input", &record.input.to_string())),
    }
    let answer = match questions.len() {
        0 => String::new(),
        1 => " --answer TEXT".into(),
        many => (1..=many).map(|number| format!(" --answer {number}=TEXT")).collect(),
    };
    let facts = [
        ("folder", record.cwd.clone()),
        ("agent", Some(record.agents.join(", ")).filter(|names| !names.is_empty())),
        ("rule", record.rule.clone()),
        ("reason", Some(record.reason.trim_start_matches("callvet: ").into())),
        ("approve", Some(format!("callvet approve {id}{answer}"))),
        ("reject", Some(format!("callvet reject {id} --message TEXT"))),
        ("resume", Some(resume_command(record))),
    ];
    let fact = |(label, text): (&str, Option<String>)| {
        // A command stays on one line, to be copied.
        let lines = print::wrap(&plain(&text?), if label == "reason" { room() } else { usize::MAX });
        Some(format!("  {:LABEL_WIDTH$}   {}", paint(FAINT, label), lines.join(&format!("\n{:MARGIN$}", ""))))
    };
    rows.extend(facts.into_iter().filter_map(fact));
    rows.join("\n")
}

/// The columns for a value. A pipe has no end of them.
fn room() -> usize {
    print::columns().map_or(usize::MAX, |columns| columns.saturating_sub(MARGIN).max(MARGIN))
}

fn question((number, question): (usize, &Question)) -> Vec<String> {
    let mut rows = quote(&format!("question {number}"), &question.question);
    for choice in &question.options {
        let label = if question.multi_select { "  any of" } else { "  one of" };
        rows.extend(quote(label, format!("{}: {}", choice.label, choice.description).trim_end_matches(": ")));
    }
    rows
}

/// The agent's own text, each line behind a bar, so that none can pass for ours. A line that is too long for the
/// terminal goes on behind a dotted bar, and blank lines, which could scroll the rest away, are counted.
fn quote(label: &str, text: &str) -> Vec<String> {
    let lines: Vec<_> = text.split('\n').map(plain).collect();
    let mut rows = Vec::new();
    for run in lines.chunk_by(|one, next| one.trim().is_empty() && next.trim().is_empty()) {
        match run {
            [line] => rows.extend(wrap(line, room())),
            blanks => rows.push(format!("  ({} blank lines)", blanks.len())),
        }
    }
    let labels = [plain(label)].into_iter().chain(std::iter::repeat(String::new()));
    labels.zip(rows).map(|(label, row)| format!("  {:LABEL_WIDTH$} {row}", paint(FAINT, label))).collect()
}

fn wrap(line: &str, room: usize) -> Vec<String> {
    let (mut rows, mut row, mut used) = (Vec::new(), String::from("│ "), 0);
    for letter in line.chars() {
        let width = letter.width().unwrap_or_default();
        if used + width > room {
            rows.push(std::mem::replace(&mut row, "┆ ".into()));
            used = 0;
        }
        row.push(letter);
        used += width;
    }
    rows.push(row);
    rows
}

/// Also spells out blanks that a shell takes for letters: after a no-break space, `#` starts no comment.
fn plain(text: &str) -> String {
    let spell = |letter: char| match letter {
        _ if letter != ' ' && letter.is_whitespace() => letter.escape_default().to_string(),
        _ => letter.into(),
    };
    visible(text).chars().map(spell).collect()
}
