//! The `callvet` command: one file for each subcommand, which parses its flags and prints.

mod allow;
mod answer;
mod brief;
mod changes;
mod check;
mod diff;
mod doctor;
mod explain;
mod import;
mod init;
mod install;
mod log;
mod manual;
mod outcome;
mod pending;
mod print;
mod question;
mod replay;
mod rules;
mod sandbox;
mod schema;
mod suggest;
mod trust;
mod undo;

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::hook::{self, HookFlags};
use crate::state::environment;
use outcome::Outcome;

const EXAMPLES: &str = "\
Examples:
  callvet install
  callvet init
  callvet --explain 'cd build && rm -rf *'";

/// Judges a coding agent's tool calls by what they would really do.
///
/// Without a command it is the hook: it reads one payload on stdin and replies on stdout.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
struct Arguments {
    #[command(flatten, next_help_heading = "Hook options")]
    hook: HookFlags,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Show what a call would do and how it is judged, without running it
    #[command(long_flag = "explain")]
    Explain(explain::Arguments),
    /// List the calls that changed files in this project, or show one's diff
    Changes(changes::Arguments),
    /// Put back what a call or a session changed
    Undo(undo::Arguments),
    /// Remove the saved files that are too old or too many, as the hook does by itself
    #[command(hide = true)]
    Prune,
    /// Register the hook in the settings of Claude Code or another agent
    Install(install::Install),
    /// Remove the hook from those settings
    Uninstall(install::Uninstall),
    /// Have Claude Code's own sandbox enforce the policy in this project
    Sandbox(sandbox::Arguments),
    /// Find out whether the hook is really in force in Claude Code
    Doctor(doctor::Arguments),
    /// Print Claude Code's own permission rules as a policy
    Import(import::Arguments),
    /// Report every error in a policy, run its examples and tests, and warn of doubtful rules
    Check(check::Arguments),
    /// Show the calls whose verdict differs between two policies, and whether the change only tightens
    Diff(diff::Arguments),
    /// Print a JSON Schema of the policy format, for editors
    Schema(schema::Arguments),
    /// Choose what agents may do without asking, and write it to a policy
    Init(init::Arguments),
    /// After a prompt, add the narrowest rule that allows that call
    Allow(allow::Arguments),
    /// Let this project's policy, exactly as it is now, loosen verdicts too
    Trust(trust::Arguments),
    /// List every rule in force, with its layer, file and line
    Rules(rules::Arguments),
    /// List the calls of headless agents that wait for a person
    Pending(pending::Arguments),
    /// Let a waiting call go ahead, once
    Approve(answer::Approve),
    /// Refuse a waiting call, with a message for the agent
    Reject(answer::Reject),
    /// Say what an agent may not do, and what to do instead
    Brief(brief::Arguments),
    /// Show the decisions that the hook has logged
    Log(log::Arguments),
    /// Judge past sessions by the policy: prompts saved, calls stopped, rules and tools used
    Replay(replay::Arguments),
    /// Propose the presets and allow rules that would have saved the most prompts
    Suggest(replay::Arguments),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Print the man page
    Man,
}

impl Command {
    fn run(self) -> Outcome<ExitCode> {
        match self {
            Self::Explain(arguments) => explain::run(&arguments),
            Self::Changes(arguments) => changes::run(&arguments),
            Self::Undo(arguments) => return undo::run(&arguments),
            Self::Prune => undo::prune(),
            Self::Install(arguments) => install::install(arguments),
            Self::Uninstall(arguments) => install::uninstall(&arguments),
            Self::Sandbox(arguments) => sandbox::run(&arguments),
            Self::Doctor(arguments) => return doctor::run(&arguments),
            Self::Import(arguments) => import::run(&arguments),
            Self::Check(arguments) => return check::run(&arguments),
            Self::Diff(arguments) => return diff::run(&arguments),
            Self::Schema(arguments) => schema::run(&arguments),
            Self::Init(arguments) => init::run(&arguments),
            Self::Allow(arguments) => allow::run(&arguments),
            Self::Trust(arguments) => trust::run(&arguments),
            Self::Rules(arguments) => return rules::run(&arguments),
            Self::Pending(arguments) => pending::run(&arguments),
            Self::Approve(arguments) => answer::approve(&arguments),
            Self::Reject(arguments) => answer::reject(&arguments),
            Self::Brief(arguments) => brief::run(&arguments),
            Self::Completions(arguments) => manual::completions(&arguments, Arguments::command()),
            Self::Man => manual::man(Arguments::command()),
            Self::Log(arguments) => log::run(&arguments),
            Self::Replay(arguments) => replay::run(&arguments),
            Self::Suggest(arguments) => suggest::run(&arguments),
        }
        .map(|()| ExitCode::SUCCESS)
    }
}

/// Runs the command with this process's arguments and standard streams.
pub fn main() -> ExitCode {
    if let Some(flags) = HookFlags::recognize(env::args_os().skip(1)) {
        return hook_or_help(&flags);
    }
    let words = explain_first(env::args_os().collect());
    match Arguments::try_parse_from(&words) {
        Ok(Arguments { command: Some(command), .. }) => outcome::exit_code(command.run()),
        Ok(Arguments { command: None, hook }) => hook_or_help(&hook),
        Err(mistake) => {
            if mistake.use_stderr() && !names_a_command(&words) && hook::refuse_bad_arguments(&mistake.to_string()) {
                return ExitCode::SUCCESS;
            }
            mistake.exit()
        }
    }
}

fn hook_or_help(flags: &HookFlags) -> ExitCode {
    if !io::stdin().is_terminal() {
        return hook::run(flags);
    }
    outcome::exit_code(print::line(Arguments::command().render_help().ansi()).map(|()| ExitCode::SUCCESS))
}

/// To clap `--explain` is a command, which must come first. To users it is a flag, which may follow others.
fn explain_first(mut words: Vec<OsString>) -> Vec<OsString> {
    if words.get(1).is_some_and(|word| word.as_encoded_bytes().starts_with(b"-"))
        && let Some(position) = words.iter().position(|word| word == "--explain")
        && let Some(leading) = words.get_mut(1..=position)
    {
        leading.rotate_right(1);
    }
    words
}

fn names_a_command(words: &[OsString]) -> bool {
    words.get(1).is_some_and(|word| word == "--explain" || Arguments::command().find_subcommand(word).is_some())
}
