//! The result of a PROGRAM, and its text.

use num_bigint::BigInt;
use outsize::{Array, DType};
use outsize_core::shape::Tuple;

use crate::diagnostic::Result;
use crate::json::Json;
use crate::number::Number;
use crate::process::Failure;
use crate::value::Value;

/// The most elements of an array that is printed whole.
const UNABRIDGED: usize = 1000;

pub enum Outcome {
    Array(Array),
    /// A Python integer, which prints even if no dtype holds it.
    Int(BigInt),
    DType(DType),
    Tuple(Vec<Outcome>),
}

impl Outcome {
    pub fn of(value: &Value) -> Result<Self> {
        Ok(match value {
            Value::Number(Number::Int(integer)) => Self::Int(integer.clone()),
            Value::DType(dtype) => Self::DType(*dtype),
            Value::Tuple(items) => Self::Tuple(items.iter().map(Self::of).collect::<Result<_>>()?),
            _ => Self::Array(value.to()?),
        })
    }

    /// Each part of it as an array.
    pub fn results(&self) -> Result<Vec<Array>, Failure> {
        match self {
            Self::Array(array) => Ok(vec![array.clone()]),
            Self::Int(integer) => {
                let array = Value::Number(Number::Int(integer.clone())).to();
                Ok(vec![array.map_err(|mistake| Failure(mistake.render("")))?])
            }
            Self::DType(dtype) => Err(Failure::new(format!("the dtype {dtype} is not an array"))),
            Self::Tuple(items) => {
                Ok(items.iter().map(Self::results).collect::<Result<Vec<_>, _>>()?.concat())
            }
        }
    }

    pub fn to_text(&self) -> outsize::Result<String> {
        outsize::eval(self.arrays().into_iter().filter(|array| array.size() <= UNABRIDGED))?;
        self.text()
    }

    pub fn to_json(&self) -> Result<Json, Failure> {
        outsize::eval(self.arrays())?;
        self.json()
    }

    pub fn arrays(&self) -> Vec<&Array> {
        match self {
            Self::Array(array) => vec![array],
            Self::Tuple(items) => items.iter().flat_map(Self::arrays).collect(),
            Self::Int(_) | Self::DType(_) => Vec::new(),
        }
    }

    fn text(&self) -> outsize::Result<String> {
        Ok(match self {
            Self::Array(array) => array.to_text()?,
            Self::Int(integer) => integer.to_string(),
            Self::DType(dtype) => dtype.to_string(),
            Self::Tuple(items) => {
                let texts = items.iter().map(Self::text).collect::<outsize::Result<Vec<_>>>()?;
                let is_shape = items.iter().all(|item| matches!(item, Self::Int(_)));
                if is_shape { Tuple(&texts).to_string() } else { texts.join("\n") }
            }
        })
    }

    fn json(&self) -> Result<Json, Failure> {
        Ok(match self {
            Self::Array(_) | Self::Int(_) => Json::array(&self.results()?[0])?,
            Self::DType(dtype) => Json::DType(*dtype),
            Self::Tuple(items) => {
                Json::List(items.iter().map(Self::json).collect::<Result<_, _>>()?)
            }
        })
    }
}
