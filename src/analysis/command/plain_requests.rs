//! HTTP requests that only get a URL, and those among them that go to a development server on this machine.

use super::ParsedCommand;
use crate::analysis::fs::{PathAccess, record_path};
use crate::analysis::{Context, Input, Scope};
use crate::format::Role;
use crate::model::{Access, FileKind, Text, Via, path};
use crate::programs::{self, Address, Arg};
use crate::text::lists;
use crate::text::url::UrlParts;

fn urls<'a>(cmd: &'a ParsedCommand) -> impl Iterator<Item = &'a str> {
    cmd.parsed.with_role(Role::Host).filter_map(|url| url.arg.known())
}

fn is_plain_url(url: &str) -> bool {
    let UrlParts { scheme, authority, path, query, .. } = UrlParts::new(url);
    let is_http = match scheme {
        Some(scheme) => ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web)),
        // `gopher:/host` has a scheme too.
        None => port(authority).is_some() && !lists::OTHER_PROTOCOL_HOSTS.has(&authority.to_ascii_lowercase()),
    };
    // With `-o '#1'`, curl saves `{a,b}` under those names.
    is_http
        && !authority.contains('@')
        && !url.contains('{')
        && !path.contains('[')
        && !query.contains('[')
        && !lists::DELETE_OVERRIDES.has(&url.to_ascii_lowercase())
}

/// The port in `host:port`, or HTTP's own. `None` if it is no number.
fn port(authority: &str) -> Option<u16> {
    let after_address = authority.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    after_address.map_or(authority, |(_, rest)| rest).split_once(':').map_or(Some(80), |(_, port)| port.parse().ok())
}

fn is_plain_header(header: &Text) -> bool {
    header.prefix().split_once(':').is_some_and(|(name, _)| lists::PLAIN_HEADERS.has(&name.to_ascii_lowercase()))
}

/// Whether the request only gets, and carries no credential. The spec has ruled out a body.
pub fn is_plain_get(cx: &Context, cmd @ ParsedCommand { parsed, .. }: &ParsedCommand) -> bool {
    let only_gets = |method: &Text| method.is("GET") || method.is("HEAD");
    // A line break would start another header.
    let mut sent = parsed.values.iter().filter(|value| value.via != Via::Flag("-w".into()));
    urls(cmd).next().is_some()
        && urls(cmd).all(is_plain_url)
        && sent.all(|value| !value.arg.text.prefix().contains(['\r', '\n']))
        && parsed.uses("--request").all(|method| method.value.as_ref().is_some_and(only_gets))
        && parsed.uses("--header").all(|header| header.value.as_ref().is_some_and(is_plain_header))
        // HTTPie sends what it is piped.
        && matches!(cx.recorder.frame.stdin, Input::Inherited)
}

/// Whether each URL is on this machine, and neither its port nor its words suggest secrets or a change.
pub fn is_local_get(cmd: &ParsedCommand) -> bool {
    let is_here = |host: &Option<String>| host.as_ref().is_some_and(|host| lists::LOCAL_SERVER_HOSTS.has(host));
    let is_development = |url: &str| {
        let UrlParts { authority, path, query, .. } = UrlParts::new(url);
        let fields = url::form_urlencoded::parse(query.as_bytes());
        let resource = fields.fold(path.replace("%20", " "), |start, (name, value)| format!("{start}&{name}={value}"));
        port(authority).is_some_and(|port| {
            (port >= 1024 || matches!(port, 80 | 443)) && !lists::SERVICE_PORTS.has(&port.to_string())
        }) && !lists::GUARDED_URL_PARTS.has(&resource.replace("/.well-known/", "/").to_ascii_lowercase())
            && !lists::GUARDED_URL_WORDS.has_word_of(&resource)
            && !lists::DELETING_WORDS.has_word_of(&resource)
    };
    let mut addresses = cmd.parsed.with_role(Role::Host).map(|url| programs::address(&url.arg.text));
    addresses.all(|address| matches!(address, Address::Hosts(hosts) if hosts.iter().all(is_here)))
        && urls(cmd).all(is_development)
}

/// A development server often serves the project's own files, so rules for those apply to their URLs.
pub fn record_served_files(cx: &mut Context, cmd: &ParsedCommand) {
    let names = urls(cmd).map(UrlParts::new).flat_map(|UrlParts { path, query, .. }| {
        let values = url::form_urlencoded::parse(query.as_bytes()).map(|(_, value)| value.into_owned());
        values.chain([path.replace("%20", " ")])
    });
    for name in names {
        let file = path::join(&cx.workspace.dirs.project, name.trim_start_matches('/'));
        if cx.disk.target_kind(&file) == Some(FileKind::File) {
            let (file, read) = (Arg::new(file, cmd.line.span), PathAccess::file(Access::Read, Via::Itself));
            cx.with_guess("what the server may send", |cx| record_path(cx, &cmd.process, &file, &read));
        }
    }
}
