//! Roots of unity.

use std::f64::consts::TAU;

use outsize_core::{Complex, Complex64};
use rustfft::FftDirection;

use super::plan::Real;

/// The `n` roots of order `n`, as products from two tables of about `√n`.
pub struct Roots {
    coarse: Vec<Complex64>,
    /// There are a power of two.
    fine: Vec<Complex64>,
}

impl Roots {
    pub fn new(order: usize, direction: FftDirection) -> Self {
        let turn = if direction == FftDirection::Forward { -TAU } else { TAU };
        let root = |power: usize| {
            // Small angles are the more exact.
            let part = power as f64 - if 2 * power > order { order as f64 } else { 0.0 };
            let (sin, cos) = (part / order as f64 * turn).sin_cos();
            Complex::new(cos, sin)
        };
        let step = Self::step(order);
        Self {
            coarse: (0..order).step_by(step).map(root).collect(),
            fine: (0..step).map(root).collect(),
        }
    }

    pub fn bytes(order: usize) -> usize {
        (Self::step(order) + order.div_ceil(Self::step(order))) * size_of::<Complex64>()
    }

    fn step(order: usize) -> usize {
        order.isqrt().next_power_of_two()
    }

    /// The first root to a power that is less than the order.
    #[inline(always)]
    pub fn get<T: Real>(&self, power: usize) -> Complex<T> {
        let step = self.fine.len();
        let root = self.coarse[power >> step.trailing_zeros()] * self.fine[power & (step - 1)];
        Complex::new(T::round(root.re), T::round(root.im))
    }
}
