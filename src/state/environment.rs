//! The machine, folder and project in which this process was started.

use std::path::PathBuf;
use std::{env, io};

use super::{Machine, NO_HOME, find_project};
use crate::host::{Host, Request, claude};
use crate::model::{Context, Error, path};

pub fn machine() -> Result<Machine, Error> {
    Machine::from_env().ok_or_else(|| Error::new(NO_HOME))
}

pub fn current_folder() -> Result<String, Error> {
    as_text(env::current_dir()).context("cannot use the current folder")
}

/// The project around the current folder.
pub fn current_project() -> Result<String, Error> {
    Ok(find_project(&current_folder()?))
}

/// The name of the account. The user database is not asked, since a static binary cannot load its plug-ins safely.
pub fn user(machine: &Machine) -> String {
    let named = ["USER", "LOGNAME"].into_iter().find_map(|name| env::var(name).ok().filter(|user| !user.is_empty()));
    named.unwrap_or_else(|| path::base_name(&machine.home).into())
}

/// The real path of the running binary.
pub fn binary() -> Result<String, Error> {
    as_text(env::current_exe().and_then(std::fs::canonicalize)).context("cannot find callvet's own binary")
}

/// The folder in which a session began, as far as its host's payload says.
pub fn session_folder(request: &Request) -> Option<&String> {
    request.workspace.iter().chain(&request.call.cwd).find(|folder| folder.starts_with('/'))
}

/// Another host may have been started from Claude Code, so that one's variable says nothing about its project.
pub fn project_for(request: &Request) -> Result<String, Error> {
    match (request.host, session_folder(request)) {
        (Host::Claude, _) | (_, None) => session_project(request.call.cwd.as_deref()),
        (_, Some(folder)) => Ok(find_project(folder)),
    }
}

/// The project that Claude Code names, or else the one around `cwd`.
pub fn session_project(cwd: Option<&str>) -> Result<String, Error> {
    Ok(match (claude::project_folder(), cwd) {
        (Some(project), _) => path::normalize(&project),
        (None, Some(cwd)) => find_project(cwd),
        (None, None) => current_project()?,
    })
}

fn as_text(path: io::Result<PathBuf>) -> io::Result<String> {
    path?.into_os_string().into_string().map_err(|path| io::Error::other(format!("{} is not UTF-8", path.display())))
}
