//! The paths and hosts that a command reaches although its spec gives no word that role. They can only restrict.

use super::Running;
use crate::analysis::frame::Input;
use crate::analysis::paths::Touch;
use crate::analysis::state::State;
use crate::analysis::{Analyser, Frame, limits};
use crate::format::Role;
use crate::model::{Access, Effect, Search, Text, Via, path};
use crate::programs::languages::{changes_database, diff};
use crate::programs::{Arg, Value, environment};

/// Where the URL starts in a word that is one, or is a requirement like `name @ URL` or `name@URL`.
fn url_start(word: &str) -> Option<usize> {
    let (before, _) = word.split_once("://")?;
    let (name, scheme) = before.rsplit_once('@').unwrap_or(("", before));
    let scheme = scheme.trim_start();
    let is_scheme = !scheme.is_empty() && scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '+');
    (is_scheme && !scheme.ends_with("file") && !name.trim_end().contains(' ')).then_some(before.len() - scheme.len())
}

impl Analyser<'_> {
    pub(super) fn unnamed(&mut self, running: &Running) {
        let found = &running.found;
        if found.spec.is_some() && found.effects.is_empty() && found.program() != "ln" {
            return;
        }
        self.framed(
            |frame| frame.suppose("its arguments"),
            |this| {
                this.urls(running);
                this.proxies(running);
                this.servers(running);
                this.landings(running);
                this.database(running);
            },
        );
        self.patches(running);
    }

    /// `pip install URL`. Other flags' values are often text to send, so only a fetching command's count.
    fn urls(&mut self, Running { found, state, .. }: &Running) {
        let names_host = found.values.iter().any(|value| matches!(value.role, Role::Host | Role::Download));
        let fetches = !names_host
            && (found.has_effect(Effect::Install)
                || found.has_effect(Effect::Network)
                || found.subcommand() == Some("push"));
        let flagged = found.values.iter().filter(|value| {
            value.position.is_none() && (value.role == Role::Read || (fetches && value.role == Role::Text))
        });
        let package = found.rest.iter().filter(|rest| rest.role != Role::Command).flat_map(|rest| rest.words.first());
        let operands = found.operands.iter().filter(|_| !names_host && !found.has_effect(Effect::GitLocal));
        for word in flagged.map(|value| &value.arg).chain(package).chain(operands) {
            if let Some(start) = url_start(word.text.prefix()) {
                self.host(state, &word.skip(start), &Via::Itself);
            }
        }
    }

    /// `https_proxy=...`, `PGHOST=...` and ssh's `-o HostName=...`.
    fn proxies(&mut self, Running { found, state, line }: &Running) {
        for (name, variable) in state.variables.iter().filter(|(_, variable)| variable.exported) {
            let is_url = || url_start(variable.first().prefix()).is_some();
            if environment::names_host(name) || (environment::names_registry(name) && is_url()) {
                self.host(state, &Arg::new(variable.first(), line.span), &Via::Itself);
            }
        }
        for value in found.with_role(Role::Setting) {
            let key = value.arg.text.prefix().split(['=', ' ']).next().unwrap_or_default();
            if ["hostname", "proxyjump"].iter().any(|wanted| key.eq_ignore_ascii_case(wanted)) {
                self.host(state, &value.arg.skip(key.len() + 1), &Via::Itself);
            }
        }
    }

    /// The server in `gh -R HOST/OWNER/REPO`, and the registry in an image's name.
    fn servers(&mut self, Running { found, state, .. }: &Running) {
        let names_server = |word: &&Arg, slashes| {
            let name = word.text.prefix();
            let first = name.split('/').next().unwrap_or_default();
            name.matches('/').count() >= slashes && (first.contains(['.', ':']) || first == "localhost")
        };
        let command: Vec<_> = found.command.iter().map(String::as_str).collect();
        let (words, slashes): (Vec<_>, _) = match command.as_slice() {
            ["gh" | "glab", ..] => {
                let repository = found.value_of("--repo");
                (found.values.iter().map(|value| &value.arg).filter(|arg| Some(&arg.text) == repository).collect(), 2)
            }
            ["docker", "login"] => (found.operands.iter().collect(), 0),
            ["docker", "pull" | "push"] | ["docker", "manifest", _] => (found.operands.iter().collect(), 1),
            ["docker", "run" | "create"] => (found.operands.first().into_iter().collect(), 1),
            _ => return,
        };
        words
            .into_iter()
            .filter(|word| names_server(word, slashes))
            .for_each(|word| self.host(state, word, &Via::Itself));
    }

    /// The file of an embedded database, if a statement changes it.
    fn database(&mut self, Running { found, state, .. }: &Running) {
        if !matches!(found.program(), "sqlite3" | "duckdb") || found.has_any(&["-readonly"]) {
            return;
        }
        let Some(file) = found.operands.first().filter(|file| !file.text.is(":memory:")) else { return };
        let mut texts = self.inputs(found.with_role(Role::SqlFile), state);
        texts.extend(found.with_role(Role::Sql).map(|value| value.arg.text.fill(|_| "unknown")));
        if texts.iter().any(|text| self.spend(text.len()) && changes_database(text)) {
            self.touch(state, file, &Touch::file(Access::Write, Via::Itself));
        }
    }

    /// What lands in the working folder for want of a destination.
    fn landings(&mut self, Running { found, state, line }: &Running) {
        let file = Touch::file(Access::Write, Via::Itself);
        let last_name = |word: &Arg| Some(path::base_name(word.known()?.rsplit(':').next()?).to_owned());
        let (name, touch) = match (found.program(), found.subcommand(), found.operands.as_slice()) {
            ("unzip" | "7z", ..) if found.has_effect(Effect::SystemChange) => {
                let some = Search { narrowed: true, ..Search::default() };
                (Some(".".into()), Touch::tree(Access::Write, some, Via::Itself))
            }
            ("split" | "patch", _, []) | ("split", _, [_]) => (Some(".".into()), file),
            ("ln", _, [source]) if !found.has_any(&["-t"]) => (last_name(source), file),
            ("git", Some("clone"), [source]) => {
                (last_name(source).map(|name| name.trim_end_matches(".git").into()), file)
            }
            ("git", Some("submodule"), [_, folder]) if found.command.last().is_some_and(|last| last == "add") => {
                (folder.known().map(String::from), file)
            }
            ("git", Some("config"), _) => (found.value_of("--file").and_then(Text::known).map(String::from), file),
            _ => return,
        };
        name.into_iter().for_each(|name| self.touch(state, &Arg::new(name, line.span), &touch));
    }

    /// The files that a diff changes, for `patch`, `git apply` and `git am`.
    fn patches(&mut self, Running { found, state, line }: &Running) {
        let is_git = match (found.program(), found.subcommand()) {
            ("git", Some("apply" | "am")) if !found.has_any(&["--cached"]) => true,
            ("patch", _) if found.operands.is_empty() && !found.has_any(&["--output"]) => false,
            _ => return,
        };
        let strip = found.value_of("-p").and_then(|count| count.known()?.parse().ok()).or(is_git.then_some(1));
        let prefix = found.value_of("--directory").and_then(Text::known).filter(|_| is_git).unwrap_or(".");
        // Git's own diffs name files from the top, and others from the working folder.
        let bases: Vec<_> = [".".into()].into_iter().chain(is_git.then(|| self.top(state)).flatten()).collect();
        let texts = self.inputs(found.with_role(Role::Read), state);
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

    /// Each text that these input files, or else the standard input, may hold.
    fn inputs<'v>(&self, files: impl Iterator<Item = &'v Value>, state: &State) -> Vec<String> {
        let named = files.filter(|value| !value.arg.text.is("-"));
        let mut files: Vec<_> = named.filter_map(|value| self.source_of(state, &value.arg.text)).collect();
        match &self.frame.stdin {
            Input::Text(text) if files.is_empty() => return vec![text.to_string()],
            Input::File(file) if files.is_empty() => files.push(file.clone()),
            Input::Text(_) | Input::File(_) | Input::Inherited => {}
        }
        let written = files.iter().flat_map(|file| self.files.contents(file)).map(ToString::to_string);
        written.chain(files.iter().filter_map(|file| self.probe.read(file, limits::SCRIPT_BYTES).ok())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_a_whole_word_or_a_requirement() {
        for (word, expected) in [
            ("git+https://a.test/x", Some(0)),
            ("lib @ https://a.test/x", Some(6)),
            ("see https://a.test/x", None),
            ("URL=https://a.test/x", None),
            ("file:///etc", None),
        ] {
            assert_eq!(url_start(word), expected, "{word}");
        }
    }
}
