//! Threads that help a caller with its work.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder, Yield};

/// How long a thread looks out for work before it sleeps. The next step of a loop comes sooner, and
/// waking a thread in a virtual machine can take as long.
const WAKEFUL: Duration = Duration::from_micros(500);

/// How many threads may work at once: `RAYON_NUM_THREADS`, or else one for each core.
pub fn thread_count() -> usize {
    static COUNT: OnceLock<usize> = OnceLock::new();
    *COUNT.get_or_init(|| {
        let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
        asked.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from)
    })
}

/// A pool of helpers, started when first wanted.
pub struct Crew {
    name: &'static str,
    size: fn() -> usize,
    /// With the process that started it.
    pool: OnceLock<Option<(ThreadPool, u32)>>,
}

impl Crew {
    /// A crew of `size()` threads, counting the caller.
    pub const fn new(name: &'static str, size: fn() -> usize) -> Self {
        Self { name, size, pool: OnceLock::new() }
    }

    /// Calls `take_part` on up to so many threads at once, and waits for all of them. One call
    /// alone must be able to do all the work.
    pub fn run(&self, threads: usize, take_part: &(dyn Fn() + Sync)) {
        let Some(pool) = (threads > 1).then(|| self.helpers()).flatten() else {
            return take_part();
        };
        let helping = AtomicUsize::new(threads - 1);
        let help = || {
            take_part();
            helping.fetch_sub(1, Relaxed);
            rayon::spawn(stay_awake);
        };
        let together = || {
            pool.in_place_scope(|scope| {
                (1..threads).for_each(|_| scope.spawn(|_| help()));
                take_part();
                let done = Instant::now();
                while helping.load(Relaxed) > 0 && done.elapsed() < WAKEFUL {
                    thread::yield_now();
                }
            })
        };
        if rayon::current_thread_index().is_none() {
            return together();
        }
        // A worker of the user's own pool would run that pool's other jobs while it waited, and
        // they might wait for memory that this job holds.
        thread::scope(|scope| match thread::Builder::new().spawn_scoped(scope, together) {
            Ok(_) => {}
            Err(_) => take_part(),
        });
    }

    /// The helpers, unless they could not be started or were left behind by a fork.
    fn helpers(&self) -> Option<&ThreadPool> {
        let start = || {
            let (name, builder) =
                (self.name, ThreadPoolBuilder::new().num_threads((self.size)().max(2) - 1));
            let pool =
                builder.thread_name(move |number| format!("{name}-{number}")).build().ok()?;
            Some((pool, std::process::id()))
        };
        let (pool, owner) = self.pool.get_or_init(start).as_ref()?;
        (*owner == std::process::id()).then_some(pool)
    }
}

/// Has a helper take its pool's jobs until none has come for a while.
fn stay_awake() {
    thread_local!(static IS_AWAKE: Cell<bool> = const { Cell::new(false) });
    if IS_AWAKE.replace(true) {
        return;
    }
    let mut last_job = Instant::now();
    while last_job.elapsed() < WAKEFUL {
        match rayon::yield_now() {
            Some(Yield::Executed) => last_job = Instant::now(),
            _ => thread::yield_now(),
        }
    }
    IS_AWAKE.set(false);
}
