//! Sorts rows: in shared memory if they fit, and otherwise by digits.

use outsize_core::routine::sort_key;
use outsize_core::{DType, Result};

use super::Gpu;
use super::pass::Place;
use super::radix::Radix;
use super::routine::Own;
use crate::plan::{Cargo, Divisor, Order, Pass};

/// A tile for short rows holds at least this many, so that little of it stays empty.
const FEWEST_SHORT_ROWS: usize = 8;

pub(super) struct Sort<'a>(Radix<'a>);

impl<'a> Sort<'a> {
    pub fn new(
        gpu: &'a Gpu,
        dtype: DType,
        [rows, len]: [usize; 2],
        descending: bool,
        positions: bool,
    ) -> Self {
        let (order, guide) = (Order::of(dtype), sort_key(0, dtype, descending));
        let cargo = if positions { Cargo::Positions } else { Cargo::Nothing };
        Self(Radix { gpu, order, guide, bits: 8 * order.bytes(), cargo, rows, len })
    }

    /// The kernel that can sort whole rows, if they are not too long.
    fn merger(&self) -> Option<Pass> {
        let Radix { gpu, order, len, .. } = self.0;
        let with_room = |are_short, rows| {
            Some(Pass::MergeRows { order, are_short })
                .filter(|&pass| rows * len <= gpu.kernels.tile(pass))
        };
        with_room(true, FEWEST_SHORT_ROWS).or(with_room(false, 1))
    }
}

impl Own for Sort<'_> {
    fn scratch(&self) -> usize {
        if self.merger().is_some() { 0 } else { self.0.scratch() }
    }

    fn run(&self, inputs: &[Place], to: Place) -> Result<()> {
        let Radix { gpu, guide, cargo, rows, len, .. } = self.0;
        let (from, nowhere, positions) = (inputs[0], Place::default(), cargo == Cargo::Positions);
        let Some(merger) = self.merger() else {
            return self
                .0
                .run([from, nowhere], if positions { [nowhere, to] } else { [to, nowhere] });
        };
        let (tile_rows, Divisor { magic, shift }) =
            (gpu.kernels.tile(merger) / len, Divisor::new(len, 32));
        let numbers = [rows, tile_rows, len, magic as usize, shift as usize, positions.into()];
        gpu.launch_pass(merger, &[from, to], Some(guide), rows.div_ceil(tile_rows), &numbers)
    }
}
