//! Diagonals and triangles. A positive `offset` lies above the main diagonal.

use outsize_core::shape::Tuple;
use outsize_core::{DType, Layout, Result, bail};

use super::dtypes::total_dtype;
use crate::Array;

impl Array {
    /// The diagonal that lies `offset` above the main one, in the plane of two `axes`. They are
    /// dropped, and it becomes the last axis. Of a stored array, only these elements are read.
    pub fn diagonal(&self, offset: isize, axes: [isize; 2]) -> Result<Self> {
        if self.ndim() < 2 {
            bail!(Shape, "an array of shape {} has no diagonal", Tuple(self.shape()));
        }
        let matrices = self.moveaxis(&axes, &[-2, -1])?;
        let rank = self.ndim() - 1;
        let (batch, matrix) = matrices.shape().split_at(rank - 1);
        let [row, column] = [offset.saturating_neg().max(0), offset.max(0)];
        let len = (matrix[0] as isize - row).min(matrix[1] as isize - column).max(0);

        let along = |axis, offset| Layout {
            offset,
            strides: (0..rank).map(|other| isize::from(other == axis)).collect(),
        };
        let mut indices: Vec<_> = (0..batch.len()).map(|axis| along(axis, 0)).collect();
        indices.extend([row, column].map(|start| along(rank - 1, start)));
        matrices.skewed(&indices, &[batch, &[len as usize]].concat())
    }

    /// The sum of a [`diagonal`](Self::diagonal). Without a dtype, bools and integers are summed in
    /// 64 bits.
    pub fn trace(&self, offset: isize, axes: [isize; 2], dtype: Option<DType>) -> Result<Self> {
        self.diagonal(offset, axes)?.sum_as(-1, dtype.unwrap_or(total_dtype(self.dtype())))
    }

    /// Of a matrix, the diagonal that lies `offset` above the main one. Of a vector, the square
    /// matrix that has it there and zeros elsewhere.
    pub fn diag(&self, offset: isize) -> Result<Self> {
        let len = match *self.shape() {
            [len] => len,
            [_, _] => return self.diagonal(offset, [0, 1]),
            _ => bail!(Shape, "diag takes a vector or a matrix, not shape {}", Tuple(self.shape())),
        };
        let side = len + offset.unsigned_abs();
        let is_on_diagonal = Self::eye(side, side, offset, DType::Bool)?;
        let by_position = self.resized(0, side)?.expand_dims(if offset < 0 { 0 } else { 1 })?;
        is_on_diagonal.r#where(by_position, false)
    }

    /// With zeros above the diagonal that lies `offset` above the main one, in the last two axes.
    pub fn tril(&self, offset: isize) -> Result<Self> {
        self.offsets("tril")?.less_equal(offset)?.r#where(self, false)
    }

    /// With zeros below the diagonal that lies `offset` above the main one, in the last two axes.
    pub fn triu(&self, offset: isize) -> Result<Self> {
        self.offsets("triu")?.greater_equal(offset)?.r#where(self, false)
    }

    /// Which diagonal each element of a matrix is on. A vector counts as each row of a square.
    fn offsets(&self, name: &str) -> Result<Self> {
        let (rows, columns) = match *self.shape() {
            [] => bail!(Shape, "{name} takes an array with an axis, not one of shape ()"),
            [len] => (len, len),
            [.., rows, columns] => (rows, columns),
        };
        Self::iota(columns)?.subtract(Self::iota(rows)?.expand_dims(1)?)
    }
}
