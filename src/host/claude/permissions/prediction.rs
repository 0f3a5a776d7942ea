//! What Claude Code finally does with a call, given the hook's verdict, its own rules and the permission mode.

use std::fmt;

use serde::Serialize;

use super::matching::{View, changes, is_one_of};
use super::{NativeRule, Permissions};
use crate::host::claude::needs_a_person;
use crate::model::{Access, ActionKind, Call, PathUse, Run, Verdict, path, tool};
use crate::policy::Evaluation;
use crate::text::lists;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum HostOutcome {
    Run,
    Prompt,
    Refuse,
    Park,
    /// The classifier of auto mode, which plan mode may use too, decides.
    Classify,
}

#[derive(Clone, Debug)]
pub struct Prediction<'a> {
    pub outcome: HostOutcome,
    pub mode: &'a str,
    /// False where Claude Code may find the call harmless by lists of its own, and run it.
    pub certain: bool,
    /// The native rule that decides.
    pub rule: Option<&'a NativeRule>,
    /// The end of a sentence that says why, where no rule does.
    cause: &'static str,
}

/// How a call stands with Claude Code's allow rules and its own idea of what is harmless.
enum NativeAllow<'a> {
    Yes(Option<&'a NativeRule>),
    Maybe,
    No,
}

impl Permissions {
    /// It takes the hook to be in force, and a person to be there.
    pub fn predict<'a>(&'a self, call: &'a Call, evaluation: &Evaluation) -> Prediction<'a> {
        let view = View { call, evaluation };
        let mode = call.mode.as_deref().unwrap_or("default");
        let because = |outcome, cause| Prediction { outcome, mode, certain: true, rule: None, cause };
        let by = |outcome, rule| Prediction { rule, ..because(outcome, "") };
        let allowed = evaluation.verdict == Verdict::Allow && !needs_a_person(call);
        let prompt = |rule, cause| match mode {
            "dontAsk" => Prediction { rule, ..because(HostOutcome::Refuse, cause) },
            _ if allowed && self.approves_prompts => because(HostOutcome::Run, ", since callvet approves its prompt"),
            _ => Prediction { rule, ..because(HostOutcome::Prompt, cause) },
        };
        let undecided = |cause| match mode {
            "plan" if self.plans_without_classifier => prompt(None, cause),
            "auto" | "plan" => because(HostOutcome::Classify, cause),
            _ => prompt(None, cause),
        };
        let plans_a_change = mode == "plan" && view.paths().any(changes);
        let restriction = self.restriction(call, evaluation);
        match (evaluation.verdict, restriction) {
            (Verdict::Deny, _) => because(HostOutcome::Refuse, ""),
            (_, Some(rule)) if rule.verdict == Verdict::Deny => by(HostOutcome::Refuse, restriction),
            (Verdict::Defer, _) => because(HostOutcome::Park, ""),
            (Verdict::Ask, _) => because(HostOutcome::Prompt, ""),
            (_, Some(_)) => prompt(restriction, ""),
            _ if !allowed && matches!(call.tool.as_str(), tool::EXIT_PLAN_MODE | tool::ASK_USER_QUESTION) => {
                prompt(None, "")
            }
            _ if mode == "bypassPermissions" => because(HostOutcome::Run, ""),
            _ if view.paths().any(|path| self.is_protected(path)) => undecided(", since it protects that path"),
            _ if plans_a_change && call.command().is_none() => prompt(None, ""),
            _ if allowed && !plans_a_change => because(HostOutcome::Run, ""),
            _ => match self.native_allow(&view, matches!(mode, "acceptEdits" | "auto")) {
                NativeAllow::Yes(rule) => by(HostOutcome::Run, rule),
                NativeAllow::Maybe => Prediction { certain: false, ..undecided("") },
                NativeAllow::No => undecided(""),
            },
        }
    }

    fn is_protected(&self, path: &PathUse) -> bool {
        let file = &path.resolved.clone().unwrap_or_else(|| path.spelling());
        let file = path::beneath(file, &self.dirs.project).unwrap_or(file).replace(".claude/worktrees/", "");
        changes(path) && path::parts(&file).any(|name| lists::CLAUDE_PROTECTED.has(name))
    }

    fn native_allow(&self, view: &View<'_>, edits: bool) -> NativeAllow<'_> {
        if let Some(rule) = self.whole_rule(Verdict::Allow, view) {
            return NativeAllow::Yes(Some(rule));
        }
        let tool = view.call.tool.as_str();
        let (mut deciding, mut doubtful) = (None, false);
        match view.call.command() {
            Some(_) => {}
            None if lists::CLAUDE_FILE_TOOLS.has(tool) || lists::CLAUDE_FREE_TOOLS.has(tool) => {}
            None if tool.starts_with(tool::MCP_PREFIX) || tool == tool::WEB_SEARCH => return NativeAllow::No,
            None => return NativeAllow::Maybe,
        }
        let findings = &view.evaluation.findings;
        let mut named = Vec::new();
        for (index, action, run) in view.commands() {
            let owned = || findings.iter().filter(|it| it.action.owner == Some(index)).map(|it| &it.action.kind);
            let writes = owned().any(|kind| matches!(kind, ActionKind::Path(path) if changes(path)));
            let text = view.text(action);
            match self.command_rule(Verdict::Allow, text) {
                Some(rule) if !text.contains(['$', '`']) => {
                    deciding = deciding.or(Some(rule));
                    named.extend(owned().filter(|_| is_editing(run)));
                }
                _ if edits && is_editing(run) => {}
                None if writes && is_editing(run) => return NativeAllow::No,
                _ if is_one_of(run, lists::CLAUDE_READING_COMMANDS) && run.unexplained.is_none() && !run.open => {}
                _ => doubtful = true,
            }
        }
        for path in view.paths() {
            let Some(file) = path.resolved.as_deref() else { return NativeAllow::No };
            let inside = self.folders.iter().any(|folder| path::beneath(file, folder).is_some());
            let is_named = named.iter().any(|kind| matches!(kind, ActionKind::Path(own) if own == path));
            if !(inside && (edits || is_named || !changes(path))) {
                let access = if changes(path) { Access::Write } else { Access::Read };
                let Some(rule) = self.path_rule(Verdict::Allow, access, file) else { return NativeAllow::No };
                deciding = deciding.or(Some(rule));
            }
        }
        if doubtful { NativeAllow::Maybe } else { NativeAllow::Yes(deciding) }
    }
}

fn is_editing(run: &Run) -> bool {
    is_one_of(run, lists::CLAUDE_EDITING_COMMANDS)
}

impl fmt::Display for Prediction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = match self.outcome {
            HostOutcome::Run => "runs it without a prompt",
            HostOutcome::Prompt => "asks first",
            HostOutcome::Refuse => "refuses it",
            HostOutcome::Park => "parks a headless run, and elsewhere asks first",
            HostOutcome::Classify => "leaves it to its classifier",
        };
        write!(f, "In {} mode, Claude Code {outcome}{}", self.mode, self.cause)?;
        if let Some(rule) = self.rule {
            write!(f, ", by its {} rule {} in {}", rule.verdict, rule.shown(), rule.file)?;
        }
        f.write_str(if self.certain { "." } else { ", unless it knows the call to be harmless." })
    }
}
