//! Decoding, parsing and compressing on all cores.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, Instant};

use outsize_core::{Crew, thread_count};
use parking_lot::Mutex;

/// Not the CPU backend's, which computes one tile while these decode the next.
static CREW: Crew = Crew::new("outsize-io", thread_count);

/// How long threads work before the caller may stop them.
const ROUND: Duration = Duration::from_millis(200);

thread_local! {
    static IS_TAKING_PART: Cell<bool> = const { Cell::new(false) };
}

/// Calls `take_part` on up to so many threads. One call alone must be able to do all the work.
fn run(threads: usize, take_part: &(dyn Fn() + Sync)) {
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

/// Does `work` on the items of each run in order, and on up to so many runs at once. The calling
/// thread does `between` after each round. The error is that of the earliest run that fails.
pub(crate) fn in_rounds<'a, T: Sync + 'a>(
    threads: usize,
    runs: impl Iterator<Item = &'a [T]>,
    work: impl Fn(&T) -> io::Result<()> + Sync,
    between: impl Fn() -> io::Result<()>,
) -> io::Result<()> {
    let waiting = Mutex::new(runs.enumerate().collect::<BTreeMap<_, _>>());
    let failures = Mutex::new(BTreeMap::new());
    let next = || waiting.lock().pop_first();
    let follows_failure = |number| failures.lock().range(..number).next().is_some();
    while let left @ 1.. = { waiting.lock().len() } {
        let deadline = Instant::now() + ROUND;
        run(left.min(threads), &|| {
            while let Some((number, mut items)) = next() {
                while let [item, rest @ ..] = items
                    && !follows_failure(number)
                {
                    if let Err(cause) = work(item) {
                        failures.lock().insert(number, cause);
                        break;
                    }
                    if Instant::now() > deadline {
                        waiting.lock().insert(number, rest);
                        return;
                    }
                    items = rest;
                }
            }
        });
        between()?;
    }
    failures.into_inner().pop_first().map_or(Ok(()), |(_, cause)| Err(cause))
}
