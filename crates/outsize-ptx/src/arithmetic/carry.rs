//! Arithmetic through the carry flag.
//!
//! A GPU subtracts by adding the complement, so after `sub.cc` the flag is set if there was *no*
//! borrow. The ISA says otherwise, but only code that mixes additions and subtractions can tell.

use super::integer::multiply_high;
use super::lanes::active_lanes;
use super::syntax::Opcode;
use super::{Family, Form};

pub const FAMILIES: &[Family] = &[
    ("add|sub cc s32|s64|u32|u64", with_carry),
    ("addc|subc cc? s32|s64|u32|u64", with_carry),
    ("mad lo|hi cc s32|s64|u32|u64", with_carry),
    ("madc lo|hi cc? s32|s64|u32|u64", with_carry),
];

fn with_carry(opcode: &Opcode) -> Form {
    let (of, is_high) = (opcode.of(), opcode.has("hi"));
    let (reads_carry, writes_carry) = (opcode.name.ends_with('c'), opcode.has("cc"));
    let [subtracts, multiplies] = ["sub", "mad"].map(|stem| opcode.name.starts_with(stem));
    let total = move |[a, b, c, d]: [u64; 4]| {
        let (left, right, carry) = if multiplies {
            (if is_high { multiply_high(of, a, b) } else { a.wrapping_mul(b) }, c, d)
        } else if subtracts {
            (a, !b, if reads_carry { c } else { 1 })
        } else {
            (a, b, c)
        };
        u128::from(left & of.mask()) + u128::from(right & of.mask()) + u128::from(carry & 1)
    };
    let sum = active_lanes(move |operands| total(operands) as u64);
    let carry = active_lanes(move |operands| (total(operands) >> of.bits) as u64);
    Form {
        second: writes_carry.then_some(carry),
        reads_carry,
        writes_carry,
        ..Form::uniform(of, if multiplies { 3 } else { 2 }, sum)
    }
}
