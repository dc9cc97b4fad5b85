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

#[cfg(test)]
mod tests {
    use crate::arithmetic::testing::{form, run};

    /// Runs one instruction on each limb, from the lowest, passing the carry along.
    fn chain(steps: &[(&str, &[u64])]) -> u128 {
        let (mut total, mut at, mut carry) = (0, 0, 0);
        for &(opcode, operands) in steps {
            let form = form(opcode);
            let mut operands = operands.to_vec();
            operands.extend(form.reads_carry.then_some(carry));
            total |= u128::from(run(&form.compute, &operands) & form.result.mask()) << at;
            at += form.result.bits;
            carry = form.second.map_or(carry, |second| run(&second, &operands));
        }
        total
    }

    #[test]
    fn limbs_add_and_subtract_as_a_whole() {
        let values = [0, 1, u64::MAX.into(), 1 << 64, 1 << 127, u128::MAX, u128::MAX / 7];
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            let [l0, l1, l2] = [0, 32, 64].map(|at| [(a >> at) as u64, (b >> at) as u64]);
            let sum = chain(&[("add.cc.u32", &l0), ("addc.cc.s32", &l1), ("addc.u64", &l2)]);
            let difference = chain(&[("sub.cc.s32", &l0), ("subc.cc.u32", &l1), ("subc.s64", &l2)]);
            assert_eq!([sum, difference], [a.wrapping_add(b), a.wrapping_sub(b)]);
        }
    }

    #[test]
    fn a_product_carries_into_its_upper_half() {
        let m = u64::MAX;
        let total = chain(&[("mad.lo.cc.u64", &[m, m, m]), ("madc.hi.u64", &[m, m, 0])]);
        assert_eq!(total, u128::from(m) << 64);
    }

    #[test]
    fn the_flag_is_clear_after_a_borrow() {
        let flag = |a, b| chain(&[("sub.cc.u32", &[a, b]), ("addc.u32", &[0, 0])]) >> 32;
        assert_eq!([flag(1, 2), flag(2, 2)], [0, 1]);
    }
}
