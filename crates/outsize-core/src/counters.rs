//! Process-wide counts of work done, so that tests can assert fusion without a clock.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

thread_local! {
    static IS_COUNTING: Cell<bool> = const { Cell::new(true) };
    static COMPILING: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Calls `body`, which is the engine's own business, and counts nothing that this thread does in it.
pub fn uncounted<R>(body: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_COUNTING.set(self.0);
        }
    }
    let _restore = Restore(IS_COUNTING.replace(false));
    body()
}

/// Notes that this thread has spent more time on compiling or loading kernels.
pub fn note_compiling(time: Duration) {
    if IS_COUNTING.get() {
        COMPILING.set(COMPILING.get() + time);
    }
}

/// All the time that it has spent so.
pub fn time_compiling() -> Duration {
    COMPILING.get()
}

/// A count that only grows.
pub struct Counter(AtomicUsize);

impl Counter {
    const fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    /// Adds to the count.
    pub fn add(&self, amount: usize) {
        if IS_COUNTING.get() {
            self.0.fetch_add(amount, Relaxed);
        }
    }

    /// The count so far.
    pub fn get(&self) -> usize {
        self.0.load(Relaxed)
    }
}

/// GPU kernels compiled from source.
pub static KERNELS_COMPILED: Counter = Counter::new();
/// GPU kernels read from the disk cache instead.
pub static KERNELS_LOADED: Counter = Counter::new();
/// Fused stages and matrix products that the engine has run.
pub static STAGES: Counter = Counter::new();
/// The tiles that those were run in.
pub static TILES: Counter = Counter::new();
/// Loops and matrix products that the CPU backend has run.
pub static CPU_LAUNCHES: Counter = Counter::new();
/// Kernels and library calls that GPU backends have started.
pub static GPU_LAUNCHES: Counter = Counter::new();
/// Bytes of results that stages have stored.
pub static BYTES_STORED: Counter = Counter::new();
/// Bytes copied from the host to a GPU.
pub static BYTES_UPLOADED: Counter = Counter::new();
/// Bytes copied from a GPU to the host.
pub static BYTES_DOWNLOADED: Counter = Counter::new();
/// Bytes read from input and spill files.
pub static BYTES_READ: Counter = Counter::new();
/// Bytes written to output and spill files.
pub static BYTES_WRITTEN: Counter = Counter::new();
