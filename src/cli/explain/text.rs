//! An evaluation as a page for people: the call, a table of what it does, and the verdict.

use anstyle::Style;

use super::layout::{Layout, PIPE_COLUMNS, VERDICT_COLUMNS, abridge, hang};
use super::outline::Outline;
use super::{table, underline};
use crate::authoring::{GeneratedRule, Hint};
use crate::cli::init;
use crate::cli::print::{self, FAINT, HELP, paint};
use crate::format::Rule;
use crate::host::claude::needs_a_person;
use crate::host::claude::permissions::Prediction;
use crate::host::{Event, Host, Request};
use crate::model::{Call, Verdict};
use crate::policy::{Basis, Evaluation};
use crate::text::escape::visible;

/// A tool's input may hold a whole file.
const LONGEST_INPUT: usize = 300;
const INDENT: &str = "  ";

pub fn render(
    request: &Request,
    evaluation: &Evaluation,
    prediction: Option<&Prediction<'_>>,
    hint: Option<&Hint>,
    layout: &Layout<'_>,
) -> String {
    let call = &request.call;
    let outline = Outline::new(evaluation, call.command().is_some());
    let sentence = |text: String| layout.paragraph(&text, Style::new(), 0);
    let observed = evaluation.observed.as_ref();
    let observation = observed.map(|it| format!("Without `observe` this would be {}: {}", it.verdict, summary(it)));
    let sections = [
        heading(call, &outline, layout),
        table::draw(&outline, layout),
        conclusion(request, evaluation, layout),
        observation.map(sentence).unwrap_or_default(),
        hint.map(|hint| to_allow(hint, evaluation, layout)).unwrap_or_default(),
        prediction.map(ToString::to_string).map(sentence).unwrap_or_default(),
    ];
    let sections = sections.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"));
    sections.collect::<Vec<_>>().join("\n\n")
}

/// What stands between two calls.
pub fn divider(layout: &Layout<'_>) -> String {
    format!("\n{}\n", paint(FAINT, "╌".repeat(layout.room(0).min(PIPE_COLUMNS))))
}

fn heading(call: &Call, outline: &Outline<'_>, layout: &Layout<'_>) -> Vec<String> {
    let mut setting = call.tool.clone();
    setting.extend(call.cwd.iter().map(|cwd| format!(" in {cwd}")));
    setting.extend(call.mode.iter().filter(|mode| *mode != "default").map(|mode| format!(", mode {mode}")));
    setting.extend(call.agents.iter().map(|agent| format!(", agent {agent}")));
    let body = match call.command() {
        // One column is kept for pointing just past the end of a line.
        Some(command) => underline::draw(command, &outline.underlines, layout.room(INDENT.len() + 1)),
        None => layout.wrap(&abridge(&visible(&call.input.to_string()), LONGEST_INPUT), Style::new(), INDENT.len()),
    };
    let setting = paint(FAINT, layout.tidy(&setting)).to_string();
    std::iter::once(setting).chain(body.iter().map(|line| [INDENT, line].concat().trim_end().into())).collect()
}

fn conclusion(request: &Request, evaluation: &Evaluation, layout: &Layout<'_>) -> Vec<String> {
    let mut body = layout.paragraph(&summary(evaluation), Style::new(), VERDICT_COLUMNS);
    let place = |rule: &Rule| format!("The rule is {}at {}", if rule.preset { "built in, " } else { "" }, rule.origin);
    for remark in evaluation.rule().map(place).into_iter().chain(host_note(request, evaluation.verdict)) {
        body.extend(layout.paragraph(&remark, FAINT, VERDICT_COLUMNS));
    }
    hang(format_args!("{:VERDICT_COLUMNS$}", print::verdict(evaluation.verdict)), VERDICT_COLUMNS, &body)
}

/// The presets that would allow the call, or else the rules.
fn to_allow(Hint { presets, rules, warnings }: &Hint, evaluation: &Evaluation, layout: &Layout<'_>) -> Vec<String> {
    let sentence = |text: &str| layout.paragraph(text, Style::new(), 0);
    let is_failure = evaluation.deciding().is_some_and(|it| matches!(it.basis, Basis::Broken(_) | Basis::Unreadable));
    match (presets.as_slice(), rules) {
        ([_, ..], _) => {
            let names = presets.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" and ");
            sentence(&format!("With {names} in `extends` it would be allowed: {}", init::command(presets)))
        }
        ([], Ok(rules)) => {
            let mut lines = sentence("This would allow it, and after a prompt `callvet allow` adds it for you:");
            let line =
                |line: &str| if line.is_empty() { String::new() } else { format!("{INDENT}{}", paint(HELP, line)) };
            lines.extend(GeneratedRule::toml(rules).lines().map(line));
            lines.extend(warnings.iter().flat_map(|warning| layout.paragraph(&warning.message, FAINT, 0)));
            lines
        }
        // The reason has said why already.
        ([], Err(_)) if evaluation.verdict == Verdict::Deny || is_failure => Vec::new(),
        ([], Err(why)) => sentence(&format!("No preset or narrow rule would allow it: {why}.")),
    }
}

/// The reason that the host would be given, without the name that tells it from other hooks' reasons.
fn summary(evaluation: &Evaluation) -> String {
    if evaluation.verdict == Verdict::Pass {
        let hint = if evaluation.trust_would_help {
            " The project's policy would allow it after `callvet trust`."
        } else {
            ""
        };
        return format!("No rule stops this call, but not all of it is allowed.{hint}");
    }
    let reason = evaluation.reason();
    match reason.strip_prefix("callvet: ").and_then(|sentence| sentence.split_at_checked(1)) {
        Some((first, rest)) => first.to_ascii_uppercase() + rest,
        None => reason,
    }
}

/// What becomes of a verdict in the host, where its name does not say.
fn host_note(request: &Request, verdict: Verdict) -> Option<String> {
    if request.host == Host::Claude {
        return claude_note(&request.call, verdict).map(Into::into);
    }
    let name = request.host.title();
    match request.host.supported_verdict(Event::ToolCall, verdict) {
        Verdict::Pass => Some(format!("The hook stays silent, and {name}'s own rules decide.")),
        sent if sent == verdict => None,
        Verdict::Deny => Some(format!("A hook cannot ask in {name}, so it refuses the call.")),
        sent => Some(format!("In {name} this becomes {sent}.")),
    }
}

fn claude_note(call: &Call, verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Allow if needs_a_person(call) => {
            Some("The hook stays silent, as plans and questions are for a person.")
        }
        Verdict::Pass => Some("The hook stays silent, and Claude Code's own rules decide."),
        Verdict::Defer => Some("A headless run is parked, and its subagent is refused with a request id."),
        Verdict::Allow | Verdict::Ask | Verdict::Deny => None,
    }
}
