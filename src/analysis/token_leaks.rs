//! A literal access token that goes where it should not: into a file that git would take, or to another's host.

use serde_json::Value;

use super::{Context, limits};
use crate::model::{Access, ActionKind, Effect, PathUse, Span, Via};
use crate::programs;
use crate::text::tokens::{self, Token};

/// Whether git tracks the file, or would take it with `git add -A`.
fn may_be_committed(cx: &Context, file: &str) -> bool {
    let Some(repository) = cx.disk.repository_around(file) else { return false };
    repository.relative(file).filter(|name| !name.starts_with(".git/")).is_some_and(|name| {
        repository.is_ignored(name, false) == Some(false) || repository.is_tracked(name) == Some(true)
    })
}

/// A token that the file holds already is being kept or taken out.
fn adds_token(cx: &Context, file: &str, tokens: &[Token]) -> bool {
    !tokens.is_empty() && may_be_committed(cx, file) && {
        let present = cx.disk.read(file, limits::SECRET_BYTES).unwrap_or_default();
        tokens.iter().any(|token| !present.contains(token.text))
    }
}

/// `text` goes into this resolved file.
pub fn record_written_tokens(cx: &mut Context, file: &str, text: &str) {
    if adds_token(cx, file, &tokens::find(text)) {
        cx.recorder.effect(Effect::CommitToken, Some(file.into()), Span::default(), Via::Aside);
    }
}

/// `text` goes into each file that the current command or tool writes.
pub fn record_edited_tokens(cx: &mut Context, text: &str) {
    let tokens = tokens::find(text);
    let leaks = |used: &PathUse| used.resolved.as_ref().is_some_and(|file| adds_token(cx, file, &tokens));
    if !tokens.is_empty() && cx.recorder.own_paths(Access::Write).any(leaks) {
        cx.recorder.effect(Effect::CommitToken, None, Span::default(), Via::Aside);
    }
}

/// `text` goes to each host that the current command or tool reaches.
pub fn record_sent_tokens(cx: &mut Context, text: &str, span: Span) {
    let tokens = tokens::find(text);
    let leaks = |kind: &ActionKind| match kind {
        ActionKind::Host(Some(host)) if !programs::is_loopback_host(host) => {
            tokens.iter().any(|token| !token.is_issued_by(host))
        }
        _ => false,
    };
    if !tokens.is_empty() && cx.recorder.own_actions().any(leaks) {
        cx.recorder.effect(Effect::SendToken, None, span, Via::Aside);
    }
}

/// The same for each string in the input of a tool that is no shell.
pub fn record_input_tokens(cx: &mut Context, input: &Value) {
    match input {
        Value::String(text) => {
            record_edited_tokens(cx, text);
            record_sent_tokens(cx, text, Span::default());
        }
        Value::Array(items) => items.iter().for_each(|item| record_input_tokens(cx, item)),
        Value::Object(fields) => fields.values().for_each(|field| record_input_tokens(cx, field)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
