//! The sandbox of every oracle: an unprivileged user in new namespaces, with no network and nothing of this machine
//! to write to.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

pub const HOME: &str = "/home/user";
pub const PROJECT: &str = "/home/user/project";
pub const PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";
const NOBODY: u32 = 65_534;

/// All that a [`Planted`] sandbox sees of this machine, read-only. That includes no socket, device or name server.
pub const SHARED: &str =
    "/usr /bin /sbin /lib /lib64 /etc/alternatives /etc/ld.so.cache /etc/passwd /etc/group /etc/magic
    /etc/manpath.config /etc/groff /etc/os-release /etc/protocols /etc/services";

/// The callvet to try: `CALLVET_BINARY`, or else the one that cargo built.
pub fn binary() -> PathBuf {
    env::var_os("CALLVET_BINARY").unwrap_or(env!("CARGO_BIN_EXE_callvet").into()).into()
}

pub fn installed(program: &str) -> Option<PathBuf> {
    PATH.split(':').map(|folder| Path::new(folder).join(program)).find(|file| file.is_file())
}

/// The error names the first thing that is missing.
pub fn require(programs: &[&str]) -> Result<(), String> {
    if !cfg!(target_os = "linux") {
        return Err("its sandbox needs Linux's namespaces".into());
    }
    let missing = ["bwrap"].iter().chain(programs).find(|program| installed(program).is_none());
    missing.map_or(Ok(()), |program| Err(format!("{program} is not installed")))
}

/// Runs a trial command. Its error says why this machine allows no sandbox.
pub fn try_out(command: &mut Command) -> Result<(), String> {
    let trial = command.output().map_err(|error| error.to_string())?;
    if trial.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&trial.stderr).trim().into()) }
}

/// bubblewrap with an empty root, for the caller to add mounts and a command to. Started by root, it runs as `nobody`.
pub fn bwrap() -> Command {
    let mut bwrap = Command::new("bwrap");
    bwrap.args(["--unshare-all", "--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]);
    bwrap.current_dir("/").env_clear().env("HOME", HOME).env("PATH", PATH);
    if fs::metadata("/proc/self").unwrap().uid() == 0 {
        bwrap.uid(NOBODY).gid(NOBODY);
    }
    bwrap
}

/// A folder with a sample home in `home/`. Each sandbox sees it as `/planted`, and works on a copy of that home.
pub struct Planted(TempDir);

impl Planted {
    /// `script` is given the folder and then `arguments`. What it makes must be readable by all.
    pub fn new(script: &str, arguments: &[PathBuf]) -> Self {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let mut plant = Command::new("bash");
        plant.args(["-c", script, "plant"]).arg(folder.path()).args(arguments);
        try_out(plant.env_clear().env("PATH", PATH)).unwrap();
        Self(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Runs `words` in the project with the system's programs. It can write to its home, `/tmp` and `/output`.
    pub fn command(&self, words: &[&str]) -> Command {
        let mut bwrap = bwrap();
        for path in SHARED.split_whitespace() {
            bwrap.args(["--ro-bind-try", path, path]);
        }
        bwrap.arg("--ro-bind").arg(self.path()).args(["/planted", "--hostname", "localhost"]);
        bwrap.args(["--tmpfs", HOME, "--tmpfs", "/tmp", "--tmpfs", "/output", "--remount-ro", "/"]);
        bwrap.args(["sh", "-c", r#"cp -a /planted/home/. ~ && cd ~/project && exec "$@""#, "sh"]).args(words);
        bwrap.env("TERM", "xterm").env("PYTHONDONTWRITEBYTECODE", "1");
        bwrap
    }
}
