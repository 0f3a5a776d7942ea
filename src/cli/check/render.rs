//! One finding of `check`: for a terminal, as JSON, and as an annotation for GitHub Actions.

use std::collections::BTreeMap;
use std::fs;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::authoring::PolicyFile;
use crate::authoring::check::FindingKind;
use crate::format::{Diagnostic, Origin};
use crate::text::escape::visible;

#[derive(serde::Serialize)]
pub struct Finding {
    level: &'static str,
    code: &'static str,
    file: String,
    line: Option<usize>,
    column: Option<usize>,
    message: String,
    help: Option<String>,
    /// Its line: before the marked part, that part, and after it.
    #[serde(skip)]
    excerpt: Option<[String; 3]>,
}

fn excerpt(text: &str, origin: &Origin) -> Option<[String; 3]> {
    let (before, rest) = text.split_at_checked(origin.bytes.start)?;
    let before = before.rsplit('\n').next()?.trim_start_matches('\u{feff}');
    let rest = rest.lines().next().unwrap_or_default();
    let (marked, after) = rest.split_at_checked(origin.bytes.len().min(rest.len()))?;
    Some([before, marked, after].map(String::from))
}

impl Finding {
    pub fn located(findings: Vec<(FindingKind, Diagnostic)>, policy: &PolicyFile) -> Vec<Self> {
        let mut texts = BTreeMap::new();
        let locate = |(kind, Diagnostic { origin, message, help }): (FindingKind, Diagnostic)| {
            // A problem with a whole file may be that it cannot be read.
            let line = Some(origin.line).filter(|&line| line > 0);
            let text =
                line.map(|_| texts.entry(origin.file.clone()).or_insert_with_key(|file| fs::read_to_string(file)));
            let excerpt = text.and_then(|text| excerpt(text.as_ref().ok()?, &origin));
            let column = excerpt.as_ref().map(|[before, ..]| before.chars().count() + 1);
            let level = if matches!(kind, FindingKind::Invalid | FindingKind::Failed) { "error" } else { "warning" };
            Self { level, code: kind.name(), file: policy.shown(&origin).file, line, column, message, help, excerpt }
        };
        findings.into_iter().map(locate).collect()
    }

    pub fn is_error(&self) -> bool {
        self.level == "error"
    }

    pub fn is_untested(&self) -> bool {
        self.code == FindingKind::Untested.name()
    }

    pub fn text(&self) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let title = Group::with_title(level.primary_title(visible(&self.message)).id(self.code));
        let file = visible(&self.file);
        let group = match &self.excerpt {
            Some(parts) => {
                let [before, marked, after] =
                    parts.each_ref().map(|part| visible(&part.replace('\t', " ")).into_owned());
                let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
                let line = Snippet::source([before, marked, after].concat()).line_start(self.line.unwrap_or_default());
                title.element(line.path(file).annotation(mark))
            }
            None => title.element(annotate_snippets::Origin::path(file)),
        };
        let group = group.elements(self.help.iter().map(|help| Level::HELP.message(visible(help))));
        Renderer::styled().render(&[group]) + "\n"
    }

    /// With `strict` a warning fails the job, so it is shown as an error.
    pub fn annotation(&self, strict: bool) -> String {
        // A line break would end the command, and `visible` has spelt those out.
        let data = |text: &str| visible(text).replace('%', "%25");
        let file = data(&self.file).replace(':', "%3A").replace(',', "%2C");
        let level = if strict { "error" } else { self.level };
        let line = self.line.map(|line| format!(",line={line}")).unwrap_or_default();
        let column = self.column.map(|column| format!(",col={column}")).unwrap_or_default();
        let help = self.help.as_ref().map(|help| format!("%0Ahelp: {}", data(help))).unwrap_or_default();
        let (code, message) = (self.code, data(&self.message));
        format!("::{level} file={file}{line}{column},title=callvet {code}::{message}{help}")
    }
}
