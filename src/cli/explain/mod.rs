//! `callvet --explain`: a dry run by the hook's own evaluation.

mod json;
pub(super) mod layout;
mod outline;
mod samples;
mod table;
mod text;
mod underline;

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::{fs, slice};

use clap::Args;
use serde_json::Value;

use super::outcome::{Context, Error, Outcome};
use super::print;
use crate::Guard;
use crate::authoring::Hint;
use crate::format::MODES;
use crate::host::claude::permissions::Permissions;
use crate::host::claude::sources::Source;
use crate::host::{self, Host, Request};
use crate::model::path::{join, normalize};
use crate::state::RealDisk;
use crate::state::environment::{current_folder, machine, project_for};

#[derive(Args)]
pub struct Arguments {
    /// Shell commands, each one quoted. With no call given, commands or hook payloads are read from stdin
    #[arg(value_name = "COMMAND")]
    commands: Vec<String>,
    /// A file of samples: a shell command or a hook payload on each line
    #[arg(long, value_name = "FILE")]
    file: Vec<String>,
    /// A call of this tool, by Claude Code's name for it
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// The tool's input, a JSON object
    #[arg(long, value_name = "JSON", requires = "tool")]
    input: Option<String>,
    /// The coding agent that makes the calls [default: told from a payload, or claude]
    #[arg(long, value_name = "NAME")]
    host: Option<Host>,
    /// The folder that the calls start in [default: the payload's, or the current one]
    #[arg(long, value_name = "FOLDER")]
    cwd: Option<String>,
    /// The host's permission mode [default: the payload's, or "default"]
    #[arg(long)]
    mode: Option<String>,
    /// Judge the calls as this agent's
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Use this policy, trusted, in place of the user's and the project's
    #[arg(long, value_name = "FILE")]
    policy: Option<String>,
    /// Print one line of JSON for each call
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (machine, here) = (machine()?, current_folder()?);
    let layout = layout::Layout::new(&machine.home);
    let mut guards = HashMap::new();
    host::unix_path(arguments.cwd.as_deref()).map_err(Error::new)?;
    arguments.check_mode()?;
    let cwd = arguments.cwd.as_ref().map(|cwd| normalize(&join(&here, cwd)));
    for (index, mut request) in arguments.requests(&here)?.into_iter().enumerate() {
        request.workspace = request.workspace.filter(|_| cwd.is_none());
        for call in request.calls_mut() {
            call.cwd = cwd.clone().or(call.cwd.take());
            call.mode = arguments.mode.clone().or(call.mode.take());
            call.agents.extend(arguments.agent.clone());
        }
        let (guard, permissions) = guards.entry(project_for(&request)?).or_insert_with_key(|project| {
            let guard = Guard::load(&machine, project, arguments.policy.as_deref());
            let permissions = Permissions::new(&Source::all(&guard.dirs, &RealDisk), &guard.dirs);
            (guard, permissions)
        });
        arguments.agent.iter().try_for_each(|name| guard.policy.check_agent(name))?;
        let evaluation = guard.evaluate_request(&mut request);
        let prediction = (request.host == Host::Claude).then(|| permissions.predict(&request.call, &evaluation));
        let hint = Hint::find(guard, &request.call, &evaluation, &RealDisk);
        if arguments.json {
            print::json(&json::report(&request.call, &evaluation, prediction.as_ref(), hint.as_ref()))?;
        } else {
            if index > 0 {
                print::line(text::divider(&layout))?;
            }
            print::line(text::render(&request, &evaluation, prediction.as_ref(), hint.as_ref(), &layout))?;
        }
    }
    // `--explain rm notes.txt` would otherwise seem to say that this delete is allowed.
    if !arguments.json && arguments.commands.len() > 1 && !arguments.commands.iter().any(|it| it.contains(' ')) {
        let whole = arguments.commands.join(" ");
        print::note(format_args!("each word was judged as a command. For one, write {}", shell_words::quote(&whole)));
    }
    Ok(())
}

impl Arguments {
    /// A misspelt mode would be judged like the default one. Other hosts have names of their own.
    fn check_mode(&self) -> Result<(), Error> {
        match self.mode.as_deref().filter(|_| self.host.unwrap_or_default() == Host::Claude) {
            Some(mode) if !MODES.contains(&mode) => Err(Error::with_help(
                format_args!("Claude Code has no mode `{mode}`"),
                format_args!("give one of {}", MODES.join(", ")),
            )),
            Some(_) | None => Ok(()),
        }
    }

    fn requests(&self, here: &str) -> Result<Vec<Request>, Error> {
        let mut calls: Vec<_> = self.commands.iter().map(|command| samples::shell(command, here, self.host)).collect();
        if let Some(tool) = &self.tool {
            let input: serde_json::Map<String, Value> =
                serde_json::from_str(self.input.as_deref().unwrap_or("{}")).context("--input is not a JSON object")?;
            let mut request = samples::shell("", here, self.host);
            (request.call.tool, request.call.input) = (tool.clone(), input.into());
            host::unix_paths(&request).map_err(Error::new)?;
            calls.push(request);
        }
        let stdin = "-".to_owned();
        let use_stdin = calls.is_empty() && self.file.is_empty() && !io::stdin().is_terminal();
        for file in if use_stdin { slice::from_ref(&stdin) } else { &self.file } {
            let (name, text) = if *file == stdin {
                ("stdin", io::read_to_string(io::stdin()))
            } else {
                (&**file, fs::read_to_string(file))
            };
            calls.extend(samples::parse(name, &text.context(format_args!("cannot read {name}"))?, here, self.host)?);
        }
        if calls.is_empty() {
            return Err(Error::with_help("there is no call to explain", "try callvet --explain 'git push --force'"));
        }
        Ok(calls)
    }
}
