//! Counting values. Counts are int64 on every device.

use outsize_core::shape::Tuple;
use outsize_core::{DType, Kind, Result, bail};

use super::bins::Bins;
use crate::graph::Operation;
use crate::{Array, Scalar, eval};

impl Array {
    /// How often each of 0, 1, 2, ... occurs in a vector of integers, none negative. The result
    /// reaches the greatest of them and has at least `minlength` elements, so the work starts now.
    pub fn bincount(&self, minlength: usize) -> Result<Self> {
        if self.ndim() != 1 {
            bail!(Shape, "bincount takes a vector, not an array of shape {}", Tuple(self.shape()));
        }
        if self.size() == 0 {
            return Self::zeros(&[minlength], DType::Int64);
        }
        match self.dtype() {
            // A table of every byte saves the pass that would find the greatest.
            DType::Bool | DType::UInt8 => {
                let counts = self.before_reshaping().astype(DType::UInt8)?.count(256)?;
                let mut counts: Vec<i64> = counts.to_vec()?;
                counts.truncate(
                    counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1),
                );
                let padding = Self::zeros(&[minlength.saturating_sub(counts.len())], DType::Int64)?;
                Self::concat([&Self::from_slice(&counts, &[counts.len()])?, &padding], 0)
            }
            dtype if dtype.is_integer() => match self.extremes()? {
                [Scalar::Int(0..), Scalar::Int(greatest)] => {
                    let len = usize::try_from(greatest + 1).unwrap_or(usize::MAX);
                    self.before_reshaping().count(len.max(minlength))
                }
                [least, _] => bail!(Value, "bincount takes no negative values, but found {least}"),
            },
            dtype => bail!(Type, "bincount takes integers, not {dtype}; try histogram"),
        }
    }

    /// The counts of the values in `bins` equal bins over `range`, and the bins' edges.
    ///
    /// Each bin holds its lower edge, and the last its upper edge too; other values and NaN are
    /// not counted. Without a range, the least and greatest values are found now.
    pub fn histogram(&self, bins: usize, range: Option<(f64, f64)>) -> Result<(Self, Self)> {
        if bins == 0 {
            bail!(Value, "a histogram needs at least 1 bin, not 0");
        }
        let dtype = match self.dtype().kind() {
            Kind::Complex => bail!(Type, "histogram takes real numbers, not {}", self.dtype()),
            Kind::Float => self.dtype(),
            _ => DType::Float64,
        };
        let (low, high) = self.histogram_range(range)?;
        // NumPy spaces the edges in the precision of the range's ends.
        let spacing = if range.is_some() || self.size() == 0 { DType::Float64 } else { dtype };
        let table = Bins::new(low, high, bins, spacing, dtype)?;
        Ok((table.find(&self.before_reshaping())?.count(bins)?, table.edges))
    }

    fn histogram_range(&self, given: Option<(f64, f64)>) -> Result<(f64, f64)> {
        let (low, high) = match given {
            Some(range) => range,
            None if self.size() == 0 => (0.0, 1.0),
            None => self.extremes()?.map(|end| end.to_f64().unwrap_or(f64::NAN)).into(),
        };
        if !(low.is_finite() && high.is_finite() && low <= high) {
            let whose = if given.is_some() { "the range given" } else { "the range of the values" };
            bail!(
                Value,
                "a histogram needs a finite, rising range, but {whose} is [{low:?}, {high:?}]"
            );
        }
        Ok(if low == high { (low - 0.5, high + 0.5) } else { (low, high) })
    }

    /// The least and greatest values, from one pass.
    fn extremes(&self) -> Result<[Scalar; 2]> {
        let (least, greatest) = (self.min(..)?, self.max(..)?);
        eval([&least, &greatest])?;
        Ok([least.to_scalar()?, greatest.to_scalar()?])
    }

    /// How often these integers hold each of `0..len`.
    fn count(&self, len: usize) -> Result<Self> {
        if self.size() == 0 {
            return Self::zeros(&[len], DType::Int64);
        }
        Self::pending(Operation::Count, [self], &[len], DType::Int64)
    }
}
