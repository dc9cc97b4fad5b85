//! Spreads the pieces of a routine over threads, and lets the caller stop it.

use std::sync::{Mutex, PoisonError};

use outsize_core::Result;

use crate::simd::Level;
use crate::threads::{self, Policy};

/// The work, in additions, that a thread does between two calls of `watch`.
const WORK_PER_ROUND: usize = 1 << 28;

/// What a routine has to work with.
#[derive(Clone, Copy)]
pub struct Team<'a> {
    pub level: Level,
    pub policy: Policy,
    pub watch: &'a dyn Fn() -> Result<()>,
}

impl Team<'_> {
    /// Calls `work` on each of the `pieces`, which take about `cost` additions in all.
    pub fn for_each<Piece>(
        self,
        cost: usize,
        pieces: impl ExactSizeIterator<Item = Piece> + Send,
        work: impl Fn(Piece) + Sync,
    ) -> Result<()> {
        let count = pieces.len();
        let pieces = Mutex::new(pieces);
        let next = || pieces.lock().unwrap_or_else(PoisonError::into_inner).next();
        self.repeat(cost, count, &|| next().into_iter().for_each(&work))
    }

    /// Only the calling thread may watch, so it does so between rounds.
    fn repeat(self, cost: usize, count: usize, work: &(dyn Fn() + Sync)) -> Result<()> {
        let threads = (self.policy)(cost);
        let round = threads * (WORK_PER_ROUND * count / cost.max(1)).max(1);
        (0..count).step_by(round).try_for_each(|done| {
            threads::share(threads, round.min(count - done), &|tasks| tasks.for_each(|_| work()));
            (self.watch)()
        })
    }
}
