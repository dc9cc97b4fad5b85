//! Decoding, parsing and compressing on all cores.

use std::cell::Cell;

use outsize_core::{Crew, thread_count};
use parking_lot::Mutex;

/// Not the CPU backend's, which computes one tile while these decode the next.
static CREW: Crew = Crew::new("outsize-io", thread_count);

thread_local! {
    static IS_TAKING_PART: Cell<bool> = const { Cell::new(false) };
}

/// Calls `take_part` on up to so many threads. One call alone must be able to do all the work.
pub(crate) fn run(threads: usize, take_part: &(dyn Fn() + Sync)) {
    // A helper that waited for the others might wait for itself.
    if threads <= 1 || IS_TAKING_PART.get() {
        return take_part();
    }
    CREW.run(threads.min(thread_count()), &|| {
        IS_TAKING_PART.set(true);
        take_part();
        IS_TAKING_PART.set(false);
    });
}

/// What `work` makes of each item, in order.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut results: Vec<_> = items.iter().map(|_| None).collect();
    let tasks = Mutex::new(items.iter().zip(&mut results));
    let next = || tasks.lock().next();
    run(items.len(), &|| {
        while let Some((item, result)) = next() {
            *result = Some(work(item));
        }
    });
    results.into_iter().flatten().collect()
}
