//! Elements and whole arrays, repeated.

use outsize_core::shape::{self, Tuple};
use outsize_core::{DType, Result, bail, error};

use crate::parts::Room;
use crate::{Array, Operand, Scalar, eval};

impl Array {
    /// Each layer along `axis` so many times in a row: one count for all, or a vector with one for
    /// each, which is read now. Without an axis, each element in row-major order.
    pub fn repeat(&self, counts: impl Into<Operand>, axis: Option<isize>) -> Result<Self> {
        let Some(axis) = axis else { return self.ravel()?.repeat(counts, Some(0)) };
        let axis = shape::axis(axis, self.ndim())?;
        let counts = match counts.into() {
            Operand::Array(counts) if counts.size() != 1 || counts.ndim() > 1 => counts,
            Operand::Array(one) => return self.repeat(one.to_scalar()?, Some(axis as isize)),
            Operand::Scalar(count) => {
                let mut each = vec![[1; 2]; self.ndim()];
                each[axis][1] = times(count)?;
                return self.repeated(&each);
            }
        };
        if counts.shape() != [self.shape()[axis]] {
            let (counts, own) = (Tuple(counts.shape()), Tuple(self.shape()));
            bail!(Shape, "counts of shape {counts} do not fit axis {axis} of shape {own}");
        }
        if counts.size() == 0 {
            return Ok(self.clone());
        }
        let (least, rough) = (counts.min(..)?, counts.sum_as(.., DType::Float64)?);
        let (counts, total) = (counts.astype(DType::Int64)?, counts.sum_as(.., DType::Int64)?);
        eval([&least, &rough, &total])?;
        times(least.to_scalar()?)?;
        if rough.item::<f64>()? >= i64::MAX as f64 {
            bail!(Overflow, "the counts add up to {:e}, which is too many", rough.item::<f64>()?);
        }
        let places = Self::iota(total.item::<i64>()? as usize)?;
        self.gather(&counts.cumulative_sum(0)?.bisect(&places, true)?, axis)
    }

    /// The whole array so many times along each axis. The shorter of `counts` and the shape gains
    /// leading ones.
    pub fn tile(&self, counts: &[usize]) -> Result<Self> {
        let padded =
            |own: &[usize]| [&vec![1; counts.len().max(self.ndim()) - own.len()], own].concat();
        let each: Vec<_> = padded(counts).into_iter().map(|count| [count, 1]).collect();
        self.reshaped(&padded(self.shape()))?.repeated(&each)
    }

    /// For each axis, how often it is repeated as a whole, and how often each of its elements is.
    fn repeated(&self, counts: &[[usize; 2]]) -> Result<Self> {
        let axes = || self.shape().iter().zip(counts).map(|(&n, &[whole, each])| [whole, n, each]);
        let merged = axes().map(|axes| axes.into_iter().try_fold(1, usize::checked_mul));
        let merged: Vec<_> = merged.collect::<Option<_>>().ok_or_else(|| {
            error!(
                Overflow,
                "repeating shape {} makes an axis longer than 2^64",
                Tuple(self.shape())
            )
        })?;
        let apart: Vec<_> = self.shape().iter().flat_map(|&extent| [1, extent, 1]).collect();
        let spread = self.reshaped(&apart)?.broadcast_to(&axes().flatten().collect::<Vec<_>>())?;
        if spread.node.is_cheap_to_store() || !Room::now().holds_table(&self.node) {
            return spread.reshaped(&merged);
        }
        // Merging those axes would store all of the result, even for a slice of it.
        let mut positions = Self::zeros(&[], DType::Int64)?;
        for ([_, extent, each], &len) in axes().zip(&merged) {
            let along = Self::iota(len)?.floor_divide(each)?.remainder(extent)?;
            positions = positions.multiply(extent)?.expand_dims(-1)?.add(along)?;
        }
        self.ravel()?.gather(&positions, 0)
    }
}

fn times(count: Scalar) -> Result<usize> {
    match count {
        Scalar::Bool(count) => Ok(count.into()),
        Scalar::Int(count) => usize::try_from(count)
            .map_err(|_| error!(Value, "nothing can be repeated {count} times")),
        _ => bail!(Type, "a count of repeats must be an integer, not {count}"),
    }
}
