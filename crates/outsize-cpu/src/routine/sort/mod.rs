//! Sorts lines with a vectorised quicksort of integer keys.
//!
//! It works in place, in the output. Equal keys cannot be told apart, so the result depends neither
//! on the pivots nor on the threads.

mod counting;
mod key;
mod packing;
mod parallel;
mod positions;
mod quick;
mod values;
#[cfg(target_arch = "x86_64")]
mod vector;

use outsize_core::{DType, Result};

use super::team::Team;
use crate::item::with_type;
use crate::threads;

/// Of sorting an element, in additions.
const COST: usize = 32;
/// Of reading and writing one.
const PASS_COST: usize = 4;
/// Elements that one thread reads and writes at a time.
const PIECE: usize = 1 << 16;
/// Short lines are taken in blocks of about so many elements, which stay in cache.
const BLOCK: usize = 1 << 12;
/// The shortest line that threads may share.
const LEAST_SHARED: usize = 1 << 15;
/// The most that one thread sorts at a time, so that the caller can keep watch.
const MOST_ALONE: usize = 1 << 22;

/// How to sort each line.
#[derive(Clone, Copy)]
pub struct Sort {
    pub len: usize,
    pub dtype: DType,
    pub descending: bool,
    pub positions: bool,
}

impl Sort {
    pub fn scratch(self, batch: usize) -> usize {
        let (size, threads) = (self.dtype.itemsize(), threads::worth(batch * self.len * COST));
        if !self.positions && counting::suits(size, self.len) {
            return counting::scratch(size, self.len, batch, threads);
        }
        let lines = if self.len > MOST_ALONE { 1 } else { threads * self.lines_per_block() };
        let elements = self.len * batch.min(lines);
        let is_widened = !self.positions && size < size_of::<i32>();
        let keys = if is_widened { elements * size_of::<i32>() } else { 0 };
        // A generous allowance for the lists of a long line's parts.
        keys + if self.len < LEAST_SHARED { 0 } else { elements / 64 + threads * (2 << 10) }
    }

    pub fn run(self, team: Team<'_>, lines: &[u8], sorted: &mut [u8]) -> Result<()> {
        let sort = with_type!(self.dtype.itemsize(),
            T => if self.positions { positions::sort::<T> } else { values::sort::<T> };
            1 => i8, 2 => i16, 4 => i32, _ => i64);
        let (size, block) = (self.dtype.itemsize(), self.lines_per_block() * self.len);
        let sorted_size = if self.positions { size_of::<i64>() } else { size };
        let (cost, width) = (lines.len() / size * COST, team.width);
        let mut blocks = lines.chunks(block * size).zip(sorted.chunks_mut(block * sorted_size));
        // Threads take a block each, unless sharing every line would keep more of them busy.
        let turns = blocks.len().div_ceil((team.policy)(cost));
        if self.len > MOST_ALONE || 2 * (team.policy)(self.len * COST) * turns > 3 * blocks.len() {
            return blocks.try_for_each(|(lines, sorted)| sort(self, team, lines, sorted));
        }
        team.try_for_each(cost, blocks, |(lines, sorted)| {
            sort(self, Team::alone(width), lines, sorted)
        })
    }

    fn lines_per_block(self) -> usize {
        BLOCK.div_ceil(self.len)
    }
}
