//! The keys that each kind of table takes.

pub const DOCUMENT: &[&str] = &[
    "extends",
    "unmatched",
    "on_ask",
    "roots",
    "disable",
    "log",
    "notify",
    "brief",
    "deny",
    "defer",
    "ask",
    "allow",
    "agent",
    "test",
    "flags",
    "program",
];

/// A rule has exactly one of these.
pub const MATCHERS: &[&str] = &["command", "regex", "read", "write", "delete", "host", "tool", "effect"];

pub const RULE: &[&str] = &[
    "id",
    "command",
    "regex",
    "read",
    "write",
    "delete",
    "host",
    "tool",
    "effect",
    "except",
    "exact",
    "within",
    "if_secret",
    "env",
    "cwd",
    "recursive",
    "branch",
    "input",
    "agent",
    "mode",
    "overrides",
    "reason",
    "examples",
    "not_examples",
];

pub const AGENT: &[&str] = &["extends", "unmatched", "tools"];

pub const TEST: &[&str] = &["command", "tool", "input", "cwd", "branch", "agent", "mode", "expect", "rule"];

pub const PROGRAM: &[&str] = &[
    "name",
    "flags",
    "shared_flags",
    "any_flags",
    "flags_first",
    "style",
    "operands",
    "default",
    "effect",
    "stdin",
    "recursive",
    "skips_hidden",
    "follows_links",
    "ignore_files",
    "pattern",
    "rewrites",
    "also_runs",
    "remote",
    "remote_paths",
    "package_script",
    "launcher_files",
    "when",
];

pub const WHEN: &[&str] = &[
    "flags",
    "without",
    "operand",
    "some_operand",
    "every_operand",
    "min_operands",
    "operands",
    "default",
    "effect",
    "stdin",
    "recursive",
    "skips_hidden",
    "follows_links",
    "ignore_files",
    "pattern",
    "rewrites",
    "also_runs",
];
