//! Regions of an array's bytes as boxes of its indices.

use std::io;
use std::ops::Range;

use outsize_core::Region;

use super::grid::{Grid, dense_strides};

/// Evenly spaced indices along each axis, and where their elements go in a buffer.
#[derive(Clone)]
pub(crate) struct Slab {
    /// The byte of the buffer for the first element.
    pub packed: usize,
    pub sides: Vec<Side>,
}

#[derive(Clone, Copy)]
pub(crate) struct Side {
    pub start: usize,
    pub step: usize,
    pub count: usize,
    /// Bytes of the buffer for each step.
    pub packed: usize,
}

impl Side {
    /// Which of its steps fall in a range of indices.
    pub fn steps_in(&self, range: &Range<usize>) -> Range<usize> {
        let step_at =
            |index: usize| index.saturating_sub(self.start).div_ceil(self.step).min(self.count);
        step_at(range.start)..step_at(range.end)
    }
}

impl Slab {
    /// Gives `take` parts of it that each touch at `most` so many chunks, and how many that is.
    pub fn in_parts(
        mut self,
        grid: &Grid,
        most: usize,
        take: &mut dyn FnMut(Self, usize) -> io::Result<()>,
    ) -> io::Result<()> {
        let along = |axis: usize| {
            let (Side { start, step, count, .. }, width) = (self.sides[axis], grid.chunk[axis]);
            count.min((start + (count - 1) * step) / width - start / width + 1)
        };
        let count = (0..self.sides.len()).map(along).product();
        let Some(axis) =
            (0..self.sides.len()).find(|&axis| along(axis) > 1).filter(|_| count > most)
        else {
            return take(self, count);
        };
        // The cut is between two chunks, so that none is decoded twice.
        let (side, width, mut rest) = (self.sides[axis], grid.chunk[axis], self.clone());
        let middle = (side.start + (side.count - 1) / 2 * side.step) / width * width;
        let steps = side.steps_in(&(0..middle.max(side.start / width * width + width))).end;
        self.sides[axis].count = steps;
        rest.sides[axis] =
            Side { start: side.start + steps * side.step, count: side.count - steps, ..side };
        rest.packed += steps * side.packed;
        self.in_parts(grid, most, take).and_then(|()| rest.in_parts(grid, most, take))
    }

    /// The numbers of the chunks that hold any of it.
    pub fn chunks(&self, grid: &Grid) -> Vec<usize> {
        let mut numbers = vec![0];
        for ((side, &width), &extent) in self.sides.iter().zip(&grid.chunk).zip(&grid.shape) {
            let holding = |step: usize| (side.start + step * side.step) / width;
            let along: Vec<_> = match side.step > width {
                true => (0..side.count).map(holding).collect(),
                false => (holding(0)..=holding(side.count - 1)).collect(),
            };
            let inward =
                |outer: usize| along.iter().map(move |own| outer * extent.div_ceil(width) + own);
            numbers = numbers.into_iter().flat_map(inward).collect();
        }
        numbers
    }
}

/// Gives `take` slabs that make up a region inside an array, which is packed from byte `packed` on.
pub(crate) fn cover(
    (shape, itemsize): (&[usize], usize),
    region: &Region,
    packed: usize,
    take: &mut dyn FnMut(Slab) -> io::Result<()>,
) -> io::Result<()> {
    let (mut levels, mut dense) = (Vec::new(), itemsize);
    for &(count, step) in [(region.run / itemsize, itemsize)].iter().chain(&region.repeats) {
        levels.push(Level { count, step, packed: dense });
        dense *= count;
    }
    let mut walk = Walk { shape, strides: dense_strides(shape, itemsize), take };
    if dense == 0 { Ok(()) } else { walk.cover(region.start as usize, packed, &levels) }
}

/// Steps through the array's bytes and the buffer's.
#[derive(Clone, Copy)]
struct Level {
    count: usize,
    step: usize,
    packed: usize,
}

struct Walk<'a> {
    shape: &'a [usize],
    strides: Vec<usize>,
    take: &'a mut dyn FnMut(Slab) -> io::Result<()>,
}

impl Walk<'_> {
    /// One slab if each level runs along an axis of its own, and stays within it.
    fn cover(&mut self, at: usize, packed: usize, levels: &[Level]) -> io::Result<()> {
        let point = |axis| Side { start: self.index(at, axis), step: 1, count: 1, packed: 0 };
        let mut sides: Vec<_> = (0..self.shape.len()).map(point).collect();
        for (number, level) in levels.iter().enumerate().filter(|(_, level)| level.count > 1) {
            let is_along =
                |&axis: &usize| self.shape[axis] > 1 && level.step % self.strides[axis] == 0;
            let axis = (0..sides.len()).find(is_along).expect("it steps by whole elements");
            let (step, is_taken) = (level.step / self.strides[axis], sides[axis].count > 1);
            if is_taken || self.fitting(at, axis, step) < level.count {
                return self.cut(at, packed, levels, number, (!is_taken).then_some(axis));
            }
            sides[axis] = Side { step, count: level.count, packed: level.packed, ..sides[axis] };
        }
        (self.take)(Slab { packed, sides })
    }

    /// Covers one level in parts that fit its axis, or a step at a time if it has none.
    fn cut(
        &mut self,
        start: usize,
        packed: usize,
        levels: &[Level],
        number: usize,
        axis: Option<usize>,
    ) -> io::Result<()> {
        let (whole, mut done) = (levels[number], 0);
        while let left @ 1.. = whole.count - done {
            let (at, mut levels) = (start + done * whole.step, levels.to_vec());
            let (count, laps) = axis.map_or((1, 1), |axis| {
                let step = whole.step / self.strides[axis];
                let count = self.fitting(at, axis, step).min(left);
                (count, if count * step == self.shape[axis] { left / count } else { 1 })
            });
            levels[number].count = count;
            levels.push(Level {
                count: laps,
                step: whole.step * count,
                packed: whole.packed * count,
            });
            self.cover(at, packed + done * whole.packed, &levels)?;
            done += count * laps;
        }
        Ok(())
    }

    fn index(&self, at: usize, axis: usize) -> usize {
        at / self.strides[axis] % self.shape[axis]
    }

    /// How many indices there are, at this step, before the axis ends.
    fn fitting(&self, at: usize, axis: usize, step: usize) -> usize {
        (self.shape[axis] - self.index(at, axis)).div_ceil(step)
    }
}
