//! The history that a command was pointed at, streamed with the policy that each call falls under.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Guard;
use crate::host::history::{self, History, Record};
use crate::model::{Context, Disk, Error, NoDisk, path};
use crate::policy::{Layer, Policy};
use crate::state::environment::{current_folder, machine};
use crate::state::{self, Machine, MovedDisk, find_project};
use crate::text::{count, lists};

const PROGRESS: &str = "{wide_bar} {bytes}/{total_bytes}, {eta} left";

pub struct Source {
    pub files: Vec<PathBuf>,
    machine: Machine,
    project: String,
    options: Options,
}

#[derive(Clone, Default, clap::Args)]
pub struct Options {
    /// Use this policy, trusted, in place of the user's and the project's
    #[arg(long, value_name = "FILE")]
    policy: Option<String>,
    /// Judge every call as this agent's, as well as that of the agent that the history names
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// The home folder in which the sessions ran [default: told from the history]
    #[arg(long, value_name = "FOLDER", value_parser = absolute)]
    home: Option<String>,
}

fn absolute(folder: &str) -> Result<String, &'static str> {
    if folder.starts_with('/') { Ok(folder.into()) } else { Err("give an absolute path") }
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
    /// With no `paths`, this project's transcripts.
    pub fn new(mut paths: Vec<PathBuf>, options: Options) -> Result<Self, Error> {
        let (machine, here) = (machine()?, current_folder()?);
        let project = find_project(&here);
        if paths.is_empty() {
            let folders = [&project, &here].map(|folder| history::transcript_folder(&machine.claude_folder(), folder));
            paths.extend(folders.iter().filter(|folder| folder.is_dir()).cloned());
            if let ([], [expected, _]) = (paths.as_slice(), &folders) {
                let message = format!("this project has no transcripts in {}", expected.display());
                return Err(Error::with_help(message, "name a transcript, a stream-json log or a folder of them"));
            }
        }
        let files = files(&paths)?;
        let source = Self { files, machine, project, options };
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
            let (start, home) = (first.start.clone(), first.home.clone());
            let project = start.as_deref().map_or_else(|| self.project.clone(), path::normalize);
            let more = std::iter::from_fn(|| {
                records.next_if(|next| next.as_ref().is_ok_and(|next| next.start == start && next.home == home))?.ok()
            });
            let guard = self.guard(&project, home.as_deref())?;
            let mut stretch = std::iter::once(first).chain(more).map(|mut record| {
                record.call.cwd.get_or_insert_with(|| project.clone());
                let inherited = record.ancestors.iter().filter(|name| guard.policy.bounds_agent(name));
                for name in self.options.agent.iter().chain(inherited) {
                    if !record.call.agents.contains(name) {
                        record.call.agents.push(name.clone());
                    }
                }
                record
            });
            visit(&guard, &mut stretch)?;
        }
        Ok(SkippedLines { lines: history.damaged, first: history.first_damage })
    }

    /// `disk` for the calls that `guard` judges. Our project and home folder stand in for those that are not here.
    pub fn disk<'a>(&self, guard: &Guard, disk: &'a dyn Disk) -> MovedDisk<'a> {
        let pairs = [(&guard.dirs.project, &self.project), (&guard.dirs.home, &self.machine.home)];
        let absent = pairs.into_iter().filter(|(theirs, _)| !is_here(theirs));
        MovedDisk { disk, folders: absent.map(|(theirs, ours)| (theirs.clone(), ours.clone())).collect() }
    }

    fn guard(&self, project: &str, logged_home: Option<&str>) -> Result<Guard, Error> {
        let ours = &self.machine;
        let guessed = || path::beneath(project, &ours.home).map_or_else(|| home_of(project), |_| None);
        let home =
            self.options.home.as_deref().or(logged_home).or_else(guessed).map_or(ours.home.clone(), path::normalize);
        let theirs = Machine { binary: ours.binary.clone(), ..Machine::with_home(&home) };
        let dirs = if home == ours.home { ours.dirs(project) } else { theirs.dirs(project) };
        let mut guard = Guard::new(self.policy(project)?, dirs);
        let local = if is_here(project) { project } else { &self.project };
        let folders = vec![(project.into(), local.into()), (home, ours.home.clone())];
        rename_paths(&mut guard.policy, &MovedDisk { disk: &NoDisk, folders });
        Ok(guard)
    }

    /// A session from another machine, like a CI job's, is judged by this project's policy.
    fn policy(&self, project: &str) -> Result<Policy, Error> {
        let project = if is_here(project) { project } else { &self.project };
        let policy = state::load(&self.machine, project, self.options.policy.as_deref());
        match policy.problems.first() {
            Some(problem) => {
                Err(Error::with_help(format_args!("the policy does not load: {problem}"), "run callvet check"))
            }
            None => self.options.agent.iter().try_for_each(|name| policy.check_agent(name)).map(|()| policy),
        }
    }
}

fn is_here(folder: &str) -> bool {
    Path::new(folder).read_dir().is_ok()
}

/// The home folder that a path lies in by the usual layouts. A transcript does not record it.
fn home_of(folder: &str) -> Option<&str> {
    let is_home = |above: &&str| {
        lists::HOME_FOLDERS.has(above) || path::parent(above).is_some_and(|parent| lists::HOME_PARENTS.has(parent))
    };
    path::ancestors(folder).find(is_home)
}

/// Loading has made a policy's `roots` and files into our absolute paths. This gives them the session's names.
fn rename_paths(policy: &mut Policy, disk: &MovedDisk) {
    fn rename(layer: &mut Layer, disk: &MovedDisk) {
        layer.roots.iter_mut().chain(&mut layer.files).for_each(|path| *path = disk.theirs(path));
        layer.agents.iter_mut().flat_map(|agent| &mut agent.extends).for_each(|layer| rename(layer, disk));
    }
    let Policy { trusted, untrusted, managed, restricting, observed, .. } = policy;
    let restricting = restricting.iter_mut().map(|restricting| &mut restricting.layer);
    [trusted].into_iter().chain(untrusted).chain(managed).chain(restricting).for_each(|layer| rename(layer, disk));
    observed.iter_mut().for_each(|observed| rename_paths(observed, disk));
}
