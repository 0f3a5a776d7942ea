//! `cd`, `pushd` and `popd`.

use std::rc::Rc;

use super::simple::Line;
use crate::analysis::Analyser;
use crate::analysis::state::{Flow, State, Variable};
use crate::model::{FileKind, Hole, Span, Text, path};
use crate::programs::Arg;

/// The folder stack is kept as a variable that no script can name.
const STACK: &str = "(dirs)";

impl Analyser<'_> {
    pub(super) fn change_folder(&mut self, name: &str, line: Line, mut state: State) -> Flow {
        let made = state.just_made.take();
        let is_option = |arg: &&Arg| matches!(arg.known(), Some("-L" | "-P" | "--"));
        let options = line.args().iter().take_while(is_option).count();
        let (options, operands) = line.args().split_at(options);
        let physical = options.iter().rfind(|arg| !arg.text.is("--")).is_some_and(|arg| arg.text.is("-P"));
        let here = state.cwd.as_deref().map_or_else(Text::any, Text::from);
        let mut stack =
            state.variable(STACK).filter(|stack| stack.counted).map_or_else(Vec::new, |stack| stack.values.to_vec());
        let target = match (name, operands) {
            ("popd", []) => stack.pop().unwrap_or_else(Text::any),
            ("cd" | "chdir", []) => self.value(&state, "HOME", line.span),
            ("cd" | "chdir", [only]) if only.text.is("-") => self.value(&state, "OLDPWD", line.span),
            (_, [only]) if name != "popd" && !only.splits && !only.text.prefix().starts_with(['-', '+']) => {
                only.text.clone()
            }
            _ => {
                stack.clear();
                Text::any()
            }
        };
        if name == "pushd" {
            stack.push(here.clone());
        }
        let mut moved = state.clone();
        self.enter(&mut moved, &target, physical, line.span);
        moved.put("OLDPWD", Some(Variable::list([here])));
        moved.put("PWD", None);
        if matches!(name, "pushd" | "popd") {
            moved.put(STACK, Some(Variable::list(stack)));
        }
        let prints = name.starts_with('p') || operands.iter().any(|arg| arg.text.is("-"));
        // A folder that is there now may be gone, or closed to this user, by the time that the call runs.
        let mut failed = state;
        moved.strayed &= !target.prefix().starts_with('/');
        failed.strayed |= moved
            .cwd
            .as_deref()
            .is_some_and(|to| made.as_deref() == Some(to) || self.files.temporary_folders.contains(to));
        if moved.cwd == failed.cwd && !name.starts_with('p') {
            moved.merge(&failed);
            failed = moved.clone();
        }
        Flow { ok: moved.into(), failed: failed.into(), output: if prints { Text::any() } else { Text::default() } }
    }

    /// The folder that a plain `mkdir` makes in the project or in temp, if nothing on the disk is in its way.
    pub(super) fn folder_made_by(&self, words: &[Arg], state: &State) -> Option<Rc<str>> {
        let (parents, name) = match words {
            [program, name] if program.text.is("mkdir") => (false, name),
            [program, flag, name] if program.text.is("mkdir") && flag.text.is("-p") => (true, name),
            _ => return None,
        };
        let folder = path::normalize(&state.absolute(name.known().filter(|name| !name.starts_with('-'))?)?);
        let dirs = &self.workspace.dirs;
        let mut roots = ["/tmp", dirs.project.as_str()].into_iter().chain(dirs.tmpdir.as_deref());
        if self.frame.remote || !roots.any(|root| path::beneath(&folder, root).is_some()) {
            return None;
        }
        let is_clear = |(level, entry): (usize, &str)| match self.disk.target_kind(entry) {
            _ if self.files.is_reshaped(entry) || !self.files.contents(entry).is_empty() => false,
            None => level == 0 || parents,
            Some(kind) => kind == FileKind::Folder,
        };
        let clear = path::ancestors(&folder).filter(|entry| *entry != "/").enumerate().all(is_clear);
        clear.then(|| folder.into())
    }

    /// Changes folder. The shell takes `..` off the path as spelt; a program, or `cd -P`, follows links first.
    pub(in crate::analysis) fn enter(&mut self, state: &mut State, target: &Text, physical: bool, span: Span) {
        let searched = !physical && ["CDPATH", "cdpath"].iter().any(|name| state.variable(name).is_some());
        let known = target.known().filter(|target| target.starts_with('/') || !searched);
        let absolute = known.and_then(|target| state.absolute(target)).filter(|_| !self.frame.remote);
        let folder = absolute.and_then(|absolute| {
            let logical = path::normalize(&absolute);
            if !physical && !absolute.contains("..") {
                return Some(logical);
            }
            let mut reshaped = false;
            let resolved = self.disk.trace(&absolute, true, |entry| reshaped |= self.files.is_reshaped(entry));
            if physical || reshaped {
                return resolved.filter(|_| !reshaped);
            }
            if self.disk.resolve(&logical) != resolved {
                self.doubt(span, "`..` after a link may lead to either of two folders");
            }
            Some(logical)
        });
        if folder.is_none() && target.holes().any(|hole| *hole != Hole::Token) {
            self.doubt(span, "the folder is not known");
        }
        state.cwd = folder.map(Into::into);
    }
}
