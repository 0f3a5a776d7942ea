//! The values that are code or commands: shells, wrappers, inline code and scripts.

use super::Running;
use crate::analysis::eval::{Line, Script};
use crate::analysis::frame::{Input, Package};
use crate::analysis::paths::Touch;
use crate::analysis::state::State;
use crate::analysis::{Analyser, Frame};
use crate::format::{Role, ShellDialect};
use crate::languages::{self, Step, is_general};
use crate::model::{Access, Effect, Hole, Span, Text, Via, path};
use crate::programs::{Arg, Rest, environment};
use crate::text::lists;

impl Analyser<'_> {
    /// Gives what the command prints, where that is what the code or command in it prints.
    pub(super) fn code_and_commands(&mut self, running: &Running) -> Option<Text> {
        let Running { found, line, .. } = running;
        let spec = found.spec.as_deref()?;
        let remote = spec.remote;
        let state = &if remote { State::default() } else { running.state.clone() };
        let is_shell = found.behaviour.stdin == Some(Role::Shell) && !remote;
        let enter = |frame: &mut Frame| {
            frame.remote |= remote;
            frame.lenient |= remote && found.rest.is_some();
            if is_shell {
                let dialect = found.traits.shell_dialect.unwrap_or(ShellDialect::Posix);
                (frame.zsh, frame.posix) = (dialect == ShellDialect::Zsh, dialect == ShellDialect::Posix);
            }
        };
        let mut has_code = found.rest.is_some();
        for role in languages::ALL {
            // Several `-e` flags make one script.
            let Some(first) = found.with_role(role).next() else { continue };
            let separator = if role == Role::Sql { "\n;\n" } else { "\n" };
            let text = Text::join(found.with_role(role).map(|value| &value.arg.text), separator);
            has_code |= role != Role::Setting;
            self.language(&running.state, role, &Arg { text, ..first.arg.clone() }, &first.via);
        }
        for value in &found.values {
            match value.role {
                Role::SqlFile => {
                    self.script_file(&running.state, Some(Role::Sql), std::slice::from_ref(&value.arg), true)
                }
                Role::ShellScript => {
                    self.script_file(&running.state, Some(Role::Shell), std::slice::from_ref(&value.arg), true)
                }
                Role::Script => {
                    self.script_file(&running.state, found.behaviour.stdin, std::slice::from_ref(&value.arg), true)
                }
                Role::Keys => self.keys(&running.state, &value.arg),
                Role::Define => self.property(&value.arg),
                Role::Task => self.task(&value.arg),
                Role::Argument => self.task_argument(&running.state, &value.arg),
                _ => continue,
            }
            has_code = true;
        }
        if let Some(name) = &spec.package_script {
            self.package_script(running, &Arg::new(name.as_str(), line.span), &found.operands);
        }
        let flagged: Vec<_> = found.with_role(Role::Shell).filter(|value| value.position.is_none()).collect();
        for value in &flagged {
            let mut code = value.arg.text.clone();
            // `env -S 'a b' c` runs `a b c`.
            if let Some(rest) = found.rest.as_ref().filter(|_| found.program() == "env") {
                rest.words.iter().for_each(|word| code = Text::join([&code, &word.text], " "));
            }
            if found.program() == "env" {
                self.doubt(value.arg.span, "`env -S` splits its text by rules of its own");
            }
            self.shell_code(&running.state, &code, value.arg.span, &[]);
        }
        let words: Vec<_> = found.with_role(Role::Shell).filter(|value| value.position.is_some()).collect();
        let printed = self.framed(enter, |this| {
            if let Some((first, last)) = words.first().zip(words.last()) {
                let code = Text::join(words.iter().map(|value| &value.arg.text), " ");
                let after = found.operands.get(last.position.unwrap_or_default() + 1..).unwrap_or_default();
                let span = Span { start: first.arg.span.start, end: last.arg.span.end };
                let printed = if is_shell {
                    this.child_shell(state, &code, span, after)
                } else {
                    this.shell_code(state, &code, span, after)
                };
                return Some(printed).filter(|_| is_shell && found.has_only(&["-c"]));
            }
            match (&found.rest, found.behaviour.stdin) {
                (Some(rest), _) => this.rest(running, state, rest),
                (None, Some(role))
                    if !has_code && (flagged.is_empty() || remote) && !(is_shell && found.has_any(&["-n"])) =>
                {
                    this.standard_input(running, state, role);
                    None
                }
                (None, _) => None,
            }
        });
        printed.filter(|_| !remote)
    }

    /// What a program may run because of `GIT_PAGER=...`, `BASH_ENV=...` and their like.
    pub(super) fn commands_in_environment(&mut self, state: &State, span: Span) {
        if state.disguise.is_none() {
            return;
        }
        let runs = |name: &str| environment::holds_command(name) || name == "BASH_ENV";
        let set: Vec<_> = state.variables.iter().filter(|(name, _)| runs(name)).collect();
        let mut inner = state.clone();
        set.iter().for_each(|(name, _)| inner.put(name, None));
        for (name, variable) in set {
            let enter = |frame: &mut Frame| {
                frame.suppose(&format!("${name}"));
                frame.lenient = true;
            };
            self.framed(enter, |this| match &**name {
                "BASH_ENV" => this.script_file(&inner, Some(Role::Shell), &[Arg::new(variable.first(), span)], true),
                _ => drop(this.shell_code(&inner, &variable.first(), span, &[])),
            });
        }
    }

    /// Code that a program hands to `sh`.
    pub(super) fn shell_code(&mut self, state: &State, code: &Text, span: Span, words: &[Arg]) -> Text {
        self.framed(|frame| (frame.zsh, frame.posix) = (false, true), |this| this.child_shell(state, code, span, words))
    }

    /// Keys that are typed into a terminal. A shell may be what reads them, or any other program.
    fn keys(&mut self, state: &State, keys: &Arg) {
        let guess = |frame: &mut Frame| {
            frame.suppose("typed keys");
            frame.lenient = true;
        };
        let state = State { cwd: None, ..state.clone() };
        self.framed(guess, |this| this.shell_code(&state, &keys.text, keys.span, &[]));
    }

    fn rest(&mut self, running: &Running, state: &State, rest: &Rest) -> Option<Text> {
        let found = &running.found;
        let (first, args) = rest.words.split_first()?;
        if (rest.doubtful || first.text.prefix().starts_with('-'))
            && crate::programs::wraps(rest.role)
            && !args.is_empty()
        {
            self.perhaps_run(state, args);
        }
        match rest.role {
            Role::Command if found.program() == "parallel" => self.parallel(running, &rest.words),
            Role::PackageScript => self.package_script(running, first, args),
            Role::PackageCommand => self.package_command(found, state, &rest.words),
            Role::Module => {
                // `python -m cat` is not cat.
                self.framed(|frame| frame.package = Some(Package::Any), |this| this.wrapped(state, &rest.words));
            }
            Role::ShellScript if found.has_any(&["-n"]) => {
                self.touch(state, first, &Touch::file(Access::Read, Via::Itself))
            }
            Role::ShellScript | Role::Script => {
                let language = if rest.role == Role::Script { found.behaviour.stdin } else { Some(Role::Shell) };
                self.effect(Effect::Code, self.locate(state, &first.text), first.span, Via::Itself);
                self.script_file(state, language, &rest.words, true);
                // `python manage.py flush` is `manage.py flush`.
                let name =
                    first.known().map(path::base_name).filter(|name| self.catalog.child_name("", name).is_some());
                if let Some(name) = name {
                    let words: Vec<_> = [Arg::new(name, first.span)].into_iter().chain(args.iter().cloned()).collect();
                    self.perhaps_run(state, &words);
                }
            }
            _ => {
                let assignments: Vec<_> = found.with_role(Role::Assign).map(|value| value.arg.text.clone()).collect();
                let printed = self.started(state, Line { assignments: &assignments, ..Line::inner(&rest.words) });
                let transparent = matches!(found.program(), "env" | "nice" | "nohup" | "exec" | "stdbuf");
                return Some(if transparent { printed } else { Text::any() });
            }
        }
        None
    }

    fn standard_input(&mut self, running: &Running, state: &State, role: Role) {
        let span = running.line.span;
        let runs_code = role == Role::Shell || is_general(role);
        if runs_code && !self.frame.remote {
            self.effect(Effect::Code, None, span, Via::Itself);
        }
        let args: Vec<_> = [Arg::new(running.found.program(), span)]
            .into_iter()
            .chain(running.found.operands.iter().cloned())
            .collect();
        if role == Role::Patch {
            let patch = if let Input::Text(text) = &self.frame.stdin { Text::clone(text) } else { Text::any() };
            return self.language(state, role, &Arg::new(patch, span), &Via::Itself);
        }
        // Code that comes down a pipe is unseen, and asks anyway. Statements would go unread.
        if !runs_code && let Some(files) = self.frame.piped.clone() {
            for file in files.iter() {
                self.file_scripts(file, span, true, |this, script| this.foreign_script(state, role, script, span));
            }
        }
        self.stdin_scripts(span, |this, script| {
            if role == Role::Shell {
                this.child_shell(state, &script.text, span, &args);
            } else {
                this.foreign_script(state, role, script, span);
            }
        });
    }

    /// A file of code with its arguments. `language` is `None` where the file's first line decides.
    pub(super) fn script_file(&mut self, state: &State, language: Option<Role>, words: &[Arg], is_text: bool) {
        let Some(file) = words.first() else { return };
        self.each_script(state, file, is_text, |this, script| {
            match language.or_else(|| language_of(script.text.prefix())) {
                Some(Role::Shell) => drop(this.shell_code(state, &script.text, file.span, words)),
                Some(role) => this.foreign_script(state, role, script, file.span),
                None => {}
            }
        });
    }

    /// A program given by its path may be a script.
    pub(super) fn executable(&mut self, state: &State, line: Line) {
        self.script_file(state, None, line.words, false);
    }

    fn foreign_script(&mut self, state: &State, role: Role, script: &Script, span: Span) {
        // `curl ... | python3`
        if is_general(role) && script.text.starts_open() && script.text.fill(|_| "").trim().is_empty() {
            return self.unseen(Effect::UnknownProgram, span);
        }
        let code = Arg::new(Text::clone(&script.text), span);
        // That a project's own program reads its settings is no news.
        let keep = |step: &Step| script.fresh || !matches!(step, Step::Read(_));
        self.steps(state, role, &code, &Via::Itself, keep);
    }

    /// Code in another language, given as a word.
    pub(in crate::analysis) fn language(&mut self, state: &State, role: Role, code: &Arg, via: &Via) {
        if is_general(role) {
            self.effect(Effect::Code, None, code.span, via.clone());
            if code.text.holes().any(|hole| *hole == Hole::Any) && code.text.fill(|_| "").trim().is_empty() {
                self.unseen(Effect::UnknownProgram, code.span);
            }
        } else if code.text.holes().any(|hole| *hole != Hole::Token) {
            self.doubt(code.span, "part of this script is not known");
        }
        self.steps(state, role, code, via, |_| true);
    }

    fn steps(&mut self, state: &State, role: Role, code: &Arg, via: &Via, keep: impl Fn(&Step) -> bool) {
        let source = code.text.fill(|hole| if *hole == Hole::Token { "0" } else { "unknown" });
        if !self.spend(source.len() * 8) {
            return;
        }
        let (span, mut state) = (code.span, state.clone());
        let via = if role == Role::Patch { via.clone() } else { Via::Aside };
        let enter = |frame: &mut Frame| {
            frame.pin(span);
            if is_general(role) {
                frame.suppose("inline code");
            }
        };
        self.framed(enter, |this| {
            for step in languages::steps(role, &source).into_iter().filter(keep) {
                let (file, touch) = match step {
                    Step::Read(file) => (file, Touch::file(Access::Read, via.clone())),
                    Step::Write(file) => (file, Touch::file(Access::Write, via.clone())),
                    Step::Move(file) => (file, Touch::tree(Access::Move, Default::default(), via.clone())),
                    Step::Delete { path, recursive } => (
                        path,
                        Touch { access: Access::Delete, tree: recursive.then(Default::default), via: via.clone() },
                    ),
                    other => {
                        this.step(&mut state, other, span);
                        continue;
                    }
                };
                let file = if is_general(role) { this.with_home(&file) } else { file };
                this.touch(&state, &Arg::new(file, span), &touch);
            }
        });
    }

    fn step(&mut self, state: &mut State, step: Step, span: Span) {
        match step {
            Step::ChangeFolder(folder) => self.enter(state, &self.with_home(&folder).into(), true, span),
            Step::Shell(code) => {
                self.doubt(span, "its script runs a command");
                self.framed(
                    |frame| frame.feed(Input::unknown()),
                    |this| this.shell_code(state, &code.into(), span, &[]),
                );
            }
            Step::Argv(words) => {
                let words: Vec<_> = words.iter().map(|word| Arg::new(self.with_home(word), span)).collect();
                self.wrapped(state, &words);
            }
            Step::Host(address) => self.host(state, &Arg::new(address, span), &Via::Aside),
            Step::Effect(effect @ Effect::UnknownProgram) => self.unseen(effect, span),
            Step::Effect(effect) => self.effect(effect, None, span, Via::Aside),
            Step::Unknown(why) => self.doubt(span, why),
            Step::Read(_) | Step::Write(_) | Step::Move(_) | Step::Delete { .. } => {}
        }
    }
}

/// The language that a script's first line asks for. Without a `#!` line the shell runs it.
fn language_of(text: &str) -> Option<Role> {
    let Some(line) = text.lines().next().and_then(|line| line.strip_prefix("#!")) else { return Some(Role::Shell) };
    let names =
        line.split_whitespace().filter(|word| !word.starts_with('-') && !word.contains('=')).map(path::base_name);
    let name = names.into_iter().find(|name| *name != "env")?;
    let role =
        lists::INTERPRETERS.value_of(name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.'))?;
    Role::NAMED.iter().find(|(name, _)| *name == role).map(|(_, role)| *role)
}
