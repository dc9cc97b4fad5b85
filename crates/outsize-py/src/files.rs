//! Loading and saving. `_files.py` has checked the types of the options.

use std::path::PathBuf;

use outsize::front::Reading;
use outsize::{Column, Entry, Loading, Saving, TextColumn};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::array::Array;
use crate::record::{Record, record, records};
use crate::{dtype, engine, settings};

/// Calls the method of a builder for each option that a dict has, under the same name.
macro_rules! with_options {
    ($builder:expr, $options:expr, $($name:ident: $convert:expr),+ $(,)?) => {{
        let mut builder = $builder;
        $(if let Some(value) = $options.get_item(stringify!($name))? {
            builder = builder.$name($convert(&value)?);
        })+
        builder
    }};
}

fn plain<'py, T: FromPyObjectOwned<'py>>(value: &Bound<'py, PyAny>) -> PyResult<T> {
    value.extract().map_err(Into::into)
}

fn columns(list: &Bound<'_, PyAny>) -> PyResult<Vec<Column>> {
    let column = |item: &Bound<'_, PyAny>| {
        plain::<String>(item).map(Column::from).or_else(|_| plain::<isize>(item).map(Column::from))
    };
    list.try_iter()?.map(|item| column(&item?)).collect()
}

fn loading(options: &Bound<'_, PyDict>) -> PyResult<Loading> {
    let loading = with_options!(Loading::new(), options,
        name: plain::<String>, dtype: dtype::from_python, offset: plain, column_major: plain,
        big_endian: plain, columns: columns, delimiter: plain, decimal: plain,
        comments: plain::<Vec<String>>, missing: plain::<Vec<String>>, header: plain, skip_rows: plain, max_rows: plain,
    );
    Ok(match options.get_item("shape")? {
        Some(shape) => loading.shape(&plain::<Vec<isize>>(&shape)?),
        None => loading,
    })
}

#[derive(FromPyObject)]
pub enum Paths {
    One(PathBuf),
    Several(Vec<PathBuf>),
}

#[pyfunction]
pub fn load(py: Python<'_>, paths: Paths, options: &Bound<'_, PyDict>) -> PyResult<Array> {
    let (device, loading) = (settings::device_for(py, [])?, loading(options)?);
    let loaded = engine::run(py, device, || match paths {
        Paths::One(path) => loading.load(path),
        Paths::Several(paths) => loading.load_all(paths),
    })?;
    Ok(Array::new(loaded.into(), device))
}

#[pyfunction]
pub fn info<'py>(py: Python<'py>, path: PathBuf, options: &Bound<'_, PyDict>) -> Record<'py> {
    let loading = loading(options)?;
    let contents = engine::run(py, settings::device_for(py, [])?, || loading.info(path))?;
    let entry = |entry: &Entry| {
        record!(py, entry => name, shape, chunks, problem;
            dtype: entry.dtype.map(|dtype| dtype::to_python(py, dtype)).transpose()?,
        )
    };
    let column = |column: &TextColumn| record!(py, column => name, is_numeric);
    record!(py, contents => format, notes, files;
        entries: records(&contents.entries, entry)?,
        columns: records(&contents.columns, column)?,
        _text: contents.to_string(),
    )
}

#[pyfunction]
pub fn save(
    py: Python<'_>,
    path: PathBuf,
    arrays: Vec<(Option<String>, Py<Array>)>,
    options: &Bound<'_, PyDict>,
) -> PyResult<()> {
    let saving = with_options!(Saving::new(), options,
        version: plain::<String>, compress: plain, delimiter: plain, header: plain::<Vec<String>>,
    );
    let device = settings::device_for(py, arrays.iter().map(|(_, x)| x.get().device))?;
    engine::run(py, device, || {
        let mut reading = Reading::default();
        let values = arrays.iter().map(|(_, x)| reading.read(&x.get().handle));
        let values = values.collect::<outsize::Result<Vec<_>>>()?;
        let names = arrays.iter().map(|(name, _)| name.as_deref());
        saving.write(&path, &names.zip(&values).collect::<Vec<_>>())?;
        reading.end(&[])
    })
}

/// Whether the extension of a path is that of a format.
#[pyfunction]
pub fn names_format(path: PathBuf) -> bool {
    outsize_io::Format::named(&path).is_some()
}
