//! What `gh` and `glab` send: GraphQL that only reads, and edits to the project's own pull requests and issues.

use super::ParsedCommand;
use super::hosts::{forge_words, is_usual_forge, names_forge};
use crate::analysis::fs::{Placeholder, contents_key, is_under};
use crate::analysis::handlers::own_remote_urls;
use crate::analysis::{Context, Input, Process, limits};
use crate::format::{Forge, Role};
use crate::model::{Text, Unreadable};
use crate::programs::{self, Address, Arg, Invocation};
use crate::text::url::UrlParts;
use crate::text::{lists, settings, tokens};

/// The name and value in each use of a flag like `--field`.
fn pairs<'a>(parsed: &'a Invocation, flag: &str) -> Vec<(&'a str, &'a str)> {
    let given = parsed.uses(flag).filter_map(|flag| flag.value.as_ref()?.known());
    given.map(|text| text.split_once('=').unwrap_or((text, ""))).collect()
}

/// The fields of an API request.
fn fields(parsed: &Invocation) -> impl Iterator<Item = (&str, &str)> {
    pairs(parsed, "--raw-field").into_iter().chain(pairs(parsed, "--field"))
}

/// The files whose contents it sends. `-` is the standard input.
fn sent_files(parsed: &Invocation) -> impl Iterator<Item = &str> {
    let attached = pairs(parsed, "--field").into_iter().filter_map(|(_, value)| value.strip_prefix('@'));
    parsed.with_role(Role::Read).filter_map(|file| file.arg.known()).chain(attached)
}

fn has_only_api_headers(parsed: &Invocation) -> bool {
    let mut headers = parsed.uses("--header").map(|flag| flag.value.as_ref()?.known()?.split_once(':'));
    headers.all(|header| header.is_some_and(|(name, _)| lists::FORGE_HEADERS.has(&name.to_ascii_lowercase())))
}

/// Whether it is `gh api graphql` with a document that is written out and holds no mutation.
pub fn is_graphql_query(cmd @ ParsedCommand { parsed, .. }: &ParsedCommand) -> bool {
    let is_document = |(name, _): &(&str, &str)| name.starts_with("query");
    let only_reads = |document: &str| {
        let mut names = document.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        !names.any(|name| lists::GUARDED_GRAPHQL_NAMES.has(name))
    };
    parsed.traits.forge.is_some()
        && parsed.traits.http_client == Some(true)
        && matches!(parsed.operands.as_slice(), [endpoint] if endpoint.text.is("graphql"))
        && parsed.unexplained.is_none()
        && cmd.has_plain_words()
        && sent_files(parsed).next().is_none()
        && parsed.uses("--method").all(|method| method.value.as_ref().is_some_and(|method| method.is("POST")))
        && has_only_api_headers(parsed)
        && fields(parsed).filter(is_document).all(|(_, document)| only_reads(document))
        && !pairs(parsed, "--field")
            .into_iter()
            .filter(is_document)
            .any(|(_, text)| lists::FORGE_PLACEHOLDERS.has(text))
}

/// The server and the path in a remote's URL or in `[HOST/]OWNER/REPO`. The server is `None` for the usual one.
fn split_repository(forge: Forge, word: &str) -> Option<(Option<String>, String)> {
    let (server, path) = match (UrlParts::new(word), word.split_once(':')) {
        _ if !word.contains(':') && !names_forge(&word.into(), forge == Forge::GitLab) => (None, word),
        (UrlParts { scheme: None, .. }, Some((server, path))) => (Some(server), path),
        (UrlParts { authority, path, .. }, _) => (Some(authority), path),
    };
    let server = match server.map(Text::from).filter(|server| !is_usual_forge(Some(forge), server)) {
        Some(server) if let Address::Hosts(mut hosts) = programs::address(&server) => Some(hosts.pop()??),
        Some(_) => return None,
        None => None,
    };
    let path = path.trim_matches('/').to_ascii_lowercase();
    Some((server, path.strip_suffix(".git").unwrap_or(&path).into()))
}

/// The repository of a pull request's or an issue's URL. Any other word is one itself.
fn repository_in(word: &str) -> &str {
    let Some((start, number)) = word.rsplit_once('/').filter(|_| word.contains("://")) else { return word };
    let mut kinds = ["/-/merge_requests", "/-/issues", "/pull", "/issues"].into_iter();
    kinds.find_map(|kind| start.strip_suffix(kind)).filter(|_| number.parse::<u64>().is_ok()).unwrap_or(word)
}

/// The repository that an API request names, if it only opens, edits or comments. Empty for the current one.
fn edited_by_request(forge: Forge, parsed: &Invocation) -> Option<String> {
    let mut parts = parsed.operands.first().and_then(Arg::known)?.trim_start_matches('/').split('/');
    let repository = match (forge, parts.next()?) {
        (Forge::GitHub, "repos") => [parts.next()?, parts.next()?].join("/"),
        (Forge::GitLab, "projects") => parts.next()?.replace("%2F", "/"),
        _ => return None,
    };
    let is_id = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let method = parsed.value_of("--method").map_or(Some("POST"), Text::known)?.to_ascii_uppercase();
    let request = parts.fold(method, |request, part| request + "/" + if is_id(part) { "ID" } else { part });
    // A review's other events approve or block.
    let has_plain_fields =
        fields(parsed).all(|field| lists::PULL_REQUEST_FIELDS.has(field.0) || field == ("event", "COMMENT"));
    (lists::PULL_REQUEST_ENDPOINTS.has(&request) && has_only_api_headers(parsed) && has_plain_fields)
        .then(|| if lists::CURRENT_REPOSITORY.has(&repository) { String::new() } else { repository })
}

/// Whether a line tells the forge or a bot to act, as `/merge` and `@dependabot merge` do.
fn gives_order(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let words: Vec<_> = line.split_whitespace().collect();
    let command = words.first().and_then(|first| first.strip_prefix('/'));
    let is_order = |word: &str| lists::BOT_ORDERS.has(word.trim_end_matches(['.', ',', '!']));
    command.is_some_and(|name| !name.is_empty() && !name.contains(['/', '.']))
        || words.first().and_then(|first| first.strip_prefix('.')).is_some_and(is_order)
        || words.array_windows().any(|[bot, order]| lists::BOT_NAMES.has(bot) && is_order(order))
}

/// Each text that a file which is posted may hold. `None` if one is not known, or the file is data or a secret.
fn posted_texts(cx: &Context, process: &Process, name: &str) -> Option<Vec<String>> {
    let file = match &cx.recorder.frame.stdin {
        _ if name != "-" => contents_key(cx, process, &name.into())?,
        Input::File(file) => file.clone(),
        Input::Text(text) => return Some(vec![text.known()?.into()]),
        Input::Inherited => return Some(Vec::new()),
    };
    let written = cx.pending.contents(&file);
    if (written.is_empty() && cx.pending.may_exist(&file)) || cx.pending.origin(&file).is_some() {
        return None;
    }
    let is_draft = || lists::DRAFT_FILES.has(&file.to_ascii_lowercase()) || is_under(cx, Placeholder::Tmp, &file);
    let stored = match cx.disk.read(&file, limits::SCRIPT_BYTES) {
        Err(Unreadable::Missing) => String::new(),
        found => found.ok().filter(|text| is_draft() && !settings::holds_secret(text))?,
    };
    written.iter().map(|text| text.known().map(String::from)).chain([Some(stored)]).collect()
}

/// Whether what it posts holds no secret, no order, and no label on which a bot merges.
fn posts_only_text(cx: &Context, ParsedCommand { parsed, process, .. }: &ParsedCommand) -> bool {
    let files = sent_files(parsed).map(|name| posted_texts(cx, process, name));
    let Some(files) = files.collect::<Option<Vec<_>>>() else { return false };
    let given = parsed.values.iter().filter_map(|value| value.arg.known()).chain(fields(parsed).map(|(_, text)| text));
    let mut posted = given.chain(files.iter().flatten().map(String::as_str));
    let flagged =
        parsed.uses("--label").chain(parsed.uses("--add-label")).filter_map(|own| own.value.as_ref()?.known());
    let labels = flagged.chain(fields(parsed).filter(|(name, _)| name.contains("labels")).map(|(_, text)| text));
    let is_merging = |label: &str| label.starts_with('@') || lists::MERGING_LABELS.has(&label.trim().to_lowercase());
    let removed = parsed.uses("--remove-label").chain(parsed.uses("--unlabel"));
    let mut removed = removed.filter_map(|own| own.value.as_ref()?.known()).flat_map(|labels| labels.split(','));
    !labels.flat_map(|labels| labels.split(',')).any(is_merging)
        && !removed.any(|label| lists::HOLDING_LABELS.has(&label.trim().to_lowercase()))
        && posted.all(|text| tokens::find(text).is_empty() && !text.lines().any(gives_order))
}

/// Given no repository, the client takes one of the remotes of the repository that it runs in.
pub fn edits_own_pull_request(cx: &Context, cmd @ ParsedCommand { parsed, .. }: &ParsedCommand) -> bool {
    let Some(forge) = parsed.traits.forge else { return true };
    let Some(urls) = own_remote_urls(cx, cmd) else { return false };
    let mut named = forge_words(cmd);
    if parsed.traits.http_client == Some(true) {
        let Some(repository) = edited_by_request(forge, parsed) else { return false };
        named.extend((!repository.is_empty()).then(|| repository.into()));
    }
    let own: Vec<_> =
        urls.iter().filter(|url| url.contains(':')).filter_map(|url| split_repository(forge, url)).collect();
    let is_own = |word: &str| split_repository(forge, repository_in(word)).is_some_and(|named| own.contains(&named));
    // `owner/repo#12` is another repository's.
    let is_reference = |word: &str| !word.contains("://") && word.trim_start_matches('#').contains(['#', '!']);
    named.iter().all(|word| word.known().is_some_and(is_own))
        && !parsed.operands.iter().filter_map(Arg::known).any(is_reference)
        && posts_only_text(cx, cmd)
}
