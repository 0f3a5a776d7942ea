//! `callvet approve` and `callvet reject`: a person's answer to a request.

use clap::Args;
use serde_json::{Value, json};

use super::environment::machine;
use super::judge::Judge;
use super::outcome::{Context, Error, Outcome, Status};
use super::pending::resume;
use super::print::{self, STRONG, paint};
use super::remember::{Remembered, remember};
use crate::host::{claude, claude_questions};
use crate::model::{Call, Verdict};
use crate::state::Machine;
use crate::state::requests::{self, Answer, Record, Store};
use crate::text::escape::visible;

const HOW_TO_ANSWER: &str = "give a label or free text with --answer; among several questions, as --answer 2=TEXT";

#[derive(Args)]
pub struct Approve {
    /// The request's id, from `callvet pending`
    id: String,
    /// Run this shell command in place of the agent's
    #[arg(long, value_name = "COMMAND", group = "change")]
    command: Option<String>,
    /// Give the tool this whole input in place of the agent's
    #[arg(long, value_name = "JSON", group = "change")]
    input: Option<String>,
    /// Answer the agent's question with a label or free text. Among several questions: 2=TEXT
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["change", "remember"])]
    answer: Vec<String>,
    /// Also add the narrowest rule that allows the call to your policy
    #[arg(long)]
    remember: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct Reject {
    /// The request's id, from `callvet pending`
    id: String,
    /// What the agent is told
    #[arg(long, short, value_name = "TEXT")]
    message: Option<String>,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub fn approve(arguments: &Approve) -> Outcome {
    let machine = machine()?;
    let (store, record) = find(&machine, &arguments.id)?;
    let input = arguments.changed_input(&record.call())?;
    let call = Call { input: input.clone().unwrap_or_else(|| record.input.clone()), ..record.call() };
    if input.is_some() && record.call().command().is_some() && call.command().is_none_or(|it| it.trim().is_empty()) {
        return Err(Error::with_help("the changed call has no command", "to run nothing, use `callvet reject`"));
    }
    let judge = Judge::new(&machine, &record.project, record.policy.as_deref());
    if let Some(problem) = judge.policy.problems.first() {
        return Err(Error::with_help(format_args!("the policy does not load: {problem}"), "mend it and try again"));
    }
    let evaluation = judge.evaluate(&call);
    if evaluation.verdict == Verdict::Deny {
        let reason = evaluation.reason();
        let message = format!("an approval never lifts a deny: {}", reason.trim_start_matches("callvet: "));
        return Err(Error::with_help(message, "the request is unchanged"));
    }
    give(&store, &record, Answer::Approved { input })?;
    let remembered = if arguments.remember { remember(&machine, &record, &judge, &call) } else { Ok(None) };
    // The store is still locked, so no hook has seen the approval that is taken back.
    if let Err(cause) = &remembered {
        store.save(&record).context(format_args!("the call is approved, but no rule was added: {cause}"))?;
    }
    drop(store);
    report("Approved", &record, remembered?, arguments.json)
}

pub fn reject(arguments: &Reject) -> Outcome {
    let (store, record) = find(&machine()?, &arguments.id)?;
    let message = arguments.message.clone().filter(|message| !message.trim().is_empty());
    give(&store, &record, Answer::Rejected { message })?;
    drop(store);
    report("Rejected", &record, None, arguments.json)
}

impl Approve {
    fn changed_input(&self, call: &Call) -> Result<Option<Value>, Error> {
        if !claude_questions::questions(call).is_empty() {
            let answered = claude_questions::answered(call, &self.answer);
            return answered.map(Some).map_err(|why| Error::with_help(why, HOW_TO_ANSWER));
        }
        let fields = match (&self.command, &self.input, call.command().and(call.input.as_object())) {
            _ if !self.answer.is_empty() => return Err(Error::new("this request asks no question")),
            (None, None, _) => return Ok(None),
            (None, Some(json), _) => serde_json::from_str(json).context("--input is not a JSON object")?,
            (Some(command), _, Some(fields)) => {
                fields.clone().into_iter().chain([("command".into(), command.as_str().into())]).collect()
            }
            (Some(_), _, None) => {
                return Err(Error::with_help(format_args!("{} takes no shell command", call.tool), "use --input"));
            }
        };
        Ok(Some(Value::Object(fields)))
    }
}

/// An answer can be changed until the agent has had it.
fn find(machine: &Machine, id: &str) -> Result<(Store, Record), Error> {
    let store = Store::open(machine).context(format_args!("cannot read the requests in {}", machine.state))?;
    let record = store.iter().flat_map(|store| &store.records).find(|record| record.id == id).cloned();
    let help = "`callvet pending` lists those that wait";
    match store.zip(record) {
        None => Err(Error::with_help(format_args!("there is no request {id}"), help)),
        Some((_, record)) if record.closed => Err(Error::with_help(format_args!("request {id} is over"), help)),
        Some((_, record)) if claude::enclosing_session().is_some_and(|session| session == record.session) => Err(
            Error::with_help("a session cannot answer its own request", "a person must run this, outside the session"),
        ),
        Some(found) => Ok(found),
    }
}

fn give(store: &Store, record: &Record, answer: Answer) -> Result<(), Error> {
    store
        .save(&Record { answer: Some(answer), updated: requests::now(), ..record.clone() })
        .context("cannot save the answer")
}

fn report(kind: &str, record: &Record, remembered: Option<Remembered>, json: bool) -> Outcome {
    if json {
        let answer = kind.to_lowercase();
        print::json(&json!({ "id": record.id, "answer": answer, "remembered": remembered, "resume": resume(record) }))?;
        return Ok(Status::Fine);
    }
    if let Some(Remembered { file, rules }) = remembered {
        print::line(format_args!("Added to {}:", paint(STRONG, visible(&file))))?;
        rules.lines().try_for_each(|line| print::line(format_args!("  {}", visible(line))))?;
    }
    print::line(format_args!("{kind} {}. To go on:\n  {}", paint(STRONG, &record.id), visible(&resume(record))))?;
    Ok(Status::Fine)
}
