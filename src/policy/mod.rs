//! Layers of policy, and actions to verdicts with their evidence.

mod boundary;
mod bounds;
mod engine;
mod evaluation;
mod layer;
mod matching;
mod presets;
mod reason;
mod rules;
mod verdicts;

pub use boundary::Boundary;
pub use engine::{Engine, judge};
pub use evaluation::{Basis, Evaluation, Finding};
pub use layer::{Agent, Layer, Policy, PolicyText, Presets, ProjectPolicy, Restricting, Trust};
pub use matching::search_marker;
pub use presets::RuleKey;
pub use rules::Rules;
