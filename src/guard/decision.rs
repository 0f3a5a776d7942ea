//! A verdict with its evidence, as plain data that shows nothing of how it was worked out.

use std::ops::Range;

use crate::format;
use crate::model::{ActionKind, Call, Verdict};
use crate::policy::{self, Evaluation};

/// The verdict on a call, with its evidence.
#[must_use]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decision {
    /// The strictest verdict of the findings.
    pub verdict: Verdict,
    /// The sentence that the hook would give the agent, with secrets hidden. `None` for [`Verdict::Pass`].
    pub reason: Option<String>,
    /// The rule that decided, if one did.
    pub rule: Option<Rule>,
    /// One for each thing that the call would do, in order. The first is the use of the tool itself.
    pub findings: Vec<Finding>,
}

/// One thing that a call would do, and the verdict on it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What it is: `tool`, `run`, `list`, `read`, `write`, `move`, `delete`, `host`, `effect` or `unknown`.
    pub kind: &'static str,
    /// The tool, program, absolute path, host or effect, where that is known.
    pub target: Option<String>,
    /// The same in words. It quotes the call, so it may hold secrets and control characters.
    pub description: String,
    /// The verdict on this alone.
    pub verdict: Verdict,
    /// The rule that gave this verdict, if one did.
    pub rule: Option<Rule>,
    /// The bytes of the call's shell command that do it.
    pub span: Option<Range<usize>>,
}

/// A rule of a policy or preset.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Rule {
    /// Its `id`, or else one made of its file's name and its line.
    pub id: String,
    /// The policy file, or for a built-in rule its file in callvet's repository.
    pub file: String,
    /// The line on which it starts, from 1.
    pub line: usize,
    /// Whether it is built in.
    pub preset: bool,
}

impl Decision {
    pub(crate) fn new(evaluation: &Evaluation, call: &Call) -> Self {
        Self {
            verdict: evaluation.verdict,
            reason: (evaluation.verdict != Verdict::Pass).then(|| evaluation.reason()),
            rule: evaluation.rule().map(Rule::new),
            findings: evaluation.findings.iter().map(|finding| Finding::new(finding, call)).collect(),
        }
    }
}

impl Finding {
    fn new(finding: &policy::Finding, call: &Call) -> Self {
        let action = &finding.action;
        let (kind, target) = match &action.kind {
            ActionKind::Tool { name, .. } => ("tool", Some(name.clone())),
            ActionKind::Run(run) => ("run", run.words.first().map(ToString::to_string)),
            ActionKind::Path(path) => (path.access.name(), path.resolved.clone()),
            ActionKind::Host(host) => ("host", host.clone()),
            ActionKind::Effect { effect, .. } => ("effect", Some(effect.name().into())),
            ActionKind::Unknown(..) => ("unknown", None),
        };
        let is_in_command = call.command().is_some() && !matches!(action.kind, ActionKind::Tool { .. });
        Self {
            kind,
            target,
            description: action.kind.to_string(),
            verdict: finding.verdict,
            rule: finding.rule().map(Rule::new),
            span: is_in_command.then_some(action.span.start..action.span.end),
        }
    }
}

impl Rule {
    fn new(rule: &format::Rule) -> Self {
        Self { id: rule.id.clone(), file: rule.origin.file.clone(), line: rule.origin.line, preset: rule.preset }
    }
}
