//! Every loop against its scalar function, on ordinary and special values.

use outsize_core::{Complex64, DType, Literal, with_element};

use super::*;
use crate::kernel::{self, Kernel};

const SPECIAL: [f64; 17] = [
    0.0,
    1.0,
    0.5,
    2.5,
    7.0,
    255.0,
    300.7,
    65_520.0,
    2_147_483_520.0,
    2_147_483_648.0,
    5e9,
    1e19,
    1e-7,
    1e-42,
    1e300,
    f64::INFINITY,
    f64::NAN,
];

/// Stretches of ordinary values and of special ones, so that a loop meets each alone and mixed.
fn samples(dtype: DType, random: &mut Random) -> Vec<Literal> {
    let mut number = |i| match i / 150 {
        0 => 100.0 * random.signed(),
        _ => random.pick(&SPECIAL).copysign(random.signed()),
    };
    (0..403).map(|i| Literal::new(Complex64::new(number(i), number(i))).astype(dtype)).collect()
}

/// Asserts that `kernel` gives `want`, up to the sign and payload of a NaN.
fn check(kernel: &Kernel, level: Level, operands: [&[Literal]; 2], want: &[Literal], name: &str) {
    let [a, b] =
        operands.map(|values| values.iter().flat_map(Literal::bytes).copied().collect::<Vec<_>>());
    let dtype = want[0].dtype();
    for len in [150, want.len()] {
        let mut out = vec![UNTOUCHED; len * dtype.itemsize()];
        kernel(level, [&a, &b, &[]], &mut out);
        let got: Vec<_> =
            with_element!(dtype, T => values::<T>(&out).into_iter().map(Literal::new).collect());
        for (i, (got, want)) in got.iter().zip(want).enumerate() {
            let text = |value: &Literal| format!("{:?}", value.get::<Complex64>());
            let same = got == want || (dtype.is_inexact() && text(got) == text(want));
            let [a, b] = operands.map(|values| values[i]);
            assert!(same, "{name} of {a:?}, {b:?} on {}: {got:?}, not {want:?}", level.name());
        }
    }
}

#[test]
fn exact_ops_are_the_tables() {
    let random = &mut Random(2);
    for (&op, &dtype) in
        outsize_core::Op::ALL.iter().flat_map(|op| DType::ALL.iter().map(move |dtype| (op, dtype)))
    {
        let is_approximate = dtype.is_inexact() && math::FUNCTIONS.iter().any(|row| row.0 == op);
        if op.c_source(dtype).is_none() || is_approximate {
            continue;
        }
        let (a, b) = (samples(dtype, random), samples(dtype, random));
        let want: Vec<_> = a.iter().zip(&b).map(|(&a, &b)| reference::apply(op, a, b)).collect();
        for level in Level::available() {
            let kernel = kernel::operation(op, dtype, level).unwrap();
            check(&kernel, level, [&a, &b], &want, op.name());
        }
    }
}

#[test]
fn casts_are_the_scalar_ones() {
    let random = &mut Random(3);
    for &from in DType::ALL {
        for &to in DType::ALL.iter().filter(|&&to| to != from) {
            let a = samples(from, random);
            let want: Vec<_> = a.iter().map(|value| value.astype(to)).collect();
            for level in Level::available() {
                check(&kernel::conversion(from, to), level, [&a, &a], &want, to.name());
            }
        }
    }
}

#[test]
fn any_nonzero_byte_is_a_true_bool() {
    let mut out = [UNTOUCHED; 4];
    let not =
        kernel::operation(outsize_core::Op::LogicalNot, DType::Bool, Level::Portable).unwrap();
    not(Level::Portable, [&[0, 1, 2, 255], &[], &[]], &mut out);
    assert_eq!(out, [1, 0, 0, 0]);
}
