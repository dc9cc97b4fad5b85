//! How an array is cut into chunks.

use std::ops::Range;

use outsize_core::{Region, thread_count};

/// Threads that wrote neighbouring columns narrower than this would share cache lines.
const NARROW: usize = 256;

/// Boxes of one shape that cover an array. Those at its far edges may reach beyond it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    pub(crate) shape: Vec<usize>,
    pub(crate) chunk: Vec<usize>,
    pub(crate) itemsize: usize,
    /// So many chunks that follow each other are for one thread, in order.
    pub(crate) run: usize,
}

impl Grid {
    /// No side of the chunk may be zero.
    pub fn new(shape: Vec<usize>, chunk: Vec<usize>, itemsize: usize) -> Self {
        let mut grid = Self { shape, chunk, itemsize, run: 1 };
        if let (Some(&extent), Some(&side)) = (grid.shape.last(), grid.chunk.last()) {
            grid.run =
                NARROW.div_ceil(side.saturating_mul(itemsize)).min(extent.div_ceil(side)).max(1);
        }
        grid
    }

    /// With chunks of at most so many bytes, as near to cubes as the shape allows.
    pub(crate) fn balanced(shape: &[usize], itemsize: usize, bytes: usize) -> Self {
        let mut chunk: Vec<_> = shape.iter().map(|&extent| extent.max(1)).collect();
        while chunk.iter().product::<usize>() * itemsize > bytes {
            // The first of the longest, so that rows stay long.
            let longest = chunk.iter_mut().rev().max().expect("one element is not too large");
            *longest = longest.div_ceil(2);
        }
        Self::new(shape.to_vec(), chunk, itemsize)
    }

    pub(crate) fn in_one_run(self) -> Self {
        Self { run: self.count().max(1), ..self }
    }

    /// The grid of so many such arrays, one after another.
    pub(crate) fn stacked(&self, count: usize) -> Self {
        let [shape, chunk] =
            [(count, &self.shape), (1, &self.chunk)].map(|(n, rest)| [&[n], &rest[..]].concat());
        Self { shape, chunk, ..*self }
    }

    /// Whole chunks joined, from the last axis outwards, into boxes of about so many bytes.
    pub(crate) fn joined(&self, bytes: usize) -> Self {
        let (mut chunk, mut left) = (self.chunk.clone(), bytes / self.chunk_bytes());
        for (side, count) in chunk.iter_mut().zip(self.counts()).rev() {
            let taken = left.min(count).max(1);
            (*side, left) = (*side * taken, left / count.max(1));
        }
        Self::new(self.shape.clone(), chunk, self.itemsize)
    }

    /// How many chunks there are along each axis.
    pub(crate) fn counts(&self) -> Vec<usize> {
        self.shape.iter().zip(&self.chunk).map(|(extent, &side)| extent.div_ceil(side)).collect()
    }

    pub(crate) fn count(&self) -> usize {
        self.counts().iter().product()
    }

    /// Where a chunk is among the others, by its number in row-major order.
    pub(crate) fn place(&self, mut number: usize) -> Vec<usize> {
        let mut place = self.counts();
        for along in place.iter_mut().rev() {
            (*along, number) = (number % *along, number / *along);
        }
        place
    }

    /// The part of the array that a chunk holds.
    pub(crate) fn part(&self, place: &[usize]) -> Vec<Range<usize>> {
        let range = |axis: usize| {
            let start = place[axis] * self.chunk[axis];
            start..self.shape[axis].min(start.saturating_add(self.chunk[axis]))
        };
        (0..place.len()).map(range).collect()
    }

    /// The size of an element.
    pub fn itemsize(&self) -> usize {
        self.itemsize
    }

    /// The size of a chunk when it is decoded.
    pub fn chunk_bytes(&self) -> usize {
        self.chunk.iter().fold(self.itemsize, |bytes, &side| bytes.saturating_mul(side))
    }

    /// The bytes from one index of each axis to the next.
    pub fn strides(&self) -> Vec<usize> {
        dense_strides(&self.shape, self.itemsize)
    }

    /// The fewest bytes that follow each other in the array and are whole chunks.
    pub fn band(&self) -> usize {
        let first =
            self.chunk.iter().zip(&self.shape).position(|(&side, &extent)| side.min(extent) > 1);
        first.map_or(self.itemsize, |axis| {
            self.strides()[axis] * self.chunk[axis].min(self.shape[axis])
        })
    }

    /// How many steps of a walk, of so many and of `stride` bytes, pass through whole chunks.
    pub fn grain(&self, stride: usize, steps: usize) -> usize {
        let reach = stride.saturating_mul(steps - 1);
        let thickness = |(own, &side): (usize, &usize)| {
            (own <= reach && side > 1).then(|| (own.saturating_mul(side) / stride).max(1))
        };
        self.strides().into_iter().zip(&self.chunk).find_map(thickness).unwrap_or(1)
    }

    /// About how many bytes are decoded for a region, counting those that idle threads could have
    /// decoded meanwhile.
    pub fn cost(&self, region: &Region) -> f64 {
        let threads = thread_count().min(self.count() / self.run).max(1) as f64;
        (self.touched(region) / threads).ceil() * threads * self.chunk_bytes() as f64
    }

    /// About how many chunks hold a region that begins where one does.
    pub fn touched(&self, region: &Region) -> f64 {
        let run = (region.run / self.itemsize, self.itemsize);
        let along = |(axis, stride): (usize, usize)| {
            let (extent, side) = (self.shape[axis], self.chunk[axis]);
            let (mut reach, mut most) = (0_usize, 1.0);
            for &(count, step) in region.repeats.iter().chain([&run]) {
                if step % (stride * extent) != 0 {
                    let own = step.saturating_mul(count - 1) / stride;
                    reach = reach.saturating_add(own);
                    most *= count.min(own.div_ceil(side).saturating_add(1)) as f64;
                }
            }
            most.min((reach.min(extent - 1) / side + 1) as f64)
        };
        self.strides().into_iter().enumerate().map(along).product()
    }
}

pub(crate) fn dense_strides(shape: &[usize], itemsize: usize) -> Vec<usize> {
    let strides = outsize_core::Layout::dense(shape).strides;
    strides.into_iter().map(|stride| stride as usize * itemsize).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_passes_whole_chunks_of_the_outermost_axis_that_it_moves_along() {
        let grid = Grid::new(vec![100, 60], vec![10, 20], 4);
        assert_eq!([grid.grain(4, 60), grid.grain(8, 30), grid.grain(240, 100)], [20, 10, 10]);
        assert_eq!((grid.grain(4, 6000), grid.band()), (600, 2400));
    }

    #[test]
    fn chunks_are_joined_along_rows_first() {
        let grid = Grid::new(vec![100, 60], vec![10, 20], 1);
        let joined = [1, 400, 600, 1300].map(|bytes| grid.joined(bytes).chunk);
        assert_eq!(joined, [[10, 20], [10, 40], [10, 60], [20, 60]]);
        assert_eq!(Grid::balanced(&[1000, 3, 0], 8, 4000).chunk, [125, 3, 1]);
    }
}
