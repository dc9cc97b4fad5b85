//! Updates a table at given positions. The items are first sorted by position, so that one thread
//! writes each element and no result depends on timing.

use outsize_core::{DType, Result};

use super::Gpu;
use super::pass::Place;
use super::radix::Radix;
use super::routine::Own;
use crate::plan::{Cargo, Order, Pass};

pub(super) struct Scatter<'a> {
    pub gpu: &'a Gpu,
    pub dtype: DType,
    pub items: usize,
    /// Of the table.
    pub len: usize,
    pub adds: bool,
}

impl Scatter<'_> {
    fn by_position(&self) -> Radix<'_> {
        Radix {
            gpu: self.gpu,
            order: Order::Positions,
            guide: self.len as u64,
            // These leave a last key over, for the positions that are outside.
            bits: self.len.max(1).ilog2() as usize + 1,
            cargo: Cargo::Values(self.dtype.itemsize()),
            rows: 1,
            len: self.items,
        }
    }

    /// The sums that are left open when so many items are added.
    fn open_after(&self, items: usize) -> usize {
        let tiles = items.div_ceil(self.gpu.tile(Pass::AddRuns(self.dtype)));
        if tiles > 1 { 2 * tiles } else { 0 }
    }

    /// Adds items that are sorted, and then the sums that this leaves open.
    fn add(&self, [positions, values]: [Place; 2], items: usize, table: Place) -> Result<()> {
        let (gpu, pass, open) = (self.gpu, Pass::AddRuns(self.dtype), self.open_after(items));
        let open_positions = gpu.buffer(open * size_of::<i64>())?;
        let open_sums = gpu.buffer(open * Pass::sum_dtype(self.dtype).itemsize())?;
        let next = [&open_positions, &open_sums].map(Place::from);
        let spans = [positions, values, table, next[0], next[1]];
        let (tiles, is_first) = (items.div_ceil(gpu.tile(pass)), items == self.items);
        gpu.launch_pass(pass, &spans, Some(self.len as u64), tiles, &[items, is_first.into()])?;
        if open > 0 { self.add(next, open, table) } else { Ok(()) }
    }
}

impl Own for Scatter<'_> {
    fn scratch(&self) -> usize {
        let next = |&items: &usize| Some(self.open_after(items)).filter(|&open| open > 0);
        let open: usize = std::iter::successors(Some(self.items), next).skip(1).sum();
        let each = |dtype: DType| size_of::<i64>() + dtype.itemsize();
        let open_bytes = if self.adds { open * each(Pass::sum_dtype(self.dtype)) } else { 0 };
        self.items * each(self.dtype) + self.by_position().scratch().max(open_bytes)
    }

    fn run(&self, inputs: &[Place], table: Place) -> Result<()> {
        let Self { gpu, dtype, items, len, adds } = *self;
        let positions = gpu.buffer(items * size_of::<i64>())?;
        let values = gpu.buffer(items * dtype.itemsize())?;
        let sorted = [&positions, &values].map(Place::from);
        self.by_position().run([inputs[0], inputs[1]], sorted)?;
        if adds {
            return self.add(sorted, items, table);
        }
        let pass = Pass::ReplaceRuns(dtype.itemsize());
        let tiles = items.div_ceil(gpu.tile(pass));
        gpu.launch_pass(pass, &[sorted[0], sorted[1], table], Some(len as u64), tiles, &[items])
    }
}
