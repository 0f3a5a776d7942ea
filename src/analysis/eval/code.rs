//! Text that a shell runs: the call itself, `eval`, `sh -c`, traps and scripts.

use std::iter::once;
use std::rc::Rc;

use super::simple::{Line, arguments};
use crate::analysis::frame::Input;
use crate::analysis::paths::Touch;
use crate::analysis::state::{ARGUMENTS, Flow, Function, State, Variable};
use crate::analysis::{Analyser, Frame, limits};
use crate::model::{Access, ActionKind, Effect, Hole, Inside, Span, Text, UnknownKind, Unreadable, Via, path};
use crate::programs::Arg;
use crate::shell;
use crate::shell::tree::{Bash3, List, Parsed, SyntaxError};

/// A file that every macOS has.
const MACOS: &str = "/System/Library/CoreServices/SystemVersion.plist";

/// A script's text, as far as it can be had.
pub(in crate::analysis) struct Script {
    pub text: Rc<Text>,
    /// The call itself wrote it.
    pub fresh: bool,
}

impl Analyser<'_> {
    /// The whole command of a shell tool.
    pub(in crate::analysis) fn call(&mut self, command: &str, state: State, whole: Span) {
        // A host may run the call in the middle of a list, where `set -e` has no force.
        (self.frame.zsh, self.frame.tested) = (true, true);
        if command.len() > limits::COMMAND_BYTES {
            self.limit(whole, "the command is too long to read in full");
        }
        let text = command.get(..command.floor_char_boundary(limits::COMMAND_BYTES)).unwrap_or_default();
        if text.contains('\0') {
            self.emit(
                ActionKind::Unknown(UnknownKind::Syntax, "the command holds a NUL byte".into()),
                whole,
                Via::Aside,
            );
        }
        let text = text.replace('\0', " ");
        let Parsed { list, bash3, .. } = self.parse(&text);
        let mut last = state.clone();
        self.subshell(|this| {
            let ends = this.lines(&list, state.clone()).states();
            last = ends.clone().merged().unwrap_or_else(|| last.clone());
            // The host runs commands of its own afterwards, which a function of the same name would take over.
            while let Some((_, body)) = this.uncalled.pop_last() {
                this.call_blind(&Function { body, span: None, exported: false }, last.clone());
            }
            Flow::quiet(ends)
        });
        self.as_bash3(&text, bash3, &state);
        self.keep_if_unfinished(text, list, last);
        self.skim();
        if self.files.raced {
            self.doubt(whole, "it links, moves or unpacks something while other commands run");
        }
    }

    fn parse(&mut self, text: &str) -> Parsed {
        if !self.spend(text.len() * 2) {
            return Parsed::default();
        }
        let parsed = shell::parse(text);
        parsed.error.iter().for_each(|error| self.syntax_error(error));
        for (span, why) in [parsed.zsh_differs.filter(|_| self.frame.zsh), parsed.bash3.differs].into_iter().flatten() {
            self.doubt(span, why);
        }
        parsed.bash_only.into_iter().for_each(|span| self.only_in_bash(span));
        parsed
    }

    /// Judges what bash 3.2 would run, where it takes other text for code. That can only restrict.
    fn as_bash3(&mut self, text: &str, bash3: Bash3, state: &State) {
        let Some((span, _)) = bash3.differs.filter(|_| bash3.misreads && !self.frame.lenient) else { return };
        // On other systems this text is only text, and no cause for a stop.
        if self.disk.kind(MACOS).is_none() || !self.spend(text.len() * 2) {
            return;
        }
        let enter = |frame: &mut Frame| {
            frame.pin(span);
            frame.suppose("bash 3.2 as on macOS, which ends a substitution at the first unmatched `)`");
            (frame.lenient, frame.zsh) = (true, false);
        };
        self.framed(enter, |this| this.subshell(|this| this.lines(&shell::parse_as_bash3(text), state.clone())));
    }

    /// A whole program. After a failed expansion bash goes on with its next line.
    fn lines(&mut self, list: &List, state: State) -> Flow {
        self.sequence(list.split_inclusive(|item| item.ends_line), state.into(), |this, line, states| {
            let (mut flow, aborted) = this.catching(|jumps| &mut jumps.aborted, |this| this.list(line, states));
            flow.failed.absorb(aborted);
            flow
        })
    }

    pub(in crate::analysis) fn syntax_error(&mut self, error: &SyntaxError) {
        if error.limit {
            self.limit(error.span, &error.message);
        } else if self.frame.lenient {
            self.doubt(error.span, error.message.clone());
        } else {
            self.emit(ActionKind::Unknown(UnknownKind::Syntax, error.message.clone()), error.span, Via::Aside);
        }
    }

    /// Runs text in the current shell. What is known of it is judged even if the rest is not.
    pub(in crate::analysis) fn code(&mut self, text: &Text, span: Span, state: State) -> Flow {
        if text.holes().any(|hole| *hole == Hole::Any) {
            self.unseen(Effect::UnknownProgram, span);
        }
        let partial = text.holes().any(|hole| *hole != Hole::Token);
        if partial {
            self.doubt(span, "part of this code is not known");
        }
        let source = self.with_stand_ins(text).replace('\0', "");
        let enter = |frame: &mut Frame| {
            frame.pin(span);
            frame.called_from(span);
            frame.stdin_shared = true;
        };
        self.framed(enter, |this| {
            let Parsed { list, bash3, .. } = this.parse(&source);
            let mut flow = this.lines(&list, state.clone());
            if bash3.rejects {
                flow.output = this.unless_it_fails(flow.output);
            }
            this.as_bash3(&source, bash3, &state);
            this.keep_if_unfinished(source, list, state);
            flow
        })
    }

    /// Runs text in a new shell, whose `$0` is the first of `words`. Gives what it prints.
    pub(in crate::analysis) fn child_shell(&mut self, state: &State, code: &Text, span: Span, words: &[Arg]) -> Text {
        self.spend(state.weight());
        let mut child = state.inherit();
        if child.variables.values().any(|variable| variable.export_varies && !variable.first().starts_open()) {
            self.doubt(span, "which variables this shell inherits is not certain");
        }
        if !words.first().is_some_and(Arg::is_many) {
            child.put("0", words.first().map(|name| Variable::list([name.text.clone()])));
            child.put(ARGUMENTS, Some(arguments(words.get(1..).unwrap_or_default())));
        }
        let outer = (std::mem::take(&mut self.jumps), std::mem::take(&mut self.calls));
        let run = |this: &mut Self| this.once(code, words, child, |this, child| this.code(code, span, child));
        let output = self.framed(|frame| frame.tested = false, |this| this.subshell(run));
        (self.jumps, self.calls) = outer;
        output
    }

    pub(super) fn eval(&mut self, line: Line, state: State) -> Flow {
        let args = line.args();
        let args = args.split_first().filter(|(first, _)| first.text.is("--")).map_or(args, |(_, rest)| rest);
        let code = Text::join(args.iter().map(|arg| &arg.text), " ");
        let span = Line::inner(args).span;
        let (mut flow, exited) = self.catching(|jumps| &mut jumps.exited, |this| this.code(&code, span, state.clone()));
        // In zsh an error, of syntax too, ends only the evaluated text.
        flow.failed.add(state);
        flow.failed.absorb(exited.clone());
        self.jumps.exited.absorb(exited);
        flow
    }

    pub(super) fn source(&mut self, line: Line, mut state: State) -> Flow {
        let args = line.args();
        let args = args.split_first().filter(|(first, _)| first.text.is("--")).map_or(args, |(_, rest)| rest);
        let Some(file) = args.first() else { return Flow::either(state, Text::default()) };
        // A virtual environment's script only puts that environment's programs first.
        let activates = file.known().is_some_and(|name| name.ends_with("/bin/activate"));
        let place = self.locate(&state, &file.text).filter(|_| activates);
        self.effect(if activates { Effect::ProjectCode } else { Effect::Code }, place, line.span, Via::Itself);
        let unchanged = Flow::either(state.clone(), Text::any());
        let before = state.variable(ARGUMENTS).cloned();
        if args.len() > 1 {
            state.put(ARGUMENTS, Some(arguments(args.get(1..).unwrap_or_default())));
        }
        let mut flows = Vec::new();
        self.each_script(&state, file, true, |this, script| {
            let mut state = state.clone();
            state.put("BASH_SOURCE", Some(Variable::list([file.text.clone()])));
            let flow = this.returning(|this| this.code(&script.text, file.span, state));
            if !activates || script.fresh {
                flows.push(flow.map(|state| state.blur(ARGUMENTS, before.as_ref())));
            }
        });
        Flow { output: Text::any(), ..Flow::any_of(flows.into_iter().chain([unchanged])) }
    }

    /// Calls `judge` on each text that a script may have, in a frame where it can only restrict.
    pub(in crate::analysis) fn each_script(
        &mut self,
        state: &State,
        file: &Arg,
        is_text: bool,
        mut judge: impl FnMut(&mut Self, &Script),
    ) {
        if is_text {
            self.touch(state, file, &Touch::file(Access::Read, Via::Itself));
        }
        if matches!(file.known(), Some("/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0" | "-")) {
            return self.stdin_scripts(file.span, judge);
        }
        match self.source_of(state, &file.text) {
            Some(source) => self.file_scripts(&source, file.span, is_text, judge),
            None if file.text.prefix().starts_with("/dev/fd/") => {
                self.script(
                    &file.text.to_string(),
                    file.span,
                    &Script { text: Rc::new(Text::any()), fresh: true },
                    &mut judge,
                );
            }
            None => {}
        }
    }

    /// The same, for code that comes on standard input.
    pub(in crate::analysis) fn stdin_scripts(&mut self, span: Span, mut judge: impl FnMut(&mut Self, &Script)) {
        let text = match self.frame.stdin.clone() {
            Input::File(file) => {
                return self
                    .framed(|frame| frame.feed(Input::Inherited), |this| this.file_scripts(&file, span, true, judge));
            }
            Input::Text(text) => text,
            Input::Inherited if self.stdin_replaced => Rc::new(Text::any()),
            Input::Inherited => return,
        };
        self.framed(|frame| frame.feed(Input::Inherited), |this| judge(this, &Script { text, fresh: true }));
    }

    pub(in crate::analysis) fn file_scripts(
        &mut self,
        file: &str,
        span: Span,
        is_text: bool,
        mut judge: impl FnMut(&mut Self, &Script),
    ) {
        let origin = self.files.origin(file);
        for source in once(file).chain(origin.as_deref()) {
            for text in self.files.contents(source).to_vec() {
                self.script(file, span, &Script { text, fresh: true }, &mut judge);
            }
            match self.disk.read(source, limits::SCRIPT_BYTES) {
                Ok(text) if is_text || !text.contains('\0') => {
                    let text = Rc::new(Text::from(text.trim_start_matches('\u{feff}').replace("\r\n", "\n")));
                    self.script(file, span, &Script { text, fresh: false }, &mut judge);
                }
                Err(Unreadable::TooLarge) if is_text || source.ends_with(".sh") => {
                    self.limit(span, "the script is too large to read")
                }
                Ok(_) | Err(_) => {}
            }
        }
    }

    pub(in crate::analysis) fn script(
        &mut self,
        name: &str,
        span: Span,
        script: &Script,
        judge: &mut impl FnMut(&mut Self, &Script),
    ) {
        // A script that starts itself is followed once more, with its new arguments.
        if self.scripts.iter().filter(|open| *open == name).count() > 1 {
            return;
        }
        if self.scripts.len() >= limits::SCRIPT_DEPTH {
            return self.limit(span, "scripts start scripts too deeply");
        }
        self.scripts.push(name.into());
        let shown = path::beneath(name, &self.workspace.dirs.project).unwrap_or(name);
        let enter = |frame: &mut Frame| {
            frame.pin(span);
            frame.inside = Some(Inside::Script(shown.into()));
            frame.lenient |= !script.fresh;
        };
        self.framed(enter, |this| judge(this, script));
        self.scripts.pop();
    }
}
