//! Where git's configuration sends a push whose destination is not spelt out.

use super::Config;

/// What a push does to the remote's branches. `None` stands for one that is not known.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Push {
    pub branches: Vec<Option<String>>,
    pub forces: bool,
    pub mirrors: bool,
}

/// `main` for `refs/heads/main` and `heads/main`.
pub fn branch_name(name: &str) -> &str {
    name.trim_start_matches("refs/").trim_start_matches("heads/")
}

/// The branch that a refspec changes. `current` is the one checked out.
pub fn destination(refspec: &str, current: Option<&str>) -> Option<String> {
    match branch_name(refspec.trim_start_matches('+').rsplit(':').next()?) {
        "HEAD" | "@" => current.map(String::from),
        name => Some(name.to_owned()).filter(|name| !name.is_empty() && !name.contains('*')),
    }
}

impl Config {
    /// Each remote's name and URL.
    pub fn remotes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.settings
            .iter()
            .filter_map(|own| own.key.strip_prefix("remote.")?.strip_suffix(".url").zip(own.value.as_deref()))
    }

    /// The remote of a `git push` that names none.
    pub fn push_remote(&self, branch: &str) -> &str {
        let keys =
            [format!("branch.{branch}.pushRemote"), "remote.pushDefault".into(), format!("branch.{branch}.remote")];
        let mut urls = self.remotes().map(|(name, _)| name);
        let only = urls.next().filter(|first| urls.all(|other| other == *first));
        keys.iter().find_map(|key| self.get(key)).or(only).unwrap_or("origin")
    }

    /// Whether a branch is pushed to the one that it follows, whatever that is called.
    pub fn pushes_upstream(&self) -> bool {
        matches!(self.get("push.default"), Some("upstream" | "tracking"))
    }

    fn upstream(&self, branch: &str) -> Option<String> {
        self.get(&format!("branch.{branch}.merge")).map(|name| branch_name(name).into())
    }

    /// `git push REMOTE`.
    pub fn bare_push(&self, remote: &str, current: Option<&str>) -> Push {
        if self.boolean(&format!("remote.{remote}.mirror")) == Some(true) {
            return Push { branches: vec![current.map(String::from), None], forces: false, mirrors: true };
        }
        let refspecs: Vec<_> = self.all(&format!("remote.{remote}.push")).filter(|own| !own.starts_with('^')).collect();
        let branches = match self.get("push.default") {
            _ if !refspecs.is_empty() => {
                let named = refspecs.iter().map(|refspec| destination(refspec, current));
                // A wildcard takes the current branch among others.
                named
                    .chain(current.and_then(|branch| self.mapped(remote, branch)).map(|(name, _)| Some(name)))
                    .collect()
            }
            Some("upstream" | "tracking") => match current.and_then(|branch| self.upstream(branch)) {
                Some(upstream) => vec![Some(upstream)],
                None => vec![current.map(String::from), None],
            },
            None | Some("simple" | "current" | "nothing") => vec![current.map(String::from)],
            Some(_) => vec![current.map(String::from), None],
        };
        Push { branches, forces: refspecs.iter().any(|refspec| refspec.starts_with('+')), mirrors: false }
    }

    /// `git push REMOTE BRANCH`, with no colon.
    pub fn branch_push(&self, remote: &str, branch: &str) -> Push {
        let upstream = || self.upstream(branch).filter(|_| self.pushes_upstream()).unwrap_or_else(|| branch.into());
        let (name, forces) = self.mapped(remote, branch).unwrap_or_else(|| (upstream(), false));
        Push { branches: vec![Some(name)], forces, mirrors: false }
    }

    /// Where `remote.NAME.push` sends a branch, and whether by force.
    fn mapped(&self, remote: &str, branch: &str) -> Option<(String, bool)> {
        let full = format!("refs/heads/{branch}");
        self.all(&format!("remote.{remote}.push")).find_map(|refspec| {
            let (from, to) = refspec.trim_start_matches('+').split_once(':')?;
            let to = match from.split_once('*') {
                Some((head, tail)) => to.replacen('*', full.strip_prefix(head)?.strip_suffix(tail)?, 1),
                None => (from == full).then(|| to.into())?,
            };
            Some((branch_name(&to).into(), refspec.starts_with('+')))
        })
    }
}
