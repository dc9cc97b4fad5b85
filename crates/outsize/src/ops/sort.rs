//! Sorting, and searching what is sorted.

use outsize_core::routine::Routine;
use outsize_core::shape::{self, Tuple};
use outsize_core::{DType, Kind, Result, bail};

use crate::graph::Operation;
use crate::{Array, Operand};

/// How lines are sorted. An axis alone converts to one, rising.
///
/// Every sort is stable. The two zeros tie, NaN comes last in either direction, and complex numbers
/// go by their real parts and then by their imaginary ones.
///
/// ```
/// use outsize::{Array, Order};
///
/// let x = Array::from_slice(&[2.0, f64::NAN, 5.0, 2.0], &[4])?;
/// assert_eq!(x.argsort(0)?.to_vec::<i64>()?, [0, 3, 2, 1]);
/// assert_eq!(x.argsort(Order::from(0).descending(true))?.to_vec::<i64>()?, [2, 0, 3, 1]);
/// # Ok::<(), outsize::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Order {
    pub(super) axis: isize,
    pub(super) descending: bool,
}

impl Order {
    /// Whether the greatest comes first.
    #[must_use]
    pub fn descending(self, descending: bool) -> Self {
        Self { descending, ..self }
    }
}

impl From<isize> for Order {
    fn from(axis: isize) -> Self {
        Self { axis, descending: false }
    }
}

/// Where a value goes among those that it ties with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Before them.
    Left,
    /// After them.
    Right,
}

impl Array {
    /// Each line along an axis, in order.
    pub fn sort(&self, order: impl Into<Order>) -> Result<Self> {
        let order = order.into();
        if self.dtype().kind() == Kind::Complex {
            return self.gather_along(&self.argsort(order)?, shape::axis(order.axis, self.ndim())?);
        }
        self.sort_lines(order, false)
    }

    /// The int64 indices that [`take_along_axis`](Self::take_along_axis) would sort by.
    pub fn argsort(&self, order: impl Into<Order>) -> Result<Self> {
        let order = order.into();
        let axis = shape::axis(order.axis, self.ndim())?;
        if self.dtype().kind() != Kind::Complex {
            return Ok(self.sort_lines(order, true)?.known_below(self.shape()[axis]));
        }
        let (real, imag) = (self.real()?, self.imag()?);
        let nans = real.isnan()?.astype(DType::UInt8)?.multiply(2)?.add(imag.isnan()?)?;
        // The key that matters most goes last.
        imag.argsort(order)?.sorted_by(&real, order)?.sorted_by(&nans, order.descending(false))
    }

    /// The int64 indices that sort by the last of `keys`, its ties by the one before, and so on.
    pub fn lexsort(keys: &[Self], order: impl Into<Order>) -> Result<Self> {
        let (order, [first, others @ ..]) = (order.into(), keys) else {
            bail!(Type, "lexsort needs at least one key");
        };
        if let Some(odd) = others.iter().find(|key| key.shape() != first.shape()) {
            let (first, odd) = (Tuple(first.shape()), Tuple(odd.shape()));
            bail!(Shape, "lexsort takes keys of one shape, not {first} and {odd}");
        }
        others.iter().try_fold(first.argsort(order)?, |so_far, key| so_far.sorted_by(key, order))
    }

    /// These indices in the order of `key` at each. Stability keeps what earlier keys decided.
    fn sorted_by(&self, key: &Self, order: Order) -> Result<Self> {
        let axis = shape::axis(order.axis, self.ndim())?;
        self.gather_along(&key.gather_along(self, axis)?.argsort(order)?, axis)
    }

    /// Lines along `axis` with the values that sorting gives at these `places`, none greater before
    /// those and none less after. They are sorted in full.
    pub fn partition(&self, places: &[isize], axis: isize) -> Result<Self> {
        self.check_places(places, axis)?;
        self.sort(axis)
    }

    /// The int64 indices that [`take_along_axis`](Self::take_along_axis) would partition by.
    pub fn argpartition(&self, places: &[isize], axis: isize) -> Result<Self> {
        self.check_places(places, axis)?;
        self.argsort(axis)
    }

    fn check_places(&self, places: &[isize], axis: isize) -> Result<()> {
        let len = self.shape()[shape::axis(axis, self.ndim())?];
        match places.iter().find(|&&place| self.size() > 0 && shape::position(place, len).is_none())
        {
            Some(place) => bail!(Value, "kth {place} is out of bounds for lines of {len}"),
            None => Ok(()),
        }
    }

    fn sort_lines(&self, Order { axis, descending }: Order, positions: bool) -> Result<Self> {
        let len = self.shape()[shape::axis(axis, self.ndim())?];
        if len == 1 || self.size() == 0 {
            return if positions {
                Self::zeros(self.shape(), DType::Int64)
            } else {
                Ok(self.clone())
            };
        }
        let lines = self.moveaxis(&[axis], &[-1])?;
        let sorted =
            lines.apply_routine(Routine::Sort { len, descending, positions }, lines.shape())?;
        sorted.moveaxis(&[-1], &[axis])
    }

    /// The int64 index at which each of `values` would go in this rising vector, to keep it so.
    pub fn searchsorted(&self, values: impl Into<Operand>, side: Side) -> Result<Self> {
        if self.ndim() != 1 {
            bail!(Shape, "searchsorted looks in a vector, not in shape {}", Tuple(self.shape()));
        }
        let (table, values) = self.beside(values.into())?;
        if table.dtype().kind() == Kind::Complex {
            bail!(Type, "searchsorted takes real numbers, not {}", table.dtype());
        }
        Ok(table.bisect(&values, side == Side::Right)?.known_below(self.size() + 1))
    }

    /// The same for values of this vector's dtype.
    pub(crate) fn bisect(&self, values: &Self, right: bool) -> Result<Self> {
        if self.size() == 0 || values.size() == 0 {
            return Self::zeros(values.shape(), DType::Int64);
        }
        Self::pending(Operation::Search { right }, [self, values], values.shape(), DType::Int64)
    }

    /// Whether each element equals any of `test`. NaN equals nothing.
    pub fn isin(&self, test: impl Into<Operand>) -> Result<Self> {
        let mut test = match test.into() {
            Operand::Scalar(number) => return self.equal(number),
            Operand::Array(array) => array.ravel()?,
        };
        let common = self.dtype().promote(test.dtype());
        if common.is_inexact() && !self.dtype().is_inexact() && !test.dtype().is_inexact() {
            // float64 would confuse neighbours, and what this dtype cannot hold is no match anyway.
            let own = test.astype(self.dtype())?;
            test = own.compress(&own.equal(&test)?, None)?;
        }
        let (x, test) = self.beside(test.into())?;
        if test.size() == 0 {
            return Self::zeros(self.shape(), DType::Bool);
        }
        if common.kind() == Kind::Complex {
            let kinds = Self::concat([&x.ravel()?, &test], 0)?.unique(false)?.inverse_indices()?;
            let own = kinds.stretch(0, 0..x.size())?.reshaped(x.shape())?;
            return own.isin(kinds.stretch(0, x.size()..kinds.size())?);
        }
        let sorted = test.sort(0)?;
        sorted.gather(&sorted.bisect(&x, false)?.minimum(test.size() - 1)?, 0)?.equal(x)
    }

    /// This array and `other`, in one dtype that holds both.
    fn beside(&self, other: Operand) -> Result<(Self, Self)> {
        let other = match other {
            Operand::Array(array) => array,
            Operand::Scalar(number) => {
                let weak = number.dtype_beside(self.dtype());
                // Converting a large table for one number is worth avoiding, but not by rounding.
                let is_exact = number.fits(weak)
                    && number.to_literal(weak)?.get::<f64>() == number.to_f64().unwrap_or(f64::NAN);
                Self::full(&[], number, is_exact.then_some(weak))?
            }
        };
        let dtype = self.dtype().promote(other.dtype());
        Ok((self.astype(dtype)?, other.astype(dtype)?))
    }
}
