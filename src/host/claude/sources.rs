//! The settings files that Claude Code reads for a project, each as it takes them.

use std::path::Path;

use serde_json::Value;

use super::schema;
use super::settings::Scope;
use crate::host::hooks_file::Settings;
use crate::model::{BaseDirs, Disk, Unreadable, path};

const MAX_BYTES: usize = 16 << 20;
const MAX_DROP_INS: usize = 1024;

pub struct Source {
    pub scope: Scope,
    pub file: String,
    /// `None` if the file is not readable JSON.
    pub settings: Option<Settings>,
    /// What Claude Code rejects in it.
    pub errors: Vec<String>,
}

impl Source {
    /// `None` if there is no such file.
    pub fn read(scope: Scope, file: &str, disk: &dyn Disk) -> Option<Self> {
        let parsed = match disk.read(file, MAX_BYTES) {
            Err(Unreadable::Missing) => return None,
            Err(Unreadable::NotAFile) => Err("it is not a regular file".into()),
            Err(Unreadable::TooLarge) => Err(format!("it is larger than {} MiB", MAX_BYTES >> 20)),
            Err(Unreadable::Failed(cause)) => Err(format!("it cannot be read: {cause}")),
            Ok(text) if text.contains('\0') => Err("it is not UTF-8 text".into()),
            Ok(text) => Settings::parse(&text).map_err(|error| error.to_string()),
        };
        let errors = match &parsed {
            Ok(settings) => schema::errors(settings),
            Err(cause) => vec![cause.clone()],
        };
        Some(Self { scope, file: file.into(), settings: parsed.ok(), errors })
    }

    /// Every file that exists, the managed ones first.
    pub fn all(dirs: &BaseDirs, disk: &dyn Disk) -> Vec<Self> {
        let file =
            |scope: Scope| scope.file(Path::new(&dirs.home), Path::new(&dirs.project)).to_string_lossy().into_owned();
        let folder = file(Scope::Managed).replace(".json", ".d");
        let mut drop_ins: Vec<_> = disk.list(&folder, MAX_DROP_INS).entries.into_iter().map(|(name, _)| name).collect();
        drop_ins.retain(|name| name.ends_with(".json") && !name.starts_with('.'));
        drop_ins.sort();
        let mut files = vec![(Scope::Managed, file(Scope::Managed))];
        files.extend(drop_ins.iter().map(|name| (Scope::Managed, path::join(&folder, name))));
        files.extend([Scope::User, Scope::Project, Scope::Local].map(|scope| (scope, file(scope))));
        // In the home folder, the project's file is the user's.
        files.dedup_by(|(_, later), (_, earlier)| later == earlier);
        files.iter().filter_map(|(scope, file)| Self::read(*scope, file, disk)).collect()
    }

    /// Managed settings lose only their bad values.
    pub fn is_dropped(&self) -> bool {
        self.settings.is_none() || (self.scope != Scope::Managed && !self.errors.is_empty())
    }

    /// A value, by a key like `permissions.allow`, as it is written, whether or not the file is dropped.
    pub fn get(&self, key: &str) -> Value {
        self.settings.as_ref().and_then(|settings| settings.value(key)).unwrap_or_default()
    }
}
