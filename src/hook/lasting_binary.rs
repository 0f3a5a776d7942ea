//! Which path of the binary to register, so that the hook outlasts an upgrade or a cleared cache.
//!
//! A registered hook that is missing refuses every call.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{env, io};

use crate::host::claude::settings::Scope;
use crate::model::path::{beneath, join};
use crate::model::{Context, Error};
use crate::state::{create_folders, replace_file};

const USER_COPY: &str = ".local/share/callvet/bin/callvet";
const MANAGED_COPY: &str = "/usr/local/lib/callvet/callvet";

/// Where the settings of `scope` should find the running `binary`. [`needs_copy`] says if it must be put there first.
pub fn path(binary: &str, scope: Scope, home: &str) -> String {
    match (needs_copy(binary, home), scope) {
        (false, _) => homebrew_link(binary).unwrap_or_else(|| binary.into()),
        (true, Scope::Managed) => MANAGED_COPY.into(),
        (true, _) => user_copy(home),
    }
}

pub fn user_copy(home: &str) -> String {
    join(home, USER_COPY)
}

/// Whether `binary` lies in a cache, among one project's dependencies, or in a folder of this one version.
pub fn needs_copy(binary: &str, home: &str) -> bool {
    let folders: Vec<_> = binary.split('/').collect();
    // A global package has a fixed path. npx, `pnpm dlx` and bunx make a project of their own for each run.
    let holder = folders.iter().zip(folders.iter().skip(1)).find(|(_, inner)| **inner == "node_modules");
    let is_dependency = holder.is_some_and(|(outer, _)| !["lib", "global"].contains(outer));
    // uvx keeps its environments in `archive-v0`, wherever its cache is.
    let may_vanish = |folder: &&str| {
        [".venv", "venv"].contains(folder)
            || folder.starts_with("archive-v")
            || folder.contains(env!("CARGO_PKG_VERSION"))
    };
    let mut caches = [".cache", "Library/Caches"].map(|cache| join(home, cache)).into_iter().chain(xdg_cache());
    homebrew_link(binary).is_none()
        && (is_dependency || folders.iter().any(may_vanish) || caches.any(|cache| beneath(binary, &cache).is_some()))
}

fn xdg_cache() -> Option<String> {
    env::var("XDG_CACHE_HOME").ok().filter(|folder| folder.starts_with('/'))
}

/// Homebrew points `opt/NAME` at the current one of its `Cellar/NAME/VERSION` folders.
fn homebrew_link(binary: &str) -> Option<String> {
    let (prefix, keg) = binary.split_once("/Cellar/")?;
    let (name, versioned) = keg.split_once('/')?;
    let link = format!("{prefix}/opt/{name}/{}", versioned.split_once('/')?.1);
    Path::new(&link).exists().then_some(link)
}

/// Replaces `target` in one step, since a hook may be running from it.
pub fn copy(binary: &str, target: &str) -> Result<(), Error> {
    let finish = |new: &File| new.set_permissions(Permissions::from_mode(0o755)).and_then(|()| new.sync_all());
    let replace = || {
        create_folders(Path::new(target).parent().ok_or(io::ErrorKind::IsADirectory)?, target == MANAGED_COPY)?;
        replace_file(target.as_ref(), &fs::read(binary)?, finish)
    };
    replace().context(format_args!("cannot copy the binary to {target}"))
}
