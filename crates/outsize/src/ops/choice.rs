//! Random picks from a population. All rest on integers or on correctly rounded arithmetic, so that
//! no device or budget changes them.

use outsize_core::shape::{self, Tuple};
use outsize_core::{DType, Kind, Result, bail, f16};

use super::random::fraction;
use crate::{Array, Differences, Operand, Rng, Side, eval};

/// A probability of 1 as an integer weight. Sums a little over it still fit an int64.
const CERTAIN: f64 = (1_u64 << 62) as f64;
/// Distinct picks come from a shuffle of all, unless there are over this many for each.
const SPARSE: usize = 4;

/// How picks are made. By default they are along the first axis, equally likely, and may repeat.
#[derive(Clone, Debug)]
pub struct Choosing {
    axis: isize,
    replace: bool,
    probabilities: Option<Array>,
}

impl Choosing {
    /// The axis of an array along which its members lie.
    #[must_use]
    pub fn axis(self, axis: isize) -> Self {
        Self { axis, ..self }
    }

    /// Whether a member can be picked again.
    #[must_use]
    pub fn replace(self, replace: bool) -> Self {
        Self { replace, ..self }
    }

    /// The probability of each member. They must add up to 1, which is checked at once.
    #[must_use]
    pub fn probabilities(self, probabilities: Array) -> Self {
        Self { probabilities: Some(probabilities), ..self }
    }
}

impl Default for Choosing {
    fn default() -> Self {
        Self { axis: 0, replace: true, probabilities: None }
    }
}

impl Rng {
    /// All of `population` in a random order along `axis`. An integer `n` stands for `0..n`.
    pub fn permutation(&mut self, population: impl Into<Operand>, axis: isize) -> Result<Array> {
        let population = Population::new(population.into(), axis)?;
        population.at(self.shuffled(population.len)?)
    }

    /// Members of `population`, with `shape` in place of their axis. An integer `n` stands for
    /// `0..n`. Without replacement or probabilities, the memory needed follows from `shape` alone.
    pub fn choice(
        &mut self,
        population: impl Into<Operand>,
        shape: &[usize],
        choosing: Choosing,
    ) -> Result<Array> {
        let population = Population::new(population.into(), choosing.axis)?;
        let (len, picks) =
            (population.len, shape::byte_size(shape, DType::Int64)? / size_of::<i64>());
        let chances = choosing.probabilities.map(|p| checked(&p, len)).transpose()?;
        if picks > 0 && len == 0 {
            bail!(Value, "choice cannot pick {picks} from an empty population");
        }
        if picks > len && !choosing.replace {
            bail!(Value, "choice cannot pick {picks} from {len} without running out");
        }
        population.at(match (choosing.replace, chances) {
            _ if picks == 0 => Array::zeros(shape, DType::Int64)?,
            (true, None) => self.integers(0, len, false, shape, DType::Int64)?,
            (true, Some(chances)) => self.weighted(&chances, shape)?,
            (false, None) => self.distinct(len, picks)?.reshaped(shape)?,
            (false, Some(chances)) => self.weighted_distinct(&chances, picks)?.reshaped(shape)?,
        })
    }

    fn shuffled(&mut self, len: usize) -> Result<Array> {
        let [keys] = self.words(&[len])?;
        keys.argsort(0)
    }

    /// The first `picks` different numbers in a run of draws from `0..len`.
    fn distinct(&mut self, len: usize, picks: usize) -> Result<Array> {
        if len / SPARSE <= picks {
            return self.shuffled(len)?.slice_along(0, ..picks as isize);
        }
        // Enough to hold that many nearly always.
        let run = picks + picks / SPARSE + 32;
        loop {
            let draws = self.integers(0, len, false, &[run], DType::Int64)?;
            let order = draws.argsort(0)?;
            let sorted = draws.gather(&order, 0)?;
            let steps = Differences::from(0).prepend(Array::full(&[], -1, None)?);
            let firsts = order.compress(&sorted.diff(steps)?.not_equal(0)?, Some(0))?;
            if firsts.size() >= picks {
                return draws.gather(&firsts.sort(0)?.slice_along(0, ..picks as isize)?, 0);
            }
        }
    }

    fn weighted(&mut self, chances: &Array, shape: &[usize]) -> Result<Array> {
        let ends = chances.multiply(CERTAIN)?.astype(DType::Int64)?.cumulative_sum(0)?.eval()?;
        let total: i64 = ends.slice_along(0, -1)?.item()?;
        ends.searchsorted(self.integers(0, total, false, shape, DType::Int64)?, Side::Right)
    }

    /// Each member waits an exponential time at its own rate, and the earliest are picked.
    fn weighted_distinct(&mut self, chances: &Array, picks: usize) -> Result<Array> {
        let is_possible = chances.greater(0)?;
        let possible = is_possible.count_nonzero(..)?.item::<i64>()? as usize;
        if picks > possible {
            bail!(Value, "choice cannot pick {picks} when {possible} have a probability over 0");
        }
        let [bits] = self.words(chances.shape())?;
        let waits = portable_minus_log(&fraction(&bits, DType::Float64)?)?.divide(chances)?;
        is_possible.r#where(waits, f64::NAN)?.argsort(0)?.slice_along(0, ..picks as isize)
    }
}

/// `-log(x)` to about nine digits, with the same bits on every device, which `log` has not.
///
/// It is `(1 - x) * g(x)`, where `g(x) = g(r) * 2 / (1 + r)` for `r = sqrt(x)`. Repeated roots bring
/// `x` near 1, where Simpson's rule gives `g(x) = 6 / (1 + 4 * sqrt(x) + x)`.
fn portable_minus_log(x: &Array) -> Result<Array> {
    const HALVINGS: i32 = 8;
    let (mut root, mut divisor) = (x.clone(), Array::ones(&[], x.dtype())?);
    for _ in 0..HALVINGS {
        root = root.sqrt()?;
        divisor = divisor.multiply(root.add(1)?)?;
    }
    let divisor = divisor.multiply(root.sqrt()?.multiply(4)?.add(&root)?.add(1)?)?;
    (1.0 - x)?.multiply(6 << HALVINGS)?.divide(divisor)
}

/// The probabilities of `len` members, as float64.
fn checked(probabilities: &Array, len: usize) -> Result<Array> {
    if probabilities.shape() != [len] {
        let shape = Tuple(probabilities.shape());
        bail!(Shape, "choice needs {len} probabilities, not an array of shape {shape}");
    }
    let epsilon = match probabilities.dtype() {
        dtype if dtype.kind() == Kind::Complex => bail!(Type, "probabilities cannot be {dtype}"),
        DType::Float16 => f16::EPSILON.into(),
        DType::Float32 => f32::EPSILON.into(),
        _ => f64::EPSILON,
    };
    let chances = probabilities.astype(DType::Float64)?;
    let (sum, negatives) = (chances.sum(..)?, chances.less(0)?.count_nonzero(..)?);
    eval([&sum, &negatives])?;
    match (negatives.item::<i64>()?, sum.item::<f64>()?) {
        (0, sum) if (sum - 1.0).abs() <= epsilon.sqrt() => Ok(chances),
        (0, sum) => bail!(Value, "probabilities must add up to 1, not {sum:?}"),
        (negatives, _) => bail!(Value, "probabilities cannot be negative, but {negatives} are"),
    }
}

/// The layers of an array along an axis, or else the integers below `len`.
struct Population {
    layers: Option<(Array, usize)>,
    len: usize,
}

impl Population {
    fn new(given: Operand, axis: isize) -> Result<Self> {
        let count = match given {
            Operand::Scalar(count) => count,
            Operand::Array(count) if count.ndim() == 0 => count.to_scalar()?,
            Operand::Array(array) => {
                let axis = shape::axis(axis, array.ndim())?;
                return Ok(Self { len: array.shape()[axis], layers: Some((array, axis)) });
            }
        };
        match i64::try_from(count.to_integer()?) {
            Ok(len @ 0..) => Ok(Self { layers: None, len: len as usize }),
            _ => bail!(Value, "a population has from 0 to 2^63 - 1 members, not {count}"),
        }
    }

    fn at(&self, positions: Array) -> Result<Array> {
        match &self.layers {
            Some((array, axis)) => array.gather(&positions, *axis),
            None => Ok(positions),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_portable_logarithm_has_nine_digits() -> Result<()> {
        let samples = [1e-4, 0.01, 0.5, 0.999, 1.0 - f64::EPSILON];
        let found = portable_minus_log(&Array::from_slice(&samples, &[5])?)?.to_vec::<f64>()?;
        for (x, found) in samples.into_iter().zip(found) {
            assert!((found / -x.ln() - 1.0).abs() < 1e-9, "{found} for {x}");
        }
        Ok(())
    }
}
