//! What the hook does about a project's trust: it keeps a copy of the trusted policy, and announces an edit once.

use super::Hook;
use crate::host::{Event, Host, Request};
use crate::model::path;
use crate::policy::{ProjectPolicy, Trust};
use crate::state::{PROJECT_POLICY, trust};
use crate::text::escape::visible;

/// The message for the person, if this call is the first since the project's policy was edited.
pub(super) fn announcement(hook: &Hook, request: &Request) -> Option<String> {
    let policy = &hook.guard.policy;
    let ProjectPolicy { folder, trust: Trust::Edited { digest, is_copied } } = policy.project.as_ref()? else {
        return None;
    };
    // Under a policy that does not load, each call's reason says so.
    if (request.host, request.event) != (Host::Claude, Event::ToolCall) || !policy.problems.is_empty() {
        return None;
    }
    // What a headless run is told, nobody may read.
    let name = if hook.session.is_unattended() { format!("{digest}-headless") } else { digest.clone() };
    let waits = if *is_copied { "whatever the edit loosens waits" } else { "its allows wait" };
    trust::is_news(&hook.machine, folder, &name).then(|| {
        format!(
            "callvet: {} has changed since it was trusted. Its restrictions apply now, and {waits} until you run \
             `callvet trust`. Review it with `callvet trust --dry-run`.",
            visible(&path::join(folder, PROJECT_POLICY))
        )
    })
}

pub(super) fn keep_copy(hook: &Hook) {
    if let Some(ProjectPolicy { folder, trust: Trust::Trusted { is_copied: false } }) = &hook.guard.policy.project {
        // The next call tries again.
        let _ = trust::keep_copy(&hook.machine, folder);
    }
}
