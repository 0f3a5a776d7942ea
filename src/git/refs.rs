//! Branches, tags and remote-tracking branches, loose or packed. gix cannot read a reftable, whose refs are unknown.

use gix::refs::packed;

use super::layout::POINTER_BYTES;
use super::{Repository, optional_file};
use crate::model::{FileKind, path};

pub(super) const PACKED_BYTES: usize = 64 << 20;
const REMOTES: usize = 1_000;

impl Repository<'_> {
    /// The branch that is checked out: empty if none is.
    pub fn branch(&self) -> Option<String> {
        let head = self.disk.read(&path::join(&self.layout.git_folder, "HEAD"), POINTER_BYTES).ok()?;
        let Some(target) = head.strip_prefix("ref:") else {
            return gix::ObjectId::from_hex(head.trim().as_bytes()).ok().map(|_| String::new());
        };
        // With the reftable format, HEAD holds a placeholder.
        target.trim().strip_prefix("refs/heads/").filter(|branch| *branch != ".invalid").map(String::from)
    }

    fn packed_refs(&self) -> Option<&[String]> {
        let read = || {
            if self.disk.kind(&path::join(&self.layout.common, "reftable")).is_some() {
                return None;
            }
            let bytes = optional_file(self.disk, &path::join(&self.layout.common, "packed-refs"), PACKED_BYTES)?;
            let refs = packed::Iter::new(&bytes, self.hash_kind()?).ok()?;
            refs.map(|found| Some(found.ok()?.name.as_bstr().to_string())).collect()
        };
        self.packed_refs.get_or_init(read).as_deref()
    }

    fn is_loose_ref(&self, name: &str) -> bool {
        gix::refs::FullName::try_from(name).is_ok()
            && self.disk.kind(&path::join(&self.layout.common, name)) == Some(FileKind::File)
    }

    /// What a symbolic ref points to.
    fn target(&self, name: &str) -> Option<String> {
        let text = self.disk.read(&path::join(&self.layout.common, name), POINTER_BYTES).ok()?;
        Some(text.strip_prefix("ref:")?.trim().into())
    }

    /// The default branch of a remote, if a clone or a fetch has noted it.
    pub fn default_branch(&self, remote: &str) -> Option<String> {
        let start = format!("refs/remotes/{remote}/");
        self.target(&format!("{start}HEAD"))?.strip_prefix(&start).map(String::from)
    }

    /// Whether a name can mean only the branch of that name, which need not exist: no tag, stash or alias of another.
    pub fn is_plain_branch(&self, name: &str) -> Option<bool> {
        let (branch, packed) = (format!("refs/heads/{name}"), self.packed_refs()?);
        let others = ["refs/", "refs/tags/", "refs/remotes/"].map(|start| [start, name].concat());
        let is_taken = others.iter().any(|full| self.is_loose_ref(full) || packed.contains(full));
        Some(gix::refs::FullName::try_from(branch.as_str()).is_ok() && !is_taken && self.target(&branch).is_none())
    }

    /// Whether `git checkout NAME` finds a ref: a branch, a tag, `origin/NAME` in full, or a remote's branch to follow.
    pub fn has_ref(&self, name: &str) -> Option<bool> {
        let local = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"].map(|start| [start, name].concat());
        let remotes = self.disk.list(&path::join(&self.layout.common, "refs/remotes"), REMOTES).entries;
        let guessed = remotes.iter().map(|(remote, _)| format!("refs/remotes/{remote}/{name}"));
        if local.iter().cloned().chain(guessed).any(|full| full.starts_with("refs/") && self.is_loose_ref(&full)) {
            return Some(true);
        }
        let is_guessed = |full: &str| {
            full.strip_prefix("refs/remotes/").and_then(|rest| rest.split_once('/')).is_some_and(|(_, own)| own == name)
        };
        Some(self.packed_refs()?.iter().any(|full| local.contains(full) || is_guessed(full)))
    }
}
