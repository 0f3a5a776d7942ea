//! Redirects: the files that they open, and where a command's input and output go.

use std::rc::Rc;

use crate::analysis::frame::Input;
use crate::analysis::paths::Touch;
use crate::analysis::state::{Flow, State};
use crate::analysis::{Analyser, limits};
use crate::model::{Access, Text, Via};
use crate::programs::Arg;
use crate::shell::tree::{Command, Descriptor, Redirect, Target, Word};

/// Where a command's standard output goes.
#[derive(Default)]
struct Output {
    /// Resolved files, each with whether it is appended to.
    files: Vec<(Option<String>, bool)>,
    /// It may be mixed with another stream.
    crossed: bool,
    /// Its errors go the same way.
    with_errors: bool,
    inputs: usize,
    may_fail: bool,
}

impl Output {
    fn write(&mut self, descriptor: u32, file: Option<String>, append: bool) {
        let discards = file.as_deref() == Some("/dev/null");
        // A file that is not known could be /dev/stdout.
        if descriptor == 1 {
            self.crossed |= file.is_none();
            self.files.push((file, append));
        } else {
            self.with_errors |= file.is_none();
        }
        self.may_fail |= !discards;
    }
}

impl Analyser<'_> {
    /// Evaluates `inner` under the redirects of `command`.
    pub(super) fn redirected(
        &mut self,
        command: &Command,
        mut state: State,
        inner: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let outer = self.frame.clone();
        let mut output = Output::default();
        let before = (!command.redirects.is_empty()).then(|| state.clone());
        let jumps = self.jumps.count;
        for redirect in &command.redirects {
            self.redirect(&mut state, redirect, &mut output);
        }
        output.may_fail |= self.jumps.count != jumps;
        if before.as_ref().is_some_and(|before| *before != state) {
            self.doubt(command.span, "a redirect assigns a variable, which lasts for some commands and not for others");
        }
        let opened = output.may_fail.then(|| state.clone());
        let mut flow = inner(self, state);
        self.frame = outer;
        if let Some(state) = opened {
            // Before a special builtin, a failed redirect ends some shells.
            self.jumps.exited.add(state.clone());
            flow.failed.add(state);
        }
        if output.crossed || (output.with_errors && flow.output.known().is_none()) {
            flow.output = Text::any();
        } else if output.with_errors {
            flow.output = self.guess(flow.output);
        }
        if !output.files.is_empty() {
            for (file, append) in &output.files {
                file.iter().for_each(|file| self.fill(file, &flow.output, *append));
            }
            // zsh writes to a pipe as well as to the file.
            let doubled = self.frame.zsh && self.frame.concurrent && !flow.output.is("");
            flow.output = if output.crossed || doubled { Text::any() } else { Text::default() };
        } else if output.may_fail {
            flow.output = self.unless_it_fails(flow.output);
        }
        flow
    }

    /// Notes what the call puts in a file, in case it goes on to run it.
    pub(in crate::analysis) fn fill(&mut self, file: &str, text: &Text, append: bool) {
        if file == "/dev/null" || !self.spend(text.size()) || (append && self.files.add_lines(file, text)) {
            return;
        }
        let earlier = self.files.contents(file).last().filter(|_| append);
        let mut whole = earlier.map(|earlier| Text::clone(earlier)).unwrap_or_default();
        if append && earlier.is_none() {
            whole = self.disk.read(file, limits::SCRIPT_BYTES).unwrap_or_default().into();
        }
        whole.push(text);
        if self.spend(whole.size()) {
            self.files.fill(file, whole);
        }
    }

    fn redirect(&mut self, state: &mut State, redirect: &Redirect, output: &mut Output) {
        let reads = !matches!(redirect.target, Target::Write(_) | Target::Append(_) | Target::CopyOutput(_));
        let descriptor = match &redirect.descriptor {
            Descriptor::Default => u32::from(!reads),
            Descriptor::Both => 1,
            Descriptor::Number(number) => *number,
            Descriptor::Variable(name) => {
                self.doubt(redirect.span, "it opens a descriptor that outlives the command");
                self.set(state, name, Text::any(), redirect.span);
                u32::MAX
            }
        };
        if reads && matches!(descriptor, 1 | 2) {
            self.doubt(redirect.span, "it puts an input where an output belongs");
        }
        let input = match &redirect.target {
            Target::Read(word) => {
                output.may_fail = true;
                let file = self.open(state, word, &[Access::Read]);
                Some(file.map_or_else(Input::unknown, Input::File))
            }
            Target::ReadWrite(word) => {
                (output.may_fail, output.crossed) = (true, true);
                self.open(state, word, &[Access::Read, Access::Write]);
                Some(Input::unknown())
            }
            Target::Write(word) | Target::Append(word) => {
                let file = self.open(state, word, &[Access::Write]);
                output.write(descriptor, file, matches!(redirect.target, Target::Append(_)));
                None
            }
            Target::CopyInput(word) | Target::CopyOutput(word) => {
                self.copy(state, word, if reads { Access::Read } else { Access::Write }, output);
                output.crossed |= descriptor == 1;
                output.with_errors |= descriptor != 1 && output.files.is_empty();
                Some(Input::unknown())
            }
            Target::HereString(word) => {
                let mut text = self.string(state, word);
                text.push_str("\n");
                Some(Input::Text(Rc::new(text)))
            }
            Target::Heredoc(body) => {
                Some(Input::Text(Rc::new(body.get().map(|body| self.string(state, body)).unwrap_or_default())))
            }
        };
        if let Some(input) = input.filter(|_| descriptor == 0) {
            // zsh reads a pipe and each of several inputs in turn, where bash reads only the last.
            output.inputs += 1;
            let piped = matches!(self.frame.stdin, Input::Text(_)) && !self.frame.stdin_shared;
            let joined = self.frame.zsh && (output.inputs > 1 || piped);
            self.frame.feed(input);
            self.frame.stdin_shared = joined;
        }
    }

    /// `>&word`, where the word is a descriptor or a file.
    fn copy(&mut self, state: &mut State, word: &Word, access: Access, output: &mut Output) {
        let source = self.string(state, word);
        let is_descriptor = |text: &str| text.trim_end_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        if !source.known().is_some_and(is_descriptor) {
            // bash expands this word a second time.
            self.embedded_code(state, &source, word.span);
            if source.fill(|_| "").contains(['\'', '"', '\\', '*', '?', '[', '{', '~']) {
                self.doubt(word.span, "bash expands this file's name a second time");
            }
            output.write(1, self.open(state, word, &[access]), false);
        } else if !matches!(source.known(), Some("1" | "2" | "-")) {
            output.may_fail = true;
            self.doubt(word.span, "it uses a descriptor whose file is not known");
        }
    }

    /// Opens a redirect's file, and gives its path if that is known.
    fn open(&mut self, state: &mut State, word: &Word, accesses: &[Access]) -> Option<String> {
        let args = self.words(state, std::slice::from_ref(word));
        for (arg, &access) in args.iter().flat_map(|arg| accesses.iter().map(move |access| (arg, access))) {
            self.framed(|frame| frame.owner = None, |this| this.touch(state, arg, &Touch::file(access, Via::Aside)));
        }
        let [only]: &[Arg; 1] = args.as_slice().try_into().ok()?;
        self.source_of(state, &only.text)
    }

    /// The name under which a file's contents are kept: its resolved path, or a process substitution's.
    pub(in crate::analysis) fn source_of(&self, state: &State, name: &Text) -> Option<String> {
        let made_up = name.known().filter(|name| name.starts_with("/dev/fd/") && !self.files.contents(name).is_empty());
        made_up.map(str::to_owned).or_else(|| self.locate(state, name))
    }
}
