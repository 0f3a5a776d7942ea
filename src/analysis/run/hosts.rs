//! The hosts that a command reaches although its spec gives no word that role.

use super::Running;
use crate::analysis::Analyser;
use crate::format::Role;
use crate::model::{Effect, Text, Via};
use crate::programs::{Arg, environment};

/// Where the URL starts in a word that is one, or is a requirement like `name @ URL` or `name@URL`.
fn url_start(word: &str) -> Option<usize> {
    let (before, _) = word.split_once("://")?;
    let (name, scheme) = before.rsplit_once('@').unwrap_or(("", before));
    let scheme = scheme.trim_start();
    let is_scheme = !scheme.is_empty() && scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '+');
    (is_scheme && !scheme.ends_with("file") && !name.trim_end().contains(' ')).then_some(before.len() - scheme.len())
}

/// Whether it is `HOST/OWNER/REPO` or `USER@HOST:OWNER/REPO`.
fn names_forge(repository: &Text) -> bool {
    let name = repository.fill(|_| "x");
    name.split_once('/').is_some_and(|(first, rest)| first.contains(':') || (first.contains('.') && rest.contains('/')))
}

/// Whether an image's name starts with a registry. Podman's `localhost/app` and `oci-archive:/a.tar` are local.
fn names_registry(image: &Text) -> bool {
    image.prefix().split_once('/').is_some_and(|(first, _)| match first.split_once(':') {
        Some((_, port)) => port.parse::<u16>().is_ok(),
        None => first.contains('.'),
    })
}

impl Analyser<'_> {
    pub(super) fn unnamed_hosts(&mut self, running: &Running) {
        self.urls(running);
        self.proxies(running);
        self.servers(running);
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

    /// The server in a repository's name, and the registry in an image's.
    fn servers(&mut self, Running { found, state, line }: &Running) {
        let operands = || found.operands.iter().map(|operand| operand.text.clone());
        let values = |name| found.uses(name).filter_map(|flag| flag.value.clone());
        let hosts: Vec<_> = match found.names().as_slice() {
            ["gh" | "glab", "auth", ..] => values("--hostname").collect(),
            ["gh" | "glab", group, ..] => {
                let inherited = state.variable("GH_REPO").map(|variable| variable.first());
                let named = found.value_of("--repo").cloned().or(inherited);
                operands().take(usize::from(*group == "repo")).chain(named).filter(names_forge).collect()
            }
            ["docker", "login"] => operands().collect(),
            ["docker", "pull" | "push" | "search"] | ["docker", "manifest", _] => {
                operands().filter(names_registry).collect()
            }
            ["docker", "run" | "create"] => operands().take(1).filter(names_registry).collect(),
            ["docker", .., "build"] if found.has_any(&["--push"]) => values("--tag").filter(names_registry).collect(),
            _ => return,
        };
        hosts.into_iter().for_each(|host| self.host(state, &Arg::new(host, line.span), &Via::Itself));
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
