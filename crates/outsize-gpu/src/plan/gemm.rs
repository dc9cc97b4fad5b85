//! How threads cover a matrix product: a square block of them holds a tile of it in registers.

use outsize_core::DType;

use super::BlockLimits;

/// A thread holds this many bytes of each row and column of sums, and 64 registers at most.
const LINE_BYTES: usize = 32;
/// The terms that a block takes from the factors between two barriers.
pub(crate) const DEPTH: usize = 8;
/// A shorter part of a sum would not repay its partial result.
const SHORTEST_CHUNK: usize = 256;
/// A longer one would stall in float32.
const LONGEST_CHUNK: usize = 1 << 22;
/// Blocks that keep a multiprocessor busy.
const BLOCKS_EACH: usize = 4;

/// What the kernel's text depends on. Its pairs are for the left factor and then the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GemmForm {
    pub dtype: DType,
    pub column_major: [bool; 2],
    /// Threads along each side of a block.
    pub side: usize,
    /// The rows and the columns of sums that a thread holds.
    pub held: [usize; 2],
}

impl GemmForm {
    /// For a product with these `extents`.
    pub fn new(
        dtype: DType,
        extents: [usize; 2],
        column_major: [bool; 2],
        block: BlockLimits,
    ) -> Self {
        let side = 1 << (block.threads.ilog2() / 2);
        let most = LINE_BYTES / dtype.itemsize().max(size_of::<f32>());
        let held = extents.map(|extent| if extent > 4 * side { most } else { 2 });
        Self { dtype, column_major, side, held }
    }

    pub fn sum_dtype(&self) -> DType {
        self.dtype.promote(DType::Float32)
    }

    /// How many tiles cover one product.
    pub fn tiles(&self, [m, n]: [usize; 2]) -> usize {
        m.div_ceil(self.held[0] * self.side) * n.div_ceil(self.held[1] * self.side)
    }

    /// How many of the `k` terms of a sum one block takes: all, unless the tiles are too few.
    pub fn chunk(
        &self,
        k: usize,
        tiles: usize,
        multiprocessors: usize,
        most_splits: usize,
    ) -> usize {
        let splits = (BLOCKS_EACH * multiprocessors / tiles).min(most_splits).max(1);
        k.div_ceil(splits).clamp(SHORTEST_CHUNK, LONGEST_CHUNK).next_multiple_of(DEPTH)
    }
}
