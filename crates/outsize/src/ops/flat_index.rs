//! Row-major positions, and the indices along each axis that they stand for.

use outsize_core::shape::{self, Tuple};
use outsize_core::{DType, Layout, Result, bail};

use crate::Array;

impl Array {
    /// For each axis of `shape`, the int64 indices of these positions, which are checked now.
    pub fn unravel_index(&self, shape: &[usize]) -> Result<Vec<Self>> {
        self.checked_below(element_count(shape)?)?.unraveled(shape)
    }

    /// The int64 positions of these `indices` along each axis of `shape`, which are checked now.
    pub fn ravel_multi_index(indices: &[Self], shape: &[usize]) -> Result<Self> {
        if indices.len() != shape.len() {
            let (given, shape) = (indices.len(), Tuple(shape));
            bail!(Value, "shape {shape} needs indices along each axis, not along {given}");
        }
        let (count, mut positions) = (element_count(shape)?, Self::zeros(&[], DType::Int64)?);
        for (along, &extent) in indices.iter().zip(shape) {
            positions = positions.multiply(extent)?.add(along.checked_below(extent)?)?;
        }
        Ok(positions.known_below(count))
    }

    /// [`unravel_index`](Self::unravel_index) of int64 positions that are known to lie in `shape`.
    pub(super) fn unraveled(&self, shape: &[usize]) -> Result<Vec<Self>> {
        let along = |(axis, stride): (usize, isize)| {
            let lines = if stride > 1 { self.floor_divide(stride)? } else { self.clone() };
            let indices = if axis > 0 { lines.remainder(shape[axis])? } else { lines };
            Ok(indices.known_below(shape[axis]))
        };
        Layout::dense(shape).strides.into_iter().enumerate().map(along).collect()
    }

    /// These integers as int64, if all lie in `0..len`.
    fn checked_below(&self, len: usize) -> Result<Self> {
        if self.dtype().is_inexact() {
            bail!(Type, "indices must be integers, not {}", self.dtype());
        }
        let is_outside = |index: &i128| !(0..len as i128).contains(index);
        if self.size() > 0
            && let Some(index) = self.integer_extremes()?.into_iter().find(is_outside)
        {
            bail!(Value, "index {index} is out of bounds for size {len}");
        }
        self.astype(DType::Int64)
    }
}

fn element_count(shape: &[usize]) -> Result<usize> {
    shape::byte_size(shape, DType::UInt8)
}
