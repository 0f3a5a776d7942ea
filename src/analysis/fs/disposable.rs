//! Whether a folder holds only dependencies, build output or a cache, by the signs in policies/lists/disposable.txt.

use crate::git::Repository;
use crate::model::path;
use crate::text::lists;

/// Whether a resolved folder, which `has` some entries, shows a sign and has nothing tracked in it.
pub fn is_disposable(repository: Option<&Repository>, folder: &str, has: impl Fn(&str) -> bool) -> bool {
    let is_named = |list: lists::List| list.words().any(|name| name == path::base_name(folder));
    let inside = repository.and_then(|repository| Some((repository, repository.relative(folder)?)));
    let is_ignored = || inside.is_some_and(|(repository, folder)| repository.is_ignored(folder, true) == Some(true));
    let shows_sign = is_named(lists::DISPOSABLE_FOLDERS)
        || (is_named(lists::DISPOSABLE_IF_IGNORED) && is_ignored())
        || (lists::DISPOSABLE_MARKERS.words().any(&has) && !has(".git"));
    shows_sign
        && inside
            .is_none_or(|(repository, folder)| repository.tracked(folder).is_some_and(|mut all| all.next().is_none()))
}
