//! Whether the settings make Claude Code start the hook for every call, and heed it.

use serde_json::Value;

use super::{Report, packages};
use crate::hook::HookFlags;
use crate::host::Host;
use crate::host::claude::settings::{self, Scope};
use crate::host::claude::sources::Source;
use crate::host::claude::{EVENTS, event_name};
use crate::host::hooks_file::Hook;

/// A command line by which some settings start the hook.
#[derive(PartialEq)]
pub struct Registered {
    pub scope: Scope,
    pub file: String,
    pub program: String,
    pub flags: HookFlags,
    /// It has no `args`, so a shell expands `~` and variables in it.
    pub by_shell: bool,
}

pub fn install(scope: Scope) -> String {
    let flag = match scope {
        Scope::User => "",
        Scope::Project => " --project",
        Scope::Local => " --local",
        Scope::Managed => " --managed",
    };
    format!("run `callvet install{flag}`")
}

/// `scope` is where to install the hook if it is nowhere.
pub fn check(sources: &[Source], binary: &str, scope: Scope, report: &mut Report) -> Vec<Registered> {
    let mut hooks = Vec::new();
    for source in sources {
        dropped(source, report);
        let all = source.settings.iter().flat_map(|settings| settings.hooks());
        let is_ours = |hook: &Hook| {
            settings::is_hook(&hook.handler, binary) && EVENTS.map(event_name).contains(&hook.event.as_str())
        };
        hooks.extend(all.filter(is_ours).map(|hook| (source, hook)));
    }
    let before = report.findings.len();
    let is_managed = |source: &Source| source.scope == Scope::Managed;
    switches(sources, hooks.iter().any(|(source, _)| is_managed(source)), report);
    let Some(&(first, _)) = hooks.first() else {
        let by_plugin = scope == Scope::User && packages::plugin(sources, report);
        // It may well be in the file that cannot be read.
        if !by_plugin && sources.iter().all(|source| source.settings.is_some()) {
            let whose = if scope == Scope::Project { "the repository's" } else { "Claude Code's" };
            report.find("not-registered", None, format!("{whose} settings do not register the hook"), install(scope));
        }
        return Vec::new();
    };

    for event in EVENTS.map(event_name) {
        let entries = || hooks.iter().filter(|(_, hook)| hook.event == event);
        if entries().next().is_none() {
            let message = format!("the hook is not registered for {event}");
            report.find("missing-event", Some(&first.file), message, install(first.scope));
        // Of two entries with one command line only one runs, so a repository may have no weak one at all.
        } else if scope == Scope::Project || entries().all(|(_, hook)| !weaknesses(hook).is_empty()) {
            for (source, hook) in entries() {
                for (kind, what) in weaknesses(hook) {
                    report.find(kind, Some(&source.file), format!("the {event} hook {what}"), install(source.scope));
                }
            }
        }
    }
    let mut commands = Vec::new();
    for (source, hook) in &hooks {
        commands.extend(command(source, hook, report).filter(|command| !commands.contains(command)));
    }
    if report.findings.len() == before {
        for (source, _) in hooks.iter().filter(|(source, _)| !source.is_dropped()) {
            report.pass(format!("The hook is registered in {}", source.file));
        }
    }
    commands
}

fn dropped(source: &Source, report: &mut Report) {
    let (kind, result) = match source.is_dropped() {
        true => ("dropped-settings", "Claude Code drops this whole file, with its hooks and rules"),
        false => ("bad-value", "Claude Code rejects a value"),
    };
    let remedy = if source.settings.is_some() { "correct that value, or remove it" } else { "save it as plain JSON" };
    for error in &source.errors {
        report.find(kind, Some(&source.file), format!("{result}: {error}"), remedy);
    }
}

/// A managed hook survives every switch but a managed `disableAllHooks`.
fn switches(sources: &[Source], has_managed_hook: bool, report: &mut Report) {
    for source in sources {
        let (file, is_managed) = (Some(source.file.as_str()), source.scope == Scope::Managed);
        if source.get("disableAllHooks") == true && (is_managed || !has_managed_hook) {
            report.find("hooks-disabled", file, "`disableAllHooks` switches the hook off", "remove that key");
        }
        if source.get("allowManagedHooksOnly") == true && is_managed && !has_managed_hook {
            let remedy = format!("have an administrator {}", install(Scope::Managed));
            report.find("hooks-disabled", file, "`allowManagedHooksOnly` switches the hook off", remedy);
        }
    }
}

/// The ways in which a call can get past an entry.
fn weaknesses(hook: &Hook) -> Vec<(&'static str, &'static str)> {
    let is = |key, value: Value| hook.handler.get(key) == Some(&value);
    let all = [
        (!is("type", "command".into()), "not-a-command", "is not of the type `command`"),
        (!hook.matches_all, "narrow-matcher", "has a matcher other than `*`, so some tools may go unjudged"),
        (hook.handler.get("if").is_some(), "conditional", "has an `if`, so some calls go unjudged"),
        (is("async", true.into()) || is("asyncRewake", true.into()), "async", "is async, so no call waits for it"),
        (!is("onFailure", "block".into()), "fails-open", "lacks \"onFailure\": \"block\", so a call runs if it fails"),
    ];
    all.into_iter().filter_map(|(holds, kind, what)| holds.then_some((kind, what))).collect()
}

fn command(source: &Source, hook: &Hook, report: &mut Report) -> Option<Registered> {
    let words = settings::words(&hook.handler)?;
    let (program, arguments) = words.split_first()?;
    let flags = HookFlags::recognize(arguments.iter().map(Into::into));
    let Some(flags) = flags.filter(|flags| flags.host.is_none_or(|host| host == Host::Claude)) else {
        let message = format!("`{}` is not a command line of the hook for Claude Code", shell_words::join(&words));
        report.find("bad-arguments", Some(&source.file), message, install(source.scope));
        return None;
    };
    let by_shell = hook.handler.get("args").is_none();
    let command =
        Registered { scope: source.scope, file: source.file.clone(), program: program.clone(), flags, by_shell };
    let paths = [Some(program).filter(|program| program.contains('/')), command.flags.policy.as_ref()];
    if let Some(relative) = paths.into_iter().flatten().find(|path| !command.expand(path, "/", "/").starts_with('/')) {
        let message = format!("the hook starts in whichever folder the agent is in, where `{relative}` may not be");
        report.find("relative-path", Some(&source.file), message, "start it with `/` or `${CLAUDE_PROJECT_DIR}/`");
        return None;
    }
    Some(command)
}

impl Registered {
    /// One of its words, as the hook gets it.
    pub fn expand(&self, word: &str, home: &str, project: &str) -> String {
        let by_shell = [("~/", home), ("$HOME/", home), ("${HOME}/", home), ("$CLAUDE_PROJECT_DIR/", project)];
        let mut starts = by_shell.into_iter().filter(|_| self.by_shell);
        let expanded = starts.find_map(|(start, folder)| Some(format!("{folder}/{}", word.strip_prefix(start)?)));
        expanded.unwrap_or_else(|| word.replace(settings::PROJECT_PLACEHOLDER, project))
    }
}
