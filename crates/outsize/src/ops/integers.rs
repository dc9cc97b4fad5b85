//! Random integers, scaled from random bits by multiplying. No value is likelier than another by
//! more than a part in 2^30, and nothing is rejected, so each still depends on its position alone.

use outsize_core::{DType, Kind, Result, bail};

use crate::{Array, Operand, Rng, Scalar};

const LOW_HALF: u64 = u32::MAX as u64;

impl Rng {
    /// Uniform over the integers from `low` up to `high`, which is among them only if `endpoint` is
    /// set. The bounds broadcast to `shape`. If they are arrays, they are checked now.
    pub fn integers(
        &mut self,
        low: impl Into<Operand>,
        high: impl Into<Operand>,
        endpoint: bool,
        shape: &[usize],
        dtype: DType,
    ) -> Result<Array> {
        if dtype.is_inexact() {
            bail!(Type, "random integers cannot be drawn as {dtype}");
        }
        if shape.contains(&0) {
            return Array::zeros(shape, dtype);
        }
        let first = Bound::new("low", &low.into(), false, dtype)?;
        let last = Bound::new("high", &high.into(), !endpoint, dtype)?;
        if first.greatest > last.least {
            let is_empty = first.bits.astype(dtype)?.greater(last.bits.astype(dtype)?)?;
            if is_empty.any(..)?.item()? {
                let relation = if endpoint { "at most" } else { "below" };
                bail!(
                    Value,
                    "low must be {relation} high, but low reaches {} and high {}",
                    first.greatest,
                    last.least + i128::from(!endpoint)
                );
            }
        }
        let count = last.bits.subtract(&first.bits)?.add(1)?.broadcast_to(shape)?;
        let offset = if last.greatest - first.least <= LOW_HALF.into() {
            self.below_small(&count)?
        } else {
            self.below_large(&count)?
        };
        offset.add(first.bits)?.astype(dtype)
    }

    /// Below a `count` of at most 2^32, from 64 bits.
    fn below_small(&mut self, count: &Array) -> Result<Array> {
        let [bits] = self.words(count.shape())?;
        let [high, low] = halves(&bits.reshaped(count.shape())?)?;
        upper(&high.multiply(count)?.add(upper(&low.multiply(count)?)?)?)
    }

    /// Below any `count`, where 0 stands for 2^64, from 96 bits.
    fn below_large(&mut self, count: &Array) -> Result<Array> {
        let [coarse, fine] = self.words(count.shape())?.map(|bits| bits.reshaped(count.shape()));
        let coarse = coarse?;
        // The fine bits can only tip the fraction that the coarse ones leave over.
        let fraction = coarse.multiply(count)?;
        let tips = fraction.add(upper(&fine?)?.multiply(upper(count)?)?)?.less(&fraction)?;
        count.r#where(multiply_high(&coarse, count)?.add(tips)?, coarse)
    }
}

/// The first or the last integer that may be drawn.
struct Bound {
    /// As uint64, modulo 2^64.
    bits: Array,
    least: i128,
    greatest: i128,
}

impl Bound {
    fn new(name: &str, given: &Operand, is_excluded: bool, dtype: DType) -> Result<Self> {
        let (bits, extremes) = match given {
            Operand::Array(array) => (array.astype(DType::UInt64)?, array.integer_extremes()?),
            Operand::Scalar(number) => {
                let number = number.to_integer()?;
                (Array::full(&[], number as u64, Some(DType::UInt64))?, [number; 2])
            }
        };
        let [least, greatest] = extremes.map(|end| end.saturating_sub(is_excluded.into()));
        let fits = |end: i128| match dtype.kind() {
            Kind::Bool => matches!(end, 0 | 1),
            _ => Scalar::Int(end).fits(dtype),
        };
        if let Some(side) = [least, greatest].into_iter().position(|end| !fits(end)) {
            bail!(Value, "a {name} of {} is out of bounds for {dtype}", extremes[side]);
        }
        Ok(Self { bits: bits.subtract(u64::from(is_excluded))?, least, greatest })
    }
}

fn upper(x: &Array) -> Result<Array> {
    x.bitwise_right_shift(32)
}

fn halves(x: &Array) -> Result<[Array; 2]> {
    Ok([upper(x)?, x.bitwise_and(LOW_HALF)?])
}

/// The upper 64 bits of a product of uint64.
fn multiply_high(a: &Array, b: &Array) -> Result<Array> {
    let ([a_high, a_low], [b_high, b_low]) = (halves(a)?, halves(b)?);
    let [carry, middle] = halves(&a_high.multiply(&b_low)?.add(upper(&a_low.multiply(b_low)?)?)?)?;
    let other_carry = upper(&a_low.multiply(&b_high)?.add(middle)?)?;
    a_high.multiply(b_high)?.add(carry)?.add(other_carry)
}
