//! Paths outside the project that reach a build tool by a way that its spec does not describe.
//!
//! Such tools have too many flags and variables to list, and some say where to write or what to empty.

use super::Running;
use crate::analysis::state::State;
use crate::analysis::{Analyser, Placeholder};
use crate::format::Role;
use crate::model::{Text, path};
use crate::programs::{Value, environment};
use crate::text::lists;

/// Whether a flag's name says that it starts a program, reaches a service or rewrites files, as `--post-command` does.
fn is_risky(flag: &str) -> bool {
    let words = lists::words(flag);
    let turns_off = words.first().is_some_and(|first| lists::NEGATING_WORDS.has(first));
    matches!(flag, "--fix" | "--write") || (!turns_off && lists::RISKY_FLAG_WORDS.has_word_of(flag))
}

impl Analyser<'_> {
    /// A variable, an undeclared flag's value or a word of plain text that names such a path, or a risky flag.
    pub(super) fn stray_word(&self, Running { found, state, .. }: &Running) -> Option<String> {
        let exported =
            state.variables.iter().filter(|(name, value)| value.exported && !environment::is_inert(name, None));
        let flagged = found.flags.iter().filter(|flag| !flag.declared);
        if let Some(flag) = flagged.clone().find(|flag| is_risky(&flag.name)) {
            return Some(flag.name.clone());
        }
        let flagged = flagged.filter_map(|flag| Some([&flag.name, "=", &flag.value.as_ref()?.to_string()].concat()));
        // Other values have a role that is judged, or are patterns like that of `go test -run /sub`.
        let is_loose = |value: &&Value| match value.role {
            Role::Text | Role::Task | Role::Argument if value.position.is_some() => true,
            Role::Text | Role::Project => value.arg.text.prefix().contains('='),
            _ => false,
        };
        let texts = found.values.iter().filter(is_loose).map(|value| value.arg.text.to_string());
        let mut words =
            exported.map(|(name, variable)| format!("{name}={}", variable.first())).chain(flagged).chain(texts);
        words.find(|word| self.leads_out(state, word))
    }

    fn leads_out(&self, state: &State, word: &str) -> bool {
        let lower = word.to_ascii_lowercase();
        let is_outside = |name: &str| {
            let name = path::with_home(&self.workspace.dirs.home, name);
            let place = self.locate(state, &Text::from(name));
            place.is_none_or(|place| {
                place != "/dev/null"
                    && !self.is_in(Placeholder::Project, &place)
                    && !self.is_in(Placeholder::Tmp, &place)
            })
        };
        // The route `/api` and the label `//app:test` start with no folder that is there.
        let is_rooted = |piece: &str| match path::parts(piece).next() {
            _ if word.contains("://") && piece.starts_with("//") && !piece.starts_with("///") => false,
            Some(top) => piece.starts_with('/') && self.disk.kind(&path::join("/", top)).is_some(),
            None => {
                piece == "/" && !word.contains(' ') && !lists::ROUTE_SETTINGS.words().any(|name| lower.contains(name))
            }
        };
        let is_path =
            |piece: &&str| is_rooted(piece) || piece.starts_with('~') || path::parts(piece).any(|part| part == "..");
        word.split([' ', '=', ',', ':']).filter(is_path).any(is_outside)
    }
}
