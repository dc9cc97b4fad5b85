//! Products and diagonals, with the standard's conventions.

use outsize_core::shape::Tuple;
use outsize_core::{DType, Result, bail};

use super::matrices::Matrices;
use crate::{Array, Index, PairedAxes};

/// The same as [`Array::matmul`].
pub fn matmul(a: &Array, b: &Array) -> Result<Array> {
    a.matmul(b)
}

/// The same as [`Array::matrix_transpose`].
pub fn matrix_transpose(x: &Array) -> Result<Array> {
    x.matrix_transpose()
}

/// The same as [`Array::tensordot`].
pub fn tensordot(a: &Array, b: &Array, axes: impl Into<PairedAxes>) -> Result<Array> {
    a.tensordot(b, axes)
}

/// The same as [`Array::vecdot`].
pub fn vecdot(a: &Array, b: &Array, axis: isize) -> Result<Array> {
    a.vecdot(b, axis)
}

/// [`Array::diagonal`] in the last two axes.
pub fn diagonal(x: &Array, offset: isize) -> Result<Array> {
    x.diagonal(offset, [-2, -1])
}

/// [`Array::trace`] in the last two axes.
pub fn trace(x: &Array, offset: isize, dtype: Option<DType>) -> Result<Array> {
    x.trace(offset, [-2, -1], dtype)
}

/// [`Array::outer`] of two vectors.
pub fn outer(a: &Array, b: &Array) -> Result<Array> {
    if a.ndim() != 1 || b.ndim() != 1 {
        let (a, b) = (Tuple(a.shape()), Tuple(b.shape()));
        bail!(Shape, "linalg.outer takes two vectors, not shapes {a} and {b}");
    }
    a.outer(b)
}

/// The cross products of the vectors of 3 elements along `axis`. The other axes broadcast.
pub fn cross(a: &Array, b: &Array, axis: isize) -> Result<Array> {
    let [u, v] = a.paired_vectors("cross", b, axis)?;
    if u.shape().last() != Some(&3) {
        bail!(Shape, "cross takes vectors of 3, not axis {axis} of shape {}", Tuple(a.shape()));
    }
    let part = |x: &Array, at: isize| x.slice(&[Index::Ellipsis, Index::At(at % 3)]);
    let product = |i, j| part(&u, i)?.multiply(part(&v, j)?);
    let parts = (1..=3).map(|i| product(i, i + 1)?.subtract(product(i + 1, i)?));
    Array::stack(&parts.collect::<Result<Vec<_>>>()?, axis)
}

/// Square matrices to a whole power, by repeated squaring. A negative one inverts them first.
pub fn matrix_power(x: &Array, power: isize) -> Result<Array> {
    let matrices = Matrices::square("matrix_power", x)?;
    if power == 0 {
        return Array::eye(matrices.rows, matrices.rows, 0, x.dtype())?.broadcast_to(x.shape());
    }
    let base = if power < 0 { matrices.inverse()? } else { x.clone() };
    let (count, mut result) = (power.unsigned_abs(), base.clone());
    for bit in (0..count.ilog2()).rev() {
        result = result.matmul(&result)?;
        if count >> bit & 1 == 1 {
            result = result.matmul(&base)?;
        }
    }
    Ok(result)
}
