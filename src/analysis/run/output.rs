//! What a command prints, where that can be told without running it.

use std::rc::Rc;

use super::Running;
use super::pathspecs::work_tree;
use crate::analysis::frame::Input;
use crate::analysis::{Analyser, limits};
use crate::format::Role;
use crate::model::{FileKind, Hole, Piece, Search, Text, path};
use crate::programs::{Arg, Invocation, environment};
use crate::text::glob;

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
        if prints_settings(running) {
            let settings = Hole::Inherited(format!("{{{}}}", running.found.program()).into());
            return Text::join([&"#".into(), &settings.into()], " ");
        }
        if self.frame.concurrent && running.found.program() == "cat" {
            let files: Vec<_> =
                running.found.operands.iter().filter_map(|file| self.source_of(&running.state, &file.text)).collect();
            self.printed_files.extend(files);
        }
        let vouched = running.found.unexplained.is_none() && !running.found.open && running.state.disguise.is_none();
        let text = (vouched || running.found.program() == "echo").then(|| self.printed(running)).flatten();
        text.unwrap_or_else(|| self.unknown_output(&running.found))
    }

    fn printed(&mut self, running: &Running) -> Option<Text> {
        let Running { found, state, .. } = running;
        let operands: Vec<_> = found.operands.iter().map(Arg::known).collect();
        let only_input = found.with_role(Role::Read).next().is_none();
        let one_input = found.with_role(Role::Read).nth(1).is_none() && found.behaviour.recursive != Some(true);
        let line = |mut text: Text| {
            text.push_str("\n");
            Some(text)
        };
        let token = || line(Hole::Token.into());
        match (found.names().as_slice(), operands.as_slice()) {
            (["true" | "false" | ":" | "sleep"], _) => Some(Text::default()),
            (["mkdir" | "touch" | "rm"], _) if !found.has_any(&["-v"]) => Some(Text::default()),
            (["echo"], _) => Some(self.echo(&found.operands)),
            (["pwd"], [] | [Some("-L")]) => line(state.cwd.as_deref()?.into()),
            (["pwd"], [Some("-P")]) => line(self.locate(state, &".".into())?.into()),
            (["cat"], [] | [Some("-")]) if found.flags.is_empty() => self.input(),
            (["tee"], _) => self.input(),
            (["cat"], [Some(_)]) if found.flags.is_empty() => self.file_text(running),
            (["dirname"], [Some(name)]) if !name.starts_with('-') => line(dirname(name).into()),
            (["basename"], [Some(name)]) if !name.starts_with('-') && name.contains(|letter| letter != '/') => {
                line(path::base_name(name).into())
            }
            (["realpath"], [Some(_)]) | (["readlink"], [Some(_)])
                if found.has_only(&["-f"]) && (found.program() == "realpath" || found.has_any(&["-f"])) =>
            {
                let resolved =
                    self.locate(state, &found.operands.first()?.text).filter(|_| self.files.reshapings() == 0)?;
                self.disk.kind(&resolved).and_then(|_| line(resolved.into()))
            }
            (["mktemp"], _) => line(self.temporary(running)?.into()),
            (["which" | "command"], [Some("callvet")])
                if found.has_only(&["-v"])
                    && let [binary, _state] = self.workspace.dirs.own.as_slice() =>
            {
                line(binary.as_str().into())
            }
            (["which" | "command"], [Some(name)]) if !name.contains('/') && found.has_only(&["-v"]) => {
                line(Text::join([&Hole::Inherited("{PATH}".into()).into(), &(*name).into()], "/"))
            }
            (["go", "env"], [Some(name)]) if found.flags.is_empty() => {
                line(Hole::Inherited(format!("{{{name}}}").into()).into())
            }
            (["date"], []) if running.line.args().last().and_then(Arg::known).is_some_and(is_numeric_date) => token(),
            (["ls"], [_, ..]) if found.has_only(&["-1", "-t", "-r", "-S"]) => self.listed_files(running),
            (["wc"], []) if found.flags.len() == 1 && only_input => token(),
            (["grep"], _) if found.has_any(&["-c"]) && one_input && !found.has_any(&["-H", "-l", "-L", "--label"]) => {
                token()
            }
            (["nproc"], []) | (["git", "merge-base"], _) if found.flags.is_empty() => token(),
            (["git", "rev-parse"], [Some("HEAD")]) if found.has_only(&["--short", "--verify"]) => token(),
            (["git", "rev-list"], _) if found.has_any(&["--count"]) && found.has_only(&["--count", "--all"]) => token(),
            (["git", "rev-parse"], []) if found.has_any(&["--show-toplevel"]) && found.flags.len() == 1 => {
                line(self.top(state)?.into())
            }
            (["seq"], numbers) if found.flags.is_empty() => sequence(numbers),
            (["grep" | "rg"], _)
                if found.has_any(&["--files-with-matches", "--files"]) && !found.has_any(&["--color"]) =>
            {
                self.matching_files(running)
            }
            (["git", "ls-files"], _)
                if found.has_only(&["-z"])
                    && !operands
                        .iter()
                        .any(|name| name.is_none_or(|name| name.contains("..") || name.starts_with(['/', ':']))) =>
            {
                let search = Search { names_split: true, ..work_tree() };
                let beneath = |name: &str| {
                    let (root, include) = match name.strip_prefix('*') {
                        Some(end) if !end.contains('/') && !end.contains(['*', '?', '[', '\\']) => {
                            (".", vec![name.into()])
                        }
                        _ if glob::is_wild(name) || name.contains('\\') => (".", Vec::new()),
                        _ => (name, Vec::new()),
                    };
                    self.found_lines(state, &Arg::new(root, running.line.span), &Search { include, ..search.clone() })
                };
                let names = operands.iter().flatten().copied().chain(operands.is_empty().then_some("."));
                Some(Text::join(&names.map(beneath).collect::<Vec<_>>(), ""))
            }
            (["head" | "tail" | "sort" | "uniq" | "grep"], _) if only_input => self.some_lines(found),
            _ => None,
        }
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

    /// A filter that passes whole lines leaves some of a search's results.
    fn some_lines(&self, found: &Invocation) -> Option<Text> {
        let whole_lines: &[&str] = match found.program() {
            "head" | "tail" => &["-n", "-#"],
            "sort" => &["-r", "-u", "-n", "-V", "-f", "-z"],
            "grep" => &["-v", "-i", "-E", "-F", "-e", "-w"],
            _ => &[],
        };
        let input = self.input().filter(|_| found.has_only(whole_lines))?;
        let mut lines = Text::default();
        for piece in input.pieces() {
            match piece {
                Piece::Known(gap) if gap == "\n" => lines.push_str(gap),
                Piece::Hole(Hole::Found { root, search }) => {
                    let search =
                        Search { narrowed: found.program() != "sort" || search.narrowed, ..Search::clone(search) };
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
fn prints_settings(running: &Running) -> bool {
    let word = |index: usize| running.line.words.get(index).map_or(Some(""), Arg::known);
    let sets_up = match running.found.program() {
        "ssh-agent" => matches!(word(1), Some("-s" | "")),
        "brew" => word(1) == Some("shellenv"),
        "mise" => matches!(word(1), Some("activate" | "env")),
        "direnv" => matches!(word(1), Some("export" | "hook")),
        "fnm" | "opam" => word(1) == Some("env"),
        "pyenv" | "rbenv" | "nodenv" | "goenv" | "jenv" | "plenv" | "phpenv" | "starship" | "zoxide" | "atuin"
        | "oh-my-posh" => matches!(word(1), Some("init" | "virtualenv-init")),
        "conda" => matches!(word(1), Some("shell.bash" | "shell.zsh" | "shell.posix")),
        "mamba" | "micromamba" => word(1) == Some("shell") && word(2) == Some("hook"),
        "fzf" => matches!(word(1), Some("--bash" | "--zsh")),
        "dircolors" => matches!(word(1), Some("-b" | "")) && word(2) == Some(""),
        "luarocks" => word(1) == Some("path"),
        "gh" | "kubectl" | "helm" | "docker" | "npm" | "pnpm" => word(1) == Some("completion"),
        "minikube" => matches!(word(1), Some("docker-env" | "podman-env")),
        _ => false,
    };
    sets_up && word(0).is_some_and(environment::is_system_program)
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
