//! Which frequency lies where in a spectrum.

use outsize_core::{DType, Kind, Result, bail};

use crate::{Array, Axes};

/// The frequency of each term of [`fft`](super::fft) for `n` samples that lie `spacing` apart: zero,
/// the positive ones, and then the negative. Without a dtype they are float64.
pub fn fftfreq(n: usize, spacing: f64, dtype: Option<DType>) -> Result<Array> {
    let position = Array::iota(n)?;
    let cycles = position.less(n.div_ceil(2))?.r#where(&position, position.subtract(n)?)?;
    per_unit("fftfreq", &cycles, n, spacing, dtype)
}

/// The frequency of each term of [`rfft`](super::rfft) for `n` samples that lie `spacing` apart.
pub fn rfftfreq(n: usize, spacing: f64, dtype: Option<DType>) -> Result<Array> {
    per_unit("rfftfreq", &Array::iota(n / 2 + 1)?, n, spacing, dtype)
}

/// With the zero frequency moved to the middle of the given axes.
pub fn fftshift(x: &Array, axes: impl Into<Axes>) -> Result<Array> {
    roll_by_half(x, &axes.into(), 1)
}

/// The inverse of [`fftshift`], which differs from it along odd axes.
pub fn ifftshift(x: &Array, axes: impl Into<Axes>) -> Result<Array> {
    roll_by_half(x, &axes.into(), -1)
}

fn per_unit(
    name: &str,
    cycles: &Array,
    n: usize,
    spacing: f64,
    dtype: Option<DType>,
) -> Result<Array> {
    let (duration, dtype) = (n as f64 * spacing, dtype.unwrap_or(DType::Float64));
    if dtype.kind() != Kind::Float {
        bail!(Type, "{name} gives real floats, not {dtype}");
    }
    if duration == 0.0 {
        bail!(Value, "{name} has no frequencies for {n} samples that lie {spacing:?} apart");
    }
    cycles.multiply(duration.recip())?.astype(dtype)
}

fn roll_by_half(x: &Array, axes: &Axes, direction: isize) -> Result<Array> {
    let mask = axes.mask(x.ndim())?;
    (0..x.ndim()).filter(|&axis| mask[axis]).try_fold(x.clone(), |rolled, axis| {
        rolled.roll(direction * (x.shape()[axis] / 2) as isize, Some(axis as isize))
    })
}
