//! Medians and quantiles. They are exact at any size.

use std::str::FromStr;

use outsize_core::{DType, Error, Kind, Result, bail};

use super::dtypes::accumulator;
use super::select;
use crate::parts::cuts;
use crate::{Array, Axes, Index, Operand};

/// What a quantile is when it falls between two elements. It parses from NumPy's names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// In proportion.
    #[default]
    Linear,
    /// The lesser.
    Lower,
    /// The greater.
    Higher,
    /// The nearer, or that at an even index.
    Nearest,
    /// Their mean.
    Midpoint,
}

impl FromStr for Interpolation {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "linear" => Self::Linear,
            "lower" => Self::Lower,
            "higher" => Self::Higher,
            "nearest" => Self::Nearest,
            "midpoint" => Self::Midpoint,
            _ => bail!(
                Value,
                "unknown method '{name}'; use linear, lower, higher, nearest or midpoint"
            ),
        })
    }
}

/// Short lines are sorted when the result is wanted. In long ones it is found now, by selection.
impl Array {
    /// The middle value, or the mean of the middle two. It is NaN if any value is, or there is none.
    pub fn median(&self, axes: impl Into<Axes>) -> Result<Self> {
        self.quantile(0.5, axes, Interpolation::Midpoint)
    }

    /// The same of the values that are not NaN.
    pub fn nanmedian(&self, axes: impl Into<Axes>) -> Result<Self> {
        self.nanquantile(0.5, axes, Interpolation::Midpoint)
    }

    /// The value below which lies each share `q`, from 0 to 1. The axes of `q` come first.
    pub fn quantile(
        &self,
        q: impl Into<Operand>,
        axes: impl Into<Axes>,
        method: Interpolation,
    ) -> Result<Self> {
        self.quantiles(q.into(), &axes.into(), method, false)
    }

    /// The same of the values that are not NaN.
    pub fn nanquantile(
        &self,
        q: impl Into<Operand>,
        axes: impl Into<Axes>,
        method: Interpolation,
    ) -> Result<Self> {
        self.quantiles(q.into(), &axes.into(), method, true)
    }

    fn quantiles(
        &self,
        q: Operand,
        axes: &Axes,
        method: Interpolation,
        skips_nan: bool,
    ) -> Result<Self> {
        if self.dtype().kind() == Kind::Complex {
            bail!(Type, "a median or quantile takes real numbers, not {}", self.dtype());
        }
        let shares = shares(&q)?;
        let dtype = match (method, &q) {
            (Interpolation::Lower | Interpolation::Higher | Interpolation::Nearest, _) => {
                self.dtype()
            }
            _ if !self.dtype().is_inexact() => DType::Float64,
            (_, Operand::Array(q)) if q.dtype().is_inexact() => self.dtype().promote(q.dtype()),
            _ => self.dtype(),
        };
        let (reduced, len) = (axes.mask(self.ndim())?, axes.count(self)?);
        let mut order: Vec<_> = (0..self.ndim() as isize).collect();
        order.sort_by_key(|&axis| reduced[axis as usize]);
        let lines = self.permute_dims(&order)?;
        let outer = &lines.shape()[..reduced.iter().filter(|reduced| !**reduced).count()];
        let kept =
            self.shape().iter().zip(&reduced).map(|(&n, &reduced)| if reduced { 1 } else { n });
        let shape =
            [q.shape(), &if axes.keepdims { kept.collect() } else { outer.to_vec() }].concat();
        if self.size() == 0 || shares.size() == 0 {
            return Self::full(&shape, f64::NAN, Some(dtype.promote(DType::Float16)));
        }

        // Each of these has the outer axes, and then one along the shares.
        let numbers = match self.dtype().is_inexact() {
            true => self.equal(self)?.count_nonzero(axes.clone().keepdims(false))?,
            false => Self::full(outer, len, None)?,
        };
        let numbers = numbers.expand_dims(-1)?;
        let place = numbers.subtract(1)?.maximum(0)?.multiply(&shares)?;
        let places = match method {
            Interpolation::Lower => vec![place.floor()?],
            Interpolation::Higher => vec![place.ceil()?],
            Interpolation::Nearest => vec![place.round()?],
            _ => vec![place.floor()?, place.ceil()?],
        };
        let found =
            lines.ranked(outer, &Self::concat(&places, -1)?.astype(DType::Int64)?, &numbers)?;
        let nth =
            |nth: usize| found.stretch(outer.len(), nth * shares.size()..(nth + 1) * shares.size());
        let mut result = match places.len() {
            1 => found.clone(),
            _ => between([nth(0)?, nth(1)?], &place.subtract(&places[0])?, method, dtype)?,
        };
        if self.dtype().is_inexact() {
            result = numbers.less(if skips_nan { 1 } else { len })?.r#where(f64::NAN, result)?;
        }
        result.moveaxis(&[-1], &[0])?.reshaped(&shape)
    }

    /// The elements at `places` of each line, were it sorted. Lines run along all axes after the
    /// `outer` ones, and each has so many `numbers` that are not NaN.
    fn ranked(&self, outer: &[usize], places: &Self, numbers: &Self) -> Result<Self> {
        let (lines, each) = (outer.iter().product::<usize>(), places.shape()[outer.len()]);
        let len = self.size() / lines;
        if !select::is_worthwhile(lines, len, each) {
            let sorted = self.reshaped(&[outer, &[len]].concat())?.sort(-1)?;
            return sorted.gather_along(places, outer.len());
        }
        let (numbers, all) = (numbers.to_vec::<i64>()?, places.to_vec::<i64>()?);
        let mut found = Vec::new();
        for ((cut, wanted), numbers) in cuts(outer, 1).zip(all.chunks(each)).zip(numbers) {
            let mut rising: Vec<_> = wanted.iter().map(|&place| place as usize).collect();
            rising.sort_unstable();
            let line = self.slice(&cut)?;
            let values = match numbers {
                0 => vec![line.slice(&vec![Index::At(0); line.ndim()])?; each],
                _ => line.select(&rising)?,
            };
            let value =
                |&place: &i64| values[rising.partition_point(|&own| own < place as usize)].clone();
            found.extend(wanted.iter().map(value));
        }
        Self::stack(&found, 0)?.reshaped(places.shape())
    }
}

/// `q` as a vector of float64.
fn shares(q: &Operand) -> Result<Array> {
    let shares = match q {
        Operand::Array(array) if array.dtype().kind() == Kind::Complex => {
            bail!(Type, "quantiles must be real, not {}", array.dtype())
        }
        Operand::Array(array) => array.astype(DType::Float64)?.to_vec()?,
        Operand::Scalar(number) => vec![number.to_literal(DType::Float64)?.get::<f64>()],
    };
    if let Some(odd) = shares.iter().find(|share| !(0.0..=1.0).contains(*share)) {
        bail!(
            Value,
            "a quantile must be from 0 to 1 (0% to 100%), not {odd:?} ({:.1}%)",
            100.0 * odd
        );
    }
    match shares[..] {
        [only] => Array::full(&[1], only, None),
        _ => Array::from_slice(&shares, &[shares.len()]),
    }
}

/// The point a `fraction` of the way from one element to the next.
fn between(
    [low, high]: [Array; 2],
    fraction: &Array,
    method: Interpolation,
    dtype: DType,
) -> Result<Array> {
    let wide = accumulator(dtype);
    let (low, high) = (low.astype(wide)?, high.astype(wide)?);
    let point = |low: &Array, high: &Array| {
        if method == Interpolation::Midpoint {
            return low.add(high)?.divide(2);
        }
        // From the nearer end, as NumPy does, so that the points never fall as the fraction rises.
        let step = |fraction: Array| high.subtract(low)?.multiply(fraction.astype(wide)?);
        let (up, down) =
            (low.add(step(fraction.clone())?)?, high.add(step(fraction.subtract(1)?)?)?);
        fraction.less(0.5)?.r#where(up, down)
    };
    // Halves cannot overflow, but would round the least numbers.
    let (plain, halved) = (point(&low, &high)?, point(&low.divide(2)?, &high.divide(2)?)?);
    let point = plain.isfinite()?.r#where(&plain, halved.multiply(2)?)?;
    low.equal(&high)?.r#where(low, point)?.astype(dtype)
}
