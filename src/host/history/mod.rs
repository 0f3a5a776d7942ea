//! Calls that were made before: Claude Code's transcripts and stream-json logs, and callvet's own log.
//!
//! Files are streamed, and each line shows by itself which of the three it belongs to.

mod entry;
mod files;
mod lineage;
mod lines;
mod rows;
mod session;

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use entry::{Audit, CallOutcome, Entry, Line, LoggedAnswer, Note, NoteKind, Observation};
pub use files::{files, transcript_folder};
use lineage::{Lineage, Transcript};
pub use lines::Lines;
use session::Session;

use super::claude::usually_prompts;
use crate::model::{Call, Error, Verdict};

const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub call: Call,
    pub outcome: Outcome,
    /// The folder in which the session began, or the project that the log names.
    pub start: Option<Rc<str>>,
    /// The home folder in which it was made, if the log says.
    pub home: Option<String>,
    /// For a subagent, the agents that it descends from.
    pub ancestors: Vec<String>,
    /// The tools that the host says it gave the agent, perhaps just `*`.
    pub given: Option<Rc<[String]>>,
    /// The log kept only part of its input, so it cannot be judged again.
    pub cut: bool,
}

/// What was recorded of how a call ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    #[default]
    Unknown,
    /// It ran without a prompt.
    Unprompted,
    /// A person agreed to it.
    Approved,
    /// A person turned it down.
    Rejected,
    /// A rule or a hook refused it, or nobody was there to ask.
    Refused,
    Deferred,
    /// callvet's own verdict at the time.
    Logged(Verdict),
}

impl Record {
    /// Whether Claude Code would prompt for the call if no hook spoke. Where that was not recorded, it is an estimate.
    pub fn prompts(&self) -> bool {
        match self.outcome {
            Outcome::Approved | Outcome::Rejected => true,
            Outcome::Unprompted | Outcome::Refused => false,
            Outcome::Unknown | Outcome::Deferred | Outcome::Logged(_) => {
                usually_prompts(&self.call.tool, self.call.mode.as_deref())
            }
        }
    }
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::new(format_args!("cannot read {}: {cause}", path.display()))
}

/// The calls in some files. A call comes once its outcome is known, which is nearly the order in which they were made.
#[derive(Default)]
pub struct History {
    files: VecDeque<Transcript>,
    open: Option<(Transcript, Lines<BufReader<File>>)>,
    /// By [`Transcript::session`], for the sessions that have started a subagent.
    lineages: HashMap<PathBuf, Lineage>,
    session: Session,
    /// How many lines were skipped so far, as too long, not UTF-8, not JSON or of the wrong shape.
    pub damaged: u64,
    /// The file and line number of the first of those.
    pub first_damage: Option<(PathBuf, u64)>,
    /// How many bytes were read so far.
    pub bytes: u64,
}

impl History {
    /// `files` are as [`files`] gives them.
    pub fn new(files: Vec<PathBuf>) -> Self {
        Self { files: files.into_iter().map(Transcript::new).collect(), ..Self::default() }
    }

    /// The next file, or a later subagent of the same session if the next one may have been started by it.
    fn next_file(&mut self) -> Option<Transcript> {
        let session = &self.files.front()?.session;
        let lineage = self.lineages.get(session);
        let mut siblings = self.files.iter().take_while(|file| file.session == *session);
        let ready = siblings.position(|file| !file.is_subagent || lineage.is_some_and(|known| known.started(file)));
        self.files.remove(ready.unwrap_or(0))
    }

    /// Takes in one more line, or opens the next file. False once there is neither.
    fn advance(&mut self) -> Result<bool, Error> {
        let Some((Transcript { path, session, .. }, lines)) = &mut self.open else {
            let Some(transcript) = self.next_file() else { return Ok(false) };
            let file = File::open(&transcript.path).map_err(unreadable(&transcript.path))?;
            self.session = Session::of(&transcript, self.lineages.remove(&transcript.session).unwrap_or_default());
            self.open = Some((transcript, Lines::new(BufReader::with_capacity(BUFFER_BYTES, file))));
            return Ok(true);
        };
        match lines.advance() {
            Ok(0) => {
                self.lineages.extend(self.session.finish().map(|lineage| (session.clone(), lineage)));
                self.open = None;
            }
            Ok(bytes) => {
                self.bytes += bytes as u64;
                if lines.text().and_then(|line| self.session.read(line)).is_none() {
                    self.session.ready.extend(Line::recover(lines.bytes()).into_iter().filter_map(Line::record));
                    self.damaged += 1;
                    self.first_damage.get_or_insert_with(|| (path.clone(), lines.number));
                }
            }
            Err(cause) => {
                let failure = unreadable(path)(cause);
                self.open = None;
                return Err(failure);
            }
        }
        Ok(true)
    }
}

impl Iterator for History {
    type Item = Result<Record, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.session.ready.is_empty() {
            match self.advance() {
                Ok(true) => {}
                Ok(false) => break,
                Err(failure) => return Some(Err(failure)),
            }
        }
        self.session.ready.pop_front().map(Ok)
    }
}
