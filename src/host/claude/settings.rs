//! Where Claude Code keeps its settings, and how callvet is registered in them.

use std::env;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use super::start;
use super::{EVENTS, end, event_name};
use crate::host::hooks_file::Settings;
use crate::model::Error;
use crate::model::path::base_name;

const PROGRAM: &str = "callvet";
const BRIEF: &str = "brief";
/// Claude Code puts the project's folder in place of this, in a hook's arguments too.
pub const PROJECT_PLACEHOLDER: &str = "${CLAUDE_PROJECT_DIR}";
/// Left to itself, Claude Code waits ten minutes for a hook.
pub const TIMEOUT_SECONDS: u32 = 10;
const MANAGED_FOLDER: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" };

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    User,
    /// Shared through the repository.
    Project,
    /// One person's, for one project.
    Local,
    Managed,
}

impl Scope {
    pub fn file(self, home: &Path, project: &Path) -> PathBuf {
        match self {
            Self::User => config_folder(home).join("settings.json"),
            Self::Project => project.join(".claude/settings.json"),
            Self::Local => project.join(".claude/settings.local.json"),
            Self::Managed => Path::new(MANAGED_FOLDER).join("managed-settings.json"),
        }
    }
}

/// The folder of the user's settings and transcripts.
pub fn config_folder(home: &Path) -> PathBuf {
    env::var_os("CLAUDE_CONFIG_DIR")
        .filter(|folder| !folder.is_empty())
        .map_or_else(|| home.join(".claude"), Into::into)
}

/// Registers `program` for every event that callvet handles.
///
/// With `args`, no shell stands between. `onFailure` makes a crash or a missing binary refuse the call. There is no
/// `if`, since it skips the hook for commands that it does not recognise.
pub fn register(settings: &mut Settings, program: &str, arguments: &[String]) -> Result<(), Error> {
    let handler = json!({
        "type": "command",
        "command": program,
        "args": arguments,
        "timeout": TIMEOUT_SECONDS,
        "onFailure": "block",
    });
    let is_ours = |handler: &Value| is_callvet(handler, program);
    EVENTS.into_iter().try_for_each(|event| settings.register(event_name(event), &handler, is_ours))?;

    // After a call there is nothing left to block, and no policy is read.
    let after = json!({ "type": "command", "command": program, "args": [], "timeout": TIMEOUT_SECONDS });
    end::EVENTS.into_iter().chain([end::INTERRUPT]).try_for_each(|event| settings.register(event, &after, is_ours))?;

    // The brief is only advice, so its failure blocks nothing. Of the flags it takes those that choose the rules.
    let flags = arguments.chunk_by(|_, next| !next.starts_with("--"));
    let chooses = |name: &String| name.starts_with("--policy") || name.starts_with("--agent");
    let kept = flags.filter(|flag| flag.first().is_some_and(chooses)).flatten().map(String::as_str);
    let arguments: Vec<_> = [BRIEF].into_iter().chain(kept).collect();
    let brief = json!({ "type": "command", "command": program, "args": arguments, "timeout": TIMEOUT_SECONDS });
    start::EVENTS.into_iter().try_for_each(|event| settings.register(event, &brief, is_ours))
}

/// Whether a handler starts callvet's hook or brief and nothing else, wherever the binary is or was.
/// `binary` is the running one, which may have been given another name.
pub fn is_callvet(handler: &Value, binary: &str) -> bool {
    words(handler).is_some_and(|words| {
        words.first().is_some_and(|program| [PROGRAM, base_name(binary)].contains(&base_name(program)))
            && words.get(1).is_none_or(|word| word.starts_with("--") || word == BRIEF)
    })
}

/// Whether it starts the hook itself. The brief judges nothing.
pub fn is_hook(handler: &Value, binary: &str) -> bool {
    is_callvet(handler, binary) && words(handler).is_some_and(|words| words.get(1).is_none_or(|word| word != BRIEF))
}

/// A handler's program and arguments. `None` unless it is one plain command.
pub fn words(handler: &Value) -> Option<Vec<String>> {
    let command = handler.get("command")?.as_str()?;
    match handler.get("args") {
        Some(arguments) => {
            let arguments = arguments.as_array()?.iter().map(Value::as_str);
            std::iter::once(Some(command)).chain(arguments).map(|word| word.map(Into::into)).collect()
        }
        None if command.contains([';', '&', '|', '<', '>', '\n']) => None,
        None => shell_words::split(command).ok(),
    }
}
