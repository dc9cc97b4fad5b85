//! The distinct values of an array.

use outsize_core::{DType, Kind, Result, shape};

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
    /// The elements as a vector, or the layers along `axis`.
    sorted: Array,
    axis: isize,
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
        Unique::new(self.shape(), order, sorted, 0, &differs)
    }

    /// The same for the layers along `axis`, which are compared element by element. Where layers
    /// have axes, one with a NaN equals no other. It takes a sort for each element of a layer.
    pub fn unique_along(&self, axis: isize, equal_nan: bool) -> Result<Unique> {
        let along = shape::axis(axis, self.ndim())?;
        if self.ndim() == 1 {
            return self.unique(equal_nan);
        }
        let len = self.shape()[along];
        let rows = self.moveaxis(&[axis], &[0])?.reshaped(&[len, self.size() / len.max(1)])?;
        let keys = (0..rows.shape()[1] as isize).rev().map(|at| rows.slice_along(1, at));
        let order = match keys.collect::<Result<Vec<_>>>()?.as_slice() {
            [] => Self::iota(len)?,
            keys => Self::lexsort(keys, 0)?,
        };
        let rows = rows.gather(&order, 0)?;
        let differs = rows.slice(s![1..])?.not_equal(rows.slice(s![..-1])?)?.any(1)?;
        let sorted = self.gather(&order, along)?;
        Unique::new(&[len], order, sorted, axis, &differs)
    }

    /// The standard's name for the [`values`](Unique::values), with each NaN its own.
    pub fn unique_values(&self) -> Result<Self> {
        self.unique(false)?.values()
    }
}

impl Unique {
    /// `differs` compares each of `sorted` but the first with the one before.
    fn new(
        shape: &[usize],
        order: Array,
        sorted: Array,
        axis: isize,
        differs: &Array,
    ) -> Result<Self> {
        let is_first =
            Array::concat([&Array::ones(&[order.size().min(1)], DType::Bool)?, differs], 0)?;
        Ok(Self { shape: shape.to_vec(), order, sorted, axis, is_first })
    }

    /// The values as a vector, or the layers.
    pub fn values(&self) -> Result<Array> {
        self.sorted.compress(&self.is_first, Some(self.axis))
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
