//! `callvet undo`: puts back what a call or a session changed.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::changes::NOTHING_CHANGED;
use super::changes::words::{OPEN_ENDED, cautions, heading, no_match, shown, spelt};
use super::outcome::{self, Context, Error, Outcome};
use super::print::{self, ERROR, FAINT, GREEN, HELP, RED, YELLOW, count, more, note, paint};
use crate::state::environment::{current_folder, machine};
use crate::state::find_project;
use crate::state::saved::{
    About, ChangedCall, History, NoMatch, Operation, Plan, Progress, Step, Store, prune, real_entry,
};
use crate::text::escape::visible;

const PROGRESS: &str = "{msg} {wide_bar} {pos}/{len}";
const LISTED: usize = 20;

#[derive(Args)]
pub struct Arguments {
    /// A call's id from `callvet changes`, and paths to which the undo is limited. Without an id, the latest call that
    /// is not undone yet
    #[arg(value_name = "ID|PATH")]
    words: Vec<OsString>,
    /// Undo a whole session: that of ID, or else the latest
    #[arg(long)]
    session: bool,
    /// Show the plan and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome<ExitCode> {
    let (machine, here) = (machine()?, current_folder()?);
    let (store, dirs) = (Store::new(&machine), machine.dirs(&find_project(&here)));
    let history = History::read(&store, &dirs).context("cannot read the saved calls")?;
    let (here, calls) = (Path::new(&here), arguments.calls(&history, Path::new(&here))?);
    if history.damaged > 0 {
        let message = format!("{} of calls cannot be read", count(history.damaged, "saved record"));
        // The latest call may be among them, and an earlier one is not what the person wants undone.
        if arguments.words.is_empty() && history.is_latest_damaged {
            return Err(Error::with_help(message, "name a call that `callvet changes` lists"));
        }
        note(message);
    }
    if calls.is_empty() && !arguments.json {
        let is_undone = history.calls(None).any(|call| !call.is_unconfirmed);
        note(if is_undone { "every call that changed files here is undone already" } else { NOTHING_CHANGED });
        return print::line("Nothing to undo.").map(|()| ExitCode::SUCCESS);
    }

    let style = ProgressStyle::with_template(PROGRESS).context("cannot draw a progress bar")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let progress = |progress| match progress {
        Progress::Stage(name, length) => {
            bar.set_length(length as u64);
            bar.set_position(0);
            bar.set_message(name);
        }
        Progress::Done => bar.inc(1),
    };
    let about = About {
        project: dirs.project.clone(),
        host: "callvet".into(),
        summary: arguments.summary(&calls),
        ..About::default()
    };
    let about = Some(about).filter(|_| !arguments.dry_run && !calls.is_empty());
    let mut plan = Plan::new(&history, &calls, about, &progress).context("cannot plan the undo")?;
    // Whether anyone reads the output must not decide whether the files come back.
    let announced = bar.suspend(|| arguments.announce(&calls, &plan.steps, here));
    let id = if arguments.dry_run { None } else { plan.apply(&progress) };
    drop(bar);

    let is_whole = !plan.steps.iter().any(|step| refusal(step).is_some()) && !calls.iter().any(|call| call.is_damaged);
    let id = id.filter(|_| plan.steps.iter().any(is_done));
    let printed = announced.and_then(|()| match arguments.json {
        true => print::json(&json!({
            "id": id,
            "dry_run": arguments.dry_run,
            "undoes": calls.iter().map(|call| &call.record.id).collect::<Vec<_>>(),
            "notes": calls.iter().flat_map(cautions).collect::<Vec<_>>(),
            "steps": plan.steps.iter().map(step_json).collect::<Vec<_>>(),
        })),
        false => arguments.report(&plan.steps, id.as_deref(), here),
    });
    outcome::gate(printed, !is_whole)
}

/// The hidden command that the hook starts when the store is due to be pruned.
pub fn prune() -> Outcome {
    prune::run(&Store::new(&machine()?)).context("cannot prune the saved files")
}

impl Arguments {
    /// The first word is an id if some call has it, and otherwise a path like the rest.
    fn calls<'h>(&self, history: &'h History, here: &Path) -> Result<Vec<ChangedCall<'h>>, Error> {
        let first = self.words.first().map(|word| word.to_string_lossy().into_owned());
        let (selection, has_id) = match history.select(first.as_deref(), self.session) {
            Err(NoMatch::Unknown) => (history.select(None, self.session), false),
            selection => (selection, first.is_some()),
        };
        let first = first.unwrap_or_default();
        let selection = selection.map_err(|cause| no_match(cause, &first))?;
        let paths: Vec<_> = self.words.iter().skip(has_id.into()).map(|word| real_entry(here.join(word))).collect();
        let calls = history.to_undo(selection, &paths);
        let is_changed =
            |path: &Path| calls.iter().flat_map(|call| &call.changes).any(|change| change.path.starts_with(path));
        match paths.iter().position(|path| !is_changed(path)) {
            None => Ok(calls),
            Some(0) if !has_id && first.len() >= 4 && first.chars().all(|digit| digit.is_ascii_hexdigit()) => {
                Err(no_match(NoMatch::Unknown, &first))
            }
            Some(index) => {
                let path = paths.get(index).map(|path| shown(path, here, false)).unwrap_or_default();
                let message = match (has_id || self.session, calls.first()) {
                    (true, _) => format!("{path} is not among those changes"),
                    (false, Some(call)) => format!(
                        "{path} was not changed by {}, the latest call to change the other paths",
                        call.record.id
                    ),
                    (false, None) => format!("no call that is still to undo has changed {path}"),
                };
                Err(Error::with_help(message, "nothing was undone; `callvet changes` lists the calls with their paths"))
            }
        }
    }

    fn summary(&self, calls: &[ChangedCall]) -> String {
        let id = calls.first().map(|call| call.record.id.as_str()).unwrap_or_default();
        format!("callvet undo {}{id}", if self.session { "--session " } else { "" })
    }

    /// What is said before any file is touched.
    fn announce(&self, calls: &[ChangedCall], steps: &[Step], here: &Path) -> Outcome {
        if self.json {
            return Ok(());
        }
        let verb = if self.dry_run { "Would undo" } else { "Undoing" };
        print::line(format_args!("{verb} {}:", count(calls.len(), "call")))?;
        calls.iter().take(LISTED).try_for_each(|call| print::line(format_args!("  {}", heading(call.record))))?;
        more(calls.len(), LISTED)?;
        print::line("")?;
        calls.iter().flat_map(cautions).for_each(note);
        if calls.iter().any(ChangedCall::may_include_others) {
            note(OPEN_ENDED);
        }
        for step in steps.iter().filter(|step| step.changed_later && is_done(step)) {
            let path = shown(&step.path, here, false);
            note(format_args!("{path} was changed again later; undo takes that back too, and saves it first"));
        }
        Ok(())
    }

    fn report(&self, steps: &[Step], id: Option<&str>, here: &Path) -> Outcome {
        // A folder that comes or goes with its contents needs no line.
        let is_implied = |index: usize, step: &Step| {
            matches!(step.operation, Operation::Restore | Operation::Remove)
                && steps.get(index + 1).is_some_and(|next| next.path.starts_with(&step.path))
        };
        let worth_a_line =
            steps.iter().enumerate().filter(|(index, step)| !is_implied(*index, step)).map(|(_, step)| step);
        let (done, left): (Vec<_>, Vec<_>) = worth_a_line.partition(|step| is_done(step));
        let limit = if self.dry_run { usize::MAX } else { LISTED };
        done.iter().take(limit).try_for_each(|step| self.line(step, here))?;
        more(done.len(), limit)?;
        left.iter().try_for_each(|step| self.line(step, here))?;

        let refused = left.iter().filter(|step| refusal(step).is_some()).count();
        let mut sentences = Vec::new();
        if refused > 0 {
            sentences.push(paint(ERROR, format_args!("{} cannot be put back.", count(refused, "path"))).to_string());
        }
        sentences.extend(match (done.len(), self.dry_run) {
            (0, _) => (refused == 0).then(|| "Everything is already as it was.".into()),
            (_, true) => Some("Nothing was changed.".into()),
            (some, false) => Some(format!("Put {} back.", count(some, "path"))),
        });
        sentences.extend(id.map(|id| format!("To reverse this: {}", paint(HELP, format_args!("callvet undo {id}")))));
        print::line(format_args!("{}{}", if steps.is_empty() { "" } else { "\n" }, sentences.join(" ")))
    }

    fn line(&self, step: &Step, here: &Path) -> Outcome {
        let (style, planned, done, remark) = match &step.operation {
            Operation::Restore => (GREEN, "restore", "restored", None),
            Operation::SetMode => (GREEN, "restore", "restored", Some("its mode".into())),
            Operation::MoveBack(from) => {
                (GREEN, "restore", "restored", Some(format!("moved back from {}", shown(from, here, false))))
            }
            Operation::Rename(old) => (GREEN, "rename", "renamed", Some(format!("to {}", shown(old, here, false)))),
            Operation::Remove => (YELLOW, "remove", "removed", None),
            Operation::Keep => (FAINT, "keep", "kept", Some("it holds other files".into())),
            Operation::Refuse(why) => (RED, "refuse", "refused", Some(why.to_string())),
        };
        let is_folder = step.wanted.is_folder() || (step.found.is_folder() && step.wanted.file().is_none());
        let remark = remark.map(|remark| format!(": {}", visible(&remark))).unwrap_or_default();
        let label = paint(style, if self.dry_run { planned } else { done });
        print::line(format_args!("  {label:8}  {}{remark}", shown(&step.path, here, is_folder)))
    }
}

fn is_done(step: &Step) -> bool {
    !matches!(step.operation, Operation::Keep | Operation::Refuse(_))
}

fn refusal(step: &Step) -> Option<String> {
    if let Operation::Refuse(why) = &step.operation { Some(why.to_string()) } else { None }
}

fn step_json(step: &Step) -> serde_json::Value {
    let action = match step.operation {
        Operation::Restore | Operation::SetMode | Operation::MoveBack(_) | Operation::Rename(_) => "restore",
        Operation::Remove => "remove",
        Operation::Keep => "keep",
        Operation::Refuse(_) => "refuse",
    };
    json!({ "path": spelt(&step.path), "action": action, "changed_later": step.changed_later, "reason": refusal(step) })
}
