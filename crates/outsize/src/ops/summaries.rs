//! Reductions that are made of several others.

use outsize_core::shape::{self, Tuple};
use outsize_core::{DType, Kind, Result, View, bail};

use super::dtypes::accumulator;
use crate::{Array, Axes};

impl Array {
    /// The greatest value less the least. Integers wrap.
    pub fn ptp(&self, axes: impl Into<Axes>) -> Result<Self> {
        let axes = axes.into();
        self.max(axes.clone())?.subtract(self.min(axes)?)
    }

    /// The weighted mean, and the sum of the weights behind each result. `weights` have this
    /// array's shape, or that of `axes` in the order given. Without them, each is 1.
    pub fn average(&self, axes: impl Into<Axes>, weights: Option<&Self>) -> Result<(Self, Self)> {
        let axes = axes.into();
        let Some(weights) = weights else {
            let mean = self.mean(axes.clone())?;
            let count = Self::full(mean.shape(), axes.count(self)?, Some(mean.dtype()))?;
            return Ok((mean, count));
        };
        let dtype = self.mean_dtype().promote(weights.dtype());
        let weights = self.line_up(&weights.astype(accumulator(dtype))?, &axes)?;
        let total = weights.sum(axes.clone())?;
        let mean = self.multiply(weights)?.sum(axes)?.divide(&total)?;
        Ok((mean.astype(dtype)?, total.astype(dtype)?))
    }

    /// `weights` in this array's shape.
    fn line_up(&self, weights: &Self, axes: &Axes) -> Result<Self> {
        if weights.shape() == self.shape() {
            return Ok(weights.clone());
        }
        let listed = shape::axes(&axes.listed(self.ndim()), self.ndim())?;
        let extents: Vec<_> = listed.iter().map(|&axis| self.shape()[axis]).collect();
        if weights.shape() != extents {
            let [given, whole, along] = [weights.shape(), self.shape(), &extents].map(Tuple);
            bail!(
                Shape,
                "weights of shape {given} fit neither the array's shape {whole} \
                 nor that of the axes to average, {along}"
            );
        }
        let walk = |axis| listed.iter().position(|&own| own == axis).map(|own| (own, 1));
        let walks = self.shape().iter().enumerate().map(|(axis, &extent)| (extent, walk(axis)));
        weights.view(View::new(vec![0; listed.len()], walks), self.shape())
    }

    /// `log(sum(weights * exp(self)))`, with no overflow or underflow on the way. The weights
    /// broadcast with this array. A real sum that is negative gives NaN.
    pub fn logsumexp(&self, axes: impl Into<Axes>, weights: Option<&Self>) -> Result<Self> {
        let sum = ExponentialSum::of(self, weights, axes.into())?;
        sum.log(sum.scaled()?)
    }

    /// The logarithm of that sum's magnitude, and its sign.
    pub fn signed_logsumexp(
        &self,
        axes: impl Into<Axes>,
        weights: Option<&Self>,
    ) -> Result<(Self, Self)> {
        let sum = ExponentialSum::of(self, weights, axes.into())?;
        let scaled = sum.scaled()?;
        Ok((sum.log(scaled.abs()?)?.real()?, scaled.sign()?.astype(sum.dtype)?))
    }
}

/// `exp(shift) * (peaks + rest)`. The greatest terms are kept apart, so that a rest far below
/// them is not rounded away.
struct ExponentialSum {
    shift: Array,
    peaks: Array,
    rest: Array,
    dtype: DType,
}

impl ExponentialSum {
    fn of(exponents: &Array, weights: Option<&Array>, axes: Axes) -> Result<Self> {
        let common = weights.map_or(exponents.dtype(), |w| w.dtype().promote(exponents.dtype()));
        let dtype = if common.kind() < Kind::Float { DType::Float64 } else { common };
        let mut x = exponents.astype(accumulator(dtype))?;
        let mut factors = Array::ones(&[], x.dtype())?;
        if let Some(weights) = weights {
            // A weight of 0 removes its term, whatever that is.
            x = weights.r#where(&x, f64::NEG_INFINITY)?;
            factors = weights.astype(x.dtype())?;
        }
        let kept = axes.clone().keepdims(true);
        let greatest = match axes.count(&x)? {
            0 => x.real()?.sum(kept)?,
            _ => x.real()?.max(kept)?,
        };
        let shift = greatest.isfinite()?.r#where(&greatest, 0)?;
        let (is_peak, terms) = (x.equal(&shift)?, x.subtract(&shift)?.exp()?.multiply(&factors)?);
        let peaks = is_peak.r#where(factors, 0)?.sum(axes.clone())?;
        let rest = is_peak.r#where(0, terms)?.sum(axes)?;
        Ok(Self { shift: shift.reshaped(rest.shape())?, peaks, rest, dtype })
    }

    fn scaled(&self) -> Result<Array> {
        self.peaks.add(&self.rest)
    }

    /// The logarithm of `exp(shift) * scaled`, where that is the sum or its magnitude.
    fn log(&self, scaled: Array) -> Result<Array> {
        let is_near_one = self.peaks.equal(1)?.logical_and(self.rest.abs()?.less(1)?)?;
        let log = is_near_one.r#where(self.rest.log1p()?, scaled.log()?)?;
        log.add(&self.shift)?.astype(self.dtype)
    }
}
