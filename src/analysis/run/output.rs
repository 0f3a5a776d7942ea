//! What a command prints, where that can be told without running it.

use std::rc::Rc;

use super::Running;
use super::pathspecs::work_tree;
use crate::analysis::frame::Input;
use crate::analysis::{Analyser, limits};
use crate::format::{Prints, Role};
use crate::model::{External, FileKind, Hole, Piece, Search, Text, path};
use crate::programs::{Arg, environment};
use crate::text::{glob, lists};

impl Analyser<'_> {
    /// Output that is probably this text. It counts as unknown, and where it is run as code, the text still restricts.
    pub(in crate::analysis) fn guess(&mut self, mut text: Text) -> Text {
        self.guesses += 1;
        text.push_str(if text.is("") { "" } else { "\n" });
        text.push(&Text::any());
        text
    }

    /// The output of a command that may fail before it starts.
    pub(in crate::analysis) fn unless_it_fails(&mut self, output: Text) -> Text {
        let has_no_text = output.is("") || (output.known().is_none() && output.fill(|_| "").trim().is_empty());
        if has_no_text { output } else { self.guess(output) }
    }

    pub(super) fn output(&mut self, running: &Running) -> Text {
        let Running { found, state, .. } = running;
        if prints_shell_setup(running) {
            return Text::join([&"#".into(), &Hole::Inherited(External::ShellSetup).into()], " ");
        }
        if self.frame.concurrent && found.traits.prints == Some(Prints::Files) {
            let files: Vec<_> = found.operands.iter().filter_map(|file| self.source_of(state, &file.text)).collect();
            self.printed_files.extend(files);
        }
        let explained = found.unexplained.is_none() && !found.open && state.disguise.is_none();
        let prints = found.traits.prints.filter(|prints| explained || *prints == Prints::Arguments);
        prints.and_then(|prints| self.printed(running, prints)).unwrap_or_else(|| self.unknown_output(found))
    }

    fn printed(&mut self, running: &Running, prints: Prints) -> Option<Text> {
        let Running { found, state, .. } = running;
        let operands: Vec<_> = found.operands.iter().map(Arg::known).collect();
        let inputs = found.with_role(Role::Read).count();
        let line = |mut text: Text| {
            text.push_str("\n");
            Some(text)
        };
        let token = || line(Hole::Token.into());
        match (prints, operands.as_slice()) {
            (Prints::Nothing, _) => Some(Text::default()),
            (Prints::Token, _) => token(),
            (Prints::Count, _) if inputs <= 1 && found.behaviour.recursive != Some(true) => token(),
            (Prints::Date, []) if running.line.args().last().and_then(Arg::known).is_some_and(is_numeric_date) => {
                token()
            }
            (Prints::Sequence, numbers) => sequence(numbers),
            (Prints::Arguments, _) => Some(self.echo(&found.operands)),
            (Prints::Stdin, _) => self.input(),
            (Prints::Files, [] | [Some("-")]) if found.flags.is_empty() => self.input(),
            (Prints::Files, [Some(_)]) if found.flags.is_empty() => self.file_text(running),
            (Prints::SomeLines | Prints::AllLines, _) if inputs == 0 => {
                self.filtered_lines(prints == Prints::SomeLines)
            }
            (Prints::Cwd, [] | [Some("-L")]) => line(state.cwd.as_deref()?.into()),
            (Prints::Cwd, [Some("-P")]) => line(self.locate(state, &".".into())?.into()),
            (Prints::Dirname, [Some(name)]) if !name.starts_with('-') => line(dirname(name).into()),
            (Prints::Basename, [Some(name)]) if !name.starts_with('-') && name.contains(|letter| letter != '/') => {
                line(path::base_name(name).into())
            }
            (Prints::Realpath, [Some(name)]) => {
                let resolved = self.locate(state, &(*name).into()).filter(|_| self.files.reshapings() == 0)?;
                self.disk.kind(&resolved).and_then(|_| line(resolved.into()))
            }
            (Prints::TempPath, _) => line(self.temporary(running)?.into()),
            (Prints::ProgramPath, [Some("callvet")]) if let [binary, _state] = self.workspace.dirs.own.as_slice() => {
                line(binary.as_str().into())
            }
            (Prints::ProgramPath, [Some(name)]) if !name.contains('/') => {
                line(Text::join([&Hole::setting("PATH").into(), &(*name).into()], "/"))
            }
            (Prints::Setting, [Some(name)]) => line(Hole::setting(*name).into()),
            (Prints::RepositoryRoot, _) => line(self.top(state)?.into()),
            (Prints::ExistingFiles, [_, ..]) => self.listed_files(running),
            (Prints::MatchingFiles, _) => self.matching_files(running),
            (Prints::TrackedFiles, names) => self.tracked_names(running, names),
            _ => None,
        }
    }

    /// The names that `git ls-files` prints for these pathspecs.
    fn tracked_names(&self, Running { state, line, .. }: &Running, names: &[Option<&str>]) -> Option<Text> {
        let lines = |name: &Option<&str>| {
            let name = name.filter(|name| !name.contains("..") && !name.starts_with(['/', ':']))?;
            let (root, include) = match name.strip_prefix('*') {
                Some(end) if !end.contains(['/', '*', '?', '[', '\\']) => (".", vec![name.into()]),
                _ if glob::is_wild(name) || name.contains('\\') => (".", Vec::new()),
                _ => (name, Vec::new()),
            };
            let search = Search { include, names_split: true, ..work_tree() };
            Some(self.found_lines(state, &Arg::new(root, line.span), &search))
        };
        let names = if names.is_empty() { &[Some(".")] } else { names };
        Some(Text::join(&names.iter().map(lines).collect::<Option<Vec<_>>>()?, ""))
    }

    fn input(&self) -> Option<Text> {
        match &self.frame.stdin {
            Input::Text(text) if !self.frame.stdin_shared => Some(Text::clone(text)),
            Input::Text(_) | Input::File(_) | Input::Inherited => None,
        }
    }

    /// What `cat file` prints is left unknown, since the file may change. What the call put there can still restrict.
    fn file_text(&mut self, running: &Running) -> Option<Text> {
        let file = self.source_of(&running.state, &running.found.operands.first()?.text)?;
        let text = Text::clone(self.files.contents(&file).last()?);
        Some(self.guess(text))
    }

    /// A name like the one that mktemp will choose, which nothing on the disk has.
    fn temporary(&mut self, running: &Running) -> Option<String> {
        let Running { found, state, .. } = running;
        let template = found.operands.first().map_or(Some("tmp.XXXXXX"), Arg::known)?;
        let folder = match found.value_of("-p").or_else(|| found.value_of("--tmpdir")) {
            Some(folder) => folder.known()?,
            None if found.operands.is_empty() || found.has_any(&["-t", "--tmpdir"]) => match state.variable("TMPDIR") {
                Some(_) => return None,
                None => "/tmp",
            },
            None => ".",
        };
        let mut name = state.absolute(&path::join(folder, template))?;
        // Each place in the call gets one name, so that a loop around it settles.
        name.push_str(&self.files.temporary_number((self.frame.route, running.line.span)).to_string());
        while self.disk.trace(&name, false, |_| {}).and_then(|entry| self.disk.kind(&entry)).is_some() {
            name.push('X');
        }
        if found.has_any(&["-d"]) && found.has_only(&["-d", "-t", "-q"]) && folder == "/tmp" && !template.contains('/')
        {
            self.files.temporary_folders.insert(path::normalize(&name));
        }
        Some(name).filter(|_| !self.frame.remote)
    }

    /// What `ls dir/*.md` prints: those of its operands that exist, in some order, if none is a folder.
    fn listed_files(&self, running: &Running) -> Option<Text> {
        let mut lines = Text::default();
        for operand in &running.found.operands {
            match self.disk.kind(&self.locate(&running.state, &operand.text).filter(|_| !self.files.created)?) {
                Some(FileKind::File) => lines.push(&self.found_lines(&running.state, operand, &Search::default())),
                Some(FileKind::Folder | FileKind::Link | FileKind::Special) => return None,
                None => {}
            }
        }
        Some(lines)
    }

    /// The names that `grep -rl` prints.
    fn matching_files(&self, running: &Running) -> Option<Text> {
        let search =
            Search { narrowed: true, names_split: true, ..Search::clone(&*super::filters::search(&running.found)?) };
        let is_root = |value: &&crate::programs::Value| {
            matches!(value.role, Role::Read | Role::List) && value.via == crate::model::Via::Itself
        };
        let roots = running.found.values.iter().filter(is_root);
        let lines: Vec<_> = roots.map(|root| self.found_lines(&running.state, &root.arg, &search)).collect();
        (!lines.is_empty()).then(|| Text::join(&lines, ""))
    }

    /// A filter that passes whole lines leaves a search's results, or with `drops` some of them.
    fn filtered_lines(&self, drops: bool) -> Option<Text> {
        let input = self.input()?;
        let mut lines = Text::default();
        for piece in input.pieces() {
            match piece {
                Piece::Known(gap) if gap == "\n" => lines.push_str(gap),
                Piece::Hole(Hole::Found { root, search }) => {
                    let search = Search { narrowed: drops || search.narrowed, ..Search::clone(search) };
                    lines.push_hole(Hole::Found { root: Rc::clone(root), search: search.into() });
                }
                Piece::Known(_) | Piece::Hole(_) => return None,
            }
        }
        input.known().is_none().then_some(lines)
    }
}

/// `eval "$(pyenv init -)"` and its kin set up a tool that the user installed. What they print stands as an unknown
/// comment, which is never allowed and is no cause for a prompt.
fn prints_shell_setup(Running { found, line, .. }: &Running) -> bool {
    let word = |index: usize| line.words.get(index).map_or(Some(""), Arg::known);
    let is_this = |entry: &str| {
        let mut wanted = entry.split(':');
        wanted.next() == Some(found.program()) && wanted.zip(1..).all(|(wanted, index)| word(index) == Some(wanted))
    };
    (found.traits.prints == Some(Prints::ShellSetup) || lists::SHELL_SETUP_COMMANDS.words().any(is_this))
        && word(0).is_some_and(environment::is_system_program)
}

fn dirname(name: &str) -> &str {
    match name.trim_end_matches('/').rsplit_once('/').map(|(folder, _)| folder.trim_end_matches('/')) {
        Some(folder) if !folder.is_empty() => folder,
        _ if name.starts_with('/') => "/",
        _ => ".",
    }
}

/// A format like `+%Y%m%d-%H%M`, which gives digits and dashes and starts with a digit.
fn is_numeric_date(format: &str) -> bool {
    let is_field = |field: &str| {
        let field = field.trim_start_matches(|letter: char| letter.is_ascii_digit());
        field.strip_prefix(|letter| "YymdHMSsNFj".contains(letter)).is_some_and(|rest| matches!(rest, "" | "-" | "_"))
    };
    format.strip_prefix("+%").is_some_and(|fields| fields.split('%').all(is_field))
}

fn sequence(numbers: &[Option<&str>]) -> Option<Text> {
    let numbers: Option<Vec<u32>> = numbers.iter().map(|number| (*number)?.parse().ok()).collect();
    let (first, step, last) = match numbers?.as_slice() {
        [last] => (1, 1, *last),
        [first, last] => (*first, 1, *last),
        [first, step @ (1..), last] => (*first, *step, *last),
        _ => return None,
    };
    // BSD seq counts down where GNU seq prints nothing.
    let short = last.checked_sub(first).is_some_and(|length| ((length / step) as usize) < limits::GLOB_MATCHES);
    short.then(|| (first..=last).step_by(step as usize).map(|number| format!("{number}\n")).collect::<String>().into())
}
