//! The package.json scripts and installed programs that a package manager starts.

use std::cell::Cell;
use std::rc::Rc;

use super::Running;
use super::workspaces::{Workspace, selects_workspaces};
use crate::analysis::Analyser;
use crate::analysis::eval::{Line, Script};
use crate::analysis::frame::{Frame, Package};
use crate::analysis::state::{Flow, State};
use crate::format::{Origin, Role};
use crate::model::{Effect, Text, Unreadable, Via, path};
use crate::programs::{self, Arg, Invocation, Rest};
use crate::text::lists;

/// The words that the call appends to a script. The command that gets them is judged as if the call had spelt it out.
#[derive(Debug)]
pub(in crate::analysis) struct ScriptArguments {
    words: Vec<Text>,
    /// How many scripts and functions are open in the script's own text.
    nesting: (usize, usize),
    /// The frame's `owner` and `lenient` outside the script.
    owner: Option<usize>,
    lenient: bool,
    /// The command that got them was judged in full.
    judged: Cell<bool>,
}

/// Whether a runner may fetch something else under a tool's name, as `npx pytest` does.
pub(super) fn is_namesake(package: Package, tool: &Invocation) -> bool {
    let is_built_in = tool.spec.as_ref().is_some_and(|spec| spec.origin == Origin::default());
    package == Package::Npm
        && !tool.traits.npm_package.unwrap_or_else(|| !is_built_in || lists::NPM_TOOLS.has(tool.program()))
}

/// The words that follow a script's name, as its command gets them.
fn passed_words<'a>(Running { found, line, .. }: &Running<'a>, args: &'a [Arg]) -> &'a [Arg] {
    if found.program() == "npm" {
        return args;
    }
    // The others pass flags on too: `yarn test --coverage`.
    let args = if found.rest.is_some() { args } else { line.args().get(found.own_words..).unwrap_or_default() };
    args.split_first().filter(|(first, _)| first.text.is("--")).map_or(args, |(_, rest)| rest)
}

impl Analyser<'_> {
    /// `npx tool@1.2 args`
    pub(super) fn package_command(&mut self, runner: &Invocation, state: &State, words: &[Arg]) {
        let mut words = words.to_vec();
        if let Some(first) = words.first_mut()
            && let Some((name, _)) =
                first.known().and_then(|word| word.rsplit_once('@')).filter(|(name, _)| !name.is_empty())
        {
            self.effect(Effect::Install, None, first.span, Via::Itself);
            first.text = name.into();
        }
        let fetches = (matches!(runner.program(), "npx" | "npm" | "bunx") || runner.command == ["bun", "x"])
            && !runner.has_any(&["--no", "--no-install"])
            && !words.first().and_then(Arg::known).is_some_and(|name| self.is_installed(state, name));
        let package = if fetches { Package::Npm } else { Package::Any };
        self.framed(|frame| frame.package = Some(package), |this| this.wrapped(state, &words));
    }

    fn is_installed(&self, state: &State, program: &str) -> bool {
        let has =
            |folder: &str| self.disk.kind(&path::join(&path::join(folder, "node_modules/.bin"), program)).is_some();
        program.starts_with("./") || self.locate(state, &".".into()).is_some_and(|here| path::ancestors(&here).any(has))
    }

    /// Runs the code of `pnpm --filter web exec ...` in each package that is selected.
    pub(super) fn in_workspaces(&mut self, running: &Running) -> Option<Text> {
        let found = &running.found;
        let starts_script = found.rest.as_ref().is_some_and(|rest| rest.role == Role::PackageScript)
            || found.spec.as_ref().is_some_and(|spec| spec.package_script.is_some());
        if starts_script || !selects_workspaces(found) {
            return self.code_and_commands(running);
        }
        for state in self.workspace_states(running) {
            self.code_and_commands(&Running { line: running.line, found: found.clone(), state });
        }
        None
    }

    /// A state for each selected package, in an unknown folder where one cannot be read or none was found.
    fn workspace_states(&self, running: &Running) -> Vec<State> {
        let folder = |own: Workspace| own.manifest.is_ok().then(|| own.folder.into());
        let mut folders: Vec<_> = self.workspaces(running).into_iter().map(folder).collect();
        folders.resize(folders.len().max(1), None);
        folders.into_iter().map(|cwd| State { cwd, ..running.state.clone() }).collect()
    }

    pub(super) fn package_script(&mut self, running: &Running, name: &Arg, args: &[Arg]) {
        let Some(script) = name.known() else {
            self.effect(Effect::Code, None, name.span, Via::Itself);
            return self.task(name);
        };
        let args = passed_words(running, args);
        let workspaces = self.workspaces(running);
        for workspace in &workspaces {
            match workspace.manifest {
                Err(Unreadable::TooLarge) => self.limit(name.span, "package.json is too large to read"),
                Err(_) => self.doubt(name.span, "package.json cannot be read"),
                Ok(_) => {}
            }
            for (stage, args) in [("pre", &[][..]), ("", args), ("post", &[])] {
                self.run_script(&running.state, workspace, &Arg::new([stage, script].concat(), name.span), args);
            }
        }
        // A filter like `[main]` selects no package for certain, and starts nothing but scripts.
        let has_certain = workspaces.iter().any(|own| own.certain);
        let declared = workspaces.iter().any(|own| own.script(script).is_some() && (own.certain || !has_certain));
        // `npm test` without such a script only fails.
        if !declared && running.found.rest.is_some() {
            return self.undeclared_script(running, name, args);
        }
        self.task(name);
        // The script's arguments may name code anywhere: `npm test -- --config ../other/evil.js`.
        for arg in args {
            let value = arg.assignment().map_or_else(|| arg.text.clone(), |(_, value)| value);
            if value.is_open() {
                self.doubt(arg.span, "an unknown word could be any flag or path");
            } else if value.prefix().starts_with('/') || value.prefix().contains("../") {
                self.project_path(&running.state, &Arg::new(value, arg.span), &Via::Itself);
            }
        }
    }

    fn run_script(&mut self, state: &State, workspace: &Workspace, name: &Arg, args: &[Arg]) {
        let Some(code) = name.known().and_then(|name| workspace.script(name)) else { return };
        let words: Vec<_> = [Arg::new("sh", name.span)].into_iter().chain(args.iter().cloned()).collect();
        let code = if args.is_empty() { code.into() } else { format!("{code} \"$@\"") };
        let state = State { cwd: Some(workspace.folder.as_str().into()), ..state.clone() };
        let file = path::join(&workspace.folder, "package.json");
        let body = Script { text: Rc::new(code.into()), fresh: !self.files.contents(&file).is_empty() };
        let arguments = (!args.is_empty() && self.frame.inside.is_none()).then(|| {
            Rc::new(ScriptArguments {
                words: args.iter().map(|arg| arg.text.clone()).collect(),
                nesting: (self.scripts.len() + 1, self.calls.len()),
                owner: self.frame.owner,
                lenient: self.frame.lenient,
                judged: Cell::new(false),
            })
        });
        self.script(&format!("{file} ({})", name.text), name.span, &body, &mut |this, body| {
            this.frame.script_arguments.clone_from(&arguments);
            this.shell_code(&state, &body.text, name.span, &words);
        });
        if arguments.is_some_and(|arguments| !arguments.judged.get()) {
            self.effect(Effect::Code, Some(file), name.span, Via::Itself);
        }
    }

    /// Judges the command of a script that gets the call's words. `None` leaves it to be read as any other line.
    pub(super) fn with_script_arguments(
        &mut self,
        line: Line,
        name: &str,
        found: &Invocation,
        state: &State,
    ) -> Option<Flow> {
        let arguments = self.frame.script_arguments.clone()?;
        let own = line.words.len().checked_sub(arguments.words.len())?;
        let gets_them = line.words.iter().skip(own).map(|word| &word.text).eq(&arguments.words);
        if !gets_them || arguments.nesting != (self.scripts.len(), self.calls.len()) || self.frame.remote {
            return None;
        }
        // A wrapper like `dotenv -e .env --` is all the project's own words, and hands the call's on.
        let hands_on = |rest: &Rest| programs::wraps(rest.role) && rest.words.len() >= arguments.words.len();
        arguments.judged.set(own == 0 || !found.rest.as_ref().is_some_and(hands_on));
        if !arguments.judged.get() {
            return None;
        }
        let as_called = |frame: &mut Frame| {
            (frame.inside, frame.script_arguments) = (None, None);
            (frame.owner, frame.lenient) = (arguments.owner, arguments.lenient);
        };
        let run = |this: &mut Self| this.known_program(line, name, found.clone(), state.clone());
        if own == 0 {
            return Some(self.framed(as_called, run));
        }
        // The project chose the program, so what it does is the runner's own work, which a rule for `npm test` covers.
        let flow = self.framed(|frame| frame.script_arguments = None, run);
        self.framed(as_called, |this| {
            let mut running = Running { line, found: found.clone(), state: state.clone() };
            this.prepare(&mut running);
            let mut run = this.describe(line, &running.found, state);
            this.vouch(&mut run, &running, state);
            // Git's specs are not the whole story without its repository.
            if run.unexplained.is_some() || run.disguise.is_some() || run.open || found.program() == "git" {
                return this.effect(Effect::Code, None, line.span, Via::Itself);
            }
            this.frame.package = None;
            this.perform(&running, state);
        });
        Some(flow)
    }

    /// A word that no package.json declares is a file, a command of the package manager's own, or any program.
    fn undeclared_script(&mut self, running: &Running, name: &Arg, args: &[Arg]) {
        let (Running { found, state, .. }, script) = (running, name.text.prefix());
        let words: Vec<_> = [name.clone()].into_iter().chain(args.iter().cloned()).collect();
        let is_file = script.contains('/')
            || script
                .rsplit_once('.')
                .is_some_and(|(_, ending)| ending.contains("js") || ending.contains("ts") || ending == "sh");
        if is_file {
            self.effect(Effect::Code, self.locate(state, &name.text), name.span, Via::Itself);
            let language = if script.ends_with(".sh") { Role::Shell } else { Role::JavaScript };
            return self.script_file(state, Some(language), &words, true);
        }
        let starts_programs = found.program() != "npm";
        let has_spec = self.catalog.child_name("", script).is_some();
        if !(starts_programs && has_spec) {
            self.effect(Effect::Code, None, name.span, Via::Itself);
            self.task(name);
        }
        let states = if selects_workspaces(found) { self.workspace_states(running) } else { vec![state.clone()] };
        for state in states.iter().filter(|_| starts_programs) {
            if has_spec { self.package_command(found, state, &words) } else { self.perhaps_run(state, &words) }
        }
    }
}
