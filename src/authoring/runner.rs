//! Judging calls on a made-up machine, whose disk holds only an empty repository.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::format::{Rule, Test};
use crate::guard::Guard;
use crate::model::{Access, BaseDirs, Call, Disk, FileKind, Listing, PathState, Unreadable, path, tool};
use crate::policy::{Engine, Evaluation, Finding, Layer, Policy};
use crate::state::example_dirs;

/// A call, and the branch that is checked out when it is made.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestCall {
    pub call: Call,
    pub branch: String,
    /// The state of every path that it changes.
    pub state: Option<PathState>,
    /// The absolute paths of the files that exist, besides the repository.
    pub files: Vec<String>,
}

impl TestCall {
    pub const BRANCH: &str = "main";
    pub const MODE: &str = "default";

    pub fn tool(tool: &str, input: Value, dirs: &BaseDirs) -> Self {
        let (cwd, mode) = (Some(dirs.project.clone()), Some(Self::MODE.into()));
        let call = Call { tool: tool.into(), input, cwd, mode, ..Call::default() };
        Self { call, branch: Self::BRANCH.into(), ..Self::default() }
    }

    pub fn command(command: &str, dirs: &BaseDirs) -> Self {
        Self::tool(tool::BASH, json!({ "command": command }), dirs)
    }

    pub fn of_test(test: &Test, dirs: &BaseDirs) -> Self {
        let Self { mut call, branch, .. } = Self::tool(&test.tool, test.input.clone(), dirs);
        call.cwd = test.cwd.as_ref().map(|cwd| absolute(cwd, dirs)).or(call.cwd);
        let files = test.files.iter().map(|file| absolute(file, dirs)).collect();
        call.mode = test.mode.clone().or(call.mode);
        call.agents.extend(test.agent.clone());
        Self { call, files, state: test.state, branch: test.branch.clone().unwrap_or(branch) }
    }

    /// The same call from `agent`, unless it has an agent already.
    #[must_use]
    pub fn by(mut self, agent: Option<&str>) -> Self {
        if self.call.agents.is_empty() {
            self.call.agents.extend(agent.map(String::from));
        }
        self
    }
}

/// A path that is absolute, under `~`, or relative to the project.
pub(super) fn absolute(written: &str, dirs: &BaseDirs) -> String {
    path::normalize(&path::join(&dirs.project, &path::with_home(&dirs.home, written)))
}

/// One policy, standing alone on the made-up machine.
pub struct TestRunner<'a> {
    engine: Engine<'a>,
    pub layer: &'a Layer,
    pub dirs: &'a BaseDirs,
}

/// A guard with one layer as its whole policy, on the made-up machine.
pub fn alone(layer: &Layer) -> Guard {
    Guard::new(only(layer), example_dirs())
}

/// The layer forgets its files, since where they lie must not show in a result.
pub(super) fn only(layer: &Layer) -> Policy {
    Policy { trusted: Layer { files: Vec::new(), ..layer.clone() }, ..Policy::default() }
}

impl<'a> TestRunner<'a> {
    /// `guard` is as [`alone`] gives it.
    pub fn new(guard: &'a Guard) -> Self {
        Self { engine: guard.engine(), layer: &guard.policy.trusted, dirs: &guard.dirs }
    }

    pub fn judge(&self, test_call: &TestCall) -> Evaluation {
        let disk = EmptyRepository {
            head: path::join(&self.dirs.project, ".git/HEAD"),
            branch: &test_call.branch,
            state: test_call.state,
            files: &test_call.files,
        };
        self.engine.judge(&test_call.call, &disk)
    }
}

/// The rules that match an action or decide it.
pub(super) fn rules_of(finding: &Finding) -> impl Iterator<Item = &Rule> {
    finding.matched.iter().map(AsRef::as_ref).chain(finding.rule())
}

/// The actions that `rule` matches or decides.
pub(super) fn reached<'e>(evaluation: &'e Evaluation, rule: &'e Rule) -> impl Iterator<Item = &'e Finding> {
    evaluation.findings.iter().filter(|finding| rules_of(finding).any(|found| found.origin == rule.origin))
}

struct EmptyRepository<'a> {
    head: String,
    branch: &'a str,
    state: Option<PathState>,
    files: &'a [String],
}

impl Disk for EmptyRepository<'_> {
    /// Nobody tests the removal of what is not there.
    fn assumed_state(&self, access: Access) -> Option<PathState> {
        Some(match self.state {
            Some(PathState::Uncommitted) => PathState::Changed,
            Some(state) => state,
            None if access == Access::Write => PathState::Absent,
            None => PathState::Unknown,
        })
    }

    fn kind(&self, file: &str) -> Option<FileKind> {
        let rest = self.files.iter().chain([&self.head]).find_map(|own| path::beneath(own, file));
        rest.map(|rest| if rest.is_empty() { FileKind::File } else { FileKind::Folder })
    }

    fn link(&self, _: &str) -> Option<String> {
        None
    }

    fn list(&self, folder: &str, _: usize) -> Listing {
        let names: BTreeSet<_> =
            self.files.iter().filter_map(|own| path::parts(path::beneath(own, folder)?).next()).collect();
        let entry = |name: &str| Some((name.into(), self.kind(&path::join(folder, name))?));
        Listing { entries: names.into_iter().filter_map(entry).collect(), complete: true }
    }

    fn read(&self, file: &str, _: usize) -> Result<String, Unreadable> {
        if file == self.head {
            return Ok(format!("ref: refs/heads/{}\n", self.branch));
        }
        self.files.iter().find(|own| *own == file).map(|_| String::new()).ok_or(Unreadable::Missing)
    }
}
