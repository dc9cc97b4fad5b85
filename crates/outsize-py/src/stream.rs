//! The state of a random generator.

use std::cell::RefCell;
use std::rc::Rc;

use outsize::{Rng, front};
use outsize_cli::table::Value;
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::{engine, settings};

#[pyclass(frozen, module = "outsize._native")]
pub struct Stream(Mutex<Rng>);

#[pymethods]
impl Stream {
    #[new]
    #[pyo3(signature = (seed, drawn = 0))]
    fn new(seed: u64, drawn: u64) -> Self {
        Self(Mutex::new(front::rng_from_state((seed, drawn))))
    }

    #[getter]
    fn state(&self, py: Python<'_>) -> PyResult<(u64, u64)> {
        engine::run(py, settings::device_for(py, [])?, || {
            Ok(front::rng_state(&*front::lock(&self.0)?))
        })
    }
}

impl Stream {
    /// Has `draw` use the generator, which moves on only if that succeeds.
    pub fn draw<T>(&self, draw: impl FnOnce(Value) -> outsize::Result<T>) -> outsize::Result<T> {
        let mut rng = front::lock(&self.0)?;
        let lent = Rc::new(RefCell::new(rng.clone()));
        draw(Value::Generator(lent.clone())).inspect(|_| rng.clone_from(&lent.borrow()))
    }
}
