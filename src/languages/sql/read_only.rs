//! Text for which the sqlite3 shell certainly only reads its database. Whatever is unusual does not count.

use crate::text::lists;

pub fn only_reads_sqlite(code: &str) -> bool {
    let code = code.to_ascii_lowercase();
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let words = || code.split(|letter| !is_name(letter));
    if let Some(command) = code.strip_prefix('.') {
        return command.chars().all(|letter| is_name(letter) || letter == ' ')
            && command.split(' ').next().is_some_and(|name| lists::SQLITE_VIEWING_COMMANDS.has(name));
    }
    // A semicolon or bracket in a string is taken for a real one, which can only turn the answer to no.
    let is_query = |statement: &str| {
        let mut words = statement.trim_start().split(|letter| !is_name(letter));
        match words.next() {
            Some("select" | "with") => true,
            Some("pragma") => words.next().is_some_and(|name| lists::SQLITE_VIEWING_PRAGMAS.has(name)),
            _ => statement.trim().is_empty(),
        }
    };
    let calls_listed = |(at, _)| {
        let before = code.get(..at).unwrap_or_default().trim_end();
        let name = before.rsplit(|letter| !is_name(letter)).next().unwrap_or_default();
        before.ends_with(['(', ',', '=', '<', '>', '+', '-', '*', '/', '|'])
            || lists::SQLITE_PLAIN_CALLS.has(name)
            || lists::SQLITE_VIEWING_PRAGMAS.has(name)
    };
    // These lines are commands, or end a statement.
    let is_for_shell = |line: &str| line.trim_start().starts_with(['.', '/', '#']) || line.trim() == "go";
    code.is_ascii()
        && !code.contains("--")
        && !code.contains("/*")
        && !code.lines().any(is_for_shell)
        && !words().any(|word| lists::SQLITE_UNSAFE_WORDS.has(word))
        && code.split(';').all(is_query)
        && code.match_indices('(').all(calls_listed)
}
