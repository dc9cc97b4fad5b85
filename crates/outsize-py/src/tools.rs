//! Files, counters, devices, explanations and timings. `_tools.py` makes records of the dicts.

use std::path::PathBuf;

use outsize::front::Reading;
use outsize::{Device, DeviceInfo, ExplainedStage};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::array::Array;
use crate::{engine, settings};

pub type Record<'py> = PyResult<Bound<'py, PyDict>>;

/// A dict of some fields of a struct, and then of other values.
macro_rules! record {
    ($py:expr, $of:expr => $($field:ident),+ $(; $($name:ident: $value:expr),+ $(,)?)?) => {{
        let record = PyDict::new($py);
        $(record.set_item(stringify!($field), &$of.$field)?;)+
        $($(record.set_item(stringify!($name), $value)?;)+)?
        Ok(record)
    }};
}

#[pyfunction]
pub fn load(py: Python<'_>, path: PathBuf) -> PyResult<Array> {
    let device = settings::device_for(py, [])?;
    let loaded = engine::run(py, device, || outsize::load(path))?;
    Ok(Array::new(loaded.into(), device))
}

#[pyfunction]
pub fn save(py: Python<'_>, path: PathBuf, x: &Array) -> PyResult<()> {
    x.run(py, |handle| {
        let mut reading = Reading::default();
        outsize::save(path, &reading.read(handle)?)?;
        reading.end(&[])
    })
}

#[pyfunction]
pub fn stats(py: Python<'_>) -> Record<'_> {
    let stats = engine::detach(py, || Ok(outsize::stats()))?;
    record!(py, stats => stages, tiles, launches, gpu_launches, kernels_compiled, kernels_loaded,
        bytes_stored, bytes_uploaded, bytes_downloaded, bytes_read, bytes_written, host_bytes,
        peak_host_bytes, device_bytes, peak_device_bytes)
}

#[pyfunction]
pub fn devices(py: Python<'_>) -> PyResult<Vec<Bound<'_, PyDict>>> {
    let describe = |device: &DeviceInfo| {
        let limits = device.limits.as_ref();
        record!(py, device => name, memory, processors, driver, is_gpu, problem;
            id: device.id.to_string(),
            same_as: device.same_as.map(|other| other.to_string()),
            compute_capability: limits.and_then(|limits| limits.compute_capability),
        )
    };
    engine::detach(py, || Ok(outsize::devices()))?.iter().map(describe).collect()
}

#[pyfunction]
pub fn explain(py: Python<'_>, arrays: Vec<Py<Array>>) -> Record<'_> {
    let device = settings::device_for(py, arrays.iter().map(|x| x.get().device))?;
    let explanation = engine::run(py, device, || {
        let wanted = arrays.iter().map(|x| x.get().handle.to_compute());
        outsize::explain(wanted.collect::<outsize::Result<Vec<_>>>()?.iter().flatten())
    })?;
    let describe = |stage: &ExplainedStage| -> Record<'_> {
        record!(py, stage => operations, reason, passes, tiles, bytes_moved, bytes_spilled;
            device: stage.device.to_string(),
            seconds: estimated_seconds(stage),
        )
    };
    let name = |&(device, bytes): &(Device, usize)| (device.to_string(), bytes);
    let record = PyDict::new(py);
    let stages = explanation.stages.iter().map(describe);
    record.set_item("stages", stages.collect::<PyResult<Vec<_>>>()?)?;
    record.set_item("peak_bytes", explanation.peak_bytes.iter().map(name).collect::<Vec<_>>())?;
    record.set_item("text", explanation.to_string())?;
    Ok(record)
}

/// For all its passes, on the device that it runs on.
fn estimated_seconds(stage: &ExplainedStage) -> f64 {
    let own = stage.estimates.iter().find(|estimate| estimate.device == stage.device);
    own.map_or(0.0, |own| {
        own.setup.as_secs_f64() + (own.compute + own.transfer).as_secs_f64() * stage.passes as f64
    })
}
