//! Factorisations, as a backend takes them.

use crate::DType;

/// What is wanted of a matrix `a`. The three that iterate are given only finite matrices, and fail
/// if they do not converge. The others must end whatever they are given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Factor {
    /// `l`, with zeros above its diagonal, from the lower triangle of `a = l lᴴ`. It fails unless
    /// `a` is positive definite.
    Cholesky,
    /// The diagonal of `u` in `p a = l u`, its first element negated if `p` is odd, so that the
    /// product is the determinant. It never fails: a singular matrix has a zero there.
    Pivots,
    /// `x` in `a x = b`, where `b` is a second input with so many `sides` as columns. It fails if a
    /// pivot is exactly zero.
    Solve { sides: usize },
    /// `q`, unless there are no vectors, and `r` with zeros below its diagonal. The signs are
    /// LAPACK's. It never fails.
    Qr(Vectors),
    /// The falling singular values, and then `u` and `vᴴ` unless there are no vectors.
    Svd(Vectors),
    /// The rising eigenvalues of the Hermitian matrix with this lower triangle, and then perhaps
    /// their unit `vectors` as columns.
    Eigh { vectors: bool },
    /// The complex eigenvalues of any square matrix, and then perhaps their unit `vectors`.
    Eig { vectors: bool },
}

/// How much of each unitary factor is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vectors {
    /// Nothing.
    None,
    /// As many vectors as the shorter side of the matrix.
    Thin,
    /// A square.
    Full,
}

impl Factor {
    /// The shape and dtype of each output for one matrix. The last tells of failure.
    pub fn results(self, rows: usize, columns: usize, dtype: DType) -> Vec<(Vec<usize>, DType)> {
        let (short, complex) = (rows.min(columns), dtype.promote(DType::Complex64));
        let matrix = |rows, columns| (vec![rows, columns], dtype);
        let values = (vec![short], dtype.real());
        let mut results = match self {
            Self::Cholesky => vec![matrix(rows, rows)],
            Self::Pivots => vec![(vec![rows], dtype)],
            Self::Solve { sides } => vec![matrix(rows, sides)],
            Self::Qr(Vectors::None) => vec![matrix(short, columns)],
            Self::Qr(Vectors::Thin) => vec![matrix(rows, short), matrix(short, columns)],
            Self::Qr(Vectors::Full) => vec![matrix(rows, rows), matrix(rows, columns)],
            Self::Svd(Vectors::None) | Self::Eigh { vectors: false } => vec![values],
            Self::Svd(Vectors::Thin) => vec![values, matrix(rows, short), matrix(short, columns)],
            Self::Svd(Vectors::Full) => vec![values, matrix(rows, rows), matrix(columns, columns)],
            Self::Eigh { vectors: true } => vec![values, matrix(rows, rows)],
            Self::Eig { vectors: false } => vec![(vec![rows], complex)],
            Self::Eig { vectors: true } => vec![(vec![rows], complex), (vec![rows, rows], complex)],
        };
        results.push((Vec::new(), DType::Int32));
        results
    }
}
