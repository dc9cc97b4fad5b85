//! Cuts a batch of products into tasks.

use std::ops::Range;

use outsize_core::Gemm;

/// Enough tasks to keep many cores evenly busy.
const TASKS: usize = 32;
/// Sides are multiples of this, to suit faer's inner kernels.
const GRAIN: usize = 48;

/// Bounds on the size of a task.
struct Limits {
    longest_side: usize,
    /// Sides are not halved below this.
    shortest_side: usize,
    /// The least stretch of the inner dimension that repays a partial result.
    least_slab: usize,
}

/// Each tile packs its own copy of the factors, which small ones do not repay.
const PACKED: Limits = Limits { longest_side: 1024, shortest_side: 96, least_slab: 2048 };
/// A vector times a matrix whose lines run along the result, and should be read whole.
const STREAMED: Limits = Limits { longest_side: 16384, shortest_side: 4096, least_slab: 128 };

/// Part of one product, over some or all of the inner dimension.
pub struct Tile {
    pub number: usize,
    pub matrix: usize,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub depth: Range<usize>,
}

pub struct Tiles {
    pub batch: usize,
    pub m: usize,
    pub n: usize,
    k: usize,
    height: usize,
    width: usize,
    /// How many stretches the inner dimension is cut into. More than 1 only if tiles are few.
    pub slabs: usize,
}

impl Tiles {
    pub fn new(&Gemm { batch, m, n, k, a, b, .. }: &Gemm<'_>) -> Self {
        let is_streamed = (m == 1 && !b.column_major) || (n == 1 && a.column_major);
        let Limits { longest_side, shortest_side, least_slab } =
            if is_streamed { STREAMED } else { PACKED };
        let (mut down, mut along) = (m.div_ceil(longest_side), n.div_ceil(longest_side));
        let count = |down: usize, along: usize| batch.saturating_mul(down).saturating_mul(along);
        while count(down, along) < TASKS && (m / down).max(n / along) >= 2 * shortest_side {
            *if m / down >= n / along { &mut down } else { &mut along } *= 2;
        }
        let side = |extent: usize, parts| extent.div_ceil(parts).next_multiple_of(GRAIN);
        let slabs = (TASKS / count(down, along)).min(k / least_slab).max(1);
        Self { batch, m, n, k, height: side(m, down), width: side(n, along), slabs }
    }

    pub fn count(&self) -> usize {
        self.batch * self.m.div_ceil(self.height) * self.n.div_ceil(self.width)
    }

    /// Tiles with different numbers share no element of the result.
    pub fn get(&self, number: usize, slab: usize) -> Tile {
        let (down, along) = (self.m.div_ceil(self.height), self.n.div_ceil(self.width));
        let (row, column) = (number / along % down * self.height, number % along * self.width);
        Tile {
            number,
            matrix: number / along / down,
            rows: row..self.m.min(row + self.height),
            columns: column..self.n.min(column + self.width),
            depth: self.k * slab / self.slabs..self.k * (slab + 1) / self.slabs,
        }
    }
}
