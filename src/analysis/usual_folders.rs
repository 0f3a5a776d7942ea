//! `$(go env GOMODCACHE)` as the folder that it usually names. It is empty if go fails, so that must change nothing.

use rustc_hash::FxHashSet;

use super::{BudgetedDisk, Context, Process};
use crate::model::{Access, Action, ActionKind, FileKind, PathUse, Run, Text, path};
use crate::text::lists;

/// What one analysis of a call takes `go env` to print.
#[derive(Clone, Copy, Default)]
pub enum GoEnv {
    #[default]
    Usual,
    Empty,
    Unknown,
}

/// `None` unless the setting has a usual folder, which is there and which the call has not moved.
pub fn setting_text(cx: &mut Context, process: &Process, name: &str) -> Option<Text> {
    let folder = path::with_home(&cx.workspace.dirs.home, lists::USUAL_GO_FOLDERS.value_of(name)?);
    let is_moved = cx.recorder.frame.remote
        || process.variables.keys().any(|name| lists::GO_FOLDER_VARIABLES.has(name))
        || cx.disk.kind(&folder) != Some(FileKind::Folder);
    cx.streams.go_folders.extend((!is_moved).then(|| folder.clone()));
    match cx.streams.go_env {
        GoEnv::Usual if !is_moved => Some([&folder, "\n"].concat().into()),
        GoEnv::Empty if !is_moved => Some(Text::default()),
        _ => None,
    }
}

/// Whether each path that depends on the folder lies in it. Any other would be wrong if the folder were elsewhere.
pub fn stays_beneath(folder: &str, usual: &[Action], empty: &[Action], disk: &BudgetedDisk) -> bool {
    let Some(folder) = disk.resolve(folder) else { return false };
    let independent: FxHashSet<_> = empty.iter().map(|action| (action.span, &action.kind)).collect();
    usual.iter().all(|action| match &action.kind {
        ActionKind::Path(used) if !independent.contains(&(action.span, &action.kind)) => {
            used.resolved.as_deref().is_some_and(|file| path::beneath(file, &folder).is_some())
        }
        _ => true,
    })
}

/// Whether all that the call does only where the settings are empty is to look for files that are not there.
pub fn failure_is_harmless(usual: &[Action], empty: &[Action], disk: &BudgetedDisk) -> bool {
    let known: FxHashSet<_> = usual.iter().map(|action| &action.kind).collect();
    let programs: FxHashSet<_> = usual.iter().filter_map(|action| action.kind.as_run()).map(without_paths).collect();
    let effects = empty.iter().filter(|action| matches!(action.kind, ActionKind::Effect { .. }));
    let with_effects: FxHashSet<_> = effects.filter_map(|action| action.owner).collect();
    empty.iter().enumerate().all(|(index, action)| match &action.kind {
        kind if known.contains(kind) => true,
        ActionKind::Run(run) => programs.contains(&without_paths(run)) && !with_effects.contains(&index),
        ActionKind::Path(PathUse { access: Access::Read | Access::List, resolved: Some(file), .. }) => {
            // A process or device may yet appear.
            disk.kind(file).is_none() && !file.starts_with("/proc/") && !file.starts_with("/dev/")
        }
        _ => false,
    })
}

/// A command without the arguments that are absolute paths.
fn without_paths(run: &Run) -> Run {
    let arguments = run.words.iter().skip(1).filter(|word| !word.prefix().starts_with('/'));
    Run {
        words: run.words.first().into_iter().chain(arguments).cloned().collect(),
        operands: Vec::new(),
        cwd: None,
        variables: Vec::new(),
        ..run.clone()
    }
}
