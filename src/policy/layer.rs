//! The layers that are in force together, and how far each is trusted.

use crate::format::Diagnostic;
pub use crate::format::{Agent, Layer, Presets};

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// Judged alone. What it stops stays stopped.
    pub managed: Option<Layer>,
    /// The user's layer, merged with the project's if that is trusted.
    pub trusted: Layer,
    /// What `trusted` would be if the project's policy were trusted. It can only make a verdict stricter.
    pub untrusted: Option<Layer>,
    /// The policies of the folders around the project's, and what can still be read of those that do not load.
    pub restricting: Vec<Restricting>,
    /// Why some file did not load. Any problem makes every call ask.
    pub problems: Vec<Diagnostic>,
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

    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        let restricting = self.restricting.iter().map(|restricting| &restricting.layer);
        [&self.trusted].into_iter().chain(&self.untrusted).chain(restricting).chain(&self.managed)
    }
}
