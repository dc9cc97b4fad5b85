//! The instructions that a GPU answers from tables. Here they are computed in `f64` and rounded.

use super::float::Mode;
use super::format::Format;
use super::lanes::{active_elements, active_lanes};
use super::syntax::Opcode;
use super::{Family, Form, double};

pub const FAMILIES: &[Family] = &[
    ("rcp|sqrt|rsqrt|sin|cos|lg2|ex2 approx ftz? f32", elementary),
    ("tanh approx f32|HALF|BFLOAT", elementary),
    ("ex2 approx HALF", elementary),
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
    let compute = active_elements(of, move |[a, ..]: [u64; 4]| mode.write(function(mode.read(a))));
    Form::uniform(of, 1, compute)
}

/// `div.approx` multiplies by a reciprocal, which is zero where it would be subnormal.
fn divide(opcode: &Opcode) -> Form {
    let mode = Mode::of(opcode);
    let limit = if opcode.has("full") { f64::INFINITY } else { (1u128 << 126) as f64 };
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
