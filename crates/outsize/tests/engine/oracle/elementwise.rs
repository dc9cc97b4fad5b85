//! Element-wise functions on arrays: their dtypes, and how errors pass through them.

use outsize::{DType, Kind};

use super::dtypes::{self, Precision, inexact, precision, promote, round};
use super::functions::{Accuracy, on_complex, on_integers, on_reals};
use super::value::{Number, finite_size};
use super::{Tensor, Value, broadcast};

/// A real function's own error in epsilons: CUDA allows itself 4 ulps, and this evaluator needs 2.
const REAL_ERROR: f64 = 6.0;
/// The same for a complex function, which is several real ones.
const COMPLEX_ERROR: f64 = 16.0;
/// Textbook complex formulas are this accurate, for operands no larger than `TEXTBOOK_RANGE`.
const TEXTBOOK_ERROR: f64 = 1e-12;
const TEXTBOOK_RANGE: f64 = 32.0;

pub fn is_comparison(name: &str) -> bool {
    name.ends_with("equal") || matches!(name, "less" | "greater")
}

/// The dtype that a function computes in, unless it refuses these.
pub fn operand_dtype(name: &str, a: DType, b: DType) -> Option<DType> {
    let common = promote(a, b);
    Some(match (common.kind(), name) {
        _ if name.starts_with("logical") => DType::Bool,
        (Kind::Complex, _) => on_complex(name).and(Some(common))?,
        (_, "erf" | "erfc" | "expit" | "gammaln") if common != DType::Float32 => DType::Float64,
        (Kind::Float, _) => on_reals(name).and(Some(common))?,
        (_, "divide") => DType::Float64,
        _ if on_integers(name).is_none() => promote(inexact(a), inexact(b)),
        (Kind::Bool, "negative" | "positive" | "sign" | "subtract") => return None,
        (Kind::Bool, "conj" | "floor_divide" | "fmod" | "pow" | "reciprocal" | "remainder")
        | (Kind::Bool, "square" | "bitwise_left_shift" | "bitwise_right_shift") => DType::Int8,
        _ => common,
    })
}

/// The function `name` of `a` and `b`. For a unary one, `b` is `a` again.
pub fn apply(name: &str, a: &Tensor, b: &Tensor) -> Option<Tensor> {
    let dtype = operand_dtype(name, a.dtype, b.dtype)?;
    let shape = broadcast([&a.shape[..], &b.shape])?;
    let result = match name {
        _ if is_comparison(name) || name.starts_with("is") || name == "signbit" => DType::Bool,
        "abs" | "real" | "imag" => dtype.real(),
        _ => dtype,
    };
    let compares_integers = is_comparison(name) && !a.dtype.is_inexact() && !b.dtype.is_inexact();
    let converted = |x: &Tensor| match compares_integers || x.dtype == dtype {
        true => x.clone(),
        false => x.astype(dtype),
    };
    let (is_unary, a, b) = (is_unary(name), converted(a), converted(b));
    if compares_integers || !dtype.is_inexact() {
        let bits = if dtype == DType::Bool { 1 } else { 8 * dtype.itemsize() as i128 };
        let f = on_integers(name)?;
        return Some(Tensor::from_fn(&shape, result, |index| match (a.at(index), b.at(index)) {
            (Value::Int(a), Value::Int(b)) => Value::wrapped(f(a, b, bits), result),
            _ => Value::Unknown,
        }));
    }
    let (accuracy, f): (_, Box<dyn Fn(Number, Number) -> Number>) = match dtype.kind() {
        Kind::Complex => on_complex(name).map(|(accuracy, f)| (accuracy, Box::new(f) as _))?,
        _ => on_reals(name).map(|(accuracy, f)| {
            (accuracy, Box::new(move |a: Number, b: Number| f(a.re, b.re).into()) as _)
        })?,
    };
    let function = Function { name, dtype, result, accuracy, f: &f };
    Some(Tensor::from_fn(&shape, result, |index| {
        let b = if is_unary { Value::rounded(1.0, dtype) } else { b.at(index) };
        function.call(a.at(index), b).unwrap_or(Value::Unknown)
    }))
}

fn is_unary(name: &str) -> bool {
    outsize::Elementwise::named(name).is_some_and(|function| function.arity() == 1)
}

/// `yes` where `condition` is nonzero, and `no` elsewhere.
pub fn select(condition: &Tensor, yes: &Tensor, no: &Tensor) -> Option<Tensor> {
    let shape = broadcast([&condition.shape[..], &yes.shape, &no.shape])?;
    let dtype = promote(yes.dtype, no.dtype);
    Some(Tensor::from_fn(&shape, dtype, |index| match condition.at(index).cast(DType::Bool) {
        Value::Int(0) => no.at(index).cast(dtype),
        Value::Int(_) => yes.at(index).cast(dtype),
        _ => Value::Unknown,
    }))
}

/// A function of real or complex floats.
struct Function<'a> {
    name: &'a str,
    dtype: DType,
    result: DType,
    accuracy: Accuracy,
    f: &'a dyn Fn(Number, Number) -> Number,
}

impl Function<'_> {
    fn call(&self, a: Value, b: Value) -> Option<Value> {
        if !(a.is_known() && b.is_known() && self.is_predictable(a, b)) {
            return None;
        }
        let (x, y) = (a.number(), b.number());
        if self.name == "nextafter" {
            return Some(Value::rounded(next_after(x.re, y.re, self.dtype), self.dtype));
        }
        let (z, spread) = ((self.f)(x, y), self.spread(a, b)?);
        let has_jumped = spread.is_some_and(|spread| spread > finite_size(z).max(1.0) / 64.0);
        let is_limit =
            z == Number::ZERO && (x.re == 0.0 || x.re.is_infinite()) && !self.is_complex();
        match spread {
            None if self.result == DType::Bool => Some(Value::Int(z.re as i128)),
            None if self.accuracy == Accuracy::Exact || is_limit => {
                Some(Value::rounded(z, self.result))
            }
            _ if self.result == DType::Bool => None,
            _ if self.is_complex() && self.accuracy != Accuracy::Exact && !z.is_finite() => None,
            _ if self.accuracy == Accuracy::Curved && has_jumped => None,
            _ => {
                let margin = if self.accuracy == Accuracy::Curved { 2.0 } else { 1.0 };
                let error = margin * spread.unwrap_or(0.0) + self.own_error(x, y, z);
                Some(Value::near(z, error, self.result))
            }
        }
    }

    fn is_complex(&self) -> bool {
        self.dtype.kind() == Kind::Complex
    }

    /// False where sampling the operands could miss what a device does with them.
    fn is_predictable(&self, a: Value, b: Value) -> bool {
        let (x, y, error) = (a.number(), b.number(), a.error() + b.error());
        let holds_zero = |v: Value| v.error() > 0.0 && v.number().l1_norm() <= 4.0 * v.error();
        match self.name {
            "equal" | "not_equal" => {
                let is_apart = |p: f64, q: f64| p.is_nan() || q.is_nan() || (p - q).abs() > error;
                error == 0.0 || is_apart(x.re, y.re) || is_apart(x.im, y.im)
            }
            // The least error in a real part can break a tie.
            "less" | "less_equal" | "greater" | "greater_equal" | "maximum" | "minimum"
                if self.is_complex() =>
            {
                error == 0.0
            }
            _ if self.is_complex() => match self.accuracy {
                Accuracy::Exact => true,
                Accuracy::Close => {
                    x.norm() * y.norm().max(x.norm()) < precision(self.dtype).max / 4.0
                }
                Accuracy::Curved => {
                    let is_moderate = |z: Number| (1e-3..TEXTBOOK_RANGE).contains(&z.norm());
                    is_moderate(x) && is_moderate(y) && error < 1e-3
                }
            },
            // The sign of a NaN is not promised.
            "copysign" => !b.is_nan(),
            "signbit" => !a.is_nan(),
            "nextafter" => error == 0.0,
            "divide" => !holds_zero(b),
            "reciprocal" => !holds_zero(a),
            // A large quotient has lost its last digits.
            "floor_divide" => {
                !holds_zero(b) && !(1e5..f64::INFINITY).contains(&(x.re / y.re).abs())
            }
            "fmod" | "remainder" if error > 0.0 => {
                let quotient = x.re / y.re;
                let reach = 2.0 * (a.error() + b.error() * quotient.abs()) / y.re.abs();
                !holds_zero(b) && (quotient - quotient.round()).abs() > reach
            }
            "gammaln" => error == 0.0 || x.re > 4.0 * error,
            "sin" | "cos" => error < 0.01,
            "tan" => error < x.re.cos().abs() / 16.0,
            _ => true,
        }
    }

    /// How far errors in the operands can move the result: `Some(None)` if not by a bit, and
    /// `None` if they can decide whether it is finite.
    fn spread(&self, a: Value, b: Value) -> Option<Option<f64>> {
        // A complex function is as good as exact for a slightly different operand. That also
        // makes the result unknown on a branch cut.
        let blurred = |value: Value| match (self.is_complex(), self.accuracy) {
            (true, Accuracy::Curved) => {
                let blur = 4.0 * precision(self.dtype).epsilon * value.number().norm();
                Value::Float(value.number(), value.error() + blur)
            }
            _ => value,
        };
        let (a, b) = (blurred(a), if is_plain_one(b) { b } else { blurred(b) });
        if a.error() + b.error() == 0.0 {
            return Some(None);
        }
        let (centre, mut spread) = ((self.f)(a.number(), b.number()), None::<f64>);
        let others = b.samples(self.is_complex());
        for x in a.samples(self.is_complex()) {
            for z in others.iter().map(|&y| (self.f)(x, y)) {
                for (p, q) in [(z.re, centre.re), (z.im, centre.im)] {
                    if p.to_bits() != q.to_bits() && !(p.is_nan() && q.is_nan()) {
                        let distance =
                            Some((p - q).abs()).filter(|distance| distance.is_finite())?;
                        spread = Some(spread.unwrap_or(0.0).max(distance));
                    }
                }
            }
        }
        Some(spread)
    }

    fn own_error(&self, x: Number, y: Number, z: Number) -> f64 {
        let Precision { epsilon, tiny, .. } = precision(dtypes::working(self.dtype));
        match (self.accuracy, self.is_complex()) {
            (Accuracy::Exact, _) => 0.0,
            // Its two terms may cancel.
            _ if self.name == "logaddexp" => REAL_ERROR * epsilon * (finite_size(z) + 2.0),
            // So may those of the reflection formula, of which this is the larger.
            _ if self.name == "gammaln" => {
                REAL_ERROR * epsilon * (finite_size(z) + libm::lgamma(4.0 - x.re.min(0.0)))
            }
            (_, false) => REAL_ERROR * (epsilon * finite_size(z) + tiny),
            (Accuracy::Close, true) => REAL_ERROR * (epsilon * z.norm() + tiny),
            (Accuracy::Curved, true) => {
                let growth = if self.name == "pow" { 1.0 + (y * x.ln()).norm() } else { 1.0 };
                let textbook = TEXTBOOK_ERROR * (1.0 + z.norm()) * (1.0 + z.norm()).min(1e6);
                growth * (COMPLEX_ERROR * epsilon * z.norm() + textbook)
            }
        }
    }
}

/// The stand-in for a unary function's second operand.
fn is_plain_one(value: Value) -> bool {
    value.error() == 0.0 && value.number() == Number::ONE
}

fn next_after(from: f64, to: f64, dtype: DType) -> f64 {
    let Precision { epsilon, tiny, max } = precision(dtype);
    match from.partial_cmp(&to) {
        None => f64::NAN,
        // NumPy's float16 keeps the sign of the first zero; C's function takes the second's.
        Some(order) if order.is_eq() => {
            if dtype == DType::Float16 {
                from
            } else {
                to
            }
        }
        Some(order) if dtype == DType::Float64 => {
            if order.is_lt() {
                from.next_up()
            } else {
                from.next_down()
            }
        }
        _ if from.is_infinite() => max.copysign(from),
        _ if from == tiny.copysign(from - to) => 0.0_f64.copysign(from),
        // Between a half and one and a half of the spacing, on either side of a power of two.
        _ => round(from + (from.abs() * epsilon * 0.6).max(tiny).copysign(to - from), dtype),
    }
}
