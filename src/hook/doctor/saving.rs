//! What undo has to work with: the store, and the events after a call.

use indicatif::HumanBytes;

use super::Report;
use super::registration::{Registered, install};
use crate::host::claude::sources::Source;
use crate::host::claude::{end, settings};
use crate::state::Machine;
use crate::state::saved::{self, Store, prune};
use crate::text::count;

pub fn store(machine: &Machine, report: &mut Report) {
    let folder = saved::folder(machine);
    match prune::size(&Store::new(machine)) {
        Ok((_, 0)) => report.pass("No file has been saved for undo yet".into()),
        Ok((bytes, calls)) => report.pass(format!(
            "{} is saved for undo in {}, from {}; it keeps {} days or {} GiB",
            HumanBytes(bytes),
            folder.display(),
            count(calls, "call"),
            prune::KEPT_DAYS,
            prune::KEPT_BYTES >> 30,
        )),
        Err(cause) => {
            let message = format!("the files that were saved for undo cannot be read: {cause}");
            report.find("unreadable-store", folder.to_str(), message, "make it yours to read and write, or remove it");
        }
    }
}

/// Their absence is no fault, since undo works without them.
pub fn events(sources: &[Source], hooks: &[Registered], binary: &str, report: &mut Report) {
    let all: Vec<_> =
        sources.iter().flat_map(|source| &source.settings).flat_map(|settings| settings.hooks()).collect();
    let is_there =
        |event: &&str| all.iter().any(|hook| hook.event == *event && settings::is_hook(&hook.handler, binary));
    if let Some(hook) = hooks.first().filter(|_| !end::EVENTS.iter().all(is_there)) {
        report.notes.push(format!(
            "Undo works, but the hook is not told when a call ends. If you {}, it tells a script's changes from your \
             own, and shows how to undo a loss as it happens",
            install(hook.scope)
        ));
    }
}
