//! Taking a snapshot of a scope. The scope's last snapshot says which files need not be read again.

use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::contents::{Saver, Source};
use super::node::{Contents, Coverage, Listing, Why};
use super::scope::{Reach, Root, Scope};
use super::snapshot::{Chunk, GitState, Snapshot};
use super::store::{self, SMALL_BYTES, Store};
use super::walk::Walk;
use super::{CALL_BYTES, parallel};
use crate::git::{BlobId, HashKind, Repositories};
use crate::model::BaseDirs;
use crate::state::RealDisk;

/// Holds, for each costly scope, the id of its last snapshot.
pub(super) const LATEST: &str = "latest";
/// A snapshot of fewer entries is as quickly taken anew.
const WORTH_REUSING: usize = 16;

pub(super) struct Capture<'a> {
    pub store: &'a Store,
    pub dirs: &'a BaseDirs,
    pub deadline: Instant,
    /// False to only hash the files.
    pub copies: bool,
    /// It makes a file readable for as long as it takes to copy it.
    pub opens_locked: bool,
    pub room: u64,
    /// Paths that an earlier snapshot of the call holds, and this one must too.
    pub is_wanted: &'a dyn Fn(&Path) -> bool,
    pub progress: &'a (dyn Fn() + Sync),
}

/// A snapshot that is still in memory.
pub(super) struct Captured {
    pub listings: Vec<Listing>,
    pub git: Vec<GitState>,
    last: Last,
}

/// As much of the scope's last snapshot as can be read.
#[derive(Default)]
struct Last {
    id: Option<BlobId>,
    git: Vec<GitState>,
    chunks: Vec<(BlobId, Vec<Listing>)>,
}

impl Last {
    fn read(store: &Store, scope: &Scope) -> Option<Self> {
        let id = str::from_utf8(&store::read_file(&pointer(store, scope).ok()?).ok()?).ok()?.parse().ok()?;
        let Snapshot { chunks, git } = store.get(id).ok()?;
        let mut chunks: Vec<_> = chunks.iter().map(|chunk| (chunk.id, Vec::new())).collect();
        parallel::each(&mut chunks, 8, |(id, listings)| *listings = store.get(*id).unwrap_or_default());
        Some(Self { id: Some(id), git, chunks })
    }
}

fn pointer(store: &Store, scope: &Scope) -> io::Result<PathBuf> {
    Ok(store.path(LATEST).join(store::digest(scope)?))
}

impl<'a> Capture<'a> {
    pub fn new(store: &'a Store, dirs: &'a BaseDirs, deadline: Instant) -> Self {
        Self {
            store,
            dirs,
            deadline,
            copies: true,
            opens_locked: false,
            room: CALL_BYTES,
            is_wanted: &|_| false,
            progress: &|| {},
        }
    }

    pub fn take(&self, scope: &Scope) -> Captured {
        let last = Last::read(self.store, scope).unwrap_or_default();
        let earlier = last.chunks.iter().flat_map(|(_, listings)| listings);
        let earlier: FxHashMap<_, _> = earlier.map(|listing| (listing.folder.as_os_str(), listing)).collect();
        let is_tracked = |folder: &Path| {
            earlier.get(folder.as_os_str()).is_some_and(|old| old.files().any(|(_, file)| file.contents.is_committed()))
        };
        let repositories = Repositories::new(&RealDisk, Some(self.dirs));
        let mut walk = Walk::new(&repositories, self, &is_tracked);
        let mut found = walk.run(scope);

        let Self { store, copies, opens_locked, room, deadline, progress, .. } = *self;
        let saver = Saver { store, copies, opens_locked, room, deadline, is_checkpoint: scope.is_checkpoint, progress };
        parallel::each(&mut found, 512, |(listing, _)| {
            earlier.get(listing.folder.as_os_str()).into_iter().for_each(|earlier| saver.reuse(listing, earlier));
        });
        let mut git = Vec::new();
        let fleeting = walk.fleeting_repositories();
        let sources = walk.repositories.iter().zip(fleeting).map(|(repository, is_fleeting)| {
            let objects = repository.objects();
            let takes = |root: &Root| root.reach == Reach::Everything || root.path.as_os_str() == objects.as_str();
            let goes_too = is_fleeting || scope.reaching(Path::new(&objects)).any(takes);
            (!goes_too).then(|| {
                let state = GitState { top: repository.layout.top.clone(), objects, head: repository.head() };
                let is_as_before = state.head.is_some() && last.git.contains(&state);
                git.push(state.clone());
                Source {
                    repository,
                    kind: repository.hash_kind().unwrap_or(HashKind::Sha1),
                    head: state.head,
                    is_as_before,
                }
            })
        });
        saver.save(&mut found, &sources.collect::<Vec<_>>());
        Captured { listings: found.into_iter().map(|(listing, _)| listing).collect(), git, last }
    }
}

/// The files and folders of these listings that were not saved.
pub(super) fn left_out(listings: &[Listing]) -> impl Iterator<Item = (PathBuf, Why)> {
    listings.iter().flat_map(|listing| {
        let folder =
            if let Coverage::LeftOut(why) = listing.coverage { Some((listing.folder.clone(), why)) } else { None };
        folder.into_iter().chain(listing.files().filter_map(|(name, file)| match file.contents {
            Contents::Unsaved(why) => Some((listing.folder.join(name), why)),
            Contents::Stored(_) | Contents::Committed(_) | Contents::Presumed(_) => None,
        }))
    })
}

impl Captured {
    /// Runs of listings. Where one ends depends on a folder's path alone, so a change leaves the others as they are.
    pub fn chunks(&self) -> impl Iterator<Item = &[Listing]> {
        let spacing = (self.listings.len().isqrt().next_power_of_two() as u64 / 2).max(8);
        self.listings.chunk_by(move |_, next| !FxBuildHasher.hash_one(next.folder.as_os_str()).is_multiple_of(spacing))
    }

    /// Stores the snapshot, and gives its id.
    pub fn write(&self, store: &Store, scope: &Scope) -> io::Result<BlobId> {
        let known = self.last.chunks.iter().filter_map(|(id, old)| Some((old.first()?.folder.as_os_str(), (*id, old))));
        let known: FxHashMap<_, _> = known.collect();
        let mut chunks = Vec::new();
        for listings in self.chunks() {
            let Some(first) = listings.first().map(|listing| listing.folder.clone()) else { continue };
            let id = match known.get(first.as_os_str()).filter(|(_, old)| *old == listings) {
                Some((id, _)) => *id,
                None => store.put(HashKind::Sha1, &store::encode(&listings)?)?,
            };
            chunks.push(Chunk { first, id });
        }
        let id = store.put(HashKind::Sha1, &store::encode(&Snapshot { chunks, git: self.git.clone() })?)?;
        let mut files = self.listings.iter().flat_map(Listing::files).enumerate();
        let is_costly =
            scope.is_checkpoint || files.any(|(index, (_, file))| index >= WORTH_REUSING || file.size > SMALL_BYTES);
        if is_costly && self.last.id != Some(id) {
            // Without it the next snapshot is only slower.
            let _ = pointer(store, scope).and_then(|pointer| store.write(&pointer, id.to_string().as_bytes()));
        }
        Ok(id)
    }
}
