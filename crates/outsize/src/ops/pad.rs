//! Margins around an array.

use std::str::FromStr;

use outsize_core::shape::Tuple;
use outsize_core::{Error, Result, bail};

use crate::{Array, Scalar};

/// What fills the margins, shown for `a b c`. A number alone converts to a constant.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Padding {
    /// The numbers before and after each axis, or one pair for all axes.
    Constant(Vec<[Scalar; 2]>),
    /// `a a | a b c | c c`
    Edge,
    /// `c b | a b c | b a`
    Reflect,
    /// `b a | a b c | c b`
    Symmetric,
    /// `b c | a b c | a b`
    Wrap,
}

impl<T: Into<Scalar>> From<T> for Padding {
    fn from(number: T) -> Self {
        Self::Constant(vec![[number.into(); 2]])
    }
}

/// From NumPy's names for the modes. A constant is 0.
impl FromStr for Padding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "constant" => 0.into(),
            "edge" => Self::Edge,
            "reflect" => Self::Reflect,
            "symmetric" => Self::Symmetric,
            "wrap" => Self::Wrap,
            _ => bail!(
                Value,
                "the mode is 'constant', 'edge', 'reflect', 'symmetric' or 'wrap', not '{name}'"
            ),
        })
    }
}

impl Array {
    /// With margins of `widths` before and after each axis; one pair serves all axes. A margin may
    /// be wider than its axis. Later axes fill the corners.
    pub fn pad(&self, widths: &[[usize; 2]], padding: impl Into<Padding>) -> Result<Self> {
        let (padding, mut padded) = (padding.into(), self.clone());
        for axis in 0..self.ndim() {
            let [before, after] = self.pair_for(axis, widths, "widths")?;
            let [before, after] = match &padding {
                Padding::Constant(numbers) => {
                    let [first, last] = self.pair_for(axis, numbers, "constants")?;
                    let margin = |width, number| {
                        Self::full(&padded.shape_with(axis, width), number, Some(self.dtype()))
                    };
                    [margin(before, first)?, margin(after, last)?]
                }
                _ => {
                    let flip = |x: &Self| x.flip(axis as isize);
                    let mirrored = flip(&padded)?.continuation(axis, before, &padding)?;
                    [flip(&mirrored)?, padded.continuation(axis, after, &padding)?]
                }
            };
            padded = Self::concat([&before, &padded, &after], axis as isize)?;
        }
        Ok(padded)
    }

    fn pair_for<T: Copy>(&self, axis: usize, pairs: &[[T; 2]], what: &str) -> Result<[T; 2]> {
        match pairs.len() {
            1 => Ok(pairs[0]),
            len if len == self.ndim() => Ok(pairs[axis]),
            len => bail!(Shape, "{len} pairs of {what} cannot pad shape {}", Tuple(self.shape())),
        }
    }

    /// The `width` layers that follow the last along `axis`.
    fn continuation(&self, axis: usize, width: usize, padding: &Padding) -> Result<Self> {
        let extent = self.shape()[axis];
        if width == 0 {
            return self.slice_along(axis, ..0);
        }
        if extent == 0 {
            let shape = Tuple(self.shape());
            bail!(Shape, "axis {axis} of shape {shape} is empty, so only a constant can pad it");
        }
        let back = self.flip(axis as isize)?;
        // The stretches that repeat for ever.
        let cycle = match padding {
            Padding::Wrap => vec![self.clone()],
            Padding::Symmetric => vec![back, self.clone()],
            Padding::Reflect if extent > 1 => {
                vec![back.slice_along(axis, 1..)?, self.slice_along(axis, 1..)?]
            }
            _ => return back.slice_along(axis, ..1)?.broadcast_to(&self.shape_with(axis, width)),
        };
        if width <= cycle[0].shape()[axis] {
            return cycle[0].slice_along(axis, ..width as isize);
        }
        let cycle = Self::concat(&cycle, axis as isize)?;
        cycle.gather(&Self::iota(width)?.remainder(cycle.shape()[axis])?, axis)
    }
}
