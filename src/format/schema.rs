//! A JSON Schema of the policy format, for editors. The reader checks more than a schema can say.

use serde_json::{Value, json};

use super::keys::{self, Key, Type};
use super::rule;
use crate::model::Effect;

/// The schema offers `presets` and `rule_ids` for completion.
pub fn json_schema(presets: &[&str], rule_ids: &[&str]) -> Value {
    let [top_level, tables @ ..] = keys::tables().map(|(name, keys)| {
        let property = |key: &Key| {
            (key.name, merged(value_schema(key.value, presets, rule_ids), json!({ "description": key.meaning })))
        };
        let properties: Value = keys.into_iter().map(property).collect();
        let table = json!({ "type": "object", "additionalProperties": false, "properties": properties });
        (name, merged(table, required_keys(name)))
    });
    let about = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "callvet policy",
        "definitions": Value::from_iter(tables),
    });
    merged(top_level.1, about)
}

fn required_keys(table: &str) -> Value {
    let required = |key: &str| json!({ "required": [key] });
    match table {
        "rule" => json!({ "oneOf": Value::from_iter(rule::matcher_names().map(required)) }),
        "test" => json!({ "required": ["expect"], "oneOf": [required("command"), required("tool")] }),
        "program" | "tool" => required("name"),
        _ => json!({}),
    }
}

fn value_schema(value: Type, presets: &[&str], rule_ids: &[&str]) -> Value {
    let string = json!({ "type": "string" });
    let strings = json!({ "type": ["string", "array"], "items": string });
    let one_or_more = |item: Value| json!({ "anyOf": [item, { "type": "array", "items": item }] });
    let suggesting = |names: &[&str]| one_or_more(json!({ "anyOf": [{ "enum": names }, string] }));
    let reference = |table: &str| json!({ "$ref": format!("#/definitions/{table}") });
    match value {
        Type::Boolean => json!({ "type": "boolean" }),
        Type::Count => json!({ "type": "integer", "minimum": 0 }),
        Type::String => string,
        Type::Strings => strings,
        Type::OneOf(names) => json!({ "enum": names() }),
        Type::SomeOf(names) => one_or_more(json!({ "enum": names() })),
        Type::Effects => {
            one_or_more(json!({ "enum": Value::from_iter(Effect::ALL.iter().map(|effect| effect.name())) }))
        }
        Type::Presets => suggesting(presets),
        Type::RuleIds => suggesting(rule_ids),
        Type::StringsByName => json!({ "type": "object", "additionalProperties": strings }),
        Type::Object => json!({ "type": "object" }),
        Type::Tables(table) => json!({ "type": "array", "items": reference(table) }),
        Type::TablesByName(table) => json!({ "type": "object", "additionalProperties": reference(table) }),
    }
}

fn merged(mut schema: Value, more: Value) -> Value {
    if let (Value::Object(keywords), Value::Object(more)) = (&mut schema, more) {
        keywords.extend(more);
    }
    schema
}
