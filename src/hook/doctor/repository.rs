//! Whether a checkout's own settings put the hook in force with the policy that CI compares, whatever the machine.

use std::path::Path;

use clap::ValueEnum;

use super::registration::{self, Registered};
use super::{Report, policies};
use crate::analysis::BudgetedDisk;
use crate::hook::HookFlags;
use crate::hook::install::policy_argument;
use crate::host::Host;
use crate::host::claude::settings::Scope;
use crate::host::claude::sources::Source;
use crate::host::hooks_file::Settings;
use crate::model::path::join;
use crate::model::{Context, Error};
use crate::state::{EditableFile, RealDisk};
use crate::text::lists;

const PROGRAM: &str = "callvet";

/// `meant` has the flags that the registration is to have. Its `host` must be registered, and any other may be.
pub fn repository(project: &str, meant: &HookFlags) -> Result<Report, Error> {
    let mut report = Report::default();
    let required = meant.host.unwrap_or_default();
    let sources = sources(project);
    let is_ours = |source: &Source| {
        source.settings.iter().flat_map(Settings::hooks).any(|hook| Host::Claude.is_callvet(&hook.handler, PROGRAM))
    };
    if required == Host::Claude || sources.iter().any(is_ours) {
        let policy = meant.policy.as_deref().map(|file| policy_argument(file, Some(project))).transpose()?;
        claude(&sources, project, &HookFlags { policy, host: None, ..meant.clone() }, &mut report);
    }
    for &host in Host::value_variants().iter().filter(|host| **host != Host::Claude) {
        let policy = meant.policy.as_deref().map(|file| policy_argument(file, None)).transpose()?;
        let flags = HookFlags { host: Some(host), policy, agent: meant.agent.clone(), ..HookFlags::default() };
        other_host(host, project, &flags, host == required, &mut report)?;
    }
    Ok(report)
}

/// Local settings count unless git ignores them, since a commit can bring them too.
fn sources(project: &str) -> Vec<Source> {
    let disk = BudgetedDisk::new(&RealDisk);
    let is_personal = |name: &str| {
        let folder = disk.resolve(project)?;
        let (repository, file) = (disk.repository(&folder)?, join(&folder, name));
        let file = repository.relative(&file)?;
        // What a link or a submodule at `.claude` brings is tracked under another name.
        let is_plain_folder = !repository.tracked(file.rsplit_once('/')?.0)?.any(|it| it.ends_with(".claude"));
        Some(is_plain_folder && !repository.is_tracked(file)? && repository.is_ignored(file, false)?)
    };
    let files = [(Scope::Project, ".claude/settings.json"), (Scope::Local, ".claude/settings.local.json")];
    let shared = files.into_iter().filter(|(scope, name)| *scope == Scope::Project || is_personal(name) != Some(true));
    shared.filter_map(|(scope, name)| Source::read(scope, &join(project, name), &RealDisk)).collect()
}

fn claude(sources: &[Source], project: &str, meant: &HookFlags, report: &mut Report) {
    let hooks = registration::check(sources, PROGRAM, Scope::Project, report);
    for hook in hooks.iter().filter(|hook| hook.program.contains('/')) {
        let message = format!("the hook is {}, which need not be callvet on every machine", hook.program);
        report.find("foreign-binary", Some(&hook.file), message, registration::install(hook.scope));
    }
    hooks.iter().for_each(|hook| flags(hook, meant, project, report));
    for source in sources {
        let variables = source.get("env");
        let names = variables.as_object().into_iter().flat_map(|all| all.keys());
        for name in names.filter(|name| lists::HOOK_VARIABLES.has(name)) {
            let message = format!("`env` sets {name}, which can change what runs as the hook, or what it reads");
            report.find("hook-environment", Some(&source.file), message, "set it where the commands need it");
        }
    }
    policies::in_repository(&hooks, sources, project, meant, report);
}

/// Each flag loosens verdicts in a way that no comparison of policies shows, but `--headless` only lets a call wait.
fn flags(hook: &Registered, meant: &HookFlags, project: &str, report: &mut Report) {
    let spelt = |flags: &HookFlags| {
        let policy = flags.policy.as_ref().map(|file| hook.expand(file, "~", project));
        HookFlags { host: None, headless: false, policy, ..flags.clone() }.arguments()
    };
    if spelt(&hook.flags) != spelt(meant) {
        let shown = |flags: &HookFlags| match flags.arguments().as_slice() {
            [] => "no flags".into(),
            words => format!("`{}`", shell_words::join(words)),
        };
        let message = format!("the hook is given {}, where this check expects {}", shown(&hook.flags), shown(meant));
        let remedy = format!("{}, or if that is meant, give the same flags here", registration::install(hook.scope));
        report.find("unexpected-flags", Some(&hook.file), message, remedy);
    }
}

/// The entry must be the one that `install` would write.
fn other_host(
    host: Host,
    project: &str,
    flags: &HookFlags,
    is_required: bool,
    report: &mut Report,
) -> Result<(), Error> {
    let Some(path) = host.settings_file(Scope::Project, Path::new("/"), Path::new(project)) else { return Ok(()) };
    let file = EditableFile::read(path)?;
    let (name, remedy) = (file.path.to_str(), format!("run `callvet install --project --host {}`", host.name()));
    if !is_required && !file.text.contains(PROGRAM) {
        return Ok(());
    }
    let mut settings = match Settings::parse_as(&file.text, host.layout()) {
        Ok(settings) => settings,
        Err(cause) => {
            report.find("dropped-settings", name, cause.to_string(), "save it as plain JSON");
            return Ok(());
        }
    };
    let (before, hooks) = (report.findings.len(), settings.hooks());
    host.register(&mut settings, PROGRAM, &flags.arguments()).context(file.path.display())?;
    if settings.hooks() != hooks {
        report.find("changed-registration", name, "the hook is not registered as `install` would do it", remedy);
    }
    let of_any_file = host.obstacles(&Settings::parse("")?);
    for obstacle in host.obstacles(&settings).into_iter().filter(|obstacle| !of_any_file.contains(obstacle)) {
        report.find("hooks-disabled", name, obstacle, "remove that setting");
    }
    if report.findings.len() == before {
        report.pass(format!("The hook is registered in {}", file.path.display()));
    }
    Ok(())
}
