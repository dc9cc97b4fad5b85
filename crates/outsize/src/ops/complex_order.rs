//! NumPy's order of complex numbers: by the real parts, and then by the imaginary ones.

use outsize_core::stage::Fold;
use outsize_core::{Op, Result};

use crate::{Array, Axes};

/// Whether `op` needs an order, and so is one for [`Array::in_complex_order`].
pub(super) fn needs_order(op: Op) -> bool {
    use Op::*;
    matches!(op, Less | LessEqual | Greater | GreaterEqual | Maximum | Minimum)
}

impl Array {
    /// A comparison, which NaN in any part makes false, or the extreme, which is the first NaN.
    pub(super) fn in_complex_order(&self, op: Op, other: &Self) -> Result<Self> {
        let kept_if = |wins: Self| wins.logical_or(self.isnan()?)?.r#where(self, other);
        match op {
            Op::Less | Op::LessEqual => self.precedes(other, op == Op::LessEqual),
            Op::Greater | Op::GreaterEqual => other.precedes(self, op == Op::GreaterEqual),
            Op::Minimum => kept_if(self.precedes(other, true)?),
            _ => kept_if(other.precedes(self, true)?),
        }
    }

    fn precedes(&self, other: &Self, or_equals: bool) -> Result<Self> {
        let (own, others) = (self.imag()?, other.imag()?);
        let on_a_tie = if or_equals { own.less_equal(others)? } else { own.less(others)? };
        let has_nan = self.isnan()?.logical_or(other.isnan()?)?;
        let (own, others) = (self.real()?, other.real()?);
        own.equal(&others)?.r#where(on_a_tie, has_nan.r#where(false, own.less(others)?)?)
    }

    /// The first NaN along `axes` or else the first extreme, or its position, as `fold` asks.
    pub(super) fn complex_extreme(&self, fold: Fold, axes: &Axes) -> Result<Self> {
        let (kept, is_least) =
            (axes.clone().keepdims(true), matches!(fold, Fold::Min | Fold::ArgMin));
        let is_best = |key: Self| {
            key.equal(if is_least { key.min(kept.clone())? } else { key.max(kept.clone())? })
        };
        let (is_nan, loser) =
            (self.isnan()?, if is_least { f64::INFINITY } else { -f64::INFINITY });
        let leads = is_best(is_nan.r#where(f64::NAN, self.real()?)?)?;
        let wins = is_best(leads.r#where(self.imag()?, loser)?)?.logical_and(leads)?;
        let wins = wins.logical_or(is_nan)?;
        if matches!(fold, Fold::ArgMin | Fold::ArgMax) {
            return wins.argmax(axes.clone());
        }
        let extents = self.shape().iter().zip(axes.mask(self.ndim())?);
        let lane: Vec<_> = extents.map(|(&n, reduced)| if reduced { n } else { 1 }).collect();
        let is_first = Self::iota(axes.count(self)?)?.reshaped(&lane)?.equal(wins.argmax(kept)?)?;
        self.by_parts(|part| is_first.r#where(part, -f64::INFINITY)?.max(axes.clone()))
    }
}
