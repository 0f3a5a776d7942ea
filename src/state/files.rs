//! Finding and reading one policy file, with a cause for each way in which that fails.

use std::fs::{self, Metadata};

use super::disk::{RealDisk, read_file, real_path, unreadable};
use crate::format::{Diagnostic, Origin};
use crate::model::{Disk, FileKind, Unreadable, path};

/// How many bytes the files of one layer may have in all.
pub const MAX_BYTES: usize = 4 << 20;

/// The metadata of what `file` leads to; `None` if nothing is there. A problem is reported at `origin`.
pub fn find(file: &str, origin: &Origin) -> Result<Option<Metadata>, Diagnostic> {
    let found = match fs::symlink_metadata(file).map_err(unreadable) {
        Err(Unreadable::Missing) => return Ok(None),
        Ok(link) if link.is_symlink() => fs::metadata(file).map_err(unreadable),
        other => other,
    };
    found.map(Some).map_err(|cause| match cause {
        Unreadable::Missing => {
            let target = RealDisk.link(file).unwrap_or_default();
            problem(file, origin, &format!("is a link to {target}, which does not exist"), "fix or remove the symlink")
        }
        other => failure(file, origin, &other),
    })
}

/// The file's text, with a problem if some of it is not UTF-8 and was replaced.
pub fn read(
    file: &str,
    metadata: &Metadata,
    limit: usize,
    origin: &Origin,
) -> Result<(String, Option<Diagnostic>), Diagnostic> {
    let bytes = read_file(file, metadata, limit).map_err(|cause| failure(file, origin, &cause))?;
    Ok(String::from_utf8(bytes).map(|text| (text, None)).unwrap_or_else(|error| {
        let valid = error.as_bytes().iter().take(error.utf8_error().valid_up_to());
        let line = 1 + valid.filter(|&&byte| byte == b'\n').count();
        let problem = problem(file, origin, &format!("is not UTF-8 text, from line {line} on"), "save it as UTF-8");
        (String::from_utf8_lossy(error.as_bytes()).into(), Some(problem))
    }))
}

pub fn failure(file: &str, origin: &Origin, cause: &Unreadable) -> Diagnostic {
    match cause {
        Unreadable::Missing => problem(file, origin, "does not exist", "check the path"),
        Unreadable::NotAFile => problem(file, origin, "is not a regular file", "a policy is a TOML file"),
        Unreadable::TooLarge => {
            let help = format!("a policy and the files that it extends may have {} MiB in all", MAX_BYTES >> 20);
            problem(file, origin, "is too large", &help)
        }
        Unreadable::Failed(cause) => {
            problem(file, origin, &format!("cannot be read: {cause}"), "check its permissions and links")
        }
    }
}

pub fn problem(file: &str, origin: &Origin, what: &str, help: &str) -> Diagnostic {
    let subject = if origin.file == file { "this file" } else { file };
    origin.problem(format!("{subject} {what}"), Some(help.into()))
}

/// `name` as seen from the absolute `folder`. Only the disk knows where `..` leads from a linked folder.
pub fn locate(folder: &str, name: &str) -> String {
    let joined = path::join(folder, name);
    let real = joined.rsplit_once("/../").and_then(|(start, rest)| {
        let above = real_path(&[start, "/.."].concat())?;
        Some([&above, "/", rest].concat())
    });
    path::normalize(&real.unwrap_or(joined))
}

/// Whether `file` is in `project` once links are followed. Both are normalized.
pub fn is_inside(file: &str, project: &str) -> bool {
    let mut steps = path::ancestors(file).take_while(|&step| step != project);
    if path::beneath(file, project).is_some() && steps.all(|step| RealDisk.kind(step) != Some(FileKind::Link)) {
        return true;
    }
    real_path(file).zip(real_path(project)).is_some_and(|(file, project)| path::beneath(&file, &project).is_some())
}
