//! Whether a folder holds only dependencies, build output or a cache, by the signs in policies/lists/disposable.txt.

use crate::git::Repository;
use crate::model::path;
use crate::text::lists;

/// Whether a resolved folder, which `has` some entries, shows a sign, is no repository, and has nothing tracked in it.
pub fn is_disposable(repository: Option<&Repository>, folder: &str, has: impl Fn(&str) -> bool) -> bool {
    let name = path::base_name(folder);
    let inside = repository.and_then(|repository| Some((repository, repository.relative(folder)?)));
    let is_usual = || lists::DISPOSABLE_IF_IGNORED.has(name);
    // Anyone can drop a marker among the sources, so in a repository it needs a second sign.
    let is_believed = |marker: &str| {
        is_usual()
            || inside.is_none_or(|(own, folder)| own.is_ignored(&path::join(folder, marker), false) == Some(true))
    };
    // That git ignores `data` says nothing of `data/build`.
    let is_ignored_itself = |(own, folder): (&Repository, &str)| {
        let above = folder.rsplit_once('/').map_or("", |(above, _)| above);
        own.is_ignored(folder, true) == Some(true) && own.is_ignored(above, true) == Some(false)
    };
    let shows_sign = lists::DISPOSABLE_FOLDERS.has(name)
        || (is_usual() && inside.is_some_and(is_ignored_itself))
        || lists::DISPOSABLE_MARKERS.words().any(|marker| has(marker) && is_believed(marker))
        || lists::DISPOSABLE_LAYOUTS.words().any(|layout| layout.split('+').all(&has));
    shows_sign && !has(".git") && inside.is_none_or(|(own, folder)| own.is_tracked(folder) == Some(false))
}
