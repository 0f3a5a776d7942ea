//! The values for which Claude Code drops a whole settings file.
//!
//! It is lenient about some keys and strict about others. policies/lists/claude-code.txt has the common ones that
//! 2.1.358 was seen to be strict about, so a file can be dropped for a key that is not there.

use serde_json::Value;

use super::{EVENTS, event_name};
use crate::host::hooks_file::Settings;
use crate::text::lists;

#[derive(Default)]
struct Errors(Vec<String>);

/// What a value of this shape must be, if `value` is not that.
fn wanted(shape: &str, value: &Value) -> Option<&'static str> {
    let is_one_of = |words: &str| words.split(' ').any(|word| value == word);
    let number = value.as_f64().filter(|number| *number > 0.0);
    let (fits, wanted) = match shape {
        "text" => (value.is_string(), "a string"),
        "switch" => (value.is_boolean(), "true or false"),
        "texts" => (value.as_array().is_some_and(|all| all.iter().all(Value::is_string)), "a list of strings"),
        "list" => (value.is_array(), "a list"),
        "object" => (value.is_object(), "an object"),
        "positive" => (number.is_some(), "a number above 0"),
        "count" => (number.is_some_and(|number| number.fract() == 0.0), "a whole number above 0"),
        "switch-or-list" => (value.is_boolean() || value.is_array(), "true or false"),
        "switch-or-object" => (value.is_boolean() || value.is_object(), "an object"),
        "command" => (
            value.get("type").is_some_and(|kind| kind == "command")
                && value.get("command").is_some_and(Value::is_string),
            "an object with \"type\": \"command\" and a command",
        ),
        "mode" => (
            is_one_of("default manual acceptEdits plan dontAsk bypassPermissions auto"),
            "one of default, acceptEdits, plan, dontAsk, bypassPermissions and auto",
        ),
        "disable" => (value == "disable", "\"disable\""),
        "on-failure" => (is_one_of("block continue"), "\"block\" or \"continue\""),
        "hook-type" => (is_one_of("command prompt agent http mcp_tool"), "a type of hook"),
        _ => return None,
    };
    (!fits).then_some(wanted)
}

/// Each value that gets these settings dropped.
pub fn errors(settings: &Settings) -> Vec<String> {
    let mut errors = Errors::default();
    for (key, shape) in lists::CLAUDE_SETTING_SHAPES.pairs() {
        let every_field = key.strip_suffix(".*");
        match (every_field, settings.value(every_field.unwrap_or(key))) {
            (None, Some(value)) => errors.require(shape, key, Some(&value)),
            (Some(outer), Some(Value::Object(fields))) => {
                fields.iter().for_each(|(name, value)| errors.require(shape, &format!("{outer}.{name}"), Some(value)));
            }
            _ => {}
        }
    }
    // A bad hook of any other event is merely skipped.
    for key in EVENTS.map(|event| format!("hooks.{}", event_name(event))) {
        if let Some(groups) = settings.value(&key).filter(|groups| !groups.is_null()) {
            errors.event(&key, &groups);
        }
    }
    errors.0
}

impl Errors {
    fn require(&mut self, shape: &str, key: &str, value: Option<&Value>) {
        let wanted = wanted(shape, value.unwrap_or(&Value::Null));
        self.0.extend(wanted.map(|wanted| format!("`{key}` is not {wanted}")));
    }

    fn optional(&mut self, shape: &str, key: &str, object: &Value, name: &str) {
        if let Some(value) = object.get(name) {
            self.require(shape, &format!("{key}.{name}"), Some(value));
        }
    }

    fn each<'v>(&mut self, key: &str, list: Option<&'v Value>) -> Vec<(String, &'v Value)> {
        self.require("list", key, list);
        let items = list.and_then(Value::as_array).into_iter().flatten().enumerate();
        items.map(|(index, item)| (format!("{key}[{index}]"), item)).collect()
    }

    fn event(&mut self, key: &str, groups: &Value) {
        for (key, group) in self.each(key, Some(groups)) {
            self.optional("text", &key, group, "matcher");
            for (key, handler) in self.each(&format!("{key}.hooks"), group.get("hooks")) {
                self.require("hook-type", &format!("{key}.type"), handler.get("type"));
                if handler.get("type").is_some_and(|kind| kind == "command") {
                    self.require("text", &format!("{key}.command"), handler.get("command"));
                    lists::CLAUDE_HANDLER_SHAPES
                        .pairs()
                        .for_each(|(name, shape)| self.optional(shape, &key, handler, name));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_shape_is_known() {
        for (key, shape) in lists::CLAUDE_SETTING_SHAPES.pairs().chain(lists::CLAUDE_HANDLER_SHAPES.pairs()) {
            assert!(wanted(shape, &Value::Null).is_some(), "{key}:{shape}");
        }
    }
}
