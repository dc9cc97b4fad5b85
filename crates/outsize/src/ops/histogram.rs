//! Counting values, or adding up their weights. Counts are int64 on every device.

use outsize_core::shape::{self, Tuple};
use outsize_core::{DType, Kind, Result, bail};

use super::bins::Bins;
use crate::graph::Operation;
use crate::{Array, Scalar, eval};

/// What a histogram gives for each bin. By default it is the number of values there.
#[derive(Clone, Debug, Default)]
pub struct Counting {
    weights: Option<Array>,
    density: bool,
}

impl Counting {
    /// Adds up `weights`, which have the values' shape, in place of ones.
    #[must_use]
    pub fn weights(self, weights: Array) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Whether the totals are divided by their sum and by each bin's size, to integrate to 1.
    #[must_use]
    pub fn density(self, density: bool) -> Self {
        Self { density, ..self }
    }

    /// The totals for each of `0..len`, given the bin of each value.
    fn totals(&self, bins: &Array, len: usize) -> Result<Array> {
        match &self.weights {
            Some(weights) => bins.weigh(weights, len),
            None => bins.count(len),
        }
    }

    /// The density, if it is wanted, given the edges along each axis of `totals`.
    fn finish(&self, totals: Array, edges: &[&Array]) -> Result<Array> {
        if !self.density {
            return Ok(totals);
        }
        let mut density = totals.clone();
        for (later_axes, edges) in edges.iter().rev().enumerate() {
            let widths = edges.astype(DType::Float64)?.diff(0)?;
            let mut lined_up = vec![1; later_axes + 1];
            lined_up[0] = widths.size();
            density = density.divide(widths.reshaped(&lined_up)?)?;
        }
        density.divide(totals.sum(..)?)
    }
}

impl Array {
    /// How often each of 0, 1, 2, ... occurs in a vector of integers, none negative. The result
    /// reaches the greatest of them and has at least `minlength` elements, so the work starts now.
    pub fn bincount(&self, minlength: usize) -> Result<Self> {
        // A table of every byte saves the pass that would find the greatest.
        if self.ndim() == 1 && matches!(self.dtype(), DType::Bool | DType::UInt8) {
            let counts = self.before_reshaping().astype(DType::UInt8)?.count(256)?;
            let mut counts: Vec<i64> = counts.to_vec()?;
            counts.truncate(counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1));
            let padding = Self::zeros(&[minlength.saturating_sub(counts.len())], DType::Int64)?;
            return Self::concat([&Self::from_slice(&counts, &[counts.len()])?, &padding], 0);
        }
        self.before_reshaping().count(self.bins_reached()?.max(minlength))
    }

    /// [`bincount`](Self::bincount), adding up `weights` in float64 in place of ones.
    pub fn weighted_bincount(&self, weights: &Self, minlength: usize) -> Result<Self> {
        if weights.dtype().kind() == Kind::Complex {
            bail!(Type, "bincount takes real weights, not {}", weights.dtype());
        }
        let len = self.bins_reached()?.max(minlength);
        self.astype(DType::Int64)?.weigh(&weights.astype(DType::Float64)?, len)
    }

    /// The counts of the values in `bins` equal bins over `range`, and the bins' edges.
    ///
    /// Each bin holds its lower edge, and the last its upper edge too; other values and NaN are
    /// not counted. Without a range, the least and greatest values are found now.
    pub fn histogram(&self, bins: usize, range: Option<(f64, f64)>) -> Result<(Self, Self)> {
        self.histogram_with(Bins::Equal { count: bins, range }, Counting::default())
    }

    /// [`histogram`](Self::histogram) with any bins, and with weights or as a density. Sums of
    /// weights have their dtype.
    pub fn histogram_with(&self, bins: Bins, counting: Counting) -> Result<(Self, Self)> {
        // Only weights care how the values were last reshaped.
        let values =
            if counting.weights.is_some() { self.clone() } else { self.before_reshaping() };
        let (bin, edges) = bins.sort_out(&values, self.mean_dtype())?;
        let totals = counting.totals(&bin, edges.size() - 1)?;
        Ok((counting.finish(totals, &[&edges])?, edges))
    }

    /// The float64 histogram of the points whose coordinates are these values and `y`, with this
    /// array's bins along the first axis, and the edges along both.
    pub fn histogram2d(
        &self,
        y: &Self,
        bins: [Bins; 2],
        mut counting: Counting,
    ) -> Result<(Self, [Self; 2])> {
        if self.ndim() != 1 || self.shape() != y.shape() {
            let (x, y) = (Tuple(self.shape()), Tuple(y.shape()));
            bail!(Shape, "histogram2d takes two vectors of one length, not shapes {x} and {y}");
        }
        if let [Bins::Equal { count: rows, .. }, Bins::Equal { count: columns, .. }] = bins {
            // Before time goes into their edges.
            shape::byte_size(&[rows, columns], DType::Float64)?;
        }
        let sort_out = |values: &Self, bins: &Bins| {
            let values = values.astype(self.dtype().promote(y.dtype()))?;
            // Unlike its histogram of one axis, NumPy's does not round a given range to the values.
            let is_given = matches!(bins, Bins::Equal { range: Some(_), .. });
            let dtype = if is_given { DType::Float64 } else { values.mean_dtype() };
            let (bin, edges) = bins.sort_out(&values, dtype)?;
            let is_inside = bin.greater_equal(0)?.logical_and(bin.less(edges.size() - 1)?)?;
            Ok((bin.astype(DType::Int64)?, is_inside, edges))
        };
        let (row, has_row, x_edges) = sort_out(self, &bins[0])?;
        let (column, has_column, y_edges) = sort_out(y, &bins[1])?;
        let grid = [x_edges.size() - 1, y_edges.size() - 1];
        let len = shape::byte_size(&grid, DType::Float64)? / size_of::<f64>();
        let cell = row.multiply(grid[1])?.add(column)?;
        let cell = has_row.logical_and(has_column)?.r#where(cell, -1)?;

        let widened = |weights: Self| weights.astype(weights.dtype().promote(DType::Float64));
        counting.weights = counting.weights.map(widened).transpose()?;
        let totals = widened(counting.totals(&cell, len)?)?.reshaped(&grid)?;
        Ok((counting.finish(totals, &[&x_edges, &y_edges])?, [x_edges, y_edges]))
    }

    /// One more than the greatest of the integers that `bincount` is given.
    fn bins_reached(&self) -> Result<usize> {
        if self.ndim() != 1 {
            bail!(Shape, "bincount takes a vector, not an array of shape {}", Tuple(self.shape()));
        }
        if self.size() == 0 {
            return Ok(0);
        }
        if self.dtype().is_inexact() {
            bail!(Type, "bincount takes integers, not {}; try histogram", self.dtype());
        }
        let [least, greatest] = self.integer_extremes()?;
        if least < 0 {
            bail!(Value, "bincount takes no negative values, but found {least}");
        }
        Ok(usize::try_from(greatest + 1).unwrap_or(usize::MAX))
    }

    /// The least and greatest values, from one pass.
    pub(super) fn extremes(&self) -> Result<[Scalar; 2]> {
        let (least, greatest) = (self.min(..)?, self.max(..)?);
        eval([&least, &greatest])?;
        Ok([least.to_scalar()?, greatest.to_scalar()?])
    }

    /// The same for bools and integers.
    pub(super) fn integer_extremes(&self) -> Result<[i128; 2]> {
        let [least, greatest] = self.extremes()?;
        Ok([least.to_integer()?, greatest.to_integer()?])
    }

    /// How often these integers hold each of `0..len`.
    fn count(&self, len: usize) -> Result<Self> {
        if self.size() == 0 || len == 0 {
            return Self::zeros(&[len], DType::Int64);
        }
        Self::pending(Operation::Count, [self], &[len], DType::Int64)
    }

    /// For each of `0..len`, the sum of the weights where these integers hold it.
    fn weigh(&self, weights: &Self, len: usize) -> Result<Self> {
        if weights.shape() != self.shape() {
            let (weights, values) = (Tuple(weights.shape()), Tuple(self.shape()));
            bail!(Shape, "weights of shape {weights} do not fit values of shape {values}");
        }
        if self.size() == 0 || len == 0 {
            return Self::zeros(&[len], weights.dtype());
        }
        let wide = if weights.dtype().is_inexact() { DType::Float64 } else { DType::Int64 };
        weights.by_parts(|part| self.tally(&part.astype(wide)?, len))?.astype(weights.dtype())
    }
}
