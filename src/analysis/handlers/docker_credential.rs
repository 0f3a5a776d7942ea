//! Docker's credential helpers, which share one protocol under many names.

use crate::analysis::CommandLine;
use crate::programs::{self, Catalog, Invocation};

/// `docker-credential-pass` has the spec of `docker-credential`, unless it has its own.
pub fn parse_helper(catalog: &Catalog, name: &str, line: CommandLine) -> Option<Invocation> {
    catalog.child_name("", name).is_none().then(|| programs::read(catalog, "docker-credential", line.args()))
}
