//! `callvet init`: writes a short commented policy.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};

use super::outcome::{Context, Error, Outcome};
use super::{environment, print};
use crate::model::path;
use crate::state::{PROJECT_POLICY, find_project};
use crate::text::escape::visible;

const STARTER: &str = include_str!("../../policies/starter.toml");

#[derive(clap::Args)]
pub struct Arguments {
    /// Write this project's .claude/callvet.toml, not your own policy
    #[arg(long)]
    project: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let file = if arguments.project {
        path::join(&find_project(&environment::current_folder()?), PROJECT_POLICY)
    } else {
        environment::machine()?.user_policy()
    };
    let folder = path::parent(&file).unwrap_or("/");
    fs::create_dir_all(folder).context(format_args!("cannot create {folder}"))?;
    match File::create_new(&file).and_then(|mut new| new.write_all(STARTER.as_bytes())) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
            return Err(Error::with_help(format_args!("{file} already exists"), "edit it, or move it away first"));
        }
        written => written.context(format_args!("cannot write {file}"))?,
    }
    if arguments.json {
        return print::json(&serde_json::json!({ "file": file }));
    }
    print::line(format_args!("Wrote {}", visible(&file)))?;
    if arguments.project {
        print::line("Until you run `callvet trust`, it can only make verdicts stricter. So can each later edit.")?;
    }
    Ok(())
}
