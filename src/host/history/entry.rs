//! The lines of callvet's own log: an entry for a decision, and notes on what came of it.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Outcome, Record};
use crate::model::{Call, Verdict};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The version of the format, under a key that also tells this line from a transcript's.
    #[serde(rename = "callvet")]
    pub version: u32,
    /// RFC 3339, in UTC.
    pub time: String,
    /// As it was sent to the host.
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    pub tool: String,
    pub input: Value,
    /// Some of the input that may bear on the verdict was left out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    pub project: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed: Option<Observation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub home: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(default, rename = "version", skip_serializing_if = "Option::is_none")]
    pub callvet_version: Option<String>,
    /// The hash of the policy files in force.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
    /// An earlier entry made its request, so this is the same call coming back for the answer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub repeat: bool,
    #[serde(flatten)]
    pub audit: Audit,
}

/// Something that happened after a decision. The log only grows, so it is a line of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    #[serde(rename = "callvet")]
    pub version: u32,
    pub time: String,
    pub event: NoteKind,
    #[serde(flatten)]
    pub audit: Audit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NoteKind {
    Answer,
    Outcome,
}

/// What entries and notes share: whose call it was, and what became of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<LoggedAnswer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<CallOutcome>,
}

/// A person's answer to a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoggedAnswer {
    pub approved: bool,
    /// `None` if a version that kept no name stored the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    pub time: String,
    /// What was approved in place of the call's own input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// How the host says that a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum CallOutcome {
    Ran,
    /// It was started, and ended with an error
    Failed,
    /// A person said no at its prompt
    Declined,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Line {
    Entry(Box<Entry>),
    Note(Box<Note>),
}

/// What the policy would have decided if all that is marked `observe` were enforced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Line {
    pub const VERSION: u32 = 1;

    /// `None` if the line is damaged, or of another version.
    pub fn parse(line: &str) -> Option<Self> {
        serde_json::from_str(line).ok().filter(Self::is_known)
    }

    fn is_known(&self) -> bool {
        match self {
            Self::Entry(entry) => entry.version == Self::VERSION,
            Self::Note(note) => note.version == Self::VERSION,
        }
    }

    /// The call that it logs, unless that has been logged before.
    pub fn record(self) -> Option<Record> {
        match self {
            Self::Entry(entry) if !entry.repeat => Some((*entry).into()),
            Self::Entry(_) | Self::Note(_) => None,
        }
    }

    /// The whole entries in a damaged line, as when one was appended to a line that had been cut short.
    pub fn recover(line: &[u8]) -> Vec<Self> {
        const START: &[u8] = br#"{"callvet":"#;
        let (mut entries, mut rest) = (Vec::new(), line);
        while let Some(start) = rest.windows(START.len()).position(|window| window == START) {
            rest = rest.get(start..).unwrap_or_default();
            let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<Self>();
            let entry = values.next().and_then(Result::ok).filter(Self::is_known);
            let after = rest.get(values.byte_offset()..).unwrap_or_default();
            // An object inside a call's input is followed by more of that input.
            let entry = entry.filter(|_| !matches!(after.first(), Some(b',' | b'}' | b']')));
            rest = if entry.is_some() { after } else { rest.get(1..).unwrap_or_default() };
            entries.extend(entry);
        }
        entries
    }
}

impl From<Entry> for Record {
    fn from(Entry { verdict, tool, input, cut, cwd, project, mode, agents, home, .. }: Entry) -> Self {
        let call = Call { tool, input, cwd, mode, agents };
        Self { call, outcome: Outcome::Logged(verdict), start: Some(project.into()), home, cut, ..Self::default() }
    }
}
