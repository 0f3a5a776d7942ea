//! Policies as code: running a policy's examples and tests, warning of doubtful rules, and comparing two policies.

mod entries;
mod examples;
mod expectations;
mod lints;
mod probes;
mod proof;
mod samples;
mod trial;
mod view;

pub use entries::entries;
pub use examples::{example, is_example};
pub use expectations::{Results, run};
pub use lints::{Lint, lint};
pub use probes::probes;
pub use proof::{Unproven, unproven};
pub use trial::{TestRunner, Trial, alone};
