//! One entry of `permissions.allow`, `ask` or `deny`.

use super::{CommandPattern, PathPattern, Root};
use crate::model::{Access, Verdict, tool};
use crate::text::{lists, redact};

#[derive(Clone, Debug)]
pub struct NativeRule {
    /// The list that it stands in.
    pub verdict: Verdict,
    pub text: String,
    pub file: String,
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// Every use of the tools with this name, in which `*` is a wildcard.
    Tool(String),
    Command(CommandPattern),
    /// `access` is `Read` or `Write`. Claude Code accepts `Write(x)` and `Glob(x)`, but they are never `consulted`.
    Path {
        access: Access,
        pattern: PathPattern,
        consulted: bool,
    },
    /// WebFetch of this host, in lower case.
    Domain(String),
    /// A field of a tool's input, with `*` as a wildcard in its value.
    Field {
        tool: String,
        field: String,
        value: String,
    },
    /// It matches nothing that is known here, for this reason.
    Unknown(&'static str),
}

impl NativeRule {
    /// `base` is where a path with one leading slash starts.
    pub fn new(verdict: Verdict, text: &str, file: &str, base: &Root) -> Self {
        let target = match text.trim().split_once('(') {
            None => whole_tool(text.trim(), verdict),
            Some((tool, rest)) => match rest.strip_suffix(')') {
                None => Target::Unknown("its parenthesis never closes"),
                Some("" | "*") => whole_tool(tool, verdict),
                Some(content) => specified(tool, &unescape(content), verdict, base),
            },
        };
        Self { verdict, text: text.into(), file: file.into(), target }
    }

    /// Its text without secrets. Its own syntax is kept apart, lest `gh secret:*` be taken for a name and a value.
    pub fn shown(&self) -> String {
        let (tool, rest) =
            self.text.find('(').and_then(|at| self.text.split_at_checked(at + 1)).unwrap_or(("", &self.text));
        let end = [":*)", " *)", "*)", ")"].into_iter().find(|end| rest.ends_with(end)).unwrap_or_default();
        [tool, &redact::text(rest.strip_suffix(end).unwrap_or(rest)), end].concat()
    }
}

fn unescape(content: &str) -> String {
    content.replace(r"\(", "(").replace(r"\)", ")").replace(r"\\", r"\")
}

fn current_name(tool: &str) -> &str {
    if tool == tool::TASK { tool::AGENT } else { tool }
}

fn whole_tool(name: &str, verdict: Verdict) -> Target {
    let server = name.strip_prefix(tool::MCP_PREFIX).map(|rest| rest.split_once("__").map(|(server, _)| server));
    match server {
        Some(Some(server)) if !server.contains('*') => Target::Tool(name.into()),
        _ if name.contains('*') && verdict == Verdict::Allow => {
            Target::Unknown("Claude Code ignores a wildcard in an allowed tool's name, except after `mcp__SERVER__`")
        }
        Some(None) if !name.contains('*') => Target::Tool(format!("{name}__*")),
        _ => Target::Tool(current_name(name).into()),
    }
}

fn specified(tool: &str, content: &str, verdict: Verdict, base: &Root) -> Target {
    let path =
        |access, consulted| Target::Path { access, pattern: PathPattern::new(content, verdict, base), consulted };
    let field = |field: &str, value: &str| Target::Field {
        tool: current_name(tool).into(),
        field: field.into(),
        value: value.trim().into(),
    };
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    let named = content.split_once(':').filter(|(name, _)| verdict.stops() && is_name(name));
    match (current_name(tool), named) {
        (tool::BASH, Some((name, value))) if lists::CLAUDE_BASH_FIELDS.has(name) => field(name, value),
        (tool::BASH, _) => Target::Command(CommandPattern::new(content)),
        (tool::READ, _) => path(Access::Read, true),
        (tool::EDIT, _) => path(Access::Write, true),
        (tool::GLOB | tool::GREP, _) => path(Access::Read, false),
        (tool::WRITE | tool::MULTI_EDIT | tool::NOTEBOOK_EDIT, _) => path(Access::Write, false),
        (tool::WEB_FETCH, _) => match content.strip_prefix("domain:") {
            Some(host) => Target::Domain(host.trim().trim_end_matches('.').to_lowercase()),
            None => Target::Unknown("a WebFetch rule takes `domain:HOST`"),
        },
        (tool::POWERSHELL, _) => Target::Unknown("callvet does not read PowerShell"),
        (tool::SKILL, _) => {
            let name = content.strip_suffix(":*").or(content.strip_suffix(" *"));
            let wide = name.filter(|_| verdict.stops()).map(|name| format!("{name}*"));
            field("skill", wide.as_deref().or(name).unwrap_or(content).trim_start_matches('/'))
        }
        (tool::AGENT, Some((name, value))) if lists::CLAUDE_AGENT_FIELDS.has(name) => field(name, value),
        (tool::AGENT, _) => field("subagent_type", content),
        (_, Some((name, value))) => field(name, value),
        (_, None) => Target::Unknown("it is not known what this tool's argument means"),
    }
}
