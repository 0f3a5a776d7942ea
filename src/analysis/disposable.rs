//! The signs, listed in policies/disposable.txt, of a folder that holds only dependencies, build output or a cache.

use std::sync::OnceLock;

use crate::git::Repository;
use crate::model::path;

const SIGNS: &str = include_str!("../../policies/disposable.txt");

pub(super) struct Signs {
    markers: Vec<&'static str>,
    names: Vec<&'static str>,
    ignored_names: Vec<&'static str>,
}

impl Signs {
    pub fn get() -> &'static Self {
        static PARSED: OnceLock<Signs> = OnceLock::new();
        let of = |kind| SIGNS.lines().filter_map(move |line| line.strip_prefix(kind)).flat_map(str::split_whitespace);
        PARSED.get_or_init(|| Self {
            markers: of("marker ").collect(),
            names: of("name ").collect(),
            ignored_names: of("ignored ").collect(),
        })
    }

    /// Whether a resolved folder, which `has` some entries, shows a sign and has nothing tracked in it.
    pub fn is_disposable(&self, repository: Option<&Repository>, folder: &str, has: impl Fn(&str) -> bool) -> bool {
        let name = path::base_name(folder);
        let inside = repository.and_then(|repository| Some((repository, repository.relative(folder)?)));
        let is_ignored =
            || inside.is_some_and(|(repository, folder)| repository.is_ignored(folder, true) == Some(true));
        let shows_sign = self.names.contains(&name)
            || (self.ignored_names.contains(&name) && is_ignored())
            || (self.markers.iter().any(|marker| has(marker)) && !has(".git"));
        shows_sign
            && inside.is_none_or(|(repository, folder)| {
                repository.tracked(folder).is_some_and(|mut all| all.next().is_none())
            })
    }
}
