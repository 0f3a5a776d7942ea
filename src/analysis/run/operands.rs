//! The values that are paths or hosts.

use std::rc::Rc;
use std::slice;

use super::Running;
use super::filters::search;
use crate::analysis::frame::Input;
use crate::analysis::paths::Touch;
use crate::analysis::state::State;
use crate::analysis::{Analyser, limits};
use crate::format::{CopyMode, Role, Style};
use crate::model::{Access, ActionKind, Effect, Search, Span, Text, UnknownKind, Via};
use crate::programs::{self, Address, Arg, Value};

/// How a command treats all of its paths.
struct Manner {
    tree: Option<Rc<Search>>,
    /// It has a script, which can print a file that it edits in place.
    edits: bool,
    reads_operands: bool,
}

impl Analyser<'_> {
    /// `outside` is the state in which the command was started.
    pub(super) fn values(&mut self, running: &Running, outside: &State) {
        let Running { found, state, .. } = running;
        let tree = search(found);
        let is_tar = found.spec.as_ref().is_some_and(|spec| spec.style == Some(Style::Tar));
        let edits = found
            .values
            .iter()
            .any(|value| matches!(value.role, Role::Sed | Role::Awk | Role::Jq | Role::Perl | Role::Ruby));
        let reads_operands = found.with_role(Role::Read).any(|value| value.position.is_some());
        let manner = Manner { tree, edits, reads_operands };
        let (starts, states) = if is_tar { self.tar_folders(running, outside) } else { Default::default() };
        for value in &found.values {
            // Words that come from one expansion have no known order, so any of its `-C` flags may apply.
            let start = value.arg.span.start;
            let passed = starts.partition_point(|&at| at < start)..=starts.partition_point(|&at| at <= start);
            let states = match value.role {
                Role::Archive if is_tar => slice::from_ref(outside),
                role if is_tar && !value.implied && (value.position.is_some() || role == Role::Read) => {
                    states.get(passed).unwrap_or_default()
                }
                _ => slice::from_ref(state),
            };
            // BSD tar copies the entries of `@archive`, which may be a list of other files.
            let is_archive = is_tar && value.role == Role::Read && value.arg.text.prefix().starts_with('@');
            for (index, state) in states.iter().enumerate() {
                if index > 0 && !self.spend(limits::PATH_COST) {
                    break;
                }
                if is_archive {
                    self.doubt(value.arg.span, "BSD tar takes `@name` for an archive whose entries it copies");
                    self.touch(state, &value.arg.skip(1), &Touch::file(Access::Read, value.via.clone()));
                }
                self.value_in(running, state, value, &manner);
            }
        }
    }

    /// Where each `-C` of tar stands, and the states before, between and after them. Each applies to the names after it.
    fn tar_folders(&mut self, running: &Running, outside: &State) -> (Vec<usize>, Vec<State>) {
        let (mut starts, mut states, mut state) = (Vec::new(), vec![outside.clone()], outside.clone());
        for Value { arg, .. } in running.found.with_role(Role::Cwd) {
            self.enter(&mut state, &arg.text, true, arg.span);
            starts.push(arg.span.start);
            states.push(state.clone());
        }
        (starts, states)
    }

    fn value_in(&mut self, running: &Running, state: &State, value: &Value, manner: &Manner) {
        let (found, Value { role, arg, via, position, implied }) = (&running.found, value);
        let Manner { ref tree, edits, reads_operands } = *manner;
        let arg = &Arg { span: if *implied { running.line.span } else { arg.span }, ..arg.clone() };
        let remote_paths = found.spec.as_ref().is_some_and(|spec| spec.remote_paths);
        let tree = tree.clone().filter(|_| position.is_some() || *implied);
        let touch = |access| Touch { access, tree: tree.clone(), via: via.clone() };
        if programs::is_path(*role) && remote_paths && programs::is_remote(&arg.text) {
            self.host(state, arg, via);
            return;
        }
        let stream = arg.text.is("-") && position.is_none_or(|_| !edits || *role != Role::Write);
        match role {
            Role::Write if stream && found.effects.is_empty() => self.doubt(arg.span, "`-` may be a file's name"),
            Role::Read | Role::Write | Role::Archive if stream => {}
            // Given a pipe and no path, ripgrep and its kin read the pipe.
            Role::Read if *implied && found.traits.prefers_stdin == Some(true) && self.is_piped() => {}
            Role::TextOrRead => {
                let file = self.locate(state, &arg.text);
                if file.is_none_or(|file| self.disk.kind(&file).is_some() || self.files.may_exist(&file)) {
                    self.touch(state, arg, &touch(Access::Read));
                }
            }
            Role::List => self.touch(state, arg, &touch(Access::List)),
            Role::Archive if reads_operands => self.touch(state, arg, &touch(Access::Write)),
            Role::Read | Role::Archive => self.touch(state, arg, &touch(Access::Read)),
            Role::Write => {
                if edits && position.is_some() {
                    self.touch(state, arg, &touch(Access::Read));
                }
                self.touch(state, arg, &touch(Access::Write));
                self.written_by(running, arg);
                if position.is_some() {
                    self.backup(running, arg, via);
                }
            }
            Role::Edit => {
                self.touch(state, arg, &touch(Access::Read));
                self.touch(state, arg, &touch(Access::Write));
            }
            Role::Delete => self.touch(state, arg, &touch(Access::Delete)),
            Role::Move => {
                self.touch(state, arg, &Touch::file(Access::Read, via.clone()));
                // Without a destination the source is gone, unless the program makes up the new name.
                let is_kept = found.with_role(Role::Dest).next().is_some() || found.traits.renames == Some(true);
                let access = if is_kept { Access::Move } else { Access::Delete };
                let tree = tree.clone().or_else(|| is_kept.then(Rc::default));
                self.touch(state, arg, &Touch { access, tree, via: via.clone() });
            }
            Role::Link => self.link_source(running, arg, via),
            Role::Dest => self.destination(running, value, tree.is_some()),
            Role::Unpack => {
                self.touch(state, arg, &Touch::tree(Access::Write, Search::default(), via.clone()));
                self.locate(state, &arg.text).into_iter().for_each(|folder| self.files.unpack(folder));
                self.note_race();
            }
            // A rule that names the command does not vouch for this, unless it names the flag too.
            Role::Opaque if position.is_none() && self.frame.inside.is_none() => {
                let why = format!("what it does with `{}` cannot be followed", arg.text);
                self.emit(ActionKind::Unknown(UnknownKind::Value, why), arg.span, via.clone());
                // `curl -K file` and `--connect-to` can send the request anywhere.
                if found.traits.opaque_host == Some(true) {
                    self.emit(ActionKind::Host(None), arg.span, via.clone());
                }
            }
            Role::Attach => self.attachment(state, arg, via),
            Role::Revision => self.revision(running, value),
            Role::Project => self.project_path(state, arg, via),
            Role::Host => self.host(state, arg, via),
            Role::Download => self.download(running, arg, via),
            Role::Mount => self.mount(state, arg, via),
            _ => {}
        }
    }

    fn is_piped(&self) -> bool {
        matches!(&self.frame.stdin, Input::Text(_)) && !self.frame.stdin_shared
    }

    pub(in crate::analysis) fn host(&mut self, state: &State, arg: &Arg, via: &Via) {
        match programs::address(&arg.text) {
            Address::Hosts(hosts) => self.reach(hosts, arg.span, via),
            Address::File(file) => {
                self.doubt(arg.span, "a `file:` URL may be read or written");
                self.touch(state, &Arg::new(file, arg.span), &Touch::file(Access::Read, via.clone()));
            }
        }
    }

    pub(in crate::analysis) fn reach(&mut self, hosts: Vec<Option<String>>, span: Span, via: &Via) {
        for host in hosts {
            self.emit(ActionKind::Host(host), span, via.clone());
        }
    }

    /// `sed -i.bak` also writes the file's name with that suffix.
    fn backup(&mut self, Running { found, state, .. }: &Running, file: &Arg, via: &Via) {
        for suffix in found.with_role(Role::Suffix).filter(|suffix| !suffix.arg.text.is("")) {
            match file.known().zip(suffix.arg.known()) {
                Some((name, suffix)) => {
                    let copy = Arg::new([name, suffix].concat(), file.span);
                    self.touch(state, &copy, &Touch::file(Access::Write, via.clone()));
                }
                None => self.doubt(file.span, "the name of its backup is not known"),
            }
        }
    }

    /// Notes what `tee` or a download puts in a file.
    fn written_by(&mut self, running: &Running, arg: &Arg) {
        let found = &running.found;
        let Some(file) = self.source_of(&running.state, &arg.text) else { return };
        match &self.frame.stdin.clone() {
            Input::Text(text) if let Some(mode) = found.traits.copies_stdin => {
                self.fill(&file, text, mode == CopyMode::Append)
            }
            _ if found.with_role(Role::Host).next().is_some() => self.fill(&file, &Text::any(), false),
            _ => {}
        }
    }

    /// `@file`, `name=@file`, `name@file` or `name=<file`.
    fn attachment(&mut self, state: &State, arg: &Arg, via: &Via) {
        let text = arg.text.prefix();
        let sign = text
            .find(['@', '=', '<'])
            .map(|at| at + usize::from(text.get(at..).is_some_and(|rest| rest.starts_with('='))));
        let file = sign.filter(|at| text.get(*at..).is_some_and(|rest| rest.starts_with(['@', '<'])));
        let named = |at: usize| text.get(..at).is_some_and(|name| !name.contains(['{', '"', ' ']));
        match file.filter(|at| named(*at)).map(|at| arg.skip(at + 1)) {
            Some(file) if file.text.is("-") => {}
            Some(file) => {
                let name = file.known().and_then(|name| name.split(';').next()).map_or(file.text.clone(), Text::from);
                self.touch(state, &Arg::new(name, arg.span), &Touch::file(Access::Read, via.clone()));
            }
            None if arg.text.is_open() && sign.is_none_or(|at| at == text.len()) => {
                self.doubt(arg.span, "an unknown value could name a file to send");
            }
            None => {}
        }
    }

    /// Code at a path, such as a test file. What is not plainly a path, like a test's name, counts as one in the folder.
    pub(super) fn project_path(&mut self, state: &State, arg: &Arg, via: &Via) {
        let place = match arg.text.pieces() {
            [crate::model::Piece::Hole(crate::model::Hole::Found { root, .. })] => self.disk.resolve(root),
            _ => self.locate(state, &arg.text),
        };
        if arg.known().is_none_or(|name| !matches!(name, "" | "-" | "/dev/null")) {
            self.effect(Effect::ProjectCode, place, arg.span, via.clone());
            // A linter quotes the lines that it cannot parse.
            let may_read = |frame: &mut crate::analysis::Frame| frame.suppose("its input");
            self.framed(may_read, |this| this.touch(state, arg, &Touch::file(Access::Read, via.clone())));
        }
    }
}
