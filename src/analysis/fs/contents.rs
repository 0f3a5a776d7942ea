//! What a file or the standard input holds, going by the disk and by what the call has written.

use super::paths::locate;
use crate::analysis::token_leaks::record_written_tokens;
use crate::analysis::{Context, Input, Process, limits};
use crate::model::Text;
use crate::programs::Value;

/// Notes what the call puts in a file, in case it goes on to run it.
pub fn note_contents(cx: &mut Context, file: &str, text: &Text, append: bool) {
    record_written_tokens(cx, file, &text.fill(|_| " "));
    if file == "/dev/null" || !cx.recorder.spend(text.size()) || (append && cx.pending.add_lines(file, text)) {
        return;
    }
    let earlier = cx.pending.contents(file).last().filter(|_| append);
    let mut whole = earlier.map(|earlier| Text::clone(earlier)).unwrap_or_default();
    if append && earlier.is_none() {
        whole = cx.disk.read(file, limits::SCRIPT_BYTES).unwrap_or_default().into();
    }
    whole.push(text);
    if cx.recorder.spend(whole.size()) {
        cx.pending.fill(file, whole);
    }
}

/// The name under which a file's contents are kept: its resolved path, or a process substitution's.
pub fn contents_key(cx: &Context, process: &Process, name: &Text) -> Option<String> {
    let pipe_names = name.known().filter(|name| name.starts_with("/dev/fd/") && !cx.pending.contents(name).is_empty());
    pipe_names.map(str::to_owned).or_else(|| locate(cx, process, name))
}

/// Each text that these files may hold.
pub fn input_files<'v>(cx: &Context, files: impl Iterator<Item = &'v Value>, process: &Process) -> Vec<String> {
    let named = files.filter(|value| !value.arg.text.is("-"));
    named.filter_map(|value| contents_key(cx, process, &value.arg.text)).flat_map(|file| texts_of(cx, &file)).collect()
}

/// Each text that the standard input may hold.
pub fn input_texts(cx: &Context) -> Vec<String> {
    let own = match &cx.recorder.frame.stdin {
        Input::Text(text) => vec![text.to_string()],
        Input::File(file) => texts_of(cx, file),
        Input::Inherited => Vec::new(),
    };
    let piped = cx.recorder.frame.piped.as_deref().unwrap_or_default();
    piped.iter().flat_map(|file| texts_of(cx, file)).chain(own).collect()
}

/// Each text that a resolved file may hold.
pub fn texts_of(cx: &Context, file: &str) -> Vec<String> {
    let written = cx.pending.contents(file).iter().map(ToString::to_string);
    written.chain(cx.disk.read(file, limits::SCRIPT_BYTES).ok()).collect()
}
