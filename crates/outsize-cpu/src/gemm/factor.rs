//! The operands of a product, checked and typed.

use std::ops::Range;

use bytemuck::Pod;
use faer::traits::ComplexField;
use faer::{MatMut, MatRef};
use half::slice::HalfFloatSliceExt;
use outsize_core::{Complex32, Complex64, Element, Matrices, Result, error, f16};

use crate::memory;

/// An element of the matrices.
pub trait Number: Element + Pod {
    /// What it is multiplied as.
    type Wide: Element + ComplexField;

    /// The matrix as that type, in `scratch` if it must be converted.
    fn as_wide<'a>(
        matrix: MatRef<'a, Self>,
        scratch: &'a mut Vec<Self::Wide>,
    ) -> MatRef<'a, Self::Wide>;

    /// The matrix itself, as `Ok` if it already has that type.
    fn as_wide_mut(matrix: MatMut<'_, Self>) -> Result<MatMut<'_, Self::Wide>, MatMut<'_, Self>>;
}

macro_rules! native {
    ($($type:ty),+) => {$(
        impl Number for $type {
            type Wide = Self;

            fn as_wide<'a>(matrix: MatRef<'a, Self>, _: &'a mut Vec<Self>) -> MatRef<'a, Self> {
                matrix
            }

            fn as_wide_mut(matrix: MatMut<'_, Self>) -> Result<MatMut<'_, Self>, MatMut<'_, Self>> {
                Ok(matrix)
            }
        }
    )+};
}
native!(f32, f64, Complex32, Complex64);

impl Number for f16 {
    type Wide = f32;

    fn as_wide<'a>(matrix: MatRef<'a, Self>, scratch: &'a mut Vec<f32>) -> MatRef<'a, f32> {
        let Some(by_rows) = matrix.try_as_row_major() else {
            return Self::as_wide(matrix.transpose(), scratch).transpose();
        };
        let (rows, columns) = matrix.shape();
        scratch.resize(rows * columns, 0.0);
        for (row, out) in scratch.chunks_mut(columns).enumerate() {
            by_rows.row(row).as_slice().convert_to_f32_slice(out);
        }
        MatRef::from_row_major_slice(scratch, rows, columns)
    }

    fn as_wide_mut(matrix: MatMut<'_, Self>) -> Result<MatMut<'_, f32>, MatMut<'_, Self>> {
        Err(matrix)
    }
}

/// A batch of matrices that lies inside its buffer.
pub struct Factor<'a, T> {
    values: &'a [T],
    matrices: Matrices<'a>,
}

impl<'a, T: Number> Factor<'a, T> {
    /// `shape` is the number of matrices, of rows and of columns.
    pub fn new(matrices: Matrices<'a>, shape: [usize; 3]) -> Result<Self> {
        let bytes = memory::bytes(matrices.buffer)?;
        let (row_stride, column_stride) = matrices.strides();
        let strides = [matrices.batch_stride, row_stride, column_stride];
        let last = shape.iter().zip(strides).try_fold(matrices.offset, |at, (extent, stride)| {
            at.checked_add(extent.checked_sub(1)?.checked_mul(stride)?)
        });
        let values = last.and_then(|last| {
            let bytes = bytes.get(..last.checked_add(1)?.checked_mul(size_of::<T>())?)?;
            bytemuck::try_cast_slice(bytes).ok()
        });
        values.map(|values| Self { values, matrices }).ok_or_else(|| {
            error!(
                Internal,
                "matrices of shape {shape:?} and strides {strides:?} at {} do not fit a buffer of \
                 {} bytes, which is a bug",
                matrices.offset,
                bytes.len()
            )
        })
    }

    pub fn part(
        &self,
        matrix: usize,
        rows: &Range<usize>,
        columns: &Range<usize>,
    ) -> MatRef<'a, T> {
        let Matrices { offset, batch_stride, column_major, line_stride, .. } = self.matrices;
        let (lines, within) = if column_major { (columns, rows) } else { (rows, columns) };
        let first = offset + matrix * batch_stride + lines.start * line_stride + within.start;
        let by_lines = MatRef::from_row_major_slice_with_stride(
            &self.values[first..],
            lines.len(),
            within.len(),
            line_stride,
        );
        if column_major { by_lines.transpose() } else { by_lines }
    }
}

/// A row-major copy of a row- or column-major matrix, with its rows padded out of step with the
/// cache's sets.
pub fn by_rows<'a, W: Element>(matrix: MatRef<'_, W>, scratch: &'a mut Vec<W>) -> MatRef<'a, W> {
    const STRIP: usize = 16;
    let (rows, columns) = matrix.shape();
    let stride = columns + STRIP;
    scratch.resize(rows * stride, W::default());
    if let Some(matrix) = matrix.try_as_row_major() {
        for (row, line) in scratch.chunks_mut(stride).enumerate() {
            line[..columns].copy_from_slice(matrix.row(row).as_slice());
        }
    } else {
        let matrix = matrix.try_as_col_major().expect("a factor is contiguous one way");
        // A strip of columns at a time, so that each line of the copy is filled at one visit.
        for first in (0..columns).step_by(STRIP) {
            let strip = first..columns.min(first + STRIP);
            let sources: Vec<_> =
                strip.clone().map(|column| matrix.col(column).as_slice()).collect();
            for (row, line) in scratch.chunks_mut(stride).enumerate() {
                line[strip.clone()].iter_mut().zip(&sources).for_each(|(to, from)| *to = from[row]);
            }
        }
    }
    MatRef::from_row_major_slice_with_stride(scratch, rows, columns, stride)
}
