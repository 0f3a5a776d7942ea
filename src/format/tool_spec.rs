//! A checked `[[tool]]` table: what a tool does with the fields of its input. docs/tools.md gives the format.

use serde::{Deserialize, Serialize};

use super::Origin;
use super::keys::{self, Field, Key, Type};
use super::read::patterns;
use super::read::reader::{Parsed, Reader, Section, choice};
use super::spec_keys::named;
use crate::model::Effect;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    /// `*` patterns. A built-in spec has only whole names, and `mcp__*__TOOL` for a tool of any server.
    pub names: Vec<String>,
    /// A nested field is written `outer.inner`. A list stands for each of its items.
    pub fields: Vec<(String, Vec<FieldRole>)>,
    /// Each of these fields must match one of its `*` patterns.
    pub when: Vec<(String, Vec<String>)>,
    pub effects: Vec<Effect>,
    /// The words of a command that the call amounts to, with `{field}` for a field's value.
    pub runs: Vec<String>,
    /// Its commands run, and its paths lie, on another machine or in a container.
    pub remote: bool,
    pub origin: Origin,
}

named! {
    /// What a tool does with one field.
    FieldRole "role" {
        Text "text", List "list", Read "read", Search "search", Pattern "pattern", Write "write", Edit "edit",
        Create "create", Unpack "unpack", Delete "delete", Move "move", Content "content", Replaced "replaced",
        Url "url", Cwd "cwd", Shell "shell", Argument "argument", Sql "sql", Python "python",
        JavaScript "javascript", Patch "patch",
    }
}

pub(super) const TOOL: &[Field<ToolSpec>] = &[
    Key::new("name", Type::Strings, "Tool names, with * wildcards").read(|spec, reader, table, key| {
        spec.names = reader.filled_list(table, key, patterns::tool).unwrap_or_default()
    }),
    Key::new("fields", Type::StringsByName, "The roles of the fields of its input").read(|spec, reader, table, key| {
        spec.fields = by_field(reader, table, key, |role| choice(role, "role", FieldRole::NAMED.iter().copied()));
    }),
    Key::new("when", Type::StringsByName, "Patterns that fields must match for this table to apply")
        .read(|spec, reader, table, key| spec.when = by_field(reader, table, key, |pattern| Ok(pattern.into()))),
    Key::new("effect", Type::Effects, "What it does besides touching a path or a host")
        .read(|spec, reader, table, key| spec.effects = reader.list(table, key, patterns::effect).unwrap_or_default()),
    Key::new("runs", Type::String, "A command that it amounts to, with {field} for a field's value")
        .read(|spec, reader, table, key| spec.runs = reader.one(table, key, patterns::command).unwrap_or_default()),
    Key::new("remote", Type::Boolean, "Its paths and commands are on another machine or in a container")
        .read(|spec, reader, table, key| spec.remote = reader.switch(table, key).unwrap_or_default()),
];

fn by_field<T>(reader: &mut Reader, table: &Section, key: &str, parse: fn(&str) -> Parsed<T>) -> Vec<(String, Vec<T>)> {
    let wanted = r#"a string for each field, like { path = "read", "options.url" = "url" }"#;
    let fields = table.get(key).and_then(|value| reader.section(value, key, wanted));
    let read = |(name, entry): (&str, Section)| Some((name.into(), reader.filled_list(&entry, name, parse)?));
    fields.iter().flat_map(Section::by_name).filter_map(read).collect()
}

impl Reader<'_> {
    pub fn tool_specs(&mut self, top: &Section, key: &str) -> Vec<ToolSpec> {
        let mut specs = Vec::new();
        for table in self.sections(top, key) {
            if self.check_keys(&table, keys::of(TOOL), "a tool's spec") && !table.has("name") {
                let help = r#"add one, like `name = "mcp__notes__save"`"#;
                self.report(table.span.clone(), "this tool's spec has no `name`", help);
            }
            let mut spec = ToolSpec { origin: self.origin(table.span.clone()), ..ToolSpec::default() };
            self.fill(&mut spec, &table, TOOL);
            specs.push(spec);
        }
        specs
    }
}
