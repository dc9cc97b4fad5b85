//! How far a GPU's result may be from ours, according to the PTX ISA.

use std::f64::consts::PI;

use super::cases::Case;
use crate::arithmetic::format::Format;
use crate::arithmetic::syntax::Opcode;
use crate::arithmetic::{Class, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    WithinBound,
    Unspecified,
    Wrong,
}

enum Bound {
    Exact,
    /// In units of the last place.
    Units(u64),
    /// As a power of two.
    Absolute(f64),
    /// As a power of two.
    Relative(f64),
    Unspecified,
}

/// The verdict on two results that differ.
pub fn judge(opcode: &Opcode, of: Type, case: Case, results: [u64; 2]) -> Verdict {
    if of.class != Class::Float {
        return if is_unspecified(opcode, case) { Verdict::Unspecified } else { Verdict::Wrong };
    }
    let element = of.element();
    let verdict = |at: u32| {
        let part = |bits: u64| bits >> at & element.mask();
        judge_float(opcode, element, case.map(part), results.map(part))
    };
    if of.is_pair { verdict(0).max(verdict(element.bits)) } else { verdict(0) }
}

fn is_unspecified(opcode: &Opcode, [a, b, c, d]: Case) -> bool {
    let of = opcode.of();
    match opcode.name {
        "div" | "rem" => b == 0 || of.rank(a) == 0 && of.value(b) == -1,
        "bfe" => b.max(c) > 255,
        "bfi" => c.max(d) > 255,
        "fns" => b > 31,
        _ => false,
    }
}

fn judge_float(opcode: &Opcode, of: Type, [a, b, ..]: Case, results: [u64; 2]) -> Verdict {
    let format = if of.format == Format::TF32 { Format::F32 } else { of.format };
    let [ours, theirs] = results.map(|bits| format.widen(bits));
    // Our own result is rounded, so it may be half a unit from the truth.
    let rounding = (format.widen(results[0].wrapping_add(1)) - ours).abs() / 2.0;
    let is_within = |bound: f64| ours.is_finite() && (ours - theirs).abs() <= bound + rounding;
    let only_copies = ["mov", "selp", "slct", "copysign"].contains(&opcode.name);
    let is_allowed = match bound(opcode, format, format.widen(a), format.widen(b)) {
        _ if results[0] == results[1] => true,
        _ if ours.is_nan() && theirs.is_nan() && !only_copies => return Verdict::Unspecified,
        Bound::Unspecified => return Verdict::Unspecified,
        _ if ours.is_nan() || theirs.is_nan() => false,
        Bound::Exact => false,
        Bound::Units(units) => results[0].abs_diff(results[1]) <= units,
        Bound::Absolute(exponent) => is_within(libm::exp2(exponent)),
        Bound::Relative(exponent) => is_within(libm::exp2(exponent) * ours.abs()),
    };
    if is_allowed { Verdict::WithinBound } else { Verdict::Wrong }
}

fn bound(opcode: &Opcode, format: Format, a: f64, b: f64) -> Bound {
    if !opcode.has("approx") && !opcode.has("full") {
        return Bound::Exact;
    }
    match (opcode.name, format) {
        ("div", _) if opcode.has("approx") && b.abs() < f32::MIN_POSITIVE.into() => {
            Bound::Unspecified
        }
        _ if a == 0.0 || a.is_infinite() => Bound::Exact,
        // The ISA gives no bounds in `f64`. These are two units of the bits that are computed.
        (_, Format::F64) => Bound::Units(if opcode.has("ftz") { 2 << 32 } else { 2 }),
        ("div", _) | ("ex2", Format::F32) => Bound::Units(2),
        ("rcp", _) => Bound::Units(1),
        ("sqrt", _) => Bound::Relative(-23.0),
        ("rsqrt", _) => Bound::Relative(-22.9),
        ("sin" | "cos", _) if a.abs() <= 2.0 * PI => Bound::Absolute(-20.5),
        ("sin" | "cos", _) if a.abs() <= 100.0 * PI => Bound::Absolute(-14.7),
        ("lg2", _) if 0.5 < a && a < 2.0 => Bound::Absolute(-22.0),
        ("lg2", _) => Bound::Relative(-22.0),
        ("ex2", Format::F16) => Bound::Relative(-9.9),
        ("ex2", _) => Bound::Relative(-7.0),
        ("tanh", Format::F32) => Bound::Relative(-11.0),
        ("tanh", Format::F16) => Bound::Absolute(-10.987),
        ("tanh", _) => Bound::Absolute(-8.0),
        _ => Bound::Unspecified,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arithmetic::testing::{form, single};

    #[test]
    fn verdicts() {
        use Verdict::{Unspecified, WithinBound, Wrong};
        let (one, three, far) = (single(1.0), single(3.0), single(1000.0));
        let table = [
            ("add.s32", [1, 0], [1, 2], Wrong),
            ("div.s32", [1, 0], [1, 2], Unspecified),
            ("div.s32", [1, 1], [1, 2], Wrong),
            ("add.f32", [one, 0], [one, one + 1], Wrong),
            ("add.f32", [0, 0], [0, 0x8000_0000], Wrong),
            ("add.f32", [0, 0], [0x7fff_ffff, 0x7fc0_0000], Unspecified),
            ("mov.f32", [0, 0], [0x7fff_ffff, 0x7fc0_0000], Wrong),
            ("ex2.approx.f32", [three, 0], [three, three + 2], WithinBound),
            ("ex2.approx.f32", [three, 0], [three, three - 3], Wrong),
            ("ex2.approx.f32", [0, 0], [one, one - 1], Wrong),
            ("ex2.approx.f32", [far, 0], [0x7f80_0000, 0x7f80_0001], Wrong),
            ("sin.approx.f32", [three, 0], [0, single(6e-7)], WithinBound),
            ("sin.approx.f32", [three, 0], [0, single(8e-7)], Wrong),
            ("sin.approx.f32", [far, 0], [0, one], Unspecified),
            ("tanh.approx.f16x2", [0x3c00_3c00, 0], [0x3a18_3a18, 0x3a18_3a19], WithinBound),
            ("tanh.approx.f16x2", [0x3c00_3c00, 0], [0x3a18_3a18, 0x3a20_3a19], Wrong),
        ];
        for (text, [a, b], results, expected) in table {
            let verdict = judge(&Opcode::parse(text), form(text).result, [a, b, 0, 0], results);
            assert_eq!(verdict, expected, "{text} {results:x?}");
        }
    }
}
