//! The texts that a script may have: on the disk, written by the call itself, or on standard input.

use std::iter::once;
use std::rc::Rc;

use crate::analysis::fs::{PathAccess, contents_key, record_path};
use crate::analysis::{Context, Frame, Input, Process, Scope, limits};
use crate::model::{Access, Inside, Span, Text, Unreadable, Via, path};
use crate::programs::Arg;

/// A script's text, as far as it can be had.
pub struct Script {
    pub text: Rc<Text>,
    /// The call itself wrote it.
    pub written_by_call: bool,
}

/// Calls `judge` on each text that a script may have, in a frame where it can only restrict.
pub fn for_each_script<'a, S: Scope<'a>>(
    scope: &mut S,
    process: &Process,
    file: &Arg,
    is_text: bool,
    mut judge: impl FnMut(&mut S, &Script),
) {
    if is_text {
        record_path(scope.context(), process, file, &PathAccess::file(Access::Read, Via::Itself));
    }
    if matches!(file.known(), Some("/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0" | "-")) {
        return for_each_stdin_script(scope, file.span, judge);
    }
    match contents_key(scope.context(), process, &file.text) {
        Some(source) => for_each_file_script(scope, &source, file.span, is_text, judge),
        None if file.text.prefix().starts_with("/dev/fd/") => {
            let script = Script { text: Rc::new(Text::any()), written_by_call: true };
            in_script(scope, &file.text.to_string(), file.span, &script, &mut judge);
        }
        None => {}
    }
}

/// The same, for code that comes on standard input.
pub fn for_each_stdin_script<'a, S: Scope<'a>>(scope: &mut S, span: Span, mut judge: impl FnMut(&mut S, &Script)) {
    let cx = scope.context();
    let text = match cx.recorder.frame.stdin.clone() {
        Input::File(file) => {
            return scope.with_stdin(Input::Inherited, |scope| for_each_file_script(scope, &file, span, true, judge));
        }
        Input::Text(text) => text,
        Input::Inherited if cx.streams.stdin_replaced => Rc::new(Text::any()),
        Input::Inherited => return,
    };
    scope.with_stdin(Input::Inherited, |scope| judge(scope, &Script { text, written_by_call: true }));
}

/// Whether a file is a socket, or can only have come with a download of this call. A program further down in the
/// download's folder may have been built since.
fn is_fetched(cx: &Context, file: &str, is_text: bool) -> bool {
    let is_in = |folder: &String| path::beneath(file, folder).is_some_and(|rest| is_text || !rest.contains('/'));
    file.starts_with("/dev/tcp/")
        || file.starts_with("/dev/udp/")
        || (cx.pending.downloads.iter().any(is_in)
            && cx.pending.contents(file).is_empty()
            && cx.disk.kind(file).is_none())
}

pub fn for_each_file_script<'a, S: Scope<'a>>(
    scope: &mut S,
    file: &str,
    span: Span,
    is_text: bool,
    mut judge: impl FnMut(&mut S, &Script),
) {
    if is_fetched(scope.context(), file, is_text) {
        in_script(scope, file, span, &Script { text: Rc::new(Text::any()), written_by_call: true }, &mut judge);
    }
    let origin = scope.context().pending.origin(file);
    for source in once(file).chain(origin.as_deref()) {
        for text in scope.context().pending.contents(source).to_vec() {
            in_script(scope, file, span, &Script { text, written_by_call: true }, &mut judge);
        }
        match scope.context().disk.read(source, limits::SCRIPT_BYTES) {
            Ok(text) if is_text || !text.contains('\0') => {
                let text = Rc::new(Text::from(text.trim_start_matches('\u{feff}').replace("\r\n", "\n")));
                in_script(scope, file, span, &Script { text, written_by_call: false }, &mut judge);
            }
            Err(Unreadable::TooLarge) if is_text || source.ends_with(".sh") => {
                scope.context().recorder.limit_reached(span, "the script is too large to read")
            }
            Ok(_) | Err(_) => {}
        }
    }
}

pub fn in_script<'a, S: Scope<'a>>(
    scope: &mut S,
    name: &str,
    span: Span,
    script: &Script,
    judge: &mut impl FnMut(&mut S, &Script),
) {
    let cx = scope.context();
    // A script that starts itself is followed once more, with its new arguments. A rewritten one is another script.
    let key = if script.written_by_call { format!("{name}\n{}", script.text) } else { name.into() };
    if cx.open_scripts.iter().filter(|open| **open == key).count() > 1 {
        return;
    }
    if cx.open_scripts.len() >= limits::SCRIPT_DEPTH {
        return cx.recorder.limit_reached(span, "scripts are nested too deeply");
    }
    cx.open_scripts.push(key);
    let shown = path::beneath(name, &cx.workspace.dirs.project).unwrap_or(name);
    let enter = |frame: &mut Frame| {
        frame.pin_span(span);
        frame.inside = Some(Inside::Script(shown.into()));
        frame.lenient |= !script.written_by_call;
    };
    scope.with_frame(enter, |scope| judge(scope, script));
    scope.context().open_scripts.pop();
}
