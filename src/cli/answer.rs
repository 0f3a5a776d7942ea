//! `callvet approve` and `callvet reject`: a person's answer to a request.

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use serde_json::{Value, json};

use super::outcome::{Context, Error, Outcome};
use super::print::{self, STRONG, paint};
use crate::hook::approval::{OpenRequest, Remembered, resume_command};
use crate::host::claude::questions;
use crate::model::Call;
use crate::state::environment::machine;
use crate::text::escape::visible;

const HOW_TO_ANSWER: &str = "give a label or free text with --answer; among several questions, as --answer 2=TEXT";

#[derive(Args)]
pub struct Approve {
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
    #[command(flatten)]
    request: Request,
}

#[derive(Args)]
pub struct Reject {
    /// What the agent is told
    #[arg(long, short, value_name = "TEXT")]
    message: Option<String>,
    #[command(flatten)]
    request: Request,
}

#[derive(Args)]
struct Request {
    /// The request's id, from `callvet pending`
    id: String,
    /// Log this person as the one who answered [default: your user name]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    by: Option<String>,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub fn approve(arguments: &Approve) -> Outcome {
    answer(&arguments.request, "Approved", |request| {
        let input = arguments.changed_input(&request.record.call())?;
        request.approve(input, arguments.remember)
    })
}

pub fn reject(Reject { message, request }: &Reject) -> Outcome {
    answer(request, "Rejected", |request| request.reject(message.clone()).map(|()| None))
}

impl Approve {
    fn changed_input(&self, call: &Call) -> Result<Option<Value>, Error> {
        if !questions::questions(call).is_empty() {
            let answered = questions::answered(call, &self.answer);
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

fn answer(request: &Request, kind: &str, give: impl FnOnce(OpenRequest) -> Outcome<Option<Remembered>>) -> Outcome {
    let machine = machine()?;
    let open = OpenRequest::find(&machine, &request.id, request.by.clone())?;
    let record = &open.record.clone();
    let remembered = give(open)?;
    if request.json {
        let answer = kind.to_lowercase();
        let resume = resume_command(record);
        return print::json(&json!({ "id": record.id, "answer": answer, "remembered": remembered, "resume": resume }));
    }
    if let Some(Remembered { file, rules }) = remembered {
        print::line(format_args!("Added to {}:", paint(STRONG, visible(&file))))?;
        rules.lines().try_for_each(|line| print::line(format_args!("  {}", visible(line))))?;
    }
    print::line(format_args!("{kind} {}. To go on:\n  {}", paint(STRONG, &record.id), visible(&resume_command(record))))
}
