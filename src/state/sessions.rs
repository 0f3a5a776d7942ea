//! What is kept about a session: the rules allowed for it alone, the secret files that its searches were stopped for,
//! the logged calls whose end is awaited, and which agents' bounds its subagents inherit, since a subagent's payload
//! names only its own type.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::Machine;
use super::private::{self, DAY};
use crate::policy::search_marker;

const VERSION: u32 = 1;
const SESSIONS: &str = "sessions";
const MAX_AGE: u64 = 30 * DAY;
const SEARCHED: &str = "searched";
const AWAITED: &str = "awaited";
const MAIN: &str = "main.json";

#[derive(Serialize, Deserialize)]
struct Binding {
    version: u32,
    agents: Vec<String>,
}

/// What Claude Code notes of a subagent, beside its transcript.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SubagentMetadata {
    tool_use_id: String,
}

/// Binds `agents` to what a subagent's call `start` starts, or with `None` to every subagent of the session.
pub fn bind(machine: &Machine, session: &str, start: Option<&str>, agents: Vec<String>) -> io::Result<()> {
    let folder = create(machine, session)?;
    private::write(&folder.join(start.map_or(MAIN.into(), file_of)), &Binding { version: VERSION, agents })
}

/// The folder with an empty file for each secret file that a search was stopped for.
pub fn searched(machine: &Machine, session: &str) -> String {
    folder(machine, session).join(SEARCHED).to_string_lossy().into_owned()
}

/// The file that lists the paths which the session has created, each ended by a NUL.
pub fn created(machine: &Machine, session: &str) -> String {
    folder(machine, session).join("created").to_string_lossy().into_owned()
}

/// The file with the rules that `callvet allow --session` has added.
pub fn rules(machine: &Machine, session: &str) -> String {
    folder(machine, session).join("rules.toml").to_string_lossy().into_owned()
}

pub fn note_search(machine: &Machine, session: &str, file: &str) -> io::Result<()> {
    private::mark(&create(machine, session)?.join(SEARCHED), &search_marker(file))
}

/// Marks a call whose end is to be logged. The hook reads no policy after a call, so it could not tell otherwise.
pub fn await_end(machine: &Machine, session: &str, call: &str) -> io::Result<()> {
    private::mark(&create(machine, session)?.join(AWAITED), &private::file_name(call))
}

/// Whether the end of this call was awaited. It no longer is.
pub fn take_awaited(machine: &Machine, session: &str, call: &str) -> bool {
    fs::remove_file(folder(machine, session).join(AWAITED).join(private::file_name(call))).is_ok()
}

pub fn awaits_any(machine: &Machine, session: &str) -> bool {
    fs::read_dir(folder(machine, session).join(AWAITED)).is_ok_and(|mut calls| calls.next().is_some())
}

/// Makes a session's folder. A new session clears away the old ones.
pub fn create(machine: &Machine, session: &str) -> io::Result<PathBuf> {
    let folder = folder(machine, session);
    if !folder.exists() {
        let others = private::entries(&Path::new(&machine.state).join(SESSIONS)).unwrap_or_default();
        others.iter().filter(|other| private::is_older(other, MAX_AGE)).for_each(|old| _ = fs::remove_dir_all(old));
    }
    private::create_folder(&folder)?;
    Ok(folder)
}

/// The agents that bind `subagent`. Unless the host's notes say which call started it, any may have.
pub fn inherited(
    machine: &Machine,
    session: &str,
    subagent: &str,
    transcript: Option<&str>,
) -> io::Result<Vec<String>> {
    let mut files = private::if_there(private::entries(&folder(machine, session)))?.unwrap_or_default();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    if files.iter().any(|file| !file.ends_with(MAIN))
        && let Some(start) = transcript.and_then(|transcript| start_of(transcript, subagent))
    {
        files.retain(|file| file.ends_with(MAIN) || file.ends_with(file_of(&start)));
    }
    let mut agents = Vec::new();
    for file in files {
        match private::read(&file)? {
            Binding { version: VERSION, agents: names } => agents.extend(names),
            Binding { version, .. } => {
                return Err(io::Error::other(format!("its format is version {version}, not {VERSION}")));
            }
        }
    }
    agents.sort();
    Ok(agents)
}

fn start_of(transcript: &str, subagent: &str) -> Option<String> {
    let notes =
        format!("{}/subagents/agent-{}.meta.json", transcript.strip_suffix(".jsonl")?, private::file_name(subagent));
    private::read::<SubagentMetadata>(Path::new(&notes)).ok().map(|notes| notes.tool_use_id)
}

fn folder(machine: &Machine, session: &str) -> PathBuf {
    Path::new(&machine.state).join(SESSIONS).join(private::file_name(session))
}

fn file_of(start: &str) -> String {
    format!("call-{}.json", private::file_name(start))
}
