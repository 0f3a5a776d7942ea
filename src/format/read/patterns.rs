//! Checking one entry of a rule: a command, regex, host, tool, mode or effect.

use super::reader::{Parsed, UnlocatedError, choice};
use crate::format::{Pattern, did_you_mean};
use crate::model::{Effect, PathState, tool};

/// Hosts add modes and tools, so any name is accepted except a misspelling of one of these.
pub const MODES: [&str; 6] = ["default", "acceptEdits", "plan", "dontAsk", "bypassPermissions", "auto"];
const TOOLS: [&str; 9] = [
    tool::BASH,
    tool::READ,
    tool::WRITE,
    tool::EDIT,
    tool::GLOB,
    tool::GREP,
    tool::NOTEBOOK_EDIT,
    tool::WEB_FETCH,
    tool::WEB_SEARCH,
];

pub fn text(text: &str) -> Parsed<String> {
    if text.trim().is_empty() {
        return Err(UnlocatedError::new("this string is empty").help("fill it in or remove it"));
    }
    Ok(text.into())
}

pub fn command(pattern: &str) -> Parsed<Vec<String>> {
    let pattern = pattern.trim();
    // Pasted from a web page, `git push` can be one word that no command has.
    if let Some(letter) = pattern.chars().find(|letter| letter.is_whitespace() && !letter.is_ascii()) {
        let message = format!("U+{:04X} is not a word separator in a shell", u32::from(letter));
        return Err(UnlocatedError::new(message).help("replace it with a space, or with `*` if it is part of a word"));
    }
    if let Some(letter) = shell_syntax(pattern) {
        let help = match letter {
            '<' | '>' => "match a redirect with a `read` or `write` rule",
            '$' | '`' => "words are matched after expansion: use `*`, or a path rule",
            '#' => "quote it if it is part of a word",
            _ => "each command of a list or pipeline is judged alone, so name just one; quote this if it is a word",
        };
        let message = format!("a command pattern is plain words, but this has the shell's `{}`", letter.escape_debug());
        return Err(UnlocatedError::new(message).help(help));
    }
    let words = shell_words::split(pattern)
        .map_err(|_| UnlocatedError::new("this command has an unclosed quote").help("close it, or escape it"))?;
    let program = text(words.first().map_or("", String::as_str))?;
    if program.contains('=') {
        let help = "start with the program; a `regex` rule can match assignments";
        return Err(UnlocatedError::new(format!("`{program}` is an assignment, not a program")).help(help));
    }
    if let Some(name) = program.strip_suffix(":*") {
        let help = format!("write `{name}`: more words may always follow");
        return Err(UnlocatedError::new(format!("`{program}` names no program")).help(help));
    }
    Ok(words)
}

/// The first unquoted character that a shell would not take as part of a word.
fn shell_syntax(pattern: &str) -> Option<char> {
    let (mut quote, mut previous) = (None, ' ');
    let mut letters = pattern.chars();
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (None | Some('"'), '\\') => drop(letters.next()),
            (None, '\'' | '"') => quote = Some(letter),
            (Some(open), _) if open == letter => quote = None,
            (None, '|' | '&' | ';' | '<' | '>' | '(' | ')' | '$' | '`' | '\n') => return Some(letter),
            (None, '#') if previous.is_whitespace() => return Some(letter),
            _ => {}
        }
        previous = letter;
    }
    None
}

pub fn regex(source: &str) -> Parsed<Pattern> {
    if source.contains('\u{8}') {
        let help = r"in double quotes TOML reads \b as a backspace: use 'single quotes'";
        return Err(UnlocatedError::new("this regex contains a backspace character").help(help));
    }
    if source.is_empty() {
        return Err(UnlocatedError::new("this regex is empty").help("write '.*' to match anything"));
    }
    let invalid = |cause: String| {
        let help = if cause.contains("look-around") {
            "put what must not match in `except`"
        } else {
            "the syntax is that of Rust's regex crate; a backslash makes punctuation literal"
        };
        UnlocatedError::new(format!("this is not a valid regex: {cause}")).help(help)
    };
    Pattern::parse(source).map_err(invalid)
}

pub fn host(pattern: &str) -> Parsed<String> {
    let has_port = pattern.matches(':').count() == 1;
    if has_port || pattern.contains(['/', '@']) || pattern.contains(char::is_whitespace) {
        let help = "give the name alone, like `example.com` or `*.example.com`, with no scheme, port or path";
        return Err(UnlocatedError::new(format!("`{pattern}` is not a host name")).help(help));
    }
    text(&pattern.trim_end_matches('.').to_lowercase())
}

pub fn tool(pattern: &str) -> Parsed<String> {
    let help = if pattern.contains('(') {
        Some("give the tool's name alone; match its argument with `command`, a path rule or `input`".into())
    } else if pattern.contains(['|', ',']) || pattern.contains(char::is_whitespace) {
        Some(r#"give several tools as a list, like ["Edit", "Write"]"#.into())
    } else {
        did_you_mean(pattern, TOOLS.into_iter().filter(|&tool| tool != pattern && tool.eq_ignore_ascii_case(pattern)))
    };
    help.map_or_else(
        || text(pattern),
        |help| Err(UnlocatedError::new(format!("`{pattern}` is not a tool's name")).help(help)),
    )
}

pub fn mode(pattern: &str) -> Parsed<String> {
    let unknown = !MODES.contains(&pattern) && !pattern.contains('*');
    match unknown.then(|| did_you_mean(pattern, MODES)).flatten() {
        Some(help) => Err(UnlocatedError::new(format!("unknown permission mode `{pattern}`")).help(help)),
        None => text(pattern),
    }
}

pub fn state(name: &str) -> Parsed<PathState> {
    choice(name, "state", PathState::NAMED.iter().copied())
}

pub fn effect(name: &str) -> Parsed<Effect> {
    choice(name, "effect", Effect::ALL.iter().map(|&effect| (effect.name(), effect)))
}
