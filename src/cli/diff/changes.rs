//! Finding the calls that two policies judge differently.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::cli::environment;
use crate::cli::outcome::Error;
use crate::cli::policy_file::PolicyFile;
use crate::cli::replay::source;
use crate::host::history::{History, Record};
use crate::model::{Call, Verdict, path};
use crate::policy::review::{self, TestRunner, Trial};
use crate::policy::{Engine, Evaluation, Finding};
use crate::state::{self, RealDisk};
use crate::text::redact;

/// How many different calls of a history are kept for each direction. The rest are only counted.
const KEPT: usize = 1_000;

#[derive(serde::Serialize)]
pub struct Decision {
    pub verdict: Verdict,
    pub rule: Option<String>,
}

pub struct Change {
    pub call: Call,
    /// The checked-out branch of a made-up call.
    pub branch: Option<String>,
    pub old: Decision,
    pub new: Decision,
    /// How often it was made in the history; 0 for a call that comes from a policy.
    pub times: usize,
}

#[derive(Default)]
pub struct Changes {
    pub loosened: Vec<Change>,
    pub tightened: Vec<Change>,
    /// How many calls came from the policies and presets.
    pub probes: usize,
    pub history: Option<Tally>,
}

#[derive(Default, serde::Serialize)]
pub struct Tally {
    pub calls: usize,
    pub loosened: usize,
    pub tightened: usize,
    /// Damaged lines, and calls of which a log kept only the start.
    pub skipped: u64,
}

impl From<Evaluation> for Decision {
    fn from(evaluation: Evaluation) -> Self {
        let rule = evaluation.deciding().and_then(Finding::rule).map(|rule| rule.id.clone());
        Self { verdict: evaluation.verdict, rule }
    }
}

impl Changes {
    pub fn on_probes(old: &PolicyFile, new: &PolicyFile) -> Self {
        let dirs = state::example_dirs();
        let policies = [old, new].map(|policy| review::alone(&policy.layer));
        let benches = policies.each_ref().map(|policy| TestRunner::new(policy, &dirs));
        let documents: Vec<_> = old.documents.iter().chain(&new.documents).collect();
        let compare = |trial: Trial| {
            let [old, new] = benches.each_ref().map(|bench| bench.judge(&trial).into());
            Change { call: trial.call, branch: Some(trial.branch), old, new, times: 0 }
        };
        let verdicts = |change: &Change| (change.old.verdict, change.new.verdict);
        let mut changes = Self::default();
        for (trial, by_agents) in review::probes(&[&old.layer, &new.layer], &documents, &dirs) {
            changes.probes += 1 + by_agents.len();
            let plain = compare(trial);
            let same = verdicts(&plain);
            changes.add(plain);
            by_agents.into_iter().map(compare).filter(|own| verdicts(own) != same).for_each(|own| changes.add(own));
        }
        for all in [&mut changes.loosened, &mut changes.tightened] {
            all.sort_by_key(|change| change.call.agents.len());
        }
        changes
    }

    fn add(&mut self, change: Change) {
        if change.new.verdict < change.old.verdict {
            self.loosened.push(change);
        } else if change.new.verdict > change.old.verdict {
            self.tightened.push(change);
        }
    }

    /// Real calls name real paths, so they are judged on this machine's disk, each in its own project.
    pub fn add_history(&mut self, paths: &[PathBuf], old: &PolicyFile, new: &PolicyFile) -> Result<(), Error> {
        let (machine, here) = (environment::machine()?, environment::current_folder()?);
        let start = |record: &Record| {
            let folder = record.start.as_deref().or(record.call.cwd.as_deref()).unwrap_or(&here);
            path::join(&here, folder)
        };
        let mut history = History::new(source::files(paths)?);
        let mut seen = Seen::default();
        let mut next = history.next().transpose().map_err(Error::new)?;
        while let Some(folder) = next.as_ref().map(start) {
            let project = state::find_project(&folder);
            let mut dirs = machine.dirs(&project);
            // Both sides guard the same files, or editing either policy would show as a change.
            dirs.policy_files.extend(old.layer.files.iter().chain(&new.layer.files).cloned());
            let policies =
                [old, new].map(|own| review::alone(&state::load(&machine, &project, Some(&own.path)).trusted));
            let engines = policies.each_ref().map(|policy| Engine::new(policy, &dirs));
            while let Some(record) = next.take_if(|record| start(record) == folder) {
                seen.add(record, &engines);
                next = history.next().transpose().map_err(Error::new)?;
            }
        }
        seen.tally.skipped += history.damaged;
        for (all, kept) in [(&mut self.loosened, seen.loosened), (&mut self.tightened, seen.tightened)] {
            all.extend(kept.into_values());
            all.sort_by_key(|change| std::cmp::Reverse(change.times));
        }
        self.history = Some(seen.tally);
        Ok(())
    }
}

/// A call's tool, input and agents, and its two verdicts.
type Key = (String, String, Vec<String>, Verdict, Verdict);

#[derive(Default)]
struct Seen {
    tally: Tally,
    loosened: BTreeMap<Key, Change>,
    tightened: BTreeMap<Key, Change>,
}

impl Seen {
    fn add(&mut self, Record { mut call, cut, .. }: Record, engines: &[Engine; 2]) {
        if cut {
            self.tally.skipped += 1;
            return;
        }
        self.tally.calls += 1;
        let [old, new]: [Decision; 2] = engines.each_ref().map(|engine| engine.judge(&call, &RealDisk).into());
        let (total, kept) = match new.verdict.cmp(&old.verdict) {
            std::cmp::Ordering::Less => (&mut self.tally.loosened, &mut self.loosened),
            std::cmp::Ordering::Greater => (&mut self.tally.tightened, &mut self.tightened),
            std::cmp::Ordering::Equal => return,
        };
        *total += 1;
        // A file's new contents say nothing of a verdict, and have no place in a pull request.
        if let Some(field) = Call::SUBJECTS.into_iter().find(|field| call.field(field).is_some()) {
            call.input = serde_json::json!({ field: call.field(field) });
        }
        call.input = redact::json(&call.input);
        let key = (call.tool.clone(), call.input.to_string(), call.agents.clone(), old.verdict, new.verdict);
        if kept.len() < KEPT || kept.contains_key(&key) {
            kept.entry(key).or_insert(Change { call, branch: None, old, new, times: 0 }).times += 1;
        }
    }
}
