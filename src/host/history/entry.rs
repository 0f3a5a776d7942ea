//! One line of callvet's own log.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Outcome, Record};
use crate::model::{Call, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

impl Entry {
    pub const VERSION: u32 = 1;

    /// `None` if the line is damaged, or of another version.
    pub fn parse(line: &str) -> Option<Self> {
        serde_json::from_str(line).ok().filter(|entry: &Self| entry.version == Self::VERSION)
    }

    /// The whole entries in a damaged line, as when one was appended to a line that had been cut short.
    pub fn recover(line: &[u8]) -> Vec<Self> {
        const START: &[u8] = br#"{"callvet":"#;
        let (mut entries, mut rest) = (Vec::new(), line);
        while let Some(start) = rest.windows(START.len()).position(|window| window == START) {
            rest = rest.get(start..).unwrap_or_default();
            let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<Self>();
            let entry = values.next().and_then(Result::ok).filter(|entry| entry.version == Self::VERSION);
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
    fn from(Entry { verdict, tool, input, cut, cwd, project, mode, agents, .. }: Entry) -> Self {
        let call = Call { tool, input, cwd, mode, agents };
        Self { call, outcome: Outcome::Logged(verdict), start: Some(project.into()), given: None, cut }
    }
}
