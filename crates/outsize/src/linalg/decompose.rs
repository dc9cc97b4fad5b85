//! Matrices as products of simpler ones.

use outsize_core::Result;
use outsize_core::routine::{Factor, Vectors};

use super::matrices::{Matrices, adjoint};
use crate::Array;

/// The half of a Hermitian matrix that is read, with its diagonal. The other may hold anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Triangle {
    Lower,
    Upper,
}

/// How many vectors a unitary factor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactorSize {
    /// As many as the shorter side of the matrix.
    Reduced,
    /// Enough to make it square.
    Complete,
}

impl FactorSize {
    fn vectors(self) -> Vectors {
        if self == Self::Reduced { Vectors::Thin } else { Vectors::Full }
    }
}

/// The factors of `x = q r`.
#[derive(Clone, Debug)]
pub struct Qr {
    /// Orthonormal columns.
    pub q: Array,
    /// Upper triangular.
    pub r: Array,
}

/// The factors of `x = u diag(s) vh`.
#[derive(Clone, Debug)]
pub struct Svd {
    /// The left singular vectors, as columns.
    pub u: Array,
    /// The singular values, which are real and fall.
    pub s: Array,
    /// The conjugates of the right singular vectors, as rows.
    pub vh: Array,
}

/// The solutions of `x v = λ v`.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// Each `λ`, as often as it is a root.
    pub eigenvalues: Array,
    /// A column of unit length for each. Its sign or phase depends on the device.
    pub eigenvectors: Array,
}

/// The lower `l` with `x = l lᴴ`, or the upper `u` with `x = uᴴ u`, from that triangle of a positive
/// definite `x`.
pub fn cholesky(x: &Array, triangle: Triangle) -> Result<Array> {
    let [lower] = hermitian("cholesky", x, triangle)?.factor(Factor::Cholesky, None)?;
    if triangle == Triangle::Lower { Ok(lower) } else { adjoint(&lower) }
}

/// The QR factorisation, with LAPACK's signs.
pub fn qr(x: &Array, size: FactorSize) -> Result<Qr> {
    let [q, r] = Matrices::new("qr", x)?.factor(Factor::Qr(size.vectors()), None)?;
    Ok(Qr { q, r })
}

/// Only the `r` of the reduced [`qr`].
pub fn qr_r(x: &Array) -> Result<Array> {
    Matrices::new("qr", x)?.factor(Factor::Qr(Vectors::None), None).map(|[r]| r)
}

/// The singular value decomposition of finite matrices.
pub fn svd(x: &Array, size: FactorSize) -> Result<Svd> {
    Matrices::new("svd", x)?.svd(size)
}

/// The falling singular values of finite matrices.
pub fn svdvals(x: &Array) -> Result<Array> {
    Matrices::new("svdvals", x)?.singular_values()
}

/// The rising real eigenvalues of finite Hermitian matrices, and their orthonormal vectors.
pub fn eigh(x: &Array, triangle: Triangle) -> Result<Eigen> {
    let [eigenvalues, eigenvectors] =
        hermitian("eigh", x, triangle)?.factor(Factor::Eigh { vectors: true }, None)?;
    Ok(Eigen { eigenvalues, eigenvectors })
}

/// Only the eigenvalues of [`eigh`].
pub fn eigvalsh(x: &Array, triangle: Triangle) -> Result<Array> {
    let matrices = hermitian("eigvalsh", x, triangle)?;
    matrices.factor(Factor::Eigh { vectors: false }, None).map(|[values]| values)
}

/// The eigenvalues of finite square matrices, in no set order, and their vectors. Both are always
/// complex.
pub fn eig(x: &Array) -> Result<Eigen> {
    let [eigenvalues, eigenvectors] =
        Matrices::square("eig", x)?.factor(Factor::Eig { vectors: true }, None)?;
    Ok(Eigen { eigenvalues, eigenvectors })
}

/// Only the eigenvalues of [`eig`].
pub fn eigvals(x: &Array) -> Result<Array> {
    let matrices = Matrices::square("eigvals", x)?;
    matrices.factor(Factor::Eig { vectors: false }, None).map(|[values]| values)
}

/// The same Hermitian matrices, given by their lower triangle.
fn hermitian(name: &'static str, x: &Array, triangle: Triangle) -> Result<Matrices> {
    let matrices = Matrices::square(name, x)?;
    Ok(if triangle == Triangle::Lower { matrices } else { matrices.with(adjoint(x)?) })
}

impl Matrices {
    pub(super) fn svd(&self, size: FactorSize) -> Result<Svd> {
        self.factor(Factor::Svd(size.vectors()), None).map(|[s, u, vh]| Svd { u, s, vh })
    }

    pub(super) fn singular_values(&self) -> Result<Array> {
        self.factor(Factor::Svd(Vectors::None), None).map(|[s]| s)
    }
}
