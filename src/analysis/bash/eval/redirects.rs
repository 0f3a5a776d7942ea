//! Redirects: the files that they open, and where a command's input and output go.

use std::ops::Range;
use std::rc::Rc;

use super::variables::set_variable;
use crate::analysis::bash::Bash;
use crate::analysis::bash::expand::{eval_embedded_code, expand_string, expand_words};
use crate::analysis::bash::flow::Flow;
use crate::analysis::bash::state::State;
use crate::analysis::fs::{PathAccess, contents_key, note_contents};
use crate::analysis::{Input, output_unless_failed, uncertain_output};
use crate::model::{Access, Added, Text, Via};
use crate::programs::Arg;
use crate::shell::tree::{Command, Descriptor, Part, Redirect, Target, Word};

/// Where a command's standard output goes.
#[derive(Default)]
struct Output {
    /// Resolved files, each with whether it is appended to.
    files: Vec<(Option<String>, bool)>,
    /// The recorder's writes for those files, and the same flag.
    writes: Vec<(Range<usize>, bool)>,
    /// It may be mixed with another stream.
    crossed: bool,
    /// Its errors go the same way.
    with_errors: bool,
    inputs: usize,
    may_fail: bool,
}

impl Output {
    fn write(&mut self, descriptor: u32, file: Option<String>, append: bool) {
        // A file that is not known could be /dev/stdout.
        if descriptor == 1 {
            self.crossed |= file.is_none();
            self.files.push((file, append));
        } else {
            self.with_errors |= file.is_none();
        }
    }
}

/// Evaluates `inner` under the redirects of `command`.
pub fn with_redirects(
    bash: &mut Bash,
    command: &Command,
    mut state: State,
    inner: impl FnOnce(&mut Bash, State) -> Flow,
) -> Flow {
    let outer = bash.frame().clone();
    let mut output = Output::default();
    let before = (!command.redirects.is_empty()).then(|| state.clone());
    let jumps = bash.jumps.count;
    for redirect in &command.redirects {
        apply_redirect(bash, &mut state, redirect, &mut output);
    }
    output.may_fail |= bash.jumps.count != jumps;
    if before.as_ref().is_some_and(|before| *before != state) {
        bash.block_allow(
            command.span,
            "a redirect assigns a variable, which lasts for some commands and not for others",
        );
    }
    let opened = output.may_fail.then(|| state.clone());
    let mut flow = inner(bash, state);
    bash.cx.recorder.frame = outer;
    if let Some(state) = opened {
        // Before a special builtin, a failed redirect ends some shells.
        bash.jumps.exited.add(state.clone());
        bash.jumps.count += usize::from(bash.frame().posix);
        flow.failed.add(state);
    }
    if output.crossed || (output.with_errors && flow.output.known().is_none()) {
        flow.output = Text::any();
    } else if output.with_errors {
        flow.output = uncertain_output(bash.cx, flow.output);
    }
    for (writes, append) in output.writes.drain(..) {
        bash.cx.recorder.note_added(writes, &Added::output(flow.output.clone(), append));
    }
    if !output.files.is_empty() {
        for (file, append) in &output.files {
            file.iter().for_each(|file| note_contents(bash.cx, file, &flow.output, *append));
        }
        // zsh writes to a pipe as well as to the file.
        let doubled = bash.frame().zsh && bash.frame().concurrent && !flow.output.is("");
        flow.output = if output.crossed || output.with_errors || doubled { Text::any() } else { Text::default() };
    } else if output.may_fail {
        flow.output = output_unless_failed(bash.cx, flow.output);
    }
    flow
}

fn apply_redirect(bash: &mut Bash, state: &mut State, redirect: &Redirect, output: &mut Output) {
    let reads = !matches!(redirect.target, Target::Write(_) | Target::Append(_) | Target::CopyOutput(_));
    let descriptor = match &redirect.descriptor {
        Descriptor::Default => u32::from(!reads),
        Descriptor::Both => 1,
        Descriptor::Number(number) => *number,
        Descriptor::Variable(name) => {
            bash.block_allow(redirect.span, "it opens a file descriptor that stays open after the command");
            set_variable(bash, state, name, Text::any(), redirect.span);
            u32::MAX
        }
    };
    if reads && matches!(descriptor, 1 | 2) {
        bash.block_allow(redirect.span, "it redirects an input onto stdout or stderr");
    }
    let input = match &redirect.target {
        Target::Read(word) => {
            output.may_fail = true;
            let file = open_file(bash, state, word, &[Access::Read], false);
            Some(file.map_or_else(Input::unknown, Input::File))
        }
        Target::ReadWrite(word) => {
            (output.may_fail, output.crossed) = (true, true);
            open_file(bash, state, word, &[Access::Read, Access::Write], false);
            Some(Input::unknown())
        }
        Target::Write(word) | Target::Append(word) => {
            let first = bash.cx.recorder.write_count();
            let appends = matches!(redirect.target, Target::Append(_));
            output.may_fail |= !matches!(word.parts.as_slice(), [Part::Bare(file)] if file == "/dev/null");
            output.write(descriptor, open_file(bash, state, word, &[Access::Write], !appends), appends);
            if descriptor == 1 {
                output.writes.push((first..bash.cx.recorder.write_count(), appends));
            }
            None
        }
        Target::CopyInput(word) | Target::CopyOutput(word) => {
            copy_descriptor(bash, state, word, if reads { Access::Read } else { Access::Write }, output);
            output.crossed |= descriptor == 1;
            output.with_errors |= descriptor != 1 && output.files.is_empty();
            Some(Input::unknown())
        }
        Target::HereString(word) => {
            if word.parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(":~"))) {
                bash.block_allow(word.span, "bash expands this `~` and zsh does not");
            }
            let mut text = expand_string(bash, state, word);
            text.push_str("\n");
            Some(Input::Text(Rc::new(text)))
        }
        Target::Heredoc(body) => {
            Some(Input::Text(Rc::new(body.get().map(|body| expand_string(bash, state, body)).unwrap_or_default())))
        }
    };
    if let Some(input) = input.filter(|_| descriptor == 0) {
        // zsh reads a pipe and each of several inputs in turn, where bash reads only the last.
        output.inputs += 1;
        let piped = matches!(bash.frame().stdin, Input::Text(_)) && !bash.frame().stdin_shared;
        let joined = bash.frame().zsh && (output.inputs > 1 || piped);
        bash.cx.recorder.frame.set_stdin(input);
        bash.cx.recorder.frame.stdin_shared = joined;
    }
}

/// `>&word`, where the word is a descriptor or a file.
fn copy_descriptor(bash: &mut Bash, state: &mut State, word: &Word, access: Access, output: &mut Output) {
    let source = expand_string(bash, state, word);
    let is_descriptor = |text: &str| text.trim_end_matches('-').bytes().all(|byte| byte.is_ascii_digit());
    if !source.known().is_some_and(is_descriptor) {
        // bash expands this word a second time.
        eval_embedded_code(bash, state, &source, word.span);
        if source.fill(|_| "").contains(['\'', '"', '\\', '*', '?', '[', '{', '~']) {
            bash.block_allow(word.span, "bash expands this file's name a second time");
        }
        output.may_fail = true;
        output.write(1, open_file(bash, state, word, &[access], true), false);
    } else if !matches!(source.known(), Some("1" | "2")) {
        output.may_fail = true;
        bash.block_allow(word.span, "it closes a descriptor, or uses one whose file is not known");
    }
}

/// Opens a redirect's file, and returns its path if that is known.
fn open_file(bash: &mut Bash, state: &mut State, word: &Word, accesses: &[Access], truncates: bool) -> Option<String> {
    let args = expand_words(bash, state, std::slice::from_ref(word));
    let may_split = || word.parts.iter().any(|part| matches!(part, Part::Parameter(_) | Part::Command(_)));
    if bash.frame().posix && (may_split() || args.iter().any(|arg| arg.glob.is_some())) {
        bash.block_allow(word.span, "sh neither splits nor globs this file's name");
    }
    for (arg, &access) in args.iter().flat_map(|arg| accesses.iter().map(move |access| (arg, access))) {
        bash.record_own_path(state, arg, &PathAccess::file(access, Via::Aside).replacing(truncates));
    }
    let [only]: &[Arg; 1] = args.as_slice().try_into().ok()?;
    contents_key(bash.cx, state, &only.text)
}
