//! Powers by a plain number, many of which have a cheaper form than `pow`.

use outsize_core::{DType, Kind, Op, Result, bail};

use super::elementwise::apply;
use crate::{Array, Scalar};

/// NumPy multiplies out complex powers below this, which keeps `(1 + 1j)**4` exact.
const MULTIPLIED_POWERS: f64 = 100.0;
/// The limit of [`Op::WholePower`].
const WHOLE_POWERS: f64 = 64.0;

/// The power, unless it takes `pow`.
pub(super) fn power_by_number(base: &Array, exponent: Scalar) -> Result<Option<Array>> {
    let Some(exponent) = exponent.to_f64() else { return Ok(None) };
    let is_small_whole =
        exponent.fract() == 0.0 && (1.0..MULTIPLIED_POWERS).contains(&exponent.abs());
    let is_real = matches!(base.dtype(), DType::Float32 | DType::Float64);
    Ok(Some(match exponent {
        _ if exponent < 0.0 && base.dtype().is_integer() => bail!(
            Value,
            "an array of {} cannot be raised to the negative power {exponent}; \
             convert it to a float first",
            base.dtype()
        ),
        2.0 => base.square()?,
        0.5 => base.sqrt()?,
        -1.0 => base.reciprocal()?,
        -0.5 if is_real => for_roots(base)?.sqrt()?.reciprocal()?,
        1.5 if is_real => times_its_root(&for_roots(base)?)?,
        -1.5 if is_real => times_its_root(&for_roots(base)?.reciprocal()?)?,
        _ if is_real && is_small_whole && exponent.abs() < WHOLE_POWERS => {
            apply(Op::WholePower, &[base.into(), exponent.into()])?
        }
        _ if is_small_whole && base.dtype().kind() == Kind::Complex => {
            let count = exponent.abs() as u32;
            let mut power = base.clone();
            for bit in (0..count.ilog2()).rev() {
                power = power.square()?;
                if count >> bit & 1 == 1 {
                    power = power.multiply(base)?;
                }
            }
            if exponent < 0.0 { power.reciprocal()? } else { power }
        }
        _ => return Ok(None),
    }))
}

/// `pow` ignores the sign of a zero or an infinity, where `sqrt` does not.
fn for_roots(base: &Array) -> Result<Array> {
    base.equal(f64::NEG_INFINITY)?.r#where(f64::INFINITY, base.add(0)?)
}

fn times_its_root(x: &Array) -> Result<Array> {
    x.multiply(x.sqrt()?)
}
