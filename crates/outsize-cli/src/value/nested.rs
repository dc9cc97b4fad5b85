//! Nested lists as arrays.

use outsize::{Array, DType, ErrorKind, Scalar};
use outsize_core::shape::Tuple;
use outsize_core::{Literal, with_element};

use super::Value;
use crate::diagnostic::{Result, mistake};

impl Value {
    /// This as an array, as NumPy's `asarray` makes it.
    pub fn to_array(&self, dtype: Option<DType>) -> Result<Array> {
        match self {
            Self::Array(array) => Ok(array.astype(dtype.unwrap_or(array.dtype()))?),
            Self::Number(_) => Ok(Array::full(&[], self.to::<Scalar>()?, dtype)?),
            Self::List(items) | Self::Tuple(items) => {
                let mut numbers = Vec::new();
                if let Some(shape) = self.gather(&mut numbers)? {
                    return from_numbers(&numbers, &shape, dtype);
                }
                let layers: Result<Vec<_>> = items.iter().map(|x| x.to_array(dtype)).collect();
                Ok(Array::stack(&layers?, 0)?)
            }
            _ => Err(self.is_not("an array or a number").of_kind(ErrorKind::Type)),
        }
    }

    /// Appends the numbers in row-major order and gives their shape, if there are only numbers.
    fn gather(&self, numbers: &mut Vec<Scalar>) -> Result<Option<Vec<usize>>> {
        let items = match self {
            Self::List(items) | Self::Tuple(items) => items,
            Self::Number(_) => {
                numbers.push(self.to()?);
                return Ok(Some(Vec::new()));
            }
            _ => return Ok(None),
        };
        let mut inner = None;
        for (position, item) in items.iter().enumerate() {
            let Some(shape) = item.gather(numbers)? else { return Ok(None) };
            let first = inner.get_or_insert_with(|| shape.clone());
            if *first != shape {
                let (first, odd) = (Tuple(first), Tuple(&shape));
                return Err(mistake!(
                    "a list is ragged: item 0 has shape {first}, but item {position} has shape {odd}"
                ));
            }
        }
        Ok(Some([vec![items.len()], inner.unwrap_or_default()].concat()))
    }
}

fn from_numbers(numbers: &[Scalar], shape: &[usize], dtype: Option<DType>) -> Result<Array> {
    let natural = || numbers.iter().map(|number| number.default_dtype()).reduce(DType::promote);
    let dtype = dtype.or_else(natural).unwrap_or(DType::Float64);
    let literal = |&number: &Scalar| -> Result<Literal> {
        // The library says whether a number may become this dtype.
        Array::full(&[], number, Some(dtype))?;
        Ok(match number {
            Scalar::Bool(value) => Literal::new(value),
            Scalar::Int(value) if dtype.is_integer() => Literal::new(value as i64),
            Scalar::Int(value) => Literal::new(value as f64),
            Scalar::Float(value) => Literal::new(value),
            Scalar::Complex(value) => Literal::new(value),
        })
    };
    let literals = numbers.iter().map(literal).collect::<Result<Vec<_>>>()?;
    Ok(with_element!(dtype, T => {
        Array::from_vec(literals.iter().map(Literal::get::<T>).collect(), shape)?
    }))
}
