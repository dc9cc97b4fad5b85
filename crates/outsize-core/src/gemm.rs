//! A batch of matrix products, as BLAS can take it.

use crate::{Buffer, DType};

/// A batch of equal-sized matrices in one buffer. Positions count elements.
#[derive(Clone, Copy)]
pub struct Matrices<'a> {
    /// Where they lie.
    pub buffer: &'a Buffer,
    /// The position of the first element.
    pub offset: usize,
    /// From one matrix to the next; 0 repeats a matrix.
    pub batch_stride: usize,
    /// Whether columns, rather than rows, are contiguous.
    pub column_major: bool,
    /// From one contiguous row or column to the next: at least the length of one.
    pub line_stride: usize,
}

impl Matrices<'_> {
    /// From one row to the next, and from one column to the next.
    pub fn strides(&self) -> (usize, usize) {
        if self.column_major { (1, self.line_stride) } else { (self.line_stride, 1) }
    }
}

/// Where a batch of row-major products goes. Positions count elements, and none is written twice.
pub struct Products<'a> {
    /// Receives them.
    pub buffer: &'a mut Buffer,
    /// The position of the first element.
    pub offset: usize,
    /// From one matrix to the next.
    pub batch_stride: usize,
    /// From one row to the next.
    pub line_stride: usize,
    /// Whether they are added to what is there.
    pub accumulates: bool,
}

/// `c[i] = a[i] @ b[i]` for `i` in `0..batch`. No size is zero, and any may pass 2^32.
pub struct Gemm<'a> {
    /// A real or complex float type, shared by all three. float16 accumulates in float32.
    pub dtype: DType,
    /// How many products.
    pub batch: usize,
    /// Rows of `a` and `c`.
    pub m: usize,
    /// Columns of `b` and `c`.
    pub n: usize,
    /// Columns of `a`, rows of `b`.
    pub k: usize,
    /// The left factors.
    pub a: Matrices<'a>,
    /// The right factors.
    pub b: Matrices<'a>,
    /// The results.
    pub c: Products<'a>,
}
