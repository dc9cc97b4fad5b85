//! Running a kernel for its results, and checking it.

mod check;
mod run;

pub(crate) use check::Checked;

use crate::machine::{Shape, Tally, World};
use crate::{Buffer, Outcome, report};

/// Warp instructions that take a core a minute or two to check.
pub const DEFAULT_BUDGET: u64 = 2_000_000_000;
/// A shape and arguments. The caller has checked them against the limits and the parameters.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// Blocks along x, y and z.
    pub grid: [u32; 3],
    /// Threads along x, y and z.
    pub block: [u32; 3],
    /// Of dynamic shared memory.
    pub shared_bytes: usize,
    /// One for each parameter.
    pub arguments: &'a [Argument],
    /// The warp instructions that a check may take, and above the default the bytes that its
    /// detectors may. It also sets when a loop counts as endless.
    pub budget: u64,
    /// Called often, on the calling thread, with the share that is done. False cancels.
    pub watch: &'a dyn Fn(f64) -> bool,
}

/// What is passed for a parameter.
pub enum Argument {
    /// Its address is.
    Buffer(Buffer),
    /// The same as the argument at this earlier position.
    SameAs(usize),
    /// A number or a struct.
    Value {
        /// The parameter's name.
        name: String,
        /// Little-endian.
        bytes: Vec<u8>,
    },
}

fn refusal(gap: String) -> Outcome {
    Outcome { gaps: vec![gap], ..Outcome::default() }
}

impl Launch<'_> {
    pub(crate) fn shape(&self) -> Shape {
        Shape { grid: self.grid, block: self.block }
    }
}

fn totals(world: &World<'_>, tallies: Vec<Tally>) -> Outcome {
    let (mut outcome, mut printed) = (Outcome::default(), Vec::new());
    let halt = tallies
        .iter()
        .filter_map(|tally| tally.halt.as_ref())
        .min_by_key(|(.., thread)| thread.block);
    outcome.gaps.extend(halt.map(|(why, place, thread)| report::halt(world, why, *place, *thread)));
    for tally in tallies {
        outcome.blocks_run += tally.blocks;
        outcome.thread_instructions += tally.thread_instructions;
        outcome.global_bytes += tally.global_bytes;
        printed.extend(tally.printed);
    }
    printed.sort_by_key(|(block, _)| *block);
    outcome.printed = printed.into_iter().flat_map(|(_, text)| text.into_bytes()).collect();
    outcome
}
