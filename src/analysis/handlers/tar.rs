//! `tar`, each of whose `-C` flags changes the folder for the names after it.

use crate::analysis::command::ParsedCommand;
use crate::analysis::fs::{enter_folder, record_file};
use crate::analysis::{Context, Process, limits};
use crate::format::Role;
use crate::model::Access;
use crate::programs::Value;

/// Calls `record` with each value, in each folder that it may be relative to. `outside` is where tar was started.
pub fn for_each_tar_value(
    cx: &mut Context,
    cmd: &ParsedCommand,
    outside: &Process,
    mut record: impl FnMut(&mut Context, &Process, &Value),
) {
    // Where each `-C` stands, and the process before, between and after them.
    let (mut starts, mut processes, mut process) = (Vec::new(), vec![outside.clone()], outside.clone());
    for Value { arg, .. } in cmd.parsed.with_role(Role::Cwd) {
        enter_folder(cx, &mut process, &arg.text, true, arg.span);
        starts.push(arg.span.start);
        processes.push(process.clone());
    }
    for value in &cmd.parsed.values {
        // Words that come from one expansion have no known order, so any of its `-C` flags may apply.
        let start = value.arg.span.start;
        let passed = starts.partition_point(|&at| at < start)..=starts.partition_point(|&at| at <= start);
        let processes = match value.role {
            Role::Archive => std::slice::from_ref(outside),
            role if !value.implied && (value.position.is_some() || role == Role::Read) => {
                processes.get(passed).unwrap_or_default()
            }
            _ => std::slice::from_ref(&cmd.process),
        };
        for (index, process) in processes.iter().enumerate() {
            if index > 0 && !cx.recorder.spend(limits::PATH_COST) {
                break;
            }
            // BSD tar copies the entries of `@archive`, which may be a list of other files.
            if value.role == Role::Read && value.arg.text.prefix().starts_with('@') {
                cx.recorder.block_allow(value.arg.span, "BSD tar takes `@name` for an archive whose entries it copies");
                record_file(cx, process, &value.arg.skip(1), Access::Read, &value.via);
            }
            record(cx, process, value);
        }
    }
}
