//! Cuts a loop nest into tiles that fit a budget and end soon.
//!
//! A fused stage and a matrix product are both a [`Nest`]: a box of indices, and affine accesses to
//! arrays. Nothing here knows what is computed.

mod footprint;
mod plan;
#[cfg(test)]
mod tests;

use outsize_core::Layout;

pub(crate) use footprint::Footprint;
pub(crate) use plan::{Limits, Residence, Tiling};

/// Loops, the outermost first, and the arrays that they touch.
#[derive(Default)]
pub(crate) struct Nest {
    pub extents: Vec<usize>,
    /// No tile is shorter along each axis.
    pub least: Vec<usize>,
    /// The axes from this one on run along a row.
    pub outer_rank: usize,
    /// The axes before this one only choose which results are kept, and add no work to a tile.
    pub free_rank: usize,
    pub accesses: Vec<Access>,
    /// What is done, in order, with rows that are cut.
    pub phases: Vec<Phase>,
    /// Bytes that each such row carries from tile to tile.
    pub state_bytes: usize,
    /// The most indices in one launch.
    pub most_indices: usize,
    /// Whether arithmetic takes so long that it can hide all transfers but the first and last.
    pub is_compute_bound: bool,
    /// Bytes that the backend allocates for a launch, beyond what it always may.
    pub workspace: usize,
}

pub(crate) struct Access {
    /// Which array.
    pub operand: usize,
    pub layout: Layout,
    pub itemsize: usize,
    /// How many elements are touched from each position: more than 1 for a table.
    pub width: usize,
    pub writes: bool,
    /// Whether it also reads what it writes.
    pub updates: bool,
    /// Whether the backend takes the size of the buffer for the size of what is touched.
    pub is_exact: bool,
}

impl Access {
    pub fn new(operand: usize, layout: Layout, itemsize: usize, writes: bool) -> Self {
        Self { operand, layout, itemsize, width: 1, writes, updates: false, is_exact: false }
    }
}

/// One pass over the tiles of some rows.
pub(crate) struct Phase {
    pub accesses: Vec<usize>,
    /// Whether it has nothing to do along the rows, and so takes one step.
    pub is_per_row: bool,
}

/// A box of a nest's indices.
#[derive(Clone, Debug)]
pub(crate) struct Tile {
    pub start: Vec<usize>,
    pub extents: Vec<usize>,
}

impl Tile {
    /// The first tile with these extents.
    pub fn first(extents: &[usize]) -> Self {
        Self { start: vec![0; extents.len()], extents: extents.to_vec() }
    }

    /// A layout over the nest, as one over this tile. It wraps as a view does.
    pub fn rebase(&self, Layout { offset, strides }: &Layout) -> Layout {
        let skipped = self.start.iter().zip(strides).map(|(&i, s)| s.wrapping_mul(i as isize));
        let moving = |(&extent, &stride)| if extent > 1 { stride } else { 0 };
        Layout {
            offset: skipped.fold(*offset, isize::wrapping_add),
            strides: self.extents.iter().zip(strides).map(moving).collect(),
        }
    }
}

/// One tile's turn.
pub(crate) struct Step {
    pub tile: Tile,
    /// `None` if rows are not cut, so that all is done at once.
    pub phase: Option<usize>,
    /// Its share of all the work.
    pub share: f64,
}

impl Nest {
    /// What the accesses that are `wanted`, of those that a phase makes, touch in a tile.
    pub fn footprints(
        &self,
        phase: Option<usize>,
        tile: &Tile,
        wanted: impl Fn(&Access) -> bool,
    ) -> Vec<Footprint<'_>> {
        let is_made =
            |number| phase.is_none_or(|phase| self.phases[phase].accesses.contains(&number));
        let accesses = self.accesses.iter().enumerate();
        Footprint::cover(
            accesses.filter(|&(number, access)| wanted(access) && is_made(number)),
            tile,
        )
    }

    /// The bytes that it touches in all.
    pub fn bytes(&self) -> f64 {
        self.footprints(None, &Tile::first(&self.extents), |_| true)
            .iter()
            .map(Footprint::bytes)
            .sum()
    }

    /// How many indices of a tile take work.
    pub fn indices(&self, extents: &[usize]) -> f64 {
        extents[self.free_rank..].iter().map(|&extent| extent as f64).product()
    }
}
