use std::f64::consts::TAU;

use outsize_core::routine::{Fft, Routine, Task, Transform};
use outsize_core::{Complex64, DType, ErrorKind, bail};

use crate::{ALONE, Buffers, EAGER, epsilon, noise, run};

pub fn tasks(shape: &[usize], batch: usize) -> impl Iterator<Item = Task> {
    use Transform::*;
    let transforms = [Forward, Inverse, FromReal, ToReal].into_iter();
    transforms.flat_map(move |transform| {
        [DType::Complex64, DType::Complex128].map(|dtype| Task {
            routine: Routine::Fft(Fft { transform, shape: shape.to_vec() }),
            dtype: if transform == FromReal { dtype.real() } else { dtype },
            batch,
        })
    })
}

/// One element of an item's transform, by the definition.
fn element(Fft { transform, shape }: &Fft, input: &[Complex64], mut place: usize) -> Complex64 {
    let last = shape[shape.len() - 1];
    let width = |half| if *transform == half { last / 2 + 1 } else { last };
    let sign =
        if matches!(transform, Transform::Forward | Transform::FromReal) { -1.0 } else { 1.0 };
    let mut terms = input.to_vec();
    for (axis, &len) in shape.iter().enumerate().rev() {
        let is_last = axis == shape.len() - 1;
        let [from, to] =
            if is_last { [Transform::ToReal, Transform::FromReal].map(width) } else { [len; 2] };
        let weight = |index: usize| {
            let stands_for_two = from < len && index > 0 && 2 * index < len;
            let angle = sign * TAU * (index * (place % to) % len) as f64 / len as f64;
            Complex64::new(angle.cos(), angle.sin()) * if stands_for_two { 2.0 } else { 1.0 }
        };
        let weights: Vec<_> = (0..from).map(weight).collect();
        terms = terms.chunks(from).map(|line| dot(line, &weights)).collect();
        place /= to;
    }
    if *transform == Transform::ToReal { terms[0].re.into() } else { terms[0] }
}

/// In pairs, to be more exact than what it checks.
fn dot(a: &[Complex64], b: &[Complex64]) -> Complex64 {
    match a.len() / 2 {
        ..4 => a.iter().zip(b).map(|(a, b)| a * b).sum(),
        half => dot(&a[..half], &b[..half]) + dot(&a[half..], &b[half..]),
    }
}

/// Checks about so many `samples` of each transform, and that threads change nothing.
fn check(shape: &[usize], batch: usize, samples: usize) {
    for task in tasks(shape, batch) {
        let (Routine::Fft(fft), from, to) = (&task.routine, task.inputs()[0], task.outputs()[0])
        else {
            unreachable!()
        };
        let input = noise(batch * from.len, from.dtype);
        let output = run(&task, &[&input], &EAGER).remove(0);
        assert!(output == run(&task, &[&input], &ALONE)[0], "{task:?}");
        let tolerance = 20.0 * epsilon(task.dtype) * (from.len as f64).sqrt();
        for place in (0..output.len()).rev().step_by((output.len() / samples) | 1) {
            let item = &input[place / to.len * from.len..][..from.len];
            let error = (output[place] - element(fft, item, place % to.len)).l1_norm();
            assert!(error < tolerance, "{task:?} is out by {error} at {place}");
        }
    }
}

#[test]
fn lines_of_any_length() {
    for len in (1..=20).chain([64, 74, 97, 225, 1000, 1031, 2 * 1026]) {
        check(&[len], 3, 100);
    }
    check(&[6], 1000, 300);
}

#[test]
fn several_axes() {
    let shapes: [&[usize]; 8] =
        [&[4, 4], &[1, 7], &[5, 1], &[70, 37], &[2, 1100], &[3, 4, 5], &[19, 1, 6], &[130, 3, 2]];
    shapes.iter().for_each(|shape| check(shape, 3, 40));
    check(&[30, 20], 500, 40);
}

#[test]
fn lines_too_long_for_the_cache() {
    check(&[2 * 363 * 370], 1, 3);
    check(&[363 * 365], 2, 3);
}

#[test]
fn the_watch_can_stop_a_transform() {
    let task = tasks(&[8], 1).next().unwrap();
    let outcome = Buffers::new(&task, &[]).run(&EAGER, &|| bail!(Cancelled, "enough"));
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
}
