//! Checking path patterns, expanding their `{a,b}`, and giving each a root.

use super::patterns::text;
use super::reader::{Parsed, UnlocatedError};
use crate::format::did_you_mean;

const PLACEHOLDERS: [&str; 4] = ["{project}", "{tmp}", "{callvet}", "{policy}"];
const MAX_ALTERNATIVES: usize = 1024;
const MAX_LENGTH: usize = 4096;

/// The rooted patterns that one written pattern stands for.
pub fn patterns(written: &str) -> Parsed<Vec<String>> {
    let too_much =
        || UnlocatedError::new("this pattern is too long or has too many alternatives").help("use a wildcard");
    if written.len() > MAX_LENGTH {
        return Err(too_much());
    }
    let (mut done, mut waiting) = (Vec::new(), vec![written.to_owned()]);
    while let Some(pattern) = waiting.pop() {
        match alternatives(&pattern)? {
            Some(more) => waiting.extend(more.into_iter().rev()),
            None => done.push(rooted(&pattern)?),
        }
        if done.len() + waiting.len() > MAX_ALTERNATIVES {
            return Err(too_much());
        }
    }
    Ok(done)
}

/// At least as many bytes as [`patterns`] makes of `written`: each comma at most doubles them.
pub fn most_bytes(written: &str) -> usize {
    let copies = written.matches(',').fold(1, |copies, _| MAX_ALTERNATIVES.min(2 * copies));
    copies * written.len().min(MAX_LENGTH)
}

/// A folder that is named, not matched: absolute, under `~`, or relative to the project.
pub fn folder(written: &str) -> Parsed<String> {
    check_start(written)?;
    if written.contains('*') || PLACEHOLDERS.iter().any(|name| written.contains(name)) {
        let help = "give one folder: absolute, under `~`, or relative to the project";
        return Err(UnlocatedError::new(format!("`{written}` is a pattern, not a folder")).help(help));
    }
    text(written)
}

/// The characters that no backslash escapes, with their offsets.
fn unescaped(pattern: &str) -> impl Iterator<Item = (usize, char)> {
    let mut escaped = false;
    pattern.char_indices().filter(move |&(_, letter)| {
        let live = !escaped && letter != '\\';
        escaped = !escaped && letter == '\\';
        live
    })
}

/// The pattern once for each alternative of its first `{a,b}`; `None` if it has none.
fn alternatives(pattern: &str) -> Parsed<Option<Vec<String>>> {
    let unbalanced = || UnlocatedError::new("this pattern has unbalanced braces").help(r"a literal brace is `\{`");
    let (mut depth, mut cuts) = (0_usize, Vec::new());
    for (at, letter) in unescaped(pattern) {
        match (letter, depth) {
            ('{', 0) => (depth, cuts) = (1, vec![at]),
            ('{', _) => depth += 1,
            (',', 1) => cuts.push(at),
            ('}', 0) => return Err(unbalanced()),
            ('}', 1) if cuts.len() > 1 => {
                let slice = |from, to| pattern.get(from..to).unwrap_or_default();
                let (before, after) = (slice(0, cuts.first().copied().unwrap_or(0)), slice(at + 1, pattern.len()));
                let bounds = cuts.iter().zip(cuts.iter().skip(1).chain([&at]));
                return Ok(Some(
                    bounds.map(|(&from, &to)| [before, slice(from + 1, to).trim(), after].concat()).collect(),
                ));
            }
            ('}', _) => depth -= 1,
            _ => {}
        }
    }
    if depth == 0 { Ok(None) } else { Err(unbalanced()) }
}

fn check_start(written: &str) -> Parsed<()> {
    let first = written.split('/').next().unwrap_or_default();
    if first.starts_with('$') {
        let help = "a policy has no variables: use `~` for home, or a path relative to the project";
        return Err(UnlocatedError::new(format!("`{first}` is not expanded")).help(help));
    }
    if first.starts_with('~') && first != "~" {
        let help = format!("use `~/` for your own home, an absolute path for another's, or `./{first}` for a file");
        return Err(UnlocatedError::new(format!("`{first}` is not expanded")).help(help));
    }
    Ok(())
}

fn rooted(pattern: &str) -> Parsed<String> {
    check_start(&text(pattern)?)?;
    if pattern.starts_with('!') {
        return Err(UnlocatedError::new("a pattern cannot be negated with `!`").help("put it in `except`"));
    }
    let (first, after_first) = pattern.split_once('/').unwrap_or((pattern, ""));
    let has_root = matches!(first, "" | "~" | "**") || PLACEHOLDERS.contains(&first);
    let (root, rest) = if has_root { (first, after_first) } else { ("{project}", pattern) };
    let (mut result, mut wild) = (root.to_owned(), root == "**");
    for part in rest.split('/').filter(|part| !matches!(*part, "" | ".")) {
        check_part(part, wild)?;
        wild |= unescaped(part).any(|(_, letter)| matches!(letter, '*' | '?' | '['));
        result.extend(["/", part]);
    }
    if result.is_empty() {
        result.push('/');
    } else if pattern.ends_with('/') && !result.ends_with("**") {
        // `secrets/` means the folder with all that it holds, as in .gitignore.
        result.push_str("/**");
    }
    Ok(result)
}

fn check_part(part: &str, after_wildcard: bool) -> Parsed<()> {
    if let Some((at, _)) = unescaped(part).find(|&(_, letter)| letter == '{') {
        let name = part.get(at..).and_then(|rest| rest.split_inclusive('}').next()).unwrap_or(part);
        return Err(if PLACEHOLDERS.contains(&name) {
            UnlocatedError::new(format!("`{name}` must be the whole first component of a path"))
                .help(format!("write `{name}/...`"))
        } else {
            let all = || format!("use `~` or one of: {}", PLACEHOLDERS.join(", "));
            UnlocatedError::new(format!("unknown placeholder `{name}`"))
                .help(did_you_mean(name, PLACEHOLDERS).unwrap_or_else(all))
        });
    }
    if part != "**" && part.contains("**") {
        let help = "`*` matches within a name and `**/` any folders, as in `**/*.pem`";
        return Err(
            UnlocatedError::new(format!("`**` must be a whole path component, but is part of `{part}`")).help(help)
        );
    }
    if part == ".." && after_wildcard {
        return Err(UnlocatedError::new("`..` after a wildcard matches nothing").help("name the folder itself"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_are_expanded_and_rooted() {
        for (written, expected) in [
            ("/", "/"),
            ("/**", "/**"),
            ("~", "~"),
            (".", "{project}"),
            ("./src//a", "{project}/src/a"),
            ("./~x", "{project}/~x"),
            ("../lib/**", "{project}/../lib/**"),
            ("secrets/", "{project}/secrets/**"),
            ("**/.env{,.*}", "**/.env **/.env.*"),
            ("{{tmp},~}/{a, b{c,é}}", "{tmp}/a {tmp}/bc {tmp}/bé ~/a ~/bc ~/bé"),
            (r"a\{b,c\}", r"{project}/a\{b,c\}"),
        ] {
            assert_eq!(patterns(written).unwrap().join(" "), expected, "{written}");
        }
    }

    #[test]
    fn patterns_that_would_never_match_are_refused() {
        let bomb = "{a,b}".repeat(30);
        for written in
            ["", "~bob/x", "$HOME/x", "{home}/x", "a/{tmp}", "{tmp}x", "{a,b", "a}", "**.rs", "*/../x", "!a", &bomb]
        {
            assert!(patterns(written).is_err_and(|error| error.help.is_some()), "{written}");
        }
    }
}
