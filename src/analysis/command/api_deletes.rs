//! Requests that delete something in a service: by their method, their path or a GraphQL mutation.

use super::ParsedCommand;
use crate::analysis::Context;
use crate::analysis::fs::{input_texts, texts_of};
use crate::format::Role;
use crate::model::{Access, Effect, Text, Via};
use crate::programs::{self, Address, Arg};
use crate::text::lists;
use crate::text::url::UrlParts;

/// Whether a URL is a hosted service's, or a data store's on any machine. `$BASE/todos/4` is often a local server.
fn is_service(url: &Text) -> bool {
    let spelt = url.fill(|_| "x");
    let is_named = matches!(programs::address(url), Address::Hosts(hosts) if hosts.iter().any(Option::is_some));
    lists::DATA_STORE_URLS.has(&spelt) || ((is_named || spelt.starts_with("https://")) && !programs::is_loopback(url))
}

fn has_delete_method(ParsedCommand { parsed, line, .. }: &ParsedCommand) -> bool {
    let flagged = ["--request", "--method", "-Method"].into_iter().filter_map(|flag| parsed.value_of(flag)?.known());
    // HTTPie takes the method as its first operand.
    let mut methods = flagged.chain(parsed.operands.first().and_then(Arg::known));
    let overrides = |word: &str| lists::DELETE_OVERRIDES.has(&word.replace(' ', "").to_ascii_lowercase());
    methods.any(|method| method.eq_ignore_ascii_case("delete"))
        || line.args().iter().filter_map(Arg::known).any(overrides)
}

/// `/files/4/delete`, `/api/chat.delete` or `/v1/documents:batchDelete`.
fn has_delete_path(url: &Text) -> bool {
    let url = url.fill(|_| "x");
    let last = UrlParts::new(&url).path.trim_end_matches('/').rsplit('/').next();
    last.is_some_and(|name| lists::DELETING_WORDS.has_word_of(name))
}

/// Whether a GraphQL document calls a field like `deleteProject` or `volumeDelete`.
fn has_delete_mutation(body: &str) -> bool {
    let Some((_, fields)) = body.split_once("mutation").and_then(|(_, rest)| rest.split_once('{')) else {
        return false;
    };
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut names = fields.split_inclusive(['(', '{', '}']).filter_map(|piece| {
        let is_bare = piece.ends_with('}') && piece.trim_end_matches('}').trim().chars().all(is_in_name);
        let piece = piece.strip_suffix(['(', '{']).or(piece.strip_suffix('}').filter(|_| is_bare))?;
        piece.trim_end().rsplit(|letter| !is_in_name(letter)).next()
    });
    names.any(|name| lists::DELETING_WORDS.has_word_of(name))
}

/// What the request may carry: the command's words, its standard input and the files that it attaches.
fn bodies(cx: &Context, cmd: &ParsedCommand) -> Vec<String> {
    let files = cx.recorder.own_paths(Access::Read).filter_map(|read| read.resolved.as_deref());
    let attached = files.flat_map(|file| texts_of(cx, file));
    cmd.line.args().iter().map(|arg| arg.text.to_string()).chain(input_texts(cx)).chain(attached).collect()
}

pub fn record_api_delete(cx: &mut Context, cmd @ ParsedCommand { parsed, line, .. }: &ParsedCommand) {
    if parsed.traits.http_client != Some(true) {
        return;
    }
    let urls = parsed.with_roles(&[Role::Host, Role::Download]);
    let urls: Vec<_> = urls.map(|value| &value.arg.text).filter(|url| is_service(url)).collect();
    let sends = parsed.has_effect(Effect::RemoteChange);
    let by_url = !urls.is_empty() && (has_delete_method(cmd) || (sends && urls.iter().any(|url| has_delete_path(url))));
    let is_graphql = |body: &String| {
        body.contains("query") || parsed.operands.iter().any(|url| url.text.to_string().contains("graphql"))
    };
    let deletes = |body: &String| is_graphql(body) && has_delete_mutation(&body.replace("\\n", " "));
    let by_body = || bodies(cx, cmd).iter().any(deletes);
    if by_url || (sends && (!urls.is_empty() || parsed.traits.forge.is_some()) && by_body()) {
        cx.recorder.effect(Effect::ApiDelete, None, line.span, Via::Aside);
    }
}
