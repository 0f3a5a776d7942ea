//! The inside of `Read(...)` and `Edit(...)`: a gitignore pattern, and the folder that it starts from.

use crate::model::{BaseDirs, Verdict, path};
use crate::text::glob::{self, Case};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Root {
    Project,
    Home,
    Folder(String),
}

/// It matches a path, and everything beneath one that it matches.
#[derive(Clone, Debug, PartialEq)]
pub struct PathPattern {
    pub root: Root,
    /// A glob for each name, or `**` for any folders.
    pub parts: Vec<String>,
    /// It ends in `/` or `/**`, and so matches no plain file of that name.
    pub folder_only: bool,
    /// It starts with `!`, and takes matches away from the rules before it.
    pub negated: bool,
}

impl PathPattern {
    /// `base` is where a path with one leading slash starts.
    pub fn new(content: &str, verdict: Verdict, base: &Root) -> Self {
        let (negated, content) = content.strip_prefix('!').map_or((false, content), |rest| (true, rest));
        let roots = [("//", Root::Folder("/".into())), ("~/", Root::Home), ("/", base.clone())];
        let rooted = roots.into_iter().find_map(|(start, root)| Some((root, content.strip_prefix(start)?)));
        let is_relative = rooted.is_none();
        let (root, rest) = rooted.unwrap_or((Root::Project, content));

        let mut parts: Vec<String> = path::parts(rest).map(single_stars).collect();
        let is_open = parts.pop_if(|last| last == "**").is_some();
        // A lone name matches at any depth. So does `name/**`, but only to restrict.
        if is_relative && parts.len() == 1 && (!is_open || verdict.stops()) {
            parts.insert(0, "**".into());
        }
        Self { root, parts, folder_only: is_open || rest.ends_with('/'), negated }
    }

    pub fn folder<'a>(&'a self, dirs: &'a BaseDirs) -> &'a str {
        match &self.root {
            Root::Project => &dirs.project,
            Root::Home => &dirs.home,
            Root::Folder(folder) => folder,
        }
    }

    pub fn matches(&self, file: &str, dirs: &BaseDirs) -> bool {
        let Some(rest) = path::beneath(file, self.folder(dirs)) else { return false };
        let names: Vec<_> = path::parts(rest).collect();
        // How many names the parts so far can have taken.
        let mut taken = vec![0];
        for part in &self.parts {
            taken = match taken.first() {
                Some(&fewest) if part == "**" => (fewest..=names.len()).collect(),
                _ => {
                    let fits = |&at: &usize| names.get(at).is_some_and(|name| glob::matches(part, name, Case::Any));
                    taken.into_iter().filter(fits).map(|at| at + 1).collect()
                }
            };
        }
        taken.first().is_some_and(|&fewest| !self.folder_only || fewest < names.len())
    }

    /// A path that it matches, unless it has a class like `[a-z]`.
    pub fn sample(&self, dirs: &BaseDirs) -> String {
        let names = self.parts.iter().filter(|part| *part != "**").map(|part| part.replace(['*', '?'], "x"));
        let names: Vec<_> = names.chain(self.folder_only.then(|| "x".into())).collect();
        path::join(self.folder(dirs), &names.join("/"))
    }
}

/// Within a name, `**` is no more than `*`.
fn single_stars(part: &str) -> String {
    let mut letters: Vec<_> = part.chars().collect();
    if part != "**" {
        letters.dedup_by(|later, earlier| (*later, *earlier) == ('*', '*'));
    }
    letters.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_the_client() {
        let dirs = BaseDirs { home: "/h".into(), project: "/h/p".into(), ..BaseDirs::default() };
        // Whether it matches as a deny, and as an allow.
        for (pattern, file, expected) in [
            ("a", "/h/p/s/a/f", [true, true]),
            ("./a", "/h/p/s/A", [true, true]),
            ("**/a", "/h/a", [false, false]),
            ("d/**", "/h/p/d/f", [true, true]),
            ("d/**", "/h/p/s/d/f", [true, false]),
            ("d/", "/h/p/s/d/f", [true, true]),
            ("d/x", "/h/p/s/d/x", [false, false]),
            ("d/*", "/h/p/d/x/y", [true, true]),
            ("/a", "/h/.claude/a", [true, true]),
            ("/a", "/h/p/a", [false, false]),
            ("~/a", "/h/s/a", [false, false]),
            ("//h/**/e", "/h/p/e", [true, true]),
            ("{a,b}", "/h/p/a", [false, false]),
            ("i**j", "/h/p/i/j", [false, false]),
        ] {
            let matches =
                |list| PathPattern::new(pattern, list, &Root::Folder("/h/.claude".into())).matches(file, &dirs);
            assert_eq!([Verdict::Deny, Verdict::Allow].map(matches), expected, "{pattern} on {file}");
        }
    }
}
