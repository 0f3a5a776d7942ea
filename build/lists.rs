//! Turns each `[NAME]` section of policies/lists/*.txt into a constant of src/text/lists.rs.

use std::fs;

use super::Fallible;

/// The Rust source of the constants.
pub fn constants() -> Fallible<String> {
    let mut lists: Vec<(String, Vec<String>)> = Vec::new();
    for entry in fs::read_dir("policies/lists")? {
        let file = entry?.path();
        if file.extension().is_none_or(|ending| ending != "txt") {
            continue;
        }
        let text = fs::read_to_string(&file)?;
        let first = lists.len();
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match (heading(line), lists.get_mut(first..).and_then(<[_]>::last_mut)) {
                (Some(name), _) => lists.push((name.into(), Vec::new())),
                (None, Some((_, words))) => words.extend(line.split_whitespace().map(String::from)),
                (None, None) => return Err(format!("{}: `{line}` comes before any [NAME]", file.display()).into()),
            }
        }
    }
    lists.sort();
    Ok(lists.iter().map(|(name, words)| format!("pub const {name}: List = List({:?});\n", words.join(" "))).collect())
}

fn heading(line: &str) -> Option<&str> {
    let name = line.strip_prefix('[')?.strip_suffix(']')?;
    name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_').then_some(name)
}
