//! PowerShell text to a syntax tree.
//!
//! The parser never gives up: it notes the first error and goes on, so that the commands around it are still found.

mod commands;
mod expressions;
mod parser;
mod statements;
mod strings;
pub mod tree;

use parser::Parser;
use tree::Parsed;

/// Brackets, blocks and operators within each other.
pub const MAX_DEPTH: usize = 64;
/// The rest of a longer text is not read.
pub const MAX_BYTES: usize = 1 << 20;

/// Parses a whole script.
pub fn parse(text: &str) -> Parsed {
    let kept = text.get(..text.floor_char_boundary(MAX_BYTES)).unwrap_or_default();
    let mut parser = Parser::new(kept);
    parser.cursor.eat("\u{feff}");
    let mut script = statements::script(&mut parser, None);
    script.body.extend(std::mem::take(&mut parser.attribute_arguments).into_iter().map(statements::silent));
    if kept.len() < text.len() {
        parser.stop("the PowerShell code is too long to read in full");
    }
    Parsed { script: script.into(), error: parser.error }
}
