//! The programs that a repository has git run around its commands.

use super::Repository;
use crate::model::path;

/// Far more than git has hooks, with a sample of each.
const FOLDER_ENTRIES: usize = 200;

impl Repository<'_> {
    pub fn hooks_folder(&self) -> Option<String> {
        match self.config()?.get("core.hooksPath") {
            Some(own) if own.starts_with(['~', '%', ':']) => None,
            Some(own) => Some(path::join(&self.layout.top, own)),
            None => Some(self.usual_hooks_folder()),
        }
    }

    fn usual_hooks_folder(&self) -> String {
        path::join(&self.layout.common, "hooks")
    }

    /// Whether any hook is set up, in that folder or in the configuration.
    pub fn has_hooks(&self) -> Option<bool> {
        *self.has_hooks.get_or_init(|| self.find_hooks())
    }

    fn find_hooks(&self) -> Option<bool> {
        let (folder, is_configured) = match self.may_configure("hook") {
            true => (self.hooks_folder()?, self.config()?.settings.iter().any(|own| own.key.starts_with("hook."))),
            false => (self.usual_hooks_folder(), false),
        };
        let listing = self.disk.list(&folder, FOLDER_ENTRIES);
        listing.complete.then(|| is_configured || listing.entries.iter().any(|(name, _)| !name.ends_with(".sample")))
    }
}
