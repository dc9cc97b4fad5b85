//! A box of the loop nest, small enough for its values to stay in cache.

use outsize_core::Layout;

/// The most elements in a block whose values are kept in registers.
pub const MOST_ELEMENTS: usize = 1 << 12;

/// How far a block reaches along one axis.
#[derive(Clone, Copy)]
pub struct Side {
    pub axis: usize,
    pub len: usize,
}

/// A register holds a block's elements densely, in the order of its sides.
#[derive(Default)]
pub struct Block {
    /// The index of its first element.
    pub start: Vec<usize>,
    /// Those longer than 1, from the slowest to the fastest.
    pub sides: Vec<Side>,
    /// How many elements it has.
    pub len: usize,
    /// A bit for each axis whose end cuts it short. Blocks that agree in this have one shape.
    pub clipped: u64,
}

impl Block {
    /// Where the first element lies. That of a guarded load may be anywhere, so this wraps.
    pub fn position(&self, layout: &Layout) -> isize {
        (self.start.iter().zip(&layout.strides))
            .fold(layout.offset, |position, (&index, stride)| {
                position.wrapping_add(stride.wrapping_mul(index as isize))
            })
    }

    /// Whether the elements lie in memory just as they would in a register.
    pub fn is_dense(&self, layout: &Layout) -> bool {
        let mut dense_stride = 1;
        self.sides.iter().rev().all(|side| {
            let matches = layout.strides[side.axis] == dense_stride;
            dense_stride *= side.len as isize;
            matches
        })
    }

    /// Whether every position is below `limit`, and none is negative.
    pub fn lies_within(&self, layout: &Layout, limit: usize) -> bool {
        let [low, high] = span(&self.sides, &layout.strides, self.position(layout));
        low >= 0 && (high as usize) < limit
    }

    /// Makes `layout` find this block's elements in a register, whatever the index along other
    /// axes.
    pub fn describe_register(&self, layout: &mut Layout) {
        layout.strides.clear();
        layout.strides.resize(self.start.len(), 0);
        let mut stride = 1;
        for side in self.sides.iter().rev() {
            layout.strides[side.axis] = stride;
            stride *= side.len as isize;
        }
        layout.offset = 0;
        layout.offset = self.position(layout).wrapping_neg();
    }
}

/// The lowest and highest positions in a box that begins at `first`.
pub fn span(sides: &[Side], strides: &[isize], first: isize) -> [isize; 2] {
    sides.iter().fold([first; 2], |[low, high], side| {
        let reach = strides[side.axis].saturating_mul(side.len as isize - 1);
        [low.saturating_add(reach.min(0)), high.saturating_add(reach.max(0))]
    })
}
