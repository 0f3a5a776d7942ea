//! Adding allow rules for one call to a policy file or to a session, and `approve --remember`, which does that.

use std::cell::RefCell;
use std::fmt::Display;
use std::fs;

use serde::Serialize;

use crate::Guard;
use crate::authoring::{GeneratedRule, add_rules, narrowest, policy_text};
use crate::model::{Call, Context, Disk, Error, Verdict, path};
use crate::state::requests::Record;
use crate::state::{EditableFile, Machine, PROJECT_POLICY, RealDisk, sessions, trust};

const MAX_SESSION_BYTES: usize = 1 << 20;

#[derive(Serialize)]
pub struct Remembered {
    pub file: String,
    /// As TOML.
    pub rules: String,
}

/// A file that takes rules.
#[derive(Clone)]
pub enum Destination {
    /// The user's policy, or the hook's `--policy`.
    Trusted(String),
    /// The policy of the project in this folder.
    Project(String),
    Session(String),
}

/// Rules that are ready to be added to a file.
pub struct Addition {
    pub shown: Remembered,
    destination: Destination,
    file: EditableFile,
    new_text: String,
}

impl Destination {
    pub fn file(&self, machine: &Machine) -> String {
        match self {
            Self::Trusted(file) => file.clone(),
            Self::Project(folder) => path::join(folder, PROJECT_POLICY),
            Self::Session(session) => sessions::rules(machine, session),
        }
    }
}

impl Addition {
    pub fn new(
        machine: &Machine,
        guard: &Guard,
        destination: Destination,
        mut rules: Vec<GeneratedRule>,
    ) -> Result<Self, Error> {
        let path = destination.file(machine);
        let file = EditableFile::read(path.clone().into())?;
        let loaded = guard.policy.layers().flat_map(|layer| &layer.rules).map(AsRef::as_ref);
        let own: Vec<_> = loaded.filter(|rule| rule.origin.file == path).collect();
        let text = policy_text::with_ids(&file.text, &own, &mut rules);
        let rules = GeneratedRule::toml(&rules);
        let new_text = policy_text::with_rules(&text, &rules).context(format_args!("cannot add to {path}"))?;
        Ok(Self { shown: Remembered { file: path, rules }, destination, file, new_text })
    }

    /// Writes the file, and puts it back as it was unless the guard that `load` then gives allows `call`.
    pub fn apply(&self, machine: &Machine, call: &Call, load: impl Fn() -> Guard) -> Result<(), Error> {
        let Self { shown: Remembered { file: path, rules }, file, new_text, .. } = self;
        if EditableFile::read(file.path.clone())?.text != file.text {
            return Err(Error::new(format_args!("{path} has just been changed by something else")));
        }
        let existed = file.path.exists();
        let was_trusted = RefCell::default();
        match &self.destination {
            Destination::Trusted(_) => {}
            Destination::Project(folder) => trust::amend(machine, folder, &|trusted| {
                was_trusted.replace(trusted.to_owned());
                if trusted == file.text {
                    new_text.clone()
                } else {
                    policy_text::with_rules(trusted, rules).unwrap_or_else(|_| trusted.into())
                }
            })?,
            Destination::Session(session) => {
                sessions::create(machine, session).context(format_args!("cannot write {path}"))?;
            }
        }
        let outcome = file.replace(new_text, 0o644).context(format_args!("cannot write {path}")).and_then(|()| {
            let after = load();
            if after.policy.problems.is_empty() && after.evaluate(call).verdict == Verdict::Allow {
                return Ok(());
            }
            let undone = if existed {
                file.replace(&file.text, 0o644)
            } else {
                fs::canonicalize(path).and_then(fs::remove_file)
            };
            undone.context(format_args!("the new rule does not work, and cannot be taken out of {path}"))?;
            Err(Error::new(format_args!(
                "a rule in {path} would not allow it: another policy holds it back, or that file is only observed"
            )))
        });
        if let (Err(_), Destination::Project(folder)) = (&outcome, &self.destination) {
            trust::amend(machine, folder, &|_| was_trusted.borrow().clone())?;
        }
        outcome
    }
}

/// Adds to `guard` the rules that a person has allowed for one session. A file that does not load adds none.
pub fn add_session_rules(guard: &mut Guard, machine: &Machine, session: &str) {
    let file = sessions::rules(machine, session);
    if let Ok(text) = RealDisk.read(&file, MAX_SESSION_BYTES) {
        add_rules(&mut guard.policy, &file, &text);
    }
}

/// `None` if the policy allows the call already. After a failure the file is as it was.
pub fn remember(machine: &Machine, record: &Record, guard: &Guard, call: &Call) -> Result<Option<Remembered>, Error> {
    let rules = narrowest(call, &guard.policy, &guard.dirs, &RealDisk).map_err(cannot)?;
    if rules.is_empty() {
        return Ok(None);
    }
    let destination = Destination::Trusted(record.policy.clone().unwrap_or_else(|| machine.user_policy()));
    let addition = Addition::new(machine, guard, destination, rules).map_err(cannot)?;
    addition
        .apply(machine, call, || Guard::load(machine, &record.project, record.policy.as_deref()))
        .map_err(cannot)?;
    Ok(Some(addition.shown))
}

fn cannot(why: impl Display) -> Error {
    Error::with_help(
        format_args!("this call cannot be remembered: {why}"),
        "nothing changed; approve it without --remember",
    )
}
