//! A file like `.env` that holds nothing but assignments.

pub struct Assignment<'a> {
    pub name: &'a str,
    /// Without its quotes.
    pub value: &'a str,
    pub exported: bool,
    /// A shell would run no part of the line, nor quote it in an error.
    pub is_inert: bool,
}

/// `None` if a line is neither a comment nor a whole assignment.
pub fn assignments(text: &str) -> Option<Vec<Assignment<'_>>> {
    let lines = text.lines().map(|line| line.trim_matches([' ', '\t']));
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(assignment).collect()
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_ascii_digit())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn assignment(line: &str) -> Option<Assignment<'_>> {
    let unexported = line.strip_prefix("export ");
    let (name, word) = unexported.unwrap_or(line).split_once('=').filter(|(name, _)| is_name(name))?;
    let (value, rest, is_plain) = if let Some(quote) = word.chars().next().filter(|first| "'\"`".contains(*first)) {
        let (value, rest) = word.get(1..)?.split_once(quote).filter(|(value, _)| !value.ends_with('\\'))?;
        (value, rest, quote == '\'' || (quote == '"' && only_names_variables(value)))
    } else {
        let (value, rest) = word.split_at(word.find([' ', '\t']).unwrap_or(word.len()));
        // zsh expands `~user` and `=program`, at the start and after a colon.
        let expands = |part: &str| part.starts_with('=') || (part.starts_with('~') && !part.starts_with("~/"));
        let is_plain = !value.contains([';', '&', '|', '<', '>', '(', ')']) && !value.split(':').any(expands);
        (Some(value).filter(|value| !value.contains(['\'', '"']))?, rest, is_plain && only_names_variables(value))
    };
    let ends =
        rest.is_empty() || (rest.starts_with([' ', '\t']) && rest.trim_start_matches([' ', '\t']).starts_with('#'));
    // The value may go on in the next line.
    let is_open = !ends && rest.contains(['\'', '"', '`']) || word.ends_with('\\');
    (!is_open).then_some(Assignment { name, exported: unexported.is_some(), value, is_inert: is_plain && ends })
}

/// Whether each expansion is a plain `${NAME}`. A bare `$` may be part of a password, which `set -u` would quote.
fn only_names_variables(value: &str) -> bool {
    let is_variable = |rest: &str| {
        rest.strip_prefix('{').and_then(|rest| rest.split_once('}')).is_some_and(|(name, _)| is_name(name))
    };
    !value.contains(['`', '\\']) && value.split('$').skip(1).all(is_variable)
}
