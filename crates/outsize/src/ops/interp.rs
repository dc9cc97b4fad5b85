//! Linear interpolation between samples.

use outsize_core::shape::Tuple;
use outsize_core::{DType, Kind, Result, bail};

use crate::{Array, Scalar, Side};

/// What a sampled function is beyond its first and last points. By default it stays level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Beyond {
    /// These numbers, where they are given, and otherwise the nearest sample.
    #[allow(missing_docs)]
    Constant { left: Option<Scalar>, right: Option<Scalar> },
    /// It repeats with this period. Its points may then come in any order.
    Periodic(f64),
}

impl Default for Beyond {
    fn default() -> Self {
        Self::Constant { left: None, right: None }
    }
}

impl Array {
    /// At each of these positions, the line through the samples `values` at `points`, which are
    /// taken to rise. The result is float64, or complex128 for complex samples.
    pub fn interp(&self, points: &Self, values: &Self, beyond: Beyond) -> Result<Self> {
        if points.ndim() != 1 || points.shape() != values.shape() || points.size() == 0 {
            let (points, values) = (Tuple(points.shape()), Tuple(values.shape()));
            bail!(
                Shape,
                "interp takes two vectors of one length that are not empty, \
                 not shapes {points} and {values}"
            );
        }
        if let Some(odd) = [self, points].iter().find(|x| x.dtype().kind() == Kind::Complex) {
            bail!(Type, "interp takes real positions, not {}", odd.dtype());
        }
        let (x, points) = (self.astype(DType::Float64)?, points.astype(DType::Float64)?);
        let values = values.astype(values.dtype().promote(DType::Float64))?;
        match beyond {
            Beyond::Constant { left, right } => x.on_lines(&points, &values, [left, right]),
            Beyond::Periodic(0.0) => bail!(Value, "interp cannot take a period of 0"),
            Beyond::Periodic(period) => x.on_closed_lines(&points, &values, period.abs()),
        }
    }

    /// Folds all into one period, and repeats the sample at each end beyond the other.
    fn on_closed_lines(&self, points: &Self, values: &Self, period: f64) -> Result<Self> {
        let points = points.remainder(period)?;
        let order = points.argsort(0)?;
        let closed = |x: &Self, turn: f64| {
            let x = x.gather(&order, 0)?;
            let (first, last) = (x.slice_along(0, ..1)?, x.slice_along(0, -1..)?);
            Self::concat([&last.subtract(turn)?, &x, &first.add(turn)?], 0)
        };
        self.remainder(period)?.on_lines(
            &closed(&points, period)?,
            &closed(values, 0.0)?,
            [None; 2],
        )
    }

    fn on_lines(&self, points: &Self, values: &Self, ends: [Option<Scalar>; 2]) -> Result<Self> {
        let last = points.size() - 1;
        let passed = points.searchsorted(self, Side::Right)?;
        // Beyond either end, both neighbours are the sample there.
        let (below, above) = (passed.subtract(1)?.maximum(0)?, passed.minimum(last)?);
        let (x0, x1) = (points.gather(&below, 0)?, points.gather(&above, 0)?);
        let is_sample = below.equal(&above)?.logical_or(self.equal(&x0)?)?;
        let mut line = values.by_parts(|values| {
            let (y0, y1) = (values.gather(&below, 0)?, values.gather(&above, 0)?);
            is_sample.r#where(&y0, self.on_line([&x0, &y0], [&x1, &y1])?)
        })?;
        if last > 0 {
            line = self.isnan()?.r#where(f64::NAN, line)?;
        }
        let is_left = self.less(points.slice_along(0, 0)?)?;
        let is_right = self.greater(points.slice_along(0, -1)?)?;
        for (is_beyond, end) in [is_left, is_right].into_iter().zip(ends) {
            if let Some(end) = end {
                line = is_beyond.r#where(Self::full(&[], end, Some(line.dtype()))?, line)?;
            }
        }
        Ok(line)
    }

    fn on_line(&self, [x0, y0]: [&Self; 2], [x1, y1]: [&Self; 2]) -> Result<Self> {
        let slope = y1.subtract(y0)?.divide(x1.subtract(x0)?)?;
        let from = |x: &Self, y: &Self| slope.multiply(self.subtract(x)?)?.add(y);
        // An infinity can spoil the line from one end alone, or a level line from both.
        let (forward, backward) = (from(x0, y0)?, from(x1, y1)?);
        let backward = backward.isnan()?.logical_and(y0.equal(y1)?)?.r#where(y0, backward)?;
        forward.isnan()?.r#where(backward, forward)
    }
}
