//! The names of tools, as Claude Code spells them. Other hosts' names are translated into these.

pub const BASH: &str = "Bash";
pub const MONITOR: &str = "Monitor";
pub const POWERSHELL: &str = "PowerShell";
pub const READ: &str = "Read";
pub const WRITE: &str = "Write";
pub const EDIT: &str = "Edit";
pub const MULTI_EDIT: &str = "MultiEdit";
pub const NOTEBOOK_EDIT: &str = "NotebookEdit";
/// Codex's editor, which has no counterpart in Claude Code.
pub const APPLY_PATCH: &str = "apply_patch";
pub const GLOB: &str = "Glob";
pub const GREP: &str = "Grep";
pub const LS: &str = "LS";
pub const WEB_FETCH: &str = "WebFetch";
pub const WEB_SEARCH: &str = "WebSearch";
pub const AGENT: &str = "Agent";
/// The older name of [`AGENT`].
pub const TASK: &str = "Task";
pub const WORKFLOW: &str = "Workflow";
pub const SKILL: &str = "Skill";
pub const ASK_USER_QUESTION: &str = "AskUserQuestion";
pub const EXIT_PLAN_MODE: &str = "ExitPlanMode";
/// An MCP server's tool is called `mcp__SERVER__TOOL`.
pub const MCP_PREFIX: &str = "mcp__";
