//! Reading a saved file's bytes back, from the store or from git, checked against their hash.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use rustc_hash::FxHashMap;

use super::node::File;
use super::snapshot::GitState;
use super::store::{self, Store};
use crate::git::{BlobId, Blobs};

pub(super) struct Originals<'s> {
    store: &'s Store,
    /// The repositories' `objects` folders. Any that has a blob will do.
    folders: BTreeSet<String>,
    open: RefCell<FxHashMap<String, Option<Blobs>>>,
}

impl<'s> Originals<'s> {
    pub fn new<'g>(store: &'s Store, git: impl IntoIterator<Item = &'g GitState>) -> Self {
        Self { store, folders: git.into_iter().map(|git| git.objects.clone()).collect(), open: RefCell::default() }
    }

    fn in_git(&self, id: BlobId, size: u64) -> Option<Vec<u8>> {
        let mut open = self.open.borrow_mut();
        let mut read = |folder: &String| {
            open.entry(folder.clone()).or_insert_with(|| Blobs::open(folder, id.kind())).as_ref()?.read(id)
        };
        // Another size means that git converted the file.
        self.folders.iter().find_map(&mut read).filter(|bytes| bytes.len() as u64 == size)
    }

    fn is_stored(&self, id: BlobId) -> bool {
        store::hash_file(&self.store.object(id), id.kind(), None).ok() == Some(id)
    }

    pub fn has(&self, file: &File) -> bool {
        file.contents.id().is_some_and(|id| self.is_stored(id) || self.in_git(id, file.size).is_some())
    }

    /// After a failure, what was written is to be thrown away.
    pub fn copy(&self, file: &File, mut target: impl Write) -> io::Result<()> {
        let damaged = || io::Error::new(ErrorKind::InvalidData, "its saved copy is damaged");
        let id = file.contents.id().ok_or_else(damaged)?;
        if (file.contents.is_committed() || !self.is_stored(id))
            && let Some(bytes) = self.in_git(id, file.size)
        {
            return target.write_all(&bytes);
        }
        let (object, size) = store::open_file(&self.store.object(id))?;
        if BlobId::of_stream(id.kind(), size, object, |piece| target.write_all(piece))? == id {
            Ok(())
        } else {
            Err(damaged())
        }
    }

    /// Also from `path`, if that is how it still is.
    pub fn bytes(&self, file: &File, path: &Path) -> Option<Vec<u8>> {
        let (id, mut bytes) = (file.contents.id()?, Vec::new());
        if self.copy(file, &mut bytes).is_ok() {
            return Some(bytes);
        }
        store::open_file(path).ok().filter(|(_, size)| *size == file.size)?;
        store::read_file(path).ok().filter(|bytes| BlobId::of(id.kind(), bytes).ok() == Some(id))
    }
}
