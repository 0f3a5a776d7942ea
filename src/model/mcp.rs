//! The names of MCP tools, which hosts join to their servers' in two ways.

use super::tool::MCP_PREFIX;
use crate::text::glob;

/// VS Code calls it `mcp_SERVER_TOOL`.
const FLAT_MCP_PREFIX: &str = "mcp_";

/// What an MCP tool's own name may be, the longest first. VS Code's names do not show where the server's ends.
pub fn own_names(name: &str) -> impl Iterator<Item = &str> {
    let (rest, separator) = match name.strip_prefix(MCP_PREFIX) {
        Some(rest) => (rest, "__"),
        None => (name.strip_prefix(FLAT_MCP_PREFIX).unwrap_or_default(), "_"),
    };
    rest.match_indices(separator).filter_map(move |(at, _)| rest.get(at + separator.len()..))
}

/// Whether `name` is VS Code's for a tool that a pattern like `mcp__github__*` matches.
pub fn is_flattened(pattern: &str, name: &str) -> bool {
    name.starts_with(FLAT_MCP_PREFIX) && !name.starts_with(MCP_PREFIX) && glob::stars(&pattern.replace("__", "_"), name)
}
