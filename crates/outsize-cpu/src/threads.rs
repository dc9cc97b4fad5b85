//! Shares numbered tasks among the calling thread and a pool of helpers.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use outsize_core::{Crew, Result, thread_count};

pub static CREW: Crew = Crew::new("outsize", thread_count);

/// The work, in additions, that repays waking one more thread.
const WORK_PER_THREAD: usize = 1 << 19;

/// How many threads to give work of so many additions. Results never depend on the answer.
pub type Policy = fn(usize) -> usize;

/// The [`Policy`] outside tests.
pub fn worth(work: usize) -> usize {
    match work / WORK_PER_THREAD {
        0 | 1 => 1,
        wanted => wanted.min(thread_count()),
    }
}

/// One thread's share of the tasks, claimed a few neighbours at a time.
pub struct Tasks<'a> {
    claimed: Range<usize>,
    unclaimed: &'a AtomicUsize,
    batch: usize,
    count: usize,
}

impl Iterator for Tasks<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        if self.claimed.is_empty() {
            let first = self.unclaimed.fetch_add(self.batch, Relaxed);
            self.claimed = first..self.count.min(first + self.batch);
        }
        self.claimed.next()
    }
}

/// Calls `work` on up to `threads` threads, which between them get each of `0..count` once.
pub fn share(threads: usize, count: usize, work: &(dyn Fn(Tasks<'_>) + Sync)) {
    let threads = threads.min(count).max(1);
    let unclaimed = &AtomicUsize::new(0);
    let batch = (count / (32 * threads)).max(1);
    CREW.run(threads, &|| work(Tasks { claimed: 0..0, unclaimed, batch, count }));
}

/// Bytes that one thread moves at a time.
pub const PIECE: usize = 2 << 20;

/// Calls `work` on the `pieces` of so many `bytes`, with the position of each, until one fails.
pub fn try_for_each<Piece>(
    bytes: usize,
    pieces: impl Iterator<Item = Piece> + Send,
    work: impl Fn(usize, Piece) -> Result<()> + Sync,
) -> Result<()> {
    let (pieces, failure) = (Mutex::new(pieces.enumerate()), OnceLock::new());
    let next = || pieces.lock().unwrap_or_else(PoisonError::into_inner).next();
    share(worth(bytes / 2), bytes.div_ceil(PIECE), &|_| {
        while failure.get().is_none()
            && let Some((number, piece)) = next()
        {
            work(number * PIECE, piece).unwrap_or_else(|error| drop(failure.set(error)));
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}
