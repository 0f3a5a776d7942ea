//! A host's JSON settings, edited so that all text outside callvet's own entries stays as it was written.

mod values;

use std::fmt;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Value, json};

use crate::model::{Context, Error};

const BYTE_ORDER_MARK: &str = "\u{feff}";
const NOT_JSON: &str = "it is not valid JSON";

/// How a host writes its hooks down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// `{"hooks": {EVENT: [{"matcher": "*", "hooks": [HANDLER]}]}}`
    Grouped,
    GroupedWithComments,
    /// `{"version": 1, "hooks": {EVENT: [HANDLER]}}`
    Flat,
}

const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub struct Settings {
    layout: Layout,
    root: CstRootNode,
    object: CstObject,
    byte_order_mark: bool,
}

/// One hook, as it is registered.
#[derive(Clone, Debug, PartialEq)]
pub struct Hook {
    pub event: String,
    /// Its group's matcher takes in every tool.
    pub matches_all: bool,
    pub handler: Value,
}

impl Settings {
    /// Claude Code's settings.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_as(text, Layout::Grouped)
    }

    /// A blank text is a file without settings.
    pub fn parse_as(text: &str, layout: Layout) -> Result<Self, Error> {
        let body = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let body = if body.trim().is_empty() { "{}\n" } else { body };
        // The editing parser is more lenient than a host, which drops a file that is not strict JSON.
        if layout != Layout::GroupedWithComments {
            serde_json::from_str::<Value>(body).context(NOT_JSON)?;
        }
        let root = CstRootNode::parse(body, &JSON_WITH_COMMENTS).context(NOT_JSON)?;
        let object = root.object_value().ok_or_else(|| wrong_type("the top level", "an object"))?;
        Ok(Self { layout, root, object, byte_order_mark: text.starts_with(BYTE_ORDER_MARK) })
    }

    pub fn hooks(&self) -> Vec<Hook> {
        self.entries().into_iter().map(|entry| entry.hook).collect()
    }

    /// Makes `handler` the one hook of `event` that `is_ours`, for every tool. One that is there keeps its place.
    pub fn register(&mut self, event: &str, handler: &Value, is_ours: impl Fn(&Value) -> bool) -> Result<(), Error> {
        if self.layout == Layout::Flat {
            property_or(&self.object, "version", &json!(1));
        }
        let groups = self.list(&format!("hooks.{event}"))?;
        let mut ours = self.entries();
        ours.retain(|entry| entry.hook.event == event && is_ours(&entry.hook.handler));
        let kept = ours.iter().position(|entry| entry.hook.matches_all);
        match kept.map(|index| ours.remove(index)) {
            Some(entry) if entry.hook.handler == *handler => {}
            Some(entry) => _ = entry.handler.replace_with(input(handler)),
            None if self.layout == Layout::Flat => _ = groups.append(input(handler)),
            None => _ = groups.append(input(&json!({ "matcher": "*", "hooks": [handler] }))),
        }
        ours.into_iter().for_each(Entry::remove);
        Ok(())
    }

    /// Removes every hook that `is_ours`.
    pub fn unregister(&mut self, is_ours: impl Fn(&Value) -> bool) {
        self.entries().into_iter().filter(|entry| is_ours(&entry.hook.handler)).for_each(Entry::remove);
    }

    fn entries(&self) -> Vec<Entry> {
        let events = self.find("hooks").and_then(|hooks| hooks.object_value());
        let mut entries = Vec::new();
        for event in events.iter().flat_map(CstObject::properties) {
            for group in objects(Some(&event)) {
                let matcher = property(&group, "matcher").and_then(|matcher| matcher.value()?.to_serde_value());
                let matches_all = matcher.is_none_or(|matcher| matcher == "*" || matcher == "");
                let is_flat = self.layout == Layout::Flat;
                let handlers = if is_flat { vec![group.clone()] } else { objects(property(&group, "hooks").as_ref()) };
                entries.extend(handlers.into_iter().filter_map(|handler| {
                    let hook = Hook { event: event.decoded_name()?, matches_all, handler: handler.to_serde_value()? };
                    Some(Entry { hook, handler, group: group.clone(), event: event.clone(), is_flat })
                }));
            }
        }
        entries
    }
}

/// A hook with its nodes in the file.
struct Entry {
    hook: Hook,
    handler: CstObject,
    group: CstObject,
    event: CstObjectProp,
    /// The handler is its own group, and the file is not valid without `hooks`.
    is_flat: bool,
}

impl Entry {
    /// Removes the handler, or the widest of its group, its event and `hooks` that holds nothing else.
    fn remove(self) {
        let hooks = self.event.parent().and_then(|events| events.parent());
        let widest = if self.is_flat { Some(self.event.clone().into()) } else { hooks.map(Into::into) };
        let nested: [CstNode; 3] = [self.handler.into(), self.group.into(), self.event.into()];
        let has_company =
            |node: &CstNode| node.parent().is_some_and(|all| all.children_exclude_trivia_and_tokens().len() > 1);
        if let Some(node) = nested.into_iter().find(has_company).or(widest) {
            node.remove();
        }
    }
}

/// Of a key that is given twice, hosts read the last.
fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|property| property.decoded_name().is_some_and(|name| name == key))
}

fn property_or(object: &CstObject, key: &str, default: &Value) -> CstObjectProp {
    property(object, key).unwrap_or_else(|| object.append(key, input(default)))
}

fn objects(list: Option<&CstObjectProp>) -> Vec<CstObject> {
    let elements = list.and_then(CstObjectProp::array_value).map(|list| list.elements());
    elements.iter().flatten().filter_map(CstNode::as_object).collect()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(values) => CstInputValue::Array(values.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

fn wrong_type(key: &str, expected: &str) -> Error {
    Error::new(format_args!("{key} is not {expected}"))
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.byte_order_mark { BYTE_ORDER_MARK } else { "" }, self.root)
    }
}
