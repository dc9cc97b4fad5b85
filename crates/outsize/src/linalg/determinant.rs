//! Determinants, from the pivots of an LU factorisation.

use outsize_core::routine::Factor;
use outsize_core::{DType, Result};

use super::matrices::Matrices;
use crate::Array;

/// A determinant as `sign * exp(logabsdet)`, which cannot overflow.
#[derive(Clone, Debug)]
pub struct LogDeterminant {
    /// Of magnitude 1, or 0 for a singular matrix.
    pub sign: Array,
    /// The natural logarithm of the magnitude.
    pub logabsdet: Array,
}

/// The determinant of square matrices.
pub fn det(x: &Array) -> Result<Array> {
    let [pivots] = Matrices::square("det", x)?.factor(Factor::Pivots, None)?;
    let LogDeterminant { sign, logabsdet } = logarithm(&pivots)?;
    // The product is more accurate, but only while no part of it can leave the normal range.
    let is_single = pivots.dtype().real() == DType::Float32;
    let least = if is_single { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    let is_safe = pivots.abs()?.log()?.abs()?.sum(-1)?.less(-least.ln())?;
    is_safe.r#where(pivots.prod(-1)?, sign.multiply(logabsdet.exp()?)?)
}

/// The sign and the logarithm of the determinant of square matrices.
pub fn slogdet(x: &Array) -> Result<LogDeterminant> {
    let [pivots] = Matrices::square("slogdet", x)?.factor(Factor::Pivots, None)?;
    logarithm(&pivots)
}

fn logarithm(pivots: &Array) -> Result<LogDeterminant> {
    Ok(LogDeterminant {
        sign: pivots.all(-1)?.r#where(pivots.sign()?.prod(-1)?, 0)?,
        logabsdet: pivots.abs()?.log()?.sum(-1)?,
    })
}
