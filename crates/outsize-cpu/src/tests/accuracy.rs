//! Rounding, special values and sizes past 2^32.

use outsize_core::stage::Fold;
use outsize_core::{Complex32, Complex64, DType, Literal, Op, cast};

use super::*;
use crate::threads;

/// A dense array folded over one axis, with the same bits at every level and thread count.
fn reduce<T: Element, R: Element>(fold: Fold, data: &[T], shape: &[usize], axis: usize) -> Vec<R> {
    let inner: Vec<_> = (0..shape.len()).map(|each| each == axis).collect();
    let mut builder = Builder::default();
    let x = builder.load(0, T::DTYPE, Layout::dense(shape), None);
    let result = builder.reduce(fold, x);
    builder.store(result, per_row(shape, &inner));
    let (stage, rows) = (builder.finish(shape, &inner), data.len() / shape[axis]);
    values(&run(&stage, &[adopt(data.to_vec())], &[rows])[0])
}

fn scan<T: Element>(fold: Fold, data: &[T], shape: &[usize], axis: usize) -> Vec<T> {
    let inner: Vec<_> = (0..shape.len()).map(|each| each == axis).collect();
    let mut builder = Builder::default();
    let x = builder.load(0, T::DTYPE, Layout::dense(shape), None);
    builder.scan(fold, x, Layout::dense(shape));
    values(&run(&builder.finish(shape, &inner), &[adopt(data.to_vec())], &[data.len()])[0])
}

/// Shapes with a long axis, which between them take each way through a fold.
const LONG: [(&[usize], usize); 4] =
    [(&[1_000_000], 0), (&[2, 200_000], 1), (&[200_000, 3], 0), (&[50_000, 17], 0)];

#[test]
fn the_error_of_a_sum_does_not_grow() {
    fn check<T: Element>(tolerance: f64) {
        let tenth: T = cast(Complex64::new(0.1, -0.1));
        for (shape, axis) in LONG {
            let data = vec![tenth; shape.iter().product()];
            let want = cast::<T, Complex64>(tenth) * shape[axis] as f64;
            let mut sums = reduce::<T, T>(Fold::Sum, &data, shape, axis);
            sums.extend(scan(Fold::Sum, &data, shape, axis).last());
            for sum in sums {
                let error = (cast::<T, Complex64>(sum) - want).norm() / want.norm();
                assert!(error < tolerance, "{} of {shape:?}: {error}", T::DTYPE);
            }
        }
    }
    check::<f32>(1e-7);
    check::<Complex32>(1e-7);
    check::<f64>(1e-15);
    check::<Complex64>(1e-15);
}

#[test]
fn infinities_and_nan_add_as_they_plainly_would() {
    let (inf, nan) = (f64::INFINITY, f64::NAN);
    for (shape, axis) in [(&[40_000][..], 0), (&[2000, 20], 0)] {
        for (early, late) in
            [(inf, 1.0), (1.0, -inf), (inf, -inf), (nan, 1.0), (f64::MAX, f64::MAX)]
        {
            let mut data = vec![1.0; 40_000];
            (data[20], data[30_000]) = (early, late);
            let sum = reduce::<f64, f64>(Fold::Sum, &data, shape, axis)[0];
            let running = scan(Fold::Sum, &data, shape, axis);
            let text = |numbers: [f64; 3]| format!("{numbers:?}");
            let want = [early + late, 1.0, early + late];
            assert_eq!(text([sum, running[0], running[39_980]]), text(want));
        }
    }
}

#[test]
fn squared_deviations_are_stable_on_a_high_level() {
    fn check<T: Element>(level: f64, first: f64, tolerance: f64) {
        let random = &mut Random(5);
        for (shape, axis) in LONG.into_iter().chain([(&[300, 5][..], 1)]) {
            let len = shape.iter().product();
            let mut data: Vec<T> = (0..len).map(|_| cast(level + 15.0 * random.signed())).collect();
            data[0] = cast(first);
            let got: f64 = cast(reduce::<T, T>(Fold::SquaredDeviations, &data, shape, axis)[0]);
            let step = Layout::dense(shape).strides[axis] as usize;
            let row = || (0..shape[axis]).map(|i| cast::<T, f64>(data[i * step]) - level);
            let mean = row().sum::<f64>() / shape[axis] as f64;
            let want: f64 = row().map(|x| (x - mean).powi(2)).sum();
            assert!((got / want - 1.0).abs() < tolerance, "{shape:?}: {got}, not {want}");
        }
    }
    check::<f32>(3000.0, 3000.0, 1e-6);
    check::<f32>(3000.0, 0.0, 1e-6);
    check::<f32>(3000.0, 1e9, 1e-6);
    check::<f64>(1e15, 1e15, 1e-11);
}

#[test]
fn the_first_nan_is_the_extreme() {
    for (shape, width) in [(&[60_000][..], 1), (&[3000, 20], 20)] {
        let mut data: Vec<f32> = (0..60_000).map(|i| (i % 977) as f32).collect();
        (data[30_020], data[30_040], data[59_980]) = (f32::NAN, f32::NAN, f32::NAN);
        for (fold, position) in [(Fold::Min, Fold::ArgMin), (Fold::Max, Fold::ArgMax)] {
            assert!(reduce::<f32, f32>(fold, &data, shape, 0)[0].is_nan());
            assert_eq!(reduce::<f32, i64>(position, &data, shape, 0)[0], 30_020 / width);
        }
    }
    assert_eq!(reduce::<f64, i64>(Fold::ArgMax, &[f64::NEG_INFINITY; 50], &[50], 0), [0]);
}

#[test]
fn float_products_go_in_order() {
    let counting: Vec<f64> = (0..100_000).map(f64::from).collect();
    assert_eq!(reduce::<f64, f64>(Fold::Prod, &counting, &[100_000], 0), [0.0]);
    assert_eq!(scan(Fold::Prod, &counting[1..5], &[4], 0), [1.0, 2.0, 6.0, 24.0]);
    let infinite = [Complex32::new(f32::INFINITY, 1.0)];
    assert_eq!(reduce::<_, Complex32>(Fold::Prod, &infinite, &[1], 0), infinite);
}

/// Runs a stage over one long row, once.
fn run_long(builder: Builder, len: usize, lens: &[usize]) -> Vec<Vec<u8>> {
    run_at(Level::chosen().unwrap(), threads::worth, &builder.finish(&[len], &[true]), &[], lens)
}

#[test]
fn six_billion_ones_sum_exactly() {
    let mut builder = Builder::default();
    let one = builder.scalar(Literal::new(1f32));
    let sum = builder.reduce(Fold::Sum, one);
    builder.store(sum, per_row(&[1], &[true]));
    assert_eq!(values::<f32>(&run_long(builder, 6_000_000_000, &[1])[0]), [6e9]);
}

#[test]
fn positions_pass_32_bits() {
    let (mut builder, len) = (Builder::default(), (1 << 32) + 1000);
    let index = builder.index(Layout::dense(&[len]));
    let wanted = builder.scalar(Literal::new((1i64 << 32) + 5));
    let found = builder.map(Op::Equal, &[index, wanted]);
    let position = builder.reduce(Fold::ArgMax, found);
    builder.store(position, per_row(&[1], &[true]));
    assert_eq!(values::<i64>(&run_long(builder, len, &[1])[0]), [(1 << 32) + 5]);
}

#[test]
fn counts_pass_32_bits() {
    let (mut builder, len) = (Builder::default(), (1 << 32) + 1000);
    let one = builder.scalar(Literal::new(1).astype(DType::UInt8));
    builder.count(one);
    assert_eq!(values::<i64>(&run_long(builder, len, &[3])[0]), [0, len as i64, 0]);
}
