//! The keys of `[[program]]` and `[[program.when]]` tables, and the macros by which one field declares a key.

use super::keys::{self, Field, Key, Type};
use super::read::reader::{Reader, Section};
use super::read::{patterns, specs};
use super::{Behaviour, Case, Operand, Spec, Style, Traits, Trigger};
use crate::model::Effect;

/// These need the file's sets of flags or the table's names, so read/specs.rs reads them itself.
const STRUCTURE: &[Key] = &[
    Key::new("name", Type::Strings, "The program and its subcommands, with aliases after |"),
    Key::new("flags", Type::Strings, "Its flags, with their aliases and the roles of their values"),
    Key::new("shared_flags", Type::Strings, "Flags that its subcommands take too"),
    Key::new("when", Type::Tables("when"), "Cases in which it behaves otherwise"),
];
const CASE_NAME: &Key = &Key::new("name", Type::Strings, "The command is one of these, among the spec's names");

pub(super) const PROGRAM: &[Field<Spec>] = &[
    Key::new("any_flags", Type::Boolean, "Flags that are not declared change nothing")
        .read(|spec, reader, table, key| spec.any_flags = reader.switch(table, key).unwrap_or_default()),
    Key::new("flags_first", Type::Boolean, "Its flags end at its first operand")
        .read(|spec, reader, table, key| spec.flags_first = reader.switch(table, key).unwrap_or_default()),
    Key::new("style", Style::TYPE, "How it reads its flags")
        .read(|spec, reader, table, key| spec.style = Style::read(reader, table, key)),
    Key::new("remote", Type::Boolean, "The command that it wraps runs on another machine or in a container")
        .read(|spec, reader, table, key| spec.remote = reader.switch(table, key).unwrap_or_default()),
    Key::new("remote_paths", Type::Boolean, "A path of the form host:path is on another machine")
        .read(|spec, reader, table, key| spec.remote_paths = reader.switch(table, key).unwrap_or_default()),
    Key::new("package_script", Type::String, "The package.json script that it starts")
        .read(|spec, reader, table, key| spec.package_script = reader.one(table, key, patterns::text)),
    Key::new("launcher_files", Type::String, "A project's files that make it run project code, even for --version")
        .read(|spec, reader, table, key| spec.launcher_files = reader.one(table, key, patterns::text)),
];

/// The conditions of a `when` table.
pub(super) const CONDITIONS: &[Field<Case>] = &[
    Key::new("flags", Type::Strings, "One of these flags is given")
        .read(|case, reader, table, key| case.flags = flag_conditions(reader, table, key)),
    Key::new("without", Type::Strings, "None of these flags is given")
        .read(|case, reader, table, key| case.without = flag_conditions(reader, table, key)),
    Key::new("only_flags", Type::Strings, "No flag but these is given").read(|case, reader, table, key| {
        let lists = reader.list(table, key, |text| Ok(Vec::from_iter(text.split_whitespace().map(String::from))));
        case.only_flags = lists.map(|lists| lists.concat());
    }),
    Key::new("operand", Type::Strings, "The first operand matches one of these patterns")
        .read(|case, reader, table, key| case.operand = operand_patterns(reader, table, key)),
    Key::new("some_operand", Type::Strings, "Some operand matches one of these patterns")
        .read(|case, reader, table, key| case.some_operand = operand_patterns(reader, table, key)),
    Key::new("every_operand", Type::Strings, "Every operand matches one of these patterns")
        .read(|case, reader, table, key| case.every_operand = operand_patterns(reader, table, key)),
    Key::new("min_operands", Type::Count, "It has at least this many operands")
        .read(|case, reader, table, key| case.min_operands = reader.count(table, key).unwrap_or_default()),
    Key::new("max_operands", Type::Count, "It has at most this many operands")
        .read(|case, reader, table, key| case.max_operands = reader.count(table, key)),
];

fn flag_conditions(reader: &mut Reader, table: &Section, key: &str) -> Vec<(String, Option<String>)> {
    reader.filled_list(table, key, specs::conditions).unwrap_or_default().concat()
}

fn operand_patterns(reader: &mut Reader, table: &Section, key: &str) -> Vec<String> {
    reader.filled_list(table, key, |text| Ok(text.into())).unwrap_or_default()
}

pub(super) fn program() -> impl Iterator<Item = &'static Key> + Clone {
    STRUCTURE.iter().chain(keys::of(PROGRAM)).chain(keys::of(Behaviour::KEYS)).chain(keys::of(Traits::KEYS))
}

pub(super) fn when() -> impl Iterator<Item = &'static Key> + Clone {
    keys::of(CONDITIONS).chain([CASE_NAME]).chain(keys::of(Behaviour::KEYS)).chain(keys::of(Traits::KEYS))
}

/// A Rust type that a key's value is read as.
pub(super) trait KeyValue: Sized {
    const TYPE: Type;

    fn read(reader: &mut Reader, table: &Section, key: &str) -> Option<Self>;
}

impl KeyValue for bool {
    const TYPE: Type = Type::Boolean;

    fn read(reader: &mut Reader, table: &Section, key: &str) -> Option<Self> {
        reader.switch(table, key)
    }
}

impl KeyValue for String {
    const TYPE: Type = Type::String;

    fn read(reader: &mut Reader, table: &Section, key: &str) -> Option<Self> {
        reader.one(table, key, |text| Ok(text.into()))
    }
}

impl KeyValue for Vec<Effect> {
    const TYPE: Type = Type::Effects;

    fn read(reader: &mut Reader, table: &Section, key: &str) -> Option<Self> {
        reader.list(table, key, patterns::effect)
    }
}

impl KeyValue for Vec<Operand> {
    const TYPE: Type = Type::Strings;

    fn read(reader: &mut Reader, table: &Section, key: &str) -> Option<Self> {
        let operands = reader.list(table, key, specs::operands)?.concat();
        if operands.iter().filter(|operand| operand.repeats).count() > 1 {
            reader.report(table.span_of(key), "only one operand may repeat", "keep `...` on one role");
        }
        Some(operands)
    }
}

impl KeyValue for Vec<(String, Trigger)> {
    const TYPE: Type = Type::Strings;

    fn read(reader: &mut Reader, table: &Section, key: &str) -> Option<Self> {
        Some(reader.list(table, key, specs::implied_flags)?.concat())
    }
}

/// Declares an enum whose values a spec gives by name. The string after its name says what it is in an error.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident $what:literal { $($variant:ident $name:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $type { $($variant,)* }

        impl $type {
            pub const NAMED: &[(&str, Self)] = &[$(($name, Self::$variant)),*];
        }

        const _: () = {
            use super::keys::{Type, names};
            use super::read::reader::{Reader, Section, choice};

            impl super::spec_keys::KeyValue for $type {
                const TYPE: Type = Type::OneOf(|| names(Self::NAMED));

                fn read(reader: &mut Reader, table: &Section, key: &str) -> Option<Self> {
                    reader.one(table, key, |word| choice(word, $what, Self::NAMED.iter().copied()))
                }
            }
        };
    };
}

/// Declares a struct of keys that a spec and its cases may both set. Each field is the key of that name, holds an
/// `Option` of its type, and has one line of documentation, which editors show too.
macro_rules! optional_keys {
    ($(#[$doc:meta])* $type:ident { $(#[doc = $meaning:literal] $field:ident: $value:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $type { $(#[doc = $meaning] pub $field: Option<$value>,)* }

        super::sparse::sparse!($type { $($field),* });

        impl $type {
            pub(super) const KEYS: &[super::keys::Field<Self>] = {
                use super::keys::Key;
                use super::spec_keys::KeyValue;
                &[$(Key::new(stringify!($field), <$value>::TYPE, $meaning.trim_ascii())
                    .read(|own, reader, table, key| own.$field = KeyValue::read(reader, table, key))),*]
            };

            /// Takes each key that `other` sets.
            pub fn overlay(&mut self, other: &Self) {
                $(if other.$field.is_some() {
                    self.$field.clone_from(&other.$field);
                })*
            }
        }
    };
}

pub(super) use {named, optional_keys};
