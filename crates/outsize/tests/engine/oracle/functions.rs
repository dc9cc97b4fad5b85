//! Each element-wise function on plain numbers. Unary ones ignore their second argument.

use std::f64::consts::{LN_2, LN_10};

use super::value::Number;

/// How a float result depends on rounding and on errors in the operands.
#[derive(Clone, Copy, PartialEq)]
pub enum Accuracy {
    /// The nearest float, of a function that is extreme at an interval's ends or at zero.
    Exact,
    /// Like `Exact`, but rounded more than once.
    Close,
    /// Within a few ulps, of a function that may have poles, periods or branch cuts.
    Curved,
}
use Accuracy::*;

type Formula<T> = (Accuracy, fn(T, T) -> T);

/// On integers of the given width in bits, before the result is wrapped.
pub fn on_integers(name: &str) -> Option<fn(i128, i128, i128) -> i128> {
    Some(match name {
        "abs" => |a, _, _| a.abs(),
        "add" => |a, b, _| a + b,
        "bitwise_and" | "logical_and" => |a, b, _| a & b,
        "bitwise_invert" | "logical_not" => |a, _, bits| if bits == 1 { 1 - a } else { !a },
        "bitwise_left_shift" => |a, b, bits| if (0..bits).contains(&b) { a << b } else { 0 },
        "bitwise_or" | "logical_or" => |a, b, _| a | b,
        "bitwise_right_shift" => |a, b, bits| a >> if (0..bits).contains(&b) { b } else { bits },
        "bitwise_xor" | "logical_xor" => |a, b, _| a ^ b,
        "ceil" | "conj" | "floor" | "positive" | "real" | "round" | "trunc" => |a, _, _| a,
        "equal" => |a, b, _| (a == b).into(),
        "floor_divide" => |a, b, _| (a * b.signum()).checked_div_euclid(b.abs()).unwrap_or(0),
        "fmod" => |a, b, _| a.checked_rem(b).unwrap_or(0),
        "greater" => |a, b, _| (a > b).into(),
        "greater_equal" => |a, b, _| (a >= b).into(),
        "imag" => |_, _, _| 0,
        "less" => |a, b, _| (a < b).into(),
        "less_equal" => |a, b, _| (a <= b).into(),
        "maximum" => |a, b, _| a.max(b),
        "minimum" => |a, b, _| a.min(b),
        "multiply" => |a, b, _| a.wrapping_mul(b),
        "negative" => |a, _, _| -a,
        "not_equal" => |a, b, _| (a != b).into(),
        "pow" => |a, b, _| power(a, b),
        "reciprocal" => |a, _, _| 1_i128.checked_div(a).unwrap_or(0),
        "remainder" => |a, b, _| if b == 0 { 0 } else { (a % b + b) % b },
        "sign" => |a, _, _| a.signum(),
        "square" => |a, _, _| a.wrapping_mul(a),
        "subtract" => |a, b, _| a - b,
        _ => return None,
    })
}

fn power(base: i128, exponent: i128) -> i128 {
    match exponent {
        ..0 if base.abs() == 1 => power(base, -exponent),
        ..0 => 0,
        0 => 1,
        _ => {
            power(base.wrapping_mul(base), exponent / 2).wrapping_mul(base.pow(exponent as u32 % 2))
        }
    }
}

pub fn on_reals(name: &str) -> Option<Formula<f64>> {
    Some(match name {
        "abs" => (Exact, |a, _| a.abs()),
        "acos" => (Curved, |a, _| a.acos()),
        "acosh" => (Curved, |a, _| acosh(a)),
        "add" => (Exact, |a, b| a + b),
        "asin" => (Curved, |a, _| a.asin()),
        "asinh" => {
            (Close, |a, _| if a.abs() > 1e9 { acosh(a.abs()).copysign(a) } else { a.asinh() })
        }
        "atan" => (Close, |a, _| a.atan()),
        "atan2" => (Curved, f64::atan2),
        "atanh" => (Curved, |a, _| a.abs().atanh().copysign(a)),
        "ceil" => (Exact, |a, _| a.ceil()),
        "conj" | "positive" | "real" => (Exact, |a, _| a),
        "copysign" => (Exact, f64::copysign),
        "cos" => (Curved, |a, _| a.cos()),
        "cosh" => (Close, |a, _| a.cosh()),
        "divide" => (Exact, |a, b| a / b),
        "equal" => (Exact, |a, b| (a == b).into()),
        "erf" => (Close, |a, _| libm::erf(a)),
        "erfc" => (Close, |a, _| libm::erfc(a)),
        "exp" => (Close, |a, _| a.exp()),
        "expit" => (Close, |a, _| a.min(0.0).exp() / (1.0 + (-a.abs()).exp())),
        "exp2" => (Close, |a, _| a.exp2()),
        "expm1" => (Close, |a, _| a.exp_m1()),
        "floor" => (Exact, |a, _| a.floor()),
        "floor_divide" => (Exact, floor_divide),
        "fmod" => (Exact, |a, b| a % b),
        "gammaln" => (Curved, |a, _| if a.is_infinite() { a } else { libm::lgamma(a) }),
        "greater" => (Exact, |a, b| (a > b).into()),
        "greater_equal" => (Exact, |a, b| (a >= b).into()),
        "hypot" => (Close, f64::hypot),
        "imag" => (Exact, |_, _| 0.0),
        "isfinite" => (Exact, |a, _| a.is_finite().into()),
        "isinf" => (Exact, |a, _| a.is_infinite().into()),
        "isnan" => (Exact, |a, _| a.is_nan().into()),
        "less" => (Exact, |a, b| (a < b).into()),
        "less_equal" => (Exact, |a, b| (a <= b).into()),
        "log" => (Close, |a, _| a.ln()),
        "log1p" => (Close, |a, _| a.ln_1p()),
        "log2" => (Close, |a, _| a.log2()),
        "log10" => (Close, |a, _| a.log10()),
        "logaddexp" => (Close, logaddexp),
        "maximum" => (Exact, |a, b| if a > b || a.is_nan() { a } else { b }),
        "minimum" => (Exact, |a, b| if a < b || a.is_nan() { a } else { b }),
        "multiply" => (Exact, |a, b| a * b),
        "negative" => (Exact, |a, _| -a),
        "nextafter" => (Exact, |_, _| unreachable!("it depends on the dtype")),
        "not_equal" => (Exact, |a, b| (a != b).into()),
        "pow" => (Curved, f64::powf),
        "reciprocal" => (Exact, |a, _| 1.0 / a),
        "remainder" => (Exact, remainder),
        "round" => (Exact, |a, _| a.round_ties_even()),
        "sign" => (Exact, |a, _| if a == 0.0 { 0.0 } else { a.signum() }),
        "signbit" => (Exact, |a, _| a.is_sign_negative().into()),
        "sin" => (Curved, |a, _| a.sin()),
        "sinh" => (Close, |a, _| a.sinh()),
        "sqrt" => (Exact, |a, _| a.sqrt()),
        "square" => (Exact, |a, _| a * a),
        "subtract" => (Exact, |a, b| a - b),
        "tan" => (Curved, |a, _| a.tan()),
        "tanh" => (Close, |a, _| a.tanh()),
        "trunc" => (Exact, |a, _| a.trunc()),
        _ => return None,
    })
}

/// The standard library's loses digits near 1 and overflows early.
fn acosh(x: f64) -> f64 {
    match x - 1.0 {
        ..0.0 => f64::NAN,
        1e9.. => x.ln() + LN_2,
        past_one => (past_one + (past_one * (x + 1.0)).sqrt()).ln_1p(),
    }
}

fn logaddexp(a: f64, b: f64) -> f64 {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    if a == b { a + LN_2 } else { high + (low - high).exp().ln_1p() }
}

fn remainder(a: f64, b: f64) -> f64 {
    match a % b {
        0.0 => 0.0_f64.copysign(b),
        rest if (rest < 0.0) == (b < 0.0) => rest,
        rest => rest + b,
    }
}

fn floor_divide(a: f64, b: f64) -> f64 {
    let rest = a % b;
    let borrow = f64::from(rest != 0.0 && (rest < 0.0) != (b < 0.0));
    if b == 0.0 { a / b } else { (((a - rest) / b).round() - borrow).copysign(a / b) }
}

/// Whether `a` comes before `b`, by the real parts and then the imaginary ones. NaN never does.
pub fn precedes(a: Number, b: Number) -> bool {
    !a.is_nan() && !b.is_nan() && (a.re, a.im) < (b.re, b.im)
}

pub fn on_complex(name: &str) -> Option<Formula<Number>> {
    fn truth(holds: bool) -> Number {
        f64::from(holds).into()
    }
    Some(match name {
        "abs" => (Close, |a, _| a.norm().into()),
        "acos" => (Curved, |a, _| a.acos()),
        "acosh" => (Curved, |a, _| a.acosh()),
        "add" => (Exact, |a, b| a + b),
        "asin" => (Curved, |a, _| a.asin()),
        "asinh" => (Curved, |a, _| a.asinh()),
        "atan" => (Curved, |a, _| a.atan()),
        "atanh" => (Curved, |a, _| a.atanh()),
        "conj" => (Exact, |a, _| a.conj()),
        "cos" => (Curved, |a, _| a.cos()),
        "cosh" => (Curved, |a, _| a.cosh()),
        "divide" => (Curved, |a, b| a / b),
        "equal" => (Exact, |a, b| truth(a == b)),
        "exp" => (Curved, |a, _| a.exp()),
        "exp2" => (Curved, |a, _| a.exp2()),
        "expm1" => (Curved, |a, _| a.exp() - 1.0),
        "greater" => (Exact, |a, b| truth(precedes(b, a))),
        "greater_equal" => (Exact, |a, b| truth(precedes(b, a) || a == b)),
        "imag" => (Exact, |a, _| a.im.into()),
        "isfinite" => (Exact, |a, _| truth(a.is_finite())),
        "isinf" => (Exact, |a, _| truth(a.re.is_infinite() || a.im.is_infinite())),
        "isnan" => (Exact, |a, _| truth(a.is_nan())),
        "less" => (Exact, |a, b| truth(precedes(a, b))),
        "less_equal" => (Exact, |a, b| truth(precedes(a, b) || a == b)),
        "log" => (Curved, |a, _| a.ln()),
        "log1p" => (Curved, |a, _| Number::new(a.re + 1.0, a.im).ln()),
        "log2" => (Curved, |a, _| a.ln() / LN_2),
        "log10" => (Curved, |a, _| a.ln() / LN_10),
        "maximum" => (Exact, |a, b| if a.is_nan() || a == b || precedes(b, a) { a } else { b }),
        "minimum" => (Exact, |a, b| if a.is_nan() || a == b || precedes(a, b) { a } else { b }),
        "multiply" => (Close, |a, b| a * b),
        "negative" => (Exact, |a, _| -a),
        "not_equal" => (Exact, |a, b| truth(a != b)),
        "positive" => (Exact, |a, _| a),
        "pow" => (Curved, |a, b| (b * a.ln()).exp()),
        "real" => (Exact, |a, _| a.re.into()),
        "reciprocal" => (Curved, |a, _| a.inv()),
        "round" => (Exact, |a, _| Number::new(a.re.round_ties_even(), a.im.round_ties_even())),
        "sign" => (Curved, |a, _| a / a.norm()),
        "sin" => (Curved, |a, _| a.sin()),
        "sinh" => (Curved, |a, _| a.sinh()),
        "sqrt" => (Curved, |a, _| a.sqrt()),
        "square" => (Close, |a, _| a * a),
        "subtract" => (Exact, |a, b| a - b),
        "tan" => (Curved, |a, _| a.tan()),
        "tanh" => (Curved, |a, _| a.tanh()),
        _ => return None,
    })
}
