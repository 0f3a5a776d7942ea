//! `sqlite3 app.db 'select ...'`, which is a read of that file and runs no code.

use super::ParsedCommand;
use crate::analysis::Context;
use crate::analysis::fs::is_on_disk;
use crate::format::Origin;
use crate::languages::only_reads_sqlite;
use crate::model::{Effect, Via};
use crate::text::lists;

/// Gives such a command the `query` effect in place of `code`.
pub fn classify_query(cx: &Context, ParsedCommand { parsed, process, .. }: &mut ParsedCommand) {
    // A user's own spec has the last word.
    let is_built_in = || parsed.spec.as_ref().is_some_and(|spec| spec.origin == Origin::default());
    if !lists::SQLITE_PROGRAMS.has(parsed.program()) || !is_built_in() {
        return;
    }
    // Given no statement it reads them from its input, and a name with a colon may be a URI with options.
    let [file, statements @ ..] = parsed.operands.as_slice() else { return };
    let is_query = !statements.is_empty()
        && statements.iter().all(|code| code.known().is_some_and(only_reads_sqlite))
        && file.known().is_some_and(|name| !name.contains(':'))
        && file.glob.is_none()
        && parsed.flags.iter().all(|flag| lists::SQLITE_DISPLAY_FLAGS.has(&flag.name));
    // It creates a database that is missing.
    if is_query && (parsed.has_any(&["-readonly"]) || is_on_disk(cx, process, &file.text)) {
        parsed.effects.retain(|own| *own != (Effect::Code, Via::Itself));
        parsed.effects.push((Effect::Query, Via::Itself));
    }
}
