//! The paths and hosts that a command reaches although its spec gives no word that role. They can only restrict.

use super::Running;
use crate::analysis::frame::Input;
use crate::analysis::paths::Touch;
use crate::analysis::state::State;
use crate::analysis::{Analyser, Frame, limits};
use crate::format::{DefaultOutput, Role, Traits};
use crate::languages::{changes_database, diff};
use crate::model::{Access, Search, Text, Via, path};
use crate::programs::{Arg, Value};

impl Analyser<'_> {
    pub(super) fn unnamed(&mut self, running: &Running) {
        let found = &running.found;
        let Traits { default_output, database_file, applies_diff, hosts_in, .. } = found.traits;
        let reaches_more = default_output.is_some_and(|output| output != DefaultOutput::None)
            || hosts_in.is_some()
            || [database_file, applies_diff].contains(&Some(true));
        if found.spec.is_some() && found.effects.is_empty() && !reaches_more {
            return;
        }
        self.other_servers(running);
        self.framed(
            |frame| frame.suppose("its arguments"),
            |this| {
                this.unnamed_hosts(running);
                this.landings(running);
                this.database(running);
            },
        );
        self.patches(running);
    }

    /// The file of an embedded database, if a statement changes it.
    fn database(&mut self, Running { found, state, .. }: &Running) {
        if found.traits.database_file != Some(true) {
            return;
        }
        let Some(file) = found.operands.first().filter(|file| !file.text.is(":memory:")) else { return };
        let given = || found.with_role(Role::Sql).map(|value| &value.arg.text);
        let files = self.input_files(found.with_role(Role::SqlFile), state);
        let mut texts = files.into_iter().chain(self.input_texts()).chain(given().map(ToString::to_string));
        if given().any(Text::starts_open) || texts.any(|text| self.spend(text.len()) && changes_database(&text)) {
            let uri = file.known().and_then(|name| name.strip_prefix("file:")?.split('?').next());
            let file = uri.map_or_else(|| file.clone(), |name| Arg::new(name, file.span));
            self.touch(state, &file, &Touch::file(Access::Write, Via::Itself));
        }
    }

    /// What lands in the working folder for want of a destination.
    fn landings(&mut self, Running { found, state, line }: &Running) {
        let file = Touch::file(Access::Write, Via::Itself);
        let last_name = |word: &Arg| Some(path::base_name(word.known()?.rsplit(':').next()?).to_owned());
        let git_command = found.subcommand().filter(|_| found.program() == "git");
        let (name, touch) = match (found.traits.default_output, git_command, found.operands.as_slice()) {
            (Some(DefaultOutput::Tree), ..) => {
                let some = Search { narrowed: true, ..Search::default() };
                (Some(".".into()), Touch::tree(Access::Write, some, Via::Itself))
            }
            (Some(DefaultOutput::Files), ..) => (Some(".".into()), file),
            (Some(DefaultOutput::Basename), _, [source]) => (last_name(source), file),
            (_, Some("clone"), [source]) => (last_name(source).map(|name| name.trim_end_matches(".git").into()), file),
            (_, Some("submodule"), [_, folder]) if found.command.last().is_some_and(|last| last == "add") => {
                (folder.known().map(String::from), file)
            }
            (_, Some("config"), _) => (found.value_of("--file").and_then(Text::known).map(String::from), file),
            _ => return,
        };
        name.into_iter().for_each(|name| self.touch(state, &Arg::new(name, line.span), &touch));
    }

    /// The files that a diff changes, for `patch`, `git apply` and `git am`.
    fn patches(&mut self, Running { found, state, line }: &Running) {
        let is_git = match (found.program(), found.subcommand()) {
            ("git", Some("apply" | "am")) if !found.has_any(&["--cached"]) => true,
            _ if found.traits.applies_diff == Some(true) => false,
            _ => return,
        };
        let strip = found.value_of("-p").and_then(|count| count.known()?.parse().ok()).or(is_git.then_some(1));
        let prefix = found.value_of("--directory").and_then(Text::known).filter(|_| is_git).unwrap_or(".");
        // Git's own diffs name files from the top, and others from the working folder.
        let bases: Vec<_> = [".".into()].into_iter().chain(is_git.then(|| self.top(state)).flatten()).collect();
        let named = self.input_files(found.with_role(Role::Read), state);
        let texts = if named.is_empty() { self.input_texts() } else { named };
        let guess = |frame: &mut Frame| frame.suppose("the patch");
        self.framed(guess, |this| {
            for text in texts {
                for (name, access) in this.spend(text.len()).then(|| diff::changes(&text, strip)).into_iter().flatten()
                {
                    let access = if found.has_any(&["--reverse"]) { Access::Write } else { access };
                    for base in &bases {
                        let file = Arg::new(path::join(&path::join(base, prefix), &name), line.span);
                        this.touch(state, &file, &Touch::file(access, Via::Itself));
                    }
                }
            }
        });
    }

    /// Each text that these files may hold.
    fn input_files<'v>(&self, files: impl Iterator<Item = &'v Value>, state: &State) -> Vec<String> {
        let named = files.filter(|value| !value.arg.text.is("-"));
        named.filter_map(|value| self.source_of(state, &value.arg.text)).flat_map(|file| self.texts_of(&file)).collect()
    }

    /// Each text that the standard input may hold.
    fn input_texts(&self) -> Vec<String> {
        let own = match &self.frame.stdin {
            Input::Text(text) => vec![text.to_string()],
            Input::File(file) => self.texts_of(file),
            Input::Inherited => Vec::new(),
        };
        self.frame.piped_files().iter().flat_map(|file| self.texts_of(file)).chain(own).collect()
    }

    fn texts_of(&self, file: &str) -> Vec<String> {
        let written = self.files.contents(file).iter().map(ToString::to_string);
        written.chain(self.disk.read(file, limits::SCRIPT_BYTES).ok()).collect()
    }
}
