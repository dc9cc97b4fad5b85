//! Shares pieces of work among threads, each with scratch memory of its own.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use outsize_core::{Buffer, Crew, Result};

/// How long threads go on claiming pieces before the caller asks whether to stop.
const ROUND: Duration = Duration::from_millis(100);

/// What the backend lends.
pub struct Host {
    /// Its threads.
    pub crew: &'static Crew,
    /// How many of them to give work of so many additions.
    pub threads: fn(usize) -> usize,
    /// Makes a buffer in RAM.
    pub allocate: fn(usize) -> Result<Buffer>,
}

/// The threads of one call.
#[derive(Clone, Copy)]
pub struct Team<'a> {
    pub host: &'a Host,
    /// Only a team that is led by the caller has one, and only that team has helpers.
    watch: Option<&'a dyn Fn() -> Result<()>>,
}

/// What is done to a piece, by a team of one, with some scratch.
pub type Work<'a, Piece> = &'a (dyn Fn(Piece, Team<'_>, &mut [u8]) -> Result<()> + Sync);

impl<'a> Team<'a> {
    pub fn new(host: &'a Host, watch: &'a dyn Fn() -> Result<()>) -> Self {
        Self { host, watch: Some(watch) }
    }

    /// Lends `work` so many bytes, with unspecified contents.
    pub fn with_scratch(
        self,
        bytes: usize,
        work: &mut dyn FnMut(&mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let mut buffer = (self.host.allocate)(bytes.max(1))?;
        work(&mut buffer.host_mut().expect("the host's buffers are in RAM")[..bytes])
    }

    /// Does `work` on each piece, on up to so many `threads` that have `scratch` bytes each.
    pub fn share<Piece>(
        self,
        threads: usize,
        scratch: usize,
        pieces: &mut (dyn Iterator<Item = Piece> + Send),
        work: Work<'_, Piece>,
    ) -> Result<()> {
        let pieces = Mutex::new(pieces);
        self.repeat(threads, scratch, &|alone, scratch| {
            let piece = pieces.lock().unwrap_or_else(PoisonError::into_inner).next()?;
            Some(work(piece, alone, scratch))
        })
    }

    /// Has each thread take steps until there are no more, or one fails.
    fn repeat(self, threads: usize, scratch: usize, step: Step<'_>) -> Result<()> {
        let (host, done) = (self.host, AtomicBool::new(false));
        let threads = if self.watch.is_some() { threads } else { 1 };
        while !done.load(Relaxed) {
            self.watch.map_or(Ok(()), |watch| watch())?;
            let (end, failure) = (Instant::now() + ROUND, OnceLock::new());
            host.crew.run(threads, &|| {
                let alone = Team { host, watch: None };
                let steps = alone.with_scratch(scratch, &mut |scratch| loop {
                    match step(alone, scratch) {
                        Some(Ok(())) if Instant::now() < end => {}
                        Some(result) => return result,
                        None => {
                            done.store(true, Relaxed);
                            return Ok(());
                        }
                    }
                });
                steps.unwrap_or_else(|error| drop(failure.set(error)));
            });
            failure.into_inner().map_or(Ok(()), Err)?;
        }
        Ok(())
    }
}

type Step<'a> = &'a (dyn Fn(Team<'_>, &mut [u8]) -> Option<Result<()>> + Sync);
