//! Making Claude Code's own sandbox enforce the policy in one project, and undoing that.

mod excludes;
pub mod placeholders;

use std::fs;
use std::path::Path;

use self::excludes::{Block, ExcludeChange};
use super::doctor;
use super::install::SettingsChange;
use crate::Guard;
use crate::host::Host;
use crate::host::claude::sandbox::{AUTO_ALLOW, LOCAL_SETTINGS, RECORD_FILE, Record};
use crate::host::claude::settings::Scope;
use crate::host::hooks_file::Settings;
use crate::model::{Context, Disk, Error, path};
use crate::policy::Boundary;
use crate::state::environment::machine;
use crate::state::{EditableFile, RealDisk};

/// The boundary of the policy that the registered hook follows in `project`.
pub fn boundary(project: &str) -> Result<Boundary, Error> {
    let machine = machine()?;
    let real = |folder: &str| fs::canonicalize(folder).unwrap_or_else(|_| folder.into());
    if real(&machine.home).starts_with(real(project)) {
        let message = format!("{project} is no project: the sandbox would let commands write in the whole home folder");
        return Err(Error::with_help(message, "run this in a project's folder"));
    }
    if real(project).to_string_lossy().contains(Boundary::WILDCARDS) {
        let message = format!("the sandbox would take the path {project} for a pattern, and protect nothing in it");
        return Err(Error::with_help(message, "move the project to a path without `*`, `?`, `[` and `]`"));
    }
    let files = doctor::registered_policies(&machine.dirs(project))?;
    let [file] = files.as_slice() else {
        return Err(Error::with_help("the hook is registered with several policies", "keep one registration"));
    };
    let Guard { policy, dirs } = Guard::load(&machine, project, file.as_deref());
    match policy.problems.first() {
        Some(problem) => Err(Error::with_help(problem, "the sandbox's settings come from a policy that loads")),
        None => Boundary::of(&policy, &dirs, &RealDisk),
    }
}

/// Settings that hold nothing but the boundary.
pub fn alone(boundary: &Boundary) -> Result<Settings, Error> {
    let mut settings = Settings::parse("")?;
    Record::default().update(&mut settings, Some(boundary))?;
    Ok(settings)
}

pub fn is_set_up(project: &str) -> bool {
    RealDisk.kind(&path::join(project, RECORD_FILE)).is_some()
}

/// The project's files with the text that they are to have. Nothing changes until it is written.
pub struct SandboxChange {
    pub settings: SettingsChange,
    /// The settings as they will be.
    pub result: Settings,
    excludes: Option<ExcludeChange>,
    record_file: EditableFile,
    old: Record,
    /// `None` when removing.
    new: Option<Record>,
}

impl SandboxChange {
    /// Without a `boundary` it takes out what an earlier change put in.
    pub fn new(project: &str, boundary: Option<&Boundary>) -> Result<Self, Error> {
        let record_file = EditableFile::read(path::join(project, RECORD_FILE).into())?;
        let (old, mut new) = (read_record(&record_file)?, None);
        let update = |settings: &mut Settings| old.update(settings, boundary).map(|record| new = Some(record));
        let (mut settings, result) = SettingsChange::new(Scope::Local, Host::Claude, project, update)?;
        let exclude = |block: Block| {
            let own = [RECORD_FILE, LOCAL_SETTINGS].into_iter().filter(|_| boundary.is_some());
            block.edit(|_| own.filter_map(|name| block.pattern(&path::join(&block.project, name))).collect())
        };
        let excludes = Block::new(project, "the files that are yours alone").map(exclude).transpose()?;
        if let Some(boundary) = boundary {
            if result.value(AUTO_ALLOW) == Some(false.into()) {
                settings.notes.push(format!("you set `{AUTO_ALLOW}` to false, so confined commands still prompt"));
            }
            let missing =
                boundary.allow_write.iter().filter(|it| !cfg!(target_os = "macos") && !Path::new(it).exists());
            settings.notes.extend(missing.map(|folder| format!("{folder} can be written only once you have made it")));
        }
        Ok(Self { settings, result, excludes, record_file, old, new: new.filter(|_| boundary.is_some()) })
    }

    /// Git's exclude file, if that is to change.
    pub fn changed_excludes(&self) -> Option<&Path> {
        self.excludes.as_ref().filter(|change| change.new_text.is_some()).map(|change| change.file.path.as_path())
    }

    pub fn write(&self) -> Result<(), Error> {
        // Wherever this is cut short, the record lists every entry that is callvet's.
        if let Some(new) = self.new.as_ref().filter(|new| **new != self.old) {
            self.write_record(&self.old.with(new))?;
        }
        self.settings.write()?;
        self.excludes.iter().try_for_each(ExcludeChange::write)?;
        let file = &self.record_file.path;
        match &self.new {
            Some(new) if *new != self.old => self.write_record(new),
            None if file.exists() => fs::remove_file(file).context(format_args!("cannot remove {}", file.display())),
            Some(_) | None => Ok(()),
        }
    }

    fn write_record(&self, record: &Record) -> Result<(), Error> {
        let failed = format!("cannot write {}", self.record_file.path.display());
        self.record_file
            .replace(&(serde_json::to_string_pretty(record).context(&failed)? + "\n"), 0o600)
            .context(&failed)
    }
}

fn read_record(file: &EditableFile) -> Result<Record, Error> {
    let text = file.text.trim_start_matches('\u{feff}').trim();
    let cause = match serde_json::from_str::<Record>(text) {
        _ if text.is_empty() => return Ok(Record::default()),
        Ok(record) if record.version == Record::VERSION => return Ok(record),
        Ok(_) => "another version of callvet wrote it".into(),
        Err(cause) => cause.to_string(),
    };
    let help = "it says which sandbox settings are callvet's; if you delete it, they all count as your own";
    Err(Error::with_help(format_args!("cannot read {}: {cause}", file.path.display()), help))
}
