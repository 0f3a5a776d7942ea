//! A call to the actions that it would take.
//!
//! | Part | Job |
//! |---|---|
//! | `tools` | The entry: what each of the host's tools does with its input |
//! | `bash/` | Follows shell code, and hands each program that it starts to `command/` |
//! | `powershell/` | The same for PowerShell and cmd, where what is found can only restrict |
//! | `command/` | Any program, by its spec. It knows no shell, and starts code or another command through `Shell` |
//! | `handlers/` | The programs that a spec cannot describe in full, in one table |
//! | `fs/` | The disk, with what the call has done to it so far; paths and globs |
//! | `recorder` | The actions so far, the budget, and the `Frame` in which the next action is recorded |
//!
//! They share a `Context`. The shell's own state is private to `bash/`: the others see only a `Process`.

mod bash;
mod command;
mod context;
mod frame;
mod fs;
mod handlers;
pub mod limits;
mod powershell;
mod process;
mod recorder;
mod streams;
#[cfg(test)]
mod tests;
mod token_leaks;
mod tools;
mod usual_folders;

pub use fs::{
    BudgetedDisk, Counterpart, Entry, Memory, Placeholder, SearchRoot, Stake, Stakes, Tree, Walk, Workspace,
    is_disposable,
};

use crate::model::{Action, Call};
use crate::programs::Catalog;
use bash::new_shell;
use context::{Context, Scope, Shell};
use frame::{Frame, Package, ScriptArguments};
use process::{CommandLine, Process, Variable};
use recorder::Recorder;
use streams::{Input, Streams, output_unless_failed, uncertain_output};
use tools::analyse_tool;
use usual_folders::{GoEnv, failure_is_harmless, setting_text, stays_beneath};

/// A map that needs no random seed, which would cost a system call.
pub(crate) type Map<K, V> = rustc_hash::FxHashMap<K, V>;

/// Everything that `call` could do. The first action is the use of its tool.
pub fn analyse(call: &Call, workspace: &Workspace, catalog: &Catalog, disk: &BudgetedDisk) -> Vec<Action> {
    let with = |go_env| {
        let mut cx = Context::new(workspace, catalog, disk, new_shell());
        cx.streams.go_env = go_env;
        analyse_tool(&mut cx, call);
        (cx.streams.go_folders, cx.recorder.finish())
    };
    let (folders, usual) = with(GoEnv::Usual);
    let is_certain = match folders.as_slice() {
        [] => true,
        [folder] => {
            let empty = with(GoEnv::Empty).1;
            stays_beneath(folder, &usual, &empty, disk) && failure_is_harmless(&usual, &empty, disk)
        }
        // Of two, one alone could fail, and `$a$b/../../..` would then leave the folder.
        _ => false,
    };
    if is_certain { usual } else { with(GoEnv::Unknown).1 }
}
