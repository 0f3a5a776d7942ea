//! The policy in force for one project, ready to judge calls. Every command that gives a verdict goes through it.

mod decision;
mod error;
mod secrets;

use std::mem::{self, ManuallyDrop};
use std::path::Path;
use std::{fmt, io};

pub use decision::{Decision, Finding, Rule};
pub use error::{LoadError, PolicyError};

use crate::host::Request;
use crate::model::{BaseDirs, Call};
use crate::policy::{Engine, Evaluation, Policy};
use crate::state::{self, Machine, NamedPolicy, RealDisk};

/// Judges tool calls by the policy of one project.
///
/// The policy is read once, when the guard is made. Each decision looks at the project's files and repository as they
/// are then. A guard never runs a call and writes nothing. It is not `Send`: make one for each thread.
pub struct Guard {
    pub(crate) policy: Policy,
    pub(crate) dirs: BaseDirs,
}

impl Guard {
    /// Loads what the hook would use for a session in the folder `project`: the managed policy, the user's, and the
    /// project's as far as it is trusted. With none of them, the `default` preset applies.
    ///
    /// # Errors
    ///
    /// If `HOME` is not set, `project` is not a folder, or one of the policies does not load.
    pub fn for_project(project: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::checked(project.as_ref(), None)
    }

    /// Loads the policy in `file`, trusted, in place of the user's and the project's, as `--policy` does.
    /// The managed policy still applies.
    ///
    /// # Errors
    ///
    /// As for [`Guard::for_project`].
    pub fn from_file(project: impl AsRef<Path>, file: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::checked(project.as_ref(), Some(NamedPolicy::File(&absolute(file.as_ref())?)))
    }

    /// Like [`Guard::from_file`], for a policy's text. Files that it extends are looked for from `project`.
    ///
    /// # Errors
    ///
    /// As for [`Guard::for_project`].
    pub fn from_toml(project: impl AsRef<Path>, text: &str) -> Result<Self, LoadError> {
        Self::checked(project.as_ref(), Some(NamedPolicy::Text(text)))
    }

    /// The project's absolute path, which `{project}` stands for in rules.
    pub fn project(&self) -> &str {
        &self.dirs.project
    }

    /// Works out what `call` would do, and judges that. What cannot be understood is never allowed, so this cannot fail.
    ///
    /// A `cwd` that is not absolute counts as unknown.
    pub fn decide(&self, call: &Call) -> Decision {
        let cwd = call.cwd.clone().filter(|cwd| cwd.starts_with('/'));
        Decision::new(&self.evaluate(&Call { cwd, ..call.clone() }), call)
    }

    fn checked(project: &Path, named: Option<NamedPolicy>) -> Result<Self, LoadError> {
        let machine = Machine::from_env().ok_or(LoadError::NoHome)?;
        project.read_dir().map_err(|source| LoadError::Path { path: project.into(), source })?;
        let project = state::locate("/", &absolute(project)?);
        let policy = state::load_named(&machine, &project, named);
        if !policy.problems.is_empty() {
            return Err(LoadError::Policy(policy.problems.into_iter().map(PolicyError).collect()));
        }
        Ok(Self::new(policy, machine.dirs(&project)))
    }

    pub(crate) fn new(policy: Policy, dirs: BaseDirs) -> Self {
        Self { policy, dirs }
    }

    /// Never fails: under a policy that does not load, every call asks, and `policy.problems` says why.
    pub(crate) fn load(machine: &Machine, project: &str, policy_file: Option<&str>) -> Self {
        Self::new(state::load(machine, project, policy_file), machine.dirs(project))
    }

    /// For many calls or a made-up disk. It keeps the specs and rules that it has decoded.
    pub(crate) fn engine(&self) -> Engine<'_> {
        Engine::new(&self.policy, &self.dirs)
    }

    pub(crate) fn evaluate(&self, call: &Call) -> Evaluation {
        self.engine().judge(call, &RealDisk)
    }

    /// Judges every part of a request, and makes the strictest its `call`.
    pub(crate) fn evaluate_request(&self, request: &mut Request) -> Evaluation {
        // The process ends soon, which frees the decoded specs and rules faster than dropping them would.
        let engine = ManuallyDrop::new(self.engine());
        let rank = |it: &Evaluation| (it.verdict, it.observed.as_deref().unwrap_or(it).verdict);
        let mut strictest = engine.judge(&request.call, &RealDisk);
        for part in &mut request.more {
            let evaluation = engine.judge(part, &RealDisk);
            if rank(&evaluation) > rank(&strictest) {
                strictest = evaluation;
                mem::swap(&mut request.call, part);
            }
        }
        strictest
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard").field("project", &self.project()).finish_non_exhaustive()
    }
}

fn absolute(path: &Path) -> Result<String, LoadError> {
    let text = |path: std::path::PathBuf| {
        path.into_os_string().into_string().map_err(|_| io::Error::other("the path is not UTF-8"))
    };
    std::path::absolute(path).and_then(text).map_err(|source| LoadError::Path { path: path.into(), source })
}
