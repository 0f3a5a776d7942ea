//! `patch`, `git apply` and `git am`, which change the files that a diff names.

use super::git::repository_top;
use crate::analysis::command::ParsedCommand;
use crate::analysis::fs::{adding, input_files, input_texts, record_file};
use crate::analysis::{Context, Scope};
use crate::format::Role;
use crate::languages::{AddedLines, diff};
use crate::model::{Access, Text, Via, path};
use crate::programs::Arg;

/// The files that a diff changes, for `patch`, `git apply` and `git am`.
pub fn record_patched_files(cx: &mut Context, ParsedCommand { parsed, process, line }: &ParsedCommand) {
    let is_git = match (parsed.program(), parsed.subcommand()) {
        ("git", Some("apply" | "am")) if !parsed.has_any(&["--cached"]) => true,
        _ if parsed.traits.applies_diff == Some(true) => false,
        _ => return,
    };
    let strip = parsed.value_of("-p").and_then(|count| count.known()?.parse().ok()).or(is_git.then_some(1));
    let prefix = parsed.value_of("--directory").and_then(Text::known).filter(|_| is_git).unwrap_or(".");
    // Git's own diffs name files from the top, and others from the working folder.
    let bases: Vec<_> = [".".into()].into_iter().chain(is_git.then(|| repository_top(cx, process)).flatten()).collect();
    let named = input_files(cx, parsed.with_role(Role::Read), process);
    let texts = if named.is_empty() { input_texts(cx) } else { named };
    cx.with_guess("the patch", |cx| {
        for text in texts {
            let added = if parsed.has_any(&["--reverse"]) { AddedLines::default() } else { AddedLines::of(&text) };
            for (name, access) in
                cx.recorder.spend(text.len()).then(|| diff::changes(&text, strip)).into_iter().flatten()
            {
                let access = if parsed.has_any(&["--reverse"]) { Access::Write } else { access };
                for base in &bases {
                    let file = Arg::new(path::join(&path::join(base, prefix), &name), line.span);
                    adding(cx, &added.to(&name), |cx| record_file(cx, process, &file, access, &Via::Itself));
                }
            }
        }
    });
}
