//! What the tests, oracles and fuzz targets use of the private modules. It is not an API: any release may change it.
//!
//! Items are named one by one, so that the compiler still reports what nothing uses.

pub mod text {
    pub use crate::text::glob;
}

pub mod model {
    pub use crate::model::{
        Access, Action, ActionKind, BaseDirs, Call, Disk, Effect, FileKind, Hole, Listing, NoDisk, PathState, PathUse,
        Piece, Run, Text, UnknownKind, Unreadable, Verdict, path,
    };
}

pub mod format {
    pub use crate::format::{Document, FlagSpec, Log, Matcher, Operand, Role, Spec, keys};
}

pub mod shell {
    pub use crate::shell::{parse, parse_expansions};
}

pub mod languages {
    pub use crate::languages::{cmd, powershell, steps};
}

pub mod git {
    pub use crate::git::{FileState, Repositories, Repository, Setting};
}

pub mod programs {
    pub use crate::programs::Catalog;
}

pub mod analysis {
    pub use crate::analysis::{BudgetedDisk, Workspace, analyse, limits};
}

pub mod policy {
    pub use crate::policy::{Basis, Engine, Evaluation, Layer, Policy, Presets, RuleKey, judge};
}

pub mod host {
    pub use crate::host::{Event, Host, MAX_PAYLOAD_BYTES, claude, history};
}

pub mod state {
    pub use crate::state::{
        Machine, RealDisk, example_dirs, find_project, load, load_file, policy_hash, requests, trust,
    };
}

pub mod authoring {
    pub use crate::authoring::{TestCall, TestRunner, alone, diff, narrowest};
}

pub mod hook {
    pub use crate::hook::refusal;
}
