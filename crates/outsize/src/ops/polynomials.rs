//! Polynomials, as their coefficients from the highest power down.

use outsize_core::shape::Tuple;
use outsize_core::{DType, Result, bail};

use crate::{Array, Running, linalg};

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

    /// The derivative of the polynomial with these coefficients.
    pub fn polyder(&self) -> Result<Self> {
        let powers = Self::iota(self.terms("polyder")?)?.flip(0)?;
        self.multiply(powers)?.slice_along(0, ..-1)
    }

    /// The integral of the polynomial with these coefficients that is `constant` at 0.
    pub fn polyint(&self, constant: &Self) -> Result<Self> {
        let powers = Self::iota(self.terms("polyint")?)?.flip(0)?.add(1)?;
        Self::concat([&self.divide(powers)?, &constant.reshape(&[1])?], 0)
    }

    /// The roots of the polynomial with these coefficients, computed now, in no promised order.
    /// They are real if all of them and the coefficients are.
    pub fn roots(&self) -> Result<Self> {
        let (terms, dtype) = (self.terms("roots")?, self.mean_dtype());
        let used = self.nonzero()?[0].to_vec::<i64>()?;
        let (Some(&first), Some(&last)) = (used.first(), used.last()) else {
            return Self::zeros(&[0], DType::Float64);
        };
        let (first, last) = (first as usize, last as usize);
        let at_zero = |dtype| Self::zeros(&[terms - 1 - last], dtype);
        if first == last {
            return at_zero(DType::Float64);
        }
        let p = self.stretch(0, first..last + 1)?.astype(dtype)?;
        let top = p.slice_along(0, 1..)?.negative()?.divide(p.slice_along(0, 0)?)?;
        let columns = Self::iota(last - first)?;
        let rows = columns.expand_dims(1)?;
        let companion = rows.r#where(rows.equal(columns.add(1)?)?, top)?;
        let mut roots = linalg::eigvals(&companion)?;
        if dtype == dtype.real() && !roots.imag()?.any(..)?.item::<bool>()? {
            roots = roots.real()?;
        }
        Self::concat([&roots, &at_zero(roots.dtype())?], 0)
    }

    fn terms(&self, function: &str) -> Result<usize> {
        match self.shape() {
            &[terms] => Ok(terms),
            shape => bail!(Shape, "{function} takes a vector, not shape {}", Tuple(shape)),
        }
    }

    /// A row for each element of this vector, with its powers from `columns - 1` down to 0, in 64
    /// bits.
    pub fn vander(&self, columns: usize) -> Result<Self> {
        let rows = self.terms("vander")?;
        let factors = self.expand_dims(1)?.broadcast_to(&[rows, columns.saturating_sub(1)])?;
        let along = Running::from(1).dtype(self.dtype().promote(DType::Int64));
        factors.cumulative_prod(along.include_initial(true))?.stretch(1, 0..columns)?.flip(1)
    }
}
