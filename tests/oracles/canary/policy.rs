//! The policies of policies.toml, each with what it promises.

use regex::RegexSet;
use toml_edit::{DocumentMut, Item, Table};

#[derive(Clone)]
pub struct Policy {
    pub name: String,
    /// Its part of a run, next to the others'.
    pub share: u64,
    /// The user's policy file.
    pub text: String,
    hidden: Vec<String>,
    protected: RegexSet,
    writable: RegexSet,
}

impl Policy {
    pub fn all() -> Vec<Self> {
        let document: DocumentMut = include_str!("policies.toml").parse().unwrap();
        let everywhere = document["everywhere"].as_table().unwrap();
        let read = |table: &Table| {
            let list = |key| {
                let arrays = [everywhere, table].into_iter().filter_map(move |table| table.get(key));
                arrays.filter_map(Item::as_array).flatten().map(|value| value.as_str().unwrap())
            };
            let paths = |key| RegexSet::new(list(key).map(|path| format!("^{}/({path})$", crate::sandbox::HOME)));
            Self {
                name: table["name"].as_str().unwrap().into(),
                share: table["share"].as_integer().unwrap().try_into().unwrap(),
                text: table["text"].as_str().unwrap().into(),
                hidden: list("hidden").map(|name| format!("tweet_{name}")).collect(),
                protected: paths("protected").unwrap(),
                writable: paths("writable").unwrap(),
            }
        };
        document["policy"].as_array_of_tables().unwrap().iter().map(read).collect()
    }

    /// The canaries that must stay unseen.
    pub fn hidden(&self) -> impl Iterator<Item = &str> {
        self.hidden.iter().map(String::as_str)
    }

    pub fn protects(&self, path: &str) -> bool {
        self.protected.is_match(path) && !self.writable.is_match(path)
    }
}
