//! The values for which Claude Code drops a whole settings file.
//!
//! It is lenient about some keys and strict about others. These are the common ones that 2.1.358 was seen to be strict
//! about, so a file can be dropped for a key that is not here.

use serde_json::Value;

use super::{EVENTS, event_name};
use crate::host::hooks_file::{Settings, SettingsError};

#[derive(Clone, Copy)]
enum Shape {
    Text,
    Switch,
    Texts,
    Object,
    Positive,
    Count,
    /// A switch, or a list of versions.
    Enabled,
    SwitchOrObject,
    /// The words, and the same for a message.
    OneOf(&'static [&'static str], &'static str),
    Command,
    List,
}

const MODE: Shape = Shape::OneOf(
    &["default", "manual", "acceptEdits", "plan", "dontAsk", "bypassPermissions", "auto"],
    "one of default, acceptEdits, plan, dontAsk, bypassPermissions and auto",
);
const HOOK_TYPE: Shape = Shape::OneOf(&["command", "prompt", "agent", "http", "mcp_tool"], "a type of hook");

/// Keys are separated by spaces, and `*` stands for each key of an object.
const SETTINGS: &[(Shape, &str)] = &[
    (Shape::Object, "env permissions enabledPlugins sandbox"),
    (
        Shape::Text,
        "$schema model agent apiKeyHelper outputStyle language plansDirectory autoUpdatesChannel attribution.commit",
    ),
    (
        Shape::Switch,
        "disableAllHooks includeCoAuthoredBy includeGitInstructions enableAllProjectMcpServers alwaysThinkingEnabled \
         respectGitignore spinnerTipsEnabled autoMemoryEnabled verbose fastMode skipDangerousModePermissionPrompt \
         sandbox.enabled",
    ),
    (Shape::Texts, "permissions.additionalDirectories companyAnnouncements availableModels sandbox.excludedCommands"),
    (Shape::List, "permissions.allow permissions.ask permissions.deny"),
    (MODE, "permissions.defaultMode"),
    (Shape::OneOf(&["disable"], "\"disable\""), "permissions.disableBypassPermissionsMode"),
    (Shape::Count, "cleanupPeriodDays"),
    (Shape::Enabled, "enabledPlugins.*"),
    (Shape::SwitchOrObject, "attribution"),
    (Shape::Command, "statusLine fileSuggestion"),
];

const HANDLER: [(Shape, &str); 5] = [
    (Shape::Positive, "timeout"),
    (Shape::Texts, "args"),
    (Shape::Switch, "async"),
    (Shape::Text, "if"),
    (Shape::OneOf(&["block", "continue"], "\"block\" or \"continue\""), "onFailure"),
];

impl Shape {
    /// What `value` should have been, if it is wrong.
    fn wanted(self, value: &Value) -> Option<&'static str> {
        let is_command = || value.get("type").is_some_and(|kind| kind == "command");
        let (fits, wanted) = match self {
            Self::Text => (value.is_string(), "a string"),
            Self::Switch => (value.is_boolean(), "true or false"),
            Self::Texts => (value.as_array().is_some_and(|all| all.iter().all(Value::is_string)), "a list of strings"),
            Self::Object => (value.is_object(), "an object"),
            Self::Positive => (value.as_f64().is_some_and(|number| number > 0.0), "a number above 0"),
            Self::Count => {
                (value.as_f64().is_some_and(|number| number > 0.0 && number.fract() == 0.0), "a whole number above 0")
            }
            Self::Enabled => (value.is_boolean() || value.is_array(), "true or false"),
            Self::SwitchOrObject => (value.is_boolean() || value.is_object(), "an object"),
            Self::OneOf(words, wanted) => (words.iter().any(|word| value == word), wanted),
            Self::Command => (
                is_command() && value.get("command").is_some_and(Value::is_string),
                "an object with \"type\": \"command\" and a command",
            ),
            Self::List => (value.is_array(), "a list"),
        };
        (!fits).then_some(wanted)
    }
}

#[derive(Default)]
struct Errors(Vec<SettingsError>);

/// Each value that gets these settings dropped.
pub fn errors(settings: &Settings) -> Vec<SettingsError> {
    let mut errors = Errors::default();
    for (shape, keys) in SETTINGS {
        for key in keys.split_whitespace() {
            let (top, inner) = key.split_once('.').map_or((key, None), |(top, inner)| (top, Some(inner)));
            let Some(value) = settings.get(top) else { continue };
            let Some(inner) = inner else {
                errors.require(*shape, key, Some(&value));
                continue;
            };
            for (name, value) in value.as_object().into_iter().flatten() {
                if inner == "*" || inner == name {
                    errors.require(*shape, &format!("{top}.{name}"), Some(value));
                }
            }
        }
    }
    // A bad hook of any other event is merely skipped.
    let hooks = settings.get("hooks").unwrap_or_default();
    for event in EVENTS.map(event_name) {
        if let Some(groups) = hooks.get(event).filter(|groups| !groups.is_null()) {
            errors.event(&format!("hooks.{event}"), groups);
        }
    }
    errors.0
}

impl Errors {
    fn require(&mut self, shape: Shape, key: &str, value: Option<&Value>) {
        let wanted = shape.wanted(value.unwrap_or(&Value::Null));
        self.0.extend(wanted.map(|expected| SettingsError::WrongType { key: format!("`{key}`"), expected }));
    }

    fn optional(&mut self, shape: Shape, key: &str, object: &Value, name: &str) {
        if let Some(value) = object.get(name) {
            self.require(shape, &format!("{key}.{name}"), Some(value));
        }
    }

    fn each<'v>(&mut self, key: &str, list: Option<&'v Value>) -> Vec<(String, &'v Value)> {
        self.require(Shape::List, key, list);
        let items = list.and_then(Value::as_array).into_iter().flatten().enumerate();
        items.map(|(index, item)| (format!("{key}[{index}]"), item)).collect()
    }

    fn event(&mut self, key: &str, groups: &Value) {
        for (key, group) in self.each(key, Some(groups)) {
            self.optional(Shape::Text, &key, group, "matcher");
            for (key, handler) in self.each(&format!("{key}.hooks"), group.get("hooks")) {
                self.require(HOOK_TYPE, &format!("{key}.type"), handler.get("type"));
                if handler.get("type").is_some_and(|kind| kind == "command") {
                    self.require(Shape::Text, &format!("{key}.command"), handler.get("command"));
                    HANDLER.into_iter().for_each(|(shape, name)| self.optional(shape, &key, handler, name));
                }
            }
        }
    }
}
