//! A tool call, and the places that give its paths their meaning.

use serde_json::{Value, json};

/// One tool call, in Claude Code's tool and field names. Other hosts are translated into these.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    pub tool: String,
    pub input: Value,
    /// The absolute folder that the call starts in, if the host said.
    pub cwd: Option<String>,
    /// The host's permission mode.
    pub mode: Option<String>,
    /// Every agent name that binds this call.
    pub agents: Vec<String>,
}

impl Call {
    /// The field by which an adapter says that the model can type into this command later, unseen.
    pub const OPEN_STDIN: &str = "open_stdin";
    /// The fields that say what a call is about.
    pub const SUBJECTS: [&str; 4] = ["command", "file_path", "notebook_path", "url"];

    pub fn bash(command: &str, cwd: &str) -> Self {
        Self { tool: "Bash".into(), input: json!({ "command": command }), cwd: Some(cwd.into()), ..Self::default() }
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.input.get(name)?.as_str()
    }

    /// What the call is about: its command, path or URL, or else all its input.
    pub fn subject(&self) -> String {
        let named = Self::SUBJECTS.into_iter().find_map(|name| self.field(name));
        named.map_or_else(|| self.input.to_string(), Into::into)
    }

    /// The shell text of a shell tool. Actions' spans point into it.
    pub fn command(&self) -> Option<&str> {
        matches!(self.tool.as_str(), "Bash" | "Monitor").then(|| self.field("command")).flatten()
    }
}

/// What `~` and the placeholders of a path pattern stand for. All are absolute, without a trailing slash.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BaseDirs {
    pub home: String,
    /// `{project}`, to which the policy's `roots` and the repository's worktrees are added.
    pub project: String,
    /// `TMPDIR`, only where it lies beneath a system temp root. `{tmp}` is this and [`BaseDirs::SYSTEM_TMP`].
    pub tmpdir: Option<String>,
    /// `XDG_CONFIG_HOME`, where git's files are too. `None` stands for `~/.config`.
    pub xdg_config: Option<String>,
    /// `{callvet}`: callvet's own binary and state folder.
    pub own: Vec<String>,
    /// `{policy}`: policy and settings files in force that no fixed pattern names.
    pub policy_files: Vec<String>,
    /// The folder that notes which secret files this session's searches were stopped for.
    pub searched: Option<String>,
}

impl BaseDirs {
    pub const SYSTEM_TMP: [&str; 3] = ["/tmp", "/private/tmp", "/var/tmp"];
}
