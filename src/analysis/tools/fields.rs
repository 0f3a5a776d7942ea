//! Each string in a tool's input with its role: the one that a spec gives it, or else one that its name suggests.

use serde_json::Value;

use crate::format::{FieldRole, ToolSpec};
use crate::model::{Call, mcp};
use crate::text::lists;

/// One value in the input. A list of strings is one field.
pub struct InputField<'c> {
    /// As a spec writes it: `edits.newText`.
    pub name: String,
    pub role: FieldRole,
    pub values: Vec<&'c str>,
    /// The object that holds it.
    pub parent: &'c Value,
    /// It concerns another machine, or a repository or bucket on a server.
    pub remote: bool,
    /// No spec names it.
    pub guessed: bool,
}

/// A key as the lists spell it: `file_path` for `filePath`.
fn plain(key: &str) -> String {
    lists::words(key).join("_")
}

/// The fields that are more than text.
pub fn input_fields<'c>(call: &'c Call, specs: &[ToolSpec]) -> Vec<InputField<'c>> {
    let own = mcp::own_names(&call.tool).next();
    let name = own.map(|own| ToolName { own: lists::words(own), all: lists::words(&call.tool) });
    let remote =
        specs.iter().any(|spec| spec.remote) || name.as_ref().is_some_and(|name| name.has(lists::REMOTE_MACHINE_WORDS));
    let mut reader = FieldReader { specs, name, found: Vec::new() };
    reader.object("", &call.input, remote);
    reader.found
}

struct FieldReader<'s, 'c> {
    specs: &'s [ToolSpec],
    /// Only an MCP tool's fields are guessed at.
    name: Option<ToolName>,
    found: Vec<InputField<'c>>,
}

impl<'c> FieldReader<'_, 'c> {
    fn object(&mut self, prefix: &str, parent: &'c Value, remote: bool) {
        let entries = match parent {
            Value::Array(items) => return items.iter().for_each(|item| self.object(prefix, item, remote)),
            Value::Object(entries) => entries,
            _ => return,
        };
        let has = |list: lists::List| {
            self.name.is_some() && entries.iter().any(|(key, value)| !value.is_null() && list.has(&plain(key)))
        };
        let remote = remote || has(lists::REMOTE_MACHINE_FIELDS);
        let paths_are_remote = remote || has(lists::REMOTE_PLACE_FIELDS);
        for (key, value) in entries {
            let name = [prefix, key].concat();
            self.object(&format!("{name}."), value, paths_are_remote);
            let values: Vec<_> = super::one_or_more(value).iter().filter_map(Value::as_str).collect();
            let Some(first) = values.first() else { continue };
            let given = self.specs.iter().flat_map(|spec| &spec.fields).filter(|(own, _)| *own == name);
            let mut roles: Vec<_> = given.flat_map(|(_, roles)| roles).copied().collect();
            let (guessed, key) = (roles.is_empty(), plain(key));
            if let Some(tool) = self.name.as_ref().filter(|_| guessed) {
                roles = tool.guess(&key, first, parent);
            }
            for role in roles.into_iter().filter(|role| *role != FieldRole::Text) {
                let remote = match role {
                    _ if lists::LOCAL_FIELDS.has(&key) => false,
                    FieldRole::Shell | FieldRole::Python | FieldRole::JavaScript => remote,
                    _ => paths_are_remote,
                };
                self.found.push(InputField {
                    name: name.clone(),
                    role,
                    values: values.clone(),
                    parent,
                    remote,
                    guessed,
                });
            }
        }
    }
}

/// The words of an MCP tool's name.
struct ToolName {
    own: Vec<String>,
    /// The server's too.
    all: Vec<String>,
}

impl ToolName {
    fn has(&self, list: lists::List) -> bool {
        self.own.iter().any(|word| list.has(word))
    }

    fn or_server_has(&self, list: lists::List) -> bool {
        self.all.iter().any(|word| list.has(word))
    }

    fn guess(&self, key: &str, value: &str, parent: &Value) -> Vec<FieldRole> {
        let is_query = || {
            (self.or_server_has(lists::DATABASE_WORDS) || lists::QUERY_TOOLS.has(&self.own.join("_")))
                && !self.has(lists::SEARCHING_WORDS)
        };
        let by_name = [
            (lists::SQL_FIELDS, FieldRole::Sql),
            (lists::SHELL_FIELDS, FieldRole::Shell),
            (lists::ARGUMENT_FIELDS, FieldRole::Argument),
            (lists::CWD_FIELDS, FieldRole::Cwd),
            (lists::URL_FIELDS, FieldRole::Url),
            (lists::CONTENT_FIELDS, FieldRole::Content),
            (lists::REPLACED_FIELDS, FieldRole::Replaced),
            (lists::OUTPUT_FIELDS, FieldRole::Write),
            (lists::OTHER_PATH_FIELDS, FieldRole::Text),
        ];
        let transfers = self.has(lists::MOVING_VERBS) || self.has(lists::COPYING_VERBS);
        let transfers = transfers && self.or_server_has(lists::FILE_WORDS);
        let runs_shell = self.has(lists::SHELL_WORDS) || self.own.iter().all(|word| lists::RUNNING_WORDS.has(word));
        let mut keys = parent.as_object().into_iter().flatten().map(|(key, _)| plain(key));
        let is_command = runs_shell && lists::TYPED_FIELDS.has(key) && !keys.any(|key| lists::SHELL_FIELDS.has(&key));
        let role = match by_name.iter().find(|(list, _)| list.has(key)) {
            _ if is_command => FieldRole::Shell,
            Some((_, role)) => *role,
            None if lists::QUERY_FIELDS.has(key) && is_query() => FieldRole::Sql,
            None if lists::SCRIPT_FIELDS.has(key) => self.language(parent),
            None if transfers && lists::DESTINATION_FIELDS.has(key) => FieldRole::Write,
            None if lists::PATH_FIELDS.has(key) || (transfers && lists::SOURCE_FIELDS.has(key)) => {
                return self.path_roles();
            }
            None if lists::PROSE_FIELDS.has(key) => FieldRole::Text,
            None if value.starts_with("file://") => FieldRole::Url,
            None if ["/", "~/", "./", "../"].iter().any(|start| value.starts_with(start)) && !value.contains('\n') => {
                FieldRole::Read
            }
            // A hidden file's name, like `.env`.
            None if value.starts_with('.') && self.has(lists::LOOKING_VERBS) && lists::TARGET_FIELDS.has(key) => {
                FieldRole::Read
            }
            None => FieldRole::Text,
        };
        vec![role]
    }

    /// What the tool does with a path, going by the first verb in its name.
    fn path_roles(&self) -> Vec<FieldRole> {
        let changes = self.or_server_has(lists::FILE_WORDS) || self.own.len() == 1;
        let writes = if self.has(lists::FOLDER_WORDS) { FieldRole::Create } else { FieldRole::Write };
        let roles = self.own.iter().find_map(|word| match word {
            _ if lists::LISTING_VERBS.has(word) => Some(vec![FieldRole::List]),
            _ if lists::LOOKING_VERBS.has(word) => Some(vec![FieldRole::Read]),
            _ if !changes => None,
            _ if lists::WRITING_VERBS.has(word) => Some(vec![writes]),
            _ if lists::EDITING_VERBS.has(word) => Some(vec![FieldRole::Edit]),
            _ if lists::DELETING_VERBS.has(word) => Some(vec![FieldRole::Delete]),
            _ if lists::MOVING_VERBS.has(word) => Some(vec![FieldRole::Read, FieldRole::Move]),
            _ => None,
        });
        roles.unwrap_or_else(|| vec![FieldRole::Read])
    }

    /// The language of a field like `code`, which a field beside it or the tool's name may tell.
    fn language(&self, parent: &Value) -> FieldRole {
        let named = ["language", "interpreter"].iter().find_map(|key| parent.get(key)?.as_str()).map(lists::words);
        let languages = [
            (lists::SHELL_WORDS, FieldRole::Shell),
            (lists::PYTHON_WORDS, FieldRole::Python),
            (lists::JAVASCRIPT_WORDS, FieldRole::JavaScript),
        ];
        let words = named.as_ref().unwrap_or(&self.all);
        let runs = self.has(lists::RUNNING_WORDS);
        let found = languages.iter().find(|(list, _)| runs && words.iter().any(|word| list.has(word)));
        found.map_or(FieldRole::Text, |(_, role)| *role)
    }
}
