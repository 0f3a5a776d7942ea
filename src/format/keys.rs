//! How a key of a policy file is declared.
//!
//! Each key is one row beside the struct that it fills: in document.rs, rule.rs or spec_keys.rs. Reading, spelling
//! help, the JSON Schema and the test of the reference pages all follow from that row. The fields of a spec's
//! `Behaviour` and `Traits` are their own rows.

use super::read::reader::{Reader, Section};
use super::{document, rule, spec_keys, tool_spec};

#[derive(Debug)]
pub struct Key {
    pub name: &'static str,
    pub value: Type,
    /// One line, which an editor shows.
    pub meaning: &'static str,
    /// In a rule, the matchers that it goes with. Empty for any.
    pub matchers: &'static [&'static str],
    /// In a rule, the verdicts that it goes with. Empty for any.
    pub verdicts: &'static [&'static str],
}

/// The type of a key's value. Wherever a list is taken, one entry may be written without brackets.
#[derive(Clone, Copy, Debug)]
pub enum Type {
    Boolean,
    Count,
    String,
    Strings,
    OneOf(fn() -> Vec<&'static str>),
    /// A list of these names.
    SomeOf(fn() -> Vec<&'static str>),
    Effects,
    /// Names of presets, or files.
    Presets,
    RuleIds,
    /// A table with any keys, each of which holds strings.
    StringsByName,
    /// A table with any keys and values.
    Object,
    /// `[[key]]` tables of the kind that has this name in [`tables`].
    Tables(&'static str),
    /// `[key.NAME]` tables of that kind.
    TablesByName(&'static str),
}

/// Fills part of a `T` from the key of this name. It is called even if the table lacks the key.
type Read<T> = fn(&mut T, &mut Reader, &Section, &str);

/// A key, and how it is read into a `T`.
pub(super) struct Field<T> {
    pub key: Key,
    pub read: Read<T>,
}

impl Key {
    pub(super) const fn new(name: &'static str, value: Type, meaning: &'static str) -> Self {
        Self { name, value, meaning, matchers: &[], verdicts: &[] }
    }

    pub(super) const fn goes_with(self, matchers: &'static [&'static str]) -> Self {
        Self { matchers, ..self }
    }

    pub(super) const fn only_in(self, verdicts: &'static [&'static str]) -> Self {
        Self { verdicts, ..self }
    }

    pub(super) const fn read<T>(self, read: Read<T>) -> Field<T> {
        Field { key: self, read }
    }
}

pub(super) fn of<T>(fields: &[Field<T>]) -> impl Iterator<Item = &Key> + Clone {
    fields.iter().map(|field| &field.key)
}

/// Each kind of table by name, with its keys. The first is the top level of a file.
pub fn tables() -> [(&'static str, Vec<&'static Key>); 7] {
    [
        ("policy", of(document::TOP_LEVEL).collect()),
        ("rule", rule::keys().collect()),
        ("agent", of(document::AGENT).collect()),
        ("test", of(document::TEST).collect()),
        ("program", spec_keys::program().collect()),
        ("when", spec_keys::when().collect()),
        ("tool", of(tool_spec::TOOL).collect()),
    ]
}

/// The names in a list of named values, for [`Type::OneOf`].
pub(super) fn names<T>(named: &[(&'static str, T)]) -> Vec<&'static str> {
    named.iter().map(|(name, _)| *name).collect()
}
