//! Transforms, against the sums that define them.

use std::f64::consts::TAU;

use outsize_core::DType;
use outsize_core::routine::{Fft, Routine, Transform};

use crate::{Case, DTYPES, Number, Outcome, check_all, noise};

/// Along the axis that has this length and stride.
fn dft(items: &[Number], len: usize, stride: usize, sign: f64) -> Vec<Number> {
    let roots: Vec<_> = (0..len).map(|k| Number::cis(sign * TAU * k as f64 / len as f64)).collect();
    let at = |position: usize| {
        let k = position / stride % len;
        (0..len).map(|j| items[position - k * stride + j * stride] * roots[j * k % len]).sum()
    };
    (0..items.len()).map(at).collect()
}

/// Along the `axes`, each of whose elements is a run of `stride`.
fn dft_along(items: &[Number], axes: &[usize], mut stride: usize, sign: f64) -> Vec<Number> {
    let mut items = items.to_vec();
    for &len in axes.iter().rev() {
        items = dft(&items, len, stride, sign);
        stride *= len;
    }
    items
}

fn by_definition(Fft { transform, shape }: &Fft, input: &[Number]) -> Vec<Number> {
    let (&len, leading) = shape.split_last().unwrap();
    let half = len / 2 + 1;
    match transform {
        Transform::Forward => dft_along(input, shape, 1, -1.0),
        Transform::Inverse => dft_along(input, shape, 1, 1.0),
        Transform::FromReal => {
            let whole = dft_along(input, shape, 1, -1.0);
            whole.chunks(len).flat_map(|line| &line[..half]).copied().collect()
        }
        Transform::ToReal => {
            let halves = dft_along(input, leading, half, 1.0);
            let mirrored =
                |line: &[Number], k: usize| if k < half { line[k] } else { line[len - k].conj() };
            let whole =
                halves.chunks(half).flat_map(|line| (0..len).map(move |k| mirrored(line, k)));
            dft(&whole.collect::<Vec<Number>>(), len, 1, 1.0).iter().map(|x| x.re.into()).collect()
        }
    }
}

fn check(case: &Case) -> Outcome {
    let Routine::Fft(fft) = &case.task.routine else { unreachable!() };
    let port = case.task.inputs()[0];
    // Noise is not the half spectrum of any real signal.
    let input = noise(port.len * case.task.batch, port.dtype, 1);
    case.expect_near("the result", &case.run(&[&input])?[0], &by_definition(fft, &input))
}

fn check_shapes(transform: Transform, dtypes: &[DType]) {
    let shapes: [(&[usize], usize); 15] = [
        (&[1], 3),
        (&[2], 1),
        (&[9], 5),
        (&[64], 3),
        (&[2048], 2),
        (&[131], 2),
        (&[262], 1),
        (&[4], 70_001),
        (&[6, 8], 3),
        (&[5, 7], 1),
        (&[1, 6], 2),
        (&[6, 1], 2),
        (&[64, 128], 1),
        (&[4, 3, 6], 2),
        (&[3, 1, 5], 2),
    ];
    let case = |(shape, batch): (&[usize], _)| {
        (Routine::Fft(Fft { transform, shape: shape.to_vec() }), batch)
    };
    // Each comes twice, and so at both offsets. The tests together make more plans than are kept.
    let cases: Vec<_> = shapes.into_iter().flat_map(|shape| [case(shape), case(shape)]).collect();
    check_all(&cases, dtypes, check);
}

#[test]
fn complex_transforms_agree_with_their_sums() {
    check_shapes(Transform::Forward, &DTYPES[2..]);
    check_shapes(Transform::Inverse, &DTYPES[2..]);
}

#[test]
fn a_real_signal_gives_half_its_spectrum() {
    check_shapes(Transform::FromReal, &DTYPES[..2]);
}

#[test]
fn what_a_real_signal_cannot_have_is_ignored() {
    check_shapes(Transform::ToReal, &DTYPES[2..]);
}
