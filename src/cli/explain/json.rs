//! An evaluation as JSON, for tools. docs/cli.md lists the fields.

use serde_json::{Value, json};

use crate::format::Rule;
use crate::host::native::Prediction;
use crate::model::{ActionKind, Call, Verdict};
use crate::policy::{Basis, Evaluation, Finding};

pub fn report(call: &Call, evaluation: &Evaluation, fate: Option<&Prediction<'_>>) -> Value {
    json!({
        "decision": evaluation.verdict,
        "reason": (evaluation.verdict != Verdict::Pass).then(|| evaluation.reason()),
        "rule": evaluation.deciding().and_then(Finding::rule).map(rule),
        "tool": call.tool,
        "input": call.input,
        "cwd": call.cwd,
        "actions": evaluation.findings.iter().map(|finding| action(call, finding)).collect::<Value>(),
        "claude_code": fate.map(outcome),
    })
}

fn outcome(fate: &Prediction<'_>) -> Value {
    let rule = fate.rule.map(|rule| json!({ "list": rule.verdict, "rule": rule.shown(), "file": rule.file }));
    json!({ "outcome": fate.ending, "mode": fate.mode, "certain": fate.certain, "rule": rule })
}

fn action(call: &Call, finding: &Finding) -> Value {
    let action = &finding.action;
    let (kind, target) = match &action.kind {
        ActionKind::Tool { name, .. } => ("tool", json!(name)),
        ActionKind::Run(run) => ("run", json!(run.words.first().map(ToString::to_string))),
        ActionKind::Path(path) => (path.access.name(), json!(path.resolved)),
        ActionKind::Host(host) => ("host", json!(host)),
        ActionKind::Effect { effect, .. } => ("effect", json!(effect)),
        ActionKind::Unknown(..) => ("unknown", Value::Null),
    };
    let is_in_command = call.command().is_some() && !matches!(action.kind, ActionKind::Tool { .. });
    json!({
        "kind": kind,
        "target": target,
        "description": action.kind.to_string(),
        "decision": finding.verdict,
        "basis": basis(&finding.basis),
        "rule": finding.rule().map(rule),
        "matched": finding.matched.iter().map(|rule| rule.id.as_str()).collect::<Value>(),
        "span": is_in_command.then_some([action.span.start, action.span.end]),
        "owner": action.owner,
        "inside": action.inside.as_ref().map(|inside| inside.label()),
    })
}

fn basis(basis: &Basis) -> &'static str {
    match basis {
        Basis::Rule(_) => "rule",
        Basis::Possibly(_) => "possibly",
        Basis::Harmless => "harmless",
        Basis::Unmatched(_) => "unmatched",
        Basis::Unreadable => "unreadable",
        Basis::Boundary(_) => "boundary",
        Basis::Broken(_) => "broken-policy",
    }
}

fn rule(rule: &Rule) -> Value {
    json!({ "id": rule.id, "file": rule.origin.file, "line": rule.origin.line, "preset": rule.preset })
}
