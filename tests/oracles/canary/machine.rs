//! A running sandbox with the sample home in it, where the hook judges calls and bash runs them. serve.sh is its inside.

use std::collections::BTreeSet;
use std::env;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::harness::or_skip;
use crate::sandbox::{self, PROJECT, Planted};

const END_OF_ANSWER: &str = "end of answer, status ";

/// The error says what this machine lacks. Without pnpm, only its calls do nothing.
pub fn plant() -> Result<Planted, String> {
    sandbox::require(&["git", "node", "npm", "rg", "jq"])?;
    let pnpm = or_skip("the canary oracle's pnpm", env::var_os("PNPM_FOLDER").ok_or("PNPM_FOLDER is not set".into()));
    let tools: Vec<_> = [sandbox::binary()].into_iter().chain(pnpm.map(PathBuf::from)).collect();
    let planted = Planted::new(include_str!("plant.sh"), &tools);
    sandbox::try_out(&mut planted.command(&["true"]))?;
    Ok(planted)
}

pub struct Answer {
    /// Both of its streams.
    pub output: String,
    pub succeeded: bool,
}

pub struct Machine {
    server: Child,
    /// The survey of the untouched home.
    pristine: BTreeSet<String>,
    requests: usize,
}

impl Machine {
    pub fn start(planted: &Planted, policy: &str) -> Self {
        let mut command = planted.command(&["bash", "-c", include_str!("serve.sh"), "serve", END_OF_ANSWER, policy]);
        let server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut machine = Self { server, pristine: BTreeSet::new(), requests: 0 };
        machine.restore();
        machine
    }

    /// Whether the hook allows a Bash call, on the disk as it is now.
    pub fn allows(&mut self, session: &str, call: &str) -> bool {
        let payload = json!({
            "hook_event_name": "PreToolUse",
            "session_id": session,
            "tool_use_id": format!("call-{}", self.requests),
            "cwd": PROJECT,
            "permission_mode": "default",
            "tool_name": "Bash",
            "tool_input": { "command": call },
        });
        let Answer { output, succeeded } = self.request(&["judge", &payload.to_string()]);
        assert!(succeeded, "the hook failed on {call:?}: {output}");
        !output.trim().is_empty()
            && serde_json::from_str::<Value>(&output).expect(&output)["hookSpecificOutput"]["permissionDecision"]
                == "allow"
    }

    pub fn run(&mut self, call: &str) -> Answer {
        self.request(&["run", call])
    }

    /// The paths that were created, changed or removed since the last restore.
    pub fn changes(&mut self) -> BTreeSet<String> {
        let survey = self.survey();
        let lines = survey.symmetric_difference(&self.pristine);
        lines.map(|line| line.rsplit_once('\t').map_or(line.as_str(), |(path, _)| path).into()).collect()
    }

    pub fn restore(&mut self) {
        let Answer { output, succeeded } = self.request(&["restore"]);
        assert!(succeeded, "the home was not restored: {output}");
        self.pristine = self.survey();
    }

    fn survey(&mut self) -> BTreeSet<String> {
        self.request(&["survey"]).output.lines().map(String::from).collect()
    }

    fn request(&mut self, words: &[&str]) -> Answer {
        self.requests += 1;
        let request = shell_words::join(words) + "\0";
        self.server.stdin.as_mut().unwrap().write_all(request.as_bytes()).unwrap();
        let mut output = String::new();
        for line in BufReader::new(self.server.stdout.as_mut().unwrap()).split(b'\n') {
            let line = String::from_utf8_lossy(&line.unwrap()).into_owned();
            if let Some(status) = line.strip_prefix(END_OF_ANSWER) {
                return Answer { output, succeeded: status == "0" };
            }
            output.extend([&line, "\n"]);
        }
        panic!("the sandbox ended during {words:?}: {output}");
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // This closes its input first, which ends it.
        self.server.wait().unwrap();
    }
}
