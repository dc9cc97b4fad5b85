//! Values as the types that the library's functions take.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use outsize::{Array, DType, Device, ErrorKind, Index, Operand, Scalar};

use super::Value;
use crate::builtins;
use crate::diagnostic::{Diagnostic, Result, did_you_mean, mistake};
use crate::number::Number;

pub trait FromValue: Sized {
    fn from_value(value: &Value) -> Result<Self>;
}

/// An array to index by. An empty list is one of integers here.
pub struct Positions(pub Array);

macro_rules! from_value {
    ($($type:ty => |$value:ident| $body:expr;)+) => {$(
        impl FromValue for $type {
            fn from_value($value: &Value) -> Result<Self> {
                $body
            }
        }
    )+};
}

from_value! {
    Value => |value| Ok(value.clone());
    Array => |value| value.to_array(None);
    Number => |value| number(value, "a number");
    Scalar => |value| scalar(&value.to()?);
    BigInt => |value| integer(value);
    bool => |value| Ok(number(value, "one truth value")?.is_true());
    isize => |value| narrow(value, BigInt::to_isize, "it must fit in 64 bits");
    usize => |value| narrow(value, BigInt::to_usize, "it must be from 0 to 2**64 - 1");
    f64 => |value| match value.to()? {
        Number::Complex(_) => Err(value.is_not("a real number")),
        real => Ok(real.to_complex()?.re),
    };
    Operand => |value| match value {
        Value::Number(_) => value.to().map(Operand::Scalar),
        _ => value.to().map(Operand::Array),
    };
    DType => |value| dtype(value);
    Device => |value| match value {
        Value::Str(name) => Ok(name.parse()?),
        _ => Err(value.is_not("a device, such as 'cpu'")),
    };
    Index => |value| index(value);
    Positions => |value| {
        let array: Array = value.to()?;
        let is_untyped = array.size() == 0 && value.as_sequence().is_some();
        Ok(Self(if is_untyped { array.astype(DType::Int64)? } else { array }))
    };
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: &Value) -> Result<Self> {
        if let Value::None = value { Ok(None) } else { value.to().map(Some) }
    }
}

/// The items of a list, a tuple or an array's first axis. Anything else is one item.
impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: &Value) -> Result<Self> {
        match value {
            Value::List(items) | Value::Tuple(items) => items.iter().map(Value::to).collect(),
            Value::Array(array) if array.ndim() > 0 => {
                super::Sequence::check_size(array.shape()[0])?;
                let item = |at| Value::Array(array.slice(&[Index::At(at as isize)])?).to();
                (0..array.shape()[0]).map(item).collect()
            }
            _ => Ok(vec![value.to()?]),
        }
    }
}

/// A number, or an array of one element, which is computed now.
fn number(value: &Value, expected: &str) -> Result<Number> {
    match value {
        Value::Number(number) => Ok(number.clone()),
        Value::Array(array) if array.size() == 1 => Ok(array.to_scalar()?.into()),
        _ => Err(value.is_not(expected).of_kind(ErrorKind::Type)),
    }
}

impl From<Scalar> for Number {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool(value) => Self::Bool(value),
            Scalar::Int(value) => Self::Int(value.into()),
            Scalar::Float(value) => Self::Float(value),
            Scalar::Complex(value) => Self::Complex(value),
        }
    }
}

fn scalar(number: &Number) -> Result<Scalar> {
    Ok(match number {
        Number::Bool(value) => Scalar::Bool(*value),
        Number::Int(value) => Scalar::Int(value.to_i128().ok_or_else(|| {
            mistake!("an integer of {} bits is too large for an array", value.bits())
                .help("make it a float with float(...)")
        })?),
        Number::Float(value) => Scalar::Float(*value),
        Number::Complex(value) => Scalar::Complex(*value),
    })
}

fn integer(value: &Value) -> Result<BigInt> {
    let number = match value {
        Value::Array(array) if array.ndim() > 0 => return Err(value.is_not("an integer")),
        _ => number(value, "an integer")?,
    };
    match number {
        Number::Int(integer) => Ok(integer),
        Number::Float(float) => Err(mistake!("expected an integer, found the float {float:?}")
            .of_kind(ErrorKind::Type)
            .help("convert it with int(...), or write 10**6 for 1e6 and // for /")),
        _ => Err(value.is_not("an integer")),
    }
}

fn narrow<T>(value: &Value, narrow: fn(&BigInt) -> Option<T>, range: &str) -> Result<T> {
    let integer = integer(value)?;
    narrow(&integer).ok_or_else(|| mistake!("{integer} is out of range: {range}"))
}

fn dtype(value: &Value) -> Result<DType> {
    match value {
        Value::DType(dtype) | Value::PythonType(dtype) => Ok(*dtype),
        Value::Str(name) => match builtins::lookup(name) {
            Some(Value::DType(dtype) | Value::PythonType(dtype)) => Ok(dtype),
            _ => name.parse().map_err(|error: outsize::Error| {
                let near = did_you_mean(name, DType::ALL.iter().map(|dtype| dtype.name()));
                Diagnostic::from(error).maybe_help(builtins::advice(name).or(near))
            }),
        },
        _ => Err(value.is_not("a dtype, such as float32")),
    }
}

fn index(value: &Value) -> Result<Index> {
    Ok(match value {
        Value::None => Index::NewAxis,
        Value::Ellipsis => Index::Ellipsis,
        &Value::Slice([start, stop, step]) => Index::Slice { start, stop, step: step.unwrap_or(1) },
        Value::Array(array) if array.ndim() == 0 && array.dtype() != DType::Bool => {
            Index::At(value.to()?)
        }
        Value::Array(_) | Value::List(_) | Value::Tuple(_) | Value::Number(Number::Bool(_)) => {
            Index::Array(value.to::<Positions>()?.0)
        }
        _ => Index::At(value.to()?),
    })
}
