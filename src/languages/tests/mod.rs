//! Tables of scripts, each with the steps that it must give.

mod scripts;
mod sql;
mod text_tools;

use super::{Step, steps};
use crate::format::Role;

fn describe(step: &Step) -> String {
    match step {
        Step::Read(path) => format!("read {path}"),
        Step::Write(path) | Step::Overwrite(path) => format!("write {path}"),
        Step::Delete { path, recursive: false } => format!("delete {path}"),
        Step::Delete { path, recursive: true } => format!("wipe {path}"),
        Step::Move(path) => format!("move {path}"),
        Step::ChangeFolder(path) => format!("cd {path}"),
        Step::Shell(code) => format!("shell {code}"),
        Step::Argv(words) => format!("argv {}", words.join("|")),
        Step::Host(address) => format!("host {address}"),
        Step::Effect(effect) => effect.name().into(),
        Step::Unknown(_) => "unknown".into(),
    }
}

#[track_caller]
fn check(role: Role, cases: &[(&str, &str)]) {
    let wrong: Vec<String> = cases
        .iter()
        .filter_map(|(code, wanted)| {
            let found = steps(role, code).iter().map(describe).collect::<Vec<_>>().join(", ");
            (found != *wanted).then(|| format!("{code:?} gave {found:?}, not {wanted:?}"))
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn other_roles_have_no_steps() {
    check(Role::Text, &[("w out", "")]);
}

#[test]
fn patches() {
    check(
        Role::Patch,
        &[
            ("*** Begin Patch\n*** Add File: a.txt\n+hi\n*** End Patch\n", "write a.txt"),
            ("*** Begin Patch\r\n*** Delete File: a b\r\n*** End Patch\r\n", "delete a b"),
            ("\n *** Begin Patch \n  *** Delete File: ~/a \n *** End Patch", "delete ./~/a"),
            (
                "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-x\n+y\n*** End of File\n*** End Patch",
                "write a, move a, write b",
            ),
            ("<<'EOF'\n*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\nEOF\n", "write a"),
            ("*** Begin Patch\n*** Add File: a\n+*** Delete File: b\n*** End Patch", "write a"),
            ("*** Begin Patch\n*** Update File: a\n@@\n *** bold ***\n+x\n*** End Patch", "write a"),
            ("*** Begin Patch\n*** Delete File: a", "delete a, unknown"),
            ("*** Begin Patch\n*** Move to: b\n*** End Patch", "write b, unknown"),
            ("*** Begin Patch\n*** Add File: a\n*** Copy File: b\n*** End Patch", "write a, unknown"),
            ("--- a/x\n+++ b/x", "unknown"),
            ("", "unknown"),
        ],
    );
}

#[test]
fn endless_nesting_is_reported() {
    for role in [Role::Awk, Role::Python, Role::JavaScript, Role::Ruby, Role::Perl] {
        check(role, &[(&"(".repeat(50_000), "unknown")]);
    }
    check(Role::JavaScript, &[(&"`${".repeat(50_000), "unknown")]);
    check(Role::Ruby, &[(&"\"#{".repeat(50_000), "unknown"), (&"system ".repeat(50_000), "unknown")]);
    check(
        Role::Python,
        &[
            (&"a=".repeat(50_000), "unknown"),
            (&format!("a='x'\n{}", "a=a+a\n".repeat(200)), "unknown"),
            ("a='exec(a);exec(a)';exec(a)", "unknown"),
        ],
    );
}

#[test]
fn a_script_cut_short_anywhere_is_still_read() {
    let code = "s/[é]/\\é/w é\n\\é 'é\\x' \"#{é}$é{\\u{\" `${é}` %é <<É q é $é$ f'{é' /é[/ \\x.é";
    for role in super::all() {
        for (start, _) in code.char_indices() {
            for (length, _) in code[start..].char_indices() {
                let found = steps(role, &code[start..start + length]);
                assert!(!found.iter().any(|step| matches!(step, Step::Delete { .. })), "{role:?} {found:?}");
            }
        }
    }
}
