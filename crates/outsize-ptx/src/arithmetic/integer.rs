//! Integer arithmetic. The low bits of a sum or product do not depend on the upper bits of its
//! operands, so most of it is done in 64 bits whatever the type.

use super::lanes::{active_lanes, every_element, every_lane};
use super::syntax::Opcode;
use super::{Class, Family, Form, Type};

pub const FAMILIES: &[Family] = &[
    ("add SIGNED|UNSIGNED|s16x2|u16x2", |opcode| {
        let of = opcode.of();
        Form::uniform(of, 2, every_element(of, |[a, b, ..]: [u64; 4]| a.wrapping_add(b)))
    }),
    ("sub SIGNED|UNSIGNED", |opcode| {
        Form::uniform(opcode.of(), 2, every_lane(|[a, b, ..]: [u64; 4]| a.wrapping_sub(b)))
    }),
    ("neg SIGNED", |opcode| {
        Form::uniform(opcode.of(), 1, every_lane(|[a, ..]: [u64; 4]| a.wrapping_neg()))
    }),
    ("abs SIGNED", absolute),
    ("add|sub sat s32", saturating_sum),
    ("mul|mad lo|hi SIGNED|UNSIGNED", multiply),
    ("mul|mad wide s16|s32|u16|u32", multiply),
    ("mul24|mad24 lo|hi s32|u32", multiply_part),
    ("mad|mad24 hi sat s32", multiply_part),
    ("div|rem SIGNED|UNSIGNED", divide),
    ("min|max SIGNED|UNSIGNED|s16x2|u16x2", extreme),
    ("min|max relu s32|s16x2", extreme),
    ("sad SIGNED|UNSIGNED", sum_of_difference),
    ("dp4a s32|u32 s32|u32", dot_product),
    ("dp2a lo|hi s32|u32 s32|u32", dot_product),
    ("vabsdiff2|vabsdiff4 u32 u32 u32 add?", packed_differences),
];

fn absolute(opcode: &Opcode) -> Form {
    let of = opcode.of();
    Form::uniform(of, 1, every_lane(move |[a, ..]: [u64; 4]| (of.extend(a) as i64).unsigned_abs()))
}

fn saturating_sum(opcode: &Opcode) -> Form {
    let (of, sign) = (opcode.of(), if opcode.name == "sub" { -1 } else { 1 });
    let sum = move |[a, b, ..]: [u64; 4]| of.saturate(of.value(a) + sign * of.value(b));
    Form::uniform(of, 2, active_lanes(sum))
}

/// A `mul` is a `mad` whose third operand is zero.
fn arity(opcode: &Opcode) -> usize {
    if opcode.name.starts_with("mad") { 3 } else { 2 }
}

/// The upper half of a product.
#[inline]
pub fn multiply_high(of: Type, a: u64, b: u64) -> u64 {
    (of.value(a).wrapping_mul(of.value(b)) >> of.bits) as u64
}

fn multiply(opcode: &Opcode) -> Form {
    let of = opcode.of();
    let result = if opcode.has("wide") { Type::plain(of.class, 2 * of.bits) } else { of };
    let compute = if opcode.has("hi") && of.bits <= 32 {
        // Division by a constant compiles to this.
        every_lane(move |[a, b, c, _]: [u64; 4]| {
            of.extend(a).wrapping_mul(of.extend(b)).wrapping_shr(of.bits).wrapping_add(c)
        })
    } else if opcode.has("hi") {
        active_lanes(move |[a, b, c, _]: [u64; 4]| multiply_high(of, a, b).wrapping_add(c))
    } else if opcode.has("wide") {
        every_lane(move |[a, b, c, _]: [u64; 4]| {
            of.extend(a).wrapping_mul(of.extend(b)).wrapping_add(c)
        })
    } else if of.bits <= 32 {
        // Vector units have this multiplication, and lack that of 64 bits.
        every_lane(|[a, b, c, _]: [u64; 4]| ((a as u32 as u64) * (b as u32 as u64)).wrapping_add(c))
    } else {
        every_lane(|[a, b, c, _]: [u64; 4]| a.wrapping_mul(b).wrapping_add(c))
    };
    Form::new(result, &[of, of, result][..arity(opcode)], compute)
}

/// The lowest or highest 32 bits of a product of 48 or 64.
fn multiply_part(opcode: &Opcode) -> Form {
    let (of, saturates) = (opcode.of(), opcode.has("sat"));
    let factor = if opcode.name.ends_with("24") { Type::plain(of.class, 24) } else { of };
    let shift = if opcode.has("hi") { 2 * factor.bits - 32 } else { 0 };
    let compute = active_lanes(move |[a, b, c, _]: [u64; 4]| {
        let sum = ((factor.value(a) * factor.value(b)) >> shift) + of.value(c);
        if saturates { of.saturate(sum) } else { sum as u64 }
    });
    Form::uniform(of, arity(opcode), compute)
}

/// Dividing by zero gives all ones, as quotient and as remainder.
fn divide(opcode: &Opcode) -> Form {
    let (of, wants_remainder) = (opcode.of(), opcode.name == "rem");
    let compute = active_lanes(move |[a, b, ..]: [u64; 4]| {
        let (a, b) = (of.extend(a), of.extend(b));
        let quotient = match of.class {
            _ if b == 0 => return u64::MAX,
            Class::Signed => (a as i64).wrapping_div(b as i64) as u64,
            _ => a / b,
        };
        if wants_remainder { a.wrapping_sub(quotient.wrapping_mul(b)) } else { quotient }
    });
    Form::uniform(of, 2, compute)
}

fn extreme(opcode: &Opcode) -> Form {
    let (of, wants_least) = (opcode.of().element(), opcode.name == "min");
    let floor = if opcode.has("relu") { of.rank(0) } else { 0 };
    let compute = every_element(opcode.of(), move |[a, b, ..]: [u64; 4]| {
        let chosen = if (of.rank(a) < of.rank(b)) == wants_least { a } else { b };
        if of.rank(chosen) < floor { 0 } else { chosen }
    });
    Form::uniform(opcode.of(), 2, compute)
}

fn sum_of_difference(opcode: &Opcode) -> Form {
    let of = opcode.of();
    let sum = move |[a, b, c, _]: [u64; 4]| of.rank(a).abs_diff(of.rank(b)).wrapping_add(c);
    Form::uniform(of, 3, every_lane(sum))
}

fn dot_product(opcode: &Opcode) -> Form {
    let (left, right) = (opcode.types[0], opcode.types[1]);
    let count = if opcode.name == "dp4a" { 4 } else { 2 };
    let first = if opcode.has("hi") { 2 } else { 0 };
    let (part, byte) = (Type::plain(left.class, 32 / count), Type::plain(right.class, 8));
    let compute = active_lanes(move |[a, b, c, _]: [u64; 4]| {
        let term = |i| part.value(a >> (i * part.bits)) * byte.value(b >> (8 * (first + i)));
        c.wrapping_add((0..count).map(term).sum::<i128>() as u64)
    });
    let sum = if left == right { left } else { Type::S32 };
    Form::new(sum, &[left, right, sum], compute)
}

/// The only video instructions that `__vadd4` and its kin still compile to.
fn packed_differences(opcode: &Opcode) -> Form {
    let part = Type::plain(Class::Unsigned, if opcode.name == "vabsdiff4" { 8 } else { 16 });
    let accumulates = opcode.has("add");
    let compute = active_lanes(move |[a, b, c, _]: [u64; 4]| {
        let difference = |at: u32| part.extend(a >> at).abs_diff(part.extend(b >> at));
        let positions = (0..32).step_by(part.bits as usize);
        if accumulates {
            c.wrapping_add(positions.map(difference).sum())
        } else {
            positions.map(|at| difference(at) << at).sum()
        }
    });
    Form::uniform(Type::U32, 3, compute)
}

#[cfg(test)]
mod tests {
    use crate::arithmetic::testing::{check, check_against, minus};

    macro_rules! agree_with_rust {
    ($($name:literal $narrow:ident $wide:ident),*) => {$({
        let agree = |stem: &str, oracle: fn($narrow, $narrow, $narrow) -> Option<$narrow>| {
            check_against(&format!("{stem}.{}", $name), |[a, b, c, _]| {
                oracle(a as _, b as _, c as _).map(|value| value as u64)
            });
        };
        agree("add", |a, b, _| Some(a.wrapping_add(b)));
        agree("sub", |a, b, _| Some(a.wrapping_sub(b)));
        agree("mad.lo", |a, b, c| Some(a.wrapping_mul(b).wrapping_add(c)));
        agree("mad.hi", |a, b, c| {
            Some(c.wrapping_add(((a as $wide * b as $wide) >> $narrow::BITS) as _))
        });
        agree("div", |a, b, _| a.checked_div(b));
        agree("rem", |a, b, _| a.checked_rem(b));
        agree("min", |a, b, _| Some(a.min(b)));
        agree("max", |a, b, _| Some(a.max(b)));
        agree("sad", |a, b, c| Some(c.wrapping_add(a.abs_diff(b) as _)));
    })*};
}

    #[test]
    fn plain_forms_agree_with_rust() {
        agree_with_rust!("s16" i16 i32, "s32" i32 i64, "s64" i64 i128);
        agree_with_rust!("u16" u16 u32, "u32" u32 u64, "u64" u64 u128);
    }

    #[test]
    fn extremes_wrap_or_saturate() {
        check(&[
            ("abs.s32", &[0x8000_0000], 0x8000_0000),
            ("abs.s16", &[0xfffb], 5),
            ("neg.s64", &[5], minus(5)),
            ("add.sat.s32", &[0x7fff_ffff, 1], 0x7fff_ffff),
            ("sub.sat.s32", &[minus(2), 0x7fff_ffff], 0x8000_0000),
            ("mad.hi.sat.s32", &[0x4000_0000, 8, 0x7fff_fffe], 0x7fff_ffff),
            ("div.s64", &[1 << 63, minus(1)], 1 << 63),
            ("rem.s64", &[1 << 63, minus(1)], 0),
            ("div.s32", &[minus(5), 0], 0xffff_ffff),
            ("rem.u32", &[5, 0], 0xffff_ffff),
        ]);
    }

    #[test]
    fn products_of_other_widths() {
        check(&[
            ("mul.wide.s32", &[0xffff_fffe, 3], minus(6)),
            ("mul.wide.u32", &[0xffff_fffe, 3], 0x2_ffff_fffa),
            ("mad.wide.s16", &[0x8000, 0x8000, 1], 0x4000_0001),
            ("mul24.lo.s32", &[0x01ff_ffff, 3], minus(3)),
            ("mul24.hi.u32", &[0xff_ffff, 0xff_ffff], 0xffff_fe00),
            ("mad24.hi.s32", &[0x80_0000, 2, 1], minus(255)),
        ]);
    }

    #[test]
    fn packed_parts_stay_apart() {
        check(&[
            ("add.u16x2", &[0x0001_ffff, 0x0001_0001], 0x0002_0000),
            ("min.s16x2", &[0x8000_0005, 0x0001_0003], 0x8000_0003),
            ("min.s16x2.relu", &[0x8000_0005, 0x0001_0003], 0x0000_0003),
            ("max.relu.s32", &[minus(3), minus(4)], 0),
            ("dp4a.s32.u32", &[0xff01_0203, 0xff01_0101, 100], minus(149)),
            ("dp2a.hi.u32.s32", &[0xffff_0002, 0xff03_7777, 0], minus(65529)),
            ("dp2a.lo.s32.u32", &[0xffff_0002, 0x7777_ff03, 0], minus(249)),
            ("vabsdiff4.u32.u32.u32", &[0x00ff_0105, 0xff00_0301, 9], 0xffff_0204),
            ("vabsdiff2.u32.u32.u32.add", &[0x0000_0005, 0xffff_0001, 9], 0x1_000c),
        ]);
    }
}
