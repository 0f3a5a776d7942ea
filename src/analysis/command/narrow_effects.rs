//! Whether a command keeps within a narrow effect that its spec gives it. If that is not certain, it has the broad one.

use super::ParsedCommand;
use super::forges::{edits_own_pull_request, is_graphql_query};
use super::plain_requests::{is_local_get, is_plain_get};
use super::registries::{asks_own_registry, installs_only_locked};
use crate::analysis::Context;
use crate::analysis::handlers::{fetches_own_remote, pushes_topic_branch};
use crate::model::Effect;

/// The effect to record for one that the spec declares.
pub fn settle(cx: &Context, cmd: &ParsedCommand, declared: Effect) -> Effect {
    let is_git = cmd.parsed.program() == "git";
    let holds = match declared {
        Effect::RemoteChange if is_graphql_query(cmd) => return Effect::Query,
        Effect::HttpGet | Effect::LocalGet => is_plain_get(cx, cmd),
        Effect::RegistryQuery => asks_own_registry(cx, cmd),
        Effect::Fetch => !is_git || fetches_own_remote(cx, cmd),
        Effect::TopicPush => !is_git || pushes_topic_branch(cx, cmd),
        Effect::PullRequest => edits_own_pull_request(cx, cmd),
        Effect::LockedInstall => installs_only_locked(cx, cmd),
        _ => return declared,
    };
    match declared {
        _ if !holds || !cmd.has_plain_words() || cmd.parsed.unexplained.is_some() => declared.broad(),
        Effect::HttpGet | Effect::LocalGet if is_local_get(cmd) => Effect::LocalGet,
        Effect::LocalGet => Effect::HttpGet,
        _ => declared,
    }
}
