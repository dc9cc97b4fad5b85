//! Numbers spread between two ends. Ends that are arrays broadcast, and the new axis comes first.

use outsize_core::{DType, Op, Result, bail};

use super::elementwise::apply;
use crate::{Array, Operand};

impl Array {
    /// `num` evenly spaced numbers from `start` to `stop`, which is the last of them only if
    /// `endpoint` is set. Without a dtype it is that of the ends, or float64 for integers.
    pub fn linspace(
        start: impl Into<Operand>,
        stop: impl Into<Operand>,
        num: usize,
        endpoint: bool,
        dtype: Option<DType>,
    ) -> Result<Self> {
        let ends = [start.into(), stop.into()];
        let common = DType::common(&Operand::dtypes(&ends));
        let natural = if common.is_inexact() { common } else { DType::Float64 };
        // float16 could not count the steps.
        let [start, stop] = in_dtype(&ends, natural.promote(DType::Float32))?;
        let steps = num.saturating_sub(endpoint.into()).max(1);
        let step = stop.subtract(&start)?.by_parts(|span| span.divide(steps))?;

        let position = positions(num, step.ndim())?;
        let mut values = position.astype(step.dtype())?.multiply(step)?.add(start)?;
        if endpoint && num > 1 {
            values = position.equal(num - 1)?.r#where(stop, values)?;
        }
        match dtype {
            Some(dtype) if dtype.is_integer() => values.floor()?.astype(dtype),
            dtype => values.astype(dtype.unwrap_or(natural)),
        }
    }

    /// `base` to the powers that [`linspace`](Self::linspace) gives.
    pub fn logspace(
        start: impl Into<Operand>,
        stop: impl Into<Operand>,
        num: usize,
        endpoint: bool,
        base: f64,
        dtype: Option<DType>,
    ) -> Result<Self> {
        let exponents = Self::linspace(start, stop, num, endpoint, None)?;
        let powers = apply(Op::Pow, &[base.into(), exponents.into()])?;
        powers.astype(dtype.unwrap_or(powers.dtype()))
    }

    /// Like [`linspace`](Self::linspace), with one ratio between neighbours. The ends are checked
    /// now not to be zero. Without a dtype it is float64 or complex128.
    pub fn geomspace(
        start: impl Into<Operand>,
        stop: impl Into<Operand>,
        num: usize,
        endpoint: bool,
        dtype: Option<DType>,
    ) -> Result<Self> {
        let ends = [start.into(), stop.into()];
        let wide = DType::common(&Operand::dtypes(&ends)).promote(DType::Float64);
        let [start, stop] = in_dtype(&ends, wide.promote(dtype.unwrap_or(wide)))?;
        if !start.logical_and(&stop)?.all(..)?.item::<bool>()? {
            bail!(Value, "geomspace cannot start or stop at 0");
        }
        // Turned to start on the positive axis, negative ends have logarithms too.
        let turn = start.sign()?;
        let (from, to) = (start.divide(&turn)?.log10()?, stop.divide(&turn)?.log10()?);
        let mut values = Self::logspace(from, to, num, endpoint, 10.0, None)?.multiply(turn)?;

        let position = positions(num, values.ndim() - 1)?;
        if endpoint && num > 1 {
            values = position.equal(num - 1)?.r#where(stop, values)?;
        }
        position.r#where(&values, start)?.astype(dtype.unwrap_or(values.dtype()))
    }
}

fn in_dtype([start, stop]: &[Operand; 2], dtype: DType) -> Result<[Array; 2]> {
    Ok([start.conform(start.shape(), dtype)?, stop.conform(stop.shape(), dtype)?])
}

/// `0..num`, along an axis before the `rank` that the ends have.
fn positions(num: usize, rank: usize) -> Result<Array> {
    Array::iota(num)?.reshaped(&[vec![num], vec![1; rank]].concat())
}
