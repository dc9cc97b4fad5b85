//! Square systems of equations.

use outsize_core::Result;
use outsize_core::routine::Factor;

use super::matrices::Matrices;
use crate::{Array, Index, place};

/// The sides that are solved for at once take at most one part in this many of the budget.
const SIDES_PER_BUDGET: usize = 8;

/// The `x` in `a x = b`. Only a `b` with one axis is a vector. Any other holds columns, and its batch
/// broadcasts with that of `a`.
pub fn solve(a: &Array, b: &Array) -> Result<Array> {
    let (a, sides, batch) = Matrices::square("solve", a)?.with_sides(b)?;
    let shape = [&batch[..], &[sides.rows, sides.columns]].concat();
    let sides = sides.array.broadcast_to(&shape)?;
    let x = if sides.size() == 0 { sides } else { a.solve_broadcast(&sides)? };
    if b.ndim() == 1 { x.squeeze(-1) } else { Ok(x) }
}

/// The inverse of square matrices.
pub fn inv(x: &Array) -> Result<Array> {
    Matrices::square("inv", x)?.inverse()
}

impl Matrices {
    /// The identity in place of each, as it would be factored.
    pub(super) fn identities(&self) -> Result<Array> {
        let dtype = self.dtype_for(&self.array)?;
        Array::eye(self.rows, self.rows, 0, dtype)?.broadcast_to(self.array.shape())
    }

    pub(super) fn inverse(&self) -> Result<Array> {
        self.solve(&self.identities()?)
    }

    fn solve(&self, sides: &Array) -> Result<Array> {
        let factor = Factor::Solve { sides: sides.shape()[sides.ndim() - 1] };
        self.factor(factor, Some(sides)).map(|[x]| x)
    }

    /// All the sides that share a matrix become its columns, so that it is factored once.
    fn solve_broadcast(&self, sides: &Array) -> Result<Array> {
        let extent = |x: &Array, axis: isize| x.shape()[(x.ndim() as isize + axis) as usize];
        let is_shared = |&axis: &isize| {
            -axis > self.array.ndim() as isize || extent(&self.array, axis) != extent(sides, axis)
        };
        let shared: Vec<_> = (-(sides.ndim() as isize)..-2).filter(is_shared).collect();
        let places: Vec<_> = (-(shared.len() as isize) - 1..-1).collect();
        let moved = sides.moveaxis(&shared, &places)?;
        let columns = sides.size() / (self.array.size() / self.columns);
        let folded = moved.reshaped(&[self.batch(), &[self.rows, columns]].concat())?;
        self.solve_in_bands(&folded, columns)?.reshaped(moved.shape())?.moveaxis(&places, &shared)
    }

    /// A matrix and its sides must be in memory together, but the sides can take turns.
    fn solve_in_bands(&self, sides: &Array, columns: usize) -> Result<Array> {
        let room = place::budget().usable / SIDES_PER_BUDGET / sides.dtype().itemsize();
        let width = (room / self.rows).max(self.rows);
        if columns <= width {
            return self.solve(sides);
        }
        let band = |first: usize| {
            let columns = first as isize..(first + width).min(columns) as isize;
            self.solve(&sides.slice(&[Index::Ellipsis, columns.into()])?)
        };
        Array::concat(&(0..columns).step_by(width).map(band).collect::<Result<Vec<_>>>()?, -1)
    }
}
