//! One rule of the policy that is being written.

use crate::authoring::examples::{example, is_example};
use crate::format::{Document, Rule};
use crate::model::Verdict;
use crate::text::escape;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub verdict: Verdict,
    pub matcher: &'static str,
    pub entries: Vec<String>,
    /// Lines of TOML.
    pub conditions: Vec<String>,
}

impl Table {
    pub fn new(verdict: Verdict, matcher: &'static str, entry: impl Into<String>) -> Self {
        Self { verdict, matcher, entries: vec![entry.into()], conditions: Vec::new() }
    }

    pub fn with(mut self, condition: impl Into<String>) -> Self {
        self.conditions.push(condition.into());
        self
    }

    pub fn with_input(self, field: &str, regex: &str) -> Self {
        let key = toml_edit::Key::new(field);
        self.with(format!("input = {{ {} = {} }}", key.display_repr(), escape::toml(regex)))
    }

    pub fn render(&self, id: Option<&str>) -> String {
        let value = match self.entries.as_slice() {
            [entry] => escape::toml(entry),
            entries => {
                format!("[\n{}]", entries.iter().map(|it| format!("  {},\n", escape::toml(it))).collect::<String>())
            }
        };
        let mut lines = vec![format!("[[{}]]", self.verdict)];
        lines.extend(id.map(|id| format!("id = {}", escape::toml(id))));
        lines.push(format!("{} = {value}", self.matcher));
        lines.extend(self.conditions.iter().cloned());
        lines.join("\n") + "\n"
    }

    /// The rule as a policy would load it, or why it would not.
    pub fn load(&self) -> Result<Vec<Rule>, String> {
        let (document, problems) = Document::read("imported.toml", &self.render(None));
        problems.into_iter().next().map_or(Ok(document.rules), |problem| Err(problem.message))
    }

    /// Whether the engine finds that this rule matches some part of `command`.
    pub fn matches(&self, command: &str) -> bool {
        self.load().unwrap_or_default().iter().any(|rule| is_example(command, rule))
    }

    /// With an example of what it matches, if some shell command is one.
    pub fn with_example(self) -> Self {
        match self.load().unwrap_or_default().first().and_then(example) {
            Some(example) => self.with(format!("examples = {}", escape::toml(&example))),
            None => self,
        }
    }
}

/// A regex for the whole of a text that is these pieces, with anything between them.
pub fn wildcard_regex<'a>(pieces: impl IntoIterator<Item = &'a str>) -> String {
    // A dash is special only in a class, and commands are full of them.
    let pieces: Vec<_> = pieces.into_iter().map(|piece| regex_syntax::escape(piece).replace(r"\-", "-")).collect();
    let whole = format!("^{}$", pieces.join(".*"));
    let open = |piece: Option<&String>| pieces.len() > 1 && piece.is_some_and(String::is_empty);
    let whole = whole.strip_suffix(".*$").filter(|_| open(pieces.last())).unwrap_or(&whole);
    let whole = whole.strip_prefix("^.*").filter(|rest| !rest.is_empty()).unwrap_or(whole);
    // A quoted word may hold a newline.
    if whole.contains(".*") { format!("(?s){whole}") } else { whole.into() }
}
