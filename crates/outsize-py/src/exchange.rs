//! Arrays to and from other libraries and devices. Python decides what is asked for.

use outsize::front::{Handle, Reading};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::array::Array;
use crate::{dlpack, engine, settings};

#[pyfunction]
pub fn borrow(
    capsule: &Bound<'_, PyCapsule>,
    is_constant: bool,
    device: &Bound<'_, PyAny>,
) -> PyResult<Array> {
    let (taken, device) = (dlpack::take(capsule)?, settings::open_device(device)?);
    Ok(Array::new(engine::run(capsule.py(), device, || taken.into_handle(is_constant))?, device))
}

#[pyfunction]
pub fn lend<'py>(
    x: &Array,
    device: &Bound<'py, PyAny>,
    copies: bool,
    is_versioned: bool,
) -> PyResult<Bound<'py, PyCapsule>> {
    let (py, device) = (device.py(), settings::open_device(device)?);
    let loan = x.run(py, |x| if copies { x.lend_copy(device) } else { x.lend(device) })?;
    dlpack::give(py, loan, copies, is_versioned)
}

#[pyfunction]
pub fn home(py: Python<'_>, x: &Array) -> PyResult<Option<String>> {
    Ok(x.run(py, Handle::home)?.map(|device| device.to_string()))
}

#[pyfunction]
pub fn is_lendable_in_ram(py: Python<'_>, x: &Array) -> PyResult<bool> {
    x.run(py, Handle::is_lendable_in_ram)
}

#[pyfunction]
pub fn to_device(x: &Array, device: &Bound<'_, PyAny>) -> PyResult<Array> {
    let (py, device) = (device.py(), settings::open_device(device)?);
    let moved = engine::run(py, device, || {
        let (mut reading, is_pending) = (Reading::default(), x.handle.is_pending()?);
        let values = reading.read(&x.handle)?;
        reading.end(std::slice::from_ref(&values))?;
        // What has not been computed will be, there.
        if is_pending { Ok(values) } else { values.to_device(device) }
    })?;
    Ok(Array::new(moved.into(), device))
}
