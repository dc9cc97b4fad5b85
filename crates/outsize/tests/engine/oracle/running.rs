//! Sums and products, with bounds that hold for any order of combination.

use outsize::{DType, Kind};

use super::Value;
use super::dtypes::{Precision, precision, working};
use super::value::{Number, finite_size};

/// The error of a sum of any length, in epsilons of the sum of its terms' sizes.
pub const SUM_ERROR: f64 = 8.0;
/// Sums of multiples of this are exact for as long as they stay small.
const GRID: f64 = 1.0 / 16.0;

/// A running sum or product.
#[derive(Clone)]
pub struct Running {
    dtype: DType,
    is_product: bool,
    whole: i128,
    number: Number,
    /// What rounding has kept out of a sum.
    lost: Number,
    /// From the terms: absolute for a sum, relative for a product.
    error: f64,
    /// The largest that any partial result can be, and the least that a nonzero product can.
    ceiling: f64,
    floor: f64,
    /// How many terms can cause rounding.
    roundings: f64,
    /// A sum's own error, as in [`SUM_ERROR`].
    epsilons: f64,
}

impl Running {
    pub fn new(dtype: DType, is_product: bool) -> Self {
        let start = f64::from(is_product);
        Self {
            dtype,
            is_product,
            whole: is_product.into(),
            number: start.into(),
            lost: Number::ZERO,
            error: 0.0,
            ceiling: start,
            floor: 1.0,
            roundings: 0.0,
            epsilons: SUM_ERROR,
        }
    }

    /// A sum whose error may grow with its `len` terms.
    pub fn plain_sum(dtype: DType, len: usize) -> Self {
        Self { epsilons: SUM_ERROR + len as f64, ..Self::new(dtype, false) }
    }

    pub fn push(&mut self, term: Value) {
        match term {
            Value::Unknown => self.error = f64::INFINITY,
            Value::Int(n) if self.is_product => self.whole = self.whole.wrapping_mul(n),
            Value::Int(n) => self.whole = self.whole.wrapping_add(n),
            Value::Float(z, error) if self.is_product => {
                let size = z.norm();
                self.number = match self.dtype.kind() {
                    Kind::Complex => self.number * z,
                    _ => (self.number.re * z.re).into(),
                };
                self.error += if error > 0.0 { 2.0 * error / size } else { 0.0 };
                if size.is_finite() && size > 0.0 {
                    self.ceiling *= size.max(1.0);
                    self.floor *= size.min(1.0);
                }
                self.roundings += f64::from(z.im != 0.0 || (size != 1.0 && size != 0.0));
            }
            Value::Float(z, error) => {
                let sum = self.number + z;
                let taken = sum - self.number;
                self.lost += (self.number - (sum - taken)) + (z - taken);
                self.number = sum;
                self.error += error;
                self.ceiling += finite_size(z);
                self.roundings +=
                    f64::from((z.re / GRID).fract() != 0.0 || (z.im / GRID).fract() != 0.0);
            }
        }
    }

    /// The best guess at a sum of finite terms.
    pub fn estimate(&self) -> Number {
        self.number + self.lost
    }

    pub fn value(&self) -> Value {
        let Precision { epsilon, tiny, max } = precision(working(self.dtype));
        let is_complex = self.dtype.kind() == Kind::Complex;
        let is_exact = self.roundings == 0.0 && self.error == 0.0;
        if !self.error.is_finite() {
            Value::Unknown
        } else if !self.dtype.is_inexact() {
            Value::wrapped(self.whole, self.dtype)
        } else if self.ceiling > max / 4.0 {
            Value::Unknown
        } else if self.is_product {
            let relative = self.error + 3.0 * epsilon * self.roundings;
            let is_sound = relative < 0.01 && self.floor > 4.0 * tiny / epsilon;
            match is_sound && (self.number.is_finite() || !is_complex) {
                false => Value::Unknown,
                true if is_exact && !is_complex => Value::rounded(self.number, self.dtype),
                true => {
                    Value::near(self.number, 1.5 * relative * finite_size(self.number), self.dtype)
                }
            }
        } else {
            let mend = |sum: f64, lost: f64| if sum.is_finite() { sum + lost } else { sum };
            let sum =
                Number::new(mend(self.number.re, self.lost.re), mend(self.number.im, self.lost.im));
            // The sign of a zero sum depends on the order.
            let has_zero = sum.re == 0.0 || (is_complex && sum.im == 0.0);
            match is_exact && self.ceiling * epsilon < GRID {
                true if has_zero => Value::near(sum, 0.0, self.dtype),
                true => Value::rounded(sum, self.dtype),
                false => Value::near(
                    sum,
                    self.error + self.epsilons * (epsilon * self.ceiling + tiny),
                    self.dtype,
                ),
            }
        }
    }

    pub fn of(mut self, terms: impl IntoIterator<Item = Value>) -> Value {
        terms.into_iter().for_each(|term| self.push(term));
        self.value()
    }
}
