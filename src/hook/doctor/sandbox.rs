//! Whether the sandbox that `callvet sandbox` set up can start, holds, and still follows the policy.

use serde_json::Value;

use super::Report;
use super::probe::locate;
use crate::hook::sandbox::{self, SandboxChange};
use crate::host::claude::sandbox::{ALLOW_WRITE, DENY_READ, ENABLED, FAIL_IF_UNAVAILABLE};
use crate::host::claude::settings::Scope;
use crate::host::claude::sources::Source;
use crate::host::hooks_file::Settings;
use crate::model::{BaseDirs, Error, path};
use crate::policy::Boundary;
use crate::text::{glob, lists};

const RERUN: &str = "run `callvet sandbox`";

pub fn check(sources: &[Source], dirs: &BaseDirs, report: &mut Report) {
    if !sandbox::is_set_up(&dirs.project) {
        return;
    }
    let before = report.findings.len();
    missing_programs(report);
    let boundary = sandbox::boundary(&dirs.project).and_then(|it| drift(&it, &dirs.project, report).map(|()| it));
    if let Err(cause) = &boundary {
        report.find("sandbox-drift", None, format!("the sandbox cannot be compared with the policy: {cause}"), RERUN);
    }
    let boundary = boundary.unwrap_or_default();
    for source in sources.iter().filter(|source| !source.is_dropped()) {
        source.settings.iter().for_each(|settings| openings(source, settings, &boundary, dirs, report));
    }
    // A dropped file has its own finding, and takes the sandbox with it.
    let is_dropped = sources.iter().any(|source| source.scope == Scope::Local && source.is_dropped());
    if report.findings.len() == before && !is_dropped {
        report.pass("Claude Code's sandbox follows the policy".into());
    }
}

pub fn missing_programs(report: &mut Report) {
    let needed = lists::SANDBOX_LINUX_PROGRAMS.pairs().filter(|_| !cfg!(target_os = "macos"));
    for (program, package) in needed.filter(|(program, _)| locate(program).is_none()) {
        let message = format!("the sandbox needs {program}, and Claude Code will not start here without it");
        report.find("sandbox-missing-program", None, message, format!("install the package {package}"));
    }
}

fn drift(boundary: &Boundary, project: &str, report: &mut Report) -> Result<(), Error> {
    let change = SandboxChange::new(project, Some(boundary))?;
    let (file, now) = (change.settings.file.path.to_str(), Settings::parse(&change.settings.file.text)?);
    let off: Vec<_> =
        [ENABLED, FAIL_IF_UNAVAILABLE].into_iter().filter(|key| now.value(key) != Some(true.into())).collect();
    for key in &off {
        report.find("sandbox-undone", file, format!("`{key}` is no longer true"), RERUN);
    }
    if off.is_empty() && change.settings.new_text.is_some() {
        report.find("sandbox-drift", file, "the sandbox's settings no longer match the policy and the files", RERUN);
    } else if let Some(file) = change.changed_excludes().filter(|_| off.is_empty()) {
        let message = "callvet's lines in this file have changed, so git may commit the sandbox's settings";
        report.find("sandbox-drift", file.to_str(), message, RERUN);
    }
    Ok(())
}

/// Lists add up over all settings files. Of the switches that are set locally, only a managed file can have another.
fn openings(source: &Source, settings: &Settings, boundary: &Boundary, dirs: &BaseDirs, report: &mut Report) {
    let file = Some(source.file.as_str());
    for key in [ENABLED, FAIL_IF_UNAVAILABLE].into_iter().filter(|_| source.scope == Scope::Managed) {
        if settings.value(key) == Some(Value::Bool(false)) {
            report.find("sandbox-undone", file, format!("`{key}` is false"), "have an administrator remove that key");
        }
    }
    for key in lists::SANDBOX_OPENINGS.words().map(|key| format!("sandbox.{key}")) {
        if settings.value(&key) == Some(Value::Bool(true)) {
            report.find("sandbox-undone", file, format!("`{key}` gives commands a way out"), "remove that key");
        }
    }
    for command in settings.strings("sandbox.excludedCommands") {
        let message =
            format!("`excludedCommands` runs `{command}` outside the sandbox, unasked if the policy allows it");
        report.find("sandbox-undone", file, message, "remove it: the agent can still ask to run one call outside");
    }
    let base = if source.scope == Scope::User { path::parent(&source.file).unwrap_or("/") } else { &dirs.project };
    let absolute = |entry: &str| path::normalize(&path::join(base, &path::with_home(&dirs.home, entry)));
    for entry in settings.strings("sandbox.filesystem.allowRead") {
        let opened = absolute(&entry);
        let reopens = |hidden: &&String| path::beneath(&opened, hidden).is_some() || glob::stars(&opened, hidden);
        if let Some(hidden) = boundary.deny_read.iter().find(reopens) {
            let message = format!("`{entry}` in `allowRead` opens {hidden}, which `{DENY_READ}` hides");
            report.find("sandbox-undone", file, message, "remove it, or give the policy's rule an `except`");
        }
    }
    let widened = [ALLOW_WRITE, "permissions.additionalDirectories"].into_iter().flat_map(|key| settings.strings(key));
    for folder in widened.map(|entry| absolute(entry.trim_end_matches("/**"))) {
        if !boundary.allow_write.iter().chain([&dirs.project]).any(|open| path::beneath(&folder, open).is_some())
            && !report.findings.iter().any(|finding| finding.kind == "sandbox-drift")
        {
            let message = format!("commands can write in {folder}, where the policy's restrictions are not enforced");
            report.find("sandbox-undone", file, message, format!("allow that `write` in the policy, and {RERUN}"));
        }
    }
}
