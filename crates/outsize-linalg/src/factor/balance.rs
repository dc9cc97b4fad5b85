//! Exact similarities that make eigenvalues less sensitive to rounding, and that faer leaves out.

use std::ops::Range;

use faer::perm::swap_rows_idx;
use faer::traits::ext::ComplexFieldExt;
use faer::{MatMut, MatRef};
use outsize_core::Complex64;

use super::arena::{Arena, slice_bytes};
use super::scalar::Scalar;

/// The most sweeps of scaling. A few are usual.
const SWEEPS: usize = 32;
/// The most that an axis is scaled by, either way.
const MOST_SCALE: f64 = 1e120;

/// For each axis of a balanced matrix, which it was and how it was scaled.
pub struct Balance<'a> {
    origins: &'a mut [usize],
    scales: &'a mut [f64],
}

impl<'a> Balance<'a> {
    pub fn bytes(n: usize) -> usize {
        slice_bytes::<usize>(n) + slice_bytes::<f64>(n)
    }

    /// Balances `a`, whose elements are near 1 at most.
    pub fn new<T: Scalar>(mut a: MatMut<'_, T>, arena: &mut Arena<'a>) -> Self {
        let n = a.nrows();
        let (origins, scales) = (arena.slice(n), arena.slice(n));
        origins.iter_mut().zip(0..).for_each(|(origin, axis)| *origin = axis);
        scales.fill(1.0);
        let mut balance = Self { origins, scales };
        let coupled = balance.isolate(a.as_mut());
        for _ in 0..SWEEPS {
            let scaled = coupled.clone().filter(|&axis| balance.scale(a.as_mut(), axis, &coupled));
            if scaled.count() == 0 {
                break;
            }
        }
        balance
    }

    /// Turns an eigenvector of the balanced matrix into one of the original.
    pub fn undo(&self, balanced: &[Complex64], original: &mut [Complex64]) {
        for (axis, value) in balanced.iter().enumerate() {
            original[self.origins[axis]] = value * self.scales[axis];
        }
    }

    /// Makes as much of `a` upper triangular as permuting can, so that those eigenvalues are exact.
    /// Returns the other axes.
    fn isolate<T: Scalar>(&mut self, mut a: MatMut<'_, T>) -> Range<usize> {
        let mut coupled = 0..a.nrows();
        loop {
            let is_lone = |a: MatRef<'_, T>, row| {
                coupled.clone().all(|column| column == row || a[(row, column)] == T::zero())
            };
            let (axis, end) = if let Some(row) = coupled.clone().rfind(|&i| is_lone(a.as_ref(), i))
            {
                (row, coupled.end - 1)
            } else if let Some(column) =
                coupled.clone().find(|&i| is_lone(a.as_ref().transpose(), i))
            {
                (column, coupled.start)
            } else {
                return coupled;
            };
            swap_rows_idx(a.as_mut(), axis, end);
            swap_rows_idx(a.as_mut().transpose_mut(), axis, end);
            self.origins.swap(axis, end);
            coupled = if end == coupled.start { end + 1..coupled.end } else { coupled.start..end };
        }
    }

    /// Makes the norms of a row and its column alike, and says whether they were not.
    fn scale<T: Scalar>(
        &mut self,
        mut a: MatMut<'_, T>,
        axis: usize,
        coupled: &Range<usize>,
    ) -> bool {
        let norm = |a: MatRef<'_, T>| a.get(coupled.clone(), axis).norm_l2();
        let (column, row) = (norm(a.as_ref()), norm(a.as_ref().transpose()));
        let factor = ((row.log2() - column.log2()) / 2.0).round().exp2();
        let scale = self.scales[axis] * factor;
        let helps = column * factor + row / factor < 0.95 * (column + row)
            && (1.0 / MOST_SCALE..MOST_SCALE).contains(&scale);
        if helps {
            self.scales[axis] = scale;
            for other in (0..a.nrows()).filter(|&other| other != axis) {
                a[(other, axis)] = a[(other, axis)].mul_real(factor);
                a[(axis, other)] = a[(axis, other)].mul_real(1.0 / factor);
            }
        }
        helps
    }
}
