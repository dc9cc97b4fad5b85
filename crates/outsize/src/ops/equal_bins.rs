//! Equal bins whose edges, and whose verdict on every value, are NumPy's.

use outsize_core::{DType, Literal, Result, bail};

use super::dtypes::accumulator;
use crate::{Array, place};

/// Bytes of thresholds past which looking one up would miss the cache.
const LARGEST_TABLE: usize = 128 << 10;

pub(super) struct EqualBins {
    low: f64,
    high: f64,
    len: usize,
    spacing: DType,
    step: f64,
    pub edges: Array,
    /// The last edge nudged up, so that every bin leaves out its upper threshold.
    beyond: f64,
    /// All the thresholds, unless they are too many to stay beside every tile.
    table: Option<Array>,
}

impl EqualBins {
    /// The edges are spaced in the arithmetic of `spacing`, and then rounded to `dtype`. They are
    /// few, so a plain loop is quicker than any stage.
    pub fn new(low: f64, high: f64, len: usize, spacing: DType, dtype: DType) -> Result<Self> {
        let spaced = |value| rounded(value, spacing);
        if spaced(high - low).is_infinite() {
            bail!(Overflow, "the range [{low:?}, {high:?}] is too wide for {spacing}");
        }
        let step = spaced(spaced(high - low) / spaced(len as f64));
        let edge = |bin: usize| {
            let exact = if bin == len { high } else { spaced(spaced(bin as f64) * step) + low };
            rounded(spaced(exact), dtype)
        };
        let (mut last, mut rises) = (f64::NEG_INFINITY, true);
        let edges = tabulate(len.saturating_add(1), dtype, |bin| {
            rises &= std::mem::replace(&mut last, edge(bin)) < last || bin == 0;
            last
        })?;
        if !rises {
            bail!(
                Value,
                "{dtype} cannot tell apart the edges of {len} bins over [{low:?}, {high:?}]"
            );
        }
        let beyond = match dtype {
            DType::Float64 => edge(len).next_up(),
            _ => (edge(len) as f32).next_up().into(),
        };
        let threshold = |bin| if bin == len { beyond } else { edge(bin) };
        let fits = len * size_of::<f64>() <= LARGEST_TABLE.min(place::budget().working() / 8);
        let table = fits.then(|| tabulate(len + 1, accumulator(dtype), threshold)).transpose()?;
        Ok(Self { low, high, len, spacing, step, edges, beyond, table })
    }

    /// The threshold at each `edge`, looked up or else computed by the same steps as in the table.
    fn threshold(&self, edge: &Array) -> Result<Array> {
        let dtype = accumulator(self.edges.dtype());
        if let Some(table) = &self.table {
            return table.gather(edge, 0);
        }
        let spaced = |x: Array| x.astype(self.spacing)?.astype(DType::Float64);
        let exact =
            spaced(spaced(edge.astype(DType::Float64)?)?.multiply(self.step)?)?.add(self.low)?;
        let inner = spaced(exact)?.astype(self.edges.dtype())?.astype(dtype)?;
        edge.equal(self.len)?.r#where(self.beyond, inner)
    }

    /// The bin of each value, or a number outside `0..len`.
    ///
    /// Arithmetic finds the nearest edge, and a comparison with that very edge finds the side, so
    /// the counts agree with the edges to the last bit.
    pub fn find(&self, values: &Array) -> Result<Array> {
        let values = values.astype(accumulator(self.edges.dtype()))?;
        let width = (self.high - self.low) / self.len as f64;
        let epsilon = match self.edges.dtype() {
            DType::Float16 => 1.0,
            DType::Float32 => f32::EPSILON.into(),
            _ => f64::EPSILON,
        };
        let is_roomy = width > 32.0 * epsilon * self.low.abs().max(self.high.abs())
            && (1e-25..1e25).contains(&width);
        let estimate = if is_roomy {
            values.subtract(self.low)?.multiply(1.0 / width)?
        } else {
            values.astype(DType::Float64)?.subtract(self.low)?.divide(width)?
        };
        let beside = |edge: Array| {
            edge.subtract(values.greater_equal(self.threshold(&edge)?)?.logical_not()?)
        };
        let index = if self.len < 1 << 30 { DType::Int32 } else { DType::Int64 };
        let bin = beside(estimate.add(0.5)?.astype(index)?)?;
        // Where bins are only a few floats wide, rounding can put the nearest edge a bin away.
        if is_roomy { Ok(bin) } else { beside(beside(bin)?.add(1)?) }
    }
}

fn rounded(value: f64, dtype: DType) -> f64 {
    if dtype == DType::Float64 { value } else { Literal::new(value).astype(dtype).get() }
}

fn tabulate(len: usize, dtype: DType, mut value: impl FnMut(usize) -> f64) -> Result<Array> {
    Array::from_bytes(&[len], dtype, |at, bytes| {
        for (position, slot) in
            (at / dtype.itemsize()..).zip(bytes.chunks_exact_mut(dtype.itemsize()))
        {
            slot.copy_from_slice(Literal::new(value(position)).astype(dtype).bytes());
        }
        Ok(())
    })
}
