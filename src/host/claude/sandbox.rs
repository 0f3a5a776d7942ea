//! The settings of Claude Code's sandbox, and the record of which of them are callvet's.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::host::hooks_file::Settings;
use crate::model::Error;
use crate::policy::Boundary;

/// From the project's root. The rule `guard.leave-sandbox` looks for it.
pub const RECORD_FILE: &str = ".claude/callvet-sandbox.json";
pub const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

pub const ENABLED: &str = "sandbox.enabled";
pub const AUTO_ALLOW: &str = "sandbox.autoAllowBashIfSandboxed";
pub const FAIL_IF_UNAVAILABLE: &str = "sandbox.failIfUnavailable";
pub const DENY_READ: &str = "sandbox.filesystem.denyRead";
pub const DENY_WRITE: &str = "sandbox.filesystem.denyWrite";
pub const ALLOW_WRITE: &str = "sandbox.filesystem.allowWrite";

/// What callvet has put into the local settings, so that it changes and removes nothing else.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    /// The switches that it turned on, each with its earlier value.
    switches: BTreeMap<String, Option<bool>>,
    /// The entries that it added to each list.
    entries: BTreeMap<String, BTreeSet<String>>,
    /// The lists and objects that it made for them.
    made: BTreeSet<String>,
}

fn lists(boundary: &Boundary) -> [(&'static str, BTreeSet<String>); 5] {
    [
        (DENY_READ, &boundary.deny_read | &boundary.deny_read_patterns),
        (DENY_WRITE, boundary.deny_write.clone()),
        (ALLOW_WRITE, boundary.allow_write.clone()),
        ("sandbox.network.allowedDomains", boundary.allow_hosts.clone()),
        ("sandbox.network.deniedDomains", boundary.deny_hosts.clone()),
    ]
}

impl Record {
    pub const VERSION: u32 = 1;

    /// Makes the settings enforce `boundary`, or with `None` takes out what this record lists. Returns the new record.
    pub fn update(&self, settings: &mut Settings, boundary: Option<&Boundary>) -> Result<Self, Error> {
        let lists = lists(boundary.unwrap_or(&Boundary::default()));
        let outer = |key: &'static str| key.match_indices('.').filter_map(|(end, _)| key.get(..end)).chain([key]);
        let containers: BTreeSet<_> = lists.iter().flat_map(|(key, _)| outer(key)).collect();
        let is_ours = |key: &&str| self.made.contains(*key) || settings.value(key).is_none();
        let made: Vec<_> = containers.into_iter().filter(is_ours).collect();

        let mut record = Self { version: Self::VERSION, ..Self::default() };
        for key in [ENABLED, AUTO_ALLOW, FAIL_IF_UNAVAILABLE] {
            match boundary {
                Some(_) => record.switches.extend(self.switch_on(settings, key)?.map(|earlier| (key.into(), earlier))),
                None => self.switch_back(settings, key)?,
            }
        }
        for (key, wanted) in &lists {
            let ours = self.entries.get(*key).cloned().unwrap_or_default();
            let present = BTreeSet::from_iter(settings.strings(key));
            wanted.difference(&present).try_for_each(|entry| settings.push(key, entry))?;
            ours.difference(wanted).for_each(|entry| settings.pull(key, entry));
            let theirs = &present - &ours;
            record.entries.extend(Some((key.to_string(), wanted - &theirs)).filter(|(_, ours)| !ours.is_empty()));
        }
        // The innermost first.
        for key in made.into_iter().rev() {
            match settings.value(key) {
                Some(value) if value == json!([]) || value == json!({}) => settings.remove(key),
                Some(_) => _ = record.made.insert(key.into()),
                None => {}
            }
        }
        Ok(record)
    }

    /// What callvet added to one list.
    pub fn entries(&self, key: &str) -> impl Iterator<Item = &String> {
        self.entries.get(key).into_iter().flatten()
    }

    /// Both records in one, which is right for the settings before and after a change.
    #[must_use]
    pub fn with(&self, other: &Self) -> Self {
        let mut both = other.clone();
        both.made.extend(self.made.iter().cloned());
        for (key, entries) in &self.entries {
            both.entries.entry(key.clone()).or_default().extend(entries.iter().cloned());
        }
        both
    }

    /// The value to go back to, if the switch is callvet's.
    fn switch_on(&self, settings: &mut Settings, key: &str) -> Result<Option<Option<bool>>, Error> {
        let not_a_switch = || Error::new(format_args!("`{key}` is not true or false"));
        match settings.value(key).map(|value| value.as_bool().ok_or_else(not_a_switch)).transpose()? {
            Some(true) => Ok(self.switches.get(key).copied()),
            // Whoever wants to be asked all the same has made the stricter choice.
            Some(false) if key == AUTO_ALLOW => Ok(None),
            earlier => settings.set(key, &true.into()).map(|()| Some(earlier)),
        }
    }

    fn switch_back(&self, settings: &mut Settings, key: &str) -> Result<(), Error> {
        match self.switches.get(key).filter(|_| settings.value(key) == Some(true.into())) {
            Some(Some(earlier)) => settings.set(key, &(*earlier).into())?,
            Some(None) => settings.remove(key),
            None => {}
        }
        Ok(())
    }
}
