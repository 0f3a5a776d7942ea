//! `callvet install` and `callvet uninstall`: the hook's entries in a host's settings.

use std::path::Path;
use std::{env, fs, io};

use anstyle::AnsiColor;
use clap::Args;
use serde_json::json;
use similar::TextDiff;

use super::outcome::{Context, Error, Outcome, Status};
use super::print::{self, FAINT, STRONG, WARNING, paint};
use crate::hook::HookFlags;
use crate::host::Host;
use crate::host::claude::settings::{PROJECT_PLACEHOLDER, Scope};
use crate::host::hooks_file::{Settings, SettingsError};
use crate::model::path::{base_name, beneath, join, normalize};
use crate::state::environment::{binary, current_folder, machine};
use crate::state::{EditableFile, find_project, load_file};
use crate::text::escape::visible;

#[derive(Args)]
pub struct Install {
    #[command(flatten)]
    target: Target,
    #[command(flatten, next_help_heading = "Handed on to the hook")]
    hook: HookFlags,
}

#[derive(Args)]
pub struct Uninstall {
    /// The coding agent whose settings hold the hook
    #[arg(long, value_name = "NAME", default_value = "claude")]
    host: Host,
    #[command(flatten)]
    target: Target,
}

#[derive(Args)]
pub struct Target {
    /// Your own settings, for every project (the default)
    #[arg(long, group = "scope")]
    user: bool,
    /// This project's shared settings, such as .claude/settings.json
    #[arg(long, group = "scope")]
    project: bool,
    /// Your own settings for this project, .claude/settings.local.json
    #[arg(long, group = "scope")]
    local: bool,
    /// This machine's managed settings, which no user or project can switch off
    #[arg(long, group = "scope")]
    managed: bool,
    /// Show the change and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

/// A settings file with the text that it is to have.
struct Edit {
    file: EditableFile,
    /// `None` if its hooks are as they should be.
    new_text: Option<String>,
    /// The hook's command line, when installing.
    command: Option<Vec<String>>,
    notes: Vec<String>,
}

pub fn install(Install { target, mut hook }: Install) -> Outcome {
    let (scope, project) = (target.scope(), find_project(&current_folder()?));
    hook.host = hook.host.filter(|host| *host != Host::Claude);
    let host = hook.host.unwrap_or_default();
    if host != Host::Claude && (hook.headless || hook.approve_prompts) {
        return Err(Error::new("--headless and --approve-prompts are for Claude Code only"));
    }
    let binary = binary()?;
    // Each member of a team keeps the binary in a place of their own.
    let program = if scope == Scope::Project { base_name(&binary) } else { &binary };
    let portable = (scope == Scope::Project && host == Host::Claude).then_some(&*project);
    let problem = hook.policy.as_deref().and_then(|file| load_file(file).2.into_iter().next());
    hook.policy = hook.policy.map(|file| policy_argument(&file, portable)).transpose()?;
    let arguments = hook.arguments();

    let (mut edit, settings) = target.edit(host, &project, |settings| host.register(settings, program, &arguments))?;
    edit.command = Some([vec![program.to_owned()], arguments].concat());
    edit.notes.extend(problem.map(|problem| format!("every call asks until the policy loads: {problem}")));
    edit.notes.extend(reach_note(scope, &binary));
    if scope == Scope::Project && hook.policy.is_some_and(|file| file.starts_with('/')) {
        edit.notes.push("the policy is named by its path on this machine, which others may not have".into());
    }
    edit.notes.extend(host.obstacles(&settings).into_iter().map(Into::into));
    target.apply(&edit)
}

pub fn uninstall(Uninstall { host, target }: &Uninstall) -> Outcome {
    let binary = binary()?;
    let (edit, _) = target.edit(*host, &find_project(&current_folder()?), |settings| {
        settings.unregister(|handler| host.is_callvet(handler, &binary));
        Ok(())
    })?;
    target.apply(&edit)
}

impl Target {
    fn scope(&self) -> Scope {
        let flags = [(self.project, Scope::Project), (self.local, Scope::Local), (self.managed, Scope::Managed)];
        flags.into_iter().find_map(|(given, scope)| given.then_some(scope)).unwrap_or(Scope::User)
    }

    fn edit(
        &self,
        host: Host,
        project: &str,
        change: impl FnOnce(&mut Settings) -> Result<(), SettingsError>,
    ) -> Result<(Edit, Settings), Error> {
        let path = host.settings_file(self.scope(), Path::new(&machine()?.home), Path::new(project));
        let no_scope = || Error::with_help("--local and --managed are for Claude Code only", "use --user or --project");
        let file = EditableFile::read(path.ok_or_else(no_scope)?)?;
        let uneditable = |error| {
            let message = format!("cannot edit {}: {error}", file.path.display());
            Error::with_help(message, "the file is unchanged; mend it and try again")
        };
        let mut settings = Settings::parse_as(&file.text, host.layout()).map_err(uneditable)?;
        let before = settings.hooks();
        change(&mut settings).map_err(uneditable)?;
        let new_text = (settings.hooks() != before).then(|| settings.to_string());
        Ok((Edit { file, new_text, command: None, notes: Vec::new() }, settings))
    }

    fn apply(&self, edit: &Edit) -> Outcome {
        if let Some(text) = edit.new_text.as_ref().filter(|_| !self.dry_run) {
            // Personal settings may come to hold keys. Everyone must be able to read the others.
            let mode = if matches!(self.scope(), Scope::User | Scope::Local) { 0o600 } else { 0o644 };
            edit.file.replace(text, mode).map_err(|cause| {
                let message = format!("cannot write {}: {cause}", edit.file.path.display());
                match cause.kind() {
                    io::ErrorKind::PermissionDenied if self.managed => Error::with_help(message, "run this as root"),
                    _ => Error::new(message),
                }
            })?;
        }
        if self.json {
            print::json(&json!({
                "scope": self.scope(),
                "file": edit.file.path.to_string_lossy(),
                "changed": edit.new_text.is_some(),
                "dry_run": self.dry_run,
                "command": edit.command,
                "diff": self.dry_run.then(|| edit.diff()),
                "notes": edit.notes,
            }))?;
        } else {
            edit.report(self.dry_run)?;
        }
        Ok(Status::Fine)
    }
}

impl Edit {
    /// Without context lines, since those of a settings file may hold keys.
    fn diff(&self) -> String {
        let diff =
            |new: &String| TextDiff::from_lines(&self.file.text, new).unified_diff().context_radius(0).to_string();
        self.new_text.as_ref().map(diff).unwrap_or_default()
    }

    fn report(&self, dry_run: bool) -> Result<(), Error> {
        let outcome = match (self.command.is_some(), self.new_text.is_some(), dry_run) {
            (true, true, false) => "Installed the hook in",
            (true, true, true) => "Would install the hook in",
            (true, false, _) => "The hook is already installed in",
            (false, true, false) => "Removed the hook from",
            (false, true, true) => "Would remove the hook from",
            (false, false, _) => "The hook is not installed in",
        };
        print::line(format_args!("{outcome} {}", paint(STRONG, visible(&self.file.path.to_string_lossy()))))?;
        if let Some(command) = &self.command {
            print::line(format_args!("It runs: {}", visible(&shell_words::join(command))))?;
        }
        for line in self.diff().lines().filter(|_| dry_run) {
            let style = match line.chars().next() {
                Some('+') => AnsiColor::Green.on_default(),
                Some('-') => AnsiColor::Red.on_default(),
                _ => FAINT,
            };
            print::line(paint(style, visible(&line.replace('\t', "    "))))?;
        }
        self.notes
            .iter()
            .try_for_each(|note| print::line(format_args!("{} {}", paint(WARNING, "note:"), visible(note))))
    }
}

/// A path to the policy that holds in any folder, since the hook starts wherever the agent has gone.
/// One inside `project` is written relative to it.
fn policy_argument(file: &str, project: Option<&str>) -> Result<String, Error> {
    let path = normalize(&join(&current_folder()?, file));
    fs::read(&path).context(format_args!("cannot read the policy {path}"))?;
    let inside = project.and_then(|project| beneath(&path, project));
    Ok(inside.map(|rest| join(PROJECT_PLACEHOLDER, rest)).unwrap_or(path))
}

/// A warning if someone who gets these settings may be unable to start the binary.
fn reach_note(scope: Scope, binary: &str) -> Option<String> {
    let name = base_name(binary);
    let on_path =
        || env::var_os("PATH").is_some_and(|all| env::split_paths(&all).any(|place| place.join(name).is_file()));
    let in_home = || machine().is_ok_and(|machine| Path::new(binary).starts_with(&machine.home));
    match scope {
        Scope::Project if on_path() => Some(format!("every call is refused for anyone without {name} on their PATH")),
        Scope::Project => Some(format!("{name} is not on your PATH, and every call is refused until it is")),
        Scope::Managed if in_home() => {
            Some("the binary is in a home folder, and every call is refused for users who cannot reach it".into())
        }
        Scope::User | Scope::Local | Scope::Managed => None,
    }
}
