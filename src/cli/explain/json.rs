//! An evaluation as JSON, for tools. docs/cli.md lists the fields.

use serde_json::{Value, json};

use crate::Decision;
use crate::authoring::{GeneratedRule, Hint};
use crate::host::claude::permissions::Prediction;
use crate::model::Call;
use crate::policy::{Basis, Evaluation, Finding};

pub fn report(call: &Call, evaluation: &Evaluation, prediction: Option<&Prediction<'_>>, hint: Option<&Hint>) -> Value {
    let Decision { verdict, reason, rule, findings } = Decision::new(evaluation, call);
    let mut report = json!({
        "decision": verdict,
        "reason": reason,
        "rule": rule,
        "tool": call.tool,
        "input": call.input,
        "cwd": call.cwd,
        "actions": findings.into_iter().zip(&evaluation.findings).map(action).collect::<Value>(),
        "claude_code": prediction.map(outcome),
        "to_allow": hint.map(to_allow),
    });
    if let Some((observed, fields)) = evaluation.observed.as_ref().zip(report.as_object_mut()) {
        let Decision { verdict, reason, rule, .. } = Decision::new(observed, call);
        fields.insert("observed".into(), json!({ "decision": verdict, "reason": reason, "rule": rule }));
    }
    report
}

fn to_allow(Hint { presets, rules, warnings }: &Hint) -> Value {
    let (toml, why_not) = (rules.as_deref().map(GeneratedRule::toml).ok(), rules.as_ref().err());
    json!({ "presets": presets, "rules": toml, "warnings": warnings, "why_no_rule": why_not })
}

fn outcome(prediction: &Prediction<'_>) -> Value {
    let rule = prediction.rule.map(|rule| json!({ "list": rule.verdict, "rule": rule.shown(), "file": rule.file }));
    json!({ "outcome": prediction.outcome, "mode": prediction.mode, "certain": prediction.certain, "rule": rule })
}

fn action((public, finding): (crate::Finding, &Finding)) -> Value {
    json!({
        "kind": public.kind,
        "target": public.target,
        "description": public.description,
        "decision": finding.verdict,
        "basis": basis(&finding.basis),
        "rule": public.rule,
        "matched": finding.matched.iter().map(|rule| rule.id.as_str()).collect::<Value>(),
        "at_stake": finding.at_stake,
        "span": public.span.map(|span| [span.start, span.end]),
        "owner": finding.action.owner,
        "inside": finding.action.inside.as_ref().map(|inside| inside.label()),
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
