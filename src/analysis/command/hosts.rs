//! The hosts that a command reaches although its spec gives no word that role.

use super::ParsedCommand;
use crate::analysis::fs::record_file;
use crate::analysis::{Context, Process};
use crate::format::{Forge, HostsIn, Role};
use crate::model::{Access, Effect, Text, Via};
use crate::programs::{self, Address, Arg};
use crate::text::url::UrlParts;
use crate::text::{glob, lists};

/// Where the URL starts in a word that is one, or is a requirement like `name @ URL` or `name@URL`.
fn url_start(word: &str) -> Option<usize> {
    let is_url = |url: &str| UrlParts::new(url).scheme.is_some_and(|scheme| !scheme.ends_with("file"));
    let required = word.match_indices('@').take(2).filter_map(|(at, _)| word.split_at_checked(at));
    let required = required.filter(|(name, _)| !name.trim_end().contains([' ', ':']));
    let mut urls = [word].into_iter().chain(required.map(|(_, url)| url.trim_start_matches(['@', ' '])));
    urls.find(|url| is_url(url)).map(|url| word.len() - url.len())
}

/// Whether it is `HOST/OWNER/REPO` or `USER@HOST:OWNER/REPO`. GitLab's groups nest, so there a host needs a dot.
pub fn names_forge(repository: &Text, groups_nest: bool) -> bool {
    repository.fill(|_| "x").split_once('/').is_some_and(|(first, rest)| {
        first.contains(':') || (rest.contains('/') && (first.contains('.') || !groups_nest))
    })
}

/// Whether an address is the public service that `gh` or `glab` talks to when given none.
pub fn is_usual_forge(forge: Option<Forge>, server: &Text) -> bool {
    let usual = if forge == Some(Forge::GitHub) { "github.com www.github.com gist.github.com" } else { "gitlab.com" };
    let is_usual = |host: &Option<String>| host.as_ref().is_some_and(|host| glob::listed(usual, host));
    matches!(programs::address(server), Address::Hosts(hosts) if hosts.iter().all(is_usual))
}

/// The repositories and servers that `gh` or `glab` is given.
pub fn forge_words(ParsedCommand { parsed, process, .. }: &ParsedCommand) -> Vec<Text> {
    let Some(group) = parsed.traits.forge.and(parsed.subcommand()) else { return Vec::new() };
    let operands = parsed.operands.iter().enumerate().filter(|(index, operand)| {
        (*index == 0 && group == "repo")
            || (!matches!(group, "search" | "api") && url_start(operand.text.prefix()).is_some())
    });
    let inherited = process.variable("GH_REPO").map(|variable| variable.first());
    let named = parsed.value_of("--repo").cloned().or(inherited);
    operands.map(|(_, operand)| operand.text.clone()).chain(named).collect()
}

fn forge_servers(cmd: &ParsedCommand) -> Vec<Text> {
    let ParsedCommand { parsed, .. } = cmd;
    let logins = parsed.uses("--hostname").filter(|_| parsed.traits.forge.and(parsed.subcommand()) == Some("auth"));
    let repositories =
        forge_words(cmd).into_iter().filter(|word| names_forge(word, parsed.traits.forge == Some(Forge::GitLab)));
    repositories.chain(logins.filter_map(|flag| flag.value.clone())).collect()
}

/// The host that a Go module's path starts with, as in `example.com/lib@v1`.
fn module_host(module: &Text) -> Option<Text> {
    let (first, _) = module.prefix().split_once(['/', '@'])?;
    (first.contains('.') && !first.starts_with('.')).then(|| first.into())
}

/// The fields of `a:[::1]:b`. One with an unknown part is unknown as a whole.
fn colon_fields(text: &Text) -> Vec<Text> {
    let mut in_brackets = false;
    let ends_field = |letter: char| {
        in_brackets = letter == '[' || (in_brackets && letter != ']');
        letter == ':' && !in_brackets
    };
    let written = text.fill(|_| "\0");
    written.split(ends_field).map(|field| if field.contains('\0') { Text::any() } else { field.into() }).collect()
}

/// The host in ssh's `[bind:]port:host:port`. A forward to a socket file has none.
fn forwarded_host(forward: &Text) -> Option<Text> {
    match colon_fields(forward).as_slice() {
        [.., _, host, port] if !port.prefix().starts_with('/') => Some(host.clone()),
        fields => fields.iter().any(Text::is_open).then(Text::any),
    }
}

/// The hosts in socat's `TCP:host:port,options` or `PROXY:proxy:host:port`.
fn socket_hosts(address: &Text) -> Vec<Text> {
    let mut fields = colon_fields(address).into_iter();
    let kind = fields.next().map(|kind| kind.to_string().to_ascii_lowercase()).unwrap_or_default();
    let count = lists::SOCKET_HOST_COUNTS.value_of(kind.replace(['4', '5', '6'], "").as_str());
    fields.take(count.and_then(|count| count.parse().ok()).unwrap_or(0)).collect()
}

/// Whether an image's name starts with a registry. Podman's `localhost/app` and `oci-archive:/a.tar` are local.
fn names_registry(image: &Text) -> bool {
    image.prefix().split_once('/').is_some_and(|(first, _)| match first.split_once(':') {
        Some((_, port)) => port.parse::<u16>().is_ok(),
        None => first.contains('.'),
    })
}

pub fn record_implicit_hosts(cx: &mut Context, cmd: &ParsedCommand) {
    record_urls(cx, cmd);
    record_proxies(cx, cmd);
    record_servers(cx, cmd, named_servers(cmd));
    record_servers(cx, cmd, connection_servers(cmd));
}

fn record_servers(cx: &mut Context, cmd: &ParsedCommand, servers: impl IntoIterator<Item = Text>) {
    for server in servers {
        record_host(cx, &cmd.process, &Arg::new(server, cmd.line.span), &Via::Itself);
    }
}

/// A query is harmless only where it goes to the server that the user set up. Any other needs a rule of its own.
pub fn record_other_servers(cx: &mut Context, cmd: &ParsedCommand) {
    let ParsedCommand { parsed, line, .. } = cmd;
    if !parsed.has_effect(Effect::Query) {
        return;
    }
    let forges = forge_servers(cmd).into_iter().filter(|server| !is_usual_forge(parsed.traits.forge, server));
    // `docker compose -f oci://...` fetches its file.
    let files = parsed.with_role(Role::Read).map(|value| value.arg.text.clone());
    let files = files.filter(|file| programs::is_remote(file) || file.prefix().starts_with("github.com/"));
    record_servers(cx, cmd, forges.chain(files));
    if forge_words(cmd).iter().any(|word| word.is_open() && !names_forge(word, false)) {
        cx.recorder.effect(Effect::Network, None, line.span, Via::Itself);
    }
}

/// The servers that a database client is given, and those in `DATABASE_URL` and the like.
fn connection_servers(ParsedCommand { parsed, process, .. }: &ParsedCommand) -> Vec<Text> {
    let variables =
        process.variables.iter().filter(|(name, variable)| variable.exported && lists::CONNECTION_VARIABLES.has(name));
    let variables = variables.map(|(_, variable)| variable.first()).filter(|value| !value.starts_open());
    let connections = parsed.with_role(Role::Connection).map(|value| value.arg.text.clone()).chain(variables);
    let lists = parsed.with_role(Role::Servers).flat_map(|value| match value.arg.known() {
        Some(list) => programs::server_list(list).map(Text::from).collect(),
        None => vec![value.arg.text.clone()],
    });
    // MongoDB's `--host set/a:1,b:2` starts with the name of a replica set.
    let hosts = parsed.with_role(Role::Host).filter(|value| matches!(&value.via, Via::Flag(_)));
    let sets = hosts.filter(|_| parsed.traits.hosts_in == Some(HostsIn::ReplicaSets));
    let members = sets.filter_map(|value| Some(value.arg.known()?.split_once('/')?.1.into()));
    connections.flat_map(|connection| programs::connection_servers(&connection)).chain(lists).chain(members).collect()
}

/// `pip install URL`. Other flags' values are often text to send, so only a fetching command's count.
fn record_urls(cx: &mut Context, ParsedCommand { parsed, process, .. }: &ParsedCommand) {
    let names_host = parsed.values.iter().any(|value| matches!(value.role, Role::Host | Role::Download));
    let fetches = !names_host
        && (parsed.has_effect(Effect::Install)
            || parsed.has_effect(Effect::Network)
            || parsed.subcommand() == Some("push"));
    let flagged = parsed.values.iter().filter(|value| {
        value.position.is_none() && (value.role == Role::Read || (fetches && value.role == Role::Text))
    });
    let package = parsed.rest.iter().filter(|rest| rest.role != Role::Command).flat_map(|rest| rest.words.first());
    let operands = parsed.operands.iter().filter(|_| !names_host && !parsed.has_effect(Effect::GitLocal));
    let operands = operands.filter(|operand| parsed.with_role(Role::Connection).all(|value| value.arg != **operand));
    for word in flagged.map(|value| &value.arg).chain(package).chain(operands) {
        if let Some(start) = url_start(word.text.prefix()) {
            record_host(cx, process, &word.skip(start), &Via::Itself);
        }
    }
}

/// `https_proxy=...`, `PGHOST=...` and ssh's `-o HostName=...`.
fn record_proxies(cx: &mut Context, ParsedCommand { parsed, process, line }: &ParsedCommand) {
    for (name, variable) in process.variables.iter().filter(|(_, variable)| variable.exported) {
        let is_url = || url_start(variable.first().prefix()).is_some();
        let upper = name.to_ascii_uppercase();
        if lists::HOST_VARIABLES.has(&upper) || (lists::REGISTRY_VARIABLES.has(&upper) && is_url()) {
            record_host(cx, process, &Arg::new(variable.first(), line.span), &Via::Itself);
        }
    }
    for value in parsed.with_role(Role::Setting) {
        let key = value.arg.text.prefix().split(['=', ' ']).next().unwrap_or_default();
        if ["hostname", "proxyjump"].iter().any(|wanted| key.eq_ignore_ascii_case(wanted)) {
            record_host(cx, process, &value.arg.skip(key.len() + 1), &Via::Itself);
        }
    }
}

/// The server in a repository's or a module's name, and the registry in an image's.
fn named_servers(cmd @ ParsedCommand { parsed, .. }: &ParsedCommand) -> Vec<Text> {
    // Where flags end at the first operand, the words after it are that image's or module's own.
    let count = if parsed.spec.as_ref().is_some_and(|spec| spec.flags_first) { 1 } else { usize::MAX };
    let operands = parsed.operands.iter().take(count).map(|operand| operand.text.clone());
    match parsed.traits.hosts_in {
        Some(HostsIn::Operands) => operands.collect(),
        Some(HostsIn::Images) => operands.filter(names_registry).collect(),
        Some(HostsIn::Tags) => {
            parsed.uses("--tag").filter_map(|flag| flag.value.clone()).filter(names_registry).collect()
        }
        Some(HostsIn::GoModules) => operands.filter_map(|module| module_host(&module)).collect(),
        Some(HostsIn::Forwards) => {
            let forwards = parsed.uses("-L").chain(parsed.uses("-R")).filter_map(|flag| flag.value.as_ref());
            forwards.filter_map(forwarded_host).collect()
        }
        Some(HostsIn::Sockets) => operands.flat_map(|address| socket_hosts(&address)).collect(),
        Some(HostsIn::ReplicaSets) | None => forge_servers(cmd),
    }
}

pub fn record_host(cx: &mut Context, process: &Process, arg: &Arg, via: &Via) {
    match programs::address(&arg.text) {
        Address::Hosts(hosts) => cx.recorder.hosts(hosts, arg.span, via),
        Address::File(file) => {
            cx.recorder.block_allow(arg.span, "a `file:` URL may be read or written");
            record_file(cx, process, &Arg::new(file, arg.span), Access::Read, via);
        }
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
