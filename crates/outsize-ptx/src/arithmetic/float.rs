//! IEEE arithmetic. Formats narrower than `f64` are computed in it, and rounded from there.

use super::format::{Format, Rounding};
use super::lanes::{Scalar, active_floats, active_lanes, every_lane};
use super::syntax::Opcode;
use super::{Compute, Family, Form, double};

pub const FAMILIES: &[Family] = &[
    ("add|sub|mul ROUND? ftz? sat? f32", arithmetic),
    ("add|sub|mul ROUND? f64", arithmetic),
    ("add|sub|mul rn? ftz? sat? HALF", arithmetic),
    ("add|sub|mul rn? BFLOAT", arithmetic),
    ("fma|mad ROUND ftz? sat? f32", arithmetic),
    ("fma rn ftz? sat|relu? HALF", arithmetic),
    ("fma rn relu? BFLOAT", arithmetic),
    ("div|rcp|sqrt ROUND ftz? f32", arithmetic),
    ("fma|mad|div|rcp|sqrt ROUND f64", arithmetic),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    MultiplyAdd,
    Divide,
    Reciprocal,
    SquareRoot,
}

/// A limit on results.
#[derive(Clone, Copy, PartialEq)]
pub enum Clamp {
    None,
    /// From +0 to 1, with NaN as +0.
    Unit,
    /// From +0 up, keeping NaN.
    Positive,
}

impl Clamp {
    pub fn of(opcode: &Opcode) -> Self {
        opcode.choose(&[("sat", Self::Unit), ("relu", Self::Positive)]).unwrap_or(Self::None)
    }

    #[inline(always)]
    pub fn apply(self, format: Format, bits: u64) -> u64 {
        let (is_nan, is_negative) = (format.is_nan(bits), bits & format.sign() != 0);
        match self {
            Self::Unit if is_nan || is_negative => 0,
            Self::Unit => bits.min(format.one()),
            Self::Positive if is_negative && !is_nan => 0,
            Self::Positive | Self::None => bits,
        }
    }
}

/// How an instruction reads its operands and rounds its result.
#[derive(Clone, Copy, PartialEq)]
pub struct Mode {
    pub format: Format,
    pub rounding: Rounding,
    pub flushes: bool,
    pub clamp: Clamp,
}

impl Mode {
    pub fn of(opcode: &Opcode) -> Self {
        Self {
            format: opcode.of().format,
            rounding: Rounding::of(opcode),
            flushes: opcode.has("ftz"),
            clamp: Clamp::of(opcode),
        }
    }

    pub const fn plain(format: Format) -> Self {
        Self { format, rounding: Rounding::Nearest, flushes: false, clamp: Clamp::None }
    }

    #[inline(always)]
    pub fn read(self, bits: u64) -> f64 {
        self.format.widen(self.format.flush(bits, self.flushes))
    }

    #[inline(always)]
    pub fn write(self, value: f64) -> u64 {
        self.clamp.apply(self.format, self.format.round(value, self.rounding, self.flushes))
    }

    /// For formats narrower than `f64`. Their products are exact in it. Their quotients and roots
    /// are either exact or too far from a narrow number or midpoint for two roundings to matter.
    #[inline(always)]
    pub fn compute(self, operation: Operation, [a, b, c, _]: [u64; 4]) -> u64 {
        let (a, b) = (self.read(a), self.read(b));
        self.write(match operation {
            Operation::Add => sum_to_odd(a, b, self.rounding),
            Operation::Subtract => sum_to_odd(a, -b, self.rounding),
            Operation::Multiply => a * b,
            Operation::MultiplyAdd => sum_to_odd(a * b, self.read(c), self.rounding),
            Operation::Divide => a / b,
            Operation::Reciprocal => 1.0 / a,
            Operation::SquareRoot => a.sqrt(),
        })
    }
}

/// The sum if it is exact, or else its odd neighbour, which rounds to any narrower format just as
/// the exact sum would.
#[inline(always)]
fn sum_to_odd(a: f64, b: f64, rounding: Rounding) -> f64 {
    let sum = a + b;
    if sum == 0.0 && rounding == Rounding::Down {
        // Opposites cancel to -0 in this mode alone.
        return -(-a - b);
    }
    let from_b = sum - a;
    let error = (a - (sum - from_b)) + (b - from_b);
    match sum.to_bits() & 1 {
        0 if error > 0.0 => sum.next_up(),
        0 if error < 0.0 => sum.next_down(),
        _ => sum,
    }
}

fn arithmetic(opcode: &Opcode) -> Form {
    let (operation, arity) = match opcode.name {
        "add" => (Operation::Add, 2),
        "sub" => (Operation::Subtract, 2),
        "mul" => (Operation::Multiply, 2),
        "div" => (Operation::Divide, 2),
        "rcp" => (Operation::Reciprocal, 1),
        "sqrt" => (Operation::SquareRoot, 1),
        _ => (Operation::MultiplyAdd, 3),
    };
    let mode = Mode::of(opcode);
    let compute = if mode == Mode::plain(Format::F32) {
        native!(single, operation)
    } else if mode == Mode::plain(Format::F64) && operation == Operation::Divide {
        every_lane(double::divide)
    } else if mode == Mode::plain(Format::F64) {
        native!(double::nearest, operation)
    } else if mode.format == Format::F64 {
        active_lanes(move |operands| double::directed(operation, mode.rounding, operands))
    } else {
        active_floats(
            opcode.of(),
            #[inline(always)]
            move |format, operands| Mode { format, ..mode }.compute(operation, operands),
        )
    };
    Form::uniform(opcode.of(), arity, compute)
}

/// The host's own instruction for an operation, in the type that `$adapt` reads and writes.
macro_rules! native {
    ($adapt:path, $operation:expr) => {{
        let compute: Compute = match $operation {
            Operation::Add => every_lane($adapt(|a, b, _| a + b)),
            Operation::Subtract => every_lane($adapt(|a, b, _| a - b)),
            Operation::Multiply => every_lane($adapt(|a, b, _| a * b)),
            Operation::MultiplyAdd => every_lane($adapt(|a, b, c| a.mul_add(b, c))),
            Operation::Divide => every_lane($adapt(|a, b, _| a / b)),
            Operation::Reciprocal => every_lane($adapt(|a, _, _| 1.0 / a)),
            Operation::SquareRoot => every_lane($adapt(|a, _, _| a.sqrt())),
        };
        compute
    }};
}
use native;

fn single(function: impl Fn(f32, f32, f32) -> f32 + Copy + Send + Sync + 'static) -> impl Scalar {
    move |operands: [u64; 4]| {
        let [a, b, c, _] = operands.map(|bits| f32::from_bits(bits as u32));
        let result = function(a, b, c);
        if result.is_nan() { Format::F32.canonical_nan() } else { result.to_bits().into() }
    }
}

#[cfg(test)]
mod tests {
    use rustc_apfloat::{Float, Round};

    use crate::arithmetic::testing::{
        ROUNDINGS, check, check_against, for_soft_floats, number, single,
    };

    fn agree<F: Float>(name: &str, modifiers: &str, round: Round) {
        let opcode = format!("{name}.{modifiers}");
        let one = F::from_u128(1).value;
        let is_legal =
            F::BITS > 16 || round == Round::NearestTiesToEven && !["div", "rcp"].contains(&name);
        if is_legal {
            check_against(&opcode, |case| {
                let [a, b, c, _] = case.map(|bits| F::from_bits(bits.into()));
                let result = match name {
                    "add" => a.add_r(b, round),
                    "sub" => a.sub_r(b, round),
                    "mul" => a.mul_r(b, round),
                    "div" => a.div_r(b, round),
                    "rcp" => one.div_r(a, round),
                    _ => a.mul_add_r(b, c, round),
                };
                number(result.value)
            });
        }
    }

    #[test]
    fn every_rounding_agrees_with_soft_floats() {
        for (mode, round) in ROUNDINGS {
            for name in ["add", "sub", "mul", "div", "rcp", "fma"] {
                for_soft_floats!(F, of => agree::<F>(name, &format!("{mode}.{of}"), round));
            }
        }
    }

    #[test]
    fn roots_fall_on_the_side_asked_for() {
        // The root of 2 is 0x3fb504f3 and a fifth of a unit.
        check(&[
            ("sqrt.rn.f32", &[single(2.0)], 0x3fb5_04f3),
            ("sqrt.rz.f32", &[single(2.0)], 0x3fb5_04f3),
            ("sqrt.rp.f32", &[single(2.0)], 0x3fb5_04f4),
            ("sqrt.rp.f32", &[single(6.25)], single(2.5)),
            ("sqrt.rm.f32", &[single(-0.0)], single(-0.0)),
        ]);
    }

    #[test]
    fn a_sum_is_rounded_once() {
        // 24929 * 673 is 2^24 + 1, a tie, and the addend is too small for `f64` to see.
        let operands = [24929.0, 673.0, 1e-30].map(single);
        check(&[("fma.rn.ftz.f32", &operands, single(16_777_218.0))]);
    }

    #[test]
    fn flushing_looks_at_the_rounded_result() {
        check(&[
            ("mul.rn.f32", &[0x3f7f_ffff, 0x0080_0000], 0x0080_0000),
            ("mul.rn.ftz.f32", &[0x3f7f_ffff, 0x0080_0000], 0),
            ("mul.rn.ftz.f32", &[0x3f7f_fffe, 0x0080_0001], 0x0080_0000),
            ("mul.rm.ftz.f32", &[single(-0.25), 0x0080_0000], 0x8000_0000),
            ("mul.ftz.f32", &[single(1e30), 0x8000_0001], 0x8000_0000),
            ("add.ftz.f16x2", &[0x0400_0001, 0x0001_0001], 0x0400_0000),
        ]);
    }

    #[test]
    fn nans_are_canonical_unless_clamped() {
        check(&[
            ("add.f32", &[0xffc0_0001, 0], 0x7fff_ffff),
            ("sqrt.rz.f32", &[single(-1.0)], 0x7fff_ffff),
            ("sub.f16x2", &[0x7c00_4000, 0x7c00_3c00], 0x7fff_3c00),
            ("add.sat.f32", &[0x7fc0_0000, 0], 0),
            ("add.sat.f32", &[single(-0.0), single(-0.0)], 0),
            ("mul.sat.f16x2", &[0x4000_3800, 0x4000_3800], 0x3c00_3400),
            ("fma.rn.relu.bf16x2", &[0xffc0_bf80, 0x3f80_3f80, 0], 0x7fff_0000),
        ]);
    }
}
