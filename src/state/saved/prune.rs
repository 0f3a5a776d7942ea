//! Keeping the store to its age and size. A hook only looks whether that is due; a process of its own does the work.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use rustc_hash::FxHashSet;

use super::capture::LATEST;
use super::journal::{self, RUNNING, Record};
use super::node::{Contents, Listing};
use super::snapshot::Snapshot;
use super::store::{BLOCK_BYTES, DRAFTS, OBJECTS, Store};
use crate::git::BlobId;
use crate::state::private::{self, DAY, if_there};

pub const KEPT_DAYS: u64 = 14;
pub const KEPT_BYTES: u64 = 2 << 30;
/// Growth by this much makes pruning due, which leaves as much room.
const GROWTH_BYTES: u64 = 128 << 20;
/// Gains a byte for each block that the store does, so that one look at its size tells the growth.
const GROWTH: &str = "growth";
/// Its time is that of the last pruning.
const PRUNED: &str = "pruned";
/// Hooks wait while objects are being removed, so that is done in turns of this length.
const TURN: Duration = Duration::from_millis(5);
const PATIENCE: Duration = Duration::from_secs(60);
const HOUR: u64 = 60 * 60;

pub(super) fn note_growth(store: &Store) {
    let blocks = store.added.swap(0, Ordering::Relaxed).min(GROWTH_BYTES) / BLOCK_BYTES;
    // Without the note, pruning is still due every day.
    if rlimit::Resource::FSIZE.get_soft().is_ok_and(|limit| limit >= GROWTH_BYTES) {
        let _ = store.open_own(GROWTH).and_then(|mut file| file.write_all(&vec![0; blocks as usize]));
    }
}

/// Whether the caller should start pruning. The next caller is told no.
pub fn take_turn(store: &Store) -> bool {
    let Ok(last) = store.open_own(PRUNED) else { return false };
    let has_grown = fs::metadata(store.path(GROWTH)).is_ok_and(|growth| growth.len() >= GROWTH_BYTES / BLOCK_BYTES);
    (has_grown || private::is_older(&store.path(PRUNED), DAY))
        && last.set_modified(SystemTime::now()).and_then(|()| if_there(fs::remove_file(store.path(GROWTH)))).is_ok()
}

/// The bytes that the store occupies, and how many calls it knows.
pub fn size(store: &Store) -> io::Result<(u64, usize)> {
    let calls = journal::files(store)?;
    Ok((objects(store)?.iter().chain(&calls).map(|file| occupied(file)).sum(), calls.len()))
}

fn occupied(file: &Path) -> u64 {
    fs::symlink_metadata(file).map_or(0, |found| found.len().max(1).next_multiple_of(BLOCK_BYTES))
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    Ok(if_there(private::entries(folder))?.unwrap_or_default())
}

fn objects(store: &Store) -> io::Result<Vec<PathBuf>> {
    let folders: io::Result<Vec<_>> = entries(&store.path(OBJECTS))?.iter().map(|folder| entries(folder)).collect();
    Ok(folders?.concat())
}

/// The objects that some records need.
#[derive(Default)]
struct Needed {
    objects: FxHashSet<BlobId>,
    /// The snapshots and chunks that have been read.
    followed: FxHashSet<BlobId>,
    /// Each record by its file and inode, since it is written again when its call ends.
    records: FxHashSet<(PathBuf, u64)>,
}

/// What is missing or damaged needs nothing. Any other failure must not be taken for that.
fn if_sound<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if cause.kind() == ErrorKind::InvalidData => Ok(None),
        other => if_there(other),
    }
}

impl Needed {
    /// Adds what a record needs, and gives the objects that no other has needed.
    fn add(&mut self, store: &Store, file: &Path) -> io::Result<Vec<BlobId>> {
        let Some(found) = if_there(fs::symlink_metadata(file))? else { return Ok(Vec::new()) };
        let is_new = self.records.insert((file.into(), found.ino()));
        let record = if is_new { if_sound(Record::read(file))? } else { None };
        let mut ids = Vec::new();
        for id in
            record.iter().flat_map(|record| &record.parts).flat_map(|part| [Some(part.before), part.after]).flatten()
        {
            let snapshot: Option<Snapshot> = if self.followed.insert(id) { if_sound(store.get(id))? } else { None };
            ids.push(id);
            for chunk in
                snapshot.iter().flat_map(|snapshot| &snapshot.chunks).filter(|chunk| self.followed.insert(chunk.id))
            {
                let listings: Vec<Listing> = if_sound(store.get(chunk.id))?.unwrap_or_default();
                let stored = listings.iter().flat_map(Listing::files).filter_map(|(_, file)| match file.contents {
                    Contents::Stored(id) => Some(id),
                    Contents::Committed(_) | Contents::Presumed(_) | Contents::Unsaved(_) => None,
                });
                ids.extend(stored.chain([chunk.id]));
            }
        }
        ids.retain(|id| self.objects.insert(*id));
        Ok(ids)
    }
}

/// Forgets the calls that are too old or too many, and removes the objects that only they needed.
pub fn run(store: &Store) -> io::Result<()> {
    let only_one = store.open_own(PRUNED)?;
    if only_one.try_lock().is_err() {
        return Ok(());
    }
    forget_calls(store)?;
    for (name, seconds) in [(DRAFTS, HOUR), (RUNNING, KEPT_DAYS * DAY), (LATEST, KEPT_DAYS * DAY)] {
        for file in entries(&store.path(name))?.iter().filter(|file| !file.exists() || private::is_older(file, seconds))
        {
            if_there(fs::remove_file(file))?;
        }
    }
    remove_objects(store)
}

fn forget_calls(store: &Store) -> io::Result<()> {
    let (mut needed, mut bytes, files) = (Needed::default(), 0, journal::files(store)?);
    for (age, file) in files.iter().rev().enumerate() {
        if bytes <= KEPT_BYTES - GROWTH_BYTES {
            bytes +=
                occupied(file) + needed.add(store, file)?.iter().map(|id| occupied(&store.object(*id))).sum::<u64>();
        }
        if (age > 0 && bytes > KEPT_BYTES - GROWTH_BYTES) || private::is_older(file, KEPT_DAYS * DAY) {
            if_there(fs::remove_file(file))?;
        }
    }
    Ok(())
}

fn remove_objects(store: &Store) -> io::Result<()> {
    let id = |file: &Path| [file.parent()?.file_name()?.to_str()?, file.file_name()?.to_str()?].concat().parse().ok();
    let mut unneeded: Vec<BlobId> = objects(store)?.iter().filter_map(|file| id(file)).collect();
    let mut needed = Needed::default();
    let catch_up =
        |needed: &mut Needed| journal::files(store)?.iter().try_for_each(|file| needed.add(store, file).map(drop));
    catch_up(&mut needed)?;
    unneeded.retain(|id| !needed.objects.contains(id));
    while !unneeded.is_empty() {
        // With the lock held, no hook is between storing an object and writing the record that needs it.
        let lock = store.lock(Instant::now() + PATIENCE, File::try_lock)?;
        catch_up(&mut needed)?;
        let start = Instant::now();
        while start.elapsed() < TURN
            && let Some(id) = unneeded.pop()
        {
            if !needed.objects.contains(&id) {
                if_there(fs::remove_file(store.object(id)))?;
            }
        }
        drop(lock);
        thread::sleep(4 * TURN);
    }
    Ok(())
}
