//! Python's own numbers, which have no dtype until they meet an array. Integers are exact.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};
use outsize_core::Complex64;

use crate::diagnostic::{Diagnostic, Result, mistake};
use crate::syntax::ast::{Operator, Sign};

pub const MAX_INT_BITS: u64 = 4096;

#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    Bool(bool),
    Int(BigInt),
    Float(f64),
    Complex(Complex64),
}

impl Number {
    pub fn int(value: BigInt) -> Result<Self> {
        if value.bits() > MAX_INT_BITS { Err(Self::too_large()) } else { Ok(Self::Int(value)) }
    }

    pub fn too_large() -> Diagnostic {
        mistake!("this integer is larger than the limit of {MAX_INT_BITS} bits")
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Bool(_) => "a bool",
            Self::Int(_) => "an int",
            Self::Float(_) => "a float",
            Self::Complex(_) => "a complex number",
        }
    }

    pub fn as_int(&self) -> Option<BigInt> {
        match self {
            Self::Bool(value) => Some(u8::from(*value).into()),
            Self::Int(value) => Some(value.clone()),
            _ => None,
        }
    }

    pub fn to_complex(&self) -> Result<Complex64> {
        match self {
            Self::Bool(value) => Ok(f64::from(*value).into()),
            Self::Int(value) => finite(value.to_f64()).map(Complex64::from),
            Self::Float(value) => Ok(value.into()),
            Self::Complex(value) => Ok(*value),
        }
    }

    pub fn is_true(&self) -> bool {
        !self.to_complex().is_ok_and(|value| value.is_zero())
    }

    pub fn signed(&self, sign: Sign) -> Result<Self> {
        Ok(match (sign, self.as_int(), self) {
            (Sign::Plus, Some(value), _) => Self::Int(value),
            (Sign::Minus, Some(value), _) => Self::Int(-value),
            (Sign::Invert, Some(value), _) => Self::Int(!value),
            (Sign::Invert, ..) => return Err(mistake!("~ does not take {}", self.type_name())),
            (Sign::Minus, _, Self::Float(value)) => Self::Float(-value),
            (Sign::Minus, _, Self::Complex(value)) => Self::Complex(-value),
            _ => self.clone(),
        })
    }

    pub fn apply(&self, operator: Operator, other: &Self) -> Result<Self> {
        use Operator::*;
        let is_real = !matches!(self, Self::Complex(_)) && !matches!(other, Self::Complex(_));
        let result = match (operator, self, other) {
            (Divide | FloorDivide | Remainder, ..) if !other.is_true() => {
                return Err(mistake!("division by zero"));
            }
            (And, Self::Bool(a), Self::Bool(b)) => Some(Self::Bool(a & b)),
            (Or, Self::Bool(a), Self::Bool(b)) => Some(Self::Bool(a | b)),
            (Xor, Self::Bool(a), Self::Bool(b)) => Some(Self::Bool(a ^ b)),
            (Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual, ..) if is_real => {
                Some(Self::Bool(satisfies(self.order(other), operator)))
            }
            _ => match (self.as_int(), other.as_int()) {
                (Some(a), Some(b)) if operator != Power || !b.is_negative() => {
                    on_integers(a, operator, b)?
                }
                _ if is_real => on_floats(self.to_complex()?.re, operator, other.to_complex()?.re)?,
                _ => on_complex(self.to_complex()?, operator, other.to_complex()?),
            },
        };
        result.ok_or_else(|| {
            let (a, b) = (self.type_name(), other.type_name());
            mistake!("{} does not take {a} and {b}", operator.symbol())
        })
    }

    /// Compares real numbers exactly, an integer with a float too.
    fn order(&self, other: &Self) -> Option<Ordering> {
        let exact = |number: &Self| match *number {
            Self::Float(value) => BigRational::from_float(value).ok_or(value),
            _ => number.as_int().map(BigRational::from).ok_or(f64::NAN),
        };
        match (exact(self), exact(other)) {
            (Ok(a), Ok(b)) => Some(a.cmp(&b)),
            // One is infinite or NaN, beside which all finite numbers are alike.
            (a, b) => a.err().unwrap_or(0.0).partial_cmp(&b.err().unwrap_or(0.0)),
        }
    }
}

fn finite(value: Option<f64>) -> Result<f64> {
    value.filter(|value| value.is_finite()).ok_or_else(|| mistake!("this is too large for a float"))
}

fn satisfies(order: Option<Ordering>, comparison: Operator) -> bool {
    use Operator::*;
    match order {
        None => comparison == NotEqual,
        Some(Ordering::Less) => matches!(comparison, Less | LessEqual | NotEqual),
        Some(Ordering::Equal) => matches!(comparison, Equal | LessEqual | GreaterEqual),
        Some(Ordering::Greater) => matches!(comparison, Greater | GreaterEqual | NotEqual),
    }
}

fn on_integers(a: BigInt, operator: Operator, b: BigInt) -> Result<Option<Number>> {
    use Operator::*;
    // Any count past the limit has the same effect as the first such count of the same parity.
    let count = b.to_u64().filter(|&count| count <= MAX_INT_BITS);
    let count = count.unwrap_or(MAX_INT_BITS + 2 + u64::from(b.is_odd()));
    let value = match operator {
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        Divide => return Ok(Some(Number::Float(finite(BigRational::new(a, b).to_f64())?))),
        FloorDivide => a.div_floor(&b),
        Remainder => a.mod_floor(&b),
        Power if a.bits().saturating_sub(1) * count > MAX_INT_BITS => {
            return Err(Number::too_large());
        }
        Power => a.pow(count as u32),
        LeftShift | RightShift if b.is_negative() => {
            return Err(mistake!("the shift count {b} is negative"));
        }
        LeftShift => a << count,
        RightShift => a >> count,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        _ => return Ok(None),
    };
    Number::int(value).map(Some)
}

fn on_floats(a: f64, operator: Operator, b: f64) -> Result<Option<Number>> {
    use Operator::*;
    let truncated = a % b;
    let rounds_down = truncated != 0.0 && (truncated < 0.0) != (b < 0.0);
    Ok(Some(Number::Float(match operator {
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        Divide => a / b,
        FloorDivide => (((a - truncated) / b).round() - f64::from(rounds_down)).copysign(a / b),
        Remainder => (if rounds_down { truncated + b } else { truncated }).copysign(b),
        Power if !a.is_finite() || !b.is_finite() => a.powf(b),
        Power if a == 0.0 && b < 0.0 => return Err(mistake!("0 has no negative power")),
        Power if a < 0.0 && b.fract() != 0.0 => return Ok(on_complex(a.into(), Power, b.into())),
        Power => finite(Some(a.powf(b)))?,
        _ => return Ok(None),
    })))
}

fn on_complex(a: Complex64, operator: Operator, b: Complex64) -> Option<Number> {
    use Operator::*;
    Some(Number::Complex(match operator {
        Equal | NotEqual => return Some(Number::Bool((a == b) == (operator == Equal))),
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        Divide => {
            // Scaling by a power of two is exact, and keeps the squares in range.
            let scale = b.l1_norm().log2().floor().exp2();
            (a / scale) / (b / scale)
        }
        Power if b.im == 0.0 && b.re.fract() == 0.0 && b.re.abs() <= 100.0 => a.powi(b.re as i32),
        Power if b.im == 0.0 => a.powf(b.re),
        Power => a.powc(b),
        _ => return None,
    }))
}
