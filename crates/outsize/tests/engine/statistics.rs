//! What the composed functions refuse. Their values are compared with NumPy's in Python.

use outsize::DType::{Bool, Complex64, Float32, Int8, Int64, UInt8};
use outsize::ErrorKind::{Axis, Overflow, Shape, Type, Value};
use outsize::{
    Array, Beyond, Bins, Choosing, Counting, Differences, Overlap, Padding, Result, Rng, Variables,
    s,
};

use crate::errors::{ones, refused};

fn vector(values: &[f64]) -> Array {
    Array::from_slice(values, &[values.len()]).unwrap()
}

#[test]
fn bad_samples() {
    let (x, v, none) = (ones(&[2, 3], Float32), ones(&[3], Float32), ones(&[0], Float32));
    refused(x.pad(&[[1, 1]; 3], 0), Shape, &["3 pairs", "(2, 3)"]);
    refused(none.pad(&[[0, 1]], Padding::Wrap), Shape, &["empty", "(0,)"]);
    for padding in [0.into(), Padding::Edge, Padding::Reflect] {
        refused(x.pad(&[[usize::MAX, 1]], padding), Overflow, &[]);
    }
    refused(x.diff(2), Axis, &["2"]);
    refused(x.diff(Differences::from(0).append(v.clone())), Shape, &["(3,)"]);
    refused(x.gradient(0, 1, 2), Shape, &["axis 0", "(2, 3)"]);
    refused(x.gradient(1, 1, 3), Value, &["edge_order", "3"]);
    refused(x.gradient(0, &v, 1), Shape, &["2 coordinates", "(3,)"]);
    refused(v.convolve(&x, Overlap::Full), Shape, &["convolve", "(2, 3)"]);
    refused(none.correlate(&v, Overlap::Same), Shape, &["correlate", "(0,)"]);
    refused(x.interp(&v, &none, Beyond::default()), Shape, &["(3,)", "(0,)"]);
    refused(x.interp(&v, &v, Beyond::Periodic(-0.0)), Value, &["period"]);
    refused(ones(&[1], Complex64).interp(&v, &v, Beyond::default()), Type, &["complex64"]);
}

#[test]
fn bad_summaries() {
    let (x, v) = (ones(&[2, 3], Float32), ones(&[3], Float32));
    refused(vector(&[f64::NAN; 2]).nanargmax(..), Value, &["nanargmax", "NaN"]);
    refused(x.average(0, Some(&v)), Shape, &["(3,)", "(2, 3)", "(2,)"]);
    refused(ones(&[2, 2, 2], Int8).cov(Variables::default(), 1.0), Shape, &["(2, 2, 2)"]);
    refused(x.corrcoef(Variables::default().dtype(Int64)), Type, &["int64"]);

    let edges = |edges| Bins::Edges(vector(edges));
    refused(x.histogram_with(edges(&[0.0, 2.0, 1.0]), Counting::default()), Value, &["edge 2"]);
    refused(x.histogram_with(edges(&[]), Counting::default()), Shape, &["(0,)"]);
    let weighted = Counting::default().weights(v.clone());
    refused(x.histogram_with(edges(&[0.0, 1.0]), weighted), Shape, &["(3,)", "(2, 3)"]);
    let bins = [edges(&[0.0, 1.0]), edges(&[0.0, 1.0])];
    refused(v.histogram2d(&x, bins, Counting::default()), Shape, &["(3,)", "(2, 3)"]);
    refused(ones(&[2], Int8).weighted_bincount(&v, 0), Shape, &["(3,)", "(2,)"]);
}

#[test]
fn bad_draws() {
    let mut rng = Rng::new(0);
    refused(rng.integers(3, 3, false, &[1], Int64), Value, &["below", "3"]);
    refused(rng.integers(ones(&[2], Int8), 0, true, &[2], Int8), Value, &["at most", "1", "0"]);
    refused(rng.integers(0, 256, true, &[1], UInt8), Value, &["256", "uint8"]);
    refused(rng.integers(-1, 1, false, &[1], Bool), Value, &["-1", "bool"]);
    refused(rng.integers(0, 2.5, false, &[1], Int64), Type, &["2.5"]);
    refused(rng.integers(0, 2, false, &[1], Float32), Type, &["float32"]);
    refused(rng.integers(ones(&[2], Int8), 5, false, &[3], Int8), Shape, &["(2,)", "(3,)"]);
    refused(rng.exponential(-2, &[1], Float32), Value, &["-2"]);
    refused(rng.permutation(-4, 0), Value, &["-4"]);

    let distinct = || Choosing::default().replace(false);
    refused(rng.choice(0, &[1], Choosing::default()), Value, &["1 from an empty"]);
    refused(rng.choice(3, &[2, 2], distinct()), Value, &["4 from 3"]);
    let mut weighted = |p| rng.choice(2, &[2], distinct().probabilities(vector(p)));
    refused(weighted(&[1.0]), Shape, &["2 probabilities", "(1,)"]);
    refused(weighted(&[0.5, 0.25]), Value, &["0.75"]);
    refused(weighted(&[1.0, f64::NAN]), Value, &["NaN"]);
    refused(weighted(&[1.5, -0.5]), Value, &["negative"]);
    refused(weighted(&[1.0, 0.0]), Value, &["pick 2 when 1"]);
}

#[test]
fn the_end_of_a_huge_result_needs_only_the_end_of_its_input() -> Result<()> {
    let end = |x: Array| x.slice(s![-3..])?.to_vec::<i64>();
    let (huge, few) = (Array::arange(0, 1_i64 << 40, 1, None)?, Array::arange(1, 4, 1, None)?);
    assert_eq!(end(few.pad(&[[0, 1 << 40]], Padding::Reflect)?)?, [1, 2, 3]);
    assert_eq!(end(huge.diff(0)?.convolve(&few, Overlap::Full)?)?, [6, 5, 3]);
    Ok(())
}
