//! Comparisons. Two values stand in one of four ways, and a relation is a set of those ways, so
//! one loop for integers and one for floats serve every relation.

use std::num::FpCategory;

use super::format::Format;
use super::lanes::{Scalar, active_lanes, every_lane};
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
    ("set lo|ls|hi|hs BOOL? s32|u32|f32 UNSIGNED", set),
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

    #[inline]
    fn accepts(self, standing: u64, predicate: u64) -> bool {
        standing & if predicate & 1 == 0 { self.accepted[0] } else { self.accepted[1] } != 0
    }

    #[inline]
    fn holds_for_integers(self, a: u64, b: u64, predicate: u64) -> bool {
        self.accepts(standing(self.of.rank(a), self.of.rank(b)), predicate)
    }

    #[inline]
    fn holds_for_floats(self, a: u64, b: u64, predicate: u64) -> bool {
        let format = self.of.format;
        let rank = |bits| {
            let magnitude = format.magnitude(format.flush(bits, self.flushes)) as i64;
            if bits & format.sign() == 0 { magnitude } else { magnitude.wrapping_neg() }
        };
        let is_unordered = format.is_nan(a) | format.is_nan(b);
        self.accepts(if is_unordered { UNORDERED } else { standing(rank(a), rank(b)) }, predicate)
    }

    /// Gives `truth` or 0.
    fn compute(self, truth: u64) -> Compute {
        let answer = move |holds| if holds { truth } else { 0 };
        if self.of.class == Class::Float {
            every_lane(move |[a, b, c, _]: [u64; 4]| answer(self.holds_for_floats(a, b, c)))
        } else {
            every_lane(move |[a, b, c, _]: [u64; 4]| answer(self.holds_for_integers(a, b, c)))
        }
    }

    /// Gives 1 or 0 for the element of a pair that starts at bit `at`.
    fn element(self, at: u32) -> impl Scalar {
        move |[a, b, c, _]: [u64; 4]| u64::from(self.holds_for_floats(a >> at, b >> at, c))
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
