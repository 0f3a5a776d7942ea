//! The policy in force on this machine, ready to judge calls. The hook and `--explain` both go through it.

use std::mem::{self, ManuallyDrop};

use super::environment::current_folder;
use super::outcome::Error;
use crate::host::{Host, Request, claude};
use crate::model::path::normalize;
use crate::model::{BaseDirs, Call};
use crate::policy::{self, Engine, Evaluation, Policy};
use crate::state::{self, Machine, RealDisk, find_project};

pub struct Judge {
    pub policy: Policy,
    pub dirs: BaseDirs,
}

impl Judge {
    /// `policy_file` stands in for the user's and the project's policies.
    pub fn new(machine: &Machine, project: &str, policy_file: Option<&str>) -> Self {
        Self { policy: state::load(machine, project, policy_file), dirs: machine.dirs(project) }
    }

    pub fn evaluate(&self, call: &Call) -> Evaluation {
        policy::judge(call, &self.policy, &self.dirs, &RealDisk)
    }

    /// Judges every part of a request, and makes the one that decides its `call`.
    pub fn strictest(&self, request: &mut Request) -> Evaluation {
        // The process ends soon, which frees the decoded specs and rules faster than dropping them would.
        let engine = ManuallyDrop::new(Engine::new(&self.policy, &self.dirs));
        let mut strictest = engine.judge(&request.call, &RealDisk);
        for part in &mut request.more {
            let evaluation = engine.judge(part, &RealDisk);
            if evaluation.verdict > strictest.verdict {
                strictest = evaluation;
                mem::swap(&mut request.call, part);
            }
        }
        strictest
    }
}

/// Another host may have been started from Claude Code, so that one's variable says nothing about its project.
pub fn project_for(request: &Request) -> Result<String, Error> {
    let start = request.workspace.iter().chain(&request.call.cwd).find(|folder| folder.starts_with('/'));
    match (request.host, start) {
        (Host::Claude, _) | (_, None) => project_of(&request.call),
        (_, Some(folder)) => Ok(find_project(folder)),
    }
}

/// The project that the host names, or else the one in which the call starts.
pub fn project_of(call: &Call) -> Result<String, Error> {
    Ok(match (claude::project_folder(), &call.cwd) {
        (Some(project), _) => normalize(&project),
        (None, Some(cwd)) => find_project(cwd),
        (None, None) => find_project(&current_folder()?),
    })
}
