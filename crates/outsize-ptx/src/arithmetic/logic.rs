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
    let compute = every_lane(|[a, b, c, _]: [u64; 4]| if c & 1 == 1 { a } else { b });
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
