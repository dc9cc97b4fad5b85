//! Runs a stage a block at a time: each instruction is one vectorised loop over a block, whose
//! values stay in cache.

mod action;
mod block;
mod counts;
mod feed;
mod guard;
mod lower;
mod plan;
mod registers;
mod schedule;
mod strided;
mod target;
mod tiling;
mod worker;

use outsize_core::{Job, Result};

use crate::memory;
use crate::simd::Level;
use crate::threads::Policy;

pub fn run(job: Job<'_>, level: Level, policy: Policy) -> Result<()> {
    let (stage, sources, mut targets) = job.into_parts();
    if let Some(counts) = stage.program.count_output().filter(|_| !stage.bindings.adds_counts) {
        crate::fill(memory::bytes_mut(targets[counts])?, &|_, piece| {
            piece.fill(0);
            Ok(())
        })?;
    }
    let plan = lower::lower(stage, &sources, targets, level)?;
    schedule::Schedule::new(stage, &plan, policy).run();
    Ok(())
}
