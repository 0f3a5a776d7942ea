//! The text that a program adds to the files that it writes.

use super::ParsedCommand;
use crate::analysis::fs::added_by_copy;
use crate::analysis::{Context, Input};
use crate::format::{CopyMode, Role};
use crate::languages;
use crate::model::{Added, Replacement, Text};
use crate::text::lists;

pub fn added_by(cx: &Context, ParsedCommand { parsed, .. }: &ParsedCommand) -> Added {
    if lists::ADDS_NO_TEXT.has(parsed.program()) {
        return Added::nothing();
    }
    if let Some(mode) = parsed.traits.copies_stdin {
        return match &cx.recorder.frame.stdin {
            Input::Text(text) => Added::output(Text::clone(text), mode == CopyMode::Append),
            Input::File(file) if mode != CopyMode::Append => added_by_copy(cx, Some(file)),
            Input::File(_) | Input::Inherited => Added::unknown(),
        };
    }
    let scripts: Vec<_> = parsed.with_role(Role::Sed).map(|script| &script.arg.text).collect();
    let script = Text::join(scripts, "\n");
    match script.known() {
        Some(script) if !script.is_empty() && parsed.unexplained.is_none() => {
            let edits: Option<_> = script.split([';', '\n']).map(plain_substitution).collect();
            Added::Edits(languages::added_by_sed(script).into(), edits.unwrap_or_default())
        }
        Some(_) | None => Added::unknown(),
    }
}

/// `s/error/log/` as an edit, with its pattern taken as plain text.
fn plain_substitution(command: &str) -> Option<Replacement> {
    let mut rest = command.trim().strip_prefix('s').filter(|_| !command.contains(['\\', '&']))?.chars();
    let delimiter = rest.next()?;
    match *rest.as_str().split(delimiter).collect::<Vec<_>>() {
        [old, new, "" | "g"] => Some(Replacement { old: old.into(), new: new.into(), everywhere: true }),
        _ => None,
    }
}
