//! Polynomials fitted by least squares.

use outsize_core::shape::Tuple;
use outsize_core::{DType, Result, bail};

use super::{Cutoff, LeastSquares, inv, lstsq, vector_norm};
use crate::Array;

/// The polynomial that comes nearest to some samples.
#[derive(Clone, Debug)]
pub struct PolynomialFit {
    /// Its `solution` has the coefficients, from the highest power down. The singular values are
    /// those of the matrix of powers once its columns are scaled to length 1.
    pub least_squares: LeastSquares,
    /// That matrix, and the lengths that its columns had.
    powers: Array,
    lengths: Array,
}

/// Fits a polynomial to the samples `y` at the points `x`, or one to each column of `y`, in 64
/// bits. A sample's weight multiplies its error before that is squared.
///
/// ```
/// use outsize::{Array, linalg};
///
/// let x = Array::linspace(0, 1, 20, true, None)?;
/// let fit = linalg::polyfit(&x, &x.square()?.add(3)?, 2, None, linalg::Cutoff::Rounding)?;
/// assert_eq!(fit.least_squares.solution.round_to(9)?.to_vec::<f64>()?, [1.0, 0.0, 3.0]);
/// # Ok::<(), outsize::Error>(())
/// ```
pub fn polyfit(
    x: &Array,
    y: &Array,
    degree: usize,
    weights: Option<&Array>,
    cutoff: Cutoff,
) -> Result<PolynomialFit> {
    if x.ndim() != 1 || x.size() == 0 || y.ndim() > 2 || !y.shape().starts_with(x.shape()) {
        let (x, y) = (Tuple(x.shape()), Tuple(y.shape()));
        bail!(Type, "polyfit takes a vector of points and samples at each, not shapes {x} and {y}");
    }
    let mut powers =
        x.astype(x.dtype().promote(DType::Float64))?.vander(degree.saturating_add(1))?;
    // With the samples along the last axis, what has one value for each broadcasts against them.
    let mut samples = y.astype(y.dtype().promote(DType::Float64))?.transpose()?;
    if let Some(weights) = weights {
        if weights.shape() != x.shape() {
            let (count, given) = (x.size(), Tuple(weights.shape()));
            bail!(Type, "polyfit takes a vector of {count} weights, not shape {given}");
        }
        powers = powers.multiply(weights.expand_dims(1)?)?;
        samples = samples.multiply(weights)?;
    }
    let lengths = vector_norm(&powers, 0, 2.0)?;
    let powers = powers.divide(&lengths)?;
    let mut least_squares = lstsq(&powers, &samples.transpose()?, cutoff)?;
    least_squares.solution = least_squares.solution.transpose()?.divide(&lengths)?.transpose()?;
    Ok(PolynomialFit { least_squares, powers, lengths })
}

impl PolynomialFit {
    /// The covariance of the coefficients, with a last axis for the columns of the samples if they
    /// have any. The noise is estimated from the residuals if `is_scaled`, and is otherwise taken
    /// to be one over each weight.
    pub fn covariance(&self, is_scaled: bool) -> Result<Array> {
        let LeastSquares { solution, residuals, .. } = &self.least_squares;
        let (points, terms) = (self.powers.shape()[0], self.lengths.size());
        let variances = match is_scaled {
            true if points <= terms => {
                bail!(Value, "{points} points are too few for the covariance of {terms} terms")
            }
            true => residuals.divide(points - terms)?,
            false => Array::ones(&[1], residuals.dtype())?,
        };
        let inverse = inv(&self.powers.conjugated()?.transpose()?.matmul(&self.powers)?)?;
        let unscaled = inverse.divide(self.lengths.outer(&self.lengths)?)?;
        if solution.ndim() == 1 { unscaled } else { unscaled.expand_dims(-1)? }.multiply(variances)
    }
}
