//! Python's objects in a form that can be read without the GIL.

use outsize::front::quick::Term;
use outsize::front::{Handle, Reading};
use outsize::{DType, Device, Scalar};
use outsize_cli::table::{Number, Sequence, Value};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple, PyType};

use crate::array::Array;
use crate::{dtype, settings};

/// NumPy's limit on axes. A longer list of numbers is data, which NumPy reads faster.
const MOST_AXES: usize = 64;

pub enum Argument {
    None,
    Number(Scalar),
    Str(String),
    DType(DType),
    Array(Py<Array>),
    List(Vec<Self>),
    Tuple(Vec<Self>),
}

impl Argument {
    pub fn new(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::nested(object, 0)
    }

    fn nested(object: &Bound<'_, PyAny>, depth: usize) -> PyResult<Self> {
        let py = object.py();
        let items = || match depth {
            MOST_AXES => Err(PyValueError::new_err(format!(
                "a list is nested deeper than {MOST_AXES} levels"
            ))),
            _ => object.try_iter()?.map(|item| Self::nested(&item?, depth + 1)).collect(),
        };
        Ok(if let Some(simple) = Self::simple(object)? {
            simple
        } else if object.is_none() {
            Self::None
        } else if let Ok(text) = object.cast::<PyString>() {
            Self::Str(text.to_str()?.into())
        } else if object.is_instance_of::<PyTuple>() {
            Self::Tuple(items()?)
        } else if object.is_instance_of::<PyList>() && !is_data(object)? {
            Self::List(items()?)
        } else if object.is_instance_of::<PyType>()
            || object.is_instance(dtype::numpy_dtype(py)?)?
        {
            Self::DType(dtype::from_python(object)?)
        } else {
            Self::new(&intake(py)?.call_method1(intern!(py, "argument"), (object,))?)?
        })
    }

    /// One of our arrays, or a number.
    pub fn simple(object: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        if let Ok(array) = object.cast_exact::<Array>() {
            return Ok(Some(Self::Array(array.clone().unbind())));
        }
        if let Some(number) = dtype::plain_number(object)? {
            return Ok(Some(Self::Number(number)));
        }
        let typed = dtype::numpy_number(object)?;
        let handle = typed.and_then(|(number, dtype)| Handle::quick_scalar(number, dtype));
        let array = handle.map(|handle| Py::new(object.py(), Array::result(handle, Device::Auto)));
        Ok(array.transpose()?.map(Self::Array))
    }

    /// The other side of an operator, unless its own class should be asked.
    pub fn operand(object: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        let py = object.py();
        match Self::simple(object)? {
            None if intake(py)?
                .call_method1(intern!(py, "is_operand"), (object,))?
                .is_truthy()? =>
            {
                Self::new(object).map(Some)
            }
            simple => Ok(simple),
        }
    }

    pub fn term(&self) -> Option<Term<'_>> {
        match self {
            Self::Array(array) => Some(Term::Array(&array.get().handle)),
            Self::Number(number) => Some(Term::Number(*number)),
            _ => None,
        }
    }

    /// The device of its arrays, a GPU's first.
    pub fn device(&self) -> Device {
        match self {
            Self::Array(array) => array.get().device,
            Self::List(items) | Self::Tuple(items) => {
                settings::foremost(items.iter().map(Self::device)).unwrap_or_default()
            }
            _ => Device::Auto,
        }
    }

    pub fn read(&self, reading: &mut Reading) -> outsize::Result<Value> {
        let mut sequence = |items: &[Self]| -> outsize::Result<Sequence> {
            let items = items.iter().map(|item| item.read(reading));
            Ok(Sequence::new(items.collect::<outsize::Result<_>>()?)?)
        };
        Ok(match self {
            Self::None => Value::None,
            Self::Number(number) => Value::Number(Number::from(*number)),
            Self::Str(text) => Value::Str(text.as_str().into()),
            Self::DType(dtype) => Value::DType(*dtype),
            Self::List(items) => Value::List(sequence(items)?),
            Self::Tuple(items) => Value::Tuple(sequence(items)?),
            Self::Array(array) => Value::Array(reading.read(&array.get().handle)?),
        })
    }
}

fn is_data(list: &Bound<'_, PyAny>) -> PyResult<bool> {
    if list.len()? <= MOST_AXES {
        return Ok(false);
    }
    Ok(match Argument::simple(&list.get_item(0)?)? {
        Some(Argument::Array(first)) => first.get().handle.shape().is_empty(),
        first => first.is_some(),
    })
}

pub fn intake(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    py.import(intern!(py, "outsize._intake"))
}
