//! Package managers: queries that go only to their registries, and installs that take only what a lock file names.

use super::ParsedCommand;
use crate::analysis::fs::working_folder;
use crate::analysis::{Context, limits};
use crate::model::path;
use crate::programs::{Arg, environment};
use crate::text::{glob, lists};

/// True of `react@^19` and `@types/node`. npm clones `user/repo` and may run its scripts, and brew runs `x.rb`.
fn is_package_name(word: &str) -> bool {
    let unscoped = word.strip_prefix('@').and_then(|rest| rest.split_once('/'));
    let name = unscoped.filter(|(scope, _)| !scope.contains(['@', ':'])).map_or(word, |(_, name)| name);
    !name.contains(['/', '\\', ':']) && !lists::PACKAGE_FILES.has(&name.to_ascii_lowercase())
}

/// Whether the call leaves the manager's settings alone. A variable or an `.npmrc` can name another registry.
fn keeps_settings(cx: &Context, cmd: &ParsedCommand) -> bool {
    let mut exported = cmd.process.variables.iter().filter(|(_, variable)| variable.exported);
    exported.all(|(name, variable)| environment::is_inert(name, variable.first().known()))
        && !cx.pending.made().any(|file| lists::PACKAGE_SETTINGS.has(&path::base_name(file).to_ascii_lowercase()))
}

pub fn asks_own_registry(cx: &Context, cmd: &ParsedCommand) -> bool {
    cmd.parsed.operands.iter().filter_map(Arg::known).all(is_package_name) && keeps_settings(cx, cmd)
}

/// The folder of the lock file that covers `here`: its own, or that of a workspace which lists it as a member.
fn lock_folder<'f>(cx: &Context, here: &'f str, names: &str) -> Option<&'f str> {
    let folders = path::ancestors(here).take_while(|folder| cx.workspace.in_project(cx.disk, folder).is_some());
    let mut files =
        folders.flat_map(|folder| names.split_whitespace().map(move |name| (folder, path::join(folder, name))));
    let (folder, file) = files.find(|(_, file)| cx.disk.kind(file).is_some())?;
    let member = path::beneath(here, folder)?;
    let is_listed = |lock: String| {
        [format!("\"{member}\""), format!(" {member}:"), format!(":{member}\"")]
            .iter()
            .any(|entry| lock.contains(entry))
    };
    let covers = member.is_empty() || cx.disk.read(&file, limits::LOCK_FILE_BYTES).is_ok_and(is_listed);
    (covers && !cx.pending.may_exist(&file) && !cx.pending.is_replaced(&file)).then_some(folder)
}

/// Whether each file of these names beneath `folder` is as the last commit has it. `None` if git cannot tell.
fn are_committed(cx: &Context, folder: &str, names: &str) -> Option<bool> {
    let is_manifest = |file: &str| path::beneath(file, folder).is_some() && glob::listed(names, path::base_name(file));
    let repository = cx.disk.repository(folder)?;
    let is_wanted = |name: &str| is_manifest(&repository.absolute(name));
    let is_staged = |name: &str| is_wanted(name) && repository.is_staged(name) != Some(false);
    Some(
        !cx.pending.after_git
            && !cx.pending.made().any(is_manifest)
            && !cx.pending.has_replaced_beneath(folder)
            && repository.changed(is_wanted)?.is_empty()
            && !repository.tracked("")?.any(|name| is_staged(&name))
            && !repository.untracked()?.iter().any(|name| is_wanted(name)),
    )
}

/// A plain `pnpm install` also adds whatever has been written into package.json since the lock file was made.
pub fn installs_only_locked(cx: &Context, cmd @ ParsedCommand { parsed, process, .. }: &ParsedCommand) -> bool {
    if !keeps_settings(cx, cmd) {
        return false;
    }
    let Some(names) = &parsed.traits.lock_files else { return true };
    let Some(here) = working_folder(cx, process) else { return false };
    let manifests = parsed.traits.locks_from.as_deref().filter(|manifests| !manifests.is_empty());
    lock_folder(cx, &here, names)
        .is_some_and(|folder| manifests.is_none_or(|manifests| are_committed(cx, folder, manifests) == Some(true)))
}
