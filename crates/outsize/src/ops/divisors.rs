//! Common divisors and multiples of integers.

use outsize_core::{DType, Result, bail};

use crate::{Array, Operand, eval};

impl Array {
    /// The greatest common divisor. The values decide how many steps it takes, so it starts now.
    pub fn gcd(&self, other: impl Into<Operand>) -> Result<Self> {
        let [mut a, mut b] = self.integer_pair("gcd", other.into())?;
        loop {
            (a, b) = (b.r#where(&b, &a)?, a.fmod(&b)?);
            eval([&a, &b])?;
            if !b.any(..)?.item::<bool>()? {
                return a.abs();
            }
        }
    }

    /// The least common multiple, which wraps. It rests on [`gcd`](Self::gcd).
    pub fn lcm(&self, other: impl Into<Operand>) -> Result<Self> {
        let [a, b] = self.integer_pair("lcm", other.into())?;
        a.floor_divide(a.gcd(&b)?)?.abs()?.multiply(b.abs()?)
    }

    fn integer_pair(&self, function: &str, other: Operand) -> Result<[Self; 2]> {
        let other = other.to_array_beside(&self.into())?;
        let dtype = DType::common(&[self.dtype(), other.dtype()]);
        if !dtype.is_integer() {
            bail!(Type, "{function} does not take {} and {}", self.dtype(), other.dtype());
        }
        Ok([self.astype(dtype)?, other.astype(dtype)?])
    }
}
