//! A native rule as callvet's rules. An allow may come out narrower and a deny or ask wider, never the reverse.

use super::commands;
use super::table::{Table, wildcard_regex};
use crate::host::claude::permissions::{NEED_READ, NativeRule, PathPattern, Root, Target};
use crate::model::{Access, Verdict, path, tool};
use crate::text::glob;

/// A regex for a field that only has to be there. It ties a rule to the tools that have the field.
const PRESENT: &str = ".";
const BEYOND_HOOKS: &str = "it also guards against @-mentions and filters searches, which no hook can do";

pub struct Translation {
    pub tables: Vec<Table>,
    /// Why the tables do not replace the native rule.
    pub shortfall: Option<String>,
}

impl Translation {
    pub fn whole(tables: impl IntoIterator<Item = Table>) -> Self {
        Self { tables: tables.into_iter().collect(), shortfall: None }
    }

    pub fn none(reason: &str) -> Self {
        Self { tables: Vec::new(), shortfall: Some(reason.into()) }
    }

    pub fn short_if(self, holds: bool, reason: &str) -> Self {
        Self { shortfall: self.shortfall.or(holds.then(|| reason.into())), ..self }
    }
}

/// What a rule's meaning depends on besides its text.
pub struct ImportContext<'a> {
    pub rules: &'a [NativeRule],
    pub home: &'a str,
    pub sandboxed: bool,
}

impl ImportContext<'_> {
    pub fn translate(&self, rule: &NativeRule) -> Translation {
        if rule.shown() != rule.text {
            return Translation::none("it seems to hold a secret, which does not belong in a policy");
        }
        let verdict = rule.verdict;
        let translation = match &rule.target {
            Target::Unknown(reason) => Translation::none(reason),
            Target::Tool(name) => tool(verdict, name),
            Target::Command(pattern) => commands::translate(verdict, pattern),
            Target::Path { access, pattern, consulted } => self.path(rule, *access, pattern, *consulted),
            Target::Domain(host) => self.domain(verdict, host),
            Target::Field { tool, field, value } => {
                let table = Table::new(verdict, "tool", tool).with_input(field, &wildcard_regex(value.split('*')));
                let has_other_names = matches!(field.as_str(), "skill" | "subagent_type");
                Translation::whole([table])
                    .short_if(verdict.stops() && has_other_names, "a call can reach it by another name, or by default")
            }
        };
        match translation.tables.iter().find_map(|table| table.load().err()) {
            Some(problem) => Translation::none(&problem),
            None => translation,
        }
    }

    fn domain(&self, verdict: Verdict, host: &str) -> Translation {
        let table = Table::new(verdict, "host", host);
        if verdict.stops() {
            return Translation::whole([table]).short_if(self.sandboxed, "the sandbox enforces it too");
        }
        if host != "*" && host.trim_start_matches("*.").contains('*') {
            return Translation::none("callvet's `*` would span the dots of a host name");
        }
        Translation::whole([table.with_input("url", PRESENT)])
    }

    fn path(&self, rule: &NativeRule, access: Access, pattern: &PathPattern, consulted: bool) -> Translation {
        let table = |access: Access| Table::new(rule.verdict, access.name(), self.glob(pattern, rule.verdict));
        let has_exception = |other: &NativeRule| {
            (other.verdict, &other.file) == (rule.verdict, &rule.file)
                && matches!(&other.target, Target::Path { access: own, pattern, .. } if *own == access && pattern.negated)
        };
        match (rule.verdict, access) {
            _ if pattern.negated => Translation::none("it is an exception to other rules: write it as their `except`"),
            _ if pattern.parts.iter().any(|part| part == "..") => {
                Translation::none("Claude Code does not follow `..` in a pattern")
            }
            (Verdict::Allow, _) if !consulted => {
                Translation::none("it allows nothing: Claude Code consults only Read(...) and Edit(...) for paths")
            }
            (Verdict::Allow, _) if self.rules.iter().any(has_exception) => {
                Translation::none("a `!` rule in the same list may take some of it away")
            }
            // Without the condition, commands that touch these paths would be allowed too.
            (Verdict::Allow, _) => Translation::whole([table(access).with_input("file_path", PRESENT)]),
            (verdict, Access::Read) => {
                let edits = (verdict == Verdict::Deny).then(|| table(Access::Write).with_input("file_path", PRESENT));
                Translation::whole([table(access)].into_iter().chain(edits)).short_if(consulted, BEYOND_HOOKS)
            }
            _ => {
                Translation::whole([table(access)]).short_if(consulted && self.sandboxed, "the sandbox enforces it too")
            }
        }
    }

    fn glob(&self, pattern: &PathPattern, verdict: Verdict) -> String {
        let root = match &pattern.root {
            Root::Project => ".".into(),
            Root::Home => "~".into(),
            Root::Folder(folder) => match path::beneath(folder, self.home) {
                Some(rest) => path::join("~", &glob::escape(rest)),
                None => glob::escape(folder),
            },
        };
        let parts = [root.trim_end_matches('/')].into_iter().chain(pattern.parts.iter().map(String::as_str));
        let glob = parts.collect::<Vec<_>>().join("/").replace('{', r"\{").replace('}', r"\}");
        glob + match pattern.folder_only {
            _ if pattern.parts.is_empty() => "/**",
            // callvet's `a/**` is `a` too, which may be a file.
            true if verdict == Verdict::Allow => "/*/**",
            true => "/**",
            false => "{,/**}",
        }
    }
}

fn tool(verdict: Verdict, name: &str) -> Translation {
    match name {
        tool::BASH | tool::MONITOR | tool::POWERSHELL if verdict == Verdict::Allow => {
            Translation::none("a hook that allowed every command would switch off Claude Code's own checks on them")
        }
        "EndConversation" => Translation::none("this tool is never shown to a hook"),
        tool::READ if verdict == Verdict::Deny => {
            let entries = NEED_READ.map(Into::into).into();
            Translation::whole([Table { entries, ..Table::new(verdict, "tool", name) }]).short_if(true, BEYOND_HOOKS)
        }
        _ => Translation::whole([Table::new(verdict, "tool", name)]),
    }
}
