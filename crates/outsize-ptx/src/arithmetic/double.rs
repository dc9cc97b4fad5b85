//! Arithmetic in `f64`, which has no wider format to work in, and whose NaNs keep their payloads.

use rustc_apfloat::ieee::Double;
use rustc_apfloat::{Float, Round};

use super::float::Operation;
use super::format::{Format, Rounding, power_of_two};
use super::lanes::Scalar;

/// What an invalid operation gives, such as 0 / 0.
const INVALID: u64 = 0xfff8_0000_0000_0000;

/// The bits of `result`, where a NaN is the first one among the candidates, with `quiet` set in it.
/// Hosts differ in this.
#[inline(always)]
fn or_first_nan(result: f64, [a, b, c]: [u64; 3], quiet: u64) -> u64 {
    let either = |first: u64, second| if f64::from_bits(first).is_nan() { first } else { second };
    let nan = either(a, either(b, either(c, INVALID))) | quiet;
    if result.is_nan() { nan } else { result.to_bits() }
}

/// Of several NaNs, a GPU keeps the second operand's, or else the third's.
#[inline(always)]
fn with_payload(result: f64, [a, b, c, _]: [u64; 4]) -> u64 {
    or_first_nan(result, [b, c, a], Format::F64.quiet())
}

pub fn nearest(
    function: impl Fn(f64, f64, f64) -> f64 + Copy + Send + Sync + 'static,
) -> impl Scalar {
    #[inline(always)]
    move |operands: [u64; 4]| {
        let [a, b, c, _] = operands.map(f64::from_bits);
        with_payload(function(a, b, c), operands)
    }
}

/// Division is a routine on a GPU and not an instruction, and prefers the dividend's NaN.
#[inline(always)]
pub fn divide([a, b, ..]: [u64; 4]) -> u64 {
    with_payload(f64::from_bits(a) / f64::from_bits(b), [b, a, 0, 0])
}

/// Global memory has an adder of its own, which leaves a signalling NaN as it is.
pub fn add_in_memory(old: u64, b: u64, _: u64) -> u64 {
    or_first_nan(f64::from_bits(old) + f64::from_bits(b), [b, old, 0], 0)
}

fn soft_rounding(rounding: Rounding) -> Round {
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
        Operation::Divide if a.is_nan() => return divide(operands),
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
    let scale = if square < 1.0 { power_of_two(100) } else { 1.0 };
    let excess = (root * scale).mul_add(root * scale, -square * scale * scale);
    match rounding {
        Rounding::Up if excess < 0.0 => root.next_up(),
        Rounding::Down | Rounding::TowardZero if excess > 0.0 => root.next_down(),
        _ => root,
    }
}

#[cfg(test)]
mod tests {
    use crate::arithmetic::testing::{check, double};

    #[test]
    fn directed_rounding_steps_from_the_nearest() {
        let (one, tiny) = (double(1.0), double(1e-300));
        check(&[
            ("add.rp.f64", &[one, tiny], one + 1),
            ("sub.rz.f64", &[one, tiny], one - 1),
            ("sub.rm.f64", &[one, one], double(-0.0)),
            ("mul.rp.f64", &[tiny, tiny], 1),
            ("mul.rz.f64", &[double(1e300), double(1e300)], double(f64::MAX)),
            ("fma.rp.f64", &[tiny, tiny, one], one + 1),
            ("fma.rm.f64", &[one + 1, one + 1, double(-1.0)], 0x3cc0_0000_0000_0000),
            ("div.rp.f64", &[one, double(3.0)], 0x3fd5_5555_5555_5556),
            ("rcp.rm.f64", &[double(-3.0)], 0xbfd5_5555_5555_5556),
        ]);
    }

    #[test]
    fn roots_of_any_size_are_directed() {
        // The root of 2 is 0x1.6a09e667f3bcc908.
        check(&[
            ("sqrt.rz.f64", &[double(2.0)], 0x3ff6_a09e_667f_3bcc),
            ("sqrt.rp.f64", &[double(2.0)], 0x3ff6_a09e_667f_3bcd),
            ("sqrt.rm.f64", &[2], 0x1e66_a09e_667f_3bcc),
            ("sqrt.rp.f64", &[1], 0x1e60_0000_0000_0000),
            ("sqrt.rp.f64", &[double(f64::MAX)], 0x5ff0_0000_0000_0000),
            ("sqrt.rz.f64", &[double(f64::INFINITY)], double(f64::INFINITY)),
        ]);
    }

    #[test]
    fn nans_keep_their_payloads() {
        check(&[
            ("add.f64", &[0, 0x7ff0_0000_0000_0005], 0x7ff8_0000_0000_0005),
            ("fma.rz.f64", &[0, 0, 0xfff8_0000_0000_0005], 0xfff8_0000_0000_0005),
            ("div.rn.f64", &[0, 0], 0xfff8_0000_0000_0000),
            ("sqrt.rp.f64", &[double(-1.0)], 0xfff8_0000_0000_0000),
        ]);
    }

    #[test]
    fn one_of_several_nans_is_chosen_as_on_an_h100() {
        let (first, second) = (0x7ff8_0000_0000_0002, 0xfff0_0000_0000_0001);
        let quieted = 0xfff8_0000_0000_0001;
        check(&[
            ("sub.f64", &[first, second], quieted),
            ("mul.rz.f64", &[first, second], quieted),
            ("fma.rn.f64", &[first, second, 0], quieted),
            ("fma.rn.f64", &[first, 0, second], quieted),
            ("fma.rz.f64", &[0, first, second], first),
            ("div.rn.f64", &[first, second], first),
            ("div.rz.f64", &[first, second], first),
        ]);
    }
}
