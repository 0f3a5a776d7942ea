//! Whether a path matches a path pattern, or lies above something that does.

use std::borrow::Cow;

use crate::model::path;
use crate::text::glob::{self, Case};

/// A pattern with its start made into a folder.
#[derive(Clone, Debug)]
pub struct Anchored<'a> {
    pub root: &'a str,
    /// Empty if the pattern is the root itself.
    pub rest: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation<'a> {
    Apart,
    /// The pattern matches the path.
    Is,
    /// The pattern names a place beneath the path, by these further parts.
    Above(&'a str),
    /// The pattern may match something beneath the path, which only the disk can tell.
    Floats,
}

impl<'a> Anchored<'a> {
    /// The glob for the last part, unless the pattern ends in `**`.
    pub fn name(&self) -> Option<&str> {
        let last = path::base_name(if self.rest.is_empty() { self.root } else { self.rest });
        (last != "**").then_some(last)
    }

    /// A glob for the end of each path that it matches.
    pub fn tail(&self) -> Cow<'a, str> {
        if self.rest.is_empty() { glob::escape(path::base_name(self.root)).into() } else { self.rest.into() }
    }

    /// Whether it matches everything beneath whatever it matches.
    pub fn is_open(&self) -> bool {
        self.name().is_none()
    }

    #[inline(always)]
    pub fn floats(&self) -> bool {
        self.root.len() == 1 && matches!(self.rest.as_bytes(), [b'*', b'*', b'/', ..])
    }

    /// A quick way to tell that it does not match the file itself.
    #[inline(always)]
    pub fn ends_unlike(&self, file: &str) -> bool {
        differ(self.rest.as_bytes().last(), file.as_bytes().last())
    }

    pub fn relate(&self, file: &str, case: Case) -> Relation<'a> {
        // Nearly every pattern fails on one letter: the last if it floats, and otherwise the first.
        if self.floats() && self.ends_unlike(file) {
            return Relation::Floats;
        }
        let Some(inner) = beneath(file, self.root, case) else {
            return if beneath(self.root, file, case).is_some() { above(self.rest) } else { Relation::Apart };
        };
        if differ(self.rest.as_bytes().first(), inner.as_bytes().get(1)) {
            return Relation::Apart;
        }
        let (mut rest, mut parts) = (self.rest, path::parts(inner));
        while let Some(part) = parts.clone().next() {
            let (wanted, after) = rest.split_once('/').unwrap_or((rest, ""));
            if wanted == "**" {
                return if matches(rest, parts, case) { Relation::Is } else { Relation::Floats };
            }
            if wanted.is_empty() || !glob::matches(wanted, part, case) {
                return Relation::Apart;
            }
            rest = after;
            parts.next();
        }
        if path::parts(rest).all(|part| part == "**") { Relation::Is } else { above(rest) }
    }
}

/// Whether a pattern's byte is a plain letter, digit or dot, and certainly not the path's.
#[inline(always)]
fn differ(wanted: Option<&u8>, given: Option<&u8>) -> bool {
    let (Some(wanted), Some(given)) = (wanted, given) else { return false };
    (wanted.is_ascii_alphanumeric() || *wanted == b'.')
        && given.is_ascii()
        && *given != b'/'
        && !wanted.eq_ignore_ascii_case(given)
}

fn above(rest: &str) -> Relation<'_> {
    if rest.contains("**/") { Relation::Floats } else { Relation::Above(rest) }
}

fn beneath<'p>(file: &'p str, folder: &str, case: Case) -> Option<&'p str> {
    if folder.len() <= 1 {
        return Some(file);
    }
    if case == Case::Any && !(file.is_ascii() && folder.is_ascii()) {
        // Spellings of one name may differ in length, so the folder is measured in parts.
        let end = file.match_indices('/').nth(folder.matches('/').count()).map_or(file.len(), |(at, _)| at);
        let (start, rest) = file.split_at_checked(end)?;
        return glob::same_name(start, folder).then_some(rest);
    }
    let (start, rest) = file.split_at_checked(folder.len())?;
    let same = || start == folder || (case == Case::Any && start.eq_ignore_ascii_case(folder));
    (matches!(rest.as_bytes(), [] | [b'/', ..]) && same()).then_some(rest)
}

/// Matches part by part, with `**` for any number of parts. As with a star, only the latest need take more.
fn matches<'p>(pattern: &str, mut parts: impl DoubleEndedIterator<Item = &'p str> + Clone, case: Case) -> bool {
    let mut wanted = path::parts(pattern);
    // Most patterns fail on the name, so that is tried first.
    if wanted
        .clone()
        .next_back()
        .zip(parts.clone().next_back())
        .is_some_and(|(last, name)| last != "**" && !glob::matches(last, name, case))
    {
        return false;
    }
    let mut retry = None;
    loop {
        let next = wanted.next();
        if next == Some("**") {
            retry = Some((wanted.clone(), parts.clone()));
            continue;
        }
        let Some(part) = parts.next() else { return next.is_none() };
        if !next.is_some_and(|next| glob::matches(next, part, case)) {
            let Some((after, from)) = &mut retry else { return false };
            from.next();
            (wanted, parts) = (after.clone(), from.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stands_to_a_pattern() {
        for (root, rest, file, expected) in [
            ("/p", "src/**", "/p/src", Relation::Is),
            ("/p", "src/**", "/p/SRC/a/b", Relation::Is),
            ("/p", "src/**", "/p/srcs", Relation::Apart),
            ("/p", "src/**", "/", Relation::Above("src/**")),
            ("/p", "a/b", "/p/a", Relation::Above("b")),
            ("/p", "a", "/p/a/b", Relation::Apart),
            ("/", "**/*.key", "/p/x/a.key", Relation::Is),
            ("/", "**/*.key", "/p/x", Relation::Floats),
            ("/", "**/.git/hooks/**", "/p/.git/hooks", Relation::Is),
            ("/", "**/a/**/b", "/a/a/x/b", Relation::Is),
            ("/", "", "/", Relation::Is),
        ] {
            assert_eq!(Anchored { root, rest }.relate(file, Case::Any), expected, "{root} {rest} {file}");
        }
    }
}
