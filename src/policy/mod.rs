//! Layers of policy, and actions to verdicts with their evidence.

mod anchors;
mod bounds;
mod commands;
mod conditions;
mod decide;
mod evaluation;
mod generated_rule;
mod handover;
mod layer;
mod narrowest;
mod paths;
mod patterns;
mod presets;
mod printed;
mod proposals;
mod reason;
mod regexes;
pub mod review;
mod rules;
mod secrets;
mod verdicts;

pub use bounds::Bounds;
pub use decide::{Engine, judge};
pub use evaluation::{Basis, Evaluation, Finding};
pub use generated_rule::GeneratedRule;
pub use handover::hands_over_code;
pub use layer::{Agent, Layer, Policy, Presets, Restricting};
pub use narrowest::narrowest;
pub use presets::RuleKey;
pub use proposals::Proposer;
pub use secrets::search_marker;

/// How well a restricting rule matches an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    No,
    /// It may reach something that the rule guards. That keeps it from being allowed, and no more.
    BlocksAllow,
    /// Something unknown could make it match.
    Possible,
    Yes,
}

impl From<bool> for Match {
    fn from(matches: bool) -> Self {
        if matches { Self::Yes } else { Self::No }
    }
}
