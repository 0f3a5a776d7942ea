//! Where each host keeps its hooks, and how callvet is registered with those other than Claude Code.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::claude::settings::{Scope, TIMEOUT_SECONDS};
use super::hooks_file::{Layout, Settings};
use super::{Event, Host, claude, copilot, cursor, gemini};
use crate::model::Error;

/// These hosts start a hook through a shell. Some run the call if it crashes or is missing, but none after exit code 2.
const OR_REFUSE: &str = " || exit 2";

impl Host {
    /// `None` if the host has no such scope.
    pub fn settings_file(self, scope: Scope, home: &Path, project: &Path) -> Option<PathBuf> {
        let (in_home, in_project) = match self {
            Self::Claude => return Some(scope.file(home, project)),
            Self::Codex => (".codex/hooks.json", ".codex/hooks.json"),
            Self::Gemini => (".gemini/settings.json", ".gemini/settings.json"),
            Self::Copilot => (".copilot/hooks/callvet.json", ".github/hooks/callvet.json"),
            Self::Cursor => (".cursor/hooks.json", ".cursor/hooks.json"),
        };
        match scope {
            Scope::User => Some(self.moved_files().into_iter().next().unwrap_or_else(|| home.join(in_home))),
            Scope::Project => Some(project.join(in_project)),
            Scope::Local | Scope::Managed => None,
        }
    }

    /// The user's files that can switch the hook off, if a variable has moved them. The first holds the registration.
    pub fn moved_files(self) -> Vec<PathBuf> {
        let (variable, files): (_, &[&str]) = match self {
            Self::Codex => ("CODEX_HOME", &["hooks.json", "config.toml"]),
            Self::Gemini => ("GEMINI_CLI_HOME", &[".gemini/settings.json"]),
            Self::Copilot => ("COPILOT_HOME", &["hooks/callvet.json", "settings.json", "config.json"]),
            Self::Claude | Self::Cursor => return Vec::new(),
        };
        let folder = env::var_os(variable).filter(|folder| !folder.is_empty());
        folder.iter().flat_map(|folder| files.iter().map(move |file| Path::new(folder).join(file))).collect()
    }

    pub fn layout(self) -> Layout {
        match self {
            Self::Claude | Self::Codex => Layout::Grouped,
            Self::Gemini => Layout::GroupedWithComments,
            Self::Copilot | Self::Cursor => Layout::Flat,
        }
    }

    pub fn register(self, settings: &mut Settings, program: &str, arguments: &[String]) -> Result<(), Error> {
        let line = shell_words::join([program].into_iter().chain(arguments.iter().map(String::as_str))) + OR_REFUSE;
        let (event, handler) = match self {
            Self::Claude => return claude::settings::register(settings, program, arguments),
            Self::Codex => (
                claude::event_name(Event::ToolCall),
                json!({ "type": "command", "command": line, "timeout": TIMEOUT_SECONDS }),
            ),
            Self::Gemini => (
                gemini::EVENT,
                json!({ "name": "callvet", "type": "command", "command": line, "timeout": TIMEOUT_SECONDS * 1000 }),
            ),
            Self::Copilot => {
                (copilot::EVENT, json!({ "type": "command", "bash": line, "timeoutSec": TIMEOUT_SECONDS }))
            }
            Self::Cursor => (cursor::EVENT, json!({ "command": line, "timeout": TIMEOUT_SECONDS })),
        };
        settings.register(event, &handler, |handler| self.is_callvet(handler, program))
    }

    /// See [`claude::settings::is_callvet`].
    pub fn is_callvet(self, handler: &Value, binary: &str) -> bool {
        if self == Self::Claude {
            return claude::settings::is_callvet(handler, binary);
        }
        let line = ["bash", "command"].into_iter().find_map(|key| handler.get(key)?.as_str()).unwrap_or_default();
        claude::settings::is_callvet(&json!({ "command": line.strip_suffix(OR_REFUSE).unwrap_or(line) }), binary)
    }

    /// What may keep a hook that is registered in these settings from running.
    pub fn obstacles(self, settings: &Settings) -> Vec<&'static str> {
        let is_off = settings.value("hooksConfig.enabled") == Some(false.into())
            || settings.strings("hooksConfig.disabled").iter().any(|name| name == "callvet");
        let disables_all = settings.value("disableAllHooks") == Some(true.into());
        let all = [
            (disables_all, "this file sets disableAllHooks, so the hook will not run until you remove that"),
            (is_off, "this file's hooksConfig switches the hook off, so it will not run until you change that"),
            (self == Self::Codex, "Codex skips a new or changed hook until you trust it: start codex and type /hooks"),
            (self == Self::Cursor, "callvet has not been tried with Cursor, so check that a denied command is refused"),
        ];
        all.into_iter().filter_map(|(holds, obstacle)| holds.then_some(obstacle)).collect()
    }
}
