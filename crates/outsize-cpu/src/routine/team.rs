//! Spreads the pieces of a routine over threads, and lets the caller stop it.

use std::sync::{Mutex, OnceLock, PoisonError};

use outsize_core::Result;

use super::width::Width;
use crate::threads::{self, Policy};

/// The work, in additions, that a thread does between two calls of `watch`.
const WORK_PER_ROUND: usize = 1 << 28;

/// What a routine has to work with.
#[derive(Clone, Copy)]
pub struct Team<'a> {
    pub width: Width,
    pub policy: Policy,
    pub watch: &'a dyn Fn() -> Result<()>,
}

impl Team<'_> {
    /// One thread of a team, for a piece that is too short to need watching.
    pub fn alone(width: Width) -> Self {
        Self { width, policy: |_| 1, watch: &|| Ok(()) }
    }

    /// Calls `work` on each of the `pieces`, which take about `cost` additions in all.
    pub fn for_each<Piece>(
        self,
        cost: usize,
        pieces: impl ExactSizeIterator<Item = Piece> + Send,
        work: impl Fn(Piece) + Sync,
    ) -> Result<()> {
        self.try_for_each(cost, pieces, |piece| {
            work(piece);
            Ok(())
        })
    }

    /// The same, until one fails.
    pub fn try_for_each<Piece>(
        self,
        cost: usize,
        mut pieces: impl ExactSizeIterator<Item = Piece> + Send,
        work: impl Fn(Piece) -> Result<()> + Sync,
    ) -> Result<()> {
        let count = pieces.len();
        if count <= 1 {
            return pieces.try_for_each(work).and_then(|()| (self.watch)());
        }
        let pieces = Mutex::new(pieces);
        let next = || pieces.lock().unwrap_or_else(PoisonError::into_inner).next();
        self.repeat(cost, count, &|| next().map_or(Ok(()), &work))
    }

    /// Only the calling thread may watch, so it does so between rounds.
    fn repeat(
        self,
        cost: usize,
        count: usize,
        work: &(dyn Fn() -> Result<()> + Sync),
    ) -> Result<()> {
        let threads = (self.policy)(cost);
        let round = threads * (WORK_PER_ROUND * count / cost.max(1)).max(1);
        (0..count).step_by(round).try_for_each(|done| {
            let failure = OnceLock::new();
            threads::share(threads, round.min(count - done), &|mut tasks| {
                tasks.try_for_each(|_| work()).unwrap_or_else(|error| drop(failure.set(error)))
            });
            failure.into_inner().map_or_else(self.watch, Err)
        })
    }
}
