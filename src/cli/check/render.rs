//! One finding of `check`: for a terminal, as JSON, and as an annotation for GitHub Actions.

use std::collections::BTreeMap;
use std::fs;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde_json::{Value, json};

use crate::authoring::check::FindingKind;
use crate::cli::policy_file::PolicyFile;
use crate::format::{Diagnostic, Origin};
use crate::text::escape::visible;

pub struct Finding {
    kind: FindingKind,
    problem: Diagnostic,
    /// Its line: before the marked part, that part, and after it.
    excerpt: Option<[String; 3]>,
}

/// The text of each file that has a finding.
#[derive(Default)]
pub struct Sources(BTreeMap<String, Option<String>>);

impl Sources {
    pub fn diagnostic(&mut self, kind: FindingKind, problem: Diagnostic, policy: &PolicyFile) -> Finding {
        let origin = &problem.origin;
        // A problem with a whole file may be that it cannot be read.
        let text = (origin.line > 0)
            .then(|| self.0.entry(origin.file.clone()).or_insert_with(|| fs::read_to_string(&origin.file).ok()));
        let excerpt = text.and_then(|text| excerpt(text.as_deref()?, origin));
        Finding { kind, excerpt, problem: Diagnostic { origin: policy.shown(origin), ..problem } }
    }
}

fn excerpt(text: &str, origin: &Origin) -> Option<[String; 3]> {
    let (before, rest) = text.split_at_checked(origin.bytes.start)?;
    let before = before.rsplit('\n').next()?.trim_start_matches('\u{feff}');
    let rest = rest.lines().next().unwrap_or_default();
    let (marked, after) = rest.split_at_checked(origin.bytes.len().min(rest.len()))?;
    Some([before, marked, after].map(String::from))
}

impl Finding {
    pub fn is_error(&self) -> bool {
        matches!(self.kind, FindingKind::Invalid | FindingKind::Failed)
    }

    pub fn is_untested(&self) -> bool {
        self.kind == FindingKind::Untested
    }

    fn line(&self) -> Option<usize> {
        Some(self.problem.origin.line).filter(|&line| line > 0)
    }

    fn column(&self) -> Option<usize> {
        self.excerpt.as_ref().map(|[before, ..]| before.chars().count() + 1)
    }

    pub fn text(&self) -> String {
        let Diagnostic { origin, message, help } = &self.problem;
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let title = Group::with_title(level.primary_title(visible(message)).id(self.kind.name()));
        let file = visible(&origin.file);
        let group = match &self.excerpt {
            Some(parts) => {
                let [before, marked, after] =
                    parts.each_ref().map(|part| visible(&part.replace('\t', " ")).into_owned());
                let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
                let line = Snippet::source([before, marked, after].concat()).line_start(origin.line);
                title.element(line.path(file).annotation(mark))
            }
            None => title.element(annotate_snippets::Origin::path(file)),
        };
        let group = group.elements(help.iter().map(|help| Level::HELP.message(visible(help))));
        Renderer::styled().render(&[group]) + "\n"
    }

    pub fn json(&self) -> Value {
        json!({
            "level": if self.is_error() { "error" } else { "warning" },
            "code": self.kind.name(),
            "file": self.problem.origin.file,
            "line": self.line(),
            "column": self.column(),
            "message": self.problem.message,
            "help": self.problem.help,
        })
    }

    /// With `strict` a warning fails the job, so it is shown as an error.
    pub fn annotation(&self, strict: bool) -> String {
        // A line break would end the command, and `visible` has spelt those out.
        let data = |text: &str| visible(text).replace('%', "%25");
        let file = data(&self.problem.origin.file).replace(':', "%3A").replace(',', "%2C");
        let level = if strict || self.is_error() { "error" } else { "warning" };
        let line = self.line().map(|line| format!(",line={line}")).unwrap_or_default();
        let column = self.column().map(|column| format!(",col={column}")).unwrap_or_default();
        let help = self.problem.help.as_ref().map(|help| format!("%0Ahelp: {}", data(help))).unwrap_or_default();
        let (code, message) = (self.kind.name(), data(&self.problem.message));
        format!("::{level} file={file}{line}{column},title=callvet {code}::{message}{help}")
    }
}
