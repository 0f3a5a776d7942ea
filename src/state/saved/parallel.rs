//! Spreading work on many files over a few threads.

use std::num::NonZero;
use std::sync::{LazyLock, Mutex};
use std::thread;

/// More would only queue for the file system's locks.
const MOST_THREADS: usize = 8;
/// Items taken at a time.
const BATCH: usize = 4;

/// Does `work` on each item, roughly in order. A thread is started only for every `worth` items.
pub fn each<T: Send>(items: &mut [T], worth: usize, work: impl Fn(&mut T) + Sync) {
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
    let wanted = (items.len() / worth).min(MOST_THREADS);
    if wanted < 2 {
        return items.iter_mut().for_each(work);
    }
    let batches = Mutex::new(items.chunks_mut(BATCH));
    let next = || batches.lock().ok()?.next();
    let run = || std::iter::from_fn(next).flatten().for_each(&work);
    thread::scope(|scope| {
        for _ in 1..wanted.min(*CORES) {
            // This thread does the share of one that cannot be started.
            let _ = thread::Builder::new().spawn_scoped(scope, run);
        }
        run();
    });
}
