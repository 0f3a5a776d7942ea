//! The layers that are in force together, and how far each is trusted.

use std::rc::Rc;

use crate::format::Diagnostic;
pub use crate::format::{Agent, Layer, Presets};

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// Judged alone. What it stops stays stopped.
    pub managed: Option<Layer>,
    /// The user's layer, merged with the trusted version of the project's, if there is one.
    pub trusted: Layer,
    /// What `trusted` would be if the project's policy were trusted as it is now. It can only make a verdict stricter.
    pub untrusted: Option<Layer>,
    /// The policies of the folders around the project's, and what can still be read of those that do not load.
    pub restricting: Vec<Restricting>,
    /// Why some file did not load. Any problem makes every call ask.
    pub problems: Vec<Diagnostic>,
    /// The project's own policy, if it has one.
    pub project: Option<ProjectPolicy>,
    /// Every file that these layers were read from.
    pub files: Vec<PolicyText>,
    /// The same policy with all that is marked `observe` enforced, if anything is. It decides nothing.
    pub observed: Option<Box<Policy>>,
}

#[derive(Clone, Debug)]
pub struct ProjectPolicy {
    /// The folder that holds its `.claude`.
    pub folder: String,
    pub trust: Trust,
}

/// How far a project's policy is trusted. `is_copied` says whether there is a copy of the trusted version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trust {
    Untrusted,
    /// Another version was trusted, and `digest` is this one's.
    Edited {
        digest: String,
        is_copied: bool,
    },
    Trusted {
        is_copied: bool,
    },
    /// The managed policy trusts whatever lies in its folder.
    ByFolder,
}

impl Trust {
    /// Whether the policy counts in full, as it is now.
    pub fn is_whole(&self) -> bool {
        matches!(self, Self::Trusted { .. } | Self::ByFolder)
    }
}

#[derive(Clone, Debug)]
pub struct PolicyText {
    /// `managed`, `user` or `project`.
    pub layer: &'static str,
    pub trusted: bool,
    pub path: String,
    pub text: Rc<String>,
}

/// A layer that is judged apart, and counts only where it stops a call.
#[derive(Clone, Debug)]
pub struct Restricting {
    pub layer: Layer,
    /// If not, its `defer` is an `ask`.
    pub trusted: bool,
}

impl Policy {
    /// Whether files are saved for undo. The managed policy has the last word, and an untrusted one has none.
    pub fn saves(&self) -> bool {
        self.managed.as_ref().and_then(|managed| managed.undo).or(self.trusted.undo).unwrap_or(true)
    }

    pub fn trusted_layers(&self) -> impl Iterator<Item = &Layer> {
        let restricting = self.restricting.iter().filter(|it| it.trusted).map(|it| &it.layer);
        [&self.trusted].into_iter().chain(restricting).chain(&self.managed)
    }

    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        let restricting = self.restricting.iter().map(|restricting| &restricting.layer);
        [&self.trusted].into_iter().chain(&self.untrusted).chain(restricting).chain(&self.managed)
    }
}
