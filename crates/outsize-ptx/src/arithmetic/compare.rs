//! Comparisons. Two values stand in one of four ways, and a relation is a set of those ways, so
//! one loop for integers and one for floats serve every relation.

use std::num::FpCategory;

use super::format::Format;
use super::lanes::{Scalar, active_lanes, every_float, every_lane};
use super::syntax::Opcode;
use super::{Class, Compute, Family, Form, Type};

pub const FAMILIES: &[Family] = &[
    ("setp eq|ne BOOL? BITS", set_predicate),
    ("setp eq|ne|lt|le|gt|ge BOOL? SIGNED|UNSIGNED", set_predicate),
    ("setp lo|ls|hi|hs BOOL? UNSIGNED", set_predicate),
    ("setp RELATION BOOL? ftz? f32|HALF", set_predicate),
    ("setp RELATION BOOL? f64|BFLOAT", set_predicate),
    ("set eq|ne BOOL? s32|u32|f32|f16|bf16 BITS", set),
    ("set eq|ne|lt|le|gt|ge BOOL? s32|u32|f32|f16|bf16 SIGNED|UNSIGNED", set),
    ("set lo|ls|hi|hs BOOL? s32|u32|f32|f16|bf16 UNSIGNED", set),
    ("set RELATION BOOL? ftz? s32|u32|f32|f16 f32", set),
    ("set RELATION BOOL? s32|u32|f32|f16|bf16 f64", set),
    ("set RELATION BOOL? ftz? s16|u16|s32|u32|f16 f16", set),
    ("set RELATION BOOL? s16|u16|s32|u32|bf16 bf16", set),
    ("set RELATION BOOL? bf16 f16|f32", set),
    ("set RELATION BOOL? ftz? s32|u32|f16x2 f16x2", set),
    ("set RELATION BOOL? s32|u32|bf16x2 bf16x2", set),
    ("testp finite|infinite|number|notanumber|normal|subnormal f32|f64", test),
];

const LESS: u64 = 1;
const EQUAL: u64 = 2;
const GREATER: u64 = 4;
const UNORDERED: u64 = 8;
const ALWAYS: u64 = LESS | EQUAL | GREATER | UNORDERED;

const RELATIONS: [(&str, u64); 18] = [
    ("eq", EQUAL),
    ("ne", LESS | GREATER),
    ("lt", LESS),
    ("le", LESS | EQUAL),
    ("gt", GREATER),
    ("ge", GREATER | EQUAL),
    ("lo", LESS),
    ("ls", LESS | EQUAL),
    ("hi", GREATER),
    ("hs", GREATER | EQUAL),
    ("equ", UNORDERED | EQUAL),
    ("neu", UNORDERED | LESS | GREATER),
    ("ltu", UNORDERED | LESS),
    ("leu", UNORDERED | LESS | EQUAL),
    ("gtu", UNORDERED | GREATER),
    ("geu", UNORDERED | GREATER | EQUAL),
    ("num", LESS | EQUAL | GREATER),
    ("nan", UNORDERED),
];

#[inline]
fn standing<T: Ord>(a: T, b: T) -> u64 {
    let unless_less = if a == b { EQUAL } else { GREATER };
    if a < b { LESS } else { unless_less }
}

#[derive(Clone, Copy)]
struct Comparison {
    of: Type,
    flushes: bool,
    /// The standings that give true when the third operand is false, and when it is true.
    accepted: [u64; 2],
}

impl Comparison {
    fn new(opcode: &Opcode, of: Type, is_inverted: bool) -> Self {
        let relation = opcode.choose(&RELATIONS).expect("the syntax demands a relation");
        let relation = if is_inverted { !relation } else { relation };
        let combined =
            [("and", [0, relation]), ("or", [relation, ALWAYS]), ("xor", [relation, !relation])];
        let accepted = opcode.choose(&combined).unwrap_or([relation; 2]);
        Self { of, flushes: opcode.has("ftz"), accepted }
    }

    #[inline(always)]
    fn accepts(self, standing: u64, predicate: u64) -> bool {
        let (if_false, if_true) = (self.accepted[0] & standing, self.accepted[1] & standing);
        (if predicate & 1 == 0 { if_false } else { if_true }) != 0
    }

    /// A key that sorts as the numbers do, with -0 equal to +0.
    #[inline(always)]
    fn rank(self, format: Format, bits: u64) -> i64 {
        let magnitude = format.magnitude(format.flush(bits, self.flushes)) as i64;
        if bits & format.sign() == 0 { magnitude } else { magnitude.wrapping_neg() }
    }

    #[inline(always)]
    fn holds_for_floats(self, format: Format, a: u64, b: u64, predicate: u64) -> bool {
        let ordered = standing(self.rank(format, a), self.rank(format, b));
        let is_unordered = format.is_nan(a) | format.is_nan(b);
        self.accepts(if is_unordered { UNORDERED } else { ordered }, predicate)
    }

    /// Gives `truth` or 0. Of a pair, it compares the lower element.
    fn compute(self, truth: u64) -> Compute {
        let of = self.of.element();
        let answer = move |holds| if holds { truth } else { 0 };
        if of.class == Class::Float {
            every_float(
                of,
                #[inline(always)]
                move |format, [a, b, c, _]| answer(self.holds_for_floats(format, a, b, c)),
            )
        } else {
            every_lane(
                #[inline(always)]
                move |[a, b, c, _]: [u64; 4]| {
                    answer(self.accepts(standing(of.rank(a), of.rank(b)), c))
                },
            )
        }
    }

    /// Gives 1 or 0 for the element of a pair that starts at bit `at`.
    fn element(self, at: u32) -> impl Scalar {
        let format = self.of.format;
        move |[a, b, c, _]: [u64; 4]| u64::from(self.holds_for_floats(format, a >> at, b >> at, c))
    }
}

fn operands(opcode: &Opcode, of: Type) -> Vec<Type> {
    let combines = ["and", "or", "xor"].iter().any(|word| opcode.has(word));
    if combines { vec![of, of, Type::PREDICATE] } else { vec![of, of] }
}

fn set_predicate(opcode: &Opcode) -> Form {
    let of = opcode.of();
    let comparison = Comparison::new(opcode, of, false);
    let second = if of.is_pair {
        Some(active_lanes(comparison.element(16)))
    } else if of.class == Class::Float && of.bits == 16 {
        None
    } else {
        Some(Comparison::new(opcode, of, true).compute(1))
    };
    Form { second, ..Form::new(Type::PREDICATE, &operands(opcode, of), comparison.compute(1)) }
}

fn set(opcode: &Opcode) -> Form {
    let (result, of) = (opcode.types[0], opcode.types[1]);
    let comparison = Comparison::new(opcode, of, false);
    let truth = if result.class == Class::Float { result.format.one() } else { result.mask() };
    let compute = if of.is_pair {
        let (low, high) = (comparison.element(0), comparison.element(16));
        active_lanes(move |operands| (high(operands) << 16 | low(operands)) * (truth & 0xffff))
    } else {
        comparison.compute(truth)
    };
    Form::new(result, &operands(opcode, of), compute)
}

fn test(opcode: &Opcode) -> Form {
    use FpCategory::{Infinite, Nan, Normal, Subnormal, Zero};
    let properties: [(&str, &'static [FpCategory]); 6] = [
        ("finite", &[Zero, Subnormal, Normal]),
        ("infinite", &[Infinite]),
        ("number", &[Zero, Subnormal, Normal, Infinite]),
        ("notanumber", &[Nan]),
        ("normal", &[Zero, Normal]),
        ("subnormal", &[Subnormal]),
    ];
    let accepted = opcode.choose(&properties).expect("the syntax demands a property");
    let of = opcode.of();
    let compute = active_lanes(move |[a, ..]: [u64; 4]| {
        let category = match of.format {
            Format::F32 => f32::from_bits(a as u32).classify(),
            _ => f64::from_bits(a).classify(),
        };
        accepted.contains(&category).into()
    });
    Form::new(Type::PREDICATE, &[of], compute)
}

#[cfg(test)]
mod tests {
    use std::cmp::Ordering::{self, Equal, Greater, Less};

    use rustc_apfloat::Float;

    use crate::arithmetic::testing::{check, check_against, for_soft_floats, form, run, single};

    type Relation = fn(Ordering) -> bool;

    const ORDERED: [(&str, Relation); 6] = [
        ("eq", Ordering::is_eq),
        ("ne", Ordering::is_ne),
        ("lt", Ordering::is_lt),
        ("le", Ordering::is_le),
        ("gt", Ordering::is_gt),
        ("ge", Ordering::is_ge),
    ];

    #[test]
    fn relations_agree_with_rust() {
        for (name, holds) in ORDERED {
            check_against(&format!("setp.{name}.u64"), |[a, b, ..]| Some(holds(a.cmp(&b)).into()));
            check_against(&format!("setp.{name}.s16"), |[a, b, ..]| {
                Some(holds((a as i16).cmp(&(b as i16))).into())
            });
            for (suffix, if_unordered) in [("", false), ("u", true)] {
                for_soft_floats!(F, of => {
                    check_against(&format!("setp.{name}{suffix}.{of}"), |[a, b, ..]| {
                        let order = F::from_bits(a.into()).partial_cmp(&F::from_bits(b.into()));
                        Some(order.map_or(if_unordered, holds).into())
                    });
                });
            }
        }
        let unsigned = [
            ("lo", Less, Less),
            ("ls", Less, Equal),
            ("hi", Greater, Greater),
            ("hs", Equal, Greater),
        ];
        for (name, from, to) in unsigned {
            check_against(&format!("setp.{name}.u32"), |[a, b, ..]| {
                Some((from..=to).contains(&a.cmp(&b)).into())
            });
        }
    }

    #[test]
    fn the_second_predicate_is_inverted_before_it_is_combined() {
        let both = |opcode, operands: &[u64]| {
            let form = form(opcode);
            [form.compute, form.second.unwrap()].map(|compute| run(&compute, operands) & 1)
        };
        assert_eq!(both("setp.lt.s32", &[1, 2]), [1, 0]);
        assert_eq!(both("setp.lt.f32", &[0x7fc0_0000, 0]), [0, 1]);
        assert_eq!([0, 1].map(|c| both("setp.lt.and.s32", &[1, 2, c])), [[0, 0], [1, 0]]);
        assert_eq!([0, 1].map(|c| both("setp.lt.or.s32", &[1, 2, c])), [[1, 0], [1, 1]]);
        assert_eq!([0, 1].map(|c| both("setp.lt.xor.s32", &[1, 2, c])), [[1, 0], [0, 1]]);
        // For a pair, it is the upper comparison instead.
        assert_eq!(both("setp.gt.f16x2", &[0x3c00_3c00, 0]), [1, 1]);
        assert_eq!(both("setp.gt.f16x2", &[0x3c00_bc00, 0]), [0, 1]);
    }

    #[test]
    fn truth_depends_on_the_type() {
        check(&[
            ("set.eq.u32.s64", &[4, 4], 0xffff_ffff),
            ("set.eq.f32.s64", &[4, 4], single(1.0)),
            ("set.eq.f32.s64", &[4, 5], 0),
            ("set.nan.bf16.f32", &[0, 0x7fc0_0000], 0x3f80),
            ("set.num.u16.f16", &[0, 0x7c01], 0),
            ("set.gt.f16x2.f16x2", &[0x3c00_bc00, 0], 0x3c00_0000),
            ("set.lt.u32.bf16x2", &[0x3f80_bf80, 0], 0x0000_ffff),
            ("setp.eq.ftz.f32", &[1, 0x8000_0002], 1),
        ]);
    }

    #[test]
    fn properties() {
        let values = [0.0, 1e-40, 1.0, f32::NEG_INFINITY, f32::NAN];
        let answers = [
            ("finite", [1, 1, 1, 0, 0]),
            ("infinite", [0, 0, 0, 1, 0]),
            ("number", [1, 1, 1, 1, 0]),
            ("notanumber", [0, 0, 0, 0, 1]),
            ("normal", [1, 0, 1, 0, 0]),
            ("subnormal", [0, 1, 0, 0, 0]),
        ];
        for (name, expected) in answers {
            let form = form(&format!("testp.{name}.f32"));
            assert_eq!(
                values.map(|value| run(&form.compute, &[single(value)])),
                expected,
                "{name}"
            );
        }
        check(&[("testp.subnormal.f64", &[1 << 51], 1)]);
    }
}
