//! Plain text: escaping it, matching it against globs, and finding and hiding the secrets in it.

pub mod escape;
pub mod glob;
pub mod redact;
pub mod settings;
pub mod url;
