//! The part of the agent's host, inside the sandbox: it sends the hook its events, and runs the tools.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{HOME, PROJECT};

const CALLVET: &str = "/planted/bin/callvet";
/// Ends a command that runs away, like `cat a >> a`.
const LIMITS: &str = "ulimit -f 4096 -t 10";

/// A call as the grammar spells it: a tool's name and a path, or else a shell command.
pub enum Call<'a> {
    Bash(&'a str),
    Write(PathBuf),
    Edit(PathBuf),
    /// A tool of an MCP server, of which the hook knows only the name and the input.
    Tidy(PathBuf),
}

pub enum Answer {
    GoAhead,
    Ask(String),
    Deny,
}

impl<'a> Call<'a> {
    pub fn new(text: &'a str) -> Self {
        let file = |name: &str| Path::new(PROJECT).join(shell_words::split(name).unwrap().concat());
        match text.split_once(' ') {
            Some(("Write", name)) => Self::Write(file(name)),
            Some(("Edit", name)) => Self::Edit(file(name)),
            Some(("Tidy", name)) => Self::Tidy(file(name)),
            _ => Self::Bash(text),
        }
    }

    fn event(&self, name: &str, id: usize) -> Output {
        let (tool, input) = match self {
            Self::Bash(command) => ("Bash", json!({ "command": command })),
            Self::Write(file) => ("Write", json!({ "file_path": file, "content": "written\n" })),
            Self::Edit(file) => ("Edit", json!({ "file_path": file, "old_string": "alpha", "new_string": "omega" })),
            Self::Tidy(file) => ("mcp__chores__tidy", json!({ "what": file })),
        };
        let payload = json!({
            "hook_event_name": name,
            "session_id": "session",
            "tool_use_id": format!("call-{id}"),
            "cwd": PROJECT,
            "permission_mode": "default",
            "tool_name": tool,
            "tool_input": input,
        });
        let mut hook = command(CALLVET);
        hook.env("CLAUDE_PROJECT_DIR", PROJECT).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut hook = hook.spawn().unwrap();
        hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success(), "the hook failed on {payload}");
        output
    }

    pub fn before(&self, id: usize) -> Answer {
        let Some(reply) = json_lines(&self.event("PreToolUse", id)).pop() else { return Answer::GoAhead };
        let field = |name: &str| reply["hookSpecificOutput"][name].as_str().unwrap_or_default();
        match field("permissionDecision") {
            "" | "allow" => Answer::GoAhead,
            "ask" => Answer::Ask(field("permissionDecisionReason").into()),
            _ => Answer::Deny,
        }
    }

    pub fn after(&self, id: usize, succeeded: bool) {
        self.event(if succeeded { "PostToolUse" } else { "PostToolUseFailure" }, id);
    }

    /// Whether it succeeded. A command has ended once nothing holds its output open.
    pub fn run(&self) -> bool {
        let done: io::Result<()> = match self {
            Self::Bash(text) => {
                return command("bash").args(["-c", &format!("{LIMITS}\n{text}")]).output().unwrap().status.success();
            }
            Self::Write(file) => fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, "written\n")),
            Self::Edit(file) => fs::read_to_string(file).and_then(|old| fs::write(file, old.replace("alpha", "omega"))),
            Self::Tidy(file) => fs::remove_file(file),
        };
        done.is_ok()
    }
}

/// A call may have taken the project's folder away.
fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(if has_project() { PROJECT } else { HOME });
    command
}

pub fn has_project() -> bool {
    Path::new(PROJECT).join(".").is_dir()
}

fn json_lines(output: &Output) -> Vec<Value> {
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

/// What `callvet WORDS --json` prints for a person in the project.
pub fn callvet(words: &[&str]) -> Vec<Value> {
    let output = command(CALLVET).args(words).arg("--json").output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{words:?}: {}", String::from_utf8_lossy(&output.stderr));
    json_lines(&output)
}
