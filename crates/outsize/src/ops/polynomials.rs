//! Polynomials, as their coefficients from the highest power down.

use outsize_core::shape::Tuple;
use outsize_core::{DType, Result, bail};

use crate::{Array, Running};

impl Array {
    /// At each of these points, the polynomial with the `coefficients` along their first axis.
    pub fn polyval(&self, coefficients: &Self) -> Result<Self> {
        let Some(&terms) = coefficients.shape().first() else {
            bail!(Type, "polyval needs an axis of coefficients, but they are 0-d");
        };
        (0..terms as isize).try_fold(Self::zeros(self.shape(), self.dtype())?, |so_far, term| {
            so_far.multiply(self)?.add(coefficients.slice_along(0, term)?)
        })
    }

    /// A row for each element of this vector, with its powers from `columns - 1` down to 0, in 64
    /// bits.
    pub fn vander(&self, columns: usize) -> Result<Self> {
        let &[rows] = self.shape() else {
            bail!(Shape, "vander takes a vector, not shape {}", Tuple(self.shape()));
        };
        let factors = self.expand_dims(1)?.broadcast_to(&[rows, columns.saturating_sub(1)])?;
        let along = Running::from(1).dtype(self.dtype().promote(DType::Int64));
        factors.cumulative_prod(along.include_initial(true))?.stretch(1, 0..columns)?.flip(1)
    }
}
