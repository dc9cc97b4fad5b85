//! Integrals, phases and windows of sampled signals.

use std::f64::consts::PI;

use outsize_core::{DType, Result, bail, shape};

use crate::{Array, Operand, Scalar};

impl Array {
    /// The integral along `axis` by the trapezoidal rule. `steps` are the distances between
    /// neighbours, and broadcast against their differences.
    pub fn trapezoid(&self, axis: isize, steps: impl Into<Operand>) -> Result<Self> {
        let along = shape::axis(axis, self.ndim())?;
        let sides = self.slice_along(along, 1..)?.add(self.slice_along(along, ..-1)?)?;
        sides.multiply(steps)?.divide(2)?.sum(axis)
    }

    /// The same for samples at these `points`: a vector along `axis`, or one for each sample.
    pub fn trapezoid_at(&self, axis: isize, points: &Self) -> Result<Self> {
        if points.ndim() != 1 {
            return self.trapezoid(axis, points.diff(axis)?);
        }
        self.moveaxis(&[axis], &[-1])?.trapezoid(-1, points.diff(0)?)
    }

    /// The values with whole periods added, so that neighbours along `axis` differ by at most half
    /// of one. Jumps of less than `least_jump` are kept.
    pub fn unwrapped(
        &self,
        axis: isize,
        period: impl Into<Scalar>,
        least_jump: f64,
    ) -> Result<Self> {
        let (along, period) = (shape::axis(axis, self.ndim())?, period.into());
        let Some(half) = period.to_f64().map(|period| period / 2.0) else {
            bail!(Type, "unwrap takes a real period, not {period}");
        };
        let dtype = self.real_only("unwrap")?.dtype().promote(period.dtype_beside(self.dtype()));
        let low = if dtype.is_integer() { Scalar::Int(-half as i128) } else { (-half).into() };

        let jumps = self.diff(axis)?;
        let short = jumps.subtract(low)?.remainder(period)?.add(low)?;
        // A jump of just half a period keeps its direction.
        let is_reversed = short.equal(-half)?.logical_and(jumps.greater(0)?)?;
        let added = is_reversed.r#where(short.negative()?, &short)?.subtract(&jumps)?;
        let added = jumps.abs()?.less(least_jump.max(half))?.r#where(0, added)?;
        let rest = self.slice_along(along, 1..)?.add(added.cumulative_sum(axis)?)?;
        Self::concat([&self.slice_along(along, ..1)?, &rest], axis)?.astype(dtype)
    }

    /// The Hann window, as float64.
    pub fn hanning(len: usize) -> Result<Self> {
        Self::cosine_window(len, 0.5, &[0.5])
    }

    /// The Hamming window, as float64.
    pub fn hamming(len: usize) -> Result<Self> {
        Self::cosine_window(len, 0.54, &[0.46])
    }

    /// The Blackman window, as float64.
    pub fn blackman(len: usize) -> Result<Self> {
        Self::cosine_window(len, 0.42, &[0.5, 0.08])
    }

    /// The triangular window, as float64.
    pub fn bartlett(len: usize) -> Result<Self> {
        1.0 - &Self::from_middle(len)?.abs()?
    }

    /// The Kaiser window, as float64. It narrows as `beta` grows.
    pub fn kaiser(len: usize, beta: f64) -> Result<Self> {
        // The series of the Bessel function I0 has converged by then, or else overflowed.
        let terms = beta.abs().min(750.0) as usize + 20;
        let bessel = |squares: Self| {
            let ratio = squares.multiply(beta * beta / 4.0)?;
            (1..=terms).rev().try_fold(Self::ones(&[], DType::Float64)?, |tail, k| {
                ratio.divide(k * k)?.multiply(tail)?.add(1)
            })
        };
        let peak = bessel(Self::ones(&[], DType::Float64)?)?.item::<f64>()?;
        bessel((1.0 - &Self::from_middle(len)?.square()?)?)?.divide(peak)
    }

    /// Even steps from -1 to 1, or a lone 0.
    fn from_middle(len: usize) -> Result<Self> {
        let last = len.saturating_sub(1);
        Self::iota(len)?.multiply(2)?.subtract(last)?.divide(last.max(1))
    }

    /// Angles are taken from the middle, which makes the two halves equal to the last bit.
    fn cosine_window(len: usize, level: f64, harmonics: &[f64]) -> Result<Self> {
        if len <= 1 {
            return Self::ones(&[len], DType::Float64);
        }
        let angles =
            Self::iota(len)?.multiply(2)?.subtract(len - 1)?.multiply(PI)?.divide(len - 1)?;
        (1_usize..).zip(harmonics).try_fold(Self::full(&[], level, None)?, |sum, (n, &weight)| {
            sum.add(angles.multiply(n)?.cos()?.multiply(weight)?)
        })
    }
}
