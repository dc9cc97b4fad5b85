//! Helpers for the tests of each family.

use rustc_apfloat::{Float, Round};

use super::forms::cases::{self, Case};
use super::{Compute, Form, lookup};

/// Evaluates `$body` with `$name` as the soft-float type of each format, and `$text` as its name.
macro_rules! for_soft_floats {
    ($name:ident, $text:ident => $body:expr) => {
        for_soft_floats!($name, $text => $body;
            Half "f16", BFloat "bf16", Single "f32", Double "f64")
    };
    ($name:ident, $text:ident => $body:expr; $($soft:ident $word:literal),*) => {{
        $({
            type $name = rustc_apfloat::ieee::$soft;
            let $text = $word;
            $body;
        })*
    }};
}
pub(super) use for_soft_floats;

pub const ROUNDINGS: [(&str, Round); 4] = [
    ("rn", Round::NearestTiesToEven),
    ("rz", Round::TowardZero),
    ("rm", Round::TowardNegative),
    ("rp", Round::TowardPositive),
];

pub fn form(opcode: &str) -> Form {
    lookup(opcode).unwrap_or_else(|| panic!("{opcode} is refused"))
}

/// All 64 bits of the result for one thread, in a lane other than the first.
pub fn run(compute: &Compute, operands: &[u64]) -> u64 {
    let rows = [0, 1, 2, 3].map(|i| [operands.get(i).copied().unwrap_or(0); 32]);
    let mut result = [0; 32];
    compute(&mut result, rows.each_ref(), 1 << 21);
    result[21]
}

/// Each row is an opcode, its operands and its result.
pub fn check(table: &[(&str, &[u64], u64)]) {
    for &(opcode, operands, expected) in table {
        let form = form(opcode);
        let [actual, expected] =
            [run(&form.compute, operands), expected].map(|bits| bits & form.result.mask());
        assert!(actual == expected, "{opcode} of {operands:x?} is {actual:x}, not {expected:x}");
    }
}

/// Compares a form with `oracle` on its edge cases, but for those that it has no answer to.
pub fn check_against(opcode: &str, oracle: impl Fn(Case) -> Option<u64>) {
    let form = form(opcode);
    let cases = cases::of(&form.operands);
    let answers: Vec<_> = cases.iter().filter_map(|&case| Some((case, oracle(case)?))).collect();
    assert!(answers.len() > cases.len() / 4, "the oracle for {opcode} says too little");
    for (case, expected) in answers {
        let [actual, expected] =
            [run(&form.compute, &case), expected].map(|bits| bits & form.result.mask());
        assert!(actual == expected, "{opcode} of {case:x?} is {actual:x}, not {expected:x}");
    }
}

/// The bits of a number. Those of a NaN are the GPU's own affair.
pub fn number<F: Float>(value: F) -> Option<u64> {
    (!value.is_nan()).then(|| value.to_bits() as u64)
}

pub fn single(value: f32) -> u64 {
    value.to_bits().into()
}

pub fn double(value: f64) -> u64 {
    value.to_bits()
}

pub fn minus(magnitude: u64) -> u64 {
    magnitude.wrapping_neg()
}
