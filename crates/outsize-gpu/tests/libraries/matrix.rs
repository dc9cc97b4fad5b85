//! Plain linear algebra, to check against.

use crate::Number;

#[derive(Clone)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub elements: Vec<Number>,
}

impl Matrix {
    pub fn new(rows: usize, columns: usize, element: impl Fn(usize, usize) -> Number) -> Self {
        let elements = (0..rows * columns).map(|at| element(at / columns, at % columns)).collect();
        Self { rows, columns, elements }
    }

    pub fn with_rows(rows: usize, elements: &[Number]) -> Self {
        Self { rows, columns: elements.len() / rows, elements: elements.to_vec() }
    }

    pub fn diagonal(rows: usize, columns: usize, values: &[Number]) -> Self {
        Self::new(rows, columns, |i, j| if i == j { values[i] } else { Number::ZERO })
    }

    pub fn identity(n: usize) -> Self {
        Self::diagonal(n, n, &vec![Number::ONE; n])
    }

    pub fn at(&self, row: usize, column: usize) -> Number {
        self.elements[row * self.columns + column]
    }

    pub fn adjoint(&self) -> Self {
        Self::new(self.columns, self.rows, |i, j| self.at(j, i).conj())
    }

    pub fn times(&self, other: &Self) -> Self {
        let element = |i, j| (0..self.columns).map(|k| self.at(i, k) * other.at(k, j)).sum();
        Self::new(self.rows, other.columns, element)
    }

    pub fn is_upper(&self) -> bool {
        (0..self.rows).all(|i| (0..i.min(self.columns)).all(|j| self.at(i, j) == Number::ZERO))
    }

    /// The Hermitian matrix with this lower triangle.
    pub fn hermitian(&self) -> Self {
        Self::new(self.rows, self.rows, |i, j| match i.cmp(&j) {
            std::cmp::Ordering::Less => self.at(j, i).conj(),
            std::cmp::Ordering::Equal => self.at(i, i).re.into(),
            std::cmp::Ordering::Greater => self.at(i, j),
        })
    }

    /// By elimination.
    pub fn determinant(&self) -> Number {
        let (n, mut rest) = (self.rows, self.clone());
        let Some(best) =
            (0..n).max_by(|&i, &j| self.at(i, 0).norm().total_cmp(&self.at(j, 0).norm()))
        else {
            return Number::ONE;
        };
        (0..n).for_each(|j| rest.elements.swap(j, best * n + j));
        let pivot = rest.at(0, 0);
        if pivot == Number::ZERO {
            return pivot;
        }
        let reduced = |i, j| rest.at(i + 1, j + 1) - rest.at(i + 1, 0) / pivot * rest.at(0, j + 1);
        Self::new(n - 1, n - 1, reduced).determinant() * if best == 0 { pivot } else { -pivot }
    }

    /// The diagonal of `r` by Householder's reflections, with LAPACK's signs.
    pub fn reflected_diagonal(&self) -> Vec<Number> {
        if self.elements.is_empty() {
            return Vec::new();
        }
        let mut v: Vec<_> = (0..self.rows).map(|i| self.at(i, 0)).collect();
        let (alpha, norm) = (v[0], v.iter().map(Number::norm_sqr).sum::<f64>().sqrt());
        let stays = alpha.im == 0.0 && v[1..].iter().all(|&x| x == Number::ZERO);
        let beta = if stays { alpha.re } else { -norm.copysign(alpha.re) };
        v[0] -= beta;
        let weight = if stays { Number::ZERO } else { (beta * v[0]).inv() };
        let dot = |j| (0..self.rows).map(|i| v[i].conj() * self.at(i, j)).sum::<Number>();
        let dots: Vec<_> = (0..self.columns).map(dot).collect();
        let reflected =
            |i: usize, j: usize| self.at(i + 1, j + 1) + weight * v[i + 1] * dots[j + 1];
        let rest = Self::new(self.rows - 1, self.columns - 1, reflected);
        [vec![beta.into()], rest.reflected_diagonal()].concat()
    }
}
