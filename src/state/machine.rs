//! Where this machine keeps policies and state. The one place that takes them from the environment.

use std::{env, fs, io};

use clap::ValueEnum;

use super::disk::real_path;
use super::private;
use crate::host::Host;
use crate::model::{BaseDirs, path};
use crate::text::lists;

/// A project's policy, from its root.
pub const PROJECT_POLICY: &str = ".claude/callvet.toml";

pub const NO_HOME: &str = "HOME is not set to an absolute path in UTF-8, so your policy cannot be found";

const MANAGED_POLICY: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/callvet/policy.toml"
} else {
    "/etc/callvet/policy.toml"
};

/// Every path is absolute and normalized.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Machine {
    pub home: String,
    /// callvet's own configuration folder, which holds the user's policy.
    pub config: String,
    /// callvet's own state folder. No variable moves it, since a project can set most of a hook's.
    pub state: String,
    /// The managed policy's file.
    pub managed: String,
    /// `CLAUDE_CONFIG_DIR`.
    pub claude_config: Option<String>,
    /// Other hosts' settings files, where a variable has moved them, and the plugin that started this hook.
    pub host_files: Vec<String>,
    /// `TMPDIR`, where it is a temp folder that the system gave this user.
    pub tmpdir: Option<String>,
    pub binary: Option<String>,
    /// Checked policies are kept in the state folder. Only the hook does that, since other commands write nothing.
    pub caches_policies: bool,
}

impl Machine {
    /// `None` for the reason in [`NO_HOME`].
    pub fn from_env() -> Option<Self> {
        let folder = |name| env::var(name).ok().filter(|value| value.starts_with('/')).map(|v| path::normalize(&v));
        let plugin_files = |root: String| lists::CLAUDE_PLUGIN_FILES.words().map(move |file| path::join(&root, file));
        let plain = Self::with_home(&folder("HOME")?);
        Some(Self {
            config: folder("XDG_CONFIG_HOME").map_or(plain.config, |config| path::join(&config, "callvet")),
            claude_config: folder("CLAUDE_CONFIG_DIR"),
            host_files: (Host::value_variants().iter().flat_map(|host| host.moved_files()))
                .filter_map(|file| file.to_str().filter(|file| file.starts_with('/')).map(path::normalize))
                .chain(folder("CLAUDE_PLUGIN_ROOT").into_iter().flat_map(plugin_files))
                .collect(),
            tmpdir: folder("TMPDIR").filter(|folder| is_user_temp(folder)),
            binary: env::current_exe().ok().and_then(|binary| binary.into_os_string().into_string().ok()),
            ..plain
        })
    }

    /// The machine of a user who sets no other variable.
    pub fn with_home(home: &str) -> Self {
        Self {
            home: home.into(),
            config: path::join(home, ".config/callvet"),
            state: path::join(home, ".local/state/callvet"),
            managed: MANAGED_POLICY.into(),
            ..Self::default()
        }
    }

    pub fn user_policy(&self) -> String {
        path::join(&self.config, "policy.toml")
    }

    /// The folder of Claude Code's transcripts and the user's settings.
    pub fn claude_folder(&self) -> String {
        self.claude_config.clone().unwrap_or_else(|| path::join(&self.home, ".claude"))
    }

    pub fn dirs(&self, project: &str) -> BaseDirs {
        let settings = self.claude_config.iter().map(|folder| path::join(folder, "settings.json"));
        let settings = settings.chain(self.host_files.iter().cloned());
        BaseDirs {
            searched: None,
            created: None,
            home: self.home.clone(),
            project: project.into(),
            tmpdir: self.tmpdir.clone(),
            xdg_config: path::parent(&self.config).map(String::from),
            own: self.binary.iter().chain([&self.state]).cloned().collect(),
            policy_files: [self.user_policy(), self.managed.clone()].into_iter().chain(settings).collect(),
        }
    }

    /// Makes the state folder, for its owner alone.
    pub fn create_state(&self) -> io::Result<()> {
        private::create_folder(self.state.as_ref())
    }
}

/// Whether `folder` really lies among macOS's per-user temp folders. One under /tmp is `{tmp}` already.
fn is_user_temp(folder: &str) -> bool {
    let inside = |folder: &str| {
        let folder = folder.strip_prefix("/private").unwrap_or(folder);
        path::beneath(folder, "/var/folders").is_some_and(|rest| !rest.is_empty())
    };
    inside(folder) && real_path(folder).is_some_and(|real| inside(&real))
}

/// The nearest folder from the absolute `cwd` upwards that has a `.git` or a project policy, or else `cwd`.
pub fn find_project(cwd: &str) -> String {
    let cwd = path::normalize(cwd);
    let is_root = |folder: &&str| {
        [".git", PROJECT_POLICY].iter().any(|sign| fs::symlink_metadata(path::join(folder, sign)).is_ok())
    };
    path::ancestors(&cwd).find(is_root).unwrap_or(&cwd).into()
}
