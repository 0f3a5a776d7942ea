//! Adding the hook to a host's settings, and taking it out again.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use similar::TextDiff;

use super::{HookFlags, lasting_binary};
use crate::host::Host;
use crate::host::claude::settings::{PROJECT_PLACEHOLDER, Scope};
use crate::host::hooks_file::Settings;
use crate::model::path::{base_name, beneath, join, normalize};
use crate::model::{Context, Error};
use crate::state::environment::{binary, current_folder, current_project, machine};
use crate::state::{EditableFile, load_file, saved};

/// A settings file with the text that it is to have. Nothing changes until it is written.
pub struct SettingsChange {
    scope: Scope,
    pub file: EditableFile,
    /// `None` if its hooks and sandbox are as they should be.
    pub new_text: Option<String>,
    /// The hook's command line, when installing.
    pub command: Option<Vec<String>>,
    /// The running binary, and the lasting place that it is to be copied to.
    copy: Option<(String, String)>,
    /// What the user should know, such as what may keep the hook from running.
    pub notes: Vec<String>,
}

impl SettingsChange {
    pub fn install(scope: Scope, mut flags: HookFlags) -> Result<Self, Error> {
        let project = current_project()?;
        flags.host = flags.host.filter(|host| *host != Host::Claude);
        let host = flags.host.unwrap_or_default();
        if host != Host::Claude && (flags.headless || flags.approve_prompts) {
            return Err(Error::new("--headless and --approve-prompts are for Claude Code only"));
        }
        let (running, home) = (binary()?, machine()?.home);
        let binary = lasting_binary::path(&running, scope, &home);
        // Each member of a team keeps the binary in a place of their own.
        let program = if scope == Scope::Project { base_name(&binary) } else { &binary };
        let portable = (scope == Scope::Project && host == Host::Claude).then_some(&*project);
        let problem = flags.policy.as_deref().and_then(|file| load_file(file).2.into_iter().next());
        flags.policy = flags.policy.map(|file| policy_argument(&file, portable)).transpose()?;
        let arguments = flags.arguments();

        let register = |settings: &mut Settings| host.register(settings, program, &arguments);
        let (mut change, settings) = Self::new(scope, host, &project, register)?;
        change.command = Some([vec![program.to_owned()], arguments].concat());
        change.notes.extend(problem.map(|problem| format!("every call asks until the policy loads: {problem}")));
        change.notes.extend(reach_note(scope, &binary, &home));
        if scope != Scope::Project && lasting_binary::needs_copy(&running, &home) {
            let note = format!("{running} may not last, so the hook is a copy. After an upgrade, install it again");
            change.notes.push(note);
            change.copy = Some((running, binary));
        }
        if scope == Scope::Project && flags.policy.is_some_and(|file| file.starts_with('/')) {
            change.notes.push("the policy is named by its path on this machine, which others may not have".into());
        }
        change.notes.extend(host.obstacles(&settings).into_iter().map(Into::into));
        Ok(change)
    }

    pub fn uninstall(scope: Scope, host: Host) -> Result<Self, Error> {
        let binary = binary()?;
        let unregister = |settings: &mut Settings| {
            settings.unregister(|handler| host.is_callvet(handler, &binary));
            Ok(())
        };
        let (mut change, _) = Self::new(scope, host, &current_project()?, unregister)?;
        let machine = machine()?;
        let (store, copy) = (saved::folder(&machine), lasting_binary::user_copy(&machine.home));
        let note = || format!("the files that were saved for undo stay in {}, which you can delete", store.display());
        change.notes.extend(store.exists().then(note));
        let note = || format!("the copy of the binary stays at {copy}; delete it once no settings name it");
        change.notes.extend(Path::new(&copy).exists().then(note));
        Ok(change)
    }

    pub(super) fn new(
        scope: Scope,
        host: Host,
        project: &str,
        edit: impl FnOnce(&mut Settings) -> Result<(), Error>,
    ) -> Result<(Self, Settings), Error> {
        let path = host.settings_file(scope, Path::new(&machine()?.home), Path::new(project));
        let no_scope = || Error::with_help("--local and --managed are for Claude Code only", "use --user or --project");
        let file = EditableFile::read(path.ok_or_else(no_scope)?)?;
        let uneditable = |cause| {
            let message = format!("cannot edit {}: {cause}", file.path.display());
            Error::with_help(message, "the file is unchanged; fix it and try again")
        };
        let mut settings = Settings::parse_as(&file.text, host.layout()).map_err(uneditable)?;
        let meaning = |settings: &Settings| (settings.hooks(), settings.value("sandbox"));
        let before = meaning(&settings);
        edit(&mut settings).map_err(uneditable)?;
        let new_text = (meaning(&settings) != before).then(|| settings.to_string());
        Ok((Self { scope, file, new_text, command: None, copy: None, notes: Vec::new() }, settings))
    }

    pub fn write(&self) -> Result<(), Error> {
        self.copy.iter().try_for_each(|(binary, target)| lasting_binary::copy(binary, target))?;
        let Some(text) = &self.new_text else { return Ok(()) };
        // Personal settings may come to hold keys. Everyone must be able to read the others.
        let mode = if matches!(self.scope, Scope::User | Scope::Local) { 0o600 } else { 0o644 };
        self.file.replace(text, mode).map_err(|cause| {
            let message = format!("cannot write {}: {cause}", self.file.path.display());
            match (cause.kind(), self.scope) {
                (io::ErrorKind::PermissionDenied, Scope::Managed) => Error::with_help(message, "run this as root"),
                _ => Error::new(message),
            }
        })
    }

    /// Without context lines, since those of a settings file may hold keys.
    pub fn diff(&self) -> String {
        let diff =
            |new: &String| TextDiff::from_lines(&self.file.text, new).unified_diff().context_radius(0).to_string();
        self.new_text.as_ref().map(diff).unwrap_or_default()
    }
}

/// A path to the policy that holds in any folder, since the hook starts wherever the agent has gone.
/// One inside `project` is written relative to it.
pub(super) fn policy_argument(file: &str, project: Option<&str>) -> Result<String, Error> {
    let path = normalize(&join(&current_folder()?, file));
    fs::read(&path).context(format_args!("cannot read the policy {path}"))?;
    let inside = project.and_then(|project| beneath(&path, project));
    Ok(inside.map(|rest| join(PROJECT_PLACEHOLDER, rest)).unwrap_or(path))
}

/// A warning if someone who gets these settings may be unable to start the binary.
fn reach_note(scope: Scope, binary: &str, home: &str) -> Option<String> {
    let name = base_name(binary);
    // npx and uvx put their caches on the PATH for this one run.
    let lasts = |file: PathBuf| file.is_file() && !lasting_binary::needs_copy(&file.to_string_lossy(), home);
    let on_path = || env::var_os("PATH").is_some_and(|all| env::split_paths(&all).any(|place| lasts(place.join(name))));
    match scope {
        Scope::Project if on_path() => Some(format!("every call is refused for anyone without {name} on their PATH")),
        Scope::Project => Some(format!("{name} is not on your PATH, and every call is refused until it is")),
        Scope::Managed if Path::new(binary).starts_with(home) => {
            Some("the binary is in a home folder, and every call is refused for users who cannot reach it".into())
        }
        Scope::User | Scope::Local | Scope::Managed => None,
    }
}
