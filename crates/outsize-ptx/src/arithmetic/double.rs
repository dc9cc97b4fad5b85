//! Arithmetic in `f64`, which has no wider format to work in, and whose NaNs keep their payloads.

use rustc_apfloat::ieee::Double;
use rustc_apfloat::{Float, Round};

use super::float::Operation;
use super::format::{Format, Rounding};
use super::lanes::Scalar;

/// What an invalid operation gives, such as 0 / 0.
const INVALID: u64 = 0xfff8_0000_0000_0000;

/// The bits of `result`, where a NaN is the first one among the operands. Hosts differ in this.
#[inline]
pub fn with_payload(result: f64, [a, b, c, _]: [u64; 4]) -> u64 {
    let either = |first: u64, second| if f64::from_bits(first).is_nan() { first } else { second };
    let nan = either(a, either(b, either(c, INVALID))) | Format::F64.quiet();
    if result.is_nan() { nan } else { result.to_bits() }
}

pub fn nearest(
    function: impl Fn(f64, f64, f64) -> f64 + Copy + Send + Sync + 'static,
) -> impl Scalar {
    move |operands: [u64; 4]| {
        let [a, b, c, _] = operands.map(f64::from_bits);
        with_payload(function(a, b, c), operands)
    }
}

pub fn soft_rounding(rounding: Rounding) -> Round {
    match rounding {
        Rounding::Nearest => Round::NearestTiesToEven,
        Rounding::NearestAway => Round::NearestTiesToAway,
        Rounding::TowardZero => Round::TowardZero,
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
    }
}

pub fn directed(operation: Operation, rounding: Rounding, operands: [u64; 4]) -> u64 {
    let soft = |bits: u64| Double::from_bits(bits.into());
    let ([a, b, c, _], round) = (operands.map(soft), soft_rounding(rounding));
    let result = match operation {
        Operation::Add => a.add_r(b, round),
        Operation::Subtract => a.sub_r(b, round),
        Operation::Multiply => a.mul_r(b, round),
        Operation::MultiplyAdd => a.mul_add_r(b, c, round),
        Operation::Divide => a.div_r(b, round),
        Operation::Reciprocal => soft(Format::F64.one()).div_r(a, round),
        Operation::SquareRoot => {
            return with_payload(square_root(f64::from_bits(operands[0]), rounding), operands);
        }
    };
    with_payload(f64::from_bits(result.value.to_bits() as u64), operands)
}

/// Steps from the nearest root if it lies on the wrong side.
fn square_root(square: f64, rounding: Rounding) -> f64 {
    let root = square.sqrt();
    // An exact scaling keeps the excess from underflowing.
    let scale = if square < 1.0 { (1u128 << 100) as f64 } else { 1.0 };
    let excess = (root * scale).mul_add(root * scale, -square * scale * scale);
    match rounding {
        Rounding::Up if excess < 0.0 => root.next_up(),
        Rounding::Down | Rounding::TowardZero if excess > 0.0 => root.next_down(),
        _ => root,
    }
}
