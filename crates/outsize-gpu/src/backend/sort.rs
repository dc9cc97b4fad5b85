//! Sorts rows: in shared memory if they fit, and otherwise by passes over them.

use outsize_core::routine::sort_key;
use outsize_core::{DType, Result};

use super::Gpu;
use super::pass::Place;
use super::radix::Radix;
use super::routine::Own;
use crate::plan::{Cargo, Divisor, Order, Pass};

/// In a longer row, comparing all pairs takes more time than going by digits.
const LONGEST_RANKED: usize = 96;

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
    fn single_pass(&self) -> Option<Pass> {
        let Radix { gpu, order, cargo, len, .. } = self.0;
        let by_pairs = (len <= LONGEST_RANKED).then_some(Pass::RankRows(order));
        let by_digits = [false, true].map(|is_large| Pass::SortRows { order, cargo, is_large });
        by_pairs.into_iter().chain(by_digits).find(|&pass| len <= gpu.tile(pass))
    }
}

impl Own for Sort<'_> {
    fn scratch(&self) -> usize {
        if self.single_pass().is_some() { 0 } else { self.0.scratch() }
    }

    fn run(&self, inputs: &[Place], to: Place) -> Result<()> {
        let Radix { gpu, guide, cargo, rows, len, .. } = self.0;
        let (from, nowhere, positions) = (inputs[0], Place::default(), cargo == Cargo::Positions);
        let launch = |pass, tile_rows, numbers: &[usize]| {
            gpu.launch_pass(pass, &[from, to], Some(guide), rows.div_ceil(tile_rows), numbers)
        };
        match self.single_pass() {
            Some(pass @ Pass::RankRows(_)) => {
                let (tile_rows, Divisor { magic, shift }) =
                    (gpu.tile(pass) / len, Divisor::new(len, 32));
                launch(
                    pass,
                    tile_rows,
                    &[rows, tile_rows, len, magic as usize, shift as usize, positions.into()],
                )
            }
            Some(pass) => launch(pass, gpu.tile(pass) / len.next_power_of_two(), &[rows, len]),
            None if positions => self.0.run([from, nowhere], [nowhere, to]),
            None => self.0.run([from, nowhere], [to, nowhere]),
        }
    }
}
