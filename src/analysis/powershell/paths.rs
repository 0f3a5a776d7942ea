//! Paths as PowerShell and cmd spell them, to paths on this machine. Drive `C:` is `/mnt/c`, as in WSL.

use std::rc::Rc;

use super::PowerShell;
use super::commands::Word;
use super::value::Item;
use super::variables::processes;
use crate::analysis::fs::{PathAccess, expand_glob, expand_home, record_path};
use crate::analysis::{Context, Process};
use crate::model::{Access, FileKind, Hole, Piece, Span, Text, Via, path};
use crate::programs::Arg;
use crate::text::{glob, lists};

/// The drive letter that a path starts with.
fn drive_of(name: &str) -> Option<char> {
    let mut letters = name.chars();
    let drive = letters.next().filter(char::is_ascii_alphabetic)?;
    (letters.next() == Some(':') && letters.next().is_none_or(|next| matches!(next, '/' | '\\')))
        .then(|| drive.to_ascii_lowercase())
}

/// A path that a cmdlet or cmd's own command is given.
pub fn path_of(cx: &Context, written: &Text) -> Text {
    let text = written.replace("\\", &"/".into());
    let start = text.prefix();
    // `FileSystem::C:\x`, and the `\\?\C:\x` of long paths.
    let skipped = start.to_ascii_lowercase().find("filesystem::").map(|at| at + 12);
    let text = text.skip(skipped.or(start.starts_with("//?/").then_some(4)).unwrap_or(0));
    let (start, lower) = (text.prefix(), text.prefix().to_ascii_lowercase());
    let distribution = ["//wsl$/", "//wsl.localhost/"].iter().find_map(|share| lower.strip_prefix(share));
    let (root, skipped) = match (drive_of(start), distribution) {
        (Some(drive), _) => (format!("/mnt/{drive}"), 2),
        (_, Some(rest)) => ("/.".into(), start.len() - rest.len() + rest.find('/').unwrap_or(rest.len())),
        _ if lower.starts_with("temp:") => ("/tmp/".into(), 5),
        _ => (expand_home(cx, start), start.len()),
    };
    Text::join([&root.into(), &text.skip(skipped)], "")
}

/// The drive and the name in a path like `env:PATH`, which is no file.
pub fn provider_of(text: &Text) -> Option<(&'static str, &str)> {
    let (drive, name) = text.prefix().split_once(':')?;
    let drive = ["env", "function", "alias", "variable"].into_iter().find(|own| own.eq_ignore_ascii_case(drive))?;
    Some((drive, name.trim_start_matches(['/', '\\', ':'])))
}

/// A word for a program, which is made a path only if it can hardly be anything else.
pub fn native_text(cx: &Context, text: &Text) -> Text {
    let start = text.prefix();
    let is_path = |(head, _): (&str, &str)| {
        matches!(head, "." | ".." | "~") || head.starts_with('/') && head.len() > 1 && cx.disk.kind(head).is_some()
    };
    let is_windows_path = (drive_of(start).is_some() && start.len() > 2) || start.split_once('\\').is_some_and(is_path);
    if is_windows_path { path_of(cx, text) } else { text.clone() }
}

/// `C:\Tools\Git.exe` is git.
pub fn program_name(cx: &Context, written: &Text) -> Text {
    let name = path_of(cx, written);
    let Some(lower) = name.known().map(str::to_lowercase) else { return name };
    let stem = [".exe", ".cmd", ".com"].iter().find_map(|ending| path::base_name(&lower).strip_suffix(ending));
    let is_own_script = lower.ends_with(".cmd") && lower.contains('/');
    stem.filter(|stem| !is_own_script && cx.catalog.child_name("", stem).is_some()).map_or(name, Text::from)
}

/// The files that a path with wildcards stands for. `*` takes names that start with a dot only with `hidden`.
pub fn expand_path(cx: &mut Context, process: &Process, name: &Text, hidden: bool, span: Span) -> Vec<Arg> {
    let Some(pattern) = name.known().filter(|name| glob::is_wild(name)) else {
        return vec![Arg::new(name.clone(), span)];
    };
    let last = path::base_name(pattern);
    let dotted = pattern.strip_suffix(last).filter(|_| hidden && last.starts_with('*')).into_iter();
    let dotted =
        dotted.flat_map(|folder| [format!("{folder}.{last}"), format!("{folder}{}", last.trim_start_matches('*'))]);
    let mut names = expand_glob(cx, process, pattern, span).unwrap_or_else(|| vec![name.clone()]);
    for pattern in dotted.filter(|pattern| path::base_name(pattern).starts_with('.') && !pattern.ends_with('/')) {
        names.extend(expand_glob(cx, process, &pattern, span).unwrap_or_default());
    }
    // With `-LiteralPath`, brackets are part of the name.
    names.extend((names.is_empty() || !pattern.contains(['*', '?'])).then(|| name.clone()));
    let mut pattern = Some(Rc::from(pattern));
    names.into_iter().map(|name| Arg { glob: pattern.take(), ..Arg::new(name, span) }).collect()
}

/// The words that a program gets for one argument.
pub fn native_arguments(cx: &mut Context, process: &Process, word: &Word) -> Vec<Arg> {
    let (span, expands) = (word.span(), matches!(word, Word::Value { quoted: false, .. }));
    let arguments = |text: Text| match text.pieces() {
        [Piece::Hole(Hole::Any)] if expands => vec![Arg::unknown(span)],
        _ if !expands || text.prefix().contains("://") => vec![Arg::new(native_text(cx, &text), span)],
        _ => {
            let text = native_text(cx, &text);
            let text = Text::join([&expand_home(cx, text.prefix()).into(), &text.skip(text.prefix().len())], "");
            expand_path(cx, process, &text, false, span)
        }
    };
    word.items().iter().map(Item::text).flat_map(arguments).collect()
}

/// Each folder that a shell may be in after it tries to enter `target`. `None` is one that is not known.
pub fn folders_after(cx: &Context, from: Option<&str>, target: &Text) -> Vec<Option<String>> {
    let process = Process { cwd: from.map(Into::into), ..Process::default() };
    let is_plain = |name: &&str| !matches!(*name, "-" | "+" | "") && !name.contains(['*', '?', ':']);
    let to =
        path_of(cx, target).known().filter(is_plain).and_then(|to| process.absolute(to)).map(|to| path::normalize(&to));
    let exists = |to: &str| {
        let real = cx.disk.resolve(to).unwrap_or_default();
        cx.disk.kind(&real) == Some(FileKind::Folder) || (cx.disk.kind(&real).is_none() && cx.pending.may_exist(&real))
    };
    // An unknown folder stands for the present one too.
    if to.as_deref().is_none_or(exists) { vec![to] } else { vec![to, from.map(Into::into)] }
}

/// The value of a variable that the code has not set. Those that name Windows's folders are known.
pub fn environment_variable(cx: &Context, process: &Process, name: &str) -> Text {
    let known = lists::WINDOWS_FOLDERS.value_of(&name.to_uppercase());
    match (process.variable(name), known) {
        (Some(variable), _) => variable.first(),
        (None, Some(folder)) => expand_home(cx, &folder.replace('+', " ")).into(),
        (None, None) => Hole::variable(name).into(),
    }
}

/// A file that PowerShell itself reads or writes.
pub fn record_file(ps: &mut PowerShell, name: &Text, access: Access, replaces: bool, span: Span) {
    let name = path_of(ps.cx, name);
    for process in processes(ps, span) {
        for file in expand_path(ps.cx, &process, &name, false, span) {
            record_path(ps.cx, &process, &file, &PathAccess::file(access, Via::Aside).replacing(replaces));
        }
    }
}
