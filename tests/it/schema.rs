//! `callvet schema` against the keys that the reader takes.

use std::collections::BTreeSet;

use callvet::internals::format::{Document, keys};
use serde_json::Value;

use crate::support::Scratch;

/// Each table's schema, its keys, and the start of a policy in which the next line is one of those keys.
fn tables(schema: &Value) -> [(&Value, Vec<&str>, &str); 7] {
    keys::tables().map(|(name, keys)| {
        let start = match name {
            "policy" => "",
            "rule" => "[[deny]]",
            "agent" => "[agent.a]",
            "test" => "[[test]]",
            "tool" => "[[tool]]",
            "program" => "[[program]]",
            _ => "[[program]]\n[[program.when]]",
        };
        let table = if name == "policy" { schema } else { &schema["definitions"][name] };
        (&table["properties"], keys.iter().map(|key| key.name).collect(), start)
    })
}

#[test]
fn the_schema_describes_exactly_the_keys_of_each_table() {
    let scratch = Scratch::new();
    let schema = scratch.run(&["schema"]).json();
    assert_eq!(schema, scratch.run(&["schema", "--json"]).json());
    for (properties, keys, _) in tables(&schema) {
        let properties = properties.as_object().unwrap();
        assert_eq!(properties.keys().map(String::as_str).collect::<BTreeSet<_>>(), keys.iter().copied().collect());
        assert!(properties.values().all(|property| property["description"].is_string()));
    }
}

#[test]
fn the_reader_takes_each_value_that_the_schema_offers() {
    let schema = Scratch::new().run(&["schema"]).json();
    let mut tried = 0;
    for (properties, keys, start) in tables(&schema) {
        for key in keys {
            let switch = (properties[key]["type"] == "boolean").then_some(&Value::Bool(true));
            for value in properties[key]["enum"].as_array().into_iter().flatten().chain(switch) {
                let text = format!("{start}\n{key} = {value}");
                let (_, mut problems) = Document::read("", &text);
                problems.retain(|problem| !problem.message.ends_with("cannot be used with `deny`"));
                assert!(problems.iter().all(|problem| problem.origin.line < text.lines().count()), "{text}");
                tried += 1;
            }
        }
    }
    assert!(tried > 100, "{tried}");
}

#[test]
fn every_key_is_read() {
    for (_, keys, start) in tables(&Value::Null) {
        for key in keys {
            // No key takes a date, so a key that is read reports it.
            let matcher = if start == "[[deny]]" && key == "except" { "\ntool = 'a'" } else { "" };
            let (_, problems) = Document::read("", &format!("{start}\n{key} = 2000-01-01{matcher}"));
            let expected = format!("`{key}` cannot hold a datetime");
            assert!(problems.iter().any(|problem| problem.message == expected), "{start} {key}");
        }
    }
}
