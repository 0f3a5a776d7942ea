//! The latest calls that the hook did not allow, from which `callvet allow` makes its rules.
//!
//! The log will not do: by default it has no passes, and those are most of the prompts.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Decided, input};
use crate::host::history::{Entry, Record};
use crate::host::{Event, Request};
use crate::model::Call;
use crate::policy::Evaluation;
use crate::state::{Machine, private};
use crate::text::{lists, redact};

const VERSION: u32 = 1;
/// At this size the file is set aside, in place of the one before it. It holds some hundreds of calls.
const FILE_BYTES: u64 = 256 << 10;
const ID_BYTES: usize = 4;

/// One line of the file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecentCall {
    version: u32,
    /// As the log would keep it, with the policy's own verdict: no secrets, and no file's contents.
    pub entry: Entry,
    pub session: String,
    /// The host said that it was about to ask a person.
    pub prompted: bool,
    /// The hook's `--policy`.
    pub policy: Option<String>,
}

impl RecentCall {
    pub fn call(&self) -> Call {
        Record::from(self.entry.clone()).call
    }

    /// The same for each time that a call is made in one folder.
    pub fn id(&self) -> String {
        let Entry { project, cwd, tool, input, agents, .. } = &self.entry;
        let digest = Sha256::digest(json!([project, cwd, tool, input, agents]).to_string());
        digest.iter().take(ID_BYTES).map(|byte| format!("{byte:02x}")).collect()
    }

    /// When it was made, in seconds since 1970.
    pub fn seconds(&self) -> u64 {
        let time = humantime::parse_rfc3339(&self.entry.time).ok();
        time.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default().as_secs()
    }
}

pub fn record(
    machine: &Machine,
    project: &str,
    policy: Option<&str>,
    request: &Request,
    evaluation: &Evaluation,
) -> io::Result<()> {
    let mut entry = Decided::by_policy(request, evaluation).plain_entry(project);
    if entry.input.to_string().len() >= super::LINE_BYTES {
        (entry.input, entry.cut) = (input::main_field(&entry.input), true);
    }
    // A `script` is left out as prose, but a rule must not take its tool for one that runs no code.
    if let Some(fields) = entry.input.as_object_mut() {
        for name in lists::CODE_FIELDS.words().filter(|name| request.call.input.get(name).is_some()) {
            fields.entry(name).or_insert_with(|| redact::MARK.into());
        }
    }
    let mut line = serde_json::to_vec(&RecentCall {
        version: VERSION,
        entry,
        session: input::start(&request.ids.session, input::FIELD_BYTES).into(),
        prompted: request.event == Event::Prompt,
        policy: policy.and_then(|file| Some(std::path::absolute(file).ok()?.to_str()?.into())),
    })?;
    line.push(b'\n');
    super::append(machine, files(machine), FILE_BYTES, &line)
}

/// Not `.jsonl`, which `replay` would read as history when it is given the state folder.
fn files(machine: &Machine) -> [PathBuf; 2] {
    ["recent.1.log", "recent.log"].map(|name| Path::new(&machine.state).join(name))
}

/// Each call once, the latest first. Damaged lines and those of another version are skipped.
pub fn read(machine: &Machine) -> io::Result<Vec<RecentCall>> {
    let mut calls = Vec::new();
    for file in files(machine).iter().filter(|file| file.is_file()) {
        let bytes = private::if_there(fs::read(file))?.unwrap_or_default();
        let parsed = bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        calls.extend(parsed.filter(|call: &RecentCall| call.version == VERSION));
    }
    let mut seen = HashSet::new();
    Ok(calls.into_iter().rev().filter(|call| seen.insert(call.id())).collect())
}
