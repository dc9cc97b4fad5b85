//! Histograms, by searching the edges that NumPy would choose.

use outsize::{DType, Kind};

use super::dtypes::round;
use super::{Tensor, Value};

/// The counts in equal bins, if every value is certain and the edges are distinct.
pub fn histogram(x: &Tensor, bins: usize, range: Option<(f64, f64)>) -> Option<Tensor> {
    let dtype = if x.dtype.is_inexact() { x.dtype } else { DType::Float64 };
    if dtype.kind() == Kind::Complex || x.share(|value| value.error() == 0.0) < 1.0 {
        return None;
    }
    let values = || x.values.iter().map(|value| value.number().re);
    let (spacing, (low, high)) = match range {
        Some(range) => (DType::Float64, range),
        None if !values().all(|x| x.abs() < 1e4) => return None,
        None => (dtype, (values().reduce(f64::min)?, values().reduce(f64::max)?)),
    };
    let step = round(round(high - low, spacing) / round(bins as f64, spacing), spacing);
    let edge = |at: usize| round(round(round(at as f64, spacing) * step, spacing) + low, spacing);
    let edges: Vec<_> = (0..bins).map(edge).chain([high]).map(|edge| round(edge, dtype)).collect();
    if !edges.is_sorted_by(|a, b| a < b) {
        return None;
    }
    let inside = values().filter(|x| (edges[0]..=edges[bins]).contains(x));
    Some(count(inside.map(|x| edges[..bins].partition_point(|&edge| edge <= x) - 1), bins))
}

/// The counts of small whole numbers, if that is what the vector `x` holds.
pub fn bincount(x: &Tensor, minlength: usize) -> Option<Tensor> {
    let small = |value: &Value| match *value {
        Value::Int(n @ 0..100_000) => Some(n as usize),
        _ => None,
    };
    let bins = x.values.iter().map(small).collect::<Option<Vec<_>>>()?;
    let len = bins.iter().map(|bin| bin + 1).fold(minlength, usize::max);
    Some(count(bins.into_iter(), len))
}

fn count(bins: impl Iterator<Item = usize>, len: usize) -> Tensor {
    let mut counts = vec![0; len];
    bins.for_each(|bin| counts[bin] += 1);
    Tensor::from_fn(&[len], DType::Int64, |index| Value::Int(counts[index[0]]))
}
