//! Copies, moves and links: where each source lands, and what that does to later paths.

use std::rc::Rc;

use super::Running;
use crate::analysis::Analyser;
use crate::analysis::paths::Touch;
use crate::format::Role;
use crate::model::{Access, FileKind, Text, Via, path};
use crate::programs::{Arg, Invocation, Value};

fn is_symbolic(found: &Invocation) -> bool {
    found.has_any(&["--symbolic", "--symbolic-link"])
}

impl Analyser<'_> {
    /// Something is being put in place, perhaps while another command of the call uses it.
    pub(super) fn note_race(&mut self) {
        self.files.raced |= self.frame.concurrent || self.files.background;
    }

    /// The path that a source names. A symbolic link's is relative to the link's own folder.
    fn source_path(&self, running: &Running, source: &Arg) -> Arg {
        let Running { found, state, .. } = running;
        let from_link = is_symbolic(found) && !found.has_any(&["--relative"]);
        let dest = found.with_role(Role::Dest).next().filter(|_| from_link);
        let Some((dest, name)) = dest.and_then(|dest| state.absolute(dest.arg.known()?)).zip(source.known()) else {
            return source.clone();
        };
        let into = self.disk.target_kind(&dest) == Some(FileKind::Folder) || dest.ends_with('/');
        let folder = if into { &dest } else { dest.rsplit_once('/').map_or("/", |(folder, _)| folder) };
        Arg::new(path::join(folder, name), source.span)
    }

    pub(super) fn link_source(&mut self, running: &Running, source: &Arg, via: &Via) {
        let target = self.source_path(running, source);
        self.touch(&running.state, &target, &Touch::file(Access::Read, via.clone()));
        // A hard link is the same file under another name, which no later call could see through.
        if !is_symbolic(&running.found) {
            self.touch(&running.state, &target, &Touch::file(Access::Write, via.clone()));
        }
    }

    pub(super) fn destination(&mut self, running: &Running, dest: &Value, recursive: bool) {
        let Running { found, state, .. } = running;
        // BSD cp and rsync take an empty destination for the working folder.
        let dest = &if dest.arg.text.is("") {
            Value { arg: Arg::new(".", dest.arg.span), ..dest.clone() }
        } else {
            dest.clone()
        };
        let is_source =
            |value: &&Value| matches!(value.role, Role::Read | Role::Move | Role::Link) && value.position.is_some();
        let sources: Vec<_> = found.values.iter().filter(is_source).collect();
        if sources.is_empty() {
            self.touch(state, &dest.arg, &Touch::file(Access::Write, dest.via.clone()));
        }
        let located = self.locate(state, &dest.arg.text);
        let kind = located.as_ref().and_then(|located| self.disk.kind(located));
        let spelt_as_folder = dest.arg.text.to_string().ends_with('/') || sources.len() > 1 || dest.position.is_none();
        let into = (kind == Some(FileKind::Folder) || spelt_as_folder) && !found.has_any(&["--no-target-directory"]);
        // The call itself may have made the folder.
        let perhaps_into = into || (kind.is_none() && located.is_some_and(|located| self.files.may_exist(&located)));
        for source in sources.into_iter().filter(|source| !source.arg.text.is("")) {
            let written = source.arg.text.to_string();
            let name = path::base_name(written.rsplit(':').next().unwrap_or_default());
            let nameless = matches!(name, "." | "..");
            // `cp -r a/. b`, and rsync's or BSD's `a/`, put the contents straight into the folder.
            let merges = recursive && (nameless || written.ends_with('/'));
            let name = if source.arg.text.is_known_tail(name) { name.into() } else { Text::any() };
            let inside = (perhaps_into && !nameless).then(|| Text::join([&dest.arg.text, &name], "/"));
            let itself = (!into || merges || nameless).then(|| dest.arg.text.clone());
            let from = self.locate(state, &self.source_path(running, &source.arg).text);
            let is_file = from.as_ref().is_some_and(|from| self.disk.kind(from) == Some(FileKind::File));
            let reshapes = source.role != Role::Read || (recursive && !is_file);
            let touch =
                Touch { access: Access::Write, tree: (reshapes && !is_file).then(Rc::default), via: dest.via.clone() };
            for (target, merges) in
                inside.map(|inside| (inside, false)).into_iter().chain(itself.map(|own| (own, merges)))
            {
                let entry = target.known().and_then(|target| state.absolute(target));
                self.touch(state, &Arg { text: target, glob: None, ..dest.arg.clone() }, &touch);
                match (entry.and_then(|entry| self.disk.trace(&entry, merges, |_| {})), &from) {
                    (Some(entry), _) if merges => self.files.unpack(entry),
                    (Some(entry), _) if reshapes => self.files.replace(entry, from.clone()),
                    (Some(entry), Some(from)) => self.files.copy(entry, from.clone()),
                    (None, _) | (_, None) => {}
                }
            }
            if reshapes {
                self.note_race();
            }
        }
    }
}
