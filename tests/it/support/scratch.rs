//! A scratch home with a project in it, and the real binary run there.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use callvet::internals::model::BaseDirs;
use serde_json::{Value, json};
use tempfile::TempDir;

/// A home folder that holds `~/project`, a repository on the branch `main`. It is removed when dropped.
pub struct Scratch {
    pub home: PathBuf,
    pub project: PathBuf,
    _root: TempDir,
}

/// What a run printed, with the scratch home shown as `/home/user` and the binary as `/bin/callvet`.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub const BINARY: &str = env!("CARGO_BIN_EXE_callvet");

    pub fn new() -> Self {
        let root = tempfile::Builder::new().prefix("callvet-test-").tempdir_in(neutral_folder()).unwrap();
        let home = root.path().canonicalize().unwrap().join("home");
        let scratch = Self { project: home.join("project"), home, _root: root };
        scratch.write(".git/HEAD", "ref: refs/heads/main\n");
        scratch
    }

    /// A scratch home in which `text` is the user's policy.
    pub fn with_policy(text: &str) -> Self {
        let scratch = Self::new();
        scratch.write("~/.config/callvet/policy.toml", text);
        scratch
    }

    /// `~/x` is in the home folder, and any other relative path in the project.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| self.project.join(path), |rest| self.home.join(rest))
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.with_parents(path), contents).unwrap();
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.with_parents(path)).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        self.redact(&fs::read(self.path(path)).unwrap())
    }

    /// The binary, to be started in the project with no environment but `HOME`.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(Self::BINARY);
        command.args(arguments).current_dir(&self.project).env_clear().env("HOME", &self.home);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.feed(self.command(arguments), "")
    }

    /// Runs `command` with `input` on its stdin.
    pub fn feed(&self, command: Command, input: impl Into<Vec<u8>>) -> Run {
        let Output { status, stdout, stderr } =
            assert_cmd::Command::from_std(command).write_stdin(input).output().unwrap();
        Run {
            code: status.code().expect("ended by a signal"),
            stdout: self.redact(&stdout),
            stderr: self.redact(&stderr),
        }
    }

    /// A PreToolUse payload for a call in the project.
    pub fn payload(&self, tool: &str, input: Value) -> Value {
        json!({
            "session_id": "session-1",
            "cwd": self.project,
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": tool,
            "tool_input": input,
            "tool_use_id": "call-1",
        })
    }

    pub fn bash(&self, command: &str) -> Value {
        self.payload("Bash", json!({ "command": command }))
    }

    pub fn hook(&self, flags: &[&str], payload: &Value) -> Run {
        self.feed(self.command(flags), payload.to_string())
    }

    /// The hook's verdict on a shell command.
    pub fn verdict(&self, command: &str) -> String {
        self.hook(&[], &self.bash(command)).verdict()
    }

    fn with_parents(&self, path: &str) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn redact(&self, bytes: &[u8]) -> String {
        let binary = fs::canonicalize(Self::BINARY).unwrap();
        String::from_utf8_lossy(bytes)
            .replace(self.home.to_str().unwrap(), "/home/user")
            .replace(binary.to_str().unwrap(), "/bin/callvet")
            .replace(Self::BINARY, "/bin/callvet")
    }
}

impl Run {
    /// The output of a run that must have succeeded without a word on stderr.
    #[track_caller]
    pub fn success(&self) -> &str {
        assert_eq!((self.code, self.stderr.as_str()), (0, ""), "{}", self.stdout);
        &self.stdout
    }

    /// The message of a run that must have ended with exit code 2 and nothing on stdout.
    #[track_caller]
    pub fn failure(&self) -> &str {
        assert_eq!((self.code, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        &self.stderr
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(self.success()).unwrap()
    }

    /// The verdict in a hook's reply, with what decides a stop.
    #[track_caller]
    pub fn outcome(&self) -> String {
        outcome_in(&self.verdict(), &self.stdout)
    }

    /// The verdict in a hook's reply to any event. Silence is `pass`.
    #[track_caller]
    pub fn verdict(&self) -> String {
        if self.success().is_empty() {
            return "pass".into();
        }
        let reply = &self.json()["hookSpecificOutput"];
        reply["permissionDecision"].as_str().or(reply["decision"]["behavior"].as_str()).unwrap().into()
    }
}

/// A hook's verdict in the form of [`super::outcome`], as far as its reason tells what decided it.
pub fn outcome_in(verdict: &str, reason: &str) -> String {
    if matches!(verdict, "allow" | "pass") {
        return verdict.into();
    }
    let cause = match regex::Regex::new(r"(\(rule |rule )([\w.:-]*\w)").unwrap().captures(reason) {
        _ if reason.contains("unmatched") => "unmatched".into(),
        Some(found) if &found[1] == "(rule " => super::world::short_id(&found[2]),
        Some(found) => super::world::short_id(&found[2]) + "?",
        None if reason.contains("`tools`") => "tools".into(),
        None if reason.contains("policy") => "broken".into(),
        None => "unreadable".into(),
    };
    format!("{verdict}:{cause}")
}

/// A scratch home in a temp folder, which policies treat leniently, or in a repository would change verdicts.
fn neutral_folder() -> PathBuf {
    let folders = [env!("CARGO_TARGET_TMPDIR").into()].into_iter().chain(std::env::home_dir());
    let folders = folders.chain(["/dev/shm", "/Users/Shared"].map(PathBuf::from));
    let is_neutral = |folder: &PathBuf| {
        !BaseDirs::SYSTEM_TMP.iter().flat_map(fs::canonicalize).any(|temp| folder.starts_with(temp))
            && !folder.ancestors().any(|above| above.join(".git").exists())
    };
    let mut existing = folders.filter_map(|folder| folder.canonicalize().ok());
    existing.find(is_neutral).expect("the tests need a folder outside /tmp and outside any repository")
}
