//! TOML text to checked rules and specs. No I/O, so that build.rs can include it.

mod diagnostic;
mod document;
mod flags;
mod ids;
pub mod keys;
mod layer;
mod pattern;
mod read;
mod rule;
mod schema;
mod sparse;
mod spec;
mod spec_keys;
mod strings;
pub mod table;
mod tool_spec;
mod traits;

pub use diagnostic::{Diagnostic, Origin, did_you_mean};
pub use document::{AgentTable, DIGEST_PREFIX, Document, Log, Name, Test};
pub use flags::{FlagSpec, Flags};
pub use ids::check_ids;
pub use layer::{Agent, Layer, Observed, Presets};
pub use pattern::Pattern;
pub use read::MODES;
pub use rule::{Matcher, Paths, Rule};
pub use schema::json_schema;
pub use spec::{Behaviour, Case, Operand, PatternSyntax, Role, Spec, Style};
pub use strings::Strings;
pub use tool_spec::{FieldRole, ToolSpec};
pub use traits::{
    CopyMode, DefaultOutput, FilterSyntax, Forge, HostsIn, Prints, Processes, ShellDialect, Traits, Trigger,
};
