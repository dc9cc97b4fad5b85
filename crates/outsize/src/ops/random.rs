//! Seeded random numbers. Each is a function of the seed and its position, so they fuse like any
//! other map and do not depend on the device.

use std::f64::consts::TAU;

use outsize_core::{DType, Kind, Op, Result, bail, shape};

use super::dtypes::accumulator;
use super::elementwise::apply;
use crate::{Array, Operand};

/// A Philox4x32-10 generator. Each draw continues the stream where the last one ended. The stream
/// is not NumPy's.
///
/// ```
/// use outsize::{DType, Rng};
///
/// let draw = || Rng::new(42).random(&[1000], DType::Float32)?.to_vec::<f32>();
/// assert_eq!(draw()?, draw()?);
/// # Ok::<(), outsize::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rng {
    pub(crate) seed: u64,
    pub(crate) drawn: u64,
}

impl Rng {
    /// The start of the stream for `seed`.
    pub fn new(seed: u64) -> Self {
        Self { seed, drawn: 0 }
    }

    /// Uniform in [0, 1).
    pub fn random(&mut self, shape: &[usize], dtype: DType) -> Result<Array> {
        let [bits] = self.bits(shape, dtype)?;
        fraction(&bits, dtype)?.reshaped(shape)
    }

    /// Uniform between `low` and `high`, which broadcast to `shape`.
    pub fn uniform(
        &mut self,
        low: impl Into<Operand>,
        high: impl Into<Operand>,
        shape: &[usize],
        dtype: DType,
    ) -> Result<Array> {
        let (low, high) = (low.into(), high.into());
        if let (Operand::Scalar(low), Operand::Scalar(high)) = (&low, &high)
            && low.to_f64().zip(high.to_f64()).is_some_and(|(low, high)| !(high - low).is_finite())
        {
            bail!(Overflow, "the range from {low} to {high} has no finite width");
        }
        let (low, high) = (low.conform(shape, dtype)?, high.conform(shape, dtype)?);
        self.random(shape, dtype)?.multiply(high.subtract(&low)?)?.add(low)
    }

    /// Normal with mean 0 and standard deviation 1, by the Box-Muller transform.
    pub fn standard_normal(&mut self, shape: &[usize], dtype: DType) -> Result<Array> {
        let [radial, angular] = self.bits(shape, dtype)?;
        let wide = accumulator(dtype);
        let radius = log_of_fraction(&radial, wide)?.multiply(-2)?.sqrt()?;
        let angle = fraction(&angular, wide)?.multiply(TAU)?;
        radius.multiply(angle.cos()?)?.astype(dtype)?.reshaped(shape)
    }

    /// Normal with mean `loc` and standard deviation `scale`, which broadcast to `shape`.
    pub fn normal(
        &mut self,
        loc: impl Into<Operand>,
        scale: impl Into<Operand>,
        shape: &[usize],
        dtype: DType,
    ) -> Result<Array> {
        let scale = not_negative("a standard deviation", scale.into())?;
        let (loc, scale) = (loc.into().conform(shape, dtype)?, scale.conform(shape, dtype)?);
        self.standard_normal(shape, dtype)?.multiply(scale)?.add(loc)
    }

    /// Exponential with mean `scale`, which broadcasts to `shape`.
    pub fn exponential(
        &mut self,
        scale: impl Into<Operand>,
        shape: &[usize],
        dtype: DType,
    ) -> Result<Array> {
        let scale = not_negative("an exponential's mean", scale.into())?.conform(shape, dtype)?;
        let [bits] = self.bits(shape, dtype)?;
        let standard = log_of_fraction(&bits, accumulator(dtype))?.abs()?;
        standard.astype(dtype)?.reshaped(shape)?.multiply(scale)
    }

    /// The [`words`](Self::words) for floats of `dtype`.
    fn bits<const N: usize>(&mut self, shape: &[usize], dtype: DType) -> Result<[Array; N]> {
        if dtype.kind() != Kind::Float {
            bail!(Type, "random numbers are drawn as real floats, not as {dtype}");
        }
        self.words(shape)
    }

    /// `N` vectors of 64 random bits for each element of `shape`.
    pub(super) fn words<const N: usize>(&mut self, shape: &[usize]) -> Result<[Array; N]> {
        let size = shape::byte_size(shape, DType::UInt64)? / size_of::<u64>();
        let first = Array::iota(size)?.astype(DType::UInt64)?.multiply(N)?;
        let word = |word: usize| {
            let counter = first.add(self.drawn.wrapping_add(word as u64))?;
            apply(Op::Philox, &[counter.into(), self.seed.into()])
        };
        let words = (0..N).map(word).collect::<Result<Vec<_>>>()?;
        self.drawn = self.drawn.wrapping_add((size * N) as u64);
        Ok(words.try_into().expect("there are N words"))
    }
}

fn not_negative(what: &str, scale: Operand) -> Result<Operand> {
    if let Operand::Scalar(scale) = scale
        && scale.to_f64().is_some_and(|scale| scale < 0.0)
    {
        bail!(Value, "{what} cannot be negative, but scale is {scale}");
    }
    Ok(scale)
}

/// The fraction has all 64 bits, and is never 0, so that float32 has the far tail too.
fn log_of_fraction(bits: &Array, dtype: DType) -> Result<Array> {
    bits.bitwise_or(1)?.astype(dtype)?.multiply(0.5_f64.powi(64))?.log()
}

/// The top bits as a fraction, as many as `dtype` holds exactly.
pub(super) fn fraction(bits: &Array, dtype: DType) -> Result<Array> {
    let (digits, whole) = match dtype {
        DType::Float16 => (11, DType::Int32),
        DType::Float32 => (24, DType::Int32),
        _ => (53, DType::Int64),
    };
    let top = bits.bitwise_right_shift(64 - digits)?.astype(whole)?;
    top.astype(dtype)?.multiply(0.5_f64.powi(digits))
}
