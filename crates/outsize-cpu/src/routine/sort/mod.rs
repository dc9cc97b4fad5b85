//! Sorts lines.

use outsize_core::routine::sort_key;
use outsize_core::{DType, Result};

use super::team::Team;
use crate::threads;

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
        self.len * size_of::<u32>() * threads::worth(self.cost(batch)).min(batch)
    }

    fn cost(self, batch: usize) -> usize {
        batch * self.len * 64
    }

    pub fn run(self, team: Team<'_>, lines: &[u8], sorted: &mut [u8]) -> Result<()> {
        let size = self.dtype.itemsize();
        let sorted_size = if self.positions { size_of::<i64>() } else { size };
        let lines = lines.chunks(self.len * size).zip(sorted.chunks_mut(self.len * sorted_size));
        team.for_each(self.cost(lines.len()), lines, |(line, sorted)| {
            let element = |at: u32| &line[at as usize * size..][..size];
            let mut order: Vec<_> = (0..self.len as u32).collect();
            order.sort_unstable_by_key(|&at| {
                let bits = element(at).iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
                (sort_key(bits, self.dtype, self.descending), at)
            });
            for (slot, at) in sorted.chunks_mut(sorted_size).zip(order) {
                let position = i64::from(at).to_ne_bytes();
                slot.copy_from_slice(if self.positions { &position } else { element(at) });
            }
        })
    }
}
