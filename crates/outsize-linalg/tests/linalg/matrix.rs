use std::ops::{Index, Mul};

use outsize_core::Complex64;

/// Row-major, with the plainest arithmetic.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub values: Vec<Complex64>,
}

impl Matrix {
    pub fn new<V: Into<Complex64>>(
        rows: usize,
        columns: usize,
        element: impl Fn(usize, usize) -> V,
    ) -> Self {
        let values = (0..rows * columns).map(|at| element(at / columns, at % columns).into());
        Self { rows, columns, values: values.collect() }
    }

    pub fn of<const N: usize>(rows: &[[f64; N]]) -> Self {
        Self::new(rows.len(), N, |i, j| rows[i][j])
    }

    pub fn diagonal(rows: usize, columns: usize, values: &[Complex64]) -> Self {
        Self::new(rows, columns, |i, j| if i == j { values[i] } else { 0.0.into() })
    }

    pub fn identity(n: usize) -> Self {
        Self::new(n, n, |i, j| f64::from(i == j))
    }

    pub fn adjoint(&self) -> Self {
        Self::new(self.columns, self.rows, |i, j| self[(j, i)].conj())
    }

    pub fn times(&self, factor: f64) -> Self {
        Self::new(self.rows, self.columns, |i, j| self[(i, j)] * factor)
    }

    pub fn largest(&self) -> f64 {
        self.values.iter().map(Complex64::l1_norm).fold(0.0, f64::max)
    }

    pub fn is_upper(&self) -> bool {
        (0..self.rows).all(|i| (0..i.min(self.columns)).all(|j| self[(i, j)] == 0.0.into()))
    }

    pub fn is_near(&self, other: &Self, tolerance: f64) -> bool {
        let mut pairs = self.values.iter().zip(&other.values);
        (self.rows, self.columns) == (other.rows, other.columns)
            && pairs.all(|(a, b)| (a - b).l1_norm() <= tolerance)
    }

    pub fn has_orthonormal_columns(&self, tolerance: f64) -> bool {
        (&self.adjoint() * self).is_near(&Self::identity(self.columns), tolerance)
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = Complex64;

    fn index(&self, (row, column): (usize, usize)) -> &Complex64 {
        &self.values[row * self.columns + column]
    }
}

impl Mul for &Matrix {
    type Output = Matrix;

    fn mul(self, other: Self) -> Matrix {
        let mut product = Matrix::new(self.rows, other.columns, |_, _| 0.0);
        let rows = product.values.chunks_mut(other.columns).zip(self.values.chunks(self.columns));
        for (sums, factors) in rows {
            for (factor, row) in factors.iter().zip(other.values.chunks(other.columns)) {
                sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += factor * value);
            }
        }
        product
    }
}
