//! An oracle's settings and messages, and how it is skipped on a machine that cannot run it.

use std::env;
use std::io::{Write, stderr};

/// Shows a line although the test passes, which `eprintln!` would not.
pub fn say(line: &str) {
    stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
}

/// The number in an environment variable.
pub fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// Reports what the machine lacks for `part`, or fails if `CALLVET_SKIP_NOTHING` is set.
pub fn or_skip<T>(part: &str, needs: Result<T, String>) -> Option<T> {
    let skip = |lack: &String| {
        assert!(env::var_os("CALLVET_SKIP_NOTHING").is_none(), "{part} cannot run: {lack}");
        say(&format!("SKIPPED {part}: {lack}"));
    };
    needs.inspect_err(skip).ok()
}
