//! The hook's two steps: saving before a call, and noting after it what it changed.

use std::cell::LazyCell;
use std::collections::{BTreeSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::capture::{self, Capture, Captured};
use super::journal::{About, Part, Record};
use super::node::{Contents, File, Node, SECOND, Why};
use super::scope::{Reach, Scope, Stake};
use super::snapshot::{Change, Reader};
use super::store::Store;
use super::targets::{self, Targets};
use super::{created, locks, prune};
use crate::model::BaseDirs;
use crate::state::Machine;

/// As installed, a hook has ten seconds, and some hosts run the call when they are over. These count from its start.
const NAMED_TIME: Duration = Duration::from_secs(5);
const TOTAL_TIME: Duration = Duration::from_secs(6);
const LONGEST_WAIT: Duration = Duration::from_secs(8);
/// For a scope in which nothing is known to be at stake.
const CHECKPOINT_TIME: Duration = Duration::from_secs(3);

/// Something that the call would replace or remove, and that could not be saved.
#[derive(Debug)]
pub struct Unsaved {
    pub path: PathBuf,
    pub why: Why,
}

/// Uncommitted work that a call has removed or replaced, and that undo can bring back.
pub struct Loss {
    pub id: String,
    pub project: String,
    pub removed: Vec<PathBuf>,
    pub replaced: Vec<PathBuf>,
}

/// Saves what `targets` reach. `call` is the host's id for the call, if it may report its end. `start` is the hook's.
pub fn before_call(
    machine: &Machine,
    dirs: &BaseDirs,
    targets: Targets,
    about: About,
    call: Option<String>,
    start: Instant,
) -> Option<Unsaved> {
    let (scopes, is_temporary) = (targets.scopes(dirs), targets::temporary(dirs));
    let roots = scopes.iter().flat_map(|scope| &scope.roots);
    let at_stake =
        roots.filter(|root| root.stake != Stake::Kept).map(|root| root.path.clone()).find(|path| !is_temporary(path));
    if !about.was_asked {
        // Without the note, removing these files is only judged more strictly.
        let _ = created::note(machine, &about.session, &targets.created());
    }
    let (machine, dirs) = (machine.clone(), dirs.clone());
    let saved = bounded(start, move || save(&machine, &dirs, &targets, scopes, about, call.as_deref(), start));
    saved.unwrap_or_else(|| at_stake.map(|path| Unsaved { path, why: Why::NoTime }))
}

/// The result of `work`, unless a disk that does not answer holds it up.
fn bounded<T: Send + 'static>(start: Instant, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(work()).is_ok()).ok()?;
    receiver.recv_timeout(LONGEST_WAIT.saturating_sub(start.elapsed())).ok()
}

fn deadline(scope: &Scope, start: Instant) -> Instant {
    match scope.roots.iter().any(|root| root.stake != Stake::Kept) {
        true => start + NAMED_TIME,
        false => (Instant::now() + CHECKPOINT_TIME).min(start + TOTAL_TIME),
    }
}

fn save(
    machine: &Machine,
    dirs: &BaseDirs,
    targets: &Targets,
    scopes: Vec<Scope>,
    about: About,
    call: Option<&str>,
    start: Instant,
) -> Option<Unsaved> {
    let store = &Store::new(machine);
    // Where the lock cannot be had, writing most likely fails too, and says why.
    let _pin = store.pin(Instant::now() + Duration::from_secs(1));
    let mut record = Record::new(about);
    let (mut named, mut failure) = (None, None);
    let mut scopes = VecDeque::from(scopes);
    while let Some(scope) = scopes.pop_front() {
        let is_named = !scope.is_checkpoint && named.is_none();
        let captured = Capture::new(store, dirs, deadline(&scope, start)).take(&scope);
        match captured.write(store, &scope) {
            Ok(before) => record.parts.push(Part { scope: scope.clone(), before, after: None }),
            Err(cause) if is_named => failure = Some(cause),
            Err(_) => {}
        }
        if is_named {
            targets.add_indirect(store, dirs, &captured.listings, &mut scopes);
            named = Some((scope, captured));
        } else {
            // The process ends soon, which frees a large listing faster than dropping it would.
            std::mem::forget(captured);
        }
    }
    let written = if record.parts.is_empty() { Ok(()) } else { record.write(store) };
    if let (Ok(()), Some(call)) = (&written, call) {
        // Without it the changes are told from later snapshots.
        let _ = record.mark_running(store, call);
    }
    prune::note_growth(store);
    let (scope, captured) = named?;
    let expendable = LazyCell::new(|| (targets::temporary(dirs), created::read(machine, &record.about.session)));
    let is_expendable = |path: &Path| (expendable.0)(path) || (path.is_file() && expendable.1.contains(path));
    unsaved(&scope, &captured, failure.or(written.err()), is_expendable)
}

/// After a `failure` to write the record, no copy can be found again.
fn unsaved(
    scope: &Scope,
    captured: &Captured,
    failure: Option<io::Error>,
    is_expendable: impl Fn(&Path) -> bool,
) -> Option<Unsaved> {
    let stranded = failure.iter().flat_map(|cause| {
        captured.listings.iter().flat_map(move |listing| {
            let copied = listing.files().filter(|(_, file)| matches!(file.contents, Contents::Stored(_)));
            copied.map(move |(name, _)| (listing.folder.join(name), Why::of(cause)))
        })
    });
    let is_taken_whole = |path: &Path| scope.reaching(path).any(|root| root.reach == Reach::Everything);
    let matters = |(path, why): &(PathBuf, Why)| match scope.stake(path) {
        // Undo could neither copy nor find again what is in a locked folder that is moved.
        Stake::Kept => {
            *why == Why::Unreadable
                && is_taken_whole(path)
                && locks::locked_folder(path).is_some()
                && !is_expendable(path)
        }
        // The large file may well be one that the call leaves.
        Stake::Some if *why == Why::TooLarge => false,
        // `find -delete` cannot look into such a folder either.
        _ if *why == Why::Unreadable && path.is_dir() => is_taken_whole(path) && !is_expendable(path),
        Stake::Some | Stake::All => !is_expendable(path),
    };
    capture::left_out(&captured.listings).chain(stranded).find(matters).map(|(path, why)| Unsaved { path, why })
}

/// Notes what a call changed. A call for which nothing was saved costs one look-up.
pub fn after_call(machine: &Machine, session: &str, call: &str, goes_on: bool, start: Instant) -> Option<Loss> {
    let store = Store::new(machine);
    let mut record = Record::take_running(&store, session, call)?;
    record.about.in_background |= goes_on;
    let machine = machine.clone();
    bounded(start, move || finish(&machine, &store, record, start).ok()?)?
}

fn finish(machine: &Machine, store: &Store, mut record: Record, start: Instant) -> io::Result<Option<Loss>> {
    let _pin = store.pin(start + NAMED_TIME)?;
    let (dirs, reader, mut changes) = (machine.dirs(&record.about.project), Reader::new(store), Vec::new());
    for part in &mut record.parts {
        let before = reader.view(&part.scope, part.before);
        let is_wanted = |path: &Path| before.holds(path);
        let captured = Capture { is_wanted: &is_wanted, ..Capture::new(store, &dirs, deadline(&part.scope, start)) }
            .take(&part.scope);
        let after = captured.write(store, &part.scope)?;
        std::mem::forget(captured);
        changes.extend(before.changes(&reader.view(&part.scope, after)));
        part.after = Some(after);
    }
    record.ended = Some(super::now());
    record.write(store)?;
    prune::note_growth(store);
    if changes.is_empty() {
        return Ok(None);
    }
    let loss = loss(&record, &changes, &created::read(machine, &record.about.session), &dirs);
    created::note(machine, &record.about.session, &new_paths(&record, &changes))?;
    Ok(loss)
}

/// What is new, and was not only moved here.
fn new_paths(record: &Record, changes: &[Change]) -> Vec<PathBuf> {
    let old: FxHashSet<_> = changes.iter().filter_map(|change| Some(change.before.file()?.identity())).collect();
    let is_new = |file: &File| file.modified > record.started - SECOND / 50 && !old.contains(&file.identity());
    let created =
        changes.iter().filter(|change| change.before == Node::Absent && change.after.file().is_none_or(is_new));
    created.map(|change| change.path.clone()).collect()
}

fn loss(record: &Record, changes: &[Change], created: &BTreeSet<PathBuf>, dirs: &BaseDirs) -> Option<Loss> {
    let kept: FxHashSet<_> = changes.iter().filter_map(|change| change.after.file()?.contents.id()).collect();
    let is_temporary = targets::temporary(dirs);
    let (mut removed, mut replaced) = (BTreeSet::new(), BTreeSet::new());
    for Change { path, before, after, .. } in changes {
        let Node::File(File { contents: Contents::Stored(id), size: size @ 1.., .. }) = before else { continue };
        if kept.contains(id) || created.contains(path) || is_temporary(path) {
            continue;
        }
        // Unseen code and git do not say whether they edit a file or replace it.
        let is_replaced = |new: &File| {
            new.size < size / 2
                || new.contents.is_committed()
                || record.parts.iter().any(|part| part.scope.stake(path) == Stake::All)
        };
        match after.file() {
            None => removed.insert(path.clone()),
            Some(new) => is_replaced(new) && replaced.insert(path.clone()),
        };
    }
    let loss = Loss {
        id: record.id.clone(),
        project: super::real(&dirs.project).to_string_lossy().into(),
        removed: Vec::from_iter(removed),
        replaced: Vec::from_iter(replaced),
    };
    (!loss.removed.is_empty() || !loss.replaced.is_empty()).then_some(loss)
}
