//! How variables vary together.

use outsize_core::shape::Tuple;
use outsize_core::{DType, Result, bail};

use crate::{Array, Axes, Index};

/// How an array holds observations of variables. By default each row is a variable.
#[derive(Clone, Debug)]
pub struct Variables {
    rowvar: bool,
    more: Option<Array>,
    dtype: Option<DType>,
}

impl Variables {
    /// Whether each row is a variable, or else each column. A vector is always one variable.
    #[must_use]
    pub fn rowvar(self, rowvar: bool) -> Self {
        Self { rowvar, ..self }
    }

    /// Adds the variables of another array, after the first one's.
    #[must_use]
    pub fn with(self, more: Array) -> Self {
        Self { more: Some(more), ..self }
    }

    /// Computes in `dtype`, and not in float64 or complex128.
    #[must_use]
    pub fn dtype(self, dtype: DType) -> Self {
        Self { dtype: Some(dtype), ..self }
    }

    /// All the variables, one to a row.
    fn rows(&self, first: &Array) -> Result<Array> {
        let as_rows = |x: &Array| match x.ndim() {
            0 | 1 => x.reshaped(&[1, x.size()]),
            2 if self.rowvar => Ok(x.clone()),
            2 => x.transpose(),
            _ => bail!(Shape, "variables lie in a vector or a matrix, not {}", Tuple(x.shape())),
        };
        let natural = |x: &Array| x.dtype().promote(DType::Float64);
        let parts = [Some(first), self.more.as_ref()].into_iter().flatten().map(|x| {
            let dtype = self.dtype.unwrap_or(natural(x));
            if dtype.kind() < natural(x).kind() {
                bail!(Type, "the covariance of {} cannot be taken in {dtype}", x.dtype());
            }
            as_rows(&x.astype(dtype)?)
        });
        Array::concat(&parts.collect::<Result<Vec<_>>>()?, 0)
    }
}

impl Default for Variables {
    fn default() -> Self {
        Self { rowvar: true, more: None, dtype: None }
    }
}

impl Array {
    /// The covariance of each pair of variables, or a 0-d array for one variable. Sums are divided
    /// by the number of observations less `correction`, which NumPy takes to be 1.
    pub fn cov(&self, variables: Variables, correction: f64) -> Result<Self> {
        variables.rows(self)?.covariance_of_rows(correction)?.squeeze(..)
    }

    /// Pearson's correlation of each pair of variables, or a 0-d array for one variable.
    pub fn corrcoef(&self, variables: Variables) -> Result<Self> {
        let covariance = variables.rows(self)?.covariance_of_rows(1.0)?;
        let diagonal = Index::from(..).step_by(covariance.shape()[0] as isize + 1);
        let spread = covariance.ravel()?.slice(&[diagonal])?.real()?.sqrt()?;
        let correlation = covariance.by_parts(|part| {
            let scaled = part.divide(spread.expand_dims(1)?)?.divide(&spread)?;
            scaled.clip(Some((-1).into()), Some(1.into()))
        })?;
        correlation.squeeze(..)
    }

    fn covariance_of_rows(&self, correction: f64) -> Result<Self> {
        let deviations = self.subtract(self.mean(Axes::from(1).keepdims(true))?)?;
        let sums = deviations.matmul(&deviations.conjugated()?.transpose()?)?;
        sums.divide((self.shape()[1] as f64 - correction).max(0.0))
    }
}
