//! TOML text to checked rules and specs. No I/O, so that build.rs can include it.

mod alphabet;
mod diagnostic;
mod document;
mod flags;
pub mod keys;
mod paths;
mod read;
mod rule;
mod spec;
pub mod table;

pub use alphabet::Alphabet;
pub use diagnostic::{Diagnostic, Origin, did_you_mean};
pub use document::{AgentTable, Document, Log, Name, Test};
pub use flags::{FlagSpec, Flags};
pub use paths::Paths;
pub use read::MODES;
pub use rule::{Example, Matcher, Pattern, Rule};
pub use spec::{Behaviour, Case, Operand, Role, Spec, Style};
