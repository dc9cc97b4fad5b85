//! The keyword `out=`.

use outsize_cli::table::Function;
use outsize_core::shape::{self, Tuple};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::argument::{self, Argument};
use crate::array::Array;
use crate::indexing;

pub struct Out {
    given: Py<PyAny>,
    /// An array of ours in the same memory.
    own: Py<Array>,
}

impl Out {
    pub fn new(out: &Bound<'_, PyAny>) -> PyResult<Self> {
        let only = out.cast::<PyTuple>().ok().filter(|several| several.len() == 1);
        let given = only.map_or(Ok(out.clone()), |only| only.get_item(0))?;
        let own = match given.is_instance_of::<Array>() {
            true => given.clone(),
            false => argument::intake(out.py())?.call_method1("target", (&given,))?,
        };
        Ok(Self { given: given.unbind(), own: own.extract()? })
    }

    /// Writes a function's result by NumPy's "same kind" rule, and returns what was given.
    pub fn write(
        &self,
        py: Python<'_>,
        function: Function,
        result: Py<Array>,
    ) -> PyResult<Py<PyAny>> {
        let (from, out, name) = (&result.get().handle, self.own.get(), function.name());
        let (to, refusal) = (&out.handle, "and cannot be written to an array of");
        if from.dtype().kind() > to.dtype().kind() {
            let (from, to) = (from.dtype(), to.dtype());
            return Err(PyTypeError::new_err(format!(
                "the result of {name} is of {from}, {refusal} {to}"
            )));
        }
        let broadcasts = || {
            (matches!(function, Function::Elementwise(..)) || name == "clip")
                && shape::broadcast(from.shape(), to.shape()).as_deref() == Ok(to.shape())
        };
        if from.shape() != to.shape() && !broadcasts() {
            let (from, to) = (Tuple(from.shape()), Tuple(to.shape()));
            return Err(PyValueError::new_err(format!(
                "the result of {name} has shape {from}, {refusal} shape {to}"
            )));
        }
        indexing::fill(py, to, out.device, &Argument::Array(result))?;
        Ok(self.given.clone_ref(py))
    }
}
