//! Which call started each subagent. The hook holds a subagent to its ancestors' bounds, so a replay must know them.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Deserialize;

const MAX_META_BYTES: u64 = 1 << 20;

/// A file of history, with what its place and the `.meta.json` beside it say.
pub struct Transcript {
    pub path: PathBuf,
    /// The same for a session's file and those of its subagents.
    pub session: PathBuf,
    pub is_subagent: bool,
    pub meta: Meta,
}

#[derive(Default, Deserialize)]
pub struct Meta {
    #[serde(rename = "agentType")]
    pub agent: Option<String>,
    /// The id of the call that started it.
    #[serde(rename = "toolUseId")]
    pub call: Option<String>,
}

/// What a subagent takes over from the call that started it.
#[derive(Clone, Default)]
pub struct Parent {
    /// The caller and its own ancestors.
    pub agents: Vec<String>,
    pub mode: Option<String>,
    pub start: Option<Rc<str>>,
}

/// One session's calls that can start a subagent.
#[derive(Default)]
pub struct Lineage {
    by_call: HashMap<String, Parent>,
    latest: Option<String>,
}

impl Transcript {
    pub fn new(path: PathBuf) -> Self {
        let above = path.ancestors().find(|folder| folder.ends_with("subagents")).and_then(Path::parent);
        let session = above.map_or_else(|| path.with_extension(""), Into::into);
        Self { session, is_subagent: above.is_some(), meta: meta(&path).unwrap_or_default(), path }
    }
}

fn meta(transcript: &Path) -> Option<Meta> {
    let file = Some(transcript.with_extension("meta.json")).filter(|file| file.is_file())?;
    let text = io::read_to_string(File::open(file).ok()?.take(MAX_META_BYTES)).ok()?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
}

impl Lineage {
    pub fn add(&mut self, call: &str, parent: Parent) {
        self.by_call.insert(call.into(), parent);
        self.latest = Some(call.into());
    }

    pub fn is_empty(&self) -> bool {
        self.by_call.is_empty()
    }

    pub fn started(&self, subagent: &Transcript) -> bool {
        subagent.meta.call.as_ref().is_some_and(|call| self.by_call.contains_key(call))
    }

    /// Where the call is not known, as for a forked skill, any may have started the subagent. The hook assumes the same.
    pub fn parent(&self, call: Option<&str>) -> Parent {
        call.and_then(|call| self.by_call.get(call)).cloned().unwrap_or_else(|| {
            let all: BTreeSet<_> = self.by_call.values().flat_map(|parent| &parent.agents).cloned().collect();
            let latest = self.latest.as_ref().and_then(|call| self.by_call.get(call));
            Parent { agents: Vec::from_iter(all), ..latest.cloned().unwrap_or_default() }
        })
    }
}
