//! Paths as text. Nothing here consults the disk.

/// `path` seen from the folder `base`, with `.` and `..` left as they are.
pub fn join(base: &str, path: &str) -> String {
    if path.starts_with('/') { path.into() } else { [base.trim_end_matches('/'), path].join("/") }
}

/// `path` with a leading `~` or `~/` made into the home folder. `~user` is left as it is.
pub fn with_home(home: &str, path: &str) -> String {
    match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
        Some(rest) => [home, rest].concat(),
        None => path.into(),
    }
}

/// An absolute path without `.`, `..`, doubled or trailing slashes.
pub fn normalize(path: &str) -> String {
    let mut clean = String::with_capacity(path.len());
    for part in parts(path) {
        if part == ".." {
            clean.truncate(clean.rfind('/').unwrap_or(0));
        } else {
            clean.push('/');
            clean.push_str(part);
        }
    }
    if clean.is_empty() { "/".into() } else { clean }
}

pub fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    path.split('/').filter(|part| !part.is_empty() && *part != ".")
}

/// `rsplit_once('/')`, which takes longer to start than this takes to finish.
fn last_part(path: &str) -> Option<(&str, &str)> {
    let slash = path.bytes().rposition(|byte| byte == b'/')?;
    path.get(..slash).zip(path.get(slash + 1..))
}

pub fn base_name(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    last_part(path).map_or(path, |(_, name)| name)
}

/// The folder that holds a normalized path; `None` for the root.
pub fn parent(path: &str) -> Option<&str> {
    match last_part(path)? {
        (_, "") => None,
        ("", _) => Some("/"),
        (folder, _) => Some(folder),
    }
}

/// A normalized path and each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| parent(path))
}

/// What remains of `path` beneath `folder`: empty for the folder itself. Both are normalized.
pub fn beneath<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_cleaned_and_compared_by_part() {
        assert_eq!(normalize("/a/./b//../c/"), "/a/c");
        assert_eq!(normalize("/../.."), "/");
        assert_eq!(beneath("/a/bc", "/a/b"), None);
        assert_eq!(beneath("/a/b/c", "/a/b"), Some("c"));
        assert_eq!(beneath("/a", "/"), Some("a"));
        assert_eq!(ancestors("/a/b").collect::<Vec<_>>(), ["/a/b", "/a", "/"]);
    }
}
