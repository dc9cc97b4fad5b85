//! Cuts a stage's loop nest into blocks. The cut depends on the stage alone, never on the machine.

use std::ops::Range;

use outsize_core::stage::{Expr, Fold, Instruction, Output};
use outsize_core::{Layout, Op, Stage};

use super::block::{Block, MOST_ELEMENTS, Side};

/// The size of a register of the widest dtype.
const REGISTER_BYTES: usize = 8 << 10;
/// The elements of a block whose values need not stay in cache. Turning to the next block takes
/// as long as a product of 400 elements.
const LONG_BLOCK: usize = 1 << 14;
/// Long blocks leave so many bands, to keep threads evenly busy and repay copying a shared row.
const LEAST_BANDS: usize = 128;
/// How many neighbours in memory a block takes at least, so as to use whole cache lines.
const LEAST_RUN: usize = 64;
/// A loop shorter than this is not worth vectorising.
const SHORT: usize = 16;

/// A *band* is the rows that share blocks. Bands, and the blocks of each, are numbered in
/// row-major order.
pub struct Tiling<'a> {
    extents: &'a [usize],
    outer_rank: usize,
    /// A whole block's length along each axis.
    tile: Vec<usize>,
    /// Whether neighbours in a register belong to neighbouring rows rather than to one row.
    pub across: bool,
    pub bands: usize,
    pub blocks_per_band: usize,
}

impl<'a> Tiling<'a> {
    pub fn new(stage: &'a Stage) -> Self {
        let (extents, outer_rank) = (&stage.bindings.extents[..], stage.bindings.outer_rank);
        let streams = streams(stage);
        let across = lies_across(stage, &streams);
        let tile = vec![1; extents.len()];
        let mut tiling = Self { extents, outer_rank, tile, across, bands: 0, blocks_per_band: 0 };

        let instructions = &stage.program.instructions;
        let in_order = (instructions.iter())
            .any(|step| matches!(step.expr, Expr::Reduce(fold, _) if fold.is_positional()));
        // What is broadcast is small, and comes from the cache in any order.
        let unrepeated = streams.iter().filter(|layout| !layout.strides.contains(&0));
        unrepeated.for_each(|layout| tiling.cover_cache_lines(layout, in_order));
        let widest = instructions.iter().map(|step| step.dtype.itemsize()).max().unwrap_or(1);
        tiling.fill(MOST_ELEMENTS.min(REGISTER_BYTES / widest));
        if !across && needs_no_register(stage, &streams) {
            tiling.stretch(extents.len() - 1, usize::MAX, LONG_BLOCK);
            if has_adjoining_rows(stage, &streams) {
                tiling.stretch(0, extents[0] / LEAST_BANDS, LONG_BLOCK);
            }
        }

        tiling.bands = tiling.count(0..outer_rank);
        tiling.blocks_per_band = tiling.count(outer_rank..extents.len());
        tiling
    }

    /// The axes from the slowest in a register to the fastest.
    fn order(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let first = if self.across { self.outer_rank } else { 0 };
        (first..self.extents.len()).chain(0..first)
    }

    /// Lengthens one side towards `wanted`, as far as a block of `most` elements allows.
    fn stretch(&mut self, axis: usize, wanted: usize, most: usize) {
        let others = self.tile.iter().product::<usize>() / self.tile[axis];
        self.tile[axis] = wanted.min(self.extents[axis]).min(most / others).max(self.tile[axis]);
    }

    /// Takes in a run of neighbours in `layout`, unless a row's elements would then come out of
    /// order where that matters.
    fn cover_cache_lines(&mut self, layout: &Layout, in_order: bool) {
        let mut axes: Vec<_> = (0..self.tile.len()).collect();
        axes.sort_unstable_by_key(|&axis| layout.strides[axis].unsigned_abs());
        let mut run = 1;
        for axis in axes {
            if in_order && (self.outer_rank..self.tile.len() - 1).contains(&axis) {
                break;
            }
            self.stretch(axis, LEAST_RUN.div_ceil(run), MOST_ELEMENTS);
            run *= self.tile[axis];
        }
    }

    /// Grows to `elements`, along the fastest axes first.
    fn fill(&mut self, elements: usize) {
        for axis in self.order().rev() {
            self.stretch(axis, usize::MAX, elements);
            if self.tile[axis] < self.extents[axis] {
                // A short last block would cost as many steps as a whole one.
                let even = self.extents[axis].div_ceil(self.count(axis..axis + 1));
                self.tile[axis] = self.tile[axis].min(even.next_multiple_of(LEAST_RUN));
                break;
            }
        }
    }

    fn count(&self, axes: Range<usize>) -> usize {
        axes.map(|axis| self.extents[axis].div_ceil(self.tile[axis])).product()
    }

    /// Makes `rows` a block with one element for each row of a band.
    pub fn seek_band(&self, band: usize, rows: &mut Block) {
        rows.start.resize(self.extents.len(), 0);
        self.locate(band, 0..self.outer_rank, rows);
        self.measure(0..self.outer_rank, rows);
    }

    /// Makes `block` the one with this number in the band of `rows`.
    pub fn seek_block(&self, rows: &Block, number: usize, block: &mut Block) {
        block.start.clone_from(&rows.start);
        self.locate(number, self.outer_rank..self.extents.len(), block);
        self.measure(self.order(), block);
    }

    fn locate(&self, mut number: usize, axes: Range<usize>, block: &mut Block) {
        for axis in axes.rev() {
            let count = self.extents[axis].div_ceil(self.tile[axis]);
            block.start[axis] = number % count * self.tile[axis];
            number /= count;
        }
    }

    fn measure(&self, axes: impl Iterator<Item = usize>, block: &mut Block) {
        block.sides.clear();
        (block.len, block.clipped) = (1, 0);
        for axis in axes {
            let len = self.tile[axis].min(self.extents[axis] - block.start[axis]);
            block.len *= len;
            block.clipped |= u64::from(len < self.tile[axis]) << axis;
            if len > 1 {
                block.sides.push(Side { axis, len });
            }
        }
    }
}

/// The layouts of the memory that is written or read for each element.
fn streams(Stage { program, bindings }: &Stage) -> Vec<&Layout> {
    let written = program.sweeps.iter().flat_map(|sweep| &sweep.outputs);
    let stores = written.map(|&output| &program.outputs[output]).filter_map(Output::layout);
    let loads = program.instructions.iter().filter_map(|step| match step.expr {
        Expr::Load { layout, .. } if step.per_element => Some(layout),
        _ => None,
    });
    stores.chain(loads).map(|slot| &bindings.layouts[slot]).collect()
}

/// Whether the stage is one op straight from dense memory to dense memory, or a sum of dense
/// memory or of its products.
fn needs_no_register(Stage { program, .. }: &Stage, streams: &[&Layout]) -> bool {
    let is_streamed = |step: &&Instruction| {
        step.per_element && matches!(step.expr, Expr::Load { guard: None, .. })
    };
    let work: Vec<_> = program
        .instructions
        .iter()
        .filter(|step| !is_streamed(step))
        .map(|step| &step.expr)
        .collect();
    matches!(
        (&work[..], &program.outputs[..]),
        (
            [Expr::Map(..) | Expr::Reduce(Fold::Sum, _)]
                | [Expr::Map(Op::Multiply, _), Expr::Reduce(Fold::Sum, _)],
            [Output::Store { .. }]
        )
    ) && streams.iter().all(|layout| layout.strides.last() == Some(&1))
}

/// Whether several whole rows can be taken at once, with no copy but that of a row they share.
fn has_adjoining_rows(Stage { bindings, .. }: &Stage, streams: &[&Layout]) -> bool {
    let adjoin = |layout: &&Layout| [0, bindings.row_len() as isize].contains(&layout.strides[0]);
    (bindings.outer_rank, bindings.extents.len()) == (1, 2) && streams.iter().all(adjoin)
}

/// Vectors run the way that memory does, unless the loop that way is too short.
fn lies_across(Stage { bindings, .. }: &Stage, streams: &[&Layout]) -> bool {
    let cost = |axis: usize| -> usize {
        let of_stride = |stride: isize| match stride {
            1 => 0,
            _ => stride.unsigned_abs().clamp(1, SHORT),
        };
        streams.iter().map(|layout| of_stride(layout.strides[axis])).sum()
    };
    bindings.rows() >= SHORT
        && (bindings.row_len() < SHORT
            || cost(bindings.outer_rank - 1) < cost(bindings.extents.len() - 1))
}
