//! The vector transcendentals against correctly rounded ones, over the whole range.

use outsize_core::{Literal, Op, cast};

use super::*;
use crate::kernel;

type Oracle = fn(f64, f64) -> f64;

pub const FUNCTIONS: [(Op, Oracle); 23] = [
    (Op::Acos, |a, _| pxfm::f_acos(a)),
    (Op::Acosh, |a, _| pxfm::f_acosh(a)),
    (Op::Asin, |a, _| pxfm::f_asin(a)),
    (Op::Asinh, |a, _| pxfm::f_asinh(a)),
    (Op::Atan, |a, _| pxfm::f_atan(a)),
    (Op::Atan2, pxfm::f_atan2),
    (Op::Atanh, |a, _| pxfm::f_atanh(a)),
    (Op::Cos, |a, _| pxfm::f_cos(a)),
    (Op::Cosh, |a, _| pxfm::f_cosh(a)),
    (Op::Erf, |a, _| pxfm::f_erf(a)),
    (Op::Erfc, |a, _| pxfm::f_erfc(a)),
    (Op::Exp, |a, _| pxfm::f_exp(a)),
    (Op::Exp2, |a, _| pxfm::f_exp2(a)),
    (Op::Expm1, |a, _| pxfm::f_expm1(a)),
    (Op::Hypot, pxfm::f_hypot),
    (Op::Log, |a, _| pxfm::f_log(a)),
    (Op::Log1p, |a, _| pxfm::f_log1p(a)),
    (Op::Log2, |a, _| pxfm::f_log2(a)),
    (Op::Log10, |a, _| pxfm::f_log10(a)),
    (Op::Sin, |a, _| pxfm::f_sin(a)),
    (Op::Sinh, |a, _| pxfm::f_sinh(a)),
    (Op::Tan, |a, _| pxfm::f_tan(a)),
    (Op::Tanh, |a, _| pxfm::f_tanh(a)),
];

/// Special values, the edges of overflow and underflow, multiples of a right angle, and numbers
/// of every exponent, in no order.
fn samples<T: Element>(random: &mut Random) -> Vec<T> {
    let special = [0.0, 1.0, f64::INFINITY, f64::NAN, f64::MAX, f32::MAX.into(), 5e-324, 1.4e-45];
    let edges = [1.0, 88.7, 89.4, 103.9, 709.7, 710.4, 745.1];
    let mut sample = || -> T {
        let magnitude = match random.below(8) {
            0 => random.pick(&special),
            1 => random.pick(&edges) + random.signed() / 2f64.powi(random.below(30) as i32),
            2 => (random.bits() >> (14 + random.below(50))) as f64 * std::f64::consts::FRAC_PI_2,
            3 | 4 => random.signed() * random.pick(&[1.0, 10.0, 800.0]),
            5 => f32::from_bits(random.bits() as u32).into(),
            _ => return items::<T>(&random.bits().to_ne_bytes())[0].get(),
        };
        cast(magnitude.copysign(random.signed()))
    };
    (0..60_001).map(|_| sample()).collect()
}

fn compute<T: Element>(op: Op, level: Level, a: &[T], b: &[T]) -> Vec<T> {
    let (a, b) = (bytemuck::cast_slice(a), bytemuck::cast_slice(b));
    let mut out = vec![0; a.len()];
    kernel::operation(op, T::DTYPE, level).unwrap()(level, [a, b, &[]], &mut out);
    values(&out)
}

/// How many floats apart two are. Zeros, infinities and NaN are near only to themselves.
fn distance<T: Element>(a: T, b: T) -> u64 {
    let (wide_a, wide_b) = (cast::<T, f64>(a), cast::<T, f64>(b));
    let bits = |x: T| match size_of::<T>() {
        4 => cast::<T, f32>(x).to_bits().into(),
        _ => cast::<T, f64>(x).to_bits(),
    };
    match () {
        _ if wide_a.is_nan() && wide_b.is_nan() => 0,
        _ if wide_a.is_finite() != wide_b.is_finite() => u64::MAX,
        _ => u64::abs_diff(bits(a), bits(b)),
    }
}

fn check<T: Element>() {
    let random = &mut Random(4);
    let (a, b) = (samples::<T>(random), samples::<T>(random));
    let mut faults = Vec::new();
    for (op, oracle) in FUNCTIONS {
        for level in Level::available() {
            let got = compute(op, level, &a, &b);
            // An element is right if it is within one float of the truth, or is the table's.
            let is_wrong = |&i: &usize| {
                let scalar = reference::apply(op, Literal::new(a[i]), Literal::new(b[i]));
                let truth = cast(oracle(cast(a[i]), cast(b[i])));
                distance(got[i], truth) > 1 && distance(got[i], scalar.get()) > 0
            };
            let is_swayed =
                |&i: &usize| distance(got[i], compute(op, level, &a[i..=i], &b[i..=i])[0]) > 0;
            let describe = |i: usize| {
                format!("{op:?}({:?}, {:?}) = {:?} on {}", a[i], b[i], got[i], level.name())
            };
            faults.extend((0..a.len()).filter(is_wrong).take(5).map(describe));
            faults.extend((0..5000).find(is_swayed).map(|i| describe(i) + ", but not alone"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn float32_is_within_one_ulp_whatever_its_neighbours() {
    check::<f32>();
}

#[test]
fn float64_is_within_one_ulp_whatever_its_neighbours() {
    check::<f64>();
}
