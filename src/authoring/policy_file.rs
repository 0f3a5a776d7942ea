//! A policy named on the command line, loaded for the made-up machine. It may be a pipe.

use std::fs::{self, File};
use std::io::Read;

use tempfile::TempDir;

use crate::format::{Diagnostic, Document, Origin};
use crate::model::{Context, Error, path};
use crate::policy::Layer;
use crate::state;
use crate::state::environment::current_folder;

/// More than a policy may have, so that the loader is the one to say so.
const MAX_PIPED_BYTES: u64 = 8 << 20;

pub struct PolicyFile {
    /// As it was given.
    pub name: String,
    /// The regular file that holds it.
    pub path: String,
    pub layer: Layer,
    pub documents: Vec<Document>,
    pub problems: Vec<Diagnostic>,
    working_folder: String,
    /// Holds what a pipe gave, since that can be read only once.
    copy: Option<TempDir>,
}

impl PolicyFile {
    pub fn open(name: &str) -> Result<Self, Error> {
        let unreadable = format!("cannot read {name}");
        let file = File::open(name).context(&unreadable)?;
        let (path, copy) = if file.metadata().context(&unreadable)?.is_file() {
            (name.into(), None)
        } else {
            let mut bytes = Vec::new();
            file.take(MAX_PIPED_BYTES).read_to_end(&mut bytes).context(&unreadable)?;
            refuse_relative_files(name, &String::from_utf8_lossy(&bytes))?;
            let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
            let path = path::join(&folder.path().to_string_lossy(), "pipe");
            fs::write(&path, bytes).context(format_args!("cannot write {path}"))?;
            (path, Some(folder))
        };
        let (layer, documents, problems) = state::load_file(&path);
        Ok(Self { name: name.into(), path, layer, documents, problems, working_folder: current_folder()?, copy })
    }

    /// With no link followed.
    pub fn absolute_path(&self) -> String {
        path::normalize(&path::join(&self.working_folder, &self.path))
    }

    /// A place in this policy, with its file as seen from the working folder.
    pub fn shown(&self, origin: &Origin) -> Origin {
        let file = match self.copy {
            Some(_) if origin.file == path::normalize(&self.path) => &self.name,
            _ => path::beneath(&origin.file, &self.working_folder).unwrap_or(&origin.file),
        };
        Origin { file: file.into(), ..origin.clone() }
    }
}

/// A pipe has no folder. Taking today's files for those that it extends would hide every change to them.
fn refuse_relative_files(name: &str, text: &str) -> Result<(), Error> {
    let (document, _) = Document::read(name, text);
    let mut extended =
        document.agents.iter().map(|agent| &agent.extends).chain([&document.extends]).flatten().flatten();
    let is_relative = |text: &str| text.contains(['/', '.']) && !text.starts_with('/') && !text.starts_with("~/");
    match extended.find(|own| is_relative(&own.text)) {
        Some(file) => Err(Error::with_help(
            format_args!("{name} is not a file in a folder, so `{}`, which it extends, cannot be found", file.text),
            "check out its whole revision, as with `git worktree add --detach /tmp/base main`, and name the file there",
        )),
        None => Ok(()),
    }
}
