//! Structs as dicts, from which Python makes its records.

use pyo3::prelude::*;
use pyo3::types::PyDict;

pub type Record<'py> = PyResult<Bound<'py, PyDict>>;

/// A [`Record`] of some fields of a struct, and then of other values.
macro_rules! record {
    ($py:expr, $of:expr => $($field:ident),* $(; $($name:ident: $value:expr),+ $(,)?)?) => {{
        let record = pyo3::types::PyDict::new($py);
        $(record.set_item(stringify!($field), &$of.$field)?;)*
        $($(record.set_item(stringify!($name), $value)?;)+)?
        PyResult::Ok(record)
    }};
}
pub(crate) use record;

pub fn records<'py, T>(
    items: &[T],
    describe: impl FnMut(&T) -> Record<'py>,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    items.iter().map(describe).collect()
}
