//! Whether two arrays agree.

use outsize_core::{DType, Result};

use crate::{Array, Operand};

/// How far a value may be from a reference: `atol + rtol * abs(reference)`. The default is NumPy's.
#[derive(Clone, Debug)]
pub struct Tolerance {
    rtol: Operand,
    atol: Operand,
    equal_nan: bool,
}

impl Tolerance {
    /// The part that grows with the reference, by default 1e-5.
    #[must_use]
    pub fn rtol(self, rtol: impl Into<Operand>) -> Self {
        Self { rtol: rtol.into(), ..self }
    }

    /// The fixed part, by default 1e-8.
    #[must_use]
    pub fn atol(self, atol: impl Into<Operand>) -> Self {
        Self { atol: atol.into(), ..self }
    }

    /// Whether NaN is close to NaN.
    #[must_use]
    pub fn equal_nan(self, equal_nan: bool) -> Self {
        Self { equal_nan, ..self }
    }
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { rtol: 1e-5.into(), atol: 1e-8.into(), equal_nan: false }
    }
}

impl Array {
    /// Whether each value is within `tolerance` of `reference`. An infinity is close only to itself.
    pub fn isclose(&self, reference: impl Into<Operand>, tolerance: Tolerance) -> Result<Self> {
        let reference = match reference.into() {
            Operand::Array(array) => array.astype(array.mean_dtype())?,
            Operand::Scalar(number) => {
                Self::full(&[], number, Some(number.dtype_beside(self.mean_dtype())))?
            }
        };
        let allowed = reference.abs()?.multiply(tolerance.rtol)?.add(tolerance.atol)?;
        let is_near = self.subtract(&reference)?.abs()?.less_equal(allowed)?;
        let is_same = self.is_same(&reference, tolerance.equal_nan)?;
        is_near.logical_and(reference.isfinite()?)?.logical_or(is_same)
    }

    /// Whether [`isclose`](Self::isclose) holds everywhere, as a 0-d array.
    pub fn allclose(&self, reference: impl Into<Operand>, tolerance: Tolerance) -> Result<Self> {
        self.isclose(reference, tolerance)?.all(..)
    }

    /// Whether the two have the same shape and equal values, as a 0-d array.
    pub fn array_equal(&self, other: &Self, equal_nan: bool) -> Result<Self> {
        if self.shape() != other.shape() {
            return Self::zeros(&[], DType::Bool);
        }
        self.is_same(other, equal_nan)?.all(..)
    }

    fn is_same(&self, other: &Self, equal_nan: bool) -> Result<Self> {
        let is_equal = self.equal(other)?;
        if !equal_nan {
            return Ok(is_equal);
        }
        is_equal.logical_or(self.not_equal(self)?.logical_and(other.not_equal(other)?)?)
    }
}
