//! Linear algebra: the Array API standard's `linalg` extension, and NumPy's [`norm`], [`lstsq`] and
//! [`cond`].
//!
//! A matrix is the last two axes of an array, and the axes before them are a batch of any size.
//! Whatever factors a matrix runs when it is called, since it can fail with
//! [`ErrorKind::LinAlg`](crate::ErrorKind::LinAlg). It takes bools and integers as float64, and
//! refuses float16.
//!
//! ```
//! use outsize::{Array, ErrorKind, linalg};
//!
//! let a = Array::from_slice(&[2.0, 1.0, 1.0, 2.0], &[2, 2])?;
//! let b = Array::from_slice(&[4.0, 5.0], &[2])?;
//! assert!(linalg::norm(&(a.matmul(&linalg::solve(&a, &b)?)? - b)?, .., None)?.item::<f64>()? < 1e-12);
//!
//! let linalg::Eigen { eigenvalues, .. } = linalg::eigh(&a, linalg::Triangle::Lower)?;
//! assert_eq!(eigenvalues.round()?.to_vec::<f64>()?, [1.0, 3.0]);
//! assert_eq!(linalg::inv(&(&a * 0)?).unwrap_err().kind(), ErrorKind::LinAlg);
//! # Ok::<(), outsize::Error>(())
//! ```

mod decompose;
mod determinant;
mod fit;
mod matrices;
mod norms;
mod products;
mod rank;
mod solve;

pub use decompose::{
    Eigen, FactorSize, Qr, Svd, Triangle, cholesky, eig, eigh, eigvals, eigvalsh, qr, qr_r, svd,
    svdvals,
};
pub use determinant::{LogDeterminant, det, slogdet};
pub use fit::{PolynomialFit, polyfit};
pub use norms::{NormOrder, cond, matrix_norm, norm, vector_norm};
pub use products::{
    cross, diagonal, matmul, matrix_power, matrix_transpose, outer, tensordot, trace, vecdot,
};
pub use rank::{Cutoff, LeastSquares, lstsq, matrix_rank, pinv};
pub use solve::{inv, solve};
