//! Float instructions that need no rounding: they change a sign, or choose an operand.

use super::format::Format;
use super::lanes::{every_float, every_lane};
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
    let compute = every_float(
        of,
        #[inline(always)]
        move |format, [a, ..]| {
            let a = format.flush(a, flushes);
            let changed = if negates { a ^ format.sign() } else { format.magnitude(a) };
            if format.is_nan(a) { pass_nan(format, a) } else { changed }
        },
    );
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
    let compute = every_float(
        of,
        #[inline(always)]
        move |format, [a, b, ..]| {
            // A key that sorts as the values do, with -0 below +0.
            let rank = |bits: u64| {
                let magnitude = format.magnitude(bits) as i64;
                if by_magnitude | (bits & format.sign() == 0) { magnitude } else { !magnitude }
            };
            let (a, b) = (format.flush(a, flushes), format.flush(b, flushes));
            let (a_is_nan, b_is_nan) = (format.is_nan(a), format.is_nan(b));
            let takes_a = !a_is_nan & (b_is_nan | ((rank(a) < rank(b)) == wants_least));
            let chosen = if takes_a { a } else { b };
            if a_is_nan & b_is_nan | keeps_nan & (a_is_nan | b_is_nan) {
                pass_nan(format, b)
            } else if by_magnitude {
                format.magnitude(chosen) | (a ^ b) & format.sign()
            } else {
                chosen
            }
        },
    );
    Form::uniform(of, 2, compute)
}

#[cfg(test)]
mod tests {
    use crate::arithmetic::testing::{check, double, single};

    #[test]
    fn signs() {
        check(&[
            ("neg.f32", &[0], 0x8000_0000),
            ("neg.ftz.f32", &[1], 0x8000_0000),
            ("neg.f32", &[0x7fc0_0000], 0x7fff_ffff),
            ("abs.f64", &[double(-2.0)], double(2.0)),
            ("abs.f64", &[0xfff8_0000_0000_0005], 0xfff8_0000_0000_0005),
            ("abs.f16x2", &[0xbc00_8001], 0x3c00_0001),
            ("copysign.f32", &[single(-1.0), single(2.0)], single(-2.0)),
        ]);
    }

    #[test]
    fn extremes_order_zeros_and_skip_nans() {
        let nan = 0x7fc0_0001;
        check(&[
            ("min.f32", &[single(-1.0), single(-2.0)], single(-2.0)),
            ("min.f32", &[0, 0x8000_0000], 0x8000_0000),
            ("min.f32", &[0x8000_0000, 0], 0x8000_0000),
            ("max.f64", &[0, double(-0.0)], 0),
            ("max.f32", &[nan, single(-1.0)], single(-1.0)),
            ("max.f32", &[single(-1.0), nan], single(-1.0)),
            ("max.f32", &[nan, nan], 0x7fff_ffff),
            ("max.NaN.f32", &[nan, 0], 0x7fff_ffff),
            ("max.ftz.f32", &[1, 2], 0),
            ("min.f64", &[0x7ff8_0000_0000_0001, 0x7ff0_0000_0000_0002], 0x7ff8_0000_0000_0002),
            ("min.xorsign.abs.f32", &[single(-3.0), single(2.0)], single(-2.0)),
            ("max.bf16x2", &[0x3f80_7fc0, 0x4000_bf80], 0x4000_bf80),
        ]);
    }
}
