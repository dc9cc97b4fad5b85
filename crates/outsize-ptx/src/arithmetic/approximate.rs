//! The instructions that a GPU answers from tables. Here they are computed in `f64` and rounded.

use super::float::Mode;
use super::format::{Format, Rounding, power_of_two};
use super::lanes::{active_floats, active_lanes};
use super::syntax::Opcode;
use super::{Family, Form, double};

pub const FAMILIES: &[Family] = &[
    ("rcp|sqrt|rsqrt|sin|cos|lg2|ex2 approx ftz? f32", elementary),
    ("tanh approx f32|HALF|BFLOAT", elementary),
    ("ex2 approx HALF", half_power),
    ("ex2 approx ftz BFLOAT", elementary),
    ("div approx|full ftz? f32", divide),
    ("rcp|rsqrt approx ftz f64", upper_word),
    ("rsqrt approx f64", |opcode| {
        Form::uniform(opcode.of(), 1, active_lanes(double::nearest(|a, _, _| inverse_root(a))))
    }),
];

fn function(opcode: &Opcode) -> fn(f64) -> f64 {
    match opcode.name {
        "rcp" => f64::recip,
        "sqrt" => f64::sqrt,
        "rsqrt" => |a| a.sqrt().recip(),
        "sin" => libm::sin,
        "cos" => libm::cos,
        "lg2" => libm::log2,
        "ex2" => libm::exp2,
        _ => libm::tanh,
    }
}

fn elementary(opcode: &Opcode) -> Form {
    let (of, mode, function) = (opcode.of(), Mode::of(opcode), function(opcode));
    let compute = active_floats(
        of,
        #[inline(always)]
        move |format, [a, ..]| {
            let mode = Mode { format, ..mode };
            mode.write(function(mode.read(a)))
        },
    );
    Form::uniform(of, 1, compute)
}

/// A GPU truncates, which among subnormals is further from the nearest than the ISA's bound.
fn half_power(opcode: &Opcode) -> Form {
    let compute = active_floats(opcode.of(), |format, [a, ..]| match format.widen(a) {
        16.0.. => format.infinity(),
        exponent => format.round(libm::exp2(exponent), Rounding::TowardZero, false),
    });
    Form::uniform(opcode.of(), 1, compute)
}

/// `div.approx` multiplies by a reciprocal, which is zero where it would be subnormal.
fn divide(opcode: &Opcode) -> Form {
    let mode = Mode::of(opcode);
    let limit = if opcode.has("full") { f64::INFINITY } else { power_of_two(126) };
    let compute = active_lanes(move |[a, b, ..]: [u64; 4]| {
        let (a, b) = (mode.read(a), mode.read(b));
        mode.write(if b.abs() > limit { a * 0f64.copysign(b) } else { a / b })
    });
    Form::uniform(opcode.of(), 2, compute)
}

/// These seeds for Newton's method read and write only the upper 32 bits.
fn upper_word(opcode: &Opcode) -> Form {
    let (whole, function) = (Mode::of(opcode), function(opcode));
    let upper = Mode { format: Format { bits: 32, fraction_bits: 20 }, ..whole };
    let compute = active_lanes(move |[a, ..]: [u64; 4]| {
        upper.write(function(whole.read(a >> 32 << 32))) << 32
    });
    Form::uniform(opcode.of(), 1, compute)
}

/// A step of Newton's method removes the error of rounding twice.
fn inverse_root(a: f64) -> f64 {
    let guess = a.sqrt().recip();
    if !guess.is_normal() {
        return guess;
    }
    let root = a * guess;
    let shortfall = root.mul_add(-guess, 1.0) - a.mul_add(guess, -root) * guess;
    guess.mul_add(shortfall / 2.0, guess)
}

#[cfg(test)]
mod tests {
    use std::f32::consts::{FRAC_1_SQRT_2, LOG2_10, SQRT_2};

    use crate::arithmetic::testing::{check, double, single};

    #[test]
    fn results_are_the_nearest() {
        check(&[
            ("ex2.approx.f32", &[single(0.5)], single(SQRT_2)),
            ("lg2.approx.f32", &[single(10.0)], single(LOG2_10)),
            ("sqrt.approx.f32", &[single(2.0)], single(SQRT_2)),
            ("rsqrt.approx.f32", &[single(2.0)], single(FRAC_1_SQRT_2)),
            ("rsqrt.approx.f64", &[double(2.0)], double(std::f64::consts::FRAC_1_SQRT_2)),
            ("sin.approx.f32", &[single(1.0)], single(0.841_470_96)),
            ("cos.approx.f32", &[single(1.0)], single(0.540_302_3)),
            ("tanh.approx.f32", &[single(1.0)], single(0.761_594_2)),
        ]);
    }

    #[test]
    fn powers_in_half_precision_are_truncated_as_on_an_h100() {
        check(&[
            ("ex2.approx.f16", &[0xcbeb], 0x011e),
            ("ex2.approx.f16", &[0x4c00], 0x7c00),
            ("ex2.approx.f16x2", &[0xce01_c63f], 0x0000_22be),
            ("ex2.approx.f16x2", &[0xcd1c_324c], 0x000b_3c95),
            ("ex2.approx.f16x2", &[0xbba5_cc95], 0x3820_0032),
        ]);
    }

    #[test]
    fn special_cases_are_those_of_the_isa() {
        let (infinity, huge) = (single(f32::INFINITY), single(1e38));
        check(&[
            ("ex2.approx.f32", &[single(-149.0)], 1),
            ("ex2.approx.ftz.f32", &[single(-127.0)], 0),
            ("lg2.approx.f32", &[1], single(-149.0)),
            ("lg2.approx.ftz.f32", &[1], single(f32::NEG_INFINITY)),
            ("rsqrt.approx.f32", &[single(-0.0)], single(f32::NEG_INFINITY)),
            ("rsqrt.approx.f64", &[double(f64::INFINITY)], 0),
            ("sin.approx.f32", &[infinity], 0x7fff_ffff),
            ("div.approx.f32", &[single(-1e38), huge], single(-0.0)),
            ("div.approx.f32", &[infinity, huge], 0x7fff_ffff),
            ("div.full.f32", &[huge, huge], single(1.0)),
        ]);
    }

    #[test]
    fn seeds_use_only_the_upper_word() {
        check(&[
            ("rcp.approx.ftz.f64", &[double(3.0)], 0x3fd5_5555_0000_0000),
            ("rcp.approx.ftz.f64", &[double(1.0) | 0xffff_ffff], double(1.0)),
            ("rcp.approx.ftz.f64", &[1 << 51], double(f64::INFINITY)),
            ("rcp.approx.ftz.f64", &[double(1e308)], 0),
            ("rsqrt.approx.ftz.f64", &[double(4.0) + 1], double(0.5)),
            ("rsqrt.approx.ftz.f64", &[double(-4.0)], 0x7fff_ffff_0000_0000),
        ]);
    }
}
