//! Moves, selections, Boolean operations and shifts.

use super::lanes::{Scalar, every_lane};
use super::syntax::Opcode;
use super::{Class, Family, Form, Type};

pub const FAMILIES: &[Family] = &[
    ("mov pred|BITS|SIGNED|UNSIGNED|f32|f64", |opcode| bitwise(opcode, 1, |[a, ..]| a).routing()),
    ("not pred|BITS", |opcode| bitwise(opcode, 1, |[a, ..]| !a).routing()),
    ("and pred|BITS", |opcode| bitwise(opcode, 2, |[a, b, ..]| a & b).routing()),
    ("or pred|BITS", |opcode| bitwise(opcode, 2, |[a, b, ..]| a | b).routing()),
    ("xor pred|BITS", |opcode| bitwise(opcode, 2, |[a, b, ..]| a ^ b)),
    ("lop3 b32", |opcode| bitwise(opcode, 4, truth_table)),
    ("cnot BITS", is_zero),
    ("selp BITS|SIGNED|UNSIGNED|f32|f64", select),
    ("slct BITS|SIGNED|UNSIGNED|f32|f64 s32", select_by_sign),
    ("slct ftz? BITS|SIGNED|UNSIGNED|f32|f64 f32", select_by_sign),
    ("shl BITS", shift),
    ("shr BITS|SIGNED|UNSIGNED", shift),
    ("shf l|r clamp|wrap b32", funnel_shift),
];

fn bitwise(opcode: &Opcode, arity: usize, scalar: impl Scalar) -> Form {
    Form::uniform(opcode.of(), arity, every_lane(scalar))
}

fn truth_table([a, b, c, table]: [u64; 4]) -> u64 {
    let wherever = |bits: u64, is: u64| if is & 1 == 1 { bits } else { !bits };
    let minterm = |row| wherever(a, row >> 2) & wherever(b, row >> 1) & wherever(c, row);
    (0..8).filter(|row| table >> row & 1 == 1).fold(0, |bits, row| bits | minterm(row))
}

fn is_zero(opcode: &Opcode) -> Form {
    let mask = opcode.of().mask();
    bitwise(opcode, 1, move |[a, ..]| u64::from(a & mask == 0))
}

fn select(opcode: &Opcode) -> Form {
    let of = opcode.of();
    // An `if` would choose which row to load from, and that does not vectorise.
    let compute = every_lane(|[a, b, c, _]: [u64; 4]| b ^ (a ^ b) & (c & 1).wrapping_neg());
    Form::new(of, &[of, of, Type::PREDICATE], compute).routing()
}

fn select_by_sign(opcode: &Opcode) -> Form {
    let (of, by, flushes) = (opcode.types[0], opcode.types[1], opcode.has("ftz"));
    let compute = every_lane(move |[a, b, c, _]: [u64; 4]| {
        let takes_a = match by.class {
            Class::Float => f32::from_bits(by.format.flush(c, flushes) as u32) >= 0.0,
            _ => c as i32 >= 0,
        };
        if takes_a { a } else { b }
    });
    Form::new(of, &[of, of, by], compute).routing()
}

/// The distance does not wrap: past the width, every bit is shifted out.
fn shift(opcode: &Opcode) -> Form {
    let of = opcode.of();
    let compute = match (opcode.name, of.class) {
        ("shl", _) => every_lane(|[a, b, ..]: [u64; 4]| a.unbounded_shl(b as u32)),
        (_, Class::Signed) => every_lane(move |[a, b, ..]: [u64; 4]| {
            (of.extend(a) as i64 >> (b as u32).min(63)) as u64
        }),
        _ => every_lane(move |[a, b, ..]: [u64; 4]| (a & of.mask()).unbounded_shr(b as u32)),
    };
    Form::new(of, &[of, Type::U32], compute).routing()
}

/// A count of bits, which `.clamp` limits to 32 and `.wrap` takes modulo 32.
pub fn bit_count(opcode: &Opcode) -> impl Fn(u64) -> u32 + Copy + use<> {
    let clamps = opcode.has("clamp");
    move |bits| if clamps { (bits as u32).min(32) } else { bits as u32 % 32 }
}

fn funnel_shift(opcode: &Opcode) -> Form {
    let (of, goes_left, count) = (opcode.of(), opcode.has("l"), bit_count(opcode));
    let compute = every_lane(move |[low, high, distance, _]: [u64; 4]| {
        let joined = high << 32 | low & 0xffff_ffff;
        joined >> if goes_left { 32 - count(distance) } else { count(distance) }
    });
    Form::new(of, &[of, of, Type::U32], compute).routing()
}

#[cfg(test)]
mod tests {
    use crate::arithmetic::testing::{check, check_against, minus, single};

    #[test]
    fn shifts_past_the_width_leave_nothing_but_the_sign() {
        check(&[
            ("shl.b32", &[3, 31], 0x8000_0000),
            ("shl.b32", &[3, 32], 0),
            ("shl.b64", &[3, 64], 0),
            ("shl.b16", &[3, 0x1_0000], 0),
            ("shr.u16", &[0x8000, 15], 1),
            ("shr.b64", &[1 << 63, 256], 0),
            ("shr.s32", &[0x8000_0000, 4], 0xf800_0000),
            ("shr.s64", &[1 << 63, 0xffff_ffff], minus(1)),
            ("shf.l.wrap.b32", &[0x89ab_cdef, 0x0123_4567, 36], 0x1234_5678),
            ("shf.l.clamp.b32", &[0x89ab_cdef, 0x0123_4567, 36], 0x89ab_cdef),
            ("shf.r.wrap.b32", &[0x89ab_cdef, 0x0123_4567, 36], 0x789a_bcde),
            ("shf.r.clamp.b32", &[0x89ab_cdef, 0x0123_4567, 36], 0x0123_4567),
        ]);
    }

    #[test]
    fn boolean_operations() {
        check(&[
            ("and.b16", &[0b1100, 0b1010], 0b1000),
            ("or.b32", &[0b1100, 0b1010], 0b1110),
            ("xor.b64", &[0b1100, 0b1010], 0b0110),
            ("not.pred", &[1], 0),
            ("cnot.b32", &[0], 1),
            ("cnot.b64", &[1 << 40], 0),
        ]);
        check_against("lop3.b32", |[a, b, c, table]| {
            let row = |at: u64| (a >> at & 1) << 2 | (b >> at & 1) << 1 | c >> at & 1;
            Some((0..32).map(|at| (table >> row(at) & 1) << at).sum())
        });
        // The ISA defines a table as what the operation makes of these three bytes.
        check(&[("lop3.b32", &[0xf0, 0xcc, 0xaa, 0x1a], 0x1a)]);
    }

    #[test]
    fn selections() {
        check(&[
            ("selp.u32", &[5, 6, 1], 5),
            ("selp.u32", &[5, 6, 0], 6),
            ("slct.u32.s32", &[5, 6, 0], 5),
            ("slct.u32.s32", &[5, 6, 0x8000_0000], 6),
            ("slct.u32.f32", &[5, 6, single(-0.0)], 5),
            ("slct.u32.f32", &[5, 6, 0x7fc0_0000], 6),
            ("slct.u32.f32", &[5, 6, 0x8000_0001], 6),
            ("slct.ftz.u32.f32", &[5, 6, 0x8000_0001], 5),
        ]);
    }
}
