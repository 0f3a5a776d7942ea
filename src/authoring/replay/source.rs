//! The history that a command was pointed at, streamed with the policy that each call falls under.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Guard;
use crate::host::history::{self, History, Record};
use crate::model::{Context, Error, path};
use crate::policy::Policy;
use crate::state::environment::{current_folder, machine};
use crate::state::{self, Machine, find_project};
use crate::text::count;

const PROGRESS: &str = "{wide_bar} {bytes}/{total_bytes}, {eta} left";

pub struct Source {
    pub files: Vec<PathBuf>,
    machine: Machine,
    project: String,
    policy_file: Option<String>,
}

/// What a pass over the files left out.
pub struct SkippedLines {
    pub lines: u64,
    first: Option<(PathBuf, u64)>,
}

impl SkippedLines {
    pub fn sentence(&self) -> Option<String> {
        let (file, line) = self.first.as_ref()?;
        Some(format!("Skipped {}, the first at {}:{line}.", count(self.lines, "damaged line"), file.display()))
    }
}

/// The files that `paths` stand for. A folder with none is a mistake, and must not pass for an empty history.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let files = history::files(paths)?;
    if files.is_empty() {
        return Err(Error::with_help("there is no .jsonl file to read", "a file of another name must be named itself"));
    }
    Ok(files)
}

impl Source {
    /// With no `paths`, this project's transcripts. `policy_file` stands in for the user's and the project's policies.
    pub fn new(mut paths: Vec<PathBuf>, policy_file: Option<String>) -> Result<Self, Error> {
        let (machine, here) = (machine()?, current_folder()?);
        let project = find_project(&here);
        if paths.is_empty() {
            let config = machine.claude_config.clone().unwrap_or_else(|| path::join(&machine.home, ".claude"));
            let folders = [&project, &here].map(|folder| history::transcript_folder(&config, folder));
            paths.extend(folders.iter().filter(|folder| folder.is_dir()).cloned());
            if let ([], [expected, _]) = (paths.as_slice(), &folders) {
                let message = format!("this project has no transcripts in {}", expected.display());
                return Err(Error::with_help(message, "name a transcript, a stream-json log or a folder of them"));
            }
        }
        let files = files(&paths)?;
        let source = Self { files, machine, project, policy_file };
        source.policy(&source.project)?;
        Ok(source)
    }

    /// Reads all the files, and hands `visit` each stretch of calls from one project, with its policy.
    pub fn each_project(
        &self,
        mut visit: impl FnMut(&Guard, &mut dyn Iterator<Item = Record>) -> Result<(), Error>,
    ) -> Result<SkippedLines, Error> {
        let size = self.files.iter().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum();
        let style = ProgressStyle::with_template(PROGRESS).context("cannot draw a progress bar")?;
        let bar = ProgressBar::new(size).with_style(style).with_finish(ProgressFinish::AndClear);
        let mut history = History::new(self.files.clone());
        let read = std::iter::from_fn(|| {
            bar.set_position(history.bytes);
            history.next()
        });
        let mut records = read.peekable();
        while let Some(first) = records.next().transpose()? {
            let start = first.start.clone();
            let project = start.as_deref().map_or_else(|| self.project.clone(), path::normalize);
            let more = std::iter::from_fn(|| {
                records.next_if(|next| next.as_ref().is_ok_and(|next| next.start == start))?.ok()
            });
            let mut stretch = std::iter::once(first).chain(more).map(|mut record| {
                record.call.cwd.get_or_insert_with(|| project.clone());
                record
            });
            visit(&Guard::new(self.policy(&project)?, self.machine.dirs(&project)), &mut stretch)?;
        }
        Ok(SkippedLines { lines: history.damaged, first: history.first_damage })
    }

    /// A session from another machine, like a CI job's, is judged by this project's policy.
    fn policy(&self, project: &str) -> Result<Policy, Error> {
        let project = if Path::new(project).is_dir() { project } else { &self.project };
        let policy = state::load(&self.machine, project, self.policy_file.as_deref());
        match policy.problems.first() {
            Some(problem) => {
                Err(Error::with_help(format_args!("the policy does not load: {problem}"), "run callvet check"))
            }
            None => Ok(policy),
        }
    }
}
