//! A program and its arguments to actions, by its spec or, for the irregular ones, by code.

mod copies;
mod feeders;
mod filters;
mod formatters;
mod git;
mod hosts;
mod live_systems;
mod operands;
mod output;
mod output_folders;
mod packages;
mod parallel;
mod pathspecs;
mod printing;
mod queries;
mod scripts;
mod settings;
mod strays;
mod tasks;
mod transfers;
mod unnamed;
mod workspaces;

pub(super) use filters::add_filter;
pub(super) use packages::ScriptArguments;
pub(super) use printing::{conversions, printf};

use std::rc::Rc;

use super::eval::Line;
use super::state::{Flow, State, Variable};
use super::{Analyser, Frame, Placeholder, limits};
use crate::format::Role;
use crate::model::{ActionKind, Effect, Hole, Piece, Run, Text, Via, path};
use crate::programs::{self, Arg, Invocation, environment};

/// A command while its actions are worked out.
pub(super) struct Running<'a> {
    pub line: Line<'a>,
    pub found: Invocation,
    /// The state that the program itself has, after any folder or variable that its arguments set.
    pub state: State,
}

impl Analyser<'_> {
    pub(super) fn builtin_run(&mut self, line: Line, name: &str, state: &State) -> usize {
        let found = programs::read(self.catalog, name, line.args());
        let run = Run { unexplained: None, open: false, disguise: None, ..self.describe(line, &found, state) };
        self.emit(ActionKind::Run(run.into()), line.span, Via::Itself)
    }

    fn describe(&self, line: Line, found: &Invocation, state: &State) -> Run {
        let script = found.rest.iter().filter(|rest| !programs::wraps(rest.role)).flat_map(|rest| &rest.words);
        Run {
            words: line.words.iter().map(|word| word.text.clone()).collect(),
            assignments: line.assignments.to_vec(),
            variables: if self.frame.inside.is_some() { Vec::new() } else { state.changed_variables() },
            command: found.command.clone(),
            flags: found.flags.clone(),
            operands: found.operands.iter().chain(script).map(|operand| operand.text.clone()).collect(),
            cwd: state.cwd.as_deref().map(Into::into),
            branches: Vec::new(),
            disguise: state.disguise.as_deref().map(Into::into),
            unexplained: found.unexplained.clone(),
            open: found.open,
            help: found.help,
        }
    }

    pub(super) fn program(&mut self, line: Line, state: State) -> Flow {
        let Some(first) = line.words.first() else { return Flow::quiet(state) };
        let Some(name) = base_name(first) else {
            self.unseen(Effect::UnknownProgram, first.span);
            // If the word is empty the next one runs: `$SUDO rm -rf /`.
            if first.splits && !line.args().is_empty() {
                self.perhaps_run(&state, line.args());
            }
            return Flow::either(state, Text::any());
        };
        let found = self.read_program(if self.is_callvet(&state, first) { "callvet" } else { name }, line);
        if let Some(flow) = self.with_script_arguments(line, name, &found, &state) {
            return flow;
        }
        self.known_program(line, name, found, state)
    }

    fn known_program(&mut self, line: Line, name: &str, found: Invocation, mut state: State) -> Flow {
        let Some(first) = line.words.first() else { return Flow::quiet(state) };
        let mut running = Running { line, found, state: state.clone() };
        let outside = state.clone();
        self.prepare(&mut running);
        let mut run = self.describe(line, &running.found, &outside);
        if running.found.program() == "git" {
            self.git_prepare(&mut running, &mut run, &mut state);
        }
        transfers::imply_flags(&running, &mut run);
        self.vouch(&mut run, &running, &outside);
        let open = run.open;
        let owner = self.emit(ActionKind::Run(run.into()), line.span, Via::Itself);
        let query = queries::query(&running).filter(|_| !self.frame.lenient);
        let enter = |frame: &mut Frame| (frame.owner, frame.package, frame.query) = (Some(owner), None, query);
        self.framed(enter, |this| {
            if open {
                let word = line.args().iter().find(|arg| arg.text.is_open()).unwrap_or(first);
                this.doubt(word.span, "an unknown word could be any flag or path");
            }
            this.commands_in_environment(&running.state, line.span);
            if !first.known().is_some_and(environment::is_system_program) {
                this.executable(&outside, line);
            }
            match (name, &running.found.rest) {
                // These run a builtin in the shell itself.
                ("command" | "builtin" | "time" | "noglob" | "nocorrect" | "repeat", Some(rest))
                    if first.text.is(name) =>
                {
                    this.effects(&running);
                    this.values(&running, &outside);
                    let inner = Line::inner(&rest.words);
                    let flow = this.deeper(line.span, |this| this.builtin_or_program(inner, state.clone()));
                    // zsh's `command cd` runs a program, which changes nothing.
                    Flow::any_of([flow.unwrap_or_default(), Flow::either(state, Text::any())])
                }
                _ => Flow::either(state, this.perform(&running, &outside)),
            }
        })
    }

    /// Whether a word is the path of a link to callvet's own binary, or of a copy that the call made of it.
    fn is_callvet(&self, state: &State, word: &Arg) -> bool {
        let by_path = word.known().is_some_and(|word| !environment::is_system_program(word));
        by_path.then(|| self.locate(state, &word.text)).flatten().is_some_and(|file| {
            let file = self.files.origin(&file).unwrap_or(file);
            self.workspace.spellings(Placeholder::Own, self.disk).contains(&file)
        })
    }

    fn read_program(&self, name: &str, line: Line) -> Invocation {
        // `yarn workspace web test` is `yarn test` in that workspace.
        if let ("yarn", [first, workspace, rest @ ..]) = (name, line.args())
            && first.text.is("workspace")
            && !rest.is_empty()
        {
            let selection = [Arg::new("--workspace", first.span), workspace.clone()];
            return programs::read(self.catalog, name, &[&selection, rest].concat());
        }
        // `env -` is `env -i`.
        if matches!(name, "env" | "genv")
            && let Some(rest) = programs::read(self.catalog, name, line.args()).rest
            && let Some((dash, after)) = rest.words.split_first().filter(|(first, _)| first.text.is("-"))
        {
            let before = line.args().get(..line.args().len() - rest.words.len()).unwrap_or_default();
            return programs::read(self.catalog, name, &[&[Arg::new("-i", dash.span)], before, after].concat());
        }
        // `git-reset` is `git reset`.
        let Some(subcommand) = name.strip_prefix("git-").filter(|_| self.catalog.child_name("", name).is_none()) else {
            return programs::read(self.catalog, name, line.args());
        };
        let args: Vec<_> = [Arg::new(subcommand, line.span)].into_iter().chain(line.args().iter().cloned()).collect();
        let mut found = programs::read(self.catalog, "git", &args);
        found.cannot_explain(|| format!("`{name}` has no spec"));
        found
    }

    /// Applies the folders and variables that the arguments set.
    fn prepare(&mut self, running: &mut Running) {
        let Running { found, state, line } = running;
        // `.venv/bin/python -m pytest` starts the project's own copy of Python.
        if found.behaviour.stdin == Some(Role::Python)
            && found.rest.as_ref().is_some_and(|rest| rest.role == Role::Module)
            && !line.words.first().and_then(Arg::known).is_some_and(environment::is_system_program)
        {
            found.effects.push((Effect::ProjectCode, Via::Itself));
        }
        if found.program() == "env" && found.has_any(&["-i", "-u"]) {
            let unset = |name: &str| {
                !found.has_only(&["-u"])
                    || found
                        .flags
                        .iter()
                        .flat_map(|flag| &flag.value)
                        .any(|value| value.known().is_none_or(|value| value == name))
            };
            let named =
                found.flags.iter().filter(|flag| flag.name == "-u").filter_map(|flag| flag.value.as_ref()?.known());
            let names: Vec<_> = state
                .variables
                .keys()
                .cloned()
                .chain(named.chain(["HOME"]).map(Into::into))
                .filter(|name| unset(name))
                .collect();
            for name in names {
                state.put(&name, Some(Variable::list([Hole::variable(name.clone()).into()])));
            }
        }
        for value in &found.values {
            match (value.role, value.arg.assignment()) {
                (Role::Cwd, _) => self.enter(state, &value.arg.text, true, value.arg.span),
                (Role::Assign, Some((name, text))) => {
                    self.export(state, name, text.clone(), value.arg.span);
                    // bash imports a function from the environment.
                    if let Some(body) = text.known().filter(|_| name.starts_with("BASH_FUNC_")) {
                        self.child_shell(state, &format!("f{body}; f").into(), value.arg.span, &[]);
                    }
                }
                _ => {}
            }
        }
        if found.effects.iter().all(|(effect, _)| *effect == Effect::Query) && self.loads_project(found, state) {
            found.effects.push((Effect::ProjectCode, Via::Itself));
        }
    }

    /// Whether the program starts code that the project names, even to print its version.
    fn loads_project(&self, found: &Invocation, state: &State) -> bool {
        found.launcher_files().any(|entry| {
            let Some(here) = self.locate(state, &".".into()) else { return true };
            let (name, word) = entry.split_once(':').unwrap_or((entry, ""));
            let holds_word = |file: &str| {
                word.is_empty() || self.disk.read(file, limits::SCRIPT_BYTES).map_or(true, |text| text.contains(word))
            };
            let mut files = path::ancestors(&here).map(|folder| path::normalize(&path::join(folder, name)));
            files.any(|file| self.files.may_exist(&file) || (self.disk.kind(&file).is_some() && holds_word(&file)))
        })
    }

    /// Withdraws the spec's word where the program or its environment may not be what the spec describes.
    fn vouch(&mut self, run: &mut Run, running: &Running, state: &State) {
        let found = &running.found;
        let project_code = found.has_effect(Effect::ProjectCode);
        let word = run.words.first().map(Text::to_string).unwrap_or_default();
        let genuine = run.words.first().and_then(Text::known).is_some_and(environment::is_system_program);
        // A project's own copy of a tool, like `.venv/bin/pytest`, is project code as much as what the tool runs.
        let in_project = || {
            let file = run.words.first().and_then(Text::known).and_then(|word| state.absolute(word));
            let file = file.and_then(|file| self.disk.trace(&file, false, |_| {}));
            file.is_some_and(|file| self.workspace.in_project(self.disk, &file).is_some())
        };
        let steering = state
            .variables
            .iter()
            .take_while(|_| state.exports)
            .find(|(name, variable)| variable.exported && !environment::is_inert(name, variable.first().known()));
        // Project code can do whatever a tame setting of its own toolchain could make it do.
        let is_tame = |(name, variable): (&Rc<str>, &Variable)| {
            !environment::redirects_programs(name) || environment::is_tame(name, variable.first().known())
        };
        if project_code && run.disguise.is_some() && state.variables.iter().all(is_tame) {
            run.disguise = None;
        }
        let why = if self.frame.remote {
            Some("it runs on another machine or in a container".into())
        } else if !(genuine || project_code && in_project()) {
            Some(format!("`{word}` may not be the program that its name suggests"))
        } else if self.frame.package.is_some_and(|package| !project_code || packages::is_namesake(package, found)) {
            Some(format!("`{word}` may be downloaded"))
        } else if project_code && self.frame.inside.is_some() {
            None
        } else if project_code {
            let settings = settings::settings(running);
            self.stray_word(running)
                .map(|word| format!("what it does with `{word}` cannot be followed"))
                .or_else(|| self.misplaced_output(running, &settings))
                .or_else(|| live_systems::live_system(running, &settings))
        } else {
            steering.filter(|_| found.rest.is_none()).map(|(name, _)| format!("`{name}` may change what it does"))
        };
        run.unexplained = run.unexplained.take().or(why);
    }

    /// Emits all that the command does, and gives what it prints.
    fn perform(&mut self, running: &Running, outside: &State) -> Text {
        let found = &running.found;
        if found.help {
            self.effects(running);
            return Text::any();
        }
        match found.program() {
            "find" | "gfind" | "bfs" if found.spec.is_none() => return self.find(running),
            "git" => self.git(running),
            "env" if found.rest.is_none() && found.with_role(Role::Shell).next().is_none() => {
                self.effect(Effect::Environment, None, running.line.span, Via::Itself);
            }
            _ => {}
        }
        self.same_as(running);
        self.effects(running);
        self.values(running, outside);
        self.rewrites(running);
        if found.has_effect(Effect::ProjectCode) {
            self.write_unlisted_outputs(running, &settings::settings(running));
        }
        self.unnamed(running);
        self.also_runs(running);
        self.added_worktree(running);
        self.sent_environment(running);
        let printed = match found.program() {
            "fd" if found.rest.is_some() => Some(self.fd(running)),
            "xargs" => Some(self.xargs(running)),
            _ => self.in_workspaces(running),
        };
        printed.unwrap_or_else(|| self.output(running))
    }

    fn effects(&mut self, running: &Running) {
        let has_any = !running.found.effects.is_empty();
        let place = has_any.then(|| self.locate(&running.state, &".".into())).flatten();
        for (effect, via) in &running.found.effects {
            self.effect(*effect, place.clone(), running.line.span, via.clone());
        }
    }

    /// Runs a command as a process of its own, and gives what it prints.
    fn wrapped(&mut self, state: &State, words: &[Arg]) -> Text {
        self.started(state, Line::inner(words))
    }

    fn started(&mut self, state: &State, line: Line) -> Text {
        self.deeper(line.span, |this| this.subshell(|this| this.builtin_or_program(line, state.clone())))
            .unwrap_or_else(Text::any)
    }

    /// Judges the command that the spec says this one amounts to, which can only restrict.
    fn also_runs(&mut self, Running { found, state, line }: &Running) {
        let Some(code) = found.behaviour.also_runs.as_deref() else { return };
        let words: Vec<_> = line.words.iter().take(1).chain(&found.operands).cloned().collect();
        let guess = |frame: &mut Frame| {
            frame.suppose(&format!("`{}`", found.command.join(" ")));
            frame.lenient = true;
        };
        self.framed(guess, |this| this.shell_code(state, &code.into(), line.span, &words));
    }

    /// Judges another reading of some words, which can only restrict.
    fn perhaps_run(&mut self, state: &State, words: &[Arg]) {
        let guess = |frame: &mut Frame| {
            frame.suppose("another reading");
            frame.lenient = true;
        };
        self.framed(guess, |this| this.wrapped(state, words));
    }
}

/// The name of the program that a first word starts, if that much is known.
fn base_name(word: &Arg) -> Option<&str> {
    let could_be_several = word.many || (word.splits && word.text.holes().any(|hole| *hole == Hole::Any));
    match word.text.pieces() {
        [] => Some(""),
        [Piece::Known(text)] => Some(path::base_name(text)),
        [.., Piece::Known(end)] if !could_be_several => end.rsplit_once('/').map(|(_, name)| name),
        _ => None,
    }
}
