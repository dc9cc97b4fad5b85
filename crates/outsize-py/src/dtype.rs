//! Dtypes and numbers, between Python and Rust.

use outsize::{Complex, DType, Scalar};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyComplex, PyFloat, PyInt, PyType};
use pyo3::{IntoPyObjectExt, intern};

use crate::engine::raise;

/// NumPy's objects for one dtype.
struct Known {
    dtype: Py<PyAny>,
    scalar_type: Py<PyAny>,
}

fn known(py: Python<'_>) -> PyResult<&[Known]> {
    static KNOWN: PyOnceLock<Vec<Known>> = PyOnceLock::new();
    let describe = |own: &DType| {
        let dtype = numpy_dtype(py)?.call1((own.name(),))?;
        Ok(Known { scalar_type: dtype.getattr("type")?.unbind(), dtype: dtype.unbind() })
    };
    Ok(KNOWN.get_or_try_init(py, || DType::ALL.iter().map(describe).collect::<PyResult<_>>())?)
}

/// The class `numpy.dtype`.
pub fn numpy_dtype(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    CLASS.import(py, "numpy", "dtype")
}

pub fn to_python(py: Python<'_>, dtype: DType) -> PyResult<Py<PyAny>> {
    Ok(known(py)?[dtype as usize].dtype.clone_ref(py))
}

/// Whatever `numpy.dtype` takes.
pub fn from_python(object: &Bound<'_, PyAny>) -> PyResult<DType> {
    let py = object.py();
    match known(py)?.iter().position(|own| object.is(&own.dtype) || object.is(&own.scalar_type)) {
        Some(position) => Ok(DType::ALL[position]),
        None => {
            let name = numpy_dtype(py)?.call1((object,))?.getattr(intern!(py, "name"))?;
            name.extract::<&str>()?.parse().map_err(|why| raise(py, why))
        }
    }
}

/// A number that is exactly of one of Python's own types. NumPy's float64 is a `float` too.
pub fn plain_number(object: &Bound<'_, PyAny>) -> PyResult<Option<Scalar>> {
    Ok(Some(if let Ok(float) = object.cast_exact::<PyFloat>() {
        float.value().into()
    } else if object.is_exact_instance_of::<PyInt>() {
        let narrow = object.extract::<i64>().map(Scalar::from);
        // No integer dtype comes near 128 bits, so past those only a float can hold it.
        narrow
            .or_else(|_| object.extract::<i128>().map(Scalar::from))
            .or_else(|_| object.extract::<f64>().map(Scalar::from))?
    } else if let Ok(truth) = object.cast_exact::<PyBool>() {
        truth.is_true().into()
    } else if let Ok(complex) = object.cast_exact::<PyComplex>() {
        Complex::new(complex.real(), complex.imag()).into()
    } else {
        return Ok(None);
    }))
}

/// The value and dtype of one of NumPy's scalars.
pub fn numpy_number(object: &Bound<'_, PyAny>) -> PyResult<Option<(Scalar, DType)>> {
    let (py, class) = (object.py(), object.get_type());
    let Some(position) = known(py)?.iter().position(|own| class.is(&own.scalar_type)) else {
        return Ok(None);
    };
    let number = plain_number(&object.call_method0(intern!(py, "item"))?)?;
    Ok(number.map(|number| (number, DType::ALL[position])))
}

pub fn number_to_python(py: Python<'_>, number: Scalar) -> PyResult<Py<PyAny>> {
    match number {
        Scalar::Bool(value) => value.into_py_any(py),
        Scalar::Int(value) => match i64::try_from(value) {
            Ok(narrow) => narrow.into_py_any(py),
            Err(_) => value.into_py_any(py),
        },
        Scalar::Float(value) => value.into_py_any(py),
        Scalar::Complex(value) => PyComplex::from_doubles(py, value.re, value.im).into_py_any(py),
    }
}
