//! Layers of policy, and actions to verdicts with their evidence.

mod bounds;
mod engine;
mod evaluation;
mod generated_rule;
mod handover;
mod layer;
mod matching;
mod narrowest;
mod presets;
mod proposals;
mod reason;
mod regexes;
pub mod review;
mod rules;
mod verdicts;

pub use bounds::Bounds;
pub use engine::{Engine, judge};
pub use evaluation::{Basis, Evaluation, Finding};
pub use generated_rule::GeneratedRule;
pub use handover::hands_over_code;
pub use layer::{Agent, Layer, Policy, Presets, Restricting};
pub use matching::search_marker;
pub use narrowest::narrowest;
pub use presets::RuleKey;
pub use proposals::Proposer;
pub use rules::Rules;

use matching::Match;
