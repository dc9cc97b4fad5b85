//! The distinct values of an array.

use outsize_core::{DType, Kind, Result};

use crate::{Array, s};

/// The distinct values of an array, in rising order. Each method computes its answer now.
///
/// ```
/// let x = outsize::Array::from_slice(&[7, 3, 7, 7], &[2, 2])?;
/// let unique = x.unique(true)?;
/// assert_eq!(unique.values()?.to_vec::<i32>()?, [3, 7]);
/// assert_eq!(unique.counts()?.to_vec::<i64>()?, [1, 3]);
/// assert_eq!(unique.inverse_indices()?.to_vec::<i64>()?, [1, 0, 1, 1]);
/// # Ok::<(), outsize::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Unique {
    shape: Vec<usize>,
    order: Array,
    sorted: Array,
    /// Whether each of those differs from the one before.
    is_first: Array,
}

impl Array {
    /// The distinct values, with where and how often they occur. With `equal_nan` all NaNs count as
    /// one value, as in NumPy; otherwise each is its own, as in the Array API standard.
    pub fn unique(&self, equal_nan: bool) -> Result<Unique> {
        let flat = self.ravel()?;
        let order = flat.argsort(0)?;
        let is_complex = self.dtype().kind() == Kind::Complex;
        let sorted = if is_complex { flat.gather(&order, 0)? } else { flat.sort(0)? };
        let (earlier, later) = (sorted.slice(s![..-1])?, sorted.slice(s![1..])?);
        let mut differs = later.not_equal(&earlier)?;
        if equal_nan && self.dtype().is_inexact() {
            differs = differs.logical_and(earlier.isnan()?.logical_not()?)?;
        }
        let is_first =
            Self::concat([&Self::ones(&[self.size().min(1)], DType::Bool)?, &differs], 0)?;
        Ok(Unique { shape: self.shape().to_vec(), order, sorted, is_first })
    }

    /// The standard's name for the [`values`](Unique::values), with each NaN its own.
    pub fn unique_values(&self) -> Result<Self> {
        self.unique(false)?.values()
    }
}

impl Unique {
    /// The values, as a vector.
    pub fn values(&self) -> Result<Array> {
        self.is_first.compact(Some(&self.sorted))
    }

    /// The row-major position where each first occurs.
    pub fn indices(&self) -> Result<Array> {
        Ok(self.is_first.compact(Some(&self.order))?.known_below(self.order.size()))
    }

    /// How often each occurs.
    pub fn counts(&self) -> Result<Array> {
        let starts = self.is_first.flatnonzero()?;
        let last = Array::full(&[starts.size().min(1)], self.order.size(), None)?;
        Array::concat([&starts.slice(s![1..])?, &last], 0)?.subtract(starts)
    }

    /// For each element of the array, which of the values it is.
    pub fn inverse_indices(&self) -> Result<Array> {
        let mut inverse = Array::zeros(&self.shape, DType::Int64)?;
        inverse.scatter(&self.order, &self.is_first.cumulative_sum(0)?.subtract(1)?, false)?;
        Ok(inverse)
    }
}
