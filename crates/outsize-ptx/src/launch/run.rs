//! A launch for its results.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use super::{Launch, refusal, totals};
use crate::machine::{Ending, Worker, World};
use crate::{Outcome, Program, report};

/// The share of the budget in which one block must end, unless it is seen to be getting there.
const BLOCK_SHARE: u64 = 4;

impl Program {
    /// Runs the blocks on all cores, until the first fault.
    pub fn run(&self, launch: &Launch<'_>) -> Outcome {
        let world = match World::new(self, launch, launch.shape()) {
            Ok(world) => world,
            Err(why) => return refusal(why),
        };
        let (blocks, budget) = (world.shape.blocks(), launch.budget);
        let (next, is_over, working) =
            (AtomicU64::new(0), AtomicBool::new(false), AtomicUsize::new(0));
        let tallies = Mutex::new(Vec::new());
        let work = |goes_on: &dyn Fn() -> bool| {
            working.fetch_add(1, SeqCst);
            let mut worker = Worker::new(&world, None, budget / BLOCK_SHARE, budget);
            let take = || {
                Some(next.fetch_add(1, SeqCst))
                    .filter(|&block| block < blocks && !is_over.load(SeqCst))
            };
            if worker.run(|_| take(), |_| goes_on() && !is_over.load(SeqCst)) != Ending::Finished {
                is_over.store(true, SeqCst);
            }
            tallies.lock().unwrap_or_else(PoisonError::into_inner).push(worker.tally);
            working.fetch_sub(1, SeqCst);
        };
        let is_cancelled = AtomicBool::new(false);
        let watch = || {
            let is_wanted = (launch.watch)(next.load(SeqCst).min(blocks) as f64 / blocks as f64);
            is_over.fetch_or(!is_wanted, SeqCst);
            is_cancelled.fetch_or(!is_wanted, SeqCst);
            is_wanted
        };
        rayon::in_place_scope(|scope| {
            for _ in 1..blocks.min(rayon::current_num_threads() as u64) {
                scope.spawn(|_| work(&|| true));
            }
            work(&watch);
            while working.load(SeqCst) > 0 && watch() {
                thread::sleep(Duration::from_micros(100));
            }
        });
        let tallies = tallies.into_inner().unwrap_or_else(PoisonError::into_inner);
        let faults = tallies.iter().flat_map(|tally| tally.log.entries.first());
        let fault = faults.min_by_key(|entry| entry.thread.block);
        let findings = Vec::from_iter(fault.map(|entry| report::finding(&world, entry)));
        Outcome { findings, is_cancelled: is_cancelled.into_inner(), ..totals(&world, tallies) }
    }
}
