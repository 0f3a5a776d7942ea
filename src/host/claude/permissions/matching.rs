//! Which native rules match a call. callvet's actions say what is in it, less what Claude Code does not see.

use super::{NativeRule, Permissions, Target};
use crate::model::{Access, Action, ActionKind, Call, PathUse, Run, Text, Verdict, Via, path, tool};
use crate::policy::Evaluation;
use crate::text::{glob, lists};

/// What may not be read may not be edited by a file tool either.
pub const NEED_READ: [&str; 4] = [tool::READ, tool::WRITE, tool::EDIT, tool::MULTI_EDIT];

/// A call as Claude Code sees it.
pub(super) struct View<'a> {
    pub call: &'a Call,
    pub evaluation: &'a Evaluation,
}

impl<'a> View<'a> {
    fn owner(&self, action: &Action) -> Option<(&'a Action, &'a Run)> {
        let owner = &self.evaluation.findings.get(action.owner?)?.action;
        Some((owner, owner.kind.as_run()?))
    }

    fn is_within(&self, action: &Action, wraps: impl Fn(&Run) -> bool) -> bool {
        let mut owners = std::iter::successors(self.owner(action), |(owner, _)| self.owner(owner));
        action.inside.is_none() && owners.all(|(_, run)| wraps(run))
    }

    fn is_seen(&self, action: &Action) -> bool {
        self.is_within(action, |run| {
            is_one_of(run, lists::CLAUDE_PLAIN_WRAPPERS)
                || is_one_of(run, lists::CLAUDE_OTHER_WRAPPERS)
                || (is_one_of(run, lists::CLAUDE_SHELLS) && run.flags.iter().any(|flag| flag.name == "-c"))
        })
    }

    fn runs(&self) -> impl Iterator<Item = (usize, &'a Action, &'a Run)> {
        self.evaluation.findings.iter().enumerate().filter_map(|(index, finding)| match &finding.action.kind {
            ActionKind::Run(run) => Some((index, &finding.action, &**run)),
            _ => None,
        })
    }

    /// The commands that each need leave to run, with their indexes.
    pub fn commands(&self) -> impl Iterator<Item = (usize, &'a Action, &'a Run)> {
        self.runs().filter(|(_, action, run)| {
            !is_one_of(run, lists::CLAUDE_PLAIN_WRAPPERS)
                && self.is_within(action, |run| is_one_of(run, lists::CLAUDE_PLAIN_WRAPPERS))
        })
    }

    /// The paths of a file tool, a redirect or a file command.
    pub fn paths(&self) -> impl Iterator<Item = &'a PathUse> {
        let is_checked = |action: &&Action| match self.owner(action) {
            Some((owner, run)) => {
                self.is_seen(owner) && (action.via == Via::Aside || is_one_of(run, lists::CLAUDE_FILE_COMMANDS))
            }
            None => true,
        };
        let actions = self.evaluation.findings.iter().map(|finding| &finding.action);
        let actions = actions.filter(|action| action.inside.is_none()).filter(is_checked);
        actions.filter_map(|action| if let ActionKind::Path(path) = &action.kind { Some(path) } else { None })
    }

    /// A command as it is written, without its redirects.
    pub fn text(&self, action: &Action) -> &'a str {
        let text = self.call.command().and_then(|text| text.get(action.span.start..action.span.end));
        let text = text.unwrap_or_default();
        let redirect = [" >", " 2>", " &>", " <"].iter().filter_map(|sign| text.find(sign)).min();
        let before = redirect.and_then(|at| text.get(..at)).filter(|before| shell_words::split(before).is_ok());
        before.unwrap_or(text).trim()
    }

    fn spellings(&self, action: &Action, run: &Run) -> [String; 4] {
        let bare = Text::join(&run.words, " ").to_string();
        let folder = run.words.first().and_then(|word| word.to_string().rfind('/')).map_or(0, |slash| slash + 1);
        let full = Text::join(run.assignments.iter().chain(&run.words), " ").to_string();
        [self.text(action).into(), full, bare.get(folder..).unwrap_or_default().into(), bare]
    }

    /// Whether a rule that is about the call as a whole matches.
    pub fn is_named_by(&self, rule: &NativeRule) -> bool {
        let call = self.call;
        let is_tool = |name: &str| glob::stars(name, &call.tool) || (name == tool::BASH && call.command().is_some());
        match &rule.target {
            Target::Tool(name) if name == tool::READ && rule.verdict == Verdict::Deny => {
                NEED_READ.into_iter().any(is_tool)
            }
            Target::Tool(name) => is_tool(name),
            Target::Field { tool, field, value } => {
                is_tool(tool) && call.input.get(field).is_some_and(|given| glob::stars(value, &Call::text_of(given)))
            }
            Target::Domain(pattern) => {
                let is_host =
                    |kind: &ActionKind| matches!(kind, ActionKind::Host(Some(host)) if glob::stars(pattern, host));
                call.tool == tool::WEB_FETCH
                    && self.evaluation.findings.iter().any(|finding| is_host(&finding.action.kind))
            }
            Target::Command(_) | Target::Path { .. } | Target::Unknown(_) => false,
        }
    }
}

pub(super) fn is_one_of(run: &Run, programs: lists::List) -> bool {
    run.words.first().and_then(Text::known).is_some_and(|word| programs.has(path::base_name(word)))
}

pub(super) fn changes(path: &PathUse) -> bool {
    !matches!(path.access, Access::Read | Access::List)
}

impl Permissions {
    /// The deny rule that matches the call, or else the ask rule.
    pub fn restriction(&self, call: &Call, evaluation: &Evaluation) -> Option<&NativeRule> {
        let view = View { call, evaluation };
        let seen = view.runs().filter(|(_, action, _)| view.is_seen(action));
        let texts: Vec<_> = seen.flat_map(|(_, action, run)| view.spellings(action, run)).collect();
        let by_path = |verdict, path: &PathUse| {
            let access = if changes(path) { Access::Write } else { Access::Read };
            let unread = (verdict == Verdict::Deny && NEED_READ.contains(&call.tool.as_str())).then_some(Access::Read);
            let written = path.spelling();
            let files = || path.resolved.iter().chain([&written]);
            [access].into_iter().chain(unread).find_map(|it| files().find_map(|file| self.path_rule(verdict, it, file)))
        };
        [Verdict::Deny, Verdict::Ask].into_iter().find_map(|verdict| {
            let by_text = || texts.iter().find_map(|text| self.command_rule(verdict, text));
            self.whole_rule(verdict, &view)
                .or_else(by_text)
                .or_else(|| view.paths().find_map(|path| by_path(verdict, path)))
        })
    }

    fn list(&self, verdict: Verdict) -> impl DoubleEndedIterator<Item = &NativeRule> {
        self.rules.iter().filter(move |rule| rule.verdict == verdict)
    }

    pub(super) fn whole_rule(&self, verdict: Verdict, view: &View<'_>) -> Option<&NativeRule> {
        self.list(verdict).find(|rule| view.is_named_by(rule))
    }

    pub(super) fn command_rule(&self, verdict: Verdict, text: &str) -> Option<&NativeRule> {
        self.list(verdict).find(|rule| matches!(&rule.target, Target::Command(pattern) if pattern.matches(text)))
    }

    /// Within one file, the last pattern that matches counts.
    pub(super) fn path_rule(&self, verdict: Verdict, wanted: Access, file: &str) -> Option<&NativeRule> {
        let mut excused = Vec::new();
        self.list(verdict).rev().find(|rule| {
            let Target::Path { access, pattern, consulted: true } = &rule.target else { return false };
            let matches = *access == wanted && pattern.matches(file, &self.dirs);
            excused.extend((matches && pattern.negated).then_some(&rule.file));
            matches && !excused.contains(&&rule.file)
        })
    }
}
