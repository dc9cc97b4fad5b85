//! Float instructions that need no rounding: they change a sign, or choose an operand.

use super::format::Format;
use super::lanes::{every_element, every_lane};
use super::syntax::Opcode;
use super::{Family, Form};

pub const FAMILIES: &[Family] = &[
    ("abs|neg ftz? f32|HALF", change_sign),
    ("abs|neg f64|BFLOAT", change_sign),
    ("copysign f32|f64", copy_sign),
    ("min|max ftz? NaN? f32|HALF", extreme),
    ("min|max ftz? NaN? xorsign abs f32|HALF", extreme),
    ("min|max NaN? BFLOAT", extreme),
    ("min|max NaN? xorsign abs BFLOAT", extreme),
    ("min|max f64", extreme),
];

/// What becomes of a NaN that passes through an instruction.
#[inline]
fn pass_nan(format: Format, nan: u64) -> u64 {
    if format == Format::F64 { nan | format.quiet() } else { format.canonical_nan() }
}

/// A GPU does these by adding to -0, so a NaN fares as it does in a sum.
fn change_sign(opcode: &Opcode) -> Form {
    let (of, flushes, negates) = (opcode.of(), opcode.has("ftz"), opcode.name == "neg");
    let format = of.format;
    let compute = every_element(of, move |[a, ..]: [u64; 4]| {
        let a = format.flush(a, flushes);
        let changed = if negates { a ^ format.sign() } else { format.magnitude(a) };
        if format.is_nan(a) { pass_nan(format, a) } else { changed }
    });
    Form::uniform(of, 1, compute)
}

/// The sign comes first, unlike in C.
fn copy_sign(opcode: &Opcode) -> Form {
    let sign = opcode.of().format.sign();
    Form::uniform(opcode.of(), 2, every_lane(move |[a, b, ..]: [u64; 4]| a & sign | b & !sign))
}

fn extreme(opcode: &Opcode) -> Form {
    let (of, wants_least) = (opcode.of(), opcode.name == "min");
    let [flushes, keeps_nan, by_magnitude] = ["ftz", "NaN", "abs"].map(|word| opcode.has(word));
    let (format, sign) = (of.format, of.format.sign());
    // A key that sorts as the values do, with -0 below +0.
    let rank = move |bits: u64| {
        let magnitude = format.magnitude(bits) as i64;
        if by_magnitude || bits & sign == 0 { magnitude } else { !magnitude }
    };
    let compute = every_element(of, move |[a, b, ..]: [u64; 4]| {
        let (a, b) = (format.flush(a, flushes), format.flush(b, flushes));
        let (a_is_nan, b_is_nan) = (format.is_nan(a), format.is_nan(b));
        let takes_a = !a_is_nan & (b_is_nan | ((rank(a) < rank(b)) == wants_least));
        let chosen = if takes_a { a } else { b };
        if a_is_nan & b_is_nan | keeps_nan & (a_is_nan | b_is_nan) {
            pass_nan(format, b)
        } else if by_magnitude {
            format.magnitude(chosen) | (a ^ b) & sign
        } else {
            chosen
        }
    });
    Form::uniform(of, 2, compute)
}
