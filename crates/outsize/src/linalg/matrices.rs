//! The checks before and after every factorisation.

use outsize_core::routine::Factor;
use outsize_core::shape::{self, Tuple};
use outsize_core::{DType, Result, bail};

use crate::Array;

/// A batch of matrices, with the name of the function that errors are to blame.
pub(super) struct Matrices {
    pub name: &'static str,
    pub array: Array,
    pub rows: usize,
    pub columns: usize,
}

impl Matrices {
    pub fn new(name: &'static str, array: &Array) -> Result<Self> {
        let &[.., rows, columns] = array.shape() else {
            let shape = Tuple(array.shape());
            bail!(
                LinAlg,
                "{name} takes a matrix or a batch of them, not an array of shape {shape}"
            );
        };
        Ok(Self { name, array: array.clone(), rows, columns })
    }

    pub fn square(name: &'static str, array: &Array) -> Result<Self> {
        let matrices = Self::new(name, array)?;
        if matrices.rows != matrices.columns {
            bail!(LinAlg, "{name} takes square matrices, not shape {}", Tuple(array.shape()));
        }
        Ok(matrices)
    }

    pub fn batch(&self) -> &[usize] {
        &self.array.shape()[..self.array.ndim() - 2]
    }

    /// Other matrices of the same shape, for the same function.
    pub fn with(&self, array: Array) -> Self {
        Self { array, ..*self }
    }

    /// The dtype in which `array` is factored.
    pub fn dtype_for(&self, array: &Array) -> Result<DType> {
        match array.dtype() {
            DType::Float16 => {
                bail!(Type, "{} does not take float16; convert it to float32", self.name)
            }
            dtype => Ok(if dtype.is_inexact() { dtype } else { DType::Float64 }),
        }
    }

    /// Both in the dtype that suits them and the right-hand `sides`, which must have as many rows,
    /// with the batch that they broadcast to. A vector becomes a column.
    pub fn with_sides(&self, sides: &Array) -> Result<(Self, Self, Vec<usize>)> {
        let dtype = self.dtype_for(&self.array)?.promote(self.dtype_for(sides)?);
        let columns = if sides.ndim() == 1 { sides.expand_dims(1)? } else { sides.clone() };
        let b = Self::new(self.name, &columns.astype(dtype)?)?;
        let why = match shape::broadcast(self.batch(), b.batch()) {
            _ if b.rows != self.rows => {
                format!("the first has {} rows, but the second has {}", self.rows, b.rows)
            }
            Ok(batch) => return Ok((self.with(self.array.astype(dtype)?), b, batch)),
            Err(_) => "their leading axes do not broadcast".into(),
        };
        let (a, b) = (Tuple(self.array.shape()), Tuple(sides.shape()));
        bail!(Shape, "{} cannot pair shapes {a} and {b}: {why}", self.name)
    }

    /// The results of a factorisation that must succeed for every matrix.
    pub fn factor<const N: usize>(
        &self,
        factor: Factor,
        sides: Option<&Array>,
    ) -> Result<[Array; N]> {
        let (results, status) = self.try_factor(factor, sides)?;
        let cause = match factor {
            _ if self.array.size() == 0 => return Ok(results),
            Factor::Pivots | Factor::Qr(_) => return Ok(results),
            Factor::Cholesky => "is not positive definite",
            Factor::Solve { .. } => "is singular",
            Factor::Svd(_) => "has singular values that do not converge",
            Factor::Eigh { .. } | Factor::Eig { .. } => "has eigenvalues that do not converge",
        };
        self.refuse(&status, cause).map(|()| results)
    }

    /// The results, and for each matrix a status that is nonzero if they are void.
    pub fn try_factor<const N: usize>(
        &self,
        factor: Factor,
        sides: Option<&Array>,
    ) -> Result<([Array; N], Array)> {
        let input = self.array.astype(self.dtype_for(&self.array)?)?;
        let mut results = if input.size() == 0 {
            let results = factor.results(self.rows, self.columns, input.dtype()).into_iter();
            results.map(|(shape, dtype)| self.trivial(&shape, dtype)).collect::<Result<_>>()?
        } else {
            self.with(input).fit_for(factor)?.factor(factor, sides)?
        };
        let status = results.pop().expect("every factorisation has a status");
        Ok((results.try_into().expect("the caller takes each result"), status))
    }

    /// A result for no elements. All that it can hold is a unitary factor, or a status.
    fn trivial(&self, shape: &[usize], dtype: DType) -> Result<Array> {
        let one = match *shape {
            [rows, columns] => Array::eye(rows, columns, 0, dtype)?,
            _ => Array::zeros(shape, dtype)?,
        };
        one.broadcast_to(&[self.batch(), shape].concat())
    }

    /// The input for a factorisation. One that iterates might never end if that were not finite.
    fn fit_for(&self, factor: Factor) -> Result<Array> {
        let iterates = matches!(factor, Factor::Svd(_) | Factor::Eigh { .. } | Factor::Eig { .. });
        if !iterates || self.array.isfinite()?.all(..)?.item()? {
            return Ok(self.array.clone());
        }
        let is_half_read = matches!(factor, Factor::Eigh { .. });
        let read = if is_half_read { self.array.tril(0)? } else { self.array.clone() };
        self.refuse(&read.isfinite()?.logical_not()?.any([-2, -1])?, "holds NaN or infinity")?;
        Ok(read)
    }

    /// Fails, naming the first such matrix, if any of `faults` is nonzero.
    fn refuse(&self, faults: &Array, cause: &str) -> Result<()> {
        let (name, count) = (self.name, faults.count_nonzero(..)?.item::<i64>()?);
        if count == 0 {
            return Ok(());
        }
        if self.batch().is_empty() {
            bail!(
                LinAlg,
                "{name} failed: the matrix of shape {} {cause}",
                Tuple(self.array.shape())
            );
        }
        let mut position = faults.astype(DType::Bool)?.argmax(..)?.item::<i64>()? as usize;
        let mut index = self.batch().to_vec();
        for extent in index.iter_mut().rev() {
            (position, *extent) = (position / *extent, position % *extent);
        }
        let (shape, all) = (Tuple(self.array.shape()), faults.size());
        bail!(
            LinAlg,
            "{name} failed for {count} of {all} matrices: matrix {index:?} of shape {shape} {cause}"
        )
    }
}

/// The conjugate transpose.
pub(super) fn adjoint(matrices: &Array) -> Result<Array> {
    matrices.conjugated()?.matrix_transpose()
}
