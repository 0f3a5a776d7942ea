//! The one-liners of Perl and JavaScript that can do nothing but what they seem to.

/// Whether Perl code is only substitutions like `s/old/new/g`, in which nothing is evaluated.
pub fn only_substitutes(code: &str) -> bool {
    let mut rest = code.trim_matches(' ');
    while let Some(after) = after_substitution(rest) {
        match after.strip_prefix(';').map(|next| next.trim_start_matches(' ')) {
            Some(next) if !next.is_empty() => rest = next,
            Some(_) => return true,
            None => return after.is_empty(),
        }
    }
    false
}

fn after_substitution(code: &str) -> Option<&str> {
    let mut letters = code.strip_prefix('s')?.chars();
    let delimiter = letters.next().filter(|sign| "/|#".contains(*sign))?;
    let replacement = after_part(letters.as_str(), delimiter)?;
    Some(after_part(replacement, delimiter)?.trim_start_matches(['g', 'i', 'm', 's']))
}

/// What follows a pattern or a replacement. `None` if it holds code, or a variable other than a group's.
fn after_part(text: &str, delimiter: char) -> Option<&str> {
    let mut letters = text.chars();
    loop {
        let letter = letters.next()?;
        let rest = letters.as_str();
        let is_plain = match letter {
            _ if letter == delimiter => return Some(rest),
            // `\N{...}` loads a module, `\p{...}` may call a function, and `\c` takes the next sign with it.
            '\\' => !"NpPc".contains(letters.next()?),
            '@' => false,
            // A subscript, as in `$1[...]`, is code.
            '$' => {
                let after = rest.trim_start_matches(|digit: char| digit.is_ascii_digit());
                let has_subscript = after.trim_start().starts_with(['[', '{', '-', ':', '\'']);
                rest.starts_with(delimiter) || (after.len() < rest.len() && !rest.starts_with('0') && !has_subscript)
            }
            '(' => {
                !rest.starts_with('*')
                    && rest.strip_prefix('?').is_none_or(|kind| kind.starts_with([':', '=', '!', '<']))
            }
            _ => true,
        };
        if !is_plain {
            return None;
        }
    }
}

/// The file of JavaScript like `require('./package.json').version`, alone or in `console.log(...)`.
pub fn required_json(code: &str) -> Option<&str> {
    let code = code.trim_matches(' ').trim_end_matches(';');
    let value = code.strip_prefix("console.log(").and_then(|code| code.strip_suffix(')')).unwrap_or(code);
    let (literal, properties) = value.strip_prefix("require(")?.split_once(')')?;
    let file = ['\'', '"'].into_iter().find_map(|quote| literal.strip_prefix(quote)?.strip_suffix(quote))?;
    let has_only = |text: &str, signs: &str| text.chars().all(|own| own.is_ascii_alphanumeric() || signs.contains(own));
    let is_plain = has_only(file, "_./@-") && has_only(properties, "_.");
    (is_plain && file.starts_with("./") && file.ends_with(".json")).then_some(file)
}
